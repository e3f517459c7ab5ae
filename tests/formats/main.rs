//! Reading and writing files. `make_expected.py` made the fixtures and the peers' values.

mod arrays;
mod files;
mod fuzz;
mod limits;
mod peers;
mod pictures;
#[path = "../support/mod.rs"]
mod support;
mod tables;
mod volumes;

use std::path::{Path, PathBuf};

use segfair::internal::formats::{FormatError, MaskFile, MaskOptions, read_masks};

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

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(fixtures().join(name)).unwrap()
}

fn read_with(bytes: &[u8], options: &MaskOptions) -> Result<MaskFile, FormatError> {
    read_masks("mask.png", bytes, &|_| Err("it was not given".into()), options)
}

fn read(bytes: &[u8], axes: &str) -> Result<MaskFile, FormatError> {
    read_with(bytes, &options(axes))
}

/// The values of every mask in a file, one after the other.
fn values(bytes: &[u8], axes: &str) -> Vec<f32> {
    read(bytes, axes).unwrap().masks.iter().flat_map(|mask| mask.to_dense(|value| value)).collect()
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, impl ToString>, cause: &str) {
    let message = result.map_err(|error| error.to_string()).unwrap_err();
    assert!(message.contains(cause) && !message.contains('\n'), "{message}");
}

/// `bytes` with some of them overwritten.
fn patched(mut bytes: Vec<u8>, at: usize, patch: &[u8]) -> Vec<u8> {
    bytes[at..at + patch.len()].copy_from_slice(patch);
    bytes
}

fn position(bytes: &[u8], part: &[u8]) -> usize {
    bytes.windows(part.len()).position(|window| window == part).unwrap()
}

fn npy_with_header(dtype: &str, fortran: bool, shape: &[usize], data: &[u8]) -> Vec<u8> {
    let shape: String = shape.iter().map(|side| format!("{side},")).collect();
    let order = if fortran { "True" } else { "False" };
    let header = format!("{{'descr': '{dtype}', 'fortran_order': {order}, 'shape': ({shape})}}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    sirocco::compress(sirocco::Format::Gzip, sirocco::deflate::Level::DEFAULT, bytes)
}
