//! Optic disc and cup masks to point clouds and back.

mod curve;
mod region;
mod xyz;

pub use curve::Curve;
use region::{Region, Span};
use xxhash_rust::xxh3::xxh3_128;
pub use xyz::{read_xyz, write_xyz};

use crate::mask::{Mask, RunWriter};

/// Row, column and z, in pixels. A pixel's centre has whole coordinates.
pub type Point = [f32; 3];

/// Points in a cloud: the first half on the disc's outline, the second on the cup's.
pub const CLOUD_POINTS: usize = 512;
pub const DISC_Z: f32 = -5.0;
pub const CUP_Z: f32 = 5.0;

const FILL_HARMONICS: usize = 20;
const FILL_CORNERS: usize = 360;

/// Callers put the file's name in front.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum OutlineError {
    #[error("it has no disc. Check the labels, or leave the case out")]
    NoDisc,
    #[error("it has no cup inside its disc. Check the labels, or leave the case out")]
    NoCup,
    #[error("it is a volume of {0} slices. Outlines need a 2-D mask")]
    Volume(u32),
    #[error("line {0} is not three numbers. Write one point a line: row, column, z")]
    BadLine(usize),
    #[error("it holds no points. Write one point a line: row, column, z")]
    NoPoints,
}

/// One cup within one disc, neither empty and neither with holes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OpticMask {
    /// Columns and rows.
    size: [u32; 2],
    disc: Region,
    cup: Region,
}

impl OpticMask {
    /// Keeps the disc's largest piece and the largest piece of cup within it, and fills their holes.
    /// The mask's values are 1 for rim and 2 for cup; any other is background.
    pub fn clean(mask: &Mask) -> Result<Self, OutlineError> {
        let [columns, rows, slices] = mask.size;
        if slices > 1 {
            return Err(OutlineError::Volume(slices));
        }
        let (mut disc, mut cup) = (Region::default(), Region::default());
        for (range, value) in mask.spans().filter(|&(_, value)| value == 1.0 || value == 2.0) {
            for row in range.start / columns..range.end.div_ceil(columns) {
                let [start, end] = [range.start, range.end].map(|at| at.saturating_sub(row * columns).min(columns));
                let span = Span { row: row as i32, start: start as i32, end: end as i32 };
                disc.push(span);
                if value == 2.0 {
                    cup.push(span);
                }
            }
        }
        let disc = disc.cleaned();
        let cup = cup.intersection(&disc).cleaned();
        Self::new([columns, rows], disc, cup)
    }

    /// Fills a cloud's two outlines on a grid of `size` columns and rows. The points may be noisy and in any order.
    /// The cup is cut back where it would leave no rim.
    pub fn fill(cloud: &[Point], size: [u32; 2]) -> Result<Self, OutlineError> {
        let [disc, cup] = rings(cloud).map(|ring| {
            let curve = Curve::fit(&ring, FILL_HARMONICS);
            curve.map(|curve| Region::inside(&curve.polygon(FILL_CORNERS), size)).unwrap_or_default()
        });
        let disc = disc.cleaned();
        let cup = cup.intersection(&disc.interior()).cleaned();
        Self::new(size, disc, cup)
    }

    fn new(size: [u32; 2], disc: Region, cup: Region) -> Result<Self, OutlineError> {
        match (disc.spans.is_empty(), cup.spans.is_empty()) {
            (true, _) => Err(OutlineError::NoDisc),
            (_, true) => Err(OutlineError::NoCup),
            _ => Ok(Self { size, disc, cup }),
        }
    }

    /// Columns and rows.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// The row and column of the disc's centroid.
    pub fn disc_centre(&self) -> [f32; 2] {
        self.disc.centroid()
    }

    /// The cup's height over the disc's.
    pub fn vertical_cup_to_disc_ratio(&self) -> f64 {
        f64::from(self.cup.height()) / f64::from(self.disc.height())
    }

    /// The cup's area over the disc's.
    pub fn area_cup_to_disc_ratio(&self) -> f64 {
        self.cup.area() as f64 / self.disc.area() as f64
    }

