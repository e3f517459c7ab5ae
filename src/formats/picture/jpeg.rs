//! JPEG, baseline and progressive.

use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::{Canvas, Orientation, Picture, Pixel};
use crate::formats::{FormatError, limits};

/// A block of 64 pixels takes a bit at the very least.
const MAX_PIXELS_PER_BYTE: u64 = 512;

pub fn decode(bytes: &[u8], canvas: &mut dyn Canvas) -> Result<(), FormatError> {
    let options = DecoderOptions::default().set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers().map_err(FormatError::damaged)?;
    let info = decoder.info().ok_or_else(FormatError::cut_short)?;
    let space = if info.components == 1 { ColorSpace::Luma } else { ColorSpace::RGB };
    // Cameras leave harmless flaws in headers. But past them, the lenient mode fills a cut-off file with grey.
    decoder.set_options(options.set_strict_mode(true).jpeg_set_out_colorspace(space));

    let picture = Picture::new(info.width.into(), info.height.into(), Pixel::bytes(space.num_components()))?;
    if u64::from(info.width) * u64::from(info.height) / MAX_PIXELS_PER_BYTE > bytes.len() as u64 {
        return Err(FormatError::cut_short());
    }
    let (mut page, row_bytes) = (limits::zeroed(picture.page_bytes())?, picture.row_bytes());
    let orientation = Orientation::of_exif(decoder.exif().map(Vec::as_slice));
    canvas.start(Picture { lossy: true, orientation, ..picture })?;
    decoder.decode_into(&mut page).map_err(FormatError::damaged)?;
    page.chunks_exact(row_bytes).try_for_each(|row| canvas.row(row))
}
