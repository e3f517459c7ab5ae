//! Counting to five patients means nothing while the rows may be slices of fewer.

use super::small_groups::MIN_SHARED_PATIENTS;
use crate::cases::groups::Grouping;
use crate::cases::roles::{ColumnRole, is_plain_value};
use crate::cases::words::words;
use crate::cases::{Attribute, PatientSource, Patients};
use crate::problem::{Problem, Remedy};
use crate::study::Study;

/// The question to ask, if the way that patients were found leaves a doubt. `grouped` names the columns to be shown.
pub fn doubt(study: &Study, patients: &Patients, grouped: &[&String]) -> Option<Problem> {
    // A column that is named as the patient's settles it.
    if matches!(patients.source, PatientSource::Column(_)) {
        return None;
    }
    let is_each_alone = patients.source == PatientSource::None;
    let may_name_patients = |column: &&Attribute| match ColumnRole::of(column) {
        // Many patients are seen on one day.
        ColumnRole::Identifier => {
            !words(&column.name).iter().any(|word| word == "date")
                && patients.share_a_value(column.cells.iter().map(String::as_str))
        }
        ColumnRole::Unfamiliar => is_each_alone && grouped.contains(&&column.name) && has_unexplained_groups(column),
        ColumnRole::Familiar | ColumnRole::Result => false,
    };
    let options: Vec<String> =
        study.attributes.iter().filter(may_name_patients).map(|column| column.name.clone()).collect();
    let counts_slices = |column: &Attribute| {
        matches!(
            words(&column.name).concat().as_str(),
            "slice" | "sliceindex" | "sliceidx" | "slicenumber" | "frame" | "z" | "instancenumber"
        )
    };
    let evidence = match options.first() {
        Some(column) => format!("several cases share each value of {column:?}"),
        None if is_each_alone && study.attributes.iter().any(counts_slices) => "a column counts slices".into(),
        None if patients.may_be_slices(&study.case_ids) => "the case ids look like those of slices".into(),
        None => return None,
    };
    let cause = format!(
        "{evidence}, so the cases may come from a few patients. A shareable report needs to know, since it shows no \
         mean of fewer than {MIN_SHARED_PATIENTS}"
    );
    Some(Problem::new(cause).with_remedy(Remedy::Patient { options }))
}

/// Whether a group that is large enough to be shown could be one patient, as far as its name tells.
fn has_unexplained_groups(column: &Attribute) -> bool {
    let grouping = Grouping::new(column, None);
    let is_flag = grouping.labels == ["0", "1"];
    let mut shown =
        grouping.labels.iter().zip(grouping.members()).filter(|(_, cases)| cases.len() >= MIN_SHARED_PATIENTS);
    grouping.bin_edges.is_none() && !is_flag && shown.any(|(label, _)| !is_plain_value(label))
}
