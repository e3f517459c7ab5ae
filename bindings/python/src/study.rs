//! Per-case scores: from a loop, from folders or from tables.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pyo3::prelude::*;
use segfair::Hd95Variant;
use segfair::internal::analyse::with_case_table;
use segfair::internal::intake::{Choices, MissingRule};
use segfair::internal::native::folders::Folders;
use segfair::internal::native::{Disk, Input, outputs, score_tables};
use segfair::internal::study::{PoolOptions, per_case_csv};
use segfair::internal::{scoring, study};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::errors::{detached, options, raised, to_json};
use crate::inputs::{File, inputs, named_inputs};
use crate::remedy::Call;
use crate::tables::{Columns, columns};
use crate::worker::Watcher;

/// A study with what it was made from.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Held {
    pub study: study::Study,
    pub choices: Choices,
    pub pooling: Option<PoolOptions>,
    /// How each side's values were read.
    readings: Vec<String>,
    /// Absolute, since the working folder may change before something is saved.
    #[serde(skip)]
    inputs: Vec<PathBuf>,
}

impl Held {
    fn add_inputs<'a>(&mut self, paths: impl IntoIterator<Item = &'a Path>) {
        self.inputs.extend(paths.into_iter().filter_map(|path| std::path::absolute(path).ok()));
    }

    pub fn save(&self, path: &Path, text: &str) -> anyhow::Result<()> {
        outputs::check([path], self.inputs.iter().map(PathBuf::as_path))?;
        outputs::save(path, text.as_bytes())
    }
}

#[pyclass(frozen, module = "segfair._core")]
pub struct Study(pub Arc<Held>);

#[pymethods]
impl Study {
    /// For pickle.
    #[new]
    fn new(py: Python, json: &str, inputs: Vec<PathBuf>) -> PyResult<Self> {
        detached(py, Call::Plain, || Ok(Self(Held { inputs, ..serde_json::from_str(json)? }.into())))
    }

    fn __getnewargs__(&self) -> (String, Vec<PathBuf>) {
        (to_json(&*self.0), self.0.inputs.clone())
    }

    /// With the study comes the exception to raise, if its scores are in doubt or some case failed.
    #[staticmethod]
    fn from_folders(
        truth: Vec<File>,
        preds: Vec<(Option<String>, File)>,
        cases: Vec<File>,
        reading: String,
        watcher: Watcher,
    ) -> PyResult<(Self, Option<PyErr>)> {
        let (truth, preds, cases) = (inputs(truth), named_inputs(preds), inputs(cases));
        let (folders, choices) = watcher.run(Call::Plain, move |_| {
            let folders = Folders::open(&truth, &preds, &cases)?;
            let choices = folders.choices(&options(&reading)?, Choices::default())?;
            Ok((folders, choices))
        })?;
        let call = if folders.methods.len() > 1 { Call::SeveralMethods } else { Call::OneMethod };
        let mut held = Held { choices: choices.clone(), ..Held::default() };
        held.add_inputs(folders.disk.paths());
        let scored = watcher.run(call, move |screen| folders.score(&choices, screen.as_ref(), |_| Ok(())))?;
        scored.check_any_scored().map_err(|error| raised(error, call))?;
        let failure = scored.unconfirmed_failure(&held.choices).map(|first| {
            let first = first.worded(|remedy| call.words(remedy));
            let cause = format!("{first}. The other cases were scored");
            segfair::Problem { file: None, cause, remedy: Some(segfair::Remedy::Missing) }
        });
        let objection = scored.doubt.or(failure).map(|problem| raised(problem, call));
        Ok((Self(Held { study: scored.study, readings: scored.readings, ..held }.into()), objection))
    }

