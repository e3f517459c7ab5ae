//! Windows bitmaps. The libraries turn palette indices into colours, which loses the labels.

use super::{Canvas, Picture, Pixel, pack_rgb, unpack};
use crate::formats::array::sample::SampleType;
use crate::formats::{FormatError, limits};
use crate::mask::equal_samples;

const FILE_HEADER_BYTES: usize = 14;
const CORE_HEADER_BYTES: usize = 12;

const PLAIN: u32 = 0;
const RUNS_8: u32 = 1;
const RUNS_4: u32 = 2;
const BIT_FIELDS: u32 = 3;

pub fn decode(bytes: &[u8], canvas: &mut dyn Canvas) -> Result<(), FormatError> {
    let field = |start: usize, width: usize| {
        let field = bytes.get(start..start + width).ok_or_else(FormatError::cut_short)?;
        Ok::<_, FormatError>(SampleType::BYTE.decode(field) as u32)
    };
    let (data_start, header_bytes) = (field(10, 4)? as usize, field(14, 4)? as usize);
    let (width, height, bits, compression) = match header_bytes {
        CORE_HEADER_BYTES => (field(18, 2)?, field(20, 2)? as i32, field(24, 2)?, PLAIN),
        40..=124 => (field(18, 4)?, field(22, 4)? as i32, field(28, 2)?, field(30, 4)?),
        _ => return Err(FormatError::damaged("its BMP header cannot be read")),
    };
    let pixel = match (compression, bits) {
        (PLAIN, 1 | 2 | 4) => Pixel::Packed { bits: bits as u8, scale: 1 },
        (PLAIN | RUNS_8, 8) | (RUNS_4, 4) => Pixel::bytes(1),
        (PLAIN, 24) => Pixel::Colour { sample: SampleType::BYTE, count: 3, blue_first: true },
        (PLAIN | BIT_FIELDS, 16 | 32) => Pixel::bytes(4),
        _ => {
            let cause = format!("it is a BMP of {bits} bits with compression {compression}. Save it as PNG");
            return Err(FormatError::Unsupported(cause));
        }
    };
    let mut picture = Picture::new(width, height.unsigned_abs(), pixel)?;
    let (before_data, data) = bytes.split_at_checked(data_start).ok_or_else(FormatError::cut_short)?;
    if bits <= 8 {
        let entries = before_data.get(FILE_HEADER_BYTES + header_bytes..).unwrap_or_default();
        let entries = entries.chunks_exact(if header_bytes == CORE_HEADER_BYTES { 3 } else { 4 }).take(1 << bits);
        picture.palette = Some(entries.map(|bgr| pack_rgb([bgr[2], bgr[1], bgr[0]])).collect());
    }
    let (columns, rows) = (width as usize, picture.height as usize);
    let expanded =
        matches!(compression, RUNS_8 | RUNS_4).then(|| expand_runs(data, columns, rows, bits)).transpose()?;
    let (data, row_bytes, stride) = match &expanded {
        Some(indices) => (&indices[..], columns, columns),
        None => (data, (columns * bits as usize).div_ceil(8), (columns * bits as usize).div_ceil(32) * 4),
    };
    if (data.len() as u64) < (rows as u64 - 1) * stride as u64 + row_bytes as u64 {
        return Err(FormatError::cut_short());
    }
    let channel_masks = match (compression, bits) {
        (BIT_FIELDS, _) => {
            Some([field(54, 4)?, field(58, 4)?, field(62, 4)?, if header_bytes >= 56 { field(66, 4)? } else { 0 }])
        }
        (_, 16) => Some([0x7C00, 0x03E0, 0x001F, 0]),
        (_, 32) => Some([0xFF_0000, 0xFF00, 0xFF, 0]),
        _ => None,
    };

    canvas.start(picture)?;
    let mut rgba = Vec::new();
    for y in 0..rows {
        // Rows run from the bottom unless the height is negative.
        let row = &data[stride * if height < 0 { y } else { rows - 1 - y }..][..row_bytes];
        let Some(masks) = channel_masks else {
            canvas.row(row)?;
            continue;
        };
        rgba.clear();
        for (pixel, count) in equal_samples(row, bits as usize / 8) {
            let pixel = SampleType::BYTE.decode(pixel) as u64;
            let level = |mask: u32| ((pixel & u64::from(mask)) * 255).checked_div(mask.into()).unwrap_or(255) as u8;
            rgba.extend(std::iter::repeat_n(masks.map(level), count as usize));
        }
        canvas.row(rgba.as_flattened())?;
    }
    Ok(())
}

/// Run-length data to one byte a pixel. Pixels that it jumps over have index 0.
fn expand_runs(mut data: &[u8], columns: usize, rows: usize, bits: u32) -> Result<Vec<u8>, FormatError> {
    let mut indices = limits::zeroed(columns as u64 * rows as u64)?;
    let mut take = |length: usize| data.split_off(..length).ok_or_else(FormatError::cut_short);
    let (mut x, mut y) = (0, 0);
    while y < rows && (y, x) < (rows - 1, columns) {
        let command = take(2)?;
        let (count, source) = match (usize::from(command[0]), usize::from(command[1])) {
            (0, 0) => {
                (x, y) = (0, y + 1);
                continue;
            }
            (0, 1) => break,
            (0, 2) => {
                let jump = take(2)?;
                (x, y) = (columns.min(x + usize::from(jump[0])), y + usize::from(jump[1]));
                continue;
            }
            (0, count) => (count, take((count * bits as usize).div_ceil(16) * 2)?),
            (count, _) => (count, &command[1..]),
        };
        let end = columns.min(x + count);
        let values = source.iter().cycle().flat_map(|&byte| unpack(byte, bits as u8));
        indices[y * columns..][x..end].iter_mut().zip(values).for_each(|(index, value)| *index = value);
        x = end;
    }
    Ok(indices)
}
