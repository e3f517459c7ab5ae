//! A structure as one bit per voxel, from which boundaries are found 64 voxels at a time.

use std::ops::Range;

use crate::mask::{Segment, Size, Voxels, for_each_bit, set_bits};

/// x, y and z within a [`Frame`].
pub type Point = [u16; 3];

/// The stretch of each axis that the points cover.
pub fn extents(points: &[Point]) -> [Range<usize>; 3] {
    let (mut low, mut high) = ([u16::MAX; 3], [0; 3]);
    for point in points {
        for axis in 0..3 {
            (low[axis], high[axis]) = (low[axis].min(point[axis]), high[axis].max(point[axis]));
        }
    }
    std::array::from_fn(|axis| usize::from(low[axis])..usize::from(high[axis]) + 1)
}

/// The box around both sides of a pair, with a margin of background.
///
/// An image's rows lie along z and its y has length 1, so that images and volumes are swept alike.
pub struct Frame {
    grid_size: Size,
    /// The grid position of the first voxel inside the margin.
    first: [u32; 3],
    pub size: [usize; 3],
}

impl Frame {
    /// The structures must not both be empty.
    pub fn around(structures: [&Voxels; 2], grid_size: Size) -> Self {
        let mut frame = Self { grid_size, first: [u32::MAX; 3], size: [0; 3] };
        let mut last = [0; 3];
        for segment in structures.iter().flat_map(|voxels| voxels.segments(grid_size)) {
            let [y, z] = frame.line_of(&segment);
            let [first_x, first_y, first_z] = frame.first;
            frame.first = [first_x.min(segment.columns.start), first_y.min(y), first_z.min(z)];
            last = [last[0].max(segment.columns.end - 1), last[1].max(y), last[2].max(z)];
        }
        frame.size = std::array::from_fn(|axis| (last[axis] - frame.first[axis]) as usize + 3);
        if !frame.is_volume() {
            frame.size[1] = 1;
        }
        frame
    }

    pub fn is_volume(&self) -> bool {
        self.grid_size[2] > 1
    }

    /// A spacing between columns, rows and slices as one along x, y and z.
    pub fn spacing(&self, [columns, rows, slices]: [f64; 3]) -> [f64; 3] {
        if self.is_volume() { [columns, rows, slices] } else { [columns, columns, rows] }
    }

    fn line_of(&self, segment: &Segment) -> [u32; 2] {
        if self.is_volume() { [segment.row, segment.slice] } else { [0, segment.row] }
    }
}

pub struct Bitmap {
    words: Vec<u64>,
    words_per_line: usize,
    line_is_used: Vec<bool>,
    height: usize,
    /// From a line to its neighbour along y. It is 0 in an image, where a line then stands in for that neighbour.
    y_step: usize,
}

impl Bitmap {
    pub fn new(voxels: &Voxels, frame: &Frame) -> Self {
        let [width, height, depth] = frame.size;
        let (words_per_line, y_step) = (width.div_ceil(64), usize::from(frame.is_volume()));
        let mut words = vec![0; words_per_line * height * depth];
        let mut line_is_used = vec![false; height * depth];
        for segment in voxels.segments(frame.grid_size) {
            let [y, z] = frame.line_of(&segment);
            let line = (z - frame.first[2] + 1) as usize * height + (y - frame.first[1]) as usize + y_step;
            line_is_used[line] = true;
            let first = (segment.columns.start - frame.first[0] + 1) as usize;
            set_bits(&mut words[line * words_per_line..], first..first + segment.columns.len());
        }
        Self { words, words_per_line, line_is_used, height, y_step }
    }

    fn line(&self, line: usize) -> &[u64] {
        &self.words[line * self.words_per_line..][..self.words_per_line]
    }

    /// A round outline has about three voxels and four corners for each line.
    fn likely_point_count(&self) -> usize {
        5 * self.line_is_used.iter().filter(|&&is_used| is_used).count()
    }

    /// The voxels that have a background face neighbour, sorted by z, y and x.
    pub fn boundary(&self) -> Vec<Point> {
        let mut points = Vec::with_capacity(self.likely_point_count());
        for line in (0..self.line_is_used.len()).filter(|&line| self.line_is_used[line]) {
            let (y, z) = ((line % self.height) as u16, (line / self.height) as u16);
            let own = self.line(line);
            let neighbours = [line - self.y_step, line + self.y_step, line - self.height, line + self.height];
            let [a, b, c, d] = neighbours.map(|line| self.line(line));
            let mut previous = 0;
            for (index, &word) in own.iter().enumerate() {
                let left = word << 1 | std::mem::replace(&mut previous, word) >> 63;
                let right = word >> 1 | own.get(index + 1).map_or(0, |next| next << 63);
                let interior = left & right & a[index] & b[index] & c[index] & d[index];
                for_each_bit(word & !interior, |bit| points.push([(index * 64 + bit) as u16, y, z]));
            }
        }
        points
    }

    /// The voxel corners that the surface passes, sorted by z, y and x, and which voxels around each are inside.
    ///
    /// Bit `dx + 2 dy + 4 dz` of a code is the voxel at (x - 1 + dx, y - 1 + dy, z - 1 + dz).
    pub fn surfels(&self) -> (Vec<Point>, Vec<u8>) {
        let (mut points, mut codes) =
            (Vec::with_capacity(self.likely_point_count()), Vec::with_capacity(self.likely_point_count()));
        for line in self.height + self.y_step..self.line_is_used.len() {
            let around = [line - self.height - self.y_step, line - self.height, line - self.y_step, line];
            if !around.iter().any(|&line| self.line_is_used[line]) {
                continue;
            }
            let (y, z) = ((line % self.height) as u16, (line / self.height) as u16);
            let lines = around.map(|line| self.line(line));
            let mut previous = [0; 4];
            for index in 0..self.words_per_line {
                let here = lines.map(|line| line[index]);
                let left: [u64; 4] = std::array::from_fn(|k| here[k] << 1 | previous[k] >> 63);
                previous = here;
                let any = (0..4).fold(0, |bits, k| bits | here[k] | left[k]);
                let all = (0..4).fold(u64::MAX, |bits, k| bits & here[k] & left[k]);
                for_each_bit(any & !all, |bit| {
                    points.push([(index * 64 + bit) as u16, y, z]);
                    let pair = |k: usize| (left[k] >> bit & 1 | (here[k] >> bit & 1) << 1) << (2 * k);
                    codes.push((pair(0) | pair(1) | pair(2) | pair(3)) as u8);
                });
            }
        }
        (points, codes)
    }
}
