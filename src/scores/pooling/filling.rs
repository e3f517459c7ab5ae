//! Lays the rows out as one score for each method, case and structure, so that no failure drops out of a mean.

use std::collections::BTreeSet;

use super::placing::{Placed, site_name};
use super::{PoolError, PoolOptions};
use crate::scores::columns::{Kind, MEASURES};
use crate::scores::sheet::{Row, Sheet};
use crate::scores::{Attribute, CaseScore, FailedCase, Measures, Status, Study};

/// The row, if there is one, of each method, case and structure.
struct Slots<'a> {
    placed: Vec<Option<&'a Placed<'a>>>,
    methods: usize,
    cases: usize,
    structures: usize,
}

impl<'a> Slots<'a> {
    fn new(sheets: &[Sheet], placed: &'a [Placed<'a>], study: &Study) -> Result<Self, PoolError> {
        let (methods, cases, structures) = (study.methods.len(), study.case_ids.len(), study.structures.len());
        let mut slots = Self { placed: vec![None; methods * cases * structures], methods, cases, structures };
        for second in placed {
            let index = slots.index(second.method, second.case, second.structure);
            if let Some(first) = slots.placed[index].replace(second) {
                let (id, method) = (second.row.id.into(), study.methods[second.method].clone());
                let [first_path, path] = [first, second].map(|of| sheets[of.sheet].path.into());
                return Err(match first.sheet == second.sheet {
                    true => PoolError::RepeatedRow { path, id, method, structure: second.row.structure.clone() },
                    false => PoolError::RepeatedCase { first: first_path, second: path, id, method },
                });
            }
        }
        Ok(slots)
    }

    fn index(&self, method: usize, case: usize, structure: usize) -> usize {
        (method * self.cases + case) * self.structures + structure
    }

    fn row(&self, method: usize, case: usize, structure: usize) -> Option<&'a Row<'a>> {
        self.placed[self.index(method, case, structure)].map(|placed| placed.row)
    }

    fn rows_at(&self, case: usize, structure: usize) -> impl Iterator<Item = &'a Row<'a>> {
        (0..self.methods).filter_map(move |method| self.row(method, case, structure))
    }

    /// Whether the method has no score for a structure that another's row shows to be there.
    fn is_lacking(&self, method: usize, case: usize, structure: usize) -> bool {
        let mut rows = self.rows_at(case, structure);
        match self.row(method, case, structure) {
            None => rows.any(|row| row.in_truth || matches!(row.status, Status::Ok | Status::Missed)),
            Some(own) => own.status == Status::Absent && rows.any(|row| row.in_truth),
        }
    }

    fn score(&self, method: usize, case: usize, structure: usize) -> (Status, Measures) {
        if self.is_lacking(method, case, structure) {
            let Measures { truth_size, truth_vertical_cdr, truth_area_cdr, .. } =
                self.rows_at(case, structure).find(|row| row.in_truth).map(|row| row.measures).unwrap_or_default();
            return (
                Status::Missed,
                Measures { truth_size, truth_vertical_cdr, truth_area_cdr, ..Measures::default() },
            );
        }
        let truth_is_empty = || self.rows_at(case, structure).any(|row| row.status == Status::Absent);
        match self.row(method, case, structure) {
            Some(row) if row.status == Status::Missed && !row.in_truth && truth_is_empty() => {
                (Status::Invented, row.measures)
            }
            Some(row) => (row.status, row.measures),
            None => (Status::Absent, Measures::default()),
        }
    }

    /// The table that scores the case for the first method.
    fn sheet(&self, case: usize) -> Option<usize> {
        (0..self.structures).find_map(|structure| Some(self.placed[self.index(0, case, structure)]?.sheet))
    }
}

