//! The sentences of a report.

use super::numbers::{self, count};
use crate::fairness::results::{
    Breakdown, DisparityTest, GapStory, GroupDifference, GroupedScores, MethodChange, Overview, Verdict,
};
use crate::fairness::{EmptyMaskRule, Hd95Variant, MIN_PATIENTS, MIN_SHARED_PATIENTS, Metric, PatientSource};
use crate::scores::{FailedCase, Unit};
use crate::text::listed;

pub fn cohort(overview: &Overview) -> String {
    let (cases, patients) = (count(overview.cases, "case"), count(overview.patients, "patient"));
    match &overview.options.patient {
        PatientSource::Column(name) => format!("{cases} from {patients}, told apart by the column “{name}”."),
        PatientSource::Ids => {
            format!("{cases} from {patients}, told apart by the case ids without eye, visit or slice.")
        }
        PatientSource::Auto | PatientSource::None if overview.cases == 1 => format!("{cases}."),
        PatientSource::Auto | PatientSource::None => format!("{cases}, each taken as a different patient."),
    }
}

pub(super) fn preface(overview: &Overview) -> Vec<String> {
    let mut sentences = Vec::new();
    if overview.synthetic {
        sentences.push("These scores come from a synthetic example, not from patients.".into());
    }
    sentences.push(cohort(overview));
    if overview.cases_left_out > 0 {
        let cases = count(overview.cases_left_out, "more case");
        sentences.push(format!("Left out for every method: {cases} that could not be scored."));
    }
    if overview.cases_scored_as_missed > 0 {
        let cases = count(overview.cases_scored_as_missed, "case");
        sentences.push(format!("Scored as missed: {cases} with a missing or unreadable prediction."));
    }
    if overview.shareable {
        if overview.note_count > 0 {
            let notes = count(overview.note_count, "note");
            sentences.push(format!("Not shown, since they may name files: {notes} on how the inputs were read."));
        }
        sentences.push(format!(
            "This report is made to be shared. A group or structure of fewer than {MIN_SHARED_PATIENTS} patients is \
             withheld, or merged with as many others as it takes to keep it from being worked out. Gaps and \
             equity-scaled scores are over the groups as shown."
        ));
    }
    sentences
}

/// Each failed case and note. These name cases and files.
pub fn particulars(failed_cases: &[FailedCase], notes: &[String]) -> Vec<String> {
    let failures = failed_cases.iter().map(|case| {
        let outcome = if case.scored_as_missed { "Scored as missed" } else { "Left out" };
        format!("{outcome}: {}. {}", case.id, case.cause)
    });
    failures.chain(notes.iter().map(|note| format!("Note: {note}"))).collect()
}

/// One line, for under a table.
pub(super) fn conventions(overview: &Overview, metrics: &[Metric], with_equity: bool) -> String {
    let options = &overview.options;
    let mut parts = Vec::new();
    if with_equity && metrics.iter().any(|metric| metric.higher_is_better()) {
        parts.push(format!("ES = overall / (1 + {}).", options.equity.penalty_in_words()));
    }
    parts.push(match options.empty_masks {
        EmptyMaskRule::Penalise => {
            "Missed and invented structures get the worst score; absent ones are left out.".into()
        }
        EmptyMaskRule::Fairseg => "Empty masks as in FairSeg's script, where a failure can improve a mean.".into(),
    });
    if metrics.contains(&Metric::Hd95) {
        parts.push(format!("HD95: {}.", hd95_name(overview)));
    }
    if let (true, Some(tolerance)) = (metrics.contains(&Metric::Nsd), overview.nsd_tolerance) {
        parts.push(format!("NSD within {tolerance} {}.", overview.unit.map_or("units", Unit::name)));
    }
    parts.join(" ")
}

pub(super) fn hd95_name(overview: &Overview) -> &'static str {
    if overview.hd95_unstated { "variant not stated" } else { overview.options.hd95_in_force().name() }
}

