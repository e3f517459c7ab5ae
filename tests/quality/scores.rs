use ndarray::{Array2, Axis, array, concatenate, s};
use proptest::prelude::*;
use segfair::internal::quality::{QualityMetric, QualityOptions, QualityScores};

use crate::{assert_close, compare, compare_with, expected, uniform};

fn scores(real: Array2<f64>, generated: Array2<f64>) -> QualityScores {
    compare_with(&real, &generated, QualityOptions { k: 1, ..QualityOptions::default() }).unwrap().summary().scores
}

fn unit_vectors(degrees: [f64; 2]) -> Array2<f64> {
    Array2::from(degrees.map(|angle| [angle.to_radians().cos(), angle.to_radians().sin()]).to_vec())
}

#[test]
fn mmd_and_cov_follow_the_paper_and_the_exchanged_pair_its_script() {
    let found = scores(unit_vectors([0.0, 90.0]), unit_vectors([0.0, 10.0]));
    assert_close(found.mmd, 0.20659, 2e-5);
    assert_close(found.mmd_exchanged, 0.00380, 1e-3);
    assert_eq!((found.cov, found.cov_exchanged), (Some(0.5), Some(1.0)));
}

#[test]
fn worked_values_hold() {
    assert_close(scores(array![[0.0], [2.0]], array![[0.0], [4.0]]).fid, 3.0, 1e-14);
    assert_close(scores(array![[0.0, 0.0], [2.0, 0.0]], array![[0.0, 0.0], [0.0, 2.0]]).fid, 6.0, 1e-14);
    assert_eq!(scores(array![[0.0], [1.0]], array![[0.0], [1.0]]).kid, Some(-3.5));
    let balls = scores(array![[0.0], [10.0], [20.0]], array![[4.0], [5.0], [6.0]]);
    assert_eq!((balls.precision, balls.recall), (Some(1.0), Some(0.0)));
}

#[test]
fn scores_match_numpy_scipy_and_prdc_whether_distances_are_kept_or_tiled() {
    for entry in expected()["scores"].as_array().unwrap() {
        let (n, m, dimension, rank, offset): (usize, usize, usize, usize, f64) =
            serde_json::from_value(entry["case"].clone()).unwrap();
        let mixing = uniform(0, (rank, dimension)) / Array2::from_shape_fn((rank, 1), |(row, _)| row as f64 + 1.0);
        let [real, generated] = [(1, n), (2, m)].map(|(seed, count)| {
            (uniform(seed, (count, rank)) * (1.0 + seed as f64 / 10.0) + seed as f64 / 20.0).dot(&mixing) + offset
        });
        let kept = compare(&real, &generated).summary().clone();
        for metric in QualityMetric::ALL.into_iter().filter(|&metric| n == m || metric != QualityMetric::OneNna) {
            println!("{} {metric:?}", entry["case"]);
            assert_close(metric.of(&kept.scores), entry["scores"][metric.key()].as_f64().unwrap(), 1e-5);
        }
        assert_close(kept.scores.fid, entry["scores"]["fid_by_svd"].as_f64().unwrap(), 1e-10);

        let tiled = compare_with(&real, &generated, QualityOptions { max_kept_samples: 0, ..kept.options }).unwrap();
        assert_eq!(tiled.summary().findings, kept.findings);
        for metric in QualityMetric::ALL {
            assert_close(metric.of(&tiled.summary().scores), metric.of(&kept.scores).unwrap(), 1e-7);
        }
    }
}

#[test]
fn near_duplicates_keep_their_precision() {
    let real = uniform(3, (20, 64)) + 0.7;
    for (angle, stretch) in [(1e-3, 1.0), (1e-6, 1.0), (1e-9, 1.0), (1e-7, 3.0), (1e-5, 1e-6)] {
        let mut generated = uniform(4, real.dim());
        for (mut turned, row) in generated.rows_mut().into_iter().zip(real.rows()) {
            let across = &turned - &(&row * (turned.dot(&row) / row.dot(&row)));
            let across = &across * (row.dot(&row) / across.dot(&across)).sqrt();
            turned.assign(&((&row * f64::cos(angle) + across * f64::sin(angle)) * stretch));
        }
        // (1 - cos) / 2 is the square of the half angle's sine.
        assert_close(compare(&real, &generated).summary().scores.mmd, f64::sin(angle / 2.0).powi(2), 1e-5);
    }
}

#[test]
fn a_set_against_itself_is_perfect_and_all_copies() {
    for shape in [(60, 200), (200, 30)] {
        let real = uniform(5, shape) + 3.0;
        let comparison = compare(&real, &real);
        let (scores, findings) = (comparison.summary().scores, &comparison.summary().findings);
        assert_eq!([scores.mmd, scores.one_nna], [Some(0.0); 2]);
        // Density is 1 only if each ball's k-th neighbour ties exactly with its copy.
        assert_eq!([scores.cov, scores.precision, scores.recall, scores.coverage, scores.density], [Some(1.0); 5]);
        assert!(scores.fid.unwrap() < 1e-12);
        assert_eq!((findings.copy_count, findings.uncovered.len()), (shape.0, 0));
    }
}

#[test]
fn a_collapsed_set_has_only_the_real_variance_and_the_gap_of_the_means() {
    let (real, point) = (uniform(6, (30, 50)), uniform(7, (1, 50)));
    let comparison = compare(&real, &point.broadcast((25, 50)).unwrap().to_owned());
    let gap = (real.mean_axis(Axis(0)).unwrap() - point.row(0)).pow2().sum();
    assert_close(comparison.summary().scores.fid, gap + real.var_axis(Axis(0), 1.0).sum(), 1e-12);
    assert_eq!(comparison.summary().scores.recall, Some(0.0));
    assert_eq!(comparison.summary().findings.generated_duplicates.len(), 24);
}

