//! Group statistics from scores and attributes that are in memory. They are read as the same tables in files would be.

use std::collections::BTreeMap;

use crate::cases::join::join;
use crate::cases::merge;
use crate::fairness::{Analyser, AnalysisOptions};
use crate::formats::table::Table;
use crate::metrics::Measure;
use crate::problem::Problem;
use crate::report::AnalysisReport;
use crate::scoring::arrays::StructureScore;
use crate::study::{PoolOptions, Sheet, Study, pool};

/// What [`score`](crate::score) gave for one case and one method.
#[derive(Clone, Debug, PartialEq)]
pub struct CaseScores {
    pub id: String,
    pub method: String,
    pub structures: BTreeMap<String, StructureScore>,
}

/// One case's row of the case table.
#[derive(Clone, Debug, PartialEq)]
pub struct CaseAttributes {
    pub id: String,
    /// Each column's name and value, such as `("sex", "F")` or `("age", "61")`.
    pub values: Vec<(String, String)>,
}

/// The names and values of one row.
pub type Record = Vec<(String, String)>;

pub fn analyse(
    scores: &[CaseScores],
    attributes: &[CaseAttributes],
    options: &AnalysisOptions,
) -> Result<AnalysisReport, Problem> {
    let score_rows = scores.iter().flat_map(|case| {
        case.structures.iter().map(|(structure, score)| {
            let tolerance = score.nsd_tolerance.to_string();
            let keys = [
                ("id", case.id.as_str()),
                ("method", &case.method),
                ("structure", structure),
                ("status", score.status.name()),
                ("unit", score.unit.name()),
                ("nsd_tolerance", &tolerance),
            ];
            let value = |measure: Measure| Some((measure.name().into(), measure.of(&score.measures)?.to_string()));
            keys.into_iter()
                .map(|(name, cell)| (name.into(), cell.into()))
                .chain(Measure::ALL.into_iter().filter_map(value))
                .collect()
        })
    });
    let case_rows = attributes.iter().map(|case| [vec![("id".into(), case.id.clone())], case.values.clone()].concat());
    let study = study_of_records(score_rows.collect(), case_rows.collect())?;
    Ok(Analyser::new(&study, options)?.analyse().into())
}

/// `scores` has the per-case table's columns, and `attributes` has an `id` and any others.
pub fn study_of_records(scores: Vec<Record>, attributes: Vec<Record>) -> Result<Study, Problem> {
    let sheet = Sheet::read("the scores", &table_of(scores))?;
    let options = PoolOptions { distinct_structures: true, ..PoolOptions::default() };
    // No remedy is an option that the caller has.
    let study = pool(vec![sheet], &[], &options, true).outcome.map_err(|problem| problem.with_remedy(None))?.study;
    with_attributes(Study { given_names: [&study.methods[..], &study.structures].concat(), ..study }, attributes)
}

pub fn with_attributes(mut study: Study, attributes: Vec<Record>) -> Result<Study, Problem> {
    if !attributes.is_empty() {
        let of_attributes = |problem: Problem| problem.with_remedy(None).in_file("the attributes");
        let joined =
            join(&table_of(attributes), &study.case_ids, Some("id")).map_err(|error| of_attributes(error.into()))?;
        merge(&mut study.attributes, joined.attributes, &study.case_ids).map_err(of_attributes)?;
        study.notes.extend(joined.notes);
    }
    Ok(study)
}

fn table_of(records: Vec<Record>) -> Table {
    let mut header: Vec<String> = Vec::new();
    for (name, _) in records.iter().flatten() {
        if !header.contains(name) {
            header.push(name.clone());
        }
    }
    let row = |record: Record| {
        header
            .iter()
            .map(|name| record.iter().find(|(own, _)| own == name).map_or("", |(_, cell)| cell.trim()))
            .collect()
    };
    Table { rows: records.into_iter().map(row).collect(), header }
}
