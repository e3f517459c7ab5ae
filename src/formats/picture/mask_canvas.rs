//! Rows of pixels to runs.

use super::{Canvas, Picture, Pixel, alpha, pack_rgb, rgba, unpack};
use crate::formats::array::layout::Layout;
use crate::formats::array::sample::SampleType;
use crate::formats::{Axes, FormatError, MaskFile, array, limits};
use crate::mask::{Run, RunWriter, Values, equal_samples};

/// A TIFF of this few pages may be channels. One of more is a volume unless the user says otherwise.
const FEW_PAGES: u32 = 4;

#[derive(Default)]
pub struct MaskCanvas {
    picture: Picture,
    /// Numbers or indices.
    values: RunWriter,
    /// Where each run of [`Pixel::Colour`] ends, and its red, green, blue and alpha.
    colours: Vec<(u32, [u16; 4])>,
}

impl Canvas for MaskCanvas {
    fn start(&mut self, picture: Picture) -> Result<(), FormatError> {
        self.picture = picture;
        match Layout::of_array(&self.shape(), None) {
            Err(error @ FormatError::TooLarge(_)) => Err(error),
            _ => Ok(()),
        }
    }

    fn row(&mut self, bytes: &[u8]) -> Result<(), FormatError> {
        match self.picture.pixel {
            Pixel::Samples { sample, .. } => return sample.push(bytes, &mut self.values),
            Pixel::Packed { bits, scale } => self.packed_row(bytes, bits, scale),
            Pixel::Colour { sample, count, blue_first } => self.colour_row(bytes, sample, count, blue_first),
        }
        limits::check_runs(self.values.runs().len() + 3 * self.colours.len())
    }

    fn repeated_row(&mut self, bytes: &[u8]) -> Result<(), FormatError> {
        // Most rows of a mask are one value, and then need no second look.
        let width = self.picture.width;
        let (start, end, value) = match *self.values.runs() {
            [.., before, last] => (before.end, last.end, last.value),
            [last] => (0, last.end, last.value),
            [] => return self.row(bytes),
        };
        if end - start < width {
            return self.row(bytes);
        }
        self.values.push(value, width);
        Ok(())
    }
}

impl MaskCanvas {
    fn shape(&self) -> [u64; 4] {
        let Picture { width, height, pages, pixel, .. } = self.picture;
        let channels = if let Pixel::Samples { count, .. } = pixel { count as u64 } else { 1 };
        [pages.into(), height.into(), width.into(), channels]
    }

    fn packed_row(&mut self, bytes: &[u8], bits: u8, scale: u8) {
        let mut left = self.picture.width;
        let mut push = |value: u8, count: u32| {
            self.values.push(f32::from(value * scale), count.min(left));
            left -= count.min(left);
        };
        for (sample, count) in equal_samples(bytes, 1) {
            let byte = sample[0];
            if byte == byte.rotate_left(bits.into()) {
                push(byte >> (8 - bits), count * u32::from(8 / bits));
            } else {
                (0..count).flat_map(|_| unpack(byte, bits)).for_each(|value| push(value, 1));
            }
        }
    }

    fn colour_row(&mut self, bytes: &[u8], sample: SampleType, channels: usize, blue_first: bool) {
        for (pixel, count) in equal_samples(bytes, channels * sample.width) {
            let colour = rgba(pixel, sample, blue_first);
            match self.colours.last_mut() {
                Some((end, last)) if *last == colour => *end += count,
                last => {
                    let start = last.map_or(0, |&mut (end, _)| end);
                    self.colours.push((start + count, colour));
                }
            }
        }
    }

    pub fn finish(mut self, axes: Option<Axes>) -> Result<MaskFile, FormatError> {
        let shape @ [pages, rows, columns, channels] = self.shape();
        let mut notes = Vec::new();
        let (runs, values) = match (self.picture.pixel, self.picture.palette) {
            (Pixel::Colour { sample, .. }, _) => {
                let white = if sample.width == 1 { 255 } else { u16::MAX };
                notes.extend(alpha::flatten(&mut self.colours, white).map(String::from));
                colour_runs(&self.colours)
            }
            (_, Some(palette)) => with_palette(self.values.finish(), palette),
            (_, None) => (self.values.finish(), Values::Numbers),
        };
        let is_volume = channels == 1 && (self.picture.pages > FEW_PAGES || values != Values::Numbers);
        let layout = if channels == 1 && (pages == 1 || is_volume && axes.is_none()) {
            Layout::of_volume([columns, rows, pages], 1, false, None)?
        } else {
            Layout::of_array(&shape, axes)?
        };
        let mut masks = array::arrange(runs, layout)?;
        for mask in &mut masks {
            (mask.lossy, mask.spacing_mm) = (self.picture.lossy, self.picture.spacing_mm);
            if layout.channels.is_none() {
                mask.values = values.clone();
            }
        }
        Ok(MaskFile { masks, notes, ..MaskFile::default() })
    }
}

fn colour_runs(colours: &[(u32, [u16; 4])]) -> (Vec<Run>, Values) {
    let grey = colours.iter().all(|&(_, [red, green, blue, _])| red == green && green == blue);
    let deep = colours.iter().any(|(_, rgba)| rgba[..3].iter().any(|&channel| channel > 255));
    let (mut runs, mut start) = (RunWriter::default(), 0);
    for &(end, [red, green, blue, _]) in colours {
        let narrow = |channel: u16| (if deep { channel >> 8 } else { channel }) as u8;
        let value = if grey { red.into() } else { pack_rgb([red, green, blue].map(narrow)) };
        runs.push(value as f32, end - std::mem::replace(&mut start, end));
    }
    (runs.finish(), if grey { Values::Numbers } else { Values::Colours })
}

fn with_palette(runs: Vec<Run>, mut palette: Vec<u32>) -> (Vec<Run>, Values) {
    // BMP and GIF have no grey mode, so their grey pictures carry a palette that maps each level to itself.
    if palette.len() > 1 && palette.iter().zip(0..).all(|(&colour, level)| colour == level * 0x01_01_01) {
        return (runs, Values::Numbers);
    }
    // Viewers show an index past the palette as black. It is a label all the same.
    let used = runs.iter().map(|run| run.value as usize + 1).max().unwrap_or(0);
    palette.resize(palette.len().max(used), 0);
    (runs, Values::PaletteIndices(palette))
}
