//! Gathers the scores of arrays, case by case, into a study.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::arrays::{StructureScore, sort_structures};
use crate::analyse::{study_of_table, with_attributes};
use crate::cases::cells::{agree, is_blank};
use crate::formats::table::{Row, Table};
use crate::intake::MissingRule;
use crate::metrics::{Measure, Measures, Status};
use crate::problem::Problem;
use crate::study::{FORMAT, Study};
use crate::text::escape::spreadsheet;

/// What one method scored on one case.
#[derive(Clone, Serialize, Deserialize)]
pub struct AddedCase {
    pub id: String,
    pub method: String,
    pub structures: Vec<(String, StructureScore)>,
    /// Each column's name and value.
    pub attributes: Vec<(String, String)>,
}

/// It refuses a case as it is added, since by the end of a long loop the masks are gone.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Collection {
    cases: Vec<AddedCase>,
    /// For each id, its places in `cases`.
    places: BTreeMap<String, Vec<usize>>,
    /// The first score, whose conventions the others must share.
    first: Option<StructureScore>,
}

impl Collection {
    pub fn len(&self) -> usize {
        self.places.len()
    }

    pub fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    pub fn add(&mut self, case: AddedCase) -> Result<(), Problem> {
        let case = AddedCase { id: case.id.trim().into(), method: case.method.trim().into(), ..case };
        let first = self.first.or(case.structures.first().map(|(_, score)| *score));
        self.check(&case, first).map_err(|cause| Problem::new(format!("case {:?} {cause}", case.id)))?;
        self.first = first;
        self.places.entry(case.id.clone()).or_default().push(self.cases.len());
        self.cases.push(case);
        Ok(())
    }

    fn of_id(&self, id: &str) -> impl Iterator<Item = &AddedCase> {
        self.places.get(id).into_iter().flatten().map(|&place| &self.cases[place])
    }

    fn check(&self, case: &AddedCase, first: Option<StructureScore>) -> Result<(), String> {
        if case.id.is_empty() {
            return Err("has no id. Give each case one".into());
        } else if self.of_id(&case.id).any(|earlier| earlier.method == case.method) {
            let advice = "Give each case its own id and each method its own name, or start a new study";
            return Err(format!("already has scores for {:?}. {advice}", case.method));
        }
        for (score, first) in case.structures.iter().filter_map(|(_, score)| Some((score, first?))) {
            if score.unit != first.unit {
                let (own, other) = (score.unit.name(), first.unit.name());
                return Err(format!("is in {own}, and earlier ones in {other}. Give every case a spacing, or none"));
            } else if score.nsd_tolerance != first.nsd_tolerance {
                return Err("has another NSD tolerance than earlier ones. Use one for all".into());
            }
        }
        for (name, known) in self.of_id(&case.id).flat_map(|earlier| &earlier.attributes) {
            if let Some((_, cell)) = case.attributes.iter().find(|(own, cell)| own == name && !agree(known, cell)) {
                return Err(format!("already has another {name:?}: {known:?}, not {cell:?}"));
            }
        }
        Ok(())
    }

    /// Until `missing` is decided, a case that a method lacks counts as missed.
    pub fn study(&self, missing: Option<MissingRule>) -> Result<Study, Problem> {
        let first = self.first.ok_or_else(|| Problem::new("no case has a score. Add masks that hold a structure"))?;
        let study = study_of_table(&self.score_table(first), missing)?;
        // Every case gets a row, so that none is matched to a row with a similar id.
        let record = |id: &String| {
            let known = self.of_id(id).flat_map(|case| &case.attributes).filter(|(_, cell)| !is_blank(cell));
            [("id".into(), id.clone())].into_iter().chain(known.cloned()).collect()
        };
        let has_attributes = self.cases.iter().any(|case| !case.attributes.is_empty());
        let ids = self.cases.iter().enumerate().filter(|(place, case)| self.places[&case.id][0] == *place);
        with_attributes(study, ids.filter(|_| has_attributes).map(|(_, case)| record(&case.id)).collect())
    }

    /// A structure that neither of a case's masks holds gets a row too, so that an empty case is still counted.
    fn score_table(&self, first: StructureScore) -> Table {
        let mut seen = BTreeSet::new();
        let named = self.cases.iter().flat_map(|case| &case.structures).map(|(name, _)| name);
        let mut names: Vec<&String> = named.filter(|name| seen.insert(*name)).collect();
        sort_structures(&mut names, |name| name);
        let absent = Measures { truth_size: Some(0.0), pred_size: Some(0.0), ..Measures::default() };
        let conventions = [first.unit.name().into(), first.nsd_tolerance.to_string(), FORMAT.into()];
        let row = |case: &AddedCase, name: &String| -> Row {
            let found = case.structures.iter().find(|(own, _)| own == name);
            let (status, measures) = found.map_or((Status::Absent, absent), |(_, of)| (of.status, of.measures));
            let keys = [&case.method, &case.id, name, status.name()].map(|key| spreadsheet(key).into_owned());
            let values = Measure::ALL.map(|measure| measure.of(&measures).map_or(String::new(), |at| at.to_string()));
            keys.iter().chain(&values).chain(&conventions).collect()
        };
        let header = ["method", "id", "structure", "status"].into_iter().chain(Measure::ALL.map(Measure::name));
        Table {
            header: header.chain(["unit", "nsd_tolerance", "format"]).map(String::from).collect(),
            rows: self.cases.iter().flat_map(|case| names.iter().map(|name| row(case, name))).collect(),
        }
    }
}
