//! The metrics that can be compared between groups, and a case's value under the chosen conventions.

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::options::AnalysisOptions;
use crate::scores::{CaseScore, EmptyMaskRule, Hd95Variant, Status, Study};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Tsify)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Metric {
    Dice,
    Iou,
    Precision,
    Recall,
    Nsd,
    Hd,
    Hd95,
    Assd,
    Masd,
    VerticalCdrError,
    AreaCdrError,
}

impl Metric {
    pub const ALL: [Self; 11] = [
        Self::Dice,
        Self::Iou,
        Self::Precision,
        Self::Recall,
        Self::Nsd,
        Self::Hd,
        Self::Hd95,
        Self::Assd,
        Self::Masd,
        Self::VerticalCdrError,
        Self::AreaCdrError,
    ];

    pub fn label(self) -> &'static str {
        match self {
            Self::Dice => "Dice",
            Self::Iou => "IoU",
            Self::Precision => "Precision",
            Self::Recall => "Recall",
            Self::Nsd => "NSD",
            Self::Hd => "HD",
            Self::Hd95 => "HD95",
            Self::Assd => "ASSD",
            Self::Masd => "MASD",
            Self::VerticalCdrError => "Vertical CDR error",
            Self::AreaCdrError => "Area CDR error",
        }
    }

    /// These lie between 0 and 1 and have an equity-scaled score. The others are errors from 0 upwards.
    pub fn higher_is_better(self) -> bool {
        matches!(self, Self::Dice | Self::Iou | Self::Precision | Self::Recall | Self::Nsd)
    }

    pub fn is_distance(self) -> bool {
        matches!(self, Self::Hd | Self::Hd95 | Self::Assd | Self::Masd)
    }

    /// Turns a value into one that is higher when it is better.
    pub fn merit(self, value: f64) -> f64 {
        if self.higher_is_better() { value } else { -value }
    }

    /// For each structure of a well-formed study, the metrics that its scores hold.
    pub(crate) fn given_by_structure(study: &Study, options: &AnalysisOptions) -> Vec<Vec<Self>> {
        let mut lacking = vec![Self::ALL.to_vec(); study.structures.len()];
        for score in &study.scores {
            lacking[score.structure as usize].retain(|metric| !metric.is_given(score, options));
        }
        lacking
            .iter()
            .map(|lacking| Self::ALL.into_iter().filter(|metric| !lacking.contains(metric)).collect())
            .collect()
    }

    /// Whether the score's source gave this metric.
    pub(super) fn is_given(self, score: &CaseScore, options: &AnalysisOptions) -> bool {
        match self {
            Self::Precision => score.measures.precision.is_some(),
            Self::Recall => score.measures.recall.is_some(),
            _ => self.measured(score, options.hd95_in_force()).is_some(),
        }
    }

    /// `None` where the case is left out of the mean.
    pub fn value(self, score: &CaseScore, options: &AnalysisOptions) -> Option<f64> {
        match (options.empty_masks, self, score.status) {
            (EmptyMaskRule::Penalise, ..) | (_, _, Status::Ok) => self.measured(score, options.hd95_in_force()),
            (_, Self::Dice | Self::Iou, Status::Invented) => Some(1.0),
            (_, Self::Dice | Self::Iou | Self::Hd95, _) => Some(0.0),
            _ => self.measured(score, options.hd95_in_force()),
        }
    }

    fn measured(self, score: &CaseScore, hd95: Hd95Variant) -> Option<f64> {
        let measures = &score.measures;
        // A failure must not leave the mean just because its precision or recall is 0 / 0.
        let failure = matches!(score.status, Status::Missed | Status::Invented).then_some(0.0);
        // With no predicted disc there is no ratio, which counts as the furthest one from the truth.
        let ratio_error = |truth: Option<f64>, pred: Option<f64>| {
            truth.map(|truth| pred.map_or(truth.max(1.0 - truth), |pred| (pred - truth).abs()))
        };
        match self {
            Self::Dice => measures.dice,
            Self::Iou => measures.iou,
            Self::Precision => measures.precision.or(failure),
            Self::Recall => measures.recall.or(failure),
            Self::Nsd => measures.nsd,
            Self::Hd => measures.hd,
            Self::Hd95 => measures.hd95(hd95),
            Self::Assd => measures.assd,
            Self::Masd => measures.masd,
            Self::VerticalCdrError => ratio_error(measures.truth_vertical_cdr, measures.pred_vertical_cdr),
            Self::AreaCdrError => ratio_error(measures.truth_area_cdr, measures.pred_area_cdr),
        }
    }
}
