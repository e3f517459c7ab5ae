//! A decoded mask, as runs of equal values. Masks are mostly background, so runs are far smaller than pixels.

use super::geometry::{Geometry, Placement, Size, voxel_count};

/// Equal values up to voxel `end` (exclusive), counted along columns, then rows, then slices.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Run {
    pub end: u32,
    /// Finite, and exact for labels up to 2^24 and for 24-bit colours.
    pub value: f32,
}

/// What a mask's values are.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Values {
    /// Labels, grey levels or probabilities. An RGB file whose pixels are all grey counts as this.
    #[default]
    Numbers,
    /// Indices into these `0xRRGGBB` colours.
    PaletteIndices(Vec<u32>),
    /// `0xRRGGBB`.
    Colours,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mask {
    pub size: Size,
    /// They cover the grid, and neighbours differ in value.
    pub runs: Vec<Run>,
    pub values: Values,
    /// Compression may have moved the values off their levels, as JPEG does.
    pub lossy: bool,
    /// Between columns, rows and slices.
    pub spacing_mm: Option<[f64; 3]>,
    pub placement: Option<Placement>,
    /// As in [`Geometry`].
    pub second_placement: Option<Placement>,
    pub has_header: bool,
}

impl Mask {
    pub fn geometry(&self) -> Geometry {
        let Self { size, spacing_mm, placement, second_placement, has_header, .. } = *self;
        Geometry { size, spacing_mm, placement, second_placement, has_header }
    }

    /// Each run's voxel range and value.
    pub fn spans(&self) -> impl Iterator<Item = (std::ops::Range<u32>, f32)> + '_ {
        let mut start = 0;
        self.runs.iter().map(move |run| (std::mem::replace(&mut start, run.end)..run.end, run.value))
    }

    /// One item per voxel. `convert` is called once per run.
    pub fn to_dense<T: Clone>(&self, mut convert: impl FnMut(f32) -> T) -> Vec<T> {
        let mut dense = Vec::with_capacity(voxel_count(self.size) as usize);
        for run in &self.runs {
            dense.resize(run.end as usize, convert(run.value));
        }
        dense
    }
}

/// Builds runs from samples as a decoder yields them, so that the whole image need never be in memory.
#[derive(Default)]
pub struct RunWriter {
    runs: Vec<Run>,
}

impl RunWriter {
    /// Appends `count` voxels of one value.
    #[inline]
    pub fn push(&mut self, value: f32, count: u32) {
        match self.runs.last_mut() {
            _ if count == 0 => {}
            Some(last) if last.value == value => last.end += count,
            last => {
                let start = last.map_or(0, |run| run.end);
                self.runs.push(Run { end: start + count, value });
            }
        }
    }

    /// Appends whole samples of `WIDTH` bytes. `decode` is called once per run, so it may be slow.
    pub fn push_samples<const WIDTH: usize>(&mut self, bytes: &[u8], mut decode: impl FnMut([u8; WIDTH]) -> f32) {
        for (sample, count) in equal_samples(bytes, WIDTH) {
            self.push(decode(std::array::from_fn(|index| sample[index])), count);
        }
    }

    pub fn runs(&self) -> &[Run] {
        &self.runs
    }

    pub fn finish(self) -> Vec<Run> {
        self.runs
    }
}

/// Splits whole samples of `width` bytes into stretches of equal ones, and gives each one's sample and length.
#[inline]
pub(crate) fn equal_samples(mut bytes: &[u8], width: usize) -> impl Iterator<Item = (&[u8], u32)> {
    std::iter::from_fn(move || {
        let (sample, later) = bytes.split_at_checked(width)?;
        // A run ends where the bytes first differ from themselves one sample earlier.
        let count = if later.first() == sample.first() { 1 + common_prefix_len(later, bytes) / width } else { 1 };
        bytes = &bytes[count * width..];
        Some((sample, count as u32))
    })
}

/// How many leading bytes of `short` equal those of `long`.
#[inline]
pub(crate) fn common_prefix_len(short: &[u8], long: &[u8]) -> usize {
    // Folding a block without an early exit lets the compiler use SIMD.
    let differs = |(a, b): (&[u8; 64], &[u8; 64])| a.iter().zip(b).fold(0, |bits, (a, b)| bits | (a ^ b)) != 0;
    let blocks = short.as_chunks().0;
    let mut at = 64 * blocks.iter().zip(long.as_chunks().0).position(differs).unwrap_or(blocks.len());
    for (a, b) in short[at..].as_chunks().0.iter().zip(long[at..].as_chunks().0) {
        let changed_bits = u64::from_le_bytes(*a) ^ u64::from_le_bytes(*b);
        if changed_bits != 0 {
            return at + changed_bits.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    at + short[at..].iter().zip(&long[at..]).take_while(|(a, b)| a == b).count()
}
