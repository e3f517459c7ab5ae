//! Turns a picture as its Orientation tag says, so that it lies as viewers and annotation tools show it.

use tiff::tags::Tag;

use super::{Canvas, Picture, tiff_entries};
use crate::formats::{FormatError, limits};

/// How to get from a pixel as it is shown to where it is stored: exchange the axes, and then mirror them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Orientation {
    exchanged: bool,
    mirrored_columns: bool,
    mirrored_rows: bool,
}

impl Orientation {
    /// TIFF and EXIF share the codes 1 to 8. Any other leaves the picture alone.
    pub fn of_code(code: Option<u16>) -> Self {
        Self {
            exchanged: matches!(code, Some(5..=8)),
            mirrored_columns: matches!(code, Some(2 | 3 | 7 | 8)),
            mirrored_rows: matches!(code, Some(3 | 4 | 6 | 7)),
        }
    }

    pub fn of_exif(exif: Option<&[u8]>) -> Self {
        Self::of_code(exif.and_then(|exif| tiff_entries::exif_short(exif, Tag::Orientation)))
    }
}

/// Passes on an upright picture's rows as they come, and holds any other's until their page is whole.
pub struct Upright<'a> {
    canvas: &'a mut dyn Canvas,
    /// The picture as it is stored and as it is shown, if they differ.
    turned: Option<[Picture; 2]>,
    page: Vec<u8>,
}

impl<'a> Upright<'a> {
    pub fn new(canvas: &'a mut dyn Canvas) -> Self {
        Self { canvas, turned: None, page: Vec::new() }
    }
}

impl Canvas for Upright<'_> {
    fn start(&mut self, stored: Picture) -> Result<(), FormatError> {
        if stored.orientation == Orientation::default() {
            return self.canvas.start(stored);
        }
        let mut shown = Picture { orientation: Orientation::default(), ..stored.clone() };
        if stored.orientation.exchanged {
            (shown.width, shown.height) = (stored.height, stored.width);
            shown.spacing_mm.iter_mut().for_each(|spacing_mm| spacing_mm.swap(0, 1));
        }
        self.canvas.start(shown.clone())?;
        self.page = limits::buffer(stored.page_bytes())?;
        self.turned = Some([stored, shown]);
        Ok(())
    }

    fn row(&mut self, bytes: &[u8]) -> Result<(), FormatError> {
        let Some([stored, shown]) = &self.turned else { return self.canvas.row(bytes) };
        self.page.extend_from_slice(bytes);
        if self.page.len() as u64 >= stored.page_bytes() {
            for y in 0..shown.height as usize {
                self.canvas.row(&shown_row(&self.page, stored, shown, y))?;
            }
            self.page.clear();
        }
        Ok(())
    }

    fn repeated_row(&mut self, bytes: &[u8]) -> Result<(), FormatError> {
        if self.turned.is_some() { self.row(bytes) } else { self.canvas.repeated_row(bytes) }
    }
}

fn shown_row(page: &[u8], stored: &Picture, shown: &Picture, y: usize) -> Vec<u8> {
    let Orientation { exchanged, mirrored_columns, mirrored_rows } = stored.orientation;
    let (bits, row_bytes, mut pixels) = (stored.pixel.bits(), stored.row_bytes(), vec![0; shown.row_bytes()]);
    for x in 0..shown.width as usize {
        let (column, row) = if exchanged { (y, x) } else { (x, y) };
        let column = if mirrored_columns { stored.width as usize - 1 - column } else { column };
        let row = if mirrored_rows { stored.height as usize - 1 - row } else { row };
        let (from, to) = (row * row_bytes + column * bits / 8, x * bits / 8);
        if bits < 8 {
            let value = page[from] << (column * bits % 8) >> (8 - bits);
            pixels[to] |= value << (8 - bits - x * bits % 8);
        } else {
            pixels[to..to + bits / 8].copy_from_slice(&page[from..from + bits / 8]);
        }
    }
    pixels
}
