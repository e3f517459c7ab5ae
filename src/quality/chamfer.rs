//! Exact Chamfer distances between point clouds: the sum of the two mean squared nearest distances.
//!
//! A cloud is cut once into compact leaves of 16 points. A leaf then searches as one vector, and opens only those
//! leaves of the other cloud whose bounding box could hold a nearer point.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16, i32x16};

const LANES: usize = 16;

/// Sixteen points, axis by axis.
type Lanes = [[f32; LANES]; 3];

/// A point cloud arranged for nearest-point searches.
#[derive(Clone, Debug, PartialEq)]
pub struct SortedCloud {
    /// The last leaf repeats a point to fill up.
    leaves: Vec<Lanes>,
    /// The low and high corners of the leaves' boxes, sixteen leaves at a time.
    boxes: Vec<[Lanes; 2]>,
    point_count: usize,
}

impl SortedCloud {
    /// `points` must be finite, and there must be at least one.
    pub fn new(points: &[[f32; 3]]) -> Self {
        assert!(!points.is_empty(), "a cloud needs a point");
        let mut points = points.to_vec();
        sort_into_leaves(&mut points);
        let (lows, highs): (Vec<_>, Vec<_>) = points.chunks(LANES).map(bounding_box).unzip();
        Self {
            leaves: points.chunks(LANES).map(to_lanes).collect(),
            boxes: lows.chunks(LANES).zip(highs.chunks(LANES)).map(|(low, high)| [low, high].map(to_lanes)).collect(),
            point_count: points.len(),
        }
    }

    #[inline(always)]
    fn box_of<S: Simd>(&self, simd: S, leaf: usize) -> [Vectors<S>; 2] {
        let [low, high] = &self.boxes[leaf / LANES];
        [splat(simd, low, leaf % LANES), splat(simd, high, leaf % LANES)]
    }
}

/// In the square of the points' unit.
pub fn distance(a: &SortedCloud, b: &SortedCloud) -> f64 {
    dispatch!(Level::new(), simd => mean_nearest_squared(simd, a, b) + mean_nearest_squared(simd, b, a))
}

fn to_lanes(points: &[[f32; 3]]) -> Lanes {
    [0, 1, 2].map(|axis| std::array::from_fn(|lane| points[lane.min(points.len() - 1)][axis]))
}

fn bounding_box(points: &[[f32; 3]]) -> ([f32; 3], [f32; 3]) {
    let corner = |pick: fn(f32, f32) -> f32| {
        [0, 1, 2].map(|axis| points.iter().fold(points[0][axis], |extreme, point| pick(extreme, point[axis])))
    };
    (corner(f32::min), corner(f32::max))
}

/// Halves along the longest axis, as a k-d tree does, until each part is one leaf.
fn sort_into_leaves(points: &mut [[f32; 3]]) {
    if points.len() <= LANES {
        return;
    }
    let (low, high) = bounding_box(points);
    let extent = |axis: usize| high[axis] - low[axis];
    let axis = (1..3).fold(0, |longest, axis| if extent(axis) > extent(longest) { axis } else { longest });
    let middle = points.len().div_ceil(LANES) / 2 * LANES;
    points.select_nth_unstable_by(middle, |a, b| a[axis].total_cmp(&b[axis]));
    let (first, second) = points.split_at_mut(middle);
    sort_into_leaves(first);
    sort_into_leaves(second);
}

type Vectors<S> = [f32x16<S>; 3];

#[inline(always)]
fn load<S: Simd>(simd: S, [x, y, z]: &Lanes) -> Vectors<S> {
    [f32x16::from_slice(simd, x), f32x16::from_slice(simd, y), f32x16::from_slice(simd, z)]
}

#[inline(always)]
fn splat<S: Simd>(simd: S, [x, y, z]: &Lanes, lane: usize) -> Vectors<S> {
    [f32x16::splat(simd, x[lane]), f32x16::splat(simd, y[lane]), f32x16::splat(simd, z[lane])]
}

/// As bits: these order like the lengths, and WebAssembly's integer minimum is far cheaper than its float one.
#[inline(always)]
fn squared_length<S: Simd>(x: f32x16<S>, y: f32x16<S>, z: f32x16<S>) -> i32x16<S> {
    z.mul_add(z, y.mul_add(y, x * x)).bitcast()
}

#[inline(always)]
fn squared_gap<S: Simd>([low, high]: [Vectors<S>; 2], [other_low, other_high]: [Vectors<S>; 2]) -> i32x16<S> {
    #[inline(always)]
    fn positive_of<S: Simd>(a: f32x16<S>, b: f32x16<S>) -> f32x16<S> {
        a.bitcast::<i32x16<S>>().max(b.bitcast::<i32x16<S>>()).max(0).bitcast()
    }
    squared_length(
        positive_of(low[0] - other_high[0], other_low[0] - high[0]),
        positive_of(low[1] - other_high[1], other_low[1] - high[1]),
        positive_of(low[2] - other_high[2], other_low[2] - high[2]),
    )
}

#[inline(always)]
fn scan<S: Simd>(simd: S, points: Vectors<S>, leaf: &Lanes, mut nearest: i32x16<S>) -> i32x16<S> {
    for lane in 0..LANES {
        let [x, y, z] = splat(simd, leaf, lane);
        nearest = nearest.min(squared_length(points[0] - x, points[1] - y, points[2] - z));
    }
    nearest
}

#[inline(always)]
fn mean_nearest_squared<S: Simd>(simd: S, from: &SortedCloud, to: &SortedCloud) -> f64 {
    let mut gaps = vec![[0; LANES]; to.boxes.len()];
    let mut sum = 0.0;
    for (index, leaf) in from.leaves.iter().enumerate() {
        let (points, own_box) = (load(simd, leaf), from.box_of(simd, index));
        let (mut smallest_gap, mut first) = (i32::MAX, 0);
        for (block, ([low, high], gaps)) in to.boxes.iter().zip(&mut gaps).enumerate() {
            let gap = squared_gap(own_box, [load(simd, low), load(simd, high)]);
            gap.store_slice(gaps);
            let smallest = gap.reduce_min();
            if smallest < smallest_gap {
                smallest_gap = smallest;
                first = block * LANES + gap.simd_eq(smallest).to_bitmask().trailing_zeros() as usize;
            }
        }
        let mut nearest = scan(simd, points, &to.leaves[first], i32x16::splat(simd, i32::MAX));
        for (block, gaps) in gaps.iter().enumerate() {
            let mut candidates = i32x16::from_slice(simd, gaps).simd_lt(nearest.reduce_max()).to_bitmask();
            while candidates != 0 {
                let other = block * LANES + candidates.trailing_zeros() as usize;
                candidates &= candidates - 1;
                if other != first
                    && other < to.leaves.len()
                    && squared_gap([points, points], to.box_of(simd, other)).simd_lt(nearest).any_true()
                {
                    nearest = scan(simd, points, &to.leaves[other], nearest);
                }
            }
        }
        let used = (from.point_count - index * LANES).min(LANES);
        let nearest: f32x16<S> = nearest.bitcast();
        sum += if used == LANES {
            f64::from(nearest.reduce_sum())
        } else {
            nearest.as_slice()[..used].iter().map(|&squared| f64::from(squared)).sum()
        };
    }
    sum / from.point_count as f64
}