pub(super) fn fill(
    sheets: &[Sheet],
    placed: &[Placed],
    options: &PoolOptions,
    study: &mut Study,
) -> Result<(), PoolError> {
    let slots = Slots::new(sheets, placed, study)?;
    let kept = sort_out(&slots, options.missing_as_zero, study);
    if kept.is_empty() {
        return Err(PoolError::NoCommonCase(study.methods.clone()));
    }
    study.scores.reserve_exact(slots.methods * kept.len() * slots.structures);
    for method in 0..slots.methods {
        for (index, &case) in kept.iter().enumerate() {
            for structure in 0..slots.structures {
                let (status, measures) = slots.score(method, case, structure);
                let [method, case, structure] = [method, index, structure].map(|number| number as u32);
                study.scores.push(CaseScore { method, case, structure, status, measures });
            }
        }
    }
    penalise_failures(study);
    let keep = |all: &mut Vec<String>| *all = kept.iter().map(|&case| std::mem::take(&mut all[case])).collect();
    keep(&mut study.case_ids);
    study.attributes.iter_mut().for_each(|attribute| keep(&mut attribute.cells));
    add_sites(sheets, &Vec::from_iter(kept.iter().map(|&case| slots.sheet(case))), study);
    Ok(())
}

/// Lists the cases that some method lacks as failed, and gives the cases to keep.
fn sort_out(slots: &Slots, scored_as_missed: bool, study: &mut Study) -> Vec<usize> {
    let mut kept = Vec::new();
    for case in 0..slots.cases {
        let before = study.failed_cases.len();
        for (method, name) in study.methods.iter().enumerate() {
            if let Some(structure) = (0..slots.structures).find(|&structure| slots.is_lacking(method, case, structure))
            {
                study.failed_cases.push(FailedCase {
                    id: study.case_ids[case].clone(),
                    method: Some(name.clone()),
                    cause: format!("No table gives {name} a score for its {}.", study.structures[structure]),
                    scored_as_missed,
                });
            }
        }
        if study.failed_cases.len() == before || scored_as_missed {
            kept.push(case);
        }
    }
    kept
}

/// Cases from several tables gain a `site`, unless they have one.
fn add_sites(sheets: &[Sheet], sheet_of_case: &[Option<usize>], study: &mut Study) {
    let distinct: BTreeSet<usize> = sheet_of_case.iter().flatten().copied().collect();
    if distinct.len() > 1 && !study.attributes.iter().any(|attribute| attribute.name.eq_ignore_ascii_case("site")) {
        let cells = sheet_of_case.iter().map(|sheet| sheet.map(site_name).unwrap_or_default()).collect();
        study.attributes.push(Attribute { name: "site".into(), cells });
        study.notes.extend(distinct.iter().map(|&sheet| format!("{} is {}.", site_name(sheet), sheets[sheet].path)));
    }
}

/// Gives each failure the worst score where its table gave none. A table does not know the image's diagonal, so the
/// largest distance in any table stands in for it.
fn penalise_failures(study: &mut Study) {
    let has_failed = |index: &usize| matches!(study.scores[*index].status, Status::Missed | Status::Invented);
    let failures: Vec<usize> = (0..study.scores.len()).filter(has_failed).collect();
    let mut stood_in = BTreeSet::new();
    for measure in MEASURES.iter().filter(|measure| matches!(measure.kind, Kind::Overlap | Kind::Distance)) {
        let values = study.scores.iter_mut().filter_map(|score| *(measure.field)(&mut score.measures));
        let Some(largest) = values.reduce(f64::max) else { continue };
        for &index in &failures {
            let value = (measure.field)(&mut study.scores[index].measures);
            if value.is_none() {
                *value = Some(if measure.kind == Kind::Distance { largest } else { 0.0 });
                stood_in.extend((measure.kind == Kind::Distance).then_some(index));
            }
        }
    }
    if !stood_in.is_empty() {
        let count = stood_in.len();
        study.notes.push(format!(
            "{count} missed or invented structures had no distances, and were given the largest in the tables."
        ));
    }
}
