//! The outputs of `segfair score` and `segfair compare`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;

use super::Exit;
use super::io::{print, tell};
use super::outputs::{self, save};
use crate::fairness::Analyser;
use crate::fairness::sharing::{SharedName, SharedNames};
use crate::report::document::Document;
use crate::report::{self, ExportFormat};
use crate::results::{Analysis, Outcome};
use crate::settings::Settings;
use crate::study::{Study, per_case_csv};
use crate::text::counted;
use crate::text::path::has_extension;
use crate::{AnalysisOptions, KeptName, Problem};

#[derive(Args)]
pub struct OutputArguments {
    /// Print the whole analysis as JSON
    #[arg(long, help_heading = "Output")]
    json: bool,
    /// Print every table of every structure, and what the other conventions would change
    #[arg(long, conflicts_with = "json", help_heading = "Output")]
    details: bool,
    /// Save each case's scores, which `segfair compare` reads
    #[arg(long, value_name = "FILE.csv", help_heading = "Output")]
    per_case: Option<PathBuf>,
    /// Save the analysis as .csv, .json, .tex, .md or .html, or a forest plot as .svg. Repeat for more. HTML is always
    /// shareable
    #[arg(long, value_name = "FILE", value_parser = parse_export, help_heading = "Output")]
    export: Vec<(PathBuf, ExportFormat)>,
    /// Save one LaTeX table for a paper, with the group means, n, gap, interval and p
    #[arg(long, value_name = "FILE.tex", help_heading = "Output")]
    paper_table: Option<PathBuf>,
    /// Leave ids, file names and groups of fewer than 5 patients out of all output but --per-case and --save-settings
    #[arg(long, help_heading = "Output")]
    shareable: bool,
    /// Let shareable output hold every name that it would number. See them first, by leaving this out
    #[arg(long, help_heading = "Output")]
    keep_all_names: bool,
    /// Save the choices and the inputs' hashes, for --settings
    #[arg(long, value_name = "FILE.json", value_parser = parse_settings_path, help_heading = "Output")]
    save_settings: Option<PathBuf>,
}

fn parse_export(text: &str) -> Result<(PathBuf, ExportFormat), Problem> {
    Ok((text.into(), ExportFormat::of_name(text)?))
}

fn parse_settings_path(text: &str) -> Result<PathBuf, &'static str> {
    if has_extension(text, ".json") { Ok(text.into()) } else { Err("end the name in .json, so that the page knows it") }
}

