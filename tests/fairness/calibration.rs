//! Simulates cohorts whose true means are known, and counts how often the intervals and tests are right.
//!
//! `SEGFAIR_REPLICATES=2000 cargo test --release --test fairness -- calibration --nocapture` is the full run,
//! held to the targets as they stand. A shorter run allows for its own sampling error.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::{Distribution, Gamma};
use segfair::internal::fairness::equity::EquityFormula;
use segfair::internal::fairness::results::Verdict;
use segfair::internal::fairness::{Analyser, AnalysisOptions};

use crate::rates::{Rate, expect, replicates, resamples, spread};
use crate::studies::study;

/// The shares of a score's variance that belong to the patient, the eye and the method.
const SHARES: [f64; 3] = [0.6, 0.25, 0.15];

#[derive(Clone, Copy)]
struct Group {
    mean: f64,
    sd: f64,
    missed: f64,
}

#[derive(Clone)]
struct Scenario {
    name: &'static str,
    groups: Vec<Group>,
    /// How many patients have each list of cases, given as each case's group.
    patients: Vec<(usize, Vec<usize>)>,
    /// A second method's mean minus the first's, in each group.
    second_method: Option<Vec<f64>>,
    /// Further attributes that mean nothing, to be corrected for.
    idle_attributes: usize,
    equity: EquityFormula,
}

fn scenario(name: &'static str, patients: &[usize], means: &[f64], sds: &[f64], missed: &[f64]) -> Scenario {
    Scenario {
        name,
        groups: (0..patients.len()).map(|g| Group { mean: means[g], sd: sds[g], missed: missed[g] }).collect(),
        patients: patients.iter().enumerate().map(|(group, &count)| (count, vec![group; 2])).collect(),
        second_method: None,
        idle_attributes: 0,
        equity: EquityFormula::Sd,
    }
}

/// The two gamma variables of a Beta score, with a share of their shapes. Sums of such parts are exactly Beta.
fn part(rng: &mut ChaCha8Rng, group: Group, share: f64) -> [f64; 2] {
    let size = group.mean * (1.0 - group.mean) / (group.sd * group.sd) - 1.0;
    [group.mean, 1.0 - group.mean].map(|side| Gamma::new(side * size * share, 1.0).unwrap().sample(rng))
}

#[derive(Default)]
struct Tally {
    means: [Rate; 3],
    differences: [Rate; 3],
    gap: Rate,
    equity_scaled: Rate,
    changes: [Rate; 3],
    gap_change: Rate,
    /// In any attribute and method.
    significant: Rate,
    gap_verdict: Rate,
    none_found: Rate,
    unconfirmed: Rate,
    too_few: Rate,
    all_failed: Rate,
}

impl Scenario {
    fn true_means(&self) -> Vec<f64> {
        self.groups.iter().map(|group| group.mean * (1.0 - group.missed)).collect()
    }

