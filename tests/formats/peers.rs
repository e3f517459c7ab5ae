//! Files decode to what Pillow, tifffile, NumPy, nibabel, pynrrd and SimpleITK see in them.

use std::path::Path;

use segfair::internal::formats::{FileKind, FormatError, kind};
use serde::Deserialize;

use crate::{fixtures, read_path, support};

#[derive(Deserialize)]
struct Expected {
    path: String,
    size: [u32; 3],
    /// Of the values as little-endian `f32`.
    crc32: u32,
    /// The spacing, then any origin and directions.
    #[serde(default)]
    geometry: Vec<[f64; 3]>,
}

fn compare(folder: &Path, expected: &Expected) -> Result<(), String> {
    let path = folder.join(&expected.path);
    let file = match read_path(&path, "") {
        Err(FormatError::AmbiguousAxes { shape, .. }) if path.ends_with("example_nifti2.nii.gz") => {
            assert_eq!(shape, [32, 20, 12, 2]);
            read_path(&path, "stack")
        }
        Err(FormatError::AmbiguousAxes { .. }) if expected.path.contains("multipage") => read_path(&path, "volume"),
        file => file,
    };
    let masks = file.map_err(|error| error.to_string())?.masks;
    let values = masks.iter().flat_map(|mask| mask.to_dense(f32::to_le_bytes)).collect::<Vec<_>>();
    let mask = &masks[0];
    if (mask.size, crc32fast::hash(values.as_flattened())) != (expected.size, expected.crc32) {
        return Err(format!("size {:?}, runs {:?}", mask.size, &mask.runs[..mask.runs.len().min(5)]));
    }
    let placement = mask.placement.iter().flat_map(|at| [at.origin_mm].into_iter().chain(at.directions));
    let geometry: Vec<_> = mask.spacing_mm.into_iter().chain(placement).collect();
    let close = geometry.as_flattened().iter().zip(expected.geometry.as_flattened()).all(|(a, b)| (a - b).abs() < 1e-5);
    if close && geometry.len() == expected.geometry.len() { Ok(()) } else { Err(format!("geometry {geometry:?}")) }
}

fn compare_all(folder: &Path, lines: &str) {
    let expected: Vec<Expected> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let differing = expected.iter().filter_map(|file| Some(format!("{}: {}", file.path, compare(folder, file).err()?)));
    let differing: Vec<_> = differing.collect();
    assert!(differing.is_empty(), "{}", differing.join("\n"));
    assert_eq!(count_masks(folder), expected.len(), "every mask file has expected values");
}

fn count_masks(path: &Path) -> usize {
    match path.read_dir() {
        Ok(children) => children.map(|child| count_masks(&child.unwrap().path())).sum(),
        Err(_) => usize::from(kind(path.to_str().unwrap()) == FileKind::Mask),
    }
}

#[test]
fn files_from_the_usual_writers_match() {
    compare_all(&fixtures(), include_str!("expected-fixtures.jsonl"));
}

#[test]
#[ignore = "needs SEGFAIR_DATA"]
fn public_test_suites_match() {
    compare_all(&support::data("formats"), include_str!("expected-reference.jsonl"));
}
