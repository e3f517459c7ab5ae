//! Files that claim to be huge are refused before they cost time or memory.

use segfair::internal::formats::table::{TableError, read_table};
use segfair::internal::formats::{read_array, read_image, write};

use crate::files::give;
use crate::{assert_refused, fixture, gzip, npy_with_header, patched, position, read};

/// The same small pictures, claiming to be `side` pixels each way.
fn pictures_claiming(side: u16) -> Vec<Vec<u8>> {
    let (wide, narrow) = (u32::from(side), side.to_le_bytes());
    let png = |name| {
        let png = patched(fixture(name), 16, [wide.to_be_bytes(); 2].as_flattened());
        patched(png.clone(), 29, &crc32fast::hash(&png[12..29]).to_be_bytes())
    };
    let jpeg = fixture("blocks-progressive.jpg");
    let tiff = [0, 1].into_iter().fold(fixture("bool.tif"), |tiff, tag| {
        patched(tiff.clone(), position(&tiff, &[tag, 1, 4, 0, 1, 0, 0, 0]) + 8, &narrow)
    });
    vec![
        png("flat-grey.png"),
        png("colours.png"),
        patched(fixture("colours.bmp"), 18, [wide.to_le_bytes(); 2].as_flattened()),
        patched(jpeg.clone(), position(&jpeg, &[0xFF, 0xC2]) + 5, [side.to_be_bytes(); 2].as_flattened()),
        tiff,
        npy_with_header("<f8", false, &[side.into(); 2], &[0; 64]),
    ]
}

#[test]
fn huge_claims_are_refused() {
    for bytes in pictures_claiming(60_000) {
        assert_refused(read(&bytes, ""), "");
        assert_refused(read_image("", &bytes), "");
    }
    // Within the limits, but the data is not there.
    for bytes in pictures_claiming(32_000) {
        assert_refused(read(&bytes, ""), "");
        assert_refused(read_image("", &bytes), "");
    }
    let nifti = patched(fixture("scaled.nii"), 42, [30_000u16.to_le_bytes(); 3].as_flattened());
    for bytes in [
        pictures_claiming(60_000).remove(0),
        patched(fixture("palette.gif"), 6, &[0xFF; 4]),
        gzip(&nifti),
        nifti,
        npy_with_header("<f8", false, &[4_000_000_000; 3], &[]),
        write::npz([("mask", npy_with_header("|u1", true, &[100_000, 100_000], &[]))]),
        b"NRRD0004\ntype: uchar\nencoding: gzip\nsizes: 30000 30000 30000\n\n".to_vec(),
        b"NDims = 3\nDimSize = 30000 30000 30000\nElementType = MET_UCHAR\nElementDataFile = LOCAL\n".to_vec(),
    ] {
        assert_refused(read(&bytes, ""), "past the limit");
    }
    assert_refused(read_array::<f64>(&npy_with_header("<f8", false, &[100_000, 100_000], &[])), "past the limit");

    // An archive that states a size past the limit, and one that inflates past the size it states.
    let zip = write::zip([("1.npy", vec![0; 1 << 20])]);
    let size_at = position(&zip, b"PK\x01\x02") + 24;
    for (stated, cause) in [(3 << 30, "past the limit"), (1 << 30, "ends early"), (1000u32, "more data")] {
        let (listing, store) = give(vec![("a.zip", patched(zip.clone(), size_at, &stated.to_le_bytes()))]);
        assert_refused(listing.entries[0].read(&store), cause);
    }
    assert_eq!(read_table("a.xlsx", &patched(zip, size_at, &(1u32 << 30).to_le_bytes())), Err(TableError::TooLarge));
}

/// Processor time, unlike the clock, does not depend on what else the machine is doing.
#[test]
#[cfg(target_os = "linux")]
fn refusing_them_fits_in_a_second_and_a_gigabyte() {
    let output = std::process::Command::new("sh")
        .args(["-c", "ulimit -v 976562 && ulimit -t 1 && exec \"$0\" --exact limits::huge_claims_are_refused"])
        .arg(std::env::current_exe().unwrap())
        .output()
        .unwrap();
    assert!(output.status.success() && String::from_utf8_lossy(&output.stdout).contains("1 passed"), "{output:?}");
}

#[test]
fn the_largest_sizes_in_real_use_are_read() {
    let png = write::grey_png(16_384, 1024, &vec![0; 16_384 * 1024]);
    assert_eq!(read(&png, "").unwrap().masks[0].size, [16_384, 1024, 1]);

    // Gzip members may be joined, which makes a large file of one compressed slice.
    let header = patched(fixture("scaled.nii"), 42, [512u16, 512, 1000].map(u16::to_le_bytes).as_flattened());
    let nifti = [gzip(&header[..352]), gzip(&vec![0; 512 * 512]).repeat(1000)].concat();
    assert_eq!(read(&nifti, "").unwrap().masks[0].size, [512, 512, 1000]);

    let stack = npy_with_header("|u1", false, &[100_000, 2, 2], &vec![0; 400_000]);
    assert_eq!(read(&stack, "stack").unwrap().masks.len(), 100_000);
}

#[test]
fn a_listing_of_200_000_files_keeps_them_all() {
    let paths: Vec<String> = (0..200_000).map(|index| format!("set/{}/case{index}.png", index % 100)).collect();
    assert_eq!(give(paths.iter().map(|path| (&**path, Vec::new())).collect()).0.entries.len(), 200_000);
}
