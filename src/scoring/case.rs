//! Scores one prediction against its truth, both in memory.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::intake::{CaseRules, Clues};
use crate::mask::{Fit, Mismatch, Segmentation, Voxels};
use crate::metrics::{Grid, Measures, Status, Unit, measure};
use crate::optic::{CUP, cup_to_disc_ratios};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CaseOutcome {
    pub unit: Unit,
    /// Sorted by name.
    pub structures: Box<[(String, Status, Measures)]>,
    pub clues: Clues,
}

/// A prediction on the grid that it shares with its truth.
pub struct Aligned {
    pub fit: Fit,
    pub pred: Segmentation,
}

impl Aligned {
    pub fn new(truth: &Segmentation, pred: Segmentation, rules: &CaseRules) -> Result<Self, Mismatch> {
        let fit = Fit::new(&truth.geometry, &pred.geometry, rules.grid)?;
        Ok(Self { pred: fit.aligned(pred), fit })
    }

    pub fn score(mut self, truth: &Segmentation, rules: &CaseRules) -> CaseOutcome {
        let moved = self.fit.truth_on_grid(truth);
        let truth = moved.as_ref().unwrap_or(truth);
        self.pred.remove_voxels(&truth.ignored);
        CaseOutcome {
            clues: Clues::new(truth, &self.pred),
            ..compare(truth, &self.pred, self.fit.grid.spacing_mm, rules)
        }
    }
}

/// The scores of a case that has no usable prediction.
pub fn missed(truth: &Segmentation, rules: &CaseRules) -> CaseOutcome {
    compare(truth, &Segmentation::empty(truth.geometry), truth.geometry.spacing_mm, rules)
}

/// Both lie on one grid. It gathers no clues.
pub fn compare(
    truth: &Segmentation,
    pred: &Segmentation,
    spacing_mm: Option<[f64; 3]>,
    rules: &CaseRules,
) -> CaseOutcome {
    let size = truth.geometry.size;
    let spacing_mm = rules.spacing_in_force(spacing_mm, size);
    let grid = Grid { size, spacing: spacing_mm.unwrap_or([1.0; 3]) };
    let mut names: BTreeSet<&String> = match &rules.structures {
        Some(names) => names.iter().collect(),
        None => truth.structures.iter().chain(&pred.structures).map(|(name, _)| name).collect(),
    };
    // A structure without a true file was not contoured, so the prediction is neither right nor wrong.
    names.retain(|name| !rules.has_truth_parts || truth.get(name).is_some());
    let empty = Voxels::default();
    let score = |name: &String| {
        let (status, mut measures) =
            measure(truth.get(name).unwrap_or(&empty), pred.get(name).unwrap_or(&empty), grid, rules.nsd_tolerance);
        if name == CUP && grid.size[2] == 1 {
            (measures.truth_vertical_cdr, measures.truth_area_cdr) = cup_to_disc_ratios(truth);
            (measures.pred_vertical_cdr, measures.pred_area_cdr) = cup_to_disc_ratios(pred);
        }
        (name.clone(), status, measures)
    };
    CaseOutcome {
        unit: if spacing_mm.is_some() { Unit::Mm } else { Unit::Px },
        structures: names.into_iter().map(score).collect(),
        clues: Clues::default(),
    }
}