pub fn methods_paragraph(overview: &Overview) -> String {
    let options = &overview.options;
    let hd95 = match options.hd95_in_force() {
        _ if overview.hd95_unstated => "taken from another tool's table, which does not state the variant",
        Hd95Variant::Max => "the larger of the two directed 95th percentiles of boundary distance",
        Hd95Variant::Pooled => "the 95th percentile of the boundary distances in both directions together",
        Hd95Variant::Surfel => "the 95th percentile of distance between surface elements, weighted by their size",
    };
    let unit = match overview.unit {
        Some(Unit::Px) => "pixels",
        Some(Unit::Mm) => "millimetres",
        None => "a unit that their source does not state",
    };
    let empty_masks = match options.empty_masks {
        EmptyMaskRule::Penalise => {
            "A missed or invented structure has overlap 0 and the worst distance (the image's diagonal, where it is \
             known); a structure in neither mask is counted and left out of the means."
        }
        EmptyMaskRule::Fairseg => {
            "Empty masks follow FairSeg's script: an invented structure has Dice and IoU 1, a missed or absent one 0, \
             and all three have HD95 0."
        }
    };
    let mut paragraph = format!(
        "Scores were analysed with segfair {}: {} Distances are in {unit}, and HD95 is {hd95}. {empty_masks} A group's \
         score is the mean over its cases, and the overall score includes cases in no group. The equity-scaled (ES) \
         score is the overall score divided by 1 plus {}.",
        overview.segfair_version,
        cohort(overview),
        options.equity.penalty_in_words(),
    );
    if options.resamples > 0 {
        paragraph += &format!(
            " Intervals are 95% bootstrap-t intervals from {} Poisson resamples of patients (seed {}), with \
             cluster-robust standard errors. Intervals for gaps and ES scores are projected from the joint errors of \
             the group means, so they also hold when the groups are level. Groups were compared by the largest \
             studentised difference between two of them: corrected for skew in as many permutations of whole patients, \
             or in the bootstrap resamples where an attribute varies within patients. P-values are corrected over methods, \
             structures and metrics by Westfall and Young's step-down procedure, and over attributes by Bonferroni's. \
             A gap is reported when the corrected p-value is at most 0.05 and a simultaneous interval excludes zero. \
             Groups of fewer than {MIN_PATIENTS} patients get no interval and are not tested.",
            options.resamples, options.seed,
        );
    }
    paragraph
}

/// `cup Dice`, or `Dice of label 3`.
fn subject(structure: &str, metric: Metric) -> String {
    if structure.parse::<i64>().is_ok() {
        format!("{} of label {structure}", metric.label())
    } else {
        format!("{structure} {}", metric.label())
    }
}

fn amount(overview: &Overview, metric: Metric, value: f64) -> String {
    let unit = overview.unit.filter(|_| metric.is_distance()).map(|unit| format!(" {}", unit.name()));
    numbers::value(metric, value) + &unit.unwrap_or_default()
}

fn test_of(scores: &GroupedScores) -> Option<DisparityTest> {
    scores.disparity.as_ref()?.test
}

/// The pair of groups that is surest to differ, and the least that it differs by.
fn clearest_pair(scores: &GroupedScores) -> Option<(&GroupDifference, f64)> {
    let differences = scores.disparity.as_ref()?.differences.iter();
    let sure = differences.filter_map(|pair| pair.simultaneous.map(|limits| (pair, limits.low.max(-limits.high))));
    sure.max_by(|a, b| a.1.total_cmp(&b.1))
}

