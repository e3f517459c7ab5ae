//! Searches every group, and every intersection of two, for where a method scores worse than on the rest.

mod cells;
mod search;
mod selection;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use self::cells::Cells;
use self::search::Search;
use super::analyser::Analyser;
use super::attributes::{grouped, has_sizes};
use super::columns::Column;
use super::intervals::{ALPHA, larger, upper_quantile};
use super::part::Part;
use super::results::{WeakSpot, WeakSpotSearch};
use super::verdict::p_value;
use crate::cases::groups::Grouping;
use crate::parallel;

/// The time grows with the square of their number.
const MAX_SEARCHED_COLUMNS: usize = 24;

#[derive(Clone, Serialize, Deserialize)]
pub struct WeakSpots {
    pub found: Vec<WeakSpot>,
    pub search: WeakSpotSearch,
}

impl Analyser<'_> {
    /// The attributes that are one column, further columns up to a limit, and the structure's size.
    pub(super) fn searched_parts(&self) -> Vec<Cow<'_, Part>> {
        let shown = self.parts.iter().filter(|part| part.columns.len() == 1 && !part.is_by_size()).map(Cow::Borrowed);
        let others =
            self.other_columns.iter().filter_map(|&column| grouped(&self.study.attributes[column], &self.options).ok());
        let size = has_sizes(&self.study).then(|| Cow::Owned(Part::size(self.study.case_ids.len())));
        shown.chain(others.map(Cow::Owned)).take(MAX_SEARCHED_COLUMNS).chain(size).collect()
    }

    pub(super) fn weak_spots(&self) -> WeakSpots {
        let parts = self.searched_parts();
        let columns: Vec<&Column> =
            self.columns.iter().filter(|column| column.metric == self.options.metrics[0]).collect();
        let mut by_patient: Vec<usize> = (0..self.study.case_ids.len()).collect();
        by_patient.sort_by_key(|&case| self.patients.of_case[case]);
        let draws = self.options.resamples as usize;
        let outcomes = parallel::map(&columns, |column| {
            let (search, ..) = self.search(&parts, column, &by_patient);
            (search.observed_strongest(), search.null_strongest(self.options.seed, draws), search.candidates.len())
        });
        let mut maxima = vec![0.0; draws];
        for (_, strongest, _) in &outcomes {
            maxima.iter_mut().zip(strongest).for_each(|(max, &own)| *max = larger(*max, own));
        }
        let critical = upper_quantile(&mut maxima, ALPHA) as f32;

        let mut found: Vec<(WeakSpot, usize, Vec<usize>)> = Vec::new();
        for (column, _) in columns.iter().zip(&outcomes).filter(|(_, (observed, ..))| *observed > critical) {
            let (search, groupings, cases) = self.search(&parts, column, &by_patient);
            let sum = |cases: &[usize]| cases.iter().filter_map(|&case| column.values[case]).sum::<f64>();
            for (candidate, strength) in search.findings(critical) {
                let rows = (0..cases.len()).filter(|&row| search.cells.holds(&candidate.groups, row));
                let inside: Vec<usize> = rows.map(|row| cases[row]).collect();
                let mean = sum(&inside) / candidate.cases;
                let named = |&(of, group): &(usize, u8)| {
                    (groupings[of].name.clone(), groupings[of].labels[usize::from(group)].clone())
                };
                let (attributes, groups) = candidate.groups.iter().map(named).unzip();
                let spot = WeakSpot {
                    method: self.study.methods[column.method].clone(),
                    structure: self.structure_name(column.structure).into(),
                    metric: column.metric,
                    attributes,
                    groups,
                    cases: inside.len() as u32,
                    patients: candidate.patients as u32,
                    mean,
                    difference: mean - (sum(&cases) - sum(&inside)) / (cases.len() - inside.len()) as f64,
                    strength: strength.into(),
                    adjusted_p: p_value(strength, &maxima),
                };
                found.extend((spot.adjusted_p <= ALPHA).then_some((spot, column.structure, inside)));
            }
        }
        found.sort_by(|a, b| b.0.strength.total_cmp(&a.0.strength));

        let count = found.len();
        if let Some(mut ledger) = self.ledger.clone() {
            found.retain(|(_, structure, cases)| ledger.admits(*structure, std::slice::from_ref(cases)));
        }
        let search = WeakSpotSearch {
            attributes: parts.iter().map(|part| part.name()).collect(),
            candidates: outcomes.iter().map(|&(.., candidates)| candidates as u32).max().unwrap_or(0),
            withheld: (count - found.len()) as u32,
        };
        WeakSpots { found: found.into_iter().map(|(spot, ..)| spot).collect(), search }
    }

    /// With each attribute's groups, and the case of each row.
    fn search<'a>(
        &self,
        parts: &'a [Cow<Part>],
        column: &Column,
        by_patient: &[usize],
    ) -> (Search, Vec<Cow<'a, Grouping>>, Vec<usize>) {
        let (cases, merits): (Vec<usize>, Vec<f64>) =
            by_patient.iter().filter_map(|&case| Some((case, column.metric.merit(column.values[case]?)))).unzip();
        let groupings: Vec<_> = parts.iter().map(|part| self.groups_of(part, column.structure)).collect();
        let of_rows =
            |of: &Cow<Grouping>| (of.labels.len(), cases.iter().map(|&case| of.group_of_case[case]).collect());
        let mut end = 0;
        let rows = self.patients.split(&cases).map(|(_, own)| {
            end += own.len();
            end - own.len()..end
        });
        (Search::new(Cells::new(groupings.iter().map(of_rows)), &merits, rows.collect()), groupings, cases)
    }
}