    fn replicate(&self, seed: u32, resamples: u32, tally: &mut Tally) {
        let rng = &mut ChaCha8Rng::seed_from_u64(u64::from(seed) + 1_000_000);
        let mut dice = vec![Vec::new(); 1 + usize::from(self.second_method.is_some())];
        let mut columns = vec![Vec::new(); 2 + self.idle_attributes];
        for (patient, cases) in self.patients.iter().flat_map(|(count, cases)| vec![cases; *count]).enumerate() {
            // A patient in two groups has scores of one shape, moved to each group's mean.
            let shape = self.groups[cases[0]];
            let of_patient = part(rng, shape, SHARES[0]);
            let idle: Vec<usize> = (0..self.idle_attributes).map(|_| rng.random_range(0..3_u32) as usize).collect();
            for &group in cases {
                let of_eye = part(rng, shape, SHARES[1]);
                for (method, dice) in dice.iter_mut().enumerate() {
                    let own = part(rng, shape, SHARES[2]);
                    let [a, b] = [0, 1].map(|side| of_patient[side] + of_eye[side] + own[side]);
                    let change = self.second_method.as_ref().filter(|_| method == 1).map_or(0.0, |by| by[group]);
                    let score = a / (a + b) - shape.mean + self.groups[group].mean + change;
                    dice.push(if rng.random_bool(self.groups[group].missed) { 0.0 } else { score });
                }
                columns
                    .iter_mut()
                    .zip([patient, group].iter().chain(&idle))
                    .for_each(|(cells, &cell)| cells.push(cell));
            }
        }
        let named: Vec<_> = ["patient", "group", "a", "b", "c"].into_iter().zip(columns).collect();
        let study = study(&dice, &named);
        let options = AnalysisOptions { seed, resamples, equity: self.equity, ..Default::default() };
        let analyser = Analyser::new(&study, &options).unwrap();
        let parts: Vec<_> = (1..analyser.part_count()).map(|part| analyser.breakdown(part).unwrap()).collect();

        let truth = self.true_means();
        let scores = &parts[0].scores[0];
        let disparity = scores.disparity.as_ref().unwrap();
        for ((rate, group), &truth) in tally.means.iter_mut().zip(&scores.groups).zip(&truth) {
            rate.cover(group.mean.unwrap(), truth);
        }
        for (rate, pair) in tally.differences.iter_mut().zip(&disparity.differences) {
            rate.cover(pair.difference, truth[pair.first as usize] - truth[pair.second as usize]);
        }
        tally.gap.cover(disparity.gap, spread(&truth));
        let overall = scores.groups.iter().zip(&truth).map(|(group, mean)| f64::from(group.cases) * mean).sum::<f64>();
        let scaled = options.equity.scaled(overall / dice[0].len() as f64, &truth).unwrap();
        tally.equity_scaled.cover(disparity.equity_scaled.unwrap(), scaled);
        if let Some(by) = &self.second_method {
            let change = &parts[0].method_changes[0];
            for ((rate, found), &by) in tally.changes.iter_mut().zip(&change.groups).zip(by) {
                rate.cover(found.unwrap(), by);
            }
            let after: Vec<f64> = truth.iter().zip(by).map(|(mean, by)| mean + by).collect();
            tally.gap_change.cover(change.gap.as_ref().unwrap().change, spread(&after) - spread(&truth));
        }
        let tests =
            || parts.iter().flat_map(|part| &part.scores).map(|of| of.disparity.as_ref().unwrap().test.unwrap());
        tally.significant.add(tests().any(|test| test.adjusted_p.is_some_and(|p| p <= 0.05)));
        tally.gap_verdict.add(tests().any(|test| test.verdict == Verdict::Gap));
        let verdict = disparity.test.unwrap().verdict;
        tally.none_found.add(verdict == Verdict::NoneFound);
        tally.unconfirmed.add(verdict == Verdict::Unconfirmed);
        tally.too_few.add(verdict == Verdict::TooFewCases);
        tally.all_failed.add(verdict == Verdict::AllFailed);
    }

    fn run(&self) -> Tally {
        let replicates = replicates(200);
        let mut tally = Tally::default();
        (0..replicates).for_each(|seed| self.replicate(seed, resamples(), &mut tally));
        let show = |rates: &[Rate]| {
            rates.iter().filter_map(Rate::percent).map(|p| format!("{p:.1}")).collect::<Vec<_>>().join(" ")
        };
        let one = |rate| show(std::slice::from_ref(rate));
        println!(
            "{}: means [{}] differences [{}] gap [{}] ES [{}] changes [{}] gap change [{}] p<=0.05 [{}] gap verdict [{}] none found [{}] unconfirmed [{}] too few [{}] all failed [{}]",
            self.name,
            show(&tally.means),
            show(&tally.differences),
            one(&tally.gap),
            one(&tally.equity_scaled),
            show(&tally.changes),
            one(&tally.gap_change),
            one(&tally.significant),
            one(&tally.gap_verdict),
            one(&tally.none_found),
            one(&tally.unconfirmed),
            one(&tally.too_few),
            one(&tally.all_failed),
        );
        tally
    }
}

const PATIENTS: [usize; 3] = [20, 52, 918];
const SDS: [f64; 3] = [0.14, 0.10, 0.08];
const LEVEL: [f64; 3] = [0.85; 3];
const APART: [f64; 3] = [0.75, 0.82, 0.85];
const NONE: [f64; 3] = [0.0; 3];

fn check(scenario: &Scenario, lowest_coverage: f64, highest_coverage: f64) -> Tally {
    let tally = scenario.run();
    assert!(tally.means.iter().any(|rate| rate.trials == tally.significant.trials), "no intervals were given");
    let signed = tally.means.iter().chain(&tally.differences);
    expect("means and differences", signed, lowest_coverage, highest_coverage);
    expect("gap and ES", [&tally.equity_scaled, &tally.gap, &tally.gap_change], lowest_coverage, 100.0);
    // These are made symmetric, which errs on the wide side in the smallest group.
    expect("changes between methods", &tally.changes, lowest_coverage, 100.0);
    if spread(&scenario.true_means()) < 1e-12 {
        expect("false gaps", [&tally.gap_verdict], 0.0, 6.5);
    }
    tally
}

#[test]
fn level_groups() {
    let tally = check(&scenario("level", &PATIENTS, &LEVEL, &SDS, &NONE), 93.0, 97.0);
    expect("false alarms", [&tally.significant], 0.0, 6.5);
}

