//! Simulates two methods with known means, and counts how often each verdict on the change in the gap is given.
//!
//! `calibration.rs` has the command for the full run. The targets hold for the short one too, with no allowance.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::{Beta, Distribution, StandardNormal};
use segfair::AnalysisOptions;
use segfair::internal::fairness::Analyser;
use segfair::results::GapStory::{self, *};

use crate::rates::{FULL_REPLICATES, Rate, replicates, spread};
use crate::studies::study;

const SD: f64 = 0.08;
const POPULATION: usize = 50_000;
const NARROWED: [GapStory; 4] = [WorstImproved, BestWorsened, WorstImprovedAndBestWorsened, Narrowed];

#[derive(Clone, Copy)]
struct Scenario<'a> {
    patients: &'a [usize],
    before: &'a [f64],
    after: &'a [f64],
    correlation: f64,
    /// The share of structures that each method misses.
    missed: f64,
}

const fn scenario<'a>(patients: &'a [usize], before: &'a [f64], after: &'a [f64]) -> Scenario<'a> {
    Scenario { patients, before, after, correlation: 0.6, missed: 0.0 }
}

/// Beta scores under both methods, put in the order of correlated normal values.
fn population(rng: &mut ChaCha8Rng, means: [f64; 2], Scenario { correlation, missed, .. }: Scenario) -> [Vec<f64>; 2] {
    let shared: Vec<f64> = StandardNormal.sample_iter(&mut *rng).take(POPULATION).collect();
    means.map(|mean| {
        let size = mean * (1.0 - mean) / (SD * SD) - 1.0;
        let mut sorted: Vec<f64> =
            Beta::new(mean * size, (1.0 - mean) * size).unwrap().sample_iter(&mut *rng).take(POPULATION).collect();
        sorted.sort_by(f64::total_cmp);
        let normal = |shared: &f64| {
            correlation.sqrt() * shared + (1.0 - correlation).sqrt() * rng.sample::<f64, _>(StandardNormal)
        };
        let mut order: Vec<(f64, usize)> = shared.iter().map(normal).zip(0..).collect();
        order.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut scores = vec![0.0; POPULATION];
        order
            .into_iter()
            .zip(sorted)
            .for_each(|((_, patient), score)| scores[patient] = if rng.random_bool(missed) { 0.0 } else { score });
        scores
    })
}

struct Tally {
    covers: f64,
    stories: Vec<GapStory>,
}

impl Tally {
    fn percent(&self, stories: &[GapStory]) -> f64 {
        100.0 * self.stories.iter().filter(|story| stories.contains(story)).count() as f64 / self.stories.len() as f64
    }
}

/// Checks coverage and false verdicts.
fn simulate(scenario: Scenario) -> Tally {
    let Scenario { patients, before, after, correlation, missed } = scenario;
    let rng = &mut ChaCha8Rng::seed_from_u64(13);
    let groups: Vec<[Vec<f64>; 2]> =
        before.iter().zip(after).map(|(&before, &after)| population(rng, [before, after], scenario)).collect();
    let true_gap = |method: usize| {
        spread(&groups.iter().map(|group| group[method].iter().sum::<f64>() / POPULATION as f64).collect::<Vec<_>>())
    };
    let (replicates, mut covers, mut stories) = (replicates(400), Rate::default(), Vec::new());
    for seed in 0..replicates {
        let cases: Vec<usize> = patients.iter().enumerate().flat_map(|(group, &count)| vec![group; count]).collect();
        let drawn: Vec<usize> = cases.iter().map(|_| rng.random_range(0..POPULATION as u32) as usize).collect();
        let dice = [0, 1]
            .map(|method| cases.iter().zip(&drawn).map(|(&group, &patient)| groups[group][method][patient]).collect());
        let study = study(&dice, &[("group", cases.iter().map(|group| format!("g{group}")).collect())]);
        let options = AnalysisOptions {
            seed,
            resamples: if replicates < FULL_REPLICATES { 400 } else { 2000 },
            ..Default::default()
        };
        let gap = Analyser::new(&study, &options).unwrap().breakdown(1).unwrap().method_changes.remove(0).gap.unwrap();
        covers.cover(gap.change, true_gap(1) - true_gap(0));
        stories.push(gap.story.unwrap());
    }
    let tally = Tally { covers: covers.percent().unwrap(), stories };
    let [narrowed, widened, unclear] =
        [&NARROWED[..], &[Widened], &[NoClearChange]].map(|stories| tally.percent(stories));
    let [worst, best, both] =
        [WorstImproved, BestWorsened, WorstImprovedAndBestWorsened].map(|story| tally.percent(&[story]));
    println!(
        "{patients:?} {before:?} to {after:?}, correlation {correlation}, missed {missed}: covers {:.1} narrowed {narrowed:.1} \
         (worst rose {worst:.1}, best fell {best:.1}, both {both:.1}) widened {widened:.1} no clear change {unclear:.1}",
        tally.covers
    );
    let change = spread(after) - spread(before);
    let false_verdicts = if change > -1e-9 { narrowed } else { 0.0 } + if change < 1e-9 { widened } else { 0.0 };
    assert!(tally.covers >= 93.0 && false_verdicts <= 6.5);
    tally
}

#[test]
fn a_closed_gap_is_found_as_surely_as_a_halved_one() {
    let apart = &[0.88, 0.80];
    for after in [&[0.87, 0.87], &[0.88, 0.84]] {
        assert!(simulate(scenario(&[100, 100], apart, after)).percent(&NARROWED) >= 90.0);
    }
    assert!(simulate(scenario(&[115, 47, 38], &[0.88, 0.87, 0.78], &[0.87; 3])).percent(&NARROWED) >= 70.0);
}

#[test]
fn the_verdict_says_which_way_and_which_group() {
    for (after, story) in [
        (&[0.88, 0.87], WorstImproved),
        (&[0.81, 0.80], BestWorsened),
        (&[0.84, 0.84], WorstImprovedAndBestWorsened),
        (&[0.88, 0.75], Widened),
    ] {
        assert!(simulate(scenario(&[100, 100], &[0.88, 0.80], after)).percent(&[story]) >= 85.0);
    }
}

#[test]
fn an_unchanged_gap_is_seldom_called_changed() {
    let (apart, level) = (&[0.88, 0.80], &[0.85; 8]);
    for unchanged in [
        scenario(&[100, 100], apart, apart),
        scenario(&[100, 100], apart, &[0.80, 0.88]),
        scenario(&[12, 200], apart, apart),
        scenario(&[25; 8], level, level),
        Scenario { correlation: 0.98, ..scenario(&[20, 60], apart, apart) },
        Scenario { missed: 0.03, ..scenario(&[30, 150], apart, apart) },
    ] {
        simulate(unchanged);
    }
}
