//! Reading and writing files. `make_expected.py` made the fixtures and the peers' values.

mod peers;
#[path = "../support/mod.rs"]
mod support;

use std::path::{Path, PathBuf};

use segfair::formats::{FormatError, MaskFile, MaskOptions, read_masks};

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/fixtures")
}

fn options(axes: &str) -> MaskOptions {
    MaskOptions { axes: (!axes.is_empty()).then(|| axes.parse().unwrap()), key: None }
}

fn read_path(path: &Path, axes: &str) -> Result<MaskFile, FormatError> {
    let sibling = |name: &str| std::fs::read(path.with_file_name(name)).map_err(|error| error.to_string());
    read_masks(path.to_str().unwrap(), &std::fs::read(path).unwrap(), &sibling, &options(axes))
}
