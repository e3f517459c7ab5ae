//! Overall implies how large the groups are, and every row comes from one test set.

use std::collections::HashSet;

use nalgebra::{DMatrix, DVector};
use ndarray::{Array1, Array2};

use super::overall::Standing;
use super::{TableRemarks, places};
use crate::check::breakdown::{Breakdown, Known};
use crate::check::number::Interval;
use crate::check::report::{CheckRule, Remark};
use crate::check::sequences::{distinct, gather};
use crate::text::{counted, listed};

const RULE: CheckRule = CheckRule::GroupShare;
/// A flip is one share above the first and another below the second.
const MAJORITY: f64 = 0.6;
const MINORITY: f64 = 0.4;
const MAX_FITTED_GROUPS: usize = 20;

/// The share of the cases that one Overall implies for the first of two groups.
#[derive(Clone, Copy)]
struct Implied<'a> {
    breakdown: &'a Breakdown<'a>,
    overall: Known<'a>,
    share: Interval,
}

impl<'a> Implied<'a> {
    fn new(breakdown: &'a Breakdown<'a>) -> Option<Self> {
        let overall = breakdown.overall?;
        let [first, second] = [0, 1].map(|index| breakdown.groups[index].value.range);
        // Groups that may be equal allow any share.
        if first.overlaps(second) {
            return None;
        }
        let shares = overall.value.range.ends().into_iter().flat_map(|overall| {
            first
                .ends()
                .into_iter()
                .flat_map(move |first| second.ends().map(|second| (overall - second) / (first - second)))
        });
        Some(Self { breakdown, overall, share: Interval::spanning(shares.map(|share| share.clamp(0.0, 1.0))) })
    }

    fn width(&self) -> f64 {
        self.share.high - self.share.low
    }

    fn name(&self) -> String {
        let subject = &self.overall.score.subject;
        format!("{} {}", subject.row_name(), subject.column_name()).trim().to_owned()
    }

    fn arithmetic(&self) -> String {
        let [first, second] = [0, 1].map(|index| self.breakdown.groups[index].value);
        format!("{}: ({} − {second}) / ({first} − {second}) = {}.", self.name(), self.overall.value, span(self.share))
    }

    /// The first group's share by the sizes.
    fn counted_share(&self) -> Option<f64> {
        let sizes = &self.breakdown.sizes.as_ref().filter(|sizes| !sizes.are_ceilings)?.groups;
        Some(f64::from(sizes[0]) / (f64::from(sizes[0]) + f64::from(sizes[1])))
    }

    fn is_majority(&self) -> bool {
        self.share.low > MAJORITY
    }

    fn is_minority(&self) -> bool {
        self.share.high < MINORITY
    }
}

fn span(share: Interval) -> String {
    let [low, high] = share.ends().map(|end| format!("{end:.2}"));
    if low == high { low } else { format!("{low} to {high}") }
}

fn middles(rows: &[Implied]) -> String {
    span(Interval::spanning(rows.iter().map(|row| row.share.middle())))
}

/// The methods of the rows, or their blocks and metrics where the methods do not tell them from `others`.
fn row_names(rows: &[Implied], others: &[Implied]) -> String {
    let methods: HashSet<_> = others.iter().map(|row| &row.breakdown.series.method).collect();
    let are_apart =
        rows.iter().map(|row| &row.breakdown.series.method).all(|it| !it.is_empty() && !methods.contains(it));
    let names = rows.iter().map(|row| if are_apart { row.breakdown.series.method.clone() } else { row.name() });
    listed(distinct(names))
}

fn flip(rows: &[Implied], remarks: &TableRemarks) -> Option<Remark> {
    let [first, second] = [0, 1].map(|index| rows[0].breakdown.groups[index].group());
    let having = |test: &dyn Fn(&Implied) -> bool| rows.iter().copied().filter(|row| test(row)).collect::<Vec<_>>();
    let (large, small) = (having(&|row| row.is_majority()), having(&|row| row.is_minority()));
    let against_sizes = having(&|row| {
        row.counted_share()
            .is_some_and(|share| row.is_majority() && share < MINORITY || row.is_minority() && share > MAJORITY)
    });
    let (suspect, others, contrast) = if let Some(share) = against_sizes.first().and_then(Implied::counted_share) {
        (against_sizes, Vec::new(), format!("the group sizes give {share:.2}"))
    } else if large.is_empty() || small.is_empty() {
        return None;
    } else {
        let (fewer, more) = if small.len() <= large.len() { (small, large) } else { (large, small) };
        let contrast = format!("{} for {}", middles(&more), row_names(&more, &fewer));
        (fewer, more, contrast)
    };
    let sentence = format!(
        "Overall implies that the {first} share of the cases is {} for {}, but {contrast}. Could the {first} and {second} values be exchanged in some rows?",
        middles(&suspect),
        row_names(&suspect, &others),
    );
    let sharpest = |rows: &[Implied]| {
        rows.iter().min_by(|left, right| left.width().total_cmp(&right.width())).map(Implied::arithmetic)
    };
    let formula = format!("Share of {first} = (Overall − {second}) / ({first} − {second}), allowing for rounding.");
    Some(Remark {
        arithmetic: [formula].into_iter().chain(sharpest(&suspect)).chain(sharpest(&others)).collect(),
        assumptions: vec!["every row uses one test set, in which few cases belong to neither group".into()],
        cells: places(suspect.iter().flat_map(|row| row.breakdown.groups.iter().copied())),
        compared_with: places(suspect.iter().chain(&others).map(|row| row.overall)),
        ..remarks.remark(RULE, sentence)
    })
}

