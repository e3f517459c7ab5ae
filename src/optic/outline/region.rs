//! Sets of pixels as runs along rows, so that work grows with a shape's height and not with the image's area.

/// Columns `start..end` of one row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Span {
    pub row: i32,
    pub start: i32,
    pub end: i32,
}

/// Spans in reading order, none empty and no two touching within a row.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Region {
    pub spans: Vec<Span>,
}

impl Region {
    /// Appends a span that starts no earlier than the last one.
    pub fn push(&mut self, span: Span) {
        match self.spans.last_mut() {
            _ if span.start >= span.end => {}
            Some(last) if last.row == span.row && last.end >= span.start => last.end = last.end.max(span.end),
            _ => self.spans.push(span),
        }
    }

    /// The pixels of a `columns` x `rows` grid whose centres lie inside a closed polygon of (row, column) corners.
    pub fn inside(polygon: &[[f32; 2]], [columns, rows]: [u32; 2]) -> Self {
        let mut crossings = Vec::new();
        for (from, to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            let [first, last] = [from[0].min(to[0]), from[0].max(to[0])].map(|row| row.ceil().clamp(0.0, rows as f32));
            for row in first as i32..last as i32 {
                let column = from[1] + (row as f32 - from[0]) / (to[0] - from[0]) * (to[1] - from[1]);
                crossings.push((row, column.ceil().clamp(0.0, columns as f32) as i32));
            }
        }
        crossings.sort_unstable();
        let mut region = Self::default();
        for &[(row, start), (_, end)] in crossings.as_chunks().0 {
            region.push(Span { row, start, end });
        }
        region
    }

    pub fn area(&self) -> u64 {
        self.spans.iter().map(|span| (span.end - span.start) as u64).sum()
    }

    /// How many rows lie between the first and the last, both counted.
    pub fn height(&self) -> i32 {
        self.spans.first().zip(self.spans.last()).map_or(0, |(first, last)| last.row - first.row + 1)
    }

    /// The mean (row, column) of the pixels.
    pub fn centroid(&self) -> [f32; 2] {
        let mut sums = [0.0; 2];
        for span in &self.spans {
            let length = f64::from(span.end - span.start);
            sums[0] += length * f64::from(span.row);
            sums[1] += length * (f64::from(span.start) + (length - 1.0) / 2.0);
        }
        let area = self.area() as f64;
        sums.map(|sum| (sum / area) as f32)
    }

    fn contains(&self, row: i32, column: i32) -> bool {
        let at = self.spans.partition_point(|span| (span.row, span.end) <= (row, column));
        self.spans.get(at).is_some_and(|span| span.row == row && span.start <= column)
    }

    pub fn intersection(&self, other: &Self) -> Self {
        let mut shared = Self::default();
        for_each_overlap(&self.spans, &other.spans, 0, |a, b| {
            let (a, b) = (self.spans[a], other.spans[b]);
            shared.push(Span { row: a.row, start: a.start.max(b.start), end: a.end.min(b.end) });
        });
        shared
    }

    /// The pixels whose four neighbours are all in the region.
    pub fn interior(&self) -> Self {
        let moved = |rows: i32, columns: i32| Self {
            spans: (self.spans.iter())
                .map(|span| Span { row: span.row + rows, start: span.start + columns, end: span.end + columns })
                .collect(),
        };
        [(1, 0), (-1, 0), (0, 1), (0, -1)].iter().fold(self.clone(), |kept, &(r, c)| kept.intersection(&moved(r, c)))
    }

    /// The largest piece, with its holes filled. Pixels are joined by their sides, in pieces and holes alike.
    pub fn cleaned(&self) -> Self {
        let pieces = piece_of_each(&self.spans);
        let mut areas = vec![0; pieces.len()];
        for (span, &piece) in self.spans.iter().zip(&pieces) {
            areas[piece] += i64::from(span.end - span.start);
        }
        let largest = (0..areas.len()).rev().max_by_key(|&piece| areas[piece]);
        let kept = self.spans.iter().zip(pieces).filter(|&(_, piece)| Some(piece) == largest);
        Self { spans: kept.map(|(span, _)| *span).collect() }.without_holes()
    }

    /// Needs a region of one piece, which has spans in every row that it covers.
    fn without_holes(&self) -> Self {
        let Some((first, last)) = self.spans.first().zip(self.spans.last()) else { return Self::default() };
        let whole_row = |row| Span { row, start: i32::MIN, end: i32::MAX };
        let mut gaps = vec![whole_row(first.row - 1)];
        for row in self.spans.chunk_by(|a, b| a.row == b.row) {
            let mut gap = whole_row(row[0].row);
            for span in row {
                gaps.push(Span { end: span.start, ..gap });
                gap.start = span.end;
            }
            gaps.push(gap);
        }
        gaps.push(whole_row(last.row + 1));

        let pieces = piece_of_each(&gaps);
        let outside: Vec<_> = gaps.iter().zip(&pieces).filter(|(_, piece)| **piece == pieces[0]).collect();
        let mut filled = Self::default();
        for &[(left, _), (right, _)] in outside.array_windows() {
            if left.row == right.row {
                filled.push(Span { row: left.row, start: left.end, end: right.start });
            }
        }
        filled
    }

    /// The midpoints of the pixel sides around a cleaned region, clockwise on screen from its first pixel.
    pub fn boundary(&self) -> Vec<[f32; 2]> {
        let Some(first) = self.spans.first() else { return Vec::new() };
        // The walk stands on a pixel of the region, with the outside on its left.
        let start = ([first.row, first.start], [0, 1]);
        let (mut pixel, mut heading) = start;
        let mut midpoints = Vec::new();
        loop {
            let left = [-heading[1], heading[0]];
            midpoints.push([0, 1].map(|axis| pixel[axis] as f32 + 0.5 * left[axis] as f32));
            let ahead = [pixel[0] + heading[0], pixel[1] + heading[1]];
            let ahead_left = [ahead[0] + left[0], ahead[1] + left[1]];
            if !self.contains(ahead[0], ahead[1]) {
                heading = [-left[0], -left[1]];
            } else if self.contains(ahead_left[0], ahead_left[1]) {
                (pixel, heading) = (ahead_left, left);
            } else {
                pixel = ahead;
            }
            if (pixel, heading) == start {
                return midpoints;
            }
        }
    }
}

/// Visits the indices of spans that share a column when those of `a` are moved down by `rows`.
fn for_each_overlap(a: &[Span], b: &[Span], rows: i32, mut visit: impl FnMut(usize, usize)) {
    let (mut i, mut j) = (0, 0);
    while let Some((upper, lower)) = a.get(i).zip(b.get(j)) {
        if upper.row + rows == lower.row && upper.start < lower.end && lower.start < upper.end {
            visit(i, j);
        }
        if (upper.row + rows, upper.end) <= (lower.row, lower.end) {
            i += 1;
        } else {
            j += 1;
        }
    }
}

/// For each span, the index of the first span of its piece.
fn piece_of_each(spans: &[Span]) -> Vec<usize> {
    fn root(parents: &mut [usize], mut at: usize) -> usize {
        while parents[at] != at {
            parents[at] = parents[parents[at]];
            at = parents[at];
        }
        at
    }
    let mut parents: Vec<_> = (0..spans.len()).collect();
    for_each_overlap(spans, spans, 1, |upper, lower| {
        let (a, b) = (root(&mut parents, upper), root(&mut parents, lower));
        parents[a.max(b)] = a.min(b);
    });
    (0..spans.len()).map(|span| root(&mut parents, span)).collect()
}
