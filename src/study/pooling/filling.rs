//! Lays the rows out as one score for each method, case and structure, so that no failure drops out of a mean.

use super::placing::Placing;
use crate::metrics::{Kind, Measure, Measures, Status};
use crate::problem::{Problem, Remedy};
use crate::study::record::FailedCase;
use crate::study::scores::{Score, Scores};
use crate::study::sheet::Sheet;

/// A score in a sheet.
#[derive(Clone, Copy)]
struct Found<'a> {
    score: Score<'a>,
    in_truth: bool,
}

/// The sheet and the row, if there is one, of each method, case and structure.
pub(super) struct Slots<'a> {
    sheets: &'a [Sheet],
    placing: &'a Placing,
    rows: Vec<Option<[u32; 2]>>,
}

impl<'a> Slots<'a> {
    pub fn new(sheets: &'a [Sheet], placing: &'a Placing) -> Result<Self, Problem> {
        let count = placing.methods.len() * placing.cases.len() * placing.structures.len();
        let mut slots = Self { sheets, placing, rows: vec![None; count] };
        for (index, sheet) in sheets.iter().enumerate() {
            for (&key, row) in sheet.keys.iter().zip(0..) {
                let place = placing.place(index, key);
                let slot = slots.index(place);
                if let Some([first, _]) = slots.rows[slot].replace([index as u32, row]) {
                    return Err(slots.repeated(place, first as usize, index));
                }
            }
        }
        Ok(slots)
    }

    fn repeated(&self, [method, case, structure]: [usize; 3], first: usize, second: usize) -> Problem {
        let Placing { methods, cases, structures, .. } = self.placing;
        let (method, id, structure) = (&methods[method], &cases[case].id, &structures[structure]);
        let (first_path, path) = (&self.sheets[first].path, &self.sheets[second].path);
        if first == second {
            let advice = "Remove one, or tell them apart in a `method`, `structure` or `site` column";
            Problem::new(format!("case {id:?} has two rows for {structure} and {method}. {advice}")).in_file(path)
        } else {
            let advice = "Give each file once, and each method its own name";
            Problem::new(format!("{first_path} and {path} both score case {id:?} for {method}. {advice}"))
                .with_remedy(Remedy::Sites)
        }
    }

    fn index(&self, [method, case, structure]: [usize; 3]) -> usize {
        (method * self.placing.cases.len() + case) * self.placing.structures.len() + structure
    }

    fn found(&self, place: [usize; 3]) -> Option<Found<'a>> {
        let [sheet, row] = self.rows[self.index(place)]?.map(|number| number as usize);
        Some(Found { score: self.sheets[sheet].scores.get(row), in_truth: self.sheets[sheet].keys[row].in_truth })
    }

    fn of_all_methods(&self, case: usize, structure: usize) -> impl Iterator<Item = Found<'a>> {
        (0..self.placing.methods.len()).filter_map(move |method| self.found([method, case, structure]))
    }

    /// Whether the method has no score for a structure that another's row shows to be there.
    fn is_lacking(&self, place @ [_, case, structure]: [usize; 3]) -> bool {
        let mut all = self.of_all_methods(case, structure);
        match self.found(place) {
            None => all.any(|found| found.in_truth || matches!(found.score.status(), Status::Ok | Status::Missed)),
            Some(own) => own.score.status() == Status::Absent && all.any(|found| found.in_truth),
        }
    }

    fn score(&self, place @ [_, case, structure]: [usize; 3]) -> (Status, Measures) {
        if self.is_lacking(place) {
            let truth = self.of_all_methods(case, structure).find(|found| found.in_truth);
            let Measures { truth_size, truth_vertical_cdr, truth_area_cdr, .. } =
                truth.map(|found| found.score.measures()).unwrap_or_default();
            return (
                Status::Missed,
                Measures { truth_size, truth_vertical_cdr, truth_area_cdr, ..Measures::default() },
            );
        }
        let Some(Found { score, in_truth }) = self.found(place) else { return (Status::Absent, Measures::default()) };
        let truth_is_empty =
            || self.of_all_methods(case, structure).any(|found| found.score.status() == Status::Absent);
        let is_invented = score.status() == Status::Missed && !in_truth && truth_is_empty();
        (if is_invented { Status::Invented } else { score.status() }, score.measures())
    }

    /// The cases to keep, and those that some method lacks.
    pub fn sort_out(&self, case_ids: &[String], scored_as_missed: bool) -> (Vec<usize>, Vec<FailedCase>) {
        let Placing { methods, structures, .. } = self.placing;
        let (mut kept, mut unmatched) = (Vec::new(), Vec::new());
        for (case, id) in case_ids.iter().enumerate() {
            let before = unmatched.len();
            for (method, name) in methods.iter().enumerate() {
                let lacking = (0..structures.len()).find(|&structure| self.is_lacking([method, case, structure]));
                unmatched.extend(lacking.map(|structure| FailedCase {
                    id: id.clone(),
                    method: Some(name.clone()),
                    cause: format!("No table gives {name} a score for its {}", structures[structure]),
                    scored_as_missed,
                    remedy: None,
                }));
            }
            if unmatched.len() == before || scored_as_missed {
                kept.push(case);
            }
        }
        (kept, unmatched)
    }

    /// Also counts the failures that had no distance. A table does not know the image's diagonal, so the largest
    /// distance in any table stands in for it.
    pub fn scores(&self, kept: &[usize]) -> (Scores, usize) {
        let largest = |measure: Measure| {
            let values = self.sheets.iter().flat_map(|sheet| sheet.scores.column(measure));
            Some((measure, values.copied().filter(|value| !value.is_nan()).reduce(f64::max)?))
        };
        let given: Vec<(Measure, f64)> = Measure::ALL.into_iter().filter_map(largest).collect();
        let (methods, structures) = (self.placing.methods.len(), self.placing.structures.len());
        let (mut scores, mut without_distance) = (Scores::with_capacity(methods * kept.len() * structures), 0);
        for (method, &case) in (0..methods).flat_map(|method| kept.iter().map(move |case| (method, case))) {
            for structure in 0..structures {
                let (status, mut measures) = self.score([method, case, structure]);
                let lacks = |&(measure, _): &(Measure, f64)| {
                    measure.kind() == Kind::Distance && measure.of(&measures).is_none()
                };
                without_distance += usize::from(status.is_failure() && given.iter().any(lacks));
                for &(measure, largest) in &given {
                    let slot = measure.slot(&mut measures);
                    *slot = status.settle(measure.kind(), *slot, Some(largest));
                }
                scores.push(status, &measures);
            }
        }
        (scores, without_distance)
    }
}
