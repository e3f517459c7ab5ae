//! GIF, as palette indices.

use gif::{ColorOutput, DecodeOptions};

use super::{Canvas, Picture, Pixel, rgb_palette};
use crate::formats::{FormatError, limits};

/// A code of 12 bits stands for 4096 pixels at the very most.
const MAX_PIXELS_PER_BYTE: u64 = 4096;

pub fn decode(bytes: &[u8], canvas: &mut dyn Canvas) -> Result<(), FormatError> {
    let mut options = DecodeOptions::new();
    options.set_color_output(ColorOutput::Indexed);
    options.check_frame_consistency(true);
    let mut decoder = options.read_info(bytes).map_err(FormatError::damaged)?;
    let picture = Picture::new(decoder.width().into(), decoder.height().into(), Pixel::bytes(1))?;
    let background = decoder.bg_color().unwrap_or(0) as u8;
    let frame = decoder.next_frame_info().map_err(FormatError::damaged)?.ok_or_else(FormatError::cut_short)?;
    let [left, top, width, height] = [frame.left, frame.top, frame.width, frame.height].map(usize::from);
    let background = frame.transparent.unwrap_or(background);
    if width * height == 0 || (width * height) as u64 / MAX_PIXELS_PER_BYTE > bytes.len() as u64 {
        return Err(FormatError::cut_short());
    }
    let palette = rgb_palette(decoder.palette().map_err(FormatError::damaged)?);
    let mut indices = limits::zeroed((width * height) as u64)?;
    decoder.read_into_buffer(&mut indices).map_err(FormatError::damaged)?;
    if let Ok(Some(_)) = decoder.next_frame_info() {
        return Err(FormatError::Unsupported("it is an animated GIF. Save one picture per file, or a TIFF".into()));
    }

    // The frame may cover only a part of the picture.
    let (mut row, row_count) = (vec![background; picture.row_bytes()], picture.height as usize);
    canvas.start(Picture { palette: Some(palette), ..picture })?;
    for y in 0..row_count {
        match y.checked_sub(top).and_then(|y| indices.chunks_exact(width).nth(y)) {
            Some(part) => row[left..left + width].copy_from_slice(part),
            None => row.fill(background),
        }
        canvas.row(&row)?;
    }
    Ok(())
}
