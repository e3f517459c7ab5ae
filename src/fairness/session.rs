//! An analysis that is worked out task by task, wherever its host likes, and whose options keep changing.
//!
//! A result is filed under a hash of all that it depends on. So a change of options redoes only what it touches.

use std::collections::{HashMap, VecDeque};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::analyser::{Analyser, HeldStudy, no_such};
use super::options::AnalysisOptions;
use super::part::Part;
use super::results::Analysis;
use super::tasks::{Task, TaskResult};
use crate::problem::Problem;
use crate::study::Study;

/// Results that the present options do not need are kept in case they come back.
const MAX_SPARE_RESULTS: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct KeyedTask {
    pub task: Task,
    pub key: String,
}

#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct FinishedTask {
    key: String,
    #[cfg_attr(feature = "wasm", tsify(type = "unknown"))]
    result: TaskResult,
}

struct Current {
    /// As they were given.
    options: AnalysisOptions,
    analyser: Analyser<'static>,
    tasks: Vec<KeyedTask>,
    /// For the parts that await their intervals.
    estimates: HashMap<String, TaskResult>,
    analysis: Option<Analysis>,
}

pub struct AnalysisSession {
    study: Arc<Study>,
    current: Option<Current>,
    /// Oldest first.
    finished: VecDeque<FinishedTask>,
}

fn key(analyser: &Analyser, task: Task) -> String {
    let mut hasher = Xxh3::new();
    let mut add_part = |part: &Part| {
        (part.name(), part.labels(), &part.grouping.group_of_case, part.left_out_group_count).hash(&mut hasher);
    };
    let (kind, covariates) = match task {
        Task::Intervals { part } | Task::Adjustment { part } => {
            let part = &analyser.parts[part as usize];
            add_part(part);
            let covariates = analyser.covariates_for(part).map(|covariate| covariate.name.clone());
            if matches!(task, Task::Intervals { .. }) { (0, Vec::new()) } else { (1, covariates.collect()) }
        }
        Task::OverStructures => (2, Vec::new()),
        Task::WeakSpots => {
            analyser.searched_parts().iter().for_each(|part| add_part(part));
            (3, Vec::new())
        }
    };
    // What is cleared here has been hashed through the groups, or bears on no task. Any new option counts.
    let options = AnalysisOptions {
        attributes: None,
        bins: Vec::new(),
        merged_groups: Vec::new(),
        left_out_groups: Vec::new(),
        adjust: covariates,
        weak_spots: false,
        criteria: Vec::new(),
        judged: None,
        kept_names: Vec::new(),
        ..analyser.options.clone()
    };
    (kind, serde_json::to_string(&options).expect("options hold no maps")).hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

impl AnalysisSession {
    pub fn new(study: Study) -> Result<Self, Problem> {
        study.check_shape()?;
        Ok(Self { study: Arc::new(study), current: None, finished: VecDeque::new() })
    }

    pub fn study(&self) -> &Study {
        &self.study
    }

    /// Options that are refused leave the earlier ones in place.
    fn choose(&mut self, options: &AnalysisOptions) -> Result<(&mut Current, &mut VecDeque<FinishedTask>), Problem> {
        if self.current.as_ref().is_none_or(|current| current.options != *options) {
            let analyser = Analyser::holding(HeldStudy::Counted(self.study.clone()), options)?;
            let tasks =
                analyser.tasks().into_iter().map(|task| KeyedTask { task, key: key(&analyser, task) }).collect();
            self.current =
                Some(Current { options: options.clone(), analyser, tasks, estimates: HashMap::new(), analysis: None });
        }
        Ok((self.current.as_mut().expect("it was just set"), &mut self.finished))
    }

    pub fn analyser(&mut self, options: &AnalysisOptions) -> Result<&Analyser<'static>, Problem> {
        Ok(&self.choose(options)?.0.analyser)
    }

    pub fn pending(&mut self, options: &AnalysisOptions) -> Result<Vec<KeyedTask>, Problem> {
        let (current, finished) = self.choose(options)?;
        Ok(current.tasks.iter().filter(|task| finished.iter().all(|done| done.key != task.key)).cloned().collect())
    }

    /// Any session that holds the same study can run a task for another.
    pub fn run(&mut self, options: &AnalysisOptions, task: KeyedTask) -> Result<FinishedTask, Problem> {
        let (current, _) = self.choose(options)?;
        if !current.tasks.contains(&task) {
            return Err(no_such("task"));
        }
        Ok(FinishedTask { key: task.key, result: current.analyser.run(task.task) })
    }

    pub fn record(&mut self, finished: FinishedTask) {
        let tasks = self.current.as_ref().map_or(&[][..], |current| &current.tasks);
        let is_spare = |done: &FinishedTask| tasks.iter().all(|task| task.key != done.key);
        if self.finished.iter().filter(|done| is_spare(done)).count() >= MAX_SPARE_RESULTS {
            self.finished.iter().position(is_spare).and_then(|oldest| self.finished.remove(oldest));
        }
        if let Some(current) = &mut self.current {
            current.estimates.remove(&finished.key);
            current.analysis = None;
        }
        self.finished.push_back(finished);
    }

    /// The parts that are not finished have their estimates only.
    pub fn so_far(&mut self, options: &AnalysisOptions) -> Result<&Analysis, Problem> {
        let (Current { analyser, tasks, estimates, analysis, .. }, finished) = self.choose(options)?;
        Ok(analysis.get_or_insert_with(|| {
            let done = |key: &str| finished.iter().find(|done| done.key == key).map(|done| &done.result);
            for KeyedTask { task, key } in tasks.iter().filter(|task| done(&task.key).is_none()) {
                if matches!(task, Task::Intervals { .. } | Task::OverStructures) {
                    estimates.entry(key.clone()).or_insert_with(|| analyser.run_with(*task, false));
                }
            }
            let result = |task: Task| {
                let key = &tasks.iter().find(|own| own.task == task)?.key;
                done(key).or(estimates.get(key))
            };
            analyser.assemble(result, estimates.is_empty())
        }))
    }

    /// Runs what is pending here and now.
    pub fn finish(&mut self, options: &AnalysisOptions) -> Result<&Analysis, Problem> {
        for task in self.pending(options)? {
            let finished = self.run(options, task)?;
            self.record(finished);
        }
        self.so_far(options)
    }
}