impl OutputArguments {
    /// Refuses an output that cannot be written, or would take the place of an input.
    pub fn check_paths<'a>(&'a self, inputs: impl IntoIterator<Item = &'a Path>) -> Result<()> {
        let paths = self.per_case.iter().chain(self.exports().map(|(path, _)| path)).chain(&self.save_settings);
        outputs::check(paths.map(PathBuf::as_path), inputs)
    }

    fn exports(&self) -> impl Iterator<Item = (&PathBuf, ExportFormat)> {
        let paper_table = self.paper_table.iter().map(|path| (path, ExportFormat::PaperTable));
        self.export.iter().map(|(path, format)| (path, *format)).chain(paper_table)
    }

    fn shares(&self) -> bool {
        self.shareable || self.export.iter().any(|(_, format)| format.is_always_shareable())
    }

    /// Finds on a study without its real scores whatever [`Self::write`] would refuse in the options.
    pub fn check_options(&self, trial: &Study, options: &AnalysisOptions) -> Result<()> {
        let analyser = Analyser::new(trial, options)?;
        if self.shares() {
            analyser.shareable()?;
        }
        Ok(())
    }

    /// Notes name files and cases, so a terminal that is to be shared gets none.
    pub fn tell_notes(&self, notes: impl IntoIterator<Item = String>) {
        notes.into_iter().filter(|_| !self.shareable).for_each(|note| tell(&note));
    }

    /// `None` unless they were asked for.
    pub fn save_per_case(&self, study: &Study, options: &AnalysisOptions) -> Option<Result<()>> {
        self.per_case.as_ref().map(|path| save(path, per_case_csv(study, options.hd95_in_force()).as_bytes()))
    }

    /// Tries every output, whatever becomes of the others. The per-case scores go first.
    pub fn write(&self, study: &Study, settings: &Settings) -> Result<Exit> {
        let options = &settings.analysis;
        let per_case = self.save_per_case(study, options).into_iter();
        let saved_settings = self.save_settings.iter().map(|path| save(path, settings.to_json().as_bytes()));
        let mut outcomes: Vec<Result<()>> = per_case.chain(saved_settings).collect();
        let mut judged = None;
        match Analyser::new(study, options) {
            Ok(analyser) => judged = self.write_analysis(&analyser, &mut outcomes),
            Err(problem) => outcomes.push(Err(problem.into())),
        }
        outputs::first_failure(outcomes)?;
        Ok(if judged.is_none_or(|outcome| outcome == Outcome::Passed) { Exit::Done } else { Exit::Findings })
    }

    /// Gives the worst outcome of the criteria, over all groups and not only those that can be shared.
    fn write_analysis(&self, analyser: &Analyser, outcomes: &mut Vec<Result<()>>) -> Option<Outcome> {
        let full = (!self.shareable || !analyser.options().criteria.is_empty()).then(|| analyser.analyse());
        let shared = self.shares().then(|| self.shared(analyser)).transpose();
        let shared = shared.unwrap_or_else(|error| {
            outcomes.push(Err(error));
            None
        });
        let usual = if self.shareable { &shared } else { &full };
        for (path, format) in self.exports() {
            let analysis = if format.is_always_shareable() { &shared } else { usual };
            outcomes.extend(analysis.as_ref().map(|analysis| save(path, report::export(analysis, format).as_bytes())));
        }
        outcomes.extend(usual.as_ref().map(|analysis| print(&self.printed(analysis, analyser))));
        full?.outcome()
    }

    fn printed(&self, analysis: &Analysis, analyser: &Analyser) -> String {
        if self.json {
            return report::export(analysis, ExportFormat::Json);
        }
        let mut document = if self.details { Document::new(analysis) } else { Document::brief(analysis) };
        // The other conventions average over other cases, which the shareable groups were not checked against.
        if self.details && !self.shareable {
            document.sections.push(report::conventions::section(&analysis.overview, &analyser.convention_effects()));
        }
        report::text(&document)
    }

    fn shared(&self, analyser: &Analyser) -> Result<Analysis> {
        let (mut shared, mut names) = analyser.shareable()?;
        if self.keep_all_names {
            let kept = |name: &SharedName| KeptName {
                name: name.name.clone(),
                shown_as: if name.is_numbered { &name.name } else { &name.shown_as }.clone(),
            };
            (shared, names) = analyser.shareable_with(&Vec::from_iter(names.all().map(kept)))?;
        }
        self.tell_names(&names);
        Ok(shared.analyse())
    }

    fn tell_names(&self, names: &SharedNames) {
        let all = |names: &[SharedName]| names.iter().map(|name| name.shown_as.as_str()).collect::<Vec<_>>().join(", ");
        tell("note: the shareable report holds these names.");
        tell(&format!("  Methods: {}", all(&names.methods)));
        tell(&format!("  Structures: {}", all(&names.structures)));
        for attribute in &names.attributes {
            tell(&format!("  {}: {}", attribute.name.shown_as, all(&attribute.groups)));
        }
        if !names.covariates.is_empty() {
            tell(&format!("  Held equal: {}", all(&names.covariates)));
        }
        if !names.withheld_attributes.is_empty() {
            tell(&format!(
                "  Left out, for identifying patients: {}.",
                counted(names.withheld_attributes.len(), "attribute")
            ));
        }
        let numbered: Vec<&SharedName> = names.all().filter(|name| name.is_numbered).collect();
        if !numbered.is_empty() {
            let count = counted(numbered.len(), "name");
            tell(&format!(
                "  Numbered, since it may identify someone: {count}. Keep one with --keep-name, or all with --keep-all-names."
            ));
            self.tell_notes(numbered.iter().map(|name| format!("  {} is {}", name.shown_as, name.name)));
        }
    }
}
