use proptest::prelude::*;
use segfair::internal::mask::{Mask, RunWriter, Size};
use segfair::internal::optic::outline::{CLOUD_POINTS, OpticMask, OutlineError, read_xyz, write_xyz};

use crate::support::seeded;

fn mask_of(size: Size, labels: &[u8]) -> Mask {
    let mut runs = RunWriter::default();
    runs.push_samples(labels, |[label]| f32::from(label));
    Mask { size, runs: runs.finish(), ..Mask::default() }
}

pub fn labels(mask: &OpticMask) -> Vec<u8> {
    mask.to_mask().to_dense(|value| value as u8)
}

/// Cup, then disc.
pub fn dice(a: &[u8], b: &[u8]) -> [f64; 2] {
    [2, 1].map(|least| {
        let count = |labels: &[u8]| labels.iter().filter(|&&label| label >= least).count();
        let shared = a.iter().zip(b).filter(|&(&a, &b)| a >= least && b >= least).count();
        2.0 * shared as f64 / (count(a) + count(b)) as f64
    })
}

/// A disc of radius 80 at (100, 120), and a cup of half-axes 40 and 30 at (100, 130).
fn ellipses() -> Mask {
    let label = |at: i32| {
        let (row, column) = (f64::from(at / 250 - 100), f64::from(at % 250));
        u8::from(row.hypot(column - 120.0) < 80.5) + u8::from((row / 40.5).hypot((column - 130.0) / 30.5) < 1.0)
    };
    mask_of([250, 200, 1], &(0..250 * 200).map(label).collect::<Vec<_>>())
}

/// The pieces of `set` on a grid `width` wide, by flooding.
pub fn pieces(set: &[bool], width: usize) -> Vec<Vec<usize>> {
    let mut open = set.to_vec();
    let mut found = Vec::new();
    for seed in 0..set.len() {
        let (mut piece, mut stack) = (Vec::new(), vec![seed]);
        while let Some(at) = stack.pop() {
            if at < set.len() && std::mem::take(&mut open[at]) {
                piece.push(at);
                stack.extend([at + width, at.wrapping_sub(width)]);
                stack.extend((at % width > 0).then(|| at - 1));
                stack.extend((at % width < width - 1).then_some(at + 1));
            }
        }
        found.extend((!piece.is_empty()).then_some(piece));
    }
    found
}

fn cleaned_by_flooding(set: &[bool], width: usize) -> Vec<bool> {
    let largest = pieces(set, width).into_iter().rev().max_by_key(Vec::len).unwrap_or_default();
    let rest: Vec<_> = (0..set.len()).map(|at| !largest.contains(&at)).collect();
    let on_edge = |&at: &usize| at < width || at + width >= set.len() || at % width == 0 || at % width == width - 1;
    let outside = pieces(&rest, width).into_iter().filter(|piece| piece.iter().any(on_edge)).flatten();
    let mut kept = vec![true; set.len()];
    outside.for_each(|at| kept[at] = false);
    kept
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn cleaning_matches_flooding(pixels in prop::collection::vec(prop::sample::select(vec![0u8, 0, 1, 2, 2, 2]), 9 * 8)) {
        let disc = cleaned_by_flooding(&pixels.iter().map(|&label| label > 0).collect::<Vec<_>>(), 9);
        let cup: Vec<_> = pixels.iter().zip(&disc).map(|(&label, &disc)| label == 2 && disc).collect();
        let expected: Vec<_> = disc.iter().zip(cleaned_by_flooding(&cup, 9)).map(|(&d, c)| u8::from(d) + u8::from(c)).collect();
        let cleaned = OpticMask::clean(&mask_of([9, 8, 1], &pixels)).unwrap();
        prop_assert_eq!(labels(&cleaned), expected);
        prop_assert_eq!(cleaned.cloud().len(), CLOUD_POINTS);
    }

    #[test]
    fn any_cloud_fills_to_a_clean_mask_or_an_error(cloud in prop::collection::vec(prop::array::uniform3(-40f32..90.0), 0..80)) {
        if let Ok(filled) = OpticMask::fill(&cloud, [50, 40]) {
            prop_assert_eq!(OpticMask::clean(&filled.to_mask()), Ok(filled));
        }
    }
}

#[test]
fn a_cloud_lies_on_the_outlines() {
    let mask = OpticMask::clean(&ellipses()).unwrap();
    assert_eq!(mask.disc_centre(), [100.0, 120.0]);
    assert_eq!(mask.vertical_cup_to_disc_ratio(), 81.0 / 161.0);
    let cloud = mask.centred_cloud();
    for &[row, column, z] in &cloud[..256] {
        assert!(z == -5.0 && (row.hypot(column) - 80.5).abs() < 0.55);
    }
    for &[row, column, z] in &cloud[256..] {
        assert!(z == 5.0 && ((row / 40.5).hypot((column - 10.0) / 30.5) - 1.0).abs() < 0.02);
    }
}

#[test]
fn filling_survives_strays_gaps_and_any_order() {
    let mask = OpticMask::clean(&ellipses()).unwrap();
    let mut cloud = mask.cloud();
    cloud.drain(20..40);
    cloud.extend([[0.0, 0.0, 5.0], [190.0, 3.0, 4.0], [100.0, 120.0, -5.0], [900.0, 900.0, -6.0]]);
    cloud.sort_by(|a, b| a[1].total_cmp(&b[1]));
    let scores = dice(&labels(&OpticMask::fill(&cloud, mask.size()).unwrap()), &labels(&mask));
    assert!(scores.iter().all(|&score| score > 0.995), "{scores:?}");
}

#[test]
fn a_mask_without_both_structures_says_which_is_missing() {
    let clean = |size, labels: &[u8]| OpticMask::clean(&mask_of(size, labels));
    assert_eq!(clean([2, 1, 1], &[0, 0]), Err(OutlineError::NoDisc));
    assert_eq!(clean([4, 1, 1], &[1, 1, 0, 2]), Err(OutlineError::NoCup));
    assert_eq!(clean([1, 1, 2], &[1, 2]), Err(OutlineError::Volume(2)));
}

#[test]
fn xyz_text_round_trips_and_names_a_bad_line() {
    let cloud = OpticMask::clean(&ellipses()).unwrap().cloud();
    assert_eq!(read_xyz(write_xyz(&cloud).as_bytes()), Ok(cloud));
    assert_eq!(read_xyz("\u{feff}# eye\r\n1.5e1,\t2, -5\r\n\r\n".as_bytes()), Ok(vec![[15.0, 2.0, -5.0]]));
    assert_eq!(read_xyz(b"1 2 3\n1 nan 3"), Err(OutlineError::BadLine(2)));
    assert_eq!(read_xyz(b"\n"), Err(OutlineError::NoPoints));
}
