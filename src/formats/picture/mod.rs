//! Picture files. Each decoder hands its rows to a [`Canvas`], which makes a mask or a photograph of them.

mod alpha;
mod bmp;
mod fax;
mod gif;
mod jpeg;
mod mask_canvas;
mod photo_canvas;
mod png;
mod png_rows;
mod tiff;
mod tiff_description;
mod tiff_entries;
mod upright;

use self::mask_canvas::MaskCanvas;
pub use self::photo_canvas::Image;
use self::photo_canvas::PhotoCanvas;
use self::upright::{Orientation, Upright};
use super::array::sample::SampleType;
use super::{Axes, FormatError, MaskFile, limits};

pub type Decoder = fn(&[u8], &mut dyn Canvas) -> Result<(), FormatError>;

/// By the file's signature.
pub fn decoder(bytes: &[u8]) -> Option<Decoder> {
    Some(match bytes {
        [0x89, b'P', b'N', b'G', ..] => png::decode,
        [0xFF, 0xD8, 0xFF, ..] => jpeg::decode,
        [b'B', b'M', ..] => bmp::decode,
        [b'G', b'I', b'F', b'8', ..] => gif::decode,
        [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => tiff::decode,
        _ => return None,
    })
}

pub fn read_masks(decode: Decoder, bytes: &[u8], axes: Option<Axes>) -> Result<MaskFile, FormatError> {
    let mut canvas = MaskCanvas::default();
    decode(bytes, &mut Upright::new(&mut canvas))?;
    canvas.finish(axes)
}

pub fn read_image(decode: Decoder, bytes: &[u8]) -> Result<Image, FormatError> {
    let mut canvas = PhotoCanvas::default();
    decode(bytes, &mut Upright::new(&mut canvas))?;
    Ok(canvas.finish())
}

pub trait Canvas {
    /// Comes before any row.
    fn start(&mut self, picture: Picture) -> Result<(), FormatError>;

    /// The next row from the top, page after page, of [`Picture::row_bytes`].
    fn row(&mut self, bytes: &[u8]) -> Result<(), FormatError>;

    /// A row that the decoder knows to equal the one before.
    fn repeated_row(&mut self, bytes: &[u8]) -> Result<(), FormatError> {
        self.row(bytes)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Picture {
    width: u32,
    height: u32,
    pages: u32,
    pixel: Pixel,
    /// As `0xRRGGBB`, if the values are indices.
    palette: Option<Vec<u32>>,
    lossy: bool,
    orientation: Orientation,
    spacing_mm: Option<[f64; 3]>,
}

impl Picture {
    /// One page, within the limits.
    fn new(width: u32, height: u32, pixel: Pixel) -> Result<Self, FormatError> {
        limits::checked_size([width.into(), height.into(), 1])?;
        Ok(Self { width, height, pages: 1, pixel, ..Self::default() })
    }

    fn row_bytes(&self) -> usize {
        (self.width as usize * self.pixel.bits()).div_ceil(8)
    }

    fn page_bytes(&self) -> u64 {
        self.row_bytes() as u64 * u64::from(self.height)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Pixel {
    /// 1, 2 or 4 bits, the leftmost pixel highest. Each value is multiplied by `scale`.
    Packed { bits: u8, scale: u8 },
    /// One number, or channels whose meaning the file does not state.
    Samples { sample: SampleType, count: usize },
    /// Grey and alpha, RGB, or RGB and alpha, in 8 or 16 bits.
    Colour { sample: SampleType, count: usize, blue_first: bool },
}

impl Default for Pixel {
    fn default() -> Self {
        Self::bytes(1)
    }
}

impl Pixel {
    fn bits(self) -> usize {
        match self {
            Self::Packed { bits, .. } => usize::from(bits),
            Self::Samples { sample, count } | Self::Colour { sample, count, .. } => 8 * sample.width * count,
        }
    }

    /// Grey, or colour if there are several channels.
    fn channels(sample: SampleType, count: usize) -> Self {
        if count == 1 { Self::Samples { sample, count } } else { Self::Colour { sample, count, blue_first: false } }
    }

    fn bytes(count: usize) -> Self {
        Self::channels(SampleType::BYTE, count)
    }
}

/// The red, green, blue and alpha of a [`Pixel::Colour`]. Alpha is 1 where there is none.
#[inline]
fn rgba(bytes: &[u8], sample: SampleType, blue_first: bool) -> [u16; 4] {
    let read = if sample.big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
    let at = |index: usize| match sample.width {
        1 => u16::from(bytes[index]),
        _ => read([bytes[2 * index], bytes[2 * index + 1]]),
    };
    match bytes.len() / sample.width {
        2 => [at(0), at(0), at(0), at(1)],
        3 if blue_first => [at(2), at(1), at(0), 1],
        3 => [at(0), at(1), at(2), 1],
        _ => [at(0), at(1), at(2), at(3)],
    }
}

/// The values of one byte of a [`Pixel::Packed`] row.
fn unpack(byte: u8, bits: u8) -> impl Iterator<Item = u8> {
    (0..8 / bits).map(move |index| byte << (index * bits) >> (8 - bits))
}

fn pack_rgb([red, green, blue]: [u8; 3]) -> u32 {
    u32::from_be_bytes([0, red, green, blue])
}

fn rgb_palette(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&rgb| pack_rgb(rgb)).collect()
}