/// One plain sentence on an attribute. `None` before resampling.
pub fn verdict(overview: &Overview, breakdown: &Breakdown) -> Option<String> {
    let attribute = &breakdown.attribute;
    if breakdown.scores.iter().all(|scores| scores.disparity.is_none()) {
        return Some(format!("There is nothing to compare: {attribute} has fewer than two groups with scores."));
    }
    let tested: Vec<_> = breakdown.scores.iter().filter_map(|scores| Some((scores, test_of(scores)?))).collect();
    let with_verdict = |verdict| tested.iter().filter(move |(_, test)| test.verdict == verdict);
    let in_method = |scores: &GroupedScores| match overview.methods.len() {
        1 => String::new(),
        _ => format!(" with {}", scores.method),
    };
    // The sentence speaks of the first metric that has something to say, since metrics do not share a scale.
    let strongest = |verdict| {
        let metric = overview.options.metrics.iter().find(|&&m| with_verdict(verdict).any(|(s, _)| s.metric == m))?;
        let found = with_verdict(verdict).filter(|(scores, _)| scores.metric == *metric);
        let with_pair = found.filter_map(|&(scores, test)| Some((scores, test, clearest_pair(scores)?)));
        with_pair.max_by(|a, b| a.2.1.total_cmp(&b.2.1))
    };

    if let Some((scores, test, (pair, _))) = strongest(Verdict::Gap).or_else(|| strongest(Verdict::Unconfirmed)) {
        let (metric, difference, limits) = (scores.metric, pair.difference.value, pair.simultaneous?);
        let [mut worse, mut better] = [pair.first, pair.second].map(|group| &scores.groups[group as usize].group);
        if metric.merit(difference) > 0.0 {
            std::mem::swap(&mut worse, &mut better);
        }
        let figures = format!(
            "by {}{} (95% interval {}, corrected p {})",
            amount(overview, metric, difference.abs()),
            in_method(scores),
            numbers::interval(metric, if difference < 0.0 { limits.negated() } else { limits }),
            numbers::p_value(test.adjusted_p?),
        );
        let subject = subject(&scores.structure, metric);
        let small = too_small(scores);
        return Some(if test.verdict == Verdict::Gap {
            let (gaps, all) = (with_verdict(Verdict::Gap).count(), tested.len());
            let tally = if all > 1 { format!("; a gap shows in {gaps} of {all} comparisons") } else { String::new() };
            format!(
                "There is a gap by {attribute}: {subject} is worse for “{worse}” than for “{better}” {figures}{tally}{small}."
            )
        } else {
            format!(
                "No verdict on {attribute}: {subject} may be worse for “{worse}” than for “{better}” {figures}, but \
                 the interval includes zero{small}."
            )
        });
    }

    let metric = tested.first()?.0.metric;
    let of_metric = || tested.iter().filter(|(scores, _)| scores.metric == metric);
    let thin = |test: &DisparityTest| (test.verdict == Verdict::TooFewCases, test.detectable_gap.unwrap_or(f64::MAX));
    let &(scores, test) =
        of_metric().max_by(|a, b| thin(&a.1).partial_cmp(&thin(&b.1)).unwrap_or(std::cmp::Ordering::Equal))?;
    let detectable = test.detectable_gap.map(|gap| amount(overview, metric, gap));
    if test.verdict == Verdict::NoneFound {
        return Some(format!(
            "No gap found by {attribute}: these data would probably have shown a {} gap of {} or more.",
            metric.label(),
            detectable?
        ));
    }
    let smallest = detectable.map(|gap| match (test.p, too_small(scores).is_empty()) {
        (None, _) => format!(": even at best, the smallest gap these data could detect is about {gap}"),
        (_, true) => format!(": none was found, but the smallest gap these data could detect is about {gap}"),
        (_, false) => {
            format!(": none was found among the larger groups, where the smallest detectable gap is about {gap}")
        }
    });
    Some(format!(
        "Too few cases to tell whether {}{} has a gap by {attribute}{}{}.",
        subject(&scores.structure, metric),
        in_method(scores),
        smallest.unwrap_or_default(),
        too_small(scores),
    ))
}

/// A clause on the groups that were not tested, or nothing.
fn too_small(scores: &GroupedScores) -> String {
    const MAX_NAMED: usize = 3;
    let small: Vec<String> = (scores.groups.iter())
        .filter(|group| group.mean.is_some_and(|mean| mean.interval.is_none()))
        .map(|group| format!("“{}” ({})", group.group, count(group.patients, "patient")))
        .collect();
    match small.len() {
        0 => String::new(),
        1 => format!("; {} is too small to judge", small[0]),
        2..=MAX_NAMED => format!("; {} are too small to judge", listed(&small)),
        many => format!("; {many} groups are too small to judge"),
    }
}

pub(super) fn story(story: GapStory) -> &'static str {
    match story {
        GapStory::WorstImproved => "narrowed as the worst group got better",
        GapStory::BestWorsened => "narrowed as the best group got worse",
        GapStory::WorstImprovedAndBestWorsened => "narrowed as the worst group got better and the best got worse",
        GapStory::Narrowed => "narrowed, for no clear cause",
        GapStory::Widened => "widened",
        GapStory::NoClearChange => "no clear change",
        GapStory::TooFewCases => "too few cases to tell",
    }
}

/// One sentence for each method that clearly moved a gap in the first metric.
pub(super) fn moved_gaps(overview: &Overview, breakdown: &Breakdown) -> Vec<String> {
    use GapStory::{BestWorsened, Narrowed, Widened, WorstImproved, WorstImprovedAndBestWorsened};
    let metric = overview.options.metrics[0];
    let clause = |method: &String, told: GapStory| {
        let changes = breakdown.method_changes.iter().filter(|of| of.method == *method && of.metric == metric);
        let figure = |of: &MethodChange| {
            let gap = of.gap.filter(|gap| gap.story == Some(told))?;
            Some(format!("{} {}", of.structure, numbers::signed(metric, gap.change.value)))
        };
        let figures: Vec<String> = changes.filter_map(figure).collect();
        (!figures.is_empty()).then(|| format!("{} ({})", story(told), figures.join(", ")))
    };
    let sentence = |method: &String| {
        let moves = [WorstImproved, BestWorsened, WorstImprovedAndBestWorsened, Narrowed, Widened];
        let clauses: Vec<String> = moves.into_iter().filter_map(|told| clause(method, told)).collect();
        let baseline = overview.options.baseline.as_ref().filter(|_| !clauses.is_empty())?;
        Some(format!("From {baseline} to {method}, the {} gap {}.", metric.label(), clauses.join("; it ")))
    };
    overview.methods.iter().filter_map(sentence).collect()
}
