//! The files that segfair hands back. The same input always gives the same bytes.

use std::io::Write;

use ndarray::{ArrayView, Dimension};
use rawzip::time::UtcDateTime;
use rawzip::{CompressionMethod, DataDescriptorOutput, ZipArchiveWriter};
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
pub trait NpyNumber: bytemuck::Pod {
    const DTYPE: &str;
}

macro_rules! npy_numbers {
    ($($number:ty = $dtype:literal),*) => {$(
        impl NpyNumber for $number {
            const DTYPE: &str = $dtype;
        }
    )*};
}

const _: () = assert!(cfg!(target_endian = "little"), "numbers are written as they lie in memory");
npy_numbers!(u8 = "|u1", i8 = "|i1", i16 = "<i2", i32 = "<i4", i64 = "<i8", f32 = "<f4", f64 = "<f8");

/// In C order. `ndarray::aview0` makes an array of one number.
pub fn npy<T: NpyNumber, D: Dimension>(array: ArrayView<T, D>) -> Vec<u8> {
    let shape: String = array.shape().iter().map(|side| format!("{side}, ")).collect();
    let header = format!("{{'descr': '{}', 'fortran_order': False, 'shape': ({shape}), }}", T::DTYPE);
    // The values start at a multiple of 64, after ten bytes of preamble and the header's newline.
    let length = (header.len() + 11).next_multiple_of(64) - 10;
    let header = format!("{header:0$}\n", length - 1);
    let values = array.as_standard_layout();
    let values = bytemuck::cast_slice(values.as_slice().expect("the standard layout is one slice"));
    [MAGIC, &[1, 0], &(length as u16).to_le_bytes(), header.as_bytes(), values].concat()
}

/// From keys and the output of [`npy`].
pub fn npz(arrays: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<[u8]>)>) -> Vec<u8> {
    zip(arrays.into_iter().map(|(key, npy)| (format!("{}.npy", key.as_ref()), npy)))
}

/// From paths, with `/` between folders, and contents.
pub fn zip(files: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<[u8]>)>) -> Vec<u8> {
    let mut archive = ZipWriter::new(Vec::new());
    for (path, content) in files {
        archive.add(path.as_ref(), content.as_ref()).expect("paths are shorter than 64 KiB");
    }
    archive.finish().expect(IN_MEMORY)
}

/// For a zip that need not be in memory whole.
pub struct ZipWriter<W>(ZipArchiveWriter<W>);

impl<W: Write> ZipWriter<W> {
    pub fn new(sink: W) -> Self {
        Self(ZipArchiveWriter::new(sink))
    }

    pub fn add(&mut self, path: &str, content: &[u8]) -> Result<(), rawzip::Error> {
        let file = self.0.new_file(path).compression_method(CompressionMethod::DEFLATE);
        let (mut entry, _) = file.last_modified(UtcDateTime::from_unix(ZIP_EPOCH_S)).start()?;
        let mut deflater = Writer::new(Format::Deflate, Level::DEFAULT, &mut entry);
        deflater.write_all(content)?;
        deflater.finish()?;
        entry.finish(DataDescriptorOutput::new(crc32fast::hash(content), content.len() as u64)).map(drop)
    }

    pub fn finish(self) -> Result<W, rawzip::Error> {
        self.0.finish()
    }
}
