//! Which equity formula a table follows, and the cells that do not follow it.

use super::{TableRemarks, places, portion};
use crate::check::breakdown::{Breakdown, Known};
use crate::check::heading::Statistic;
use crate::check::number::Interval;
use crate::check::report::{CheckRule, Remark};
use crate::check::scores::Score;
use crate::fairness::equity::EquityFormula;
use crate::text::{counted, listed};

const RULE: CheckRule = CheckRule::EsFormula;
/// The search below is quadratic in the groups.
const MAX_GROUPS: usize = 100;

/// The group means, within their intervals, that are closest together and farthest apart.
fn extremes_of_spread(groups: &[Interval]) -> Vec<Vec<f64>> {
    let nearest_to = |centre: f64| groups.iter().map(move |group| group.nearest(centre));
    // The closest are those nearest to their own mean.
    let mut centre = Interval::spanning(groups.iter().flat_map(|group| group.ends()));
    for _ in 0..50 {
        let middle = centre.middle();
        let is_low = nearest_to(middle).sum::<f64>() > middle * groups.len() as f64;
        *(if is_low { &mut centre.low } else { &mut centre.high }) = middle;
    }
    // The farthest move away from some point between them. With one width for all, that covers every case.
    let half_width = groups.iter().map(|group| (group.high - group.low) / 2.0).fold(0.0, f64::max);
    let mut order: Vec<_> = groups.iter().map(|group| group.middle()).collect();
    order.sort_by(f64::total_cmp);
    let parted = |cut: usize| {
        (0..).zip(&order).map(|(at, mean)| mean + if at < cut { -half_width } else { half_width }).collect()
    };
    (1..groups.len()).map(parted).chain([nearest_to(centre.middle()).collect()]).collect()
}

/// Every value that the formula takes while its inputs stay within their rounding.
fn possible(formula: EquityFormula, overall: Interval, groups: &[Interval]) -> Interval {
    let mut values = Vec::new();
    if formula == EquityFormula::Sum {
        // Between these values of Overall the score only rises or only falls.
        let bends = groups.iter().flat_map(|group| [group.low, group.middle(), group.high]);
        for at in bends.filter(|&at| overall.low < at && at < overall.high).chain(overall.ends()) {
            let nearest: Vec<_> = groups.iter().map(|group| group.nearest(at)).collect();
            let farthest: Vec<_> = groups.iter().map(|it| if at < it.middle() { it.high } else { it.low }).collect();
            values.extend([formula.scaled(at, &nearest), formula.scaled(at, &farthest)]);
        }
    } else {
        for means in extremes_of_spread(groups) {
            values.extend(overall.ends().map(|at| formula.scaled(at, &means)));
        }
    }
    Interval::spanning(values.into_iter().flatten())
}

struct Trial<'a> {
    scaled: Known<'a>,
    overall: Known<'a>,
    breakdown: &'a Breakdown<'a>,
    /// For each of [`EquityFormula::ALL`].
    possible: [Interval; 3],
    fits: [bool; 3],
}

impl<'a> Trial<'a> {
    fn new(breakdown: &'a Breakdown<'a>) -> Option<Self> {
        let (scaled, overall) = breakdown.equity_scaled.zip(breakdown.overall)?;
        let mut groups: Vec<_> = breakdown.groups.iter().map(|group| group.value.range).collect();
        if !breakdown.metric.is_share || !(2..=MAX_GROUPS).contains(&groups.len()) {
            return None;
        }
        let ranges =
            |groups: &[Interval]| EquityFormula::ALL.map(|formula| possible(formula, overall.value.range, groups));
        let possible = ranges(&groups);
        let mut fits = possible.map(|range| range.overlaps(scaled.value.range));
        // Some authors count a printed Unknown as a group.
        if let Some(ungrouped) = breakdown.ungrouped {
            groups.push(ungrouped.value.range);
            fits.iter_mut().zip(ranges(&groups)).for_each(|(fits, range)| *fits |= range.overlaps(scaled.value.range));
        }
        // A group without a value may have counted, so a misfit proves nothing.
        (!breakdown.lacks_a_group || fits.contains(&true)).then_some(Self {
            scaled,
            overall,
            breakdown,
            possible,
            fits,
        })
    }

