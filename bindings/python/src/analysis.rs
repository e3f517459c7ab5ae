//! A study's group statistics, and their exports.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::anyhow;
use pyo3::prelude::*;
use segfair::internal::fairness::Analyser;
use segfair::internal::native::Screen;
use segfair::internal::parallel;
use segfair::internal::report::document::Document;
use segfair::internal::report::findings::{Finding, findings};
use segfair::internal::report::{self, ExportFormat};
use segfair::internal::settings::Settings;
use segfair::internal::study::per_case_csv;
use segfair::{AnalysisOptions, results};

use crate::errors::{detached, options, to_json};
use crate::remedy::Call;
use crate::study::Study;
use crate::tables::{Columns, columns};
use crate::worker::{Relay, Watcher};

#[pyclass(frozen, module = "segfair._core")]
pub struct Analysis {
    study: Py<Study>,
    /// As they were given. The analysis has them with every automatic choice filled in.
    options: AnalysisOptions,
    analysis: results::Analysis,
}

fn analyse(analyser: &Analyser, screen: &Arc<Relay>) -> results::Analysis {
    let screen = screen.clone();
    let on_step = move |done, total| {
        screen.checkpoint();
        screen.show_progress(&format!("Analysing, {done} of {total} steps done"));
    };
    parallel::watched(Box::new(on_step), || analyser.analyse())
}

fn export_format(name: &str) -> anyhow::Result<ExportFormat> {
    serde_json::from_value(name.into()).map_err(|error| anyhow!("format: {error}"))
}

#[pymethods]
impl Analysis {
    /// For pickle.
    #[new]
    fn new(py: Python, study: Py<Study>, json: &str) -> PyResult<Self> {
        let (options, analysis) = detached(py, Call::Plain, || Ok(serde_json::from_str(json)?))?;
        Ok(Self { study, options, analysis })
    }

    fn __getnewargs__(&self, py: Python) -> (Py<Study>, String) {
        (self.study.clone_ref(py), to_json(&(&self.options, &self.analysis)))
    }

    #[staticmethod]
    fn of(study: Py<Study>, json: String, criteria: Vec<String>, watcher: Watcher) -> PyResult<Self> {
        let held = study.get().0.clone();
        let (options, analysis) = watcher.run(Call::Plain, move |screen| {
            let criteria = criteria.iter().map(|text| text.parse()).collect::<Result<_, _>>()?;
            let options = AnalysisOptions { criteria, ..options(&json)? };
            let analysis = analyse(&Analyser::new(&held.study, &options)?, screen);
            Ok((options, analysis))
        })?;
        Ok(Self { study, options, analysis })
    }

    /// The analysis to pass on, and the names that it holds, as JSON.
    fn shareable(&self, py: Python, watcher: Watcher) -> PyResult<(Self, String)> {
        let (held, options) = (self.study.get().0.clone(), self.options.clone());
        let (analysis, names) = watcher.run(Call::Plain, move |screen| {
            let (analyser, names) = Analyser::new(&held.study, &options)?.shareable()?;
            Ok((analyse(&analyser, screen), to_json(&Vec::from_iter(names.all()))))
        })?;
        Ok((Self { study: self.study.clone_ref(py), options: self.options.clone(), analysis }, names))
    }

    /// As JSON.
    #[staticmethod]
    fn format_of(py: Python, name: &str) -> PyResult<String> {
        let unknown = |problem| anyhow!("{name}: {problem}, or give format=");
        detached(py, Call::Plain, || Ok(to_json(&ExportFormat::of_name(name).map_err(unknown)?)))
    }

    #[staticmethod]
    fn is_always_shareable(py: Python, format: &str) -> PyResult<bool> {
        detached(py, Call::Plain, || Ok(export_format(format)?.is_always_shareable()))
    }

    fn export(&self, py: Python, format: &str) -> PyResult<String> {
        detached(py, Call::Plain, || Ok(report::export(&self.analysis, export_format(format)?)))
    }

    /// What the command line prints.
    fn text(&self, py: Python, details: bool) -> PyResult<String> {
        detached(py, Call::Plain, || {
            let document = if details { Document::new } else { Document::brief };
            Ok(report::text(&document(&self.analysis)))
        })
    }

    fn findings(&self, py: Python) -> PyResult<Vec<String>> {
        detached(py, Call::Plain, || Ok(findings(&self.analysis).iter().map(Finding::paragraph).collect()))
    }

    /// As JSON.
    fn outcome(&self) -> String {
        to_json(&self.analysis.outcome())
    }

    fn columns<'py>(&self, py: Python<'py>) -> PyResult<Columns<'py>> {
        columns(py, &self.export(py, "csv")?, &["attribute", "method", "structure", "metric", "group", "against"])
    }

    fn save(&self, py: Python, path: PathBuf, format: &str) -> PyResult<()> {
        let text = self.export(py, format)?;
        detached(py, Call::Plain, || self.study.get().0.save(&path, &text))
    }

    fn save_per_case(&self, py: Python, path: PathBuf) -> PyResult<()> {
        let held = &self.study.get().0;
        detached(py, Call::Plain, || held.save(&path, &per_case_csv(&held.study, self.options.hd95_in_force())))
    }

    fn save_settings(&self, py: Python, path: PathBuf) -> PyResult<()> {
        let held = &self.study.get().0;
        let settings = Settings::new(held.choices.clone(), self.options.clone(), held.study.input_hashes.clone());
        detached(py, Call::Plain, || {
            held.save(&path, &Settings { pooling: held.pooling.clone(), ..settings }.to_json())
        })
    }
}
