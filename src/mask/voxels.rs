//! The voxels of one structure, as sorted ranges.

use std::ops::Range;

use super::bits::for_each_bit;
use super::geometry::Size;

/// Voxel indices, counted along columns, then rows, then slices. The ranges are sorted and do not touch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Voxels(Vec<Range<u32>>);

/// A stretch of one row.
pub struct Segment {
    pub columns: Range<u32>,
    pub row: u32,
    pub slice: u32,
}

impl Voxels {
    /// `range` must start at or after the end of all earlier ones.
    pub fn push(&mut self, range: Range<u32>) {
        match self.0.last_mut() {
            _ if range.is_empty() => {}
            Some(last) if last.end == range.start => last.end = range.end,
            _ => self.0.push(range),
        }
    }

    /// The set bits, counted from the lowest of the first word. The last bit must be clear.
    pub fn from_bits(words: &[u64]) -> Self {
        let (mut voxels, mut start, mut previous) = (Self::default(), None, 0);
        for (index, &word) in words.iter().enumerate() {
            let changes = word ^ (word << 1 | std::mem::replace(&mut previous, word) >> 63);
            for_each_bit(changes, |bit| match start.take() {
                None => start = Some((index * 64 + bit) as u32),
                Some(start) => voxels.push(start..(index * 64 + bit) as u32),
            });
        }
        voxels
    }

    pub fn ranges(&self) -> &[Range<u32>] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn count(&self) -> u64 {
        self.0.iter().map(|range| range.len() as u64).sum()
    }

    fn shared_ranges<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Range<u32>> + 'a {
        let (mut ours, mut theirs) = (self.ranges(), other.ranges());
        std::iter::from_fn(move || {
            let (a, b) = (ours.first()?, theirs.first()?);
            let advanced = if a.end < b.end { &mut ours } else { &mut theirs };
            *advanced = &advanced[1..];
            Some(a.start.max(b.start)..a.end.min(b.end))
        })
        .filter(|range| !range.is_empty())
    }

    pub fn shared_count(&self, other: &Self) -> u64 {
        self.shared_ranges(other).map(|range| range.len() as u64).sum()
    }

    pub fn without(&self, other: &Self) -> Self {
        let mut holes = self.shared_ranges(other).peekable();
        let mut rest = Self::default();
        for range in self.ranges() {
            let mut start = range.start;
            while let Some(hole) = holes.next_if(|hole| hole.end <= range.end) {
                rest.push(start..hole.start);
                start = hole.end;
            }
            rest.push(start..range.end);
        }
        rest
    }

    pub fn union(&self, other: &Self) -> Self {
        Self::union_of([self, other])
    }

    pub fn union_of<'a>(all: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut ranges: Vec<Range<u32>> = all.into_iter().flat_map(Self::ranges).cloned().collect();
        ranges.sort_by_key(|range| range.start);
        ranges.dedup_by(|later, earlier| {
            let do_meet = later.start <= earlier.end;
            earlier.end = if do_meet { earlier.end.max(later.end) } else { earlier.end };
            do_meet
        });
        Self(ranges)
    }

    pub fn contains(&self, voxel: u32) -> bool {
        self.0.get(self.0.partition_point(|range| range.end <= voxel)).is_some_and(|range| range.start <= voxel)
    }

    /// The ranges, cut at the ends of rows.
    pub fn segments(&self, [width, height, _]: Size) -> impl Iterator<Item = Segment> + '_ {
        self.0.iter().flat_map(move |range| {
            (range.start / width..(range.end - 1) / width + 1).map(move |line| {
                let first = line * width;
                let columns = range.start.saturating_sub(first)..(range.end - first).min(width);
                Segment { columns, row: line % height, slice: line / height }
            })
        })
    }

    /// The largest number of voxels in one column.
    pub fn tallest_column(&self, size: Size) -> u32 {
        let mut changes = vec![0_i32; size[0] as usize + 1];
        for Segment { columns, .. } in self.segments(size) {
            changes[columns.start as usize] += 1;
            changes[columns.end as usize] -= 1;
        }
        let heights = changes.iter().scan(0, |height, change| {
            *height += change;
            Some(*height as u32)
        });
        heights.max().unwrap_or(0)
    }
}

impl FromIterator<Range<u32>> for Voxels {
    fn from_iter<I: IntoIterator<Item = Range<u32>>>(ranges: I) -> Self {
        let mut voxels = Self::default();
        ranges.into_iter().for_each(|range| voxels.push(range));
        voxels
    }
}
