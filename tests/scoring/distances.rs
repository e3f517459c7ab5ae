use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use segfair::internal::mask::Voxels;
use segfair::internal::metrics::{Grid, Measures, Status, measure};

use crate::support::seeded;

type Shape<'a> = &'a dyn Fn([i32; 3]) -> bool;

fn positions([width, height, depth]: [u32; 3]) -> impl Iterator<Item = [i32; 3]> {
    (0..width * height * depth).map(move |at| [at % width, at / width % height, at / width / height].map(|n| n as i32))
}

fn measured(size: [u32; 3], spacing: [f64; 3], truth: Shape, pred: Shape) -> (Status, Measures) {
    let voxels = |shape: Shape| -> Voxels {
        positions(size).zip(0..).filter(|&(at, _)| shape(at)).map(|(_, index)| index..index + 1).collect()
    };
    measure(&voxels(truth), &voxels(pred), Grid { size, spacing }, 2.0)
}

#[test]
fn shapes_that_can_be_checked_on_paper() {
    let line = |[x, y, _]: [i32; 3]| y == 1 && (1..=10).contains(&x);
    let square = |[x, y, _]: [i32; 3]| (1..=7).contains(&x) && (1..=7).contains(&y);
    let cases: [([u32; 3], Shape, Shape, [f64; 6]); 4] = [
        ([22, 3, 1], &line, &|at| line(at) || at == [20, 1, 0], [20.0 / 21.0, 10.0, 5.0, 0.0, 10.0, 10.0 / 21.0]),
        ([7, 3, 1], &|at| at == [1, 1, 0], &|at| line(at) && at[0] <= 5, [1.0 / 3.0, 4.0, 3.8, 3.75, 4.0, 10.0 / 6.0]),
        ([9, 9, 1], &square, &|at| square(at) && at != [4, 4, 0], [96.0 / 97.0, 2.0, 2.0, 2.0, 3.0, 8.0 / 52.0]),
        ([5, 5, 1], &|at| at[1] <= 2, &|at| at[1] <= 1, [0.8, 1.0, 1.0, 1.0, 1.0, 8.0 / 22.0]),
    ];
    for (size, truth, pred, expected) in cases {
        let (_, found) = measured(size, [1.0; 3], truth, pred);
        let found = [found.dice, found.hd, found.hd95_max, found.hd95_pooled, found.hd95_surfel, found.assd]
            .map(Option::unwrap);
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-12), "{found:?} against {expected:?}");
    }
}

#[test]
fn empty_masks_get_the_worst_scores_or_none() {
    let (dot, nothing): (Shape, Shape) = (&|at| at == [1, 1, 0], &|_| false);
    for (truth, pred, expected) in [(dot, nothing, Status::Missed), (nothing, dot, Status::Invented)] {
        let (status, found) = measured([3, 8, 1], [1.0, 0.5, 9.0], truth, pred);
        assert_eq!(status, expected);
        assert_eq!([found.dice, found.iou, found.nsd, found.precision, found.recall], [Some(0.0); 5]);
        assert_eq!(
            [found.hd, found.hd95_max, found.hd95_pooled, found.hd95_surfel, found.assd, found.masd],
            [Some(5.0); 6]
        );
    }
    let (status, found) = measured([3, 8, 1], [1.0; 3], nothing, nothing);
    assert_eq!((status, found.dice, found.hd), (Status::Absent, None, None));
}

#[test]
fn surfel_hd95_equals_deepminds_on_speckled_shapes() {
    let speckles = |[x, y, z]: [i32; 3], a: i32, b: i32| {
        (x * x * a + y * y * b + z * z * 5 + x * y + y * z * a + x * z * b) % 23 < 9
    };
    // From surface-distance 0.1.
    for (size, spacing, expected) in [
        ([40, 30, 1], [0.7, 1.9, 1.0], 27.335873865673285),
        ([20, 18, 16], [0.7, 1.3, 2.5], 11.81185844818672),
        ([20, 18, 16], [3.1, 0.4, 1.0], 40.30198506277328),
    ] {
        let pred = |at: [i32; 3]| speckles(at, 5, 2) && at[0] < size[0] as i32 / 3 && at[1] < size[1] as i32 / 2;
        let found = measured(size, spacing, &|at| speckles(at, 3, 7), &pred).1.hd95_surfel.unwrap();
        assert!((found - expected).abs() < 1e-12, "{found} against {expected}");
    }
}

/// Balls and specks within a random box, so that pairs are close, far apart, or both.
fn random_shape(size: [u32; 3], seed: u64) -> Vec<bool> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let point = |random: &mut ChaCha8Rng| size.map(|side| random.random_range(0..side as i32));
    let ball_count: u32 = random.random_range(0..3);
    let balls: Vec<([i32; 3], i32)> =
        (0..ball_count).map(|_| (point(&mut random), random.random_range(1..60))).collect();
    let (corner, seed_voxel) = (point(&mut random), point(&mut random));
    let speck_chance = [0.0, 0.003, 0.05, 0.5][random.random_range(0..4_u32) as usize];
    let in_ball = |at: [i32; 3]| {
        balls
            .iter()
            .any(|(centre, squared)| (0..3).map(|axis| (at[axis] - centre[axis]).pow(2)).sum::<i32>() < *squared)
    };
    positions(size)
        .map(|at| {
            at == seed_voxel
                || in_ball(at) != (at[0] >= corner[0] && at[1] <= corner[1] && random.random_bool(speck_chance))
        })
        .collect()
}

