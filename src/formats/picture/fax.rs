//! The CCITT compressions of a TIFF with one bit to the pixel.

use hayro_ccitt::{DecodeSettings, Decoder, EncodingMode};

use super::Picture;
use crate::formats::FormatError;

const MODIFIED_HUFFMAN: u16 = 2;
const GROUP_3: u16 = 3;
const GROUP_4: u16 = 4;

/// `None` for another compression. A chunk is a strip or a tile.
pub fn settings(compression: u16, t4_options: u32, (columns, rows): (u32, u32)) -> Option<DecodeSettings> {
    let encoding = match compression {
        GROUP_3 if t4_options & 1 == 1 => EncodingMode::Group3_2D,
        MODIFIED_HUFFMAN | GROUP_3 => EncodingMode::Group3_1D,
        GROUP_4 => EncodingMode::Group4,
        _ => return None,
    };
    Some(DecodeSettings {
        columns,
        rows,
        end_of_block: false,
        end_of_line: compression == GROUP_3,
        rows_are_byte_aligned: compression == MODIFIED_HUFFMAN,
        encoding,
        strict: true,
        cancel: None,
    })
}

/// Fills `page` from its chunks, which run along and then down.
pub fn decode(
    chunks: &[&[u8]],
    settings: &DecodeSettings,
    picture: &Picture,
    page: &mut [u8],
) -> Result<(), FormatError> {
    page.fill(0);
    let mut chunks = chunks.iter();
    for top in (0..picture.height).step_by(settings.rows.max(1) as usize) {
        let rows = settings.rows.clamp(1, picture.height - top);
        for left in (0..picture.width).step_by(settings.columns.max(1) as usize) {
            let right = left.saturating_add(settings.columns).min(picture.width);
            let mut chunk = Chunk { page, row_bytes: picture.row_bytes(), left, right, next_row: top };
            let bytes = chunks.next().ok_or_else(FormatError::cut_short)?;
            hayro_ccitt::decode(bytes, &mut chunk, &DecodeSettings { rows, ..settings.clone() })
                .map_err(FormatError::damaged)?;
            if chunk.next_row != top + rows {
                return Err(FormatError::cut_short());
            }
        }
    }
    Ok(())
}

struct Chunk<'a> {
    page: &'a mut [u8],
    row_bytes: usize,
    left: u32,
    right: u32,
    next_row: u32,
}

impl Decoder for Chunk<'_> {
    fn push_row(&mut self, changes: &[u32]) {
        let Some(row) = self.page.chunks_exact_mut(self.row_bytes).nth(self.next_row as usize) else { return };
        let column = |change: &u32| self.left.saturating_add(*change).min(self.right);
        // The code's black runs are stored ones, however the file wants those shown.
        for black in changes.chunks(2) {
            for x in column(&black[0])..black.get(1).map_or(self.right, column) {
                row[x as usize / 8] |= 0x80 >> (x % 8);
            }
        }
        self.next_row += 1;
    }
}
