//! Scores as arrays of numbers, which cross between workers many times faster than one object for each.

use super::columns::MEASURES;
use super::{CaseScore, Measures, Status, Study};

#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not a measure with one value for each score")]
pub struct UnpackError(String);

impl Study {
    /// Replaces the scores with empty ones of these statuses, in the study's order.
    pub fn set_statuses(&mut self, statuses: impl Iterator<Item = Status>) {
        let (cases, structures) = (self.case_ids.len().max(1) as u32, self.structures.len().max(1) as u32);
        let score = |(index, status): (u32, Status)| CaseScore {
            method: index / structures / cases,
            case: index / structures % cases,
            structure: index % structures,
            status,
            measures: Measures::default(),
        };
        self.scores = (0..).zip(statuses).map(score).collect();
    }

    /// For [`Self::set_measure`]: each field that any score has, with its values.
    pub fn measures(&self) -> impl Iterator<Item = (&'static str, Vec<f64>)> {
        MEASURES.iter().filter_map(|column| {
            let values = self.scores.iter().map(|score| column.get(score.measures));
            let is_used = values.clone().any(|value| value.is_some());
            is_used.then(|| (column.name, values.map(|value| value.unwrap_or(f64::NAN)).collect()))
        })
    }

    /// Sets one field of [`Measures`] in every score. NaN stands for no value.
    pub fn set_measure(&mut self, field: &str, values: &[f64]) -> Result<(), UnpackError> {
        let column = MEASURES.iter().find(|column| column.name == field.trim_end_matches("_unstated"));
        let column = column.filter(|_| values.len() == self.scores.len()).ok_or_else(|| UnpackError(field.into()))?;
        for (score, &value) in self.scores.iter_mut().zip(values) {
            *(column.field)(&mut score.measures) = (!value.is_nan()).then_some(value);
        }
        Ok(())
    }
}
