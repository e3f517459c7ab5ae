use ndarray::{Array2, Axis, concatenate, s};
use segfair::internal::quality::{
    BaselineScore, BaselineVerdict, Comparison, QualityMetric, QualityOptions, SampleGroup,
};

use crate::{compare, compare_with, uniform};

fn baseline(comparison: &Comparison, group: Option<&SampleGroup>, patients: &[usize]) -> (usize, Vec<BaselineScore>) {
    let baseline = comparison.group(group, patients, &mut |_, _, _| {}).unwrap().baseline.unwrap();
    (baseline.size, baseline.scores)
}

fn verdict(scores: &[BaselineScore], metric: QualityMetric) -> BaselineVerdict {
    scores.iter().find(|score| score.metric == metric).unwrap().verdict
}

fn one_each(count: usize) -> Vec<usize> {
    (0..count).collect()
}

fn group(real: std::ops::Range<usize>, generated: Option<std::ops::Range<usize>>) -> SampleGroup {
    SampleGroup {
        attribute: "site".into(),
        label: "A".into(),
        real: real.collect(),
        generated: generated.map(Vec::from_iter),
    }
}

#[test]
fn a_second_real_set_is_seldom_called_different() {
    // As few generated samples as a half of the real set is the hardest case: every draw has all of them.
    let (mut flagged, trials) = ([0; QualityMetric::ALL.len()], 100);
    for trial in 0..trials {
        let comparison = compare(&uniform(2 * trial + 100, (60, 12)), &uniform(2 * trial + 101, (30, 12)));
        for (count, score) in flagged.iter_mut().zip(baseline(&comparison, None, &one_each(60)).1) {
            *count += u64::from(score.verdict != BaselineVerdict::Within);
        }
    }
    println!("flagged in {trials}: {flagged:?}");
    assert!(flagged.iter().sum::<u64>() * 20 <= trials * flagged.len() as u64);
    assert!(flagged.iter().all(|&count| count * 10 <= trials));
}

#[test]
fn a_shifted_or_memorised_set_is_nearly_always_found() {
    let (mut worse, mut closer, trials) = (0, 0, 100);
    for trial in 0..trials {
        let real = uniform(2 * trial + 100, (60, 12));
        let mmd = |generated: &Array2<f64>| {
            verdict(&baseline(&compare(&real, generated), None, &one_each(60)).1, QualityMetric::Mmd)
        };
        worse += u64::from(mmd(&(uniform(2 * trial + 101, (30, 12)) + 0.3)) == BaselineVerdict::Worse);
        closer += u64::from(mmd(&real.slice(s![..30, ..]).to_owned()) == BaselineVerdict::Closer);
    }
    println!("in {trials}: {worse} shifted sets are worse, and {closer} memorised ones too close");
    assert!(worse * 10 >= trials * 8 && closer * 10 >= trials * 8);
}

#[test]
fn a_shifted_set_is_worse_and_a_memorised_one_too_close() {
    let real = uniform(1, (120, 12));
    let (size, shifted) = baseline(&compare(&real, &(uniform(2, (80, 12)) + 0.3)), None, &one_each(120));
    assert_eq!(size, 60);
    for metric in [QualityMetric::Mmd, QualityMetric::Fid, QualityMetric::OneNna, QualityMetric::Coverage] {
        assert_eq!(verdict(&shifted, metric), BaselineVerdict::Worse);
    }
    let memorised = baseline(&compare(&real, &real), None, &one_each(120)).1;
    assert_eq!(verdict(&memorised, QualityMetric::Mmd), BaselineVerdict::Closer);
}

#[test]
fn a_negligible_difference_is_no_finding() {
    // Balls that reach half of the samples cover the whole square, so only the strays lie outside them.
    let precision = |half: usize, strays: usize| {
        let mut generated = uniform(12, (half, 2));
        generated.slice_mut(s![..strays, ..]).fill(100.0);
        let options = QualityOptions { k: half / 2, draws: 40, ..QualityOptions::default() };
        let comparison = compare_with(&uniform(11, (2 * half, 2)), &generated, options).unwrap();
        let scores = baseline(&comparison, None, &one_each(2 * half)).1;
        let score = scores.iter().find(|score| score.metric == QualityMetric::Precision).unwrap();
        crate::assert_close(Some(score.generated.mean), 1.0 - strays as f64 / half as f64, 1e-12);
        assert_eq!(score.real.low, 1.0);
        score.verdict
    };
    // 0.995 and 0.99 are within 0.01 of 1, and 0.975 is one sample short of it.
    assert_eq!([precision(200, 1), precision(200, 2), precision(40, 1)], [BaselineVerdict::Within; 3]);
    assert_eq!([precision(200, 3), precision(40, 2)], [BaselineVerdict::Worse; 2]);
}

#[test]
fn a_patients_two_eyes_stay_on_one_side() {
    let eyes = uniform(3, (50, 12));
    let comparison = compare(&concatenate![Axis(0), eyes, &eyes + 1e-3], &uniform(4, (50, 12)));
    let real_mmd = |patients: Vec<usize>| baseline(&comparison, None, &patients).1[0].real.mean;
    // Split at random, half of the eyes find their fellow on the other side.
    assert!(real_mmd((0..100).map(|eye| eye % 50).collect()) > 1.7 * real_mmd(one_each(100)));
}

#[test]
fn a_neglected_group_is_worse_and_a_served_one_is_not() {
    let around = |seed, count, sign: f64| uniform(seed, (count, 10)) + sign * 0.6;
    let real = concatenate![Axis(0), around(5, 60, 1.0), around(6, 40, -1.0)];
    let generated = concatenate![Axis(0), around(7, 50, 1.0), around(8, 2, -1.0)];
    let comparison = compare(&real, &generated);
    let mmd = |group| verdict(&baseline(&comparison, Some(&group), &one_each(100)).1, QualityMetric::Mmd);
    assert_eq!(mmd(group(60..100, None)), BaselineVerdict::Worse);
    assert_eq!(mmd(group(0..60, Some(0..50))), BaselineVerdict::Within);

    let small = comparison.group(Some(&group(60..100, Some(50..52))), &one_each(100), &mut |_, _, _| {}).unwrap();
    let alone = compare(&real.slice(s![60.., ..]).to_owned(), &generated.slice(s![50.., ..]).to_owned());
    crate::assert_close(small.scores.fid, alone.summary().scores.fid.unwrap(), 1e-10);
    assert_eq!(small.nearest_share, 2.0 / 52.0);
    assert!(
        small.baseline.is_none() && small.notes.iter().any(|note| note.starts_with("Too few samples for a baseline"))
    );
}

#[test]
fn baselines_depend_on_the_seed_and_not_on_what_is_kept() {
    let [real, generated]: [Array2<f64>; 2] = [uniform(9, (200, 8)), uniform(10, (90, 8))];
    let run = |seed, max_kept_samples| {
        let options = QualityOptions { seed, max_kept_samples, baseline_size: 20, ..QualityOptions::default() };
        baseline(&compare_with(&real, &generated, options).unwrap(), Some(&group(0..70, None)), &one_each(200))
    };
    assert_eq!(run(1, 0), run(1, 1000));
    assert_ne!(run(1, 0), run(2, 0));
}