#[test]
fn copies_duplicates_and_gaps_are_named() {
    let mut real = uniform(8, (50, 40));
    let mut generated = uniform(9, (30, 40));
    generated.row_mut(4).assign(&(&real.row(17) * 1.1 + uniform(10, (1, 40)).row(0).mapv(|noise| 0.05 * noise)));
    let (generated_twin, real_twin) = (generated.row(2).to_owned(), real.row(0).to_owned());
    generated.row_mut(20).assign(&generated_twin);
    real.row_mut(49).assign(&real_twin);
    let comparison = compare(&real, &generated);
    let findings = &comparison.summary().findings;
    let pairs = |pairs: &[segfair::internal::quality::SamplePair]| {
        pairs.iter().map(|p| (p.sample, p.nearest)).collect::<Vec<_>>()
    };
    assert_eq!(pairs(&findings.nearest_real[..findings.copy_count]), [(4, 17)]);
    assert_eq!(pairs(&findings.generated_duplicates), [(20, 2)]);
    assert_eq!(pairs(&findings.real_duplicates), [(49, 0)]);
    assert_close(comparison.summary().scores.cov, 1.0 - findings.uncovered.len() as f64 / 50.0, 1e-12);
}

#[test]
fn the_projection_of_a_plane_keeps_its_distances() {
    let flat = concatenate![Axis(1), uniform(11, (40, 1)) * 3.0, uniform(12, (40, 1)), Array2::ones((40, 3))];
    let projection = compare(&flat.slice(s![..25, ..]).to_owned(), &flat.slice(s![25.., ..]).to_owned())
        .projection(&mut |_, _, _| {});
    assert_close(Some(projection.variance_shares.iter().sum()), 1.0, 1e-8);
    let row = |point: &segfair::internal::quality::ProjectedSample| {
        flat.row(point.sample + if point.generated { 25 } else { 0 })
    };
    for [a, b] in projection.samples.array_windows() {
        assert_close(Some((a.x - b.x).hypot(a.y - b.y)), (&row(a) - &row(b)).pow2().sum().sqrt(), 1e-4);
    }
}

#[test]
fn bad_sets_get_a_message() {
    let good = uniform(13, (8, 3));
    let message =
        |other: Array2<f64>| compare_with(&good, &other, QualityOptions::default()).err().unwrap().to_string();
    assert!(message(uniform(1, (8, 4))).contains("has 3 features and row 0 has 4"));
    assert!(message(uniform(1, (1, 3))).starts_with("too few samples: the generated set has 1"));
    assert!(message(array![[1.0, 2.0, 3.0], [1.0, f64::NAN, 3.0]]).starts_with("row 1: value 2 is NaN"));

    let partial = compare(&good, &array![[1.0, 2.0, 3.0], [0.0, 0.0, 0.0]]).summary().clone();
    assert!(partial.notes[0].starts_with("row 1 is a zero vector") && partial.notes[1].starts_with("Too few samples"));
    assert!(partial.scores.mmd.is_none() && partial.scores.precision.is_none() && partial.scores.fid.is_some());
}

proptest! {
    #![proptest_config(crate::support::seeded(200))]

    /// Small whole numbers tie all the time, and a tie must stay one.
    #[test]
    fn balls_match_brute_force_on_a_lattice(seed: u64, n in 4..30usize, m in 4..30usize, d in 1..6usize, k in 1..4usize) {
        let [real, generated] = [(seed, n), (!seed, m)].map(|(seed, count)| (uniform(seed, (count, d)) * 5.0).round() + 7.0);
        let squared = |a: &Array2<f64>, b: &Array2<f64>| {
            Array2::from_shape_fn((a.nrows(), b.nrows()), |(i, j)| (&a.row(i) - &b.row(j)).pow2().sum())
        };
        let radii = |set: &Array2<f64>| squared(set, set).map_axis(Axis(1), |row| *row.to_vec().select_nth_unstable_by(k, f64::total_cmp).1);
        let (across, real_radii, generated_radii) = (squared(&real, &generated), radii(&real), radii(&generated));
        let share = |count: usize, holds: &dyn Fn(usize) -> bool| Some((0..count).filter(|&at| holds(at)).count() as f64 / count as f64);
        let found = compare_with(&real, &generated, QualityOptions { k, ..QualityOptions::default() }).unwrap().summary().scores;
        prop_assert_eq!(found.precision, share(m, &|j| (0..n).any(|i| across[[i, j]] < real_radii[i])));
        prop_assert_eq!(found.recall, share(n, &|i| (0..m).any(|j| across[[i, j]] < generated_radii[j])));
        prop_assert_eq!(found.coverage, share(n, &|i| (0..m).any(|j| across[[i, j]] < real_radii[i])));
    }

    /// A scaled and shifted copy has a Fréchet distance that arithmetic gives, at any shape.
    #[test]
    fn frechet_of_a_scaled_copy(seed: u64, n in 2..40usize, d in 1..40usize, scale in 0.0..3.0f64) {
        let real = uniform(seed, (n, d));
        let generated = &real * scale + 0.1;
        let gap = (real.mean_axis(Axis(0)).unwrap() - generated.mean_axis(Axis(0)).unwrap()).pow2().sum();
        let expected = gap + (1.0 - scale).powi(2) * real.var_axis(Axis(0), 1.0).sum();
        assert_close(compare(&real, &generated).summary().scores.fid, expected, 1e-9);
    }
}