fn nearest(from: &[[i32; 3]], to: &[[i32; 3]], spacing: [f64; 3]) -> Vec<f64> {
    let squared = |a: &[i32; 3], b: &[i32; 3]| {
        (0..3).map(|axis| (f64::from(a[axis] - b[axis]) * spacing[axis]).powi(2)).sum::<f64>()
    };
    from.iter().map(|a| to.iter().map(|b| squared(a, b)).fold(f64::INFINITY, f64::min).sqrt()).collect()
}

fn percentile(values: &[f64]) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let rank = 0.95 * (sorted.len() - 1) as f64;
    sorted[rank as usize] * (1.0 - rank.fract()) + sorted[rank.ceil() as usize] * rank.fract()
}

/// An image's surfels with their lengths: half of each cell side that the outline crosses is cut off.
fn surfels(shape: Shape, [width, height, _]: [u32; 3], [dx, dy, _]: [f64; 3]) -> (Vec<[i32; 3]>, Vec<f64>) {
    let length = |[x, y, _]: [i32; 3]| {
        let [a, b, c, d] = [[x - 1, y - 1, 0], [x, y - 1, 0], [x - 1, y, 0], [x, y, 0]].map(shape);
        match (usize::from(a != b) + usize::from(c != d), usize::from(a != c) + usize::from(b != d)) {
            (2, 0) => dy,
            (0, 2) => dx,
            (crossings, _) => crossings as f64 * dx.hypot(dy) / 2.0,
        }
    };
    positions([width + 1, height + 1, 1]).map(|at| (at, length(at))).filter(|&(_, length)| length > 0.0).unzip()
}

proptest! {
    #![proptest_config(seeded(800))]

    #[test]
    fn distances_equal_brute_force(
        size in prop_oneof![(2..260_u32, 2..40_u32, Just(1)), (2..30_u32, 2..260_u32, Just(1)), (2..70_u32, 2..14_u32, 2..9_u32), (2..12_u32, 2..60_u32, 2..6_u32), (2..12_u32, 2..8_u32, 2..60_u32)],
        spacing in prop_oneof![Just([1.0; 3]), (0.2..4.0, 0.2..4.0, 0..4_usize).prop_map(|(side, other, odd_axis)| std::array::from_fn(|axis| if axis == odd_axis { other } else { side })), [0.2..4.0, 0.2..4.0, 0.2..4.0]],
        seeds: [u64; 2],
    ) {
        let size: [u32; 3] = size.into();
        let dense = seeds.map(|seed| random_shape(size, seed));
        let [truth, pred] = dense.each_ref().map(|dense| move |at: [i32; 3]| {
            (0..3).all(|axis| (0..size[axis] as i32).contains(&at[axis])) && dense[((at[2] * size[1] as i32 + at[1]) * size[0] as i32 + at[0]) as usize]
        });
        let boundary = |shape: Shape| -> Vec<[i32; 3]> {
            let steps = (0..if size[2] == 1 { 2 } else { 3 }).flat_map(|axis| [(axis, -1), (axis, 1)]);
            let is_exposed = |at: [i32; 3]| steps.clone().any(|(axis, step)| !shape(std::array::from_fn(|k| at[k] + if k == axis { step } else { 0 })));
            positions(size).filter(|&at| shape(at) && is_exposed(at)).collect()
        };
        let (ours, theirs) = (boundary(&truth), boundary(&pred));
        let (there, back) = (nearest(&ours, &theirs, spacing), nearest(&theirs, &ours, spacing));
        let both = [there.as_slice(), &back].concat();
        let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
        let count = |shape: Shape| positions(size).filter(|&at| shape(at)).count() as f64;
        let shared = count(&|at| truth(at) && pred(at));

        let (_, found) = measured(size, spacing, &truth, &pred);
        let mut pairs = vec![
            (found.dice, 2.0 * shared / (count(&truth) + count(&pred))),
            (found.iou, shared / count(&|at| truth(at) || pred(at))),
            (found.precision, shared / count(&pred)),
            (found.recall, shared / count(&truth)),
            (found.hd, both.iter().copied().fold(0.0, f64::max)),
            (found.hd95_max, percentile(&there).max(percentile(&back))),
            (found.hd95_pooled, percentile(&both)),
            (found.assd, mean(&both)),
            (found.masd, (mean(&there) + mean(&back)) / 2.0),
            (found.nsd, both.iter().filter(|&&distance| distance <= 2.0).count() as f64 / both.len() as f64),
        ];
        if size[2] == 1 {
            let sides = [surfels(&truth, size, spacing), surfels(&pred, size, spacing)];
            let directed = |from: usize| {
                let mut found: Vec<_> = nearest(&sides[from].0, &sides[1 - from].0, spacing).into_iter().zip(&sides[from].1).collect();
                found.sort_by(|a, b| a.0.total_cmp(&b.0));
                let (total, mut sum) = (sides[from].1.iter().sum::<f64>(), 0.0);
                found.iter().find(|(_, length)| { sum += **length; sum / total >= 0.95 - 1e-14 }).unwrap().0
            };
            pairs.push((found.hd95_surfel, directed(0).max(directed(1))));
        }
        for (index, (found, expected)) in pairs.into_iter().enumerate() {
            prop_assert!((found.unwrap() - expected).abs() < 1e-9, "measure {index}: {found:?} against {expected}");
        }
    }
}
