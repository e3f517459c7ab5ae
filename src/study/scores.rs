//! Scores as columns. A measure that no score has takes no room.

use crate::metrics::{Hd95Variant, Measure, Measures, Metric, Source, Status};

#[derive(Clone, Debug, Default)]
pub struct Scores {
    statuses: Vec<Status>,
    /// For each measure: empty, or as long as `statuses`, with NaN for no value.
    columns: [Vec<f64>; Measure::COUNT],
}

/// One row of [`Scores`].
#[derive(Clone, Copy)]
pub struct Score<'a> {
    scores: &'a Scores,
    index: usize,
}

impl Scores {
    pub fn with_capacity(count: usize) -> Self {
        Self { statuses: Vec::with_capacity(count), ..Self::default() }
    }

    /// `None` if a column's length is not that of the statuses.
    pub fn from_columns(statuses: Vec<Status>, columns: [Vec<f64>; Measure::COUNT]) -> Option<Self> {
        let fits = columns.iter().all(|column| column.is_empty() || column.len() == statuses.len());
        fits.then_some(Self { statuses, columns })
    }

    pub fn push(&mut self, status: Status, measures: &Measures) {
        for (column, measure) in self.columns.iter_mut().zip(Measure::ALL) {
            let value = measure.of(measures);
            if column.is_empty() && value.is_some() {
                column.reserve_exact(self.statuses.capacity());
                column.resize(self.statuses.len(), f64::NAN);
            }
            if !column.is_empty() || value.is_some() {
                column.push(value.unwrap_or(f64::NAN));
            }
        }
        self.statuses.push(status);
    }

    pub fn len(&self) -> usize {
        self.statuses.len()
    }

    pub fn is_empty(&self) -> bool {
        self.statuses.is_empty()
    }

    pub fn get(&self, index: usize) -> Score<'_> {
        Score { scores: self, index }
    }

    pub fn iter(&self) -> impl Iterator<Item = Score<'_>> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }

    pub fn statuses(&self) -> &[Status] {
        &self.statuses
    }

    /// Empty if no score has the measure. NaN stands for no value.
    pub fn column(&self, measure: Measure) -> &[f64] {
        &self.columns[measure as usize]
    }

    pub fn has(&self, measure: Measure) -> bool {
        !self.column(measure).is_empty()
    }

    pub(super) fn remove(&mut self, measure: Measure) {
        self.columns[measure as usize] = Vec::new();
    }
}

impl FromIterator<(Status, Measures)> for Scores {
    fn from_iter<Rows: IntoIterator<Item = (Status, Measures)>>(rows: Rows) -> Self {
        let rows = rows.into_iter();
        let mut scores = Self::with_capacity(rows.size_hint().0);
        rows.for_each(|(status, measures)| scores.push(status, &measures));
        scores
    }
}

impl PartialEq for Scores {
    fn eq(&self, other: &Self) -> bool {
        let row = |score: Score| (score.status(), score.measures());
        self.iter().map(row).eq(other.iter().map(row))
    }
}

impl Score<'_> {
    pub fn status(self) -> Status {
        self.scores.statuses[self.index]
    }

    #[inline]
    pub fn get(self, measure: Measure) -> Option<f64> {
        self.scores.column(measure).get(self.index).copied().filter(|value| !value.is_nan())
    }

    pub fn measures(self) -> Measures {
        let mut measures = Measures::default();
        Measure::ALL.into_iter().for_each(|measure| *measure.slot(&mut measures) = self.get(measure));
        measures
    }

    /// A metric's value as it is stored, before any other rule for empty masks.
    pub fn measured(self, metric: Metric, hd95: Hd95Variant) -> Option<f64> {
        match metric.source() {
            Source::Stored(measure) => self.get(measure),
            Source::Hd95 => self.get(hd95.measure()).or_else(|| self.get(Measure::Hd95)),
            Source::RatioError(truth, pred) => {
                // With no predicted disc there is no ratio, which counts as the furthest one from the truth.
                let truth = self.get(truth)?;
                Some(self.get(pred).map_or(truth.max(1.0 - truth), |pred| (pred - truth).abs()))
            }
        }
    }
}

/// The scores in a format such as JSON, which has no NaN.
#[cfg(not(feature = "wasm"))]
pub(super) mod as_lists {
    use std::sync::Arc;

    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::{Measure, Scores, Status};

    type Lists = (Vec<Status>, [Vec<Option<f64>>; Measure::COUNT]);

    pub fn serialize<S: Serializer>(scores: &Scores, serializer: S) -> Result<S::Ok, S::Error> {
        let list = |column: &Vec<f64>| column.iter().map(|&value| (!value.is_nan()).then_some(value)).collect();
        Lists::serialize(&(scores.statuses.clone(), scores.columns.each_ref().map(list)), serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Arc<Scores>, D::Error> {
        let (statuses, lists) = Lists::deserialize(deserializer)?;
        let columns = lists.map(|list| list.into_iter().map(|value| value.unwrap_or(f64::NAN)).collect());
        Scores::from_columns(statuses, columns).map(Arc::new).ok_or(D::Error::custom("the columns differ in length"))
    }
}
