//! The files that segfair hands back. The same input always gives the same bytes.

use std::io::Write;

use ndarray::{ArrayView, Dimension};
use rawzip::time::UtcDateTime;
use rawzip::{CompressionMethod, ZipArchiveWriter};
use sirocco::Format;
use sirocco::deflate::{Level, Writer};

use super::Image;
use super::array::npy::MAGIC;

const IN_MEMORY: &str = "writing to memory does not fail";

/// 1 January 1980, the earliest date that a zip can hold. With none, it holds an invalid one.
const ZIP_EPOCH_S: i64 = 315_532_800;

/// An 8-bit grey PNG of labels or levels, row by row.
///
/// # Panics
/// If `levels` does not fill the picture, or a side is 0.
pub fn grey_png(width: u32, height: u32, levels: &[u8]) -> Vec<u8> {
    encode_png(width, height, png::ColorType::Grayscale, levels)
}

/// # Panics
/// If `rgb` does not fill the picture, or a side is 0.
pub fn rgb_png(width: u32, height: u32, rgb: &[u8]) -> Vec<u8> {
    encode_png(width, height, png::ColorType::Rgb, rgb)
}

pub fn png(image: &Image) -> Vec<u8> {
    (if image.channels == 1 { grey_png } else { rgb_png })(image.width, image.height, &image.pixels)
}

fn encode_png(width: u32, height: u32, colour: png::ColorType, pixels: &[u8]) -> Vec<u8> {
    let row_bytes = width as usize * colour.samples();
    assert!(row_bytes > 0 && pixels.len() == row_bytes * height as usize, "pixels must fill the picture");
    // The Up filter turns all but the edges of a mask into zeros, and is the quickest to apply and to undo.
    let (mut filtered, zeros) = (Vec::with_capacity(pixels.len() + height as usize), vec![0; row_bytes]);
    let rows = pixels.chunks_exact(row_bytes);
    for (row, above) in rows.clone().zip(std::iter::once(&zeros[..]).chain(rows)) {
        filtered.push(2);
        filtered.extend(row.iter().zip(above).map(|(byte, up)| byte.wrapping_sub(*up)));
    }
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(colour);
    let mut writer = encoder.write_header().expect(IN_MEMORY);
    writer.write_chunk(png::chunk::IDAT, &sirocco::compress(Format::Zlib, Level::DEFAULT, &filtered)).expect(IN_MEMORY);
    writer.finish().expect(IN_MEMORY);
    bytes
}

/// A number type that an `.npy` can hold.
pub trait NpyNumber: Copy {
    const DTYPE: &str;
    fn append_to(self, bytes: &mut Vec<u8>);
}

macro_rules! npy_numbers {
    ($($number:ty = $dtype:literal),*) => {$(
        impl NpyNumber for $number {
            const DTYPE: &str = $dtype;
            fn append_to(self, bytes: &mut Vec<u8>) {
                bytes.extend_from_slice(&self.to_le_bytes());
            }
        }
    )*};
}

npy_numbers!(u8 = "|u1", i8 = "|i1", i16 = "<i2", i32 = "<i4", i64 = "<i8", f32 = "<f4", f64 = "<f8");

/// In C order. `ndarray::aview0` makes an array of one number.
pub fn npy<T: NpyNumber, D: Dimension>(array: ArrayView<T, D>) -> Vec<u8> {
    let shape: String = array.shape().iter().map(|side| format!("{side}, ")).collect();
    let header = format!("{{'descr': '{}', 'fortran_order': False, 'shape': ({shape}), }}", T::DTYPE);
    // The values start at a multiple of 64, after ten bytes of preamble and the header's newline.
    let length = (header.len() + 11).next_multiple_of(64) - 10;
    let header = format!("{header:0$}\n", length - 1);
    let mut bytes = [MAGIC, &[1, 0], &(length as u16).to_le_bytes(), header.as_bytes()].concat();
    bytes.reserve(array.len() * size_of::<T>());
    array.iter().for_each(|value| value.append_to(&mut bytes));
    bytes
}

/// From keys and the output of [`npy`].
pub fn npz(arrays: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<[u8]>)>) -> Vec<u8> {
    zip(arrays.into_iter().map(|(key, npy)| (format!("{}.npy", key.as_ref()), npy)))
}

/// From paths, with `/` between folders, and contents.
pub fn zip(files: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<[u8]>)>) -> Vec<u8> {
    let mut archive = ZipArchiveWriter::new(Vec::new());
    for (path, content) in files {
        add_file(&mut archive, path.as_ref(), content.as_ref()).expect("paths are shorter than 64 KiB");
    }
    archive.finish().expect(IN_MEMORY)
}

fn add_file(archive: &mut ZipArchiveWriter<Vec<u8>>, path: &str, content: &[u8]) -> Result<(), rawzip::Error> {
    let file = archive.new_file(path).compression_method(CompressionMethod::DEFLATE);
    let (mut entry, config) = file.last_modified(UtcDateTime::from_unix(ZIP_EPOCH_S)).start()?;
    let mut writer = config.wrap(Writer::new(Format::Deflate, Level::DEFAULT, &mut entry));
    writer.write_all(content)?;
    let (deflater, descriptor) = writer.finish()?;
    deflater.finish()?;
    entry.finish(descriptor).map(drop)
}
