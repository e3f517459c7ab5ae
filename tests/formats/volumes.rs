use proptest::prelude::*;
use segfair::internal::formats::FormatError;

use crate::{assert_refused, fixture, gzip, patched, read, support, values};

fn nrrd(fields: &str, data: &[u8]) -> Vec<u8> {
    [format!("NRRD0004\ntype: uchar\n{fields}\n\n").as_bytes(), data].concat()
}

proptest! {
    #![proptest_config(support::seeded(60))]

    #[test]
    fn gzip_is_checked_across_buffers(runs in prop::collection::vec((0u8..2, 1usize..150_000), 1..12), flip: prop::sample::Index) {
        let mut voxels: Vec<u8> = runs.iter().flat_map(|&(value, count)| std::iter::repeat_n(value, count)).collect();
        voxels.resize(voxels.len().next_multiple_of(1000), 0);
        let fields = format!("encoding: gzip\nsizes: 1000 {}", voxels.len() / 1000);
        let good = gzip(&voxels);
        prop_assert!(values(&nrrd(&fields, &good), "").into_iter().eq(voxels.iter().map(|&voxel| f32::from(voxel))));

        *flip.get_mut(&mut voxels) ^= 1;
        let altered = gzip(&voxels);
        let with_old_checksum = [&altered[..altered.len() - 8], &good[good.len() - 8..]].concat();
        assert_refused(read(&nrrd(&fields, &with_old_checksum), ""), "checksum");
    }
}

#[test]
fn a_missing_data_file_is_named() {
    for (header, data) in [("itk-plain.mhd", "itk-plain.raw"), ("itk-detached.nhdr", "itk-detached.raw.gz")] {
        assert_refused(read(&fixture(header), ""), data);
    }
    assert_refused(read(&fixture("pair.hdr"), ""), "mask.img");
}

#[test]
fn layers_of_a_slicer_segmentation_are_asked_about() {
    let fields = "encoding: raw\nsizes: 2 2 1 2\nspace: RAS\nspace directions: none (1,0,0) (0,2,0) (0,0,3)\n\
                  kinds: list domain domain domain\nsizes:=not a field";
    let bytes = nrrd(fields, &[0, 0, 1, 0, 1, 1, 0, 1]);
    assert!(matches!(read(&bytes, ""), Err(FormatError::AmbiguousAxes { .. })));
    assert_eq!(values(&bytes, "structures-last"), [0.0, 1.0, 3.0, 2.0]);
    let mask = read(&bytes, "structures-last").unwrap().masks.remove(0);
    assert_eq!((mask.size, mask.spacing_mm), ([2, 2, 1], Some([1.0, 3.0, 2.0])));
}

#[test]
fn spacing_is_in_millimetres_or_absent() {
    let spacing = |fields: &str| {
        read(&nrrd(&format!("encoding: raw\nsizes: 2 2\n{fields}"), &[0; 4]), "").unwrap().masks[0].spacing_mm
    };
    assert_eq!(spacing("spacings: 0.5 2\nunits: \"cm\" \"um\""), Some([5.0, 0.002, 1.0]));
    assert_eq!(spacing("spacings: nan nan"), None);
    assert_eq!(spacing("content: none given"), None);
}

#[test]
fn a_nifti_with_neither_form_has_spacing_but_no_place() {
    let mask = read(&patched(fixture("scaled.nii"), 252, &[0; 4]), "").unwrap().masks.remove(0);
    assert_eq!((mask.spacing_mm, mask.placement), (Some([0.5, 0.75, 5.0]), None));
}

#[test]
fn headers_with_windows_line_ends_read() {
    let mha = b"ObjectType = Image\r\nNDims = 2\r\nDimSize = 2 2\r\nElementType = MET_SHORT\r\n\
                BinaryDataByteOrderMSB = True\r\nElementDataFile = LOCAL\r\n\0\0\0\x01\xFF\xFE\0\0";
    assert_eq!(values(mha, ""), [0.0, 1.0, -2.0, 0.0]);
    assert_eq!(values(b"NRRD0004\r\ntype: uint8\r\nsizes: 2 1\r\nencoding: raw\r\n\r\n\n\x01", ""), [10.0, 1.0]);
}
