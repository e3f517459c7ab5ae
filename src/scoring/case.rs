//! Scores one prediction against its truth, both in memory.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::intake::CaseRules;
use crate::mask::{Fit, Mismatch, Segmentation, Voxels};
use crate::metrics::{Grid, Measures, Status, Unit, measure};
use crate::optic::{CUP, cup_to_disc_ratios};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CaseOutcome {
    pub unit: Unit,
    /// Sorted by name.
    pub structures: Box<[(String, Status, Measures)]>,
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

    pub fn score(&self, truth: &Segmentation, rules: &CaseRules) -> CaseOutcome {
        compare(self.fit.cropped(truth).as_ref().unwrap_or(truth), &self.pred, self.fit.spacing_mm, rules)
    }
}

/// The scores of a case that has no usable prediction.
pub fn missed(truth: &Segmentation, rules: &CaseRules) -> CaseOutcome {
    compare(truth, &Segmentation::empty(truth.geometry), truth.geometry.spacing_mm, rules)
}

fn compare(truth: &Segmentation, pred: &Segmentation, spacing_mm: Option<[f64; 3]>, rules: &CaseRules) -> CaseOutcome {
    let spacing_mm = rules.spacing_mm.or(spacing_mm);
    let grid = Grid { size: truth.geometry.size, spacing: spacing_mm.unwrap_or([1.0; 3]) };
    let names: BTreeSet<&String> = match &rules.structures {
        Some(names) => names.iter().collect(),
        None => truth.structures.iter().chain(&pred.structures).map(|(name, _)| name).collect(),
    };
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
    }
}
