//! Cutting and transposing arrays that are held as runs.

use std::ops::Range;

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

/// The stretches of an array in which a voxel lies in the first `plane` voxels or differs from the one a plane earlier.
fn changes(runs: &[Run], plane: u32, total: u32) -> Result<Vec<(Range<u32>, f32)>, FormatError> {
    let (mut changes, mut count) = (Vec::new(), 0_usize);
    let (mut at, mut here, mut behind) = (0, 0, 0);
    while at < total {
        let Run { end, value } = runs[here];
        let (behind_end, differs) = match at.checked_sub(plane) {
            None => (plane, true),
            Some(_) => (runs[behind].end.saturating_add(plane), runs[behind].value != value),
        };
        let stop = end.min(behind_end);
        if differs {
            count = count.saturating_add((stop - at) as usize);
            limits::check_runs(count)?;
            changes.push((at..stop, value));
        }
        here += usize::from(stop == end);
        behind += usize::from(at >= plane && stop == behind_end);
        at = stop;
    }
    Ok(changes)
}

/// Turns a Fortran-ordered array of this shape into a C-ordered one, without making it dense.
///
/// Each place in a plane of the old order is a row of the new one, and a run can start only where [`changes`] says.
/// Those come plane by plane, so dealing them out to their rows sorts them.
pub fn reverse_axes(runs: &[Run], shape: &[u64]) -> Result<Vec<Run>, FormatError> {
    let Some((&row_length, plane_shape)) = shape.split_last() else { return Ok(runs.into()) };
    let (plane, total) = (limits::product(plane_shape) as u32, limits::product(shape) as u32);
    let changes = changes(runs, plane, total)?;
    // The places, in the order of their rows.
    let (mut places, mut stride) = (vec![0], 1);
    for side in plane_shape.iter().map(|&side| side as u32) {
        places = places.iter().flat_map(|place| (0..side).map(move |step| place + step * stride)).collect();
        stride *= side;
    }

    let mut next_slots = vec![0_u32; plane as usize];
    changes.iter().flat_map(|(range, _)| range.clone()).for_each(|old| next_slots[(old % plane) as usize] += 1);
    let mut slot_count = 0;
    for &place in &places {
        let first = slot_count;
        slot_count += std::mem::replace(&mut next_slots[place as usize], first);
    }
    // Each run's column and value.
    let mut starts = vec![(0, 0.0); slot_count as usize];
    for (range, value) in changes {
        for old in range {
            let slot = &mut next_slots[(old % plane) as usize];
            starts[*slot as usize] = (old / plane, value);
            *slot += 1;
        }
    }

    let mut reversed = RunWriter::default();
    for (index, &(column, value)) in starts.iter().enumerate() {
        // Only a row's first run starts at column 0.
        let end = starts.get(index + 1).map(|next| next.0).filter(|&next| next > 0).unwrap_or(row_length as u32);
        reversed.push(value, end - column);
    }
    Ok(reversed.finish())
}