    /// [`CLOUD_POINTS`] points, evenly spaced along each outline.
    pub fn cloud(&self) -> Vec<Point> {
        let ring = |(region, z): (&Region, f32)| {
            spread(&region.boundary(), CLOUD_POINTS / 2).into_iter().map(move |[row, column]| [row, column, z])
        };
        [(&self.disc, DISC_Z), (&self.cup, CUP_Z)].into_iter().flat_map(ring).collect()
    }

    /// [`Self::cloud`] with the disc's centre at the origin, for comparing shapes wherever they lie.
    pub fn centred_cloud(&self) -> Vec<Point> {
        let centre = self.disc_centre();
        self.cloud().iter().map(|&[row, column, z]| [row - centre[0], column - centre[1], z]).collect()
    }

    /// Tells shapes apart by every pixel of disc and cup, wherever they lie on whatever grid.
    /// Saved models depend on these numbers.
    pub fn shape_hash(&self) -> u128 {
        let first = self.disc.spans[0];
        let numbers = [&self.disc, &self.cup].into_iter().flat_map(|Region { spans }| {
            let moved = |span: &Span| [span.row - first.row, span.start - first.start, span.end - first.start];
            std::iter::once(spans.len() as i32).chain(spans.iter().flat_map(moved))
        });
        xxh3_128(&numbers.flat_map(i32::to_le_bytes).collect::<Vec<_>>())
    }

    /// A label map: 0 background, 1 rim, 2 cup.
    pub fn to_mask(&self) -> Mask {
        let [columns, rows] = self.size;
        let offset = |row: i32, column: i32| row as u32 * columns + column as u32;
        let (mut runs, mut written) = (RunWriter::default(), 0);
        let mut write_to = |end: u32, label: f32| runs.push(label, end - std::mem::replace(&mut written, end));
        let mut cup = self.cup.spans.iter().peekable();
        for span in &self.disc.spans {
            write_to(offset(span.row, span.start), 0.0);
            while let Some(inner) = cup.next_if(|inner| inner.row == span.row && inner.end <= span.end) {
                write_to(offset(inner.row, inner.start), 1.0);
                write_to(offset(inner.row, inner.end), 2.0);
            }
            write_to(offset(span.row, span.end), 1.0);
        }
        write_to(columns * rows, 0.0);
        Mask { size: [columns, rows, 1], runs: runs.finish(), ..Mask::default() }
    }
}

/// The rows and columns of a cloud's disc points (z below 0) and of its cup points.
pub fn rings(cloud: &[Point]) -> [Vec<[f32; 2]>; 2] {
    [true, false].map(|disc| {
        cloud.iter().filter(|point| (point[2] < 0.0) == disc).map(|&[row, column, _]| [row, column]).collect()
    })
}

/// The cloud with the mean of its disc points at the origin, or nothing if it has none.
pub fn centred_on_disc(cloud: &[Point]) -> Option<Vec<Point>> {
    let [disc, _] = rings(cloud);
    let centre = [0, 1].map(|axis| disc.iter().map(|point| f64::from(point[axis])).sum::<f64>() / disc.len() as f64);
    let moved = |point: &Point, axis: usize| (f64::from(point[axis]) - centre[axis]) as f32;
    (!disc.is_empty()).then(|| cloud.iter().map(|point| [moved(point, 0), moved(point, 1), point[2]]).collect())
}

/// `count` points at equal distances along a closed polygon with no repeated corner.
fn spread(polygon: &[[f32; 2]], count: usize) -> Vec<[f32; 2]> {
    let sides = polygon.iter().zip(polygon.iter().cycle().skip(1));
    let sides = sides.map(|(from, to)| (from, to, f64::from((to[0] - from[0]).hypot(to[1] - from[1]))));
    let spacing = sides.clone().map(|(.., length)| length).sum::<f64>() / count as f64;
    let (mut points, mut walked) = (Vec::with_capacity(count), 0.0);
    for (from, to, length) in sides {
        while points.len() < count && points.len() as f64 * spacing < walked + length {
            let share = ((points.len() as f64 * spacing - walked) / length) as f32;
            points.push([0, 1].map(|axis| from[axis] + share * (to[axis] - from[axis])));
        }
        walked += length;
    }
    points
}
