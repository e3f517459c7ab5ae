//! Group statistics from scores and attributes that are in memory. They are read as the same tables in files would be.

use std::collections::BTreeMap;

use crate::cases::join::join;
use crate::cases::merge;
use crate::fairness::{Analyser, AnalysisOptions};
use crate::formats::table::Table;
use crate::intake::MissingRule;
use crate::problem::{Problem, Remedy};
use crate::report::AnalysisReport;
use crate::scoring::arrays::StructureScore;
use crate::scoring::{AddedCase, Collection};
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
    let mut collection = Collection::default();
    for CaseScores { id, method, structures } in scores.iter().cloned() {
        collection.add(AddedCase {
            id,
            method,
            structures: structures.into_iter().collect(),
            attributes: Vec::new(),
        })?;
    }
    let case_rows = attributes.iter().map(|case| [vec![("id".into(), case.id.clone())], case.values.clone()].concat());
    let study = with_attributes(collection.study(None).map_err(without_remedy)?, case_rows.collect())?;
    Ok(Analyser::new(&study, options)?.analyse().into())
}

/// For a caller that has no option by which to apply one.
fn without_remedy(problem: Problem) -> Problem {
    problem.with_remedy(None)
}

/// `scores` has the per-case table's columns, and `attributes` has an `id` and any others.
pub fn study_of_records(scores: Vec<Record>, attributes: Vec<Record>) -> Result<Study, Problem> {
    with_attributes(study_of_table(&table_of(scores), None).map_err(without_remedy)?, attributes)
}

/// The only remedy that it offers is to decide `missing`.
pub(crate) fn study_of_table(scores: &Table, missing: Option<MissingRule>) -> Result<Study, Problem> {
    let missing_as_zero = missing.map(|rule| rule == MissingRule::Zero);
    let options = PoolOptions { distinct_structures: true, missing_as_zero, ..PoolOptions::default() };
    let pooled = pool(vec![Sheet::read("the scores", scores)?], &[], &options, true).outcome;
    let only_missing =
        |problem: Problem| Problem { remedy: problem.remedy.filter(|of| *of == Remedy::Missing), ..problem };
    let study = pooled.map_err(only_missing)?.study;
    Ok(Study { given_names: [&study.methods[..], &study.structures].concat(), ..study })
}

pub fn with_attributes(study: Study, attributes: Vec<Record>) -> Result<Study, Problem> {
    if attributes.is_empty() {
        return Ok(study);
    }
    with_case_table(study, &table_of(attributes), Some("id"))
        .map_err(|problem| without_remedy(problem).in_file("the attributes"))
}

/// The caller adds the table's name to a problem.
pub fn with_case_table(mut study: Study, table: &Table, id_column: Option<&str>) -> Result<Study, Problem> {
    let joined = join(table, &study.case_ids, id_column)?;
    merge(&mut study.attributes, joined.attributes, &study.case_ids)?;
    study.notes.extend(joined.notes);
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
