//! What is refused as too large. `docs/formats.md` states the same figures.

use super::FormatError;
use super::error::join;
pub use crate::mask::MAX_VOXELS;
use crate::mask::Size;

pub const MAX_SIDE: u64 = 1 << 15;

/// In one file, over all its cases and channels.
pub const MAX_VALUES: u64 = u32::MAX as u64;

/// In one stack.
pub const MAX_CASES: u64 = 1_000_000;

/// Stretches of equal values in one file. Only noise or a huge probability map has this many.
/// It is just short of 512 MiB of them, so that their vector is refused before it doubles again.
pub const MAX_RUNS: usize = 66_000_000;

/// For anything that has to be in memory whole, such as a photograph or a page of a TIFF.
pub const MAX_BUFFER_BYTES: u64 = 1 << 30;

/// Deflate cannot expand its input more than this, which exposes a false header before anything is allocated.
pub(super) const MAX_DEFLATE_RATIO: u64 = 1032;

pub(super) fn product(sides: &[u64]) -> u64 {
    sides.iter().fold(1, |product, &side| product.saturating_mul(side))
}

/// Columns, rows and slices, if a mask may be that large.
pub fn checked_size(sides: [u64; 3]) -> Result<Size, FormatError> {
    let shown = || join(&sides[..if sides[2] == 1 { 2 } else { 3 }], " x ");
    if sides.contains(&0) {
        Err(FormatError::damaged(format!("its size is {}", shown())))
    } else if sides.iter().any(|&side| side > MAX_SIDE) || product(&sides) > MAX_VOXELS {
        Err(FormatError::TooLarge(format!(
            "its size, {}, is past the limit of {MAX_SIDE} a side and {MAX_VOXELS} in all. Crop it or shrink it",
            shown()
        )))
    } else {
        Ok(sides.map(|side| side as u32))
    }
}

pub(super) fn check_runs(count: usize) -> Result<(), FormatError> {
    if count <= MAX_RUNS { Ok(()) } else { Err(FormatError::TooManyRuns) }
}

/// An empty vector with room for `count` items. Lack of memory is an error, where `Vec` would abort.
pub(super) fn buffer<T>(count: u64) -> Result<Vec<T>, FormatError> {
    let bytes = count.saturating_mul(size_of::<T>() as u64);
    let refusal = |limit| FormatError::TooLarge(format!("it needs {} MiB, {limit}. Make it smaller", bytes >> 20));
    if bytes > MAX_BUFFER_BYTES {
        return Err(refusal("past the limit of 1 GiB"));
    }
    let mut buffer = Vec::new();
    buffer.try_reserve_exact(count as usize).map_err(|_| refusal("more memory than is free"))?;
    Ok(buffer)
}

pub(super) fn zeroed(byte_count: u64) -> Result<Vec<u8>, FormatError> {
    let mut bytes = buffer(byte_count)?;
    bytes.resize(byte_count as usize, 0);
    Ok(bytes)
}
