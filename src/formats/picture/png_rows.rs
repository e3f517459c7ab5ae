//! Undoes PNG's row filters for pictures that are mostly flat.
//!
//! The filters predict each byte from its left and upper neighbours, which takes a few cycles a byte. In a mask nearly
//! every prediction is right, and a stretch of zero residuals can be copied or filled at memory speed instead.

use super::Canvas;
use crate::formats::FormatError;
use crate::formats::stream::Stream;
use crate::mask::common_prefix_len;

const NONE: u8 = 0;
const SUB: u8 = 1;
const UP: u8 = 2;
const AVERAGE: u8 = 3;
const PAETH: u8 = 4;

pub fn decode(
    mut stream: Stream,
    height: u32,
    row_bytes: usize,
    pixel_bytes: usize,
    canvas: &mut dyn Canvas,
) -> Result<(), FormatError> {
    // Each row starts with a pixel of zeros, which is the left neighbour of its first.
    let mut above = vec![0; pixel_bytes + row_bytes];
    let mut row = above.clone();
    let zeros = vec![0; row_bytes];
    for _ in 0..height {
        let filtered = stream.take(1 + row_bytes)?;
        let (filter, residuals) = (filtered[0], &filtered[1..]);
        let unchanged_if = if filter == NONE { &above[pixel_bytes..] } else { &zeros };
        if matches!(filter, NONE | UP | PAETH) && common_prefix_len(residuals, unchanged_if) == row_bytes {
            canvas.repeated_row(&above[pixel_bytes..])?;
            continue;
        }
        match filter {
            NONE => row[pixel_bytes..].copy_from_slice(residuals),
            SUB => undo_sub(residuals, &zeros, &mut row),
            UP => {
                for ((byte, up), residual) in row[pixel_bytes..].iter_mut().zip(&above[pixel_bytes..]).zip(residuals) {
                    *byte = up.wrapping_add(*residual);
                }
            }
            AVERAGE => undo_average(residuals, &zeros, &above, &mut row),
            PAETH => undo_paeth(residuals, &zeros, &above, &mut row),
            _ => return Err(FormatError::damaged(format!("a row has filter {filter}"))),
        }
        canvas.row(&row[pixel_bytes..])?;
        std::mem::swap(&mut row, &mut above);
    }
    Ok(())
}

// Below, residual `at` gives `row[at + step]`, whose left neighbour is `row[at]`.

fn undo_sub(residuals: &[u8], zeros: &[u8], row: &mut [u8]) {
    let (step, mut at) = (row.len() - residuals.len(), 0);
    while let Some(&residual) = residuals.get(at) {
        if residual != 0 {
            row[at + step] = row[at].wrapping_add(residual);
            at += 1;
            continue;
        }
        let length = common_prefix_len(&residuals[at..], zeros);
        let stretch = &mut row[at..at + step + length];
        if let (1, first) = (step, stretch[0]) {
            stretch.fill(first);
        } else {
            let mut done = step;
            while done < stretch.len() {
                let count = done.min(stretch.len() - done);
                stretch.copy_within(..count, done);
                done += count;
            }
        }
        at += length;
    }
}

fn undo_average(residuals: &[u8], zeros: &[u8], above: &[u8], row: &mut [u8]) {
    // Where the row above is flat and this one has joined it, left and up are equal, and so is their mean.
    let copyable = |at: usize| {
        let step = above.len() - residuals.len();
        let length = common_prefix_len(&residuals[at..], zeros);
        common_prefix_len(&above[at + step..][..length], &above[at..])
    };
    undo_predictor(residuals, above, row, copyable, |left, up, _| left.midpoint(up));
}

fn undo_paeth(residuals: &[u8], zeros: &[u8], above: &[u8], row: &mut [u8]) {
    // Where left equals upper left the prediction is up, which keeps them equal for the next pixel.
    let copyable = |at: usize| common_prefix_len(&residuals[at..], zeros);
    undo_predictor(residuals, above, row, copyable, |left, up, corner| {
        let estimate = i16::from(left) + i16::from(up) - i16::from(corner);
        let [to_left, to_up, to_corner] = [left, up, corner].map(|byte| (estimate - i16::from(byte)).abs());
        if to_left <= to_up.min(to_corner) {
            left
        } else if to_up <= to_corner {
            up
        } else {
            corner
        }
    });
}

/// `copyable` counts the bytes from a position that equal those above, given that the pixel before it does.
#[inline]
fn undo_predictor(
    residuals: &[u8],
    above: &[u8],
    row: &mut [u8],
    copyable: impl Fn(usize) -> usize,
    predict: impl Fn(u8, u8, u8) -> u8,
) {
    let step = row.len() - residuals.len();
    let (mut at, mut equal_to_above) = (0, step);
    while let Some(&residual) = residuals.get(at) {
        let length = if residual == 0 && equal_to_above >= step { copyable(at) } else { 0 };
        if length > 0 {
            row[at + step..][..length].copy_from_slice(&above[at + step..][..length]);
            at += length;
        } else {
            row[at + step] = predict(row[at], above[at + step], above[at]).wrapping_add(residual);
            equal_to_above = if row[at + step] == above[at + step] { equal_to_above + 1 } else { 0 };
            at += 1;
        }
    }
}
