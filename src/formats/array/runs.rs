//! Cutting and transposing arrays that are held as runs.

use crate::formats::{FormatError, limits};
use crate::mask::{Run, RunWriter};

/// Cuts `runs` into pieces of `length` voxels.
pub fn split(runs: Vec<Run>, length: u32) -> Vec<Vec<Run>> {
    if runs.last().is_some_and(|run| run.end == length) {
        return vec![runs];
    }
    let (mut pieces, mut piece, mut start) = (Vec::new(), Vec::new(), 0);
    for Run { end, value } in runs {
        while end - start >= length {
            piece.push(Run { end: length, value });
            pieces.push(std::mem::take(&mut piece));
            start += length;
        }
        if end > start {
            piece.push(Run { end: end - start, value });
        }
    }
    pieces
}

/// Turns a Fortran-ordered array of this shape into a C-ordered one, without making it dense.
///
/// A new run can start only in the first plane of the old order, or where a voxel differs from the one a plane earlier.
pub fn reverse_axes(runs: &[Run], shape: &[u64]) -> Result<Vec<Run>, FormatError> {
    let total = limits::product(shape) as u32;
    let plane = limits::product(&shape[..shape.len() - 1]) as u32;
    let new_index = |mut old: u32| {
        shape.iter().fold(0, |new, &side| {
            let coordinate = old % side as u32;
            old /= side as u32;
            new * side as u32 + coordinate
        })
    };
    let mut starts = Vec::new();
    let (mut at, mut here, mut behind) = (0, 0, 0);
    while at < total {
        let Run { end, value } = runs[here];
        let (behind_end, differs) = match at.checked_sub(plane) {
            None => (plane, true),
            Some(_) => (runs[behind].end.saturating_add(plane), runs[behind].value != value),
        };
        let stop = end.min(behind_end);
        if differs {
            limits::check_runs(starts.len().saturating_add((stop - at) as usize))?;
            starts.extend((at..stop).map(|old| (new_index(old), value)));
        }
        here += usize::from(stop == end);
        behind += usize::from(at >= plane && stop == behind_end);
        at = stop;
    }
    starts.sort_unstable_by_key(|&(start, _)| start);
    let mut reversed = RunWriter::default();
    for (index, &(start, value)) in starts.iter().enumerate() {
        reversed.push(value, starts.get(index + 1).map_or(total, |next| next.0) - start);
    }
    Ok(reversed.finish())
}
