//! The sentences that say what was analysed, and how.

use super::numbers::count;
use crate::cases::PatientSource;
use crate::fairness::MIN_PATIENTS;
use crate::fairness::results::Overview;
use crate::fairness::sharing::MIN_SHARED_PATIENTS;
use crate::metrics::{EmptyMaskRule, Hd95Variant, Metric, Unit};
use crate::study::FailedCase;
use crate::text::listed;

pub fn cohort(overview: &Overview) -> String {
    let (cases, patients) = (count(overview.cases, "case"), count(overview.patients, "patient"));
    match &overview.options.patient {
        PatientSource::Column(_) if overview.shareable => format!("{cases} from {patients}, told apart by a column."),
        PatientSource::Prefix => {
            format!("{cases} from {patients}, told apart by the case ids without their last number.")
        }
        PatientSource::Column(name) => format!("{cases} from {patients}, told apart by the column “{name}”."),
        PatientSource::Ids => {
            format!("{cases} from {patients}, told apart by the case ids without eye, visit or slice.")
        }
        PatientSource::Auto | PatientSource::None if overview.cases == 1 => format!("{cases}."),
        PatientSource::Auto | PatientSource::None => format!("{cases}, each taken as a different patient."),
    }
}

/// How many cases could not be scored as they were given.
pub(super) fn failures(overview: &Overview) -> Vec<String> {
    let mut sentences = Vec::new();
    if overview.cases_left_out > 0 {
        let cases = count(overview.cases_left_out, "more case");
        sentences.push(format!("Left out for every method: {cases} that could not be scored."));
    }
    if overview.cases_scored_as_missed > 0 {
        let cases = count(overview.cases_scored_as_missed, "case");
        sentences.push(format!("Scored as missed: {cases} with a missing or unreadable prediction."));
    }
    sentences
}

pub(super) fn preface(overview: &Overview) -> Vec<String> {
    let mut sentences = Vec::new();
    if overview.synthetic {
        sentences.push("These scores come from a synthetic example, not from patients.".into());
    }
    sentences.push(cohort(overview));
    sentences.extend(failures(overview));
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
        format!("{outcome}: {}. {}.", case.id, case.cause.trim_end_matches('.'))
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

fn holds(overview: &Overview, wanted: impl Fn(Metric) -> bool) -> bool {
    overview.summary.iter().flat_map(|row| &row.metrics).any(|of| wanted(of.metric))
}

/// Empty if the scores hold no HD95.
pub(super) fn hd95_name(overview: &Overview) -> &'static str {
    if !holds(overview, |metric| metric == Metric::Hd95) {
        ""
    } else if overview.hd95_unstated {
        "variant not stated"
    } else {
        overview.options.hd95_in_force().name()
    }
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
    let [has_distances, has_hd95, has_shares] =
        [Metric::is_distance, |metric| metric == Metric::Hd95, Metric::higher_is_better]
            .map(|wanted| holds(overview, wanted));
    let when = |holds: bool, text: String| if holds { text } else { String::new() };
    let empty_masks = match options.empty_masks {
        EmptyMaskRule::Penalise => format!(
            "A missed or invented structure has overlap 0{}; a structure in neither mask is counted and left out of the means.",
            when(has_distances, " and the worst distance (the image's diagonal, where it is known)".into())
        ),
        EmptyMaskRule::Fairseg => format!(
            "Empty masks follow FairSeg's script: an invented structure has Dice and IoU 1, and a missed or absent one 0.{}",
            when(has_hd95, " All three have HD95 0.".into())
        ),
    };
    let mut paragraph = format!(
        "Scores were analysed with segfair {}: {}{}{} {empty_masks} A group's score is the mean over its cases, and the \
         overall score includes cases in no group.{}",
        overview.segfair_version,
        cohort(overview),
        when(has_distances, format!(" Distances are in {unit}.")),
        when(has_hd95, format!(" HD95 is {hd95}.")),
        when(
            has_shares,
            format!(
                " The equity-scaled (ES) score is the overall score divided by 1 plus {}.",
                options.equity.penalty_in_words()
            )
        ),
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
        paragraph += &when(
            overview.methods.len() > 1,
            " Methods were compared on the same patients. The interval for the change in a gap bounds the contrasts \
             between every pair of groups under one method and every pair under the other."
                .into(),
        );
    }
    paragraph += &when(
        !options.adjust.is_empty(),
        format!(
            " Adjusted means come from a linear regression of the score on the group and {}, with natural cubic splines \
             of four knots for numbers (size on a log scale) and indicators for categories. They are predictions \
             averaged over the cohort, with errors that leave out one patient at a time (CR3).",
            listed(&options.adjust)
        ),
    );
    paragraph += &when(
        options.weak_spots,
        format!(
            " Weak spots were searched for among all groups and intersections of two with at least {MIN_PATIENTS} \
             patients, and corrected for the whole search by permuting patients."
        ),
    );
    paragraph + &when(!options.criteria.is_empty(), " A criterion passes when every interval that it bears on wholly meets it, and fails when one wholly misses it.".into())
}
