//! Rows of pixels to an 8-bit photograph.

use super::{Canvas, Picture, Pixel, rgba, unpack};
use crate::formats::array::sample::{Number, SampleType};
use crate::formats::{FormatError, limits};

/// A photograph, without any alpha.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Image {
    pub width: u32,
    pub height: u32,
    /// 1 for grey, 3 for RGB.
    pub channels: usize,
    /// Row by row from the top, with a pixel's channels side by side.
    pub pixels: Vec<u8>,
}

#[derive(Default)]
pub struct PhotoCanvas {
    picture: Picture,
    image: Image,
    /// 16-bit channels, kept until the largest is known.
    deep: Vec<u16>,
}

impl Canvas for PhotoCanvas {
    fn start(&mut self, picture: Picture) -> Result<(), FormatError> {
        let channels = match picture.pixel {
            _ if picture.pages > 1 => {
                return Err(FormatError::Unsupported("it has several pages. Save one image per file".into()));
            }
            Pixel::Samples { sample, count } if count > 1 || sample.width > 2 || sample.number != Number::Unsigned => {
                let cause = "its pixels are not 8-bit or 16-bit grey or colour. Save it as an 8-bit PNG";
                return Err(FormatError::Unsupported(cause.into()));
            }
            Pixel::Colour { count: 3.., .. } => 3,
            _ if picture.palette.is_some() => 3,
            _ => 1,
        };
        let count = u64::from(picture.width) * u64::from(picture.height) * channels as u64;
        self.image = Image { width: picture.width, height: picture.height, channels, pixels: limits::buffer(count)? };
        if let Pixel::Samples { sample, .. } | Pixel::Colour { sample, .. } = picture.pixel
            && sample.width == 2
        {
            self.deep = limits::buffer(count)?;
        }
        self.picture = picture;
        Ok(())
    }

    fn row(&mut self, bytes: &[u8]) -> Result<(), FormatError> {
        let Image { width, channels, ref mut pixels, .. } = self.image;
        let palette = self.picture.palette.as_deref();
        let mut push_level = |level: usize| match palette {
            Some(palette) => pixels.extend(&palette.get(level).unwrap_or(&0).to_be_bytes()[1..]),
            None => pixels.push(level as u8),
        };
        match self.picture.pixel {
            Pixel::Packed { bits, .. } => {
                let scale = if palette.is_some() { 1 } else { 255 / ((1 << bits) - 1) };
                let levels = bytes.iter().flat_map(|&byte| unpack(byte, bits)).take(width as usize);
                levels.for_each(|level| push_level(usize::from(level) * scale));
            }
            Pixel::Samples { sample, .. } if palette.is_some() => {
                bytes.chunks_exact(sample.width).for_each(|index| push_level(sample.decode(index) as usize));
            }
            Pixel::Samples { sample: SampleType { width: 1, .. }, .. }
            | Pixel::Colour { sample: SampleType { width: 1, .. }, count: 3, blue_first: false } => {
                pixels.extend_from_slice(bytes);
            }
            Pixel::Samples { sample, .. } => self.deep.extend(bytes.chunks_exact(2).map(|b| sample.decode(b) as u16)),
            Pixel::Colour { sample, count, blue_first } => {
                for pixel in bytes.chunks_exact(count * sample.width) {
                    let levels = &rgba(pixel, sample, blue_first)[..channels];
                    match sample.width {
                        1 => pixels.extend(levels.iter().map(|&level| level as u8)),
                        _ => self.deep.extend(levels),
                    }
                }
            }
        }
        Ok(())
    }
}

impl PhotoCanvas {
    pub fn finish(mut self) -> Image {
        // An 8-bit image saved in a 16-bit file would otherwise come out black.
        let shift = if self.deep.iter().any(|&level| level > 255) { 8 } else { 0 };
        self.image.pixels.extend(self.deep.iter().map(|level| (level >> shift) as u8));
        self.image
    }
}