fn steadiness(rows: &[Implied], remarks: &mut TableRemarks) {
    let Some(highest) = rows.iter().max_by(|left, right| left.share.low.total_cmp(&right.share.low)) else { return };
    let Some(lowest) = rows.iter().min_by(|left, right| left.share.high.total_cmp(&right.share.high)) else { return };
    let group = rows[0].breakdown.groups[0].group();
    let common = Interval { low: highest.share.low, high: lowest.share.high };
    let note = if lowest.share.is_below(highest.share) {
        let range = span(Interval { low: common.high, high: common.low });
        let sentence = format!(
            "The {group} share that Overall implies varies at least from {range}. Cases in no group, or that lack the structure, can do that."
        );
        Remark { arithmetic: vec![lowest.arithmetic(), highest.arithmetic()], ..remarks.remark(RULE, sentence) }
    } else {
        let sentence = format!(
            "Overall implies a steady {group} share of about {:.2} ({}). Compare it with the test set's description.",
            common.middle(),
            span(common)
        );
        Remark { arithmetic: vec![highest.arithmetic()], ..remarks.remark(RULE, sentence) }
    };
    remarks.notes.push(note);
    if rows.len() > 1 {
        remarks.pass(RULE, format!("The larger group does not flip among {}.", counted(rows.len(), "overall value")));
    }
}

/// Least squares by the normal equations. `None` when the rows do not settle the answer.
fn least_squares(design: &Array2<f64>, targets: &Array1<f64>) -> Option<Array1<f64>> {
    let (normal, mut solution) = (design.t().dot(design), DVector::from_vec(design.t().dot(targets).to_vec()));
    let factor = DMatrix::from_fn(solution.len(), solution.len(), |row, column| normal[[row, column]]).cholesky();
    factor
        .filter(|factor| factor.l_dirty().diagonal().iter().all(|pivot| pivot * pivot > 1e-7))?
        .solve_mut(&mut solution);
    Some(solution.iter().copied().collect())
}

/// With three or more groups no single row gives the shares, but all rows together do.
fn fitted_shares(rows: &[&Breakdown], remarks: &TableRemarks) -> Option<Remark> {
    let rows: Vec<_> =
        rows.iter().filter(|row| row.metric.is_share).filter_map(|row| Some((row.overall?, &row.groups))).collect();
    let (example, groups) = *rows.first()?;
    let last = groups.len() - 1;
    if rows.len() <= groups.len() || groups.len() > MAX_FITTED_GROUPS {
        return None;
    }
    let design = Array2::from_shape_fn((rows.len(), last), |(row, at)| {
        rows[row].1[at].value.exact - rows[row].1[last].value.exact
    });
    let targets = rows.iter().map(|(overall, groups)| overall.value.exact - groups[last].value.exact).collect();
    let shares = least_squares(&design, &targets)?;
    let miss = (design.dot(&shares) - targets).fold(0.0, |most: f64, miss| most.max(miss.abs()));
    let shares: Vec<_> = shares.iter().copied().chain([1.0 - shares.sum()]).collect();
    let named = listed(groups.iter().zip(&shares).map(|(group, share)| format!("{} {share:.2}", group.group())));
    let rounding = example.value.range.high - example.value.range.low;
    let fit = if miss <= rounding {
        "within rounding".into()
    } else {
        format!("to within {}", example.value.format(miss, 0))
    };
    let sentence = format!(
        "The shares that fit best are {named}. They give each of {} {fit}.",
        counted(rows.len(), "overall value")
    );
    shares.iter().all(|share| *share > -0.005).then(|| remarks.remark(RULE, sentence))
}

/// `blocks_share_cases` is false when the blocks are different data sets.
pub(in crate::check) fn check(
    breakdowns: &[Breakdown],
    standings: &[Standing],
    blocks_share_cases: bool,
    remarks: &mut TableRemarks,
) {
    let having = |wanted| breakdowns.iter().zip(standings).filter(move |(_, it)| **it == wanted).map(|(it, _)| it);
    let left_out: HashSet<_> = having(Standing::OutOfRange).map(|row| (row.series, row.attribute)).collect();
    let is_whole = |row: &&Breakdown| !row.lacks_a_group && (row.ungrouped.is_none() || row.sizes.is_some());
    let usable =
        having(Standing::InRange).filter(is_whole).filter(|row| !left_out.contains(&(row.series, row.attribute)));
    let test_sets = gather(usable, |row| {
        let groups: Vec<_> = row.groups.iter().map(|group| &group.score.subject.cases).collect();
        (row.attribute, groups, (!blocks_share_cases).then_some(&row.series.block))
    });
    let (mut flipped, mut said_something) = (false, having(Standing::ExplainedBySizes).next().is_some());
    for rows in test_sets {
        if rows[0].groups.len() > 2 {
            let note = fitted_shares(&rows, remarks).filter(|_| rows[0].sizes.is_none());
            said_something |= note.is_some();
            remarks.notes.extend(note);
            continue;
        }
        let rows: Vec<_> = rows.into_iter().filter_map(Implied::new).collect();
        if rows.is_empty() {
            continue;
        }
        said_something = true;
        match flip(&rows, remarks) {
            Some(second) if flipped => remarks.notes.push(second),
            Some(finding) => {
                flipped = true;
                remarks.findings.push(finding);
            }
            None if rows[0].breakdown.sizes.is_none() => steadiness(&rows, remarks),
            None => {}
        }
    }
    if !said_something {
        remarks.skip(RULE, "The overall means do not settle the groups' shares of the cases.");
    }
}