    /// `studies` are those among the tables. Their files stay inputs.
    #[staticmethod]
    fn from_tables(
        tables: Vec<(Option<String>, File)>,
        cases: Vec<File>,
        studies: Vec<Py<Self>>,
        pooling: String,
        missing: String,
        watcher: Watcher,
    ) -> PyResult<Self> {
        let (tables, cases) = (named_inputs(tables), inputs(cases));
        let earlier_inputs: Vec<PathBuf> = studies.iter().flat_map(|study| &study.get().0.inputs).cloned().collect();
        watcher.run(Call::Plain, move |_| {
            let (choices, mut disk): (Choices, _) = (options(&missing)?, Disk::default());
            let missing_as_zero = choices.missing.map(|rule| rule == MissingRule::Zero);
            let mut pooling = PoolOptions { missing_as_zero, ..options(&pooling)? };
            let case_tables = score_tables::read_case_tables(&cases, &mut disk)?;
            let pooled = score_tables::read_pooled(&tables, &case_tables, &mut pooling)?;
            score_tables::check_matched(&pooled, &pooling)?;
            let mut held = Held { study: pooled.study, choices, pooling: Some(pooling), ..Held::default() };
            let on_disk = tables.iter().filter_map(|(_, input)| input.on_disk());
            let files: Vec<PathBuf> = on_disk.flat_map(score_tables::files_of).chain(earlier_inputs).collect();
            held.add_inputs(files.iter().map(PathBuf::as_path).chain(disk.paths()));
            Ok(Self(held.into()))
        })
    }

    fn with_cases(&self, py: Python, table: File, id_column: Option<&str>) -> PyResult<Self> {
        let table = Input::from(table);
        detached(py, Call::Plain, || {
            let (mut held, mut disk) = (Held::clone(&self.0), Disk::default());
            for file in score_tables::read_case_tables(&[table], &mut disk)? {
                let joined = with_case_table(held.study, &file.table, id_column);
                held.study = joined.map_err(|problem| segfair::Problem { file: Some(file.path), ..problem })?;
            }
            held.add_inputs(disk.paths());
            Ok(Self(held.into()))
        })
    }

    /// Everything but the scores, as JSON.
    fn outline(&self) -> String {
        let Held { study, readings, .. } = &*self.0;
        to_json(&json!({
            "ids": study.case_ids,
            "methods": study.methods,
            "structures": study.structures,
            "attributes": Vec::from_iter(study.attributes.iter().map(|attribute| &attribute.name)),
            "notes": Vec::from_iter(readings.iter().chain(&study.notes)),
            "failed_cases": study.failed_cases,
        }))
    }

    fn csv(&self, py: Python) -> PyResult<String> {
        detached(py, Call::Plain, || Ok(per_case_csv(&self.0.study, Hd95Variant::default())))
    }

    fn columns<'py>(&self, py: Python<'py>) -> PyResult<Columns<'py>> {
        columns(py, &self.csv(py)?, &["method", "id", "structure", "unit", "hd95_variant", "provenance"])
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        let csv = self.csv(py)?;
        detached(py, Call::Plain, || self.0.save(&path, &csv))
    }
}

#[pyclass(frozen, module = "segfair._core")]
pub struct Collection(Mutex<scoring::Collection>);

impl Collection {
    fn lock(&self) -> MutexGuard<'_, scoring::Collection> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl Collection {
    /// The JSON is for pickle.
    #[new]
    #[pyo3(signature = (json=None))]
    fn new(py: Python, json: Option<&str>) -> PyResult<Self> {
        detached(py, Call::Loop, || {
            Ok(Self(Mutex::new(json.map(serde_json::from_str).transpose()?.unwrap_or_default())))
        })
    }

    fn __getnewargs__(&self) -> (String,) {
        (to_json(&*self.lock()),)
    }

    fn __len__(&self) -> usize {
        self.lock().len()
    }

    fn add(&self, py: Python, case: &str) -> PyResult<()> {
        detached(py, Call::Loop, || Ok(self.lock().add(serde_json::from_str(case)?)?))
    }

    /// `inputs` are the files that were scored.
    fn study(&self, py: Python, missing: &str, inputs: Vec<PathBuf>) -> PyResult<Study> {
        detached(py, Call::Loop, || {
            let choices: Choices = options(missing)?;
            let study = self.lock().study(choices.missing)?;
            Ok(Study(Held { study, choices, inputs, ..Held::default() }.into()))
        })
    }
}
