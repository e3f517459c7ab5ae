//! PNG. The `png` crate reads the header and any photograph; well-compressed rows take a faster way.

use std::io::Cursor;

use png::{ColorType, Decoder, DecodingError, Info};

use super::{Canvas, Orientation, Picture, Pixel, png_rows, rgb_palette};
use crate::formats::array::sample::SampleType;
use crate::formats::stream::{Stream, wrong_checksum};
use crate::formats::{FormatError, limits};

/// A file that is compressed this many times has mostly flat rows.
const FLAT_RATIO: u64 = 16;

pub fn decode(bytes: &[u8], canvas: &mut dyn Canvas) -> Result<(), FormatError> {
    let mut decoder = Decoder::new(Cursor::new(bytes));
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let mut picture = picture(decoder.read_header_info().map_err(damaged)?)?;
    let mut reader = decoder.read_info().map_err(damaged)?;
    let info = reader.info();
    if info.animation_control.is_some_and(|animation| animation.num_frames > 1) {
        return Err(FormatError::Unsupported("it is an animated PNG. Save one picture per file, or a TIFF".into()));
    }
    if info.color_type == ColorType::Indexed {
        picture.palette = Some(rgb_palette(info.palette.as_deref().unwrap_or_default()));
    }
    picture.orientation = Orientation::of_exif(info.exif_metadata.as_deref());
    let (row_bytes, page_bytes, height) = (picture.row_bytes(), picture.page_bytes(), picture.height);
    if page_bytes / limits::MAX_DEFLATE_RATIO > bytes.len() as u64 {
        return Err(FormatError::cut_short());
    }
    canvas.start(picture)?;

    if info.interlaced {
        let mut page = limits::zeroed(page_bytes)?;
        reader.next_frame(&mut page).map_err(damaged)?;
        page.chunks_exact(row_bytes).try_for_each(|row| canvas.row(row))
    } else if page_bytes / FLAT_RATIO > bytes.len() as u64 {
        let zlib = image_data(bytes)?;
        // The chunks' CRCs have vouched for the data, so zlib's header and checksum are passed over.
        let stream = Stream::deflate(zlib.get(2..).unwrap_or_default(), page_bytes + u64::from(height));
        png_rows::decode(stream, height, row_bytes, info.bytes_per_pixel(), canvas)
    } else {
        for _ in 0..height {
            canvas.row(reader.next_row().map_err(damaged)?.ok_or_else(FormatError::cut_short)?.data())?;
        }
        // The last chunk's CRC is checked only on reading past the last row.
        reader.next_row().map(drop).map_err(damaged)
    }
}

fn picture(info: &Info) -> Result<Picture, FormatError> {
    let pixel = match info.bit_depth as u8 {
        bits @ ..8 if info.color_type == ColorType::Indexed => Pixel::Packed { bits, scale: 1 },
        // Optimisers store 0 and 255 in one bit, so the levels are scaled back to 8.
        bits @ ..8 => Pixel::Packed { bits, scale: 255 / ((1 << bits) - 1) },
        bits => {
            let sample = SampleType { width: usize::from(bits / 8), big_endian: true, ..SampleType::BYTE };
            Pixel::channels(sample, info.color_type.samples())
        }
    };
    Picture::new(info.width, info.height, pixel)
}

/// The `IDAT` chunks, checked and joined.
fn image_data(bytes: &[u8]) -> Result<Vec<u8>, FormatError> {
    let (mut rest, mut data) = (&bytes[8..], Vec::new());
    while let Some((length, after)) = rest.split_first_chunk() {
        let length = (u32::from_be_bytes(*length) as usize).saturating_add(4);
        let (chunk, after) = after.split_at_checked(length).ok_or_else(FormatError::cut_short)?;
        let (crc, after) = after.split_first_chunk().ok_or_else(FormatError::cut_short)?;
        match chunk.strip_prefix(b"IDAT") {
            Some(_) if crc32fast::hash(chunk) != u32::from_be_bytes(*crc) => return Err(wrong_checksum()),
            Some(piece) => data.extend_from_slice(piece),
            None if !data.is_empty() => break,
            None => {}
        }
        rest = after;
    }
    Ok(data)
}

fn damaged(error: DecodingError) -> FormatError {
    match error {
        DecodingError::IoError(_) => FormatError::cut_short(),
        _ => FormatError::damaged(error),
    }
}