#[test]
fn a_true_gap() {
    let tally = check(&scenario("apart", &PATIENTS, &APART, &SDS, &NONE), 93.0, 97.0);
    expect("power", [&tally.gap_verdict], 80.0, 100.0);
    expect("false reassurance", [&tally.none_found], 0.0, 0.0);
}

#[test]
fn an_all_clear_is_given_where_it_is_due_and_nowhere_else() {
    let with_means = |name, means: [f64; 2], sd: f64| scenario(name, &[100, 100], &means, &[sd; 2], &NONE);
    expect(
        "power of the all-clear",
        [&check(&with_means("two level groups", [0.85; 2], 0.08), 93.0, 97.0).none_found],
        90.0,
        100.0,
    );
    let apart = check(&with_means("a gap of 0.05", [0.85, 0.80], 0.08), 93.0, 97.0);
    expect("false reassurance", [&apart.none_found, &apart.all_failed], 0.0, 6.5);
    expect("power", [&apart.gap_verdict], 80.0, 100.0);
    let failing = with_means("a model that fails everyone", [0.02; 2], 0.02).run();
    assert_eq!((failing.all_failed.hits, failing.none_found.hits), (failing.all_failed.trials, 0));
}

#[test]
fn an_attribute_that_varies_within_patients() {
    let eyes = scenario("left and right eyes", &[0, 0], &LEVEL, &[0.12; 2], &NONE);
    let mixed = vec![(12, vec![0, 0]), (16, vec![0, 1]), (150, vec![1, 1])];
    for scenario in [
        Scenario { patients: vec![(30, vec![0, 1])], ..eyes.clone() },
        Scenario { name: "a diagnosis in one or both eyes", patients: mixed, ..eyes },
    ] {
        expect("false alarms", [&check(&scenario, 93.0, 97.0).significant], 0.0, 6.5);
        let groups = vec![Group { mean: 0.75, ..scenario.groups[0] }, scenario.groups[1]];
        let apart = Scenario { name: "the same, 0.10 apart", groups, ..scenario };
        expect("power", [&check(&apart, 93.0, 97.0).gap_verdict], 80.0, 100.0);
    }
}

#[test]
fn two_methods() {
    let closing = scenario("a method that lifts the worst group", &[20, 52, 200], &APART, &SDS, &NONE);
    check(&Scenario { second_method: Some(vec![0.05, 0.0, -0.01]), ..closing }, 93.0, 97.0);
    let alike = scenario("two like methods, four attributes", &[20, 52, 200], &LEVEL, &SDS, &NONE);
    let tally = check(&Scenario { second_method: Some(NONE.into()), idle_attributes: 3, ..alike }, 93.0, 97.0);
    expect("false alarms", [&tally.significant], 0.0, 6.5);
}

#[test]
fn harder_cohorts() {
    let smaller = [20, 52, 300];
    let visits = [(0, 8), (1, 16), (2, 60)].map(|(group, count)| [1, 2, 6].map(|cases| (count, vec![group; cases])));
    for scenario in [
        scenario("wide", &smaller, &LEVEL, &[0.25, 0.18, 0.10], &NONE),
        scenario("wide and apart", &smaller, &APART, &[0.25, 0.18, 0.10], &NONE),
        Scenario { equity: EquityFormula::Sum, ..scenario("3% missed", &smaller, &LEVEL, &SDS, &[0.03; 3]) },
        scenario("2% missed, narrow", &smaller, &LEVEL, &[0.03; 3], &[0.02; 3]),
        scenario("10% missed in the smallest group", &smaller, &LEVEL, &SDS, &[0.1, 0.01, 0.01]),
        Scenario {
            equity: EquityFormula::PopulationSd,
            ..scenario("10 patients", &[10, 12, 300], &LEVEL, &SDS, &NONE)
        },
        Scenario { patients: visits.concat(), ..scenario("1 to 6 images a patient", &smaller, &LEVEL, &SDS, &NONE) },
    ] {
        check(&scenario, 92.0, 100.0);
    }
}

#[test]
fn a_tiny_group_gets_no_interval_and_no_all_clear() {
    let tally = check(&scenario("6 patients", &[6, 52, 300], &LEVEL, &SDS, &NONE), 93.0, 97.0);
    assert_eq!((tally.means[0].trials, tally.gap.trials, tally.none_found.hits), (0, 0, 0));
}

/// A group that happens to hold no failure, in a cohort with none, cannot show that it has them. Its interval then
/// misses, but the verdict must not be an all-clear.
#[test]
fn failures_in_a_small_group_alone_give_no_all_clear() {
    let tally =
        scenario("5% missed in the smallest group alone", &[20, 52, 300], &LEVEL, &[0.03; 3], &[0.05, 0.0, 0.0]).run();
    assert_eq!(tally.none_found.hits, 0);
}
