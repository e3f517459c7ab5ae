//! A whole comparison, step by step. A host asks for the next work, does it and records it, until it can finish.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    CaseTable, Comparison, FindingFigures, GroupChoice, GroupQuality, OnStage, QualityError, QualityOptions,
    QualityReport, QualitySummary, SampleGroup, SampleGroups, SampleSet, ScoreFigures,
};
use crate::files::FileProblem;

/// As a number, its place in a pair of sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
pub enum SetSide {
    Real,
    Generated,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum QualityWork {
    /// Read this set, on any threads or workers, and record it.
    Read {
        side: SetSide,
    },
    /// These files gave no sample. Leaving out failures flatters a generator, so only the user can choose to.
    Confirm {
        left_out: Vec<FileProblem>,
    },
    /// Call `compute`. `group` names the group that it will score, if it scores one.
    Compute {
        group: Option<String>,
    },
    Finish,
}

/// What one step found, for a host that shows results as they come.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum QualityStep {
    Compared {
        summary: Box<QualitySummary>,
        scores: Vec<ScoreFigures>,
        findings: FindingFigures,
    },
    Grouped {
        groups: SampleGroups,
    },
    /// The whole sets with their baseline, and then each group.
    Scored {
        group: Box<GroupQuality>,
        scores: Vec<ScoreFigures>,
    },
}

/// A new choice forgets only the results that depend on it.
#[derive(Default)]
pub struct QualityRun {
    sets: [Option<Arc<SampleSet>>; 2],
    may_leave_out: bool,
    options: QualityOptions,
    tables: [Option<CaseTable>; 2],
    choice: GroupChoice,
    comparison: Option<Comparison>,
    groups: Option<SampleGroups>,
    scored: Vec<GroupQuality>,
}

impl QualityRun {
    pub fn set_options(&mut self, options: QualityOptions) -> Result<(), QualityError> {
        options.check()?;
        (self.options, self.comparison, self.groups, self.scored) = (options, None, None, Vec::new());
        Ok(())
    }

    pub fn set_grouping(&mut self, tables: [Option<CaseTable>; 2], choice: GroupChoice) {
        (self.tables, self.choice, self.groups, self.scored) = (tables, choice, None, Vec::new());
    }

    /// Goes on without the files that give no sample. The report names them.
    pub fn leave_out_unreadable(&mut self) {
        self.may_leave_out = true;
    }

    pub fn record(&mut self, side: SetSide, set: Arc<SampleSet>) {
        (self.sets[side as usize], self.comparison, self.groups, self.scored) = (Some(set), None, None, Vec::new());
    }

    pub fn next_work(&self) -> QualityWork {
        let [real, generated] = match &self.sets {
            [None, _] => return QualityWork::Read { side: SetSide::Real },
            [_, None] => return QualityWork::Read { side: SetSide::Generated },
            [Some(real), Some(generated)] => [real, generated],
        };
        if !self.may_leave_out && real.left_out.len() + generated.left_out.len() > 0 {
            return QualityWork::Confirm { left_out: [&real.left_out[..], &generated.left_out].concat() };
        }
        if self.groups.as_ref().is_some_and(|found| self.scored.len() > found.groups.len()) {
            return QualityWork::Finish;
        }
        QualityWork::Compute { group: self.next_group().map(|group| format!("{}, {}", group.attribute, group.label)) }
    }

    /// None until the whole sets are scored, and after the last group.
    fn next_group(&self) -> Option<&SampleGroup> {
        self.groups.as_ref()?.groups.get(self.scored.len().checked_sub(1)?)
    }

    /// The groups that the run will score. It finds a mistyped column without waiting for the comparison.
    pub fn find_groups(&self) -> Result<SampleGroups, QualityError> {
        let [Some(real), Some(generated)] = &self.sets else { return Err(QualityError::OutOfTurn) };
        SampleGroups::new([real, generated], self.tables.each_ref().map(Option::as_ref), &self.choice)
    }

    /// Takes one step and records it. After an error the run stands where it stood.
    pub fn compute(&mut self, on_stage: OnStage) -> Result<QualityStep, QualityError> {
        let ([Some(real), Some(generated)], QualityWork::Compute { .. }) = (&self.sets, self.next_work()) else {
            return Err(QualityError::OutOfTurn);
        };
        let Some(comparison) = &self.comparison else {
            let comparison = Comparison::new([real.clone(), generated.clone()], self.options, on_stage)?;
            let summary = self.comparison.insert(comparison).summary();
            return Ok(QualityStep::Compared {
                scores: ScoreFigures::list(&summary.scores, None),
                findings: FindingFigures::new(&summary.findings),
                summary: summary.clone().into(),
            });
        };
        let Some(found) = &self.groups else {
            let groups = self.find_groups()?;
            return Ok(QualityStep::Grouped { groups: self.groups.insert(groups).clone() });
        };
        let group = comparison.group(self.next_group(), &found.patients, on_stage)?;
        self.scored.push(group.clone());
        Ok(QualityStep::Scored {
            scores: ScoreFigures::list(&group.scores, group.baseline.as_ref()),
            group: group.into(),
        })
    }

    /// Once the whole sets have been compared.
    pub fn comparison(&self) -> Result<&Comparison, QualityError> {
        self.comparison.as_ref().ok_or(QualityError::OutOfTurn)
    }

    pub fn finish(&self) -> Result<QualityReport, QualityError> {
        let (Some(found), QualityWork::Finish) = (&self.groups, self.next_work()) else {
            return Err(QualityError::OutOfTurn);
        };
        let summary = self.comparison()?.summary().clone();
        Ok(QualityReport { summary, groups: self.scored.clone(), group_notes: found.notes.clone() })
    }
}