    fn inputs(&self) -> impl Iterator<Item = Known<'a>> {
        self.breakdown.groups.iter().copied().chain([self.overall])
    }

    fn arithmetic(&self, index: usize) -> String {
        let formula = EquityFormula::ALL[index];
        let means: Vec<_> = self.breakdown.groups.iter().map(|group| group.value.exact).collect();
        let (overall, value) = (self.overall.value, self.scaled.value);
        let penalty = formula.penalty(overall.exact, &means).unwrap_or_default();
        let result = value.format(formula.scaled(overall.exact, &means).unwrap_or_default(), 1);
        let range = value.format_range(self.possible[index]);
        format!("{}: {overall} / (1 + {penalty:.5}) = {result}, or {range} with rounding.", formula.name())
    }

    fn finding(&self, chosen: usize, remarks: &TableRemarks) -> Remark {
        let (name, value) = (self.scaled.score.subject.column_name(), self.scaled.value);
        let groups = listed(self.breakdown.groups.iter().map(|group| format!("{} {}", group.group(), group.value)));
        let formula = EquityFormula::ALL[chosen];
        let sentence = format!(
            "{name} {value} cannot be reconciled with Overall {}, {groups}, for which the formula of the other cells gives {}.",
            self.overall.value,
            value.format_range(self.possible[chosen]),
        );
        Remark {
            arithmetic: (0..3)
                .filter(|&index| index == chosen || self.fits[index])
                .map(|index| self.arithmetic(index))
                .collect(),
            assumptions: vec![format!(
                "every equity-scaled score is overall / (1 + penalty), with {} as the penalty",
                formula.penalty_in_words()
            )],
            compared_with: places(self.inputs()),
            ..remarks.remark_on(self.scaled, RULE, sentence)
        }
    }
}

/// One finding for a table that follows none of the formulas.
fn unknown_formula(trials: &[Trial], tally: &str, remarks: &TableRemarks) -> Remark {
    let worst = trials.iter().min_by_key(|trial| trial.fits.iter().filter(|fits| **fits).count()).unwrap_or(&trials[0]);
    let subject = &worst.scaled.score.subject;
    let sentence =
        format!("The equity-scaled scores cannot be reconciled with any one known formula ({tally}). Which was used?");
    let example = format!("{} {} is printed as {}.", subject.row_name(), subject.column_name(), worst.scaled.value);
    Remark {
        arithmetic: [example.trim().to_owned()]
            .into_iter()
            .chain((0..3).map(|index| worst.arithmetic(index)))
            .collect(),
        assumptions: vec![
            "each equity-scaled score comes from the printed means of the printed groups, on the 0 to 1 scale".into(),
        ],
        cells: places(trials.iter().map(|trial| trial.scaled)),
        ..remarks.remark(RULE, sentence)
    }
}

/// Returns the formulas that fit best, none if no formula does, or `None` if there was nothing to try them on.
pub(in crate::check) fn check(
    scores: &[Score],
    breakdowns: &[Breakdown],
    remarks: &mut TableRemarks,
) -> Option<Vec<EquityFormula>> {
    let is_scaled =
        |score: &&Score| score.subject.quantity.statistic == Statistic::EquityScaled && score.value.is_some();
    let printed = scores.iter().filter(is_scaled).count();
    let trials: Vec<_> = breakdowns.iter().filter_map(Trial::new).collect();
    if printed == 0 {
        remarks.skip(RULE, "The table has no equity-scaled scores.");
    } else if trials.len() < printed {
        let cells = counted(printed - trials.len(), "equity-scaled score");
        remarks.skip(
            RULE,
            format!("{cells} lacked an overall mean and the means of one attribute's groups, on a 0 to 1 metric."),
        );
    }
    if trials.is_empty() {
        return None;
    }
    trials.iter().for_each(|trial| remarks.checked.extend(places(trial.inputs().chain([trial.scaled]))));

    let counts = [0, 1, 2].map(|index| trials.iter().filter(|trial| trial.fits[index]).count());
    let most = counts.into_iter().max().unwrap_or(0);
    let best: Vec<_> = (0..3).filter(|&index| counts[index] == most).collect();
    let tally = |index: usize| format!("{} fits {}", EquityFormula::ALL[index].name(), counts[index]);
    if most * 2 < trials.len() {
        let tally = format!("of {}, {}", trials.len(), listed((0..3).map(tally)));
        remarks.findings.push(unknown_formula(&trials, &tally, remarks));
        return Some(Vec::new());
    }
    for trial in trials.iter().filter(|trial| !trial.fits[best[0]]) {
        if trial.breakdown.lacks_a_group {
            remarks.skip(RULE, format!("{} lacks a group's mean.", trial.scaled.score.subject.row_name()));
        } else {
            remarks.findings.push(trial.finding(best[0], remarks));
        }
    }
    let formula = EquityFormula::ALL[best[0]];
    let others = listed((0..3).filter(|&index| index != best[0]).map(tally));
    let (name, penalty, fitting) =
        (formula.name(), formula.penalty_in_words(), portion(most, trials.len(), "equity-scaled score"));
    let doubt = if best.len() > 1 { ", so the table does not tell them apart" } else { "" };
    remarks.pass(RULE, format!("The formula {name}, whose penalty is {penalty}, fits {fitting}; {others}{doubt}."));
    Some(best.into_iter().map(|index| EquityFormula::ALL[index]).collect())
}
