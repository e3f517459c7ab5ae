//! Group statistics, reports and exports from per-case scores.

use serde::{Deserialize, Serialize};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use super::convert::{Thrown, all_from_js, checked, from_js, thrown, to_js};
use crate::check::CohortMeans;
use crate::fairness::cases::{Agreement, CaseQuery, ScoreChart};
use crate::fairness::results::{Analysis, Breakdown, Overview};
use crate::fairness::sharing::SharedNames;
use crate::fairness::{Analyser, AnalysisOptions, ColumnChoice};
use crate::formats::table::read_table;
use crate::metrics::Metric;
use crate::problem::Problem;
use crate::report::case_list::{self, CaseList, CaseSelection};
use crate::report::document::{ReportColumn, ReportSection};
use crate::report::{self, ExportFormat, prose, sections};
use crate::study::{PoolOptions, Sheet, Study, per_case_csv, pool};

/// One attribute's numbers, and the same as sentences and tables.
#[derive(Serialize, Deserialize, Tsify)]
pub struct AnalysisPart {
    pub breakdown: Breakdown,
    pub section: ReportSection,
}

/// Everything that needs no resampling.
#[derive(Serialize, Deserialize, Tsify)]
pub struct Estimates {
    pub overview: Overview,
    /// A sentence on the cases and patients.
    pub cohort: String,
    pub methods_paragraph: String,
    pub columns: Vec<ColumnChoice>,
    /// Each one that the scores hold, with its label.
    pub metrics: Vec<(Metric, String)>,
    /// All cases, and then each attribute, with only its main table.
    pub sections: Vec<ReportSection>,
}

#[derive(Serialize, Deserialize, Tsify)]
pub struct CaseListPage {
    pub columns: Vec<ReportColumn>,
    pub rows: Vec<Vec<String>>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, Tsify)]
pub struct CaseListOrder {
    pub column: u32,
    pub descending: bool,
}

/// Pools tables of per-case scores, segfair's or another tool's. `contents` has the bytes of each of `paths`.
#[wasm_bindgen(js_name = poolScores)]
pub fn pool_scores(
    paths: Vec<String>,
    contents: Vec<js_sys::Uint8Array>,
    options: &Ts<PoolOptions>,
) -> Thrown<Ts<Study>> {
    if paths.len() != contents.len() {
        return Err(thrown("give one content for each path"));
    }
    let read = |(path, bytes): (&String, &js_sys::Uint8Array)| {
        let table = read_table(path, &bytes.to_vec()).map_err(|error| Problem::new(error).in_file(path))?;
        Sheet::read(path, &table)
    };
    let sheets = paths.iter().zip(&contents).map(read).collect::<Result<_, _>>()?;
    to_js(&pool(sheets, &[], &checked(options)?, false).outcome?.study)
}

/// Holds a study, so that regrouping it copies nothing. Call `free` when done.
#[wasm_bindgen]
pub struct StudyAnalyser {
    study: Study,
    /// Kept while the same order is paged through.
    list: Option<(AnalysisOptions, Option<CaseListOrder>, CaseList)>,
    /// The last whole analysis, by its options and whether it is shareable, so that more exports need no resampling.
    analysed: Option<((AnalysisOptions, bool), Analysis)>,
}

impl StudyAnalyser {
    fn analyser(&self, options: &Ts<AnalysisOptions>) -> Thrown<Analyser<'_>> {
        Ok(Analyser::new(&self.study, &checked(options)?)?)
    }

    fn analysis(&mut self, options: &Ts<AnalysisOptions>, shareable: bool) -> Thrown<&Analysis> {
        let key = (checked(options)?, shareable);
        let analysis = match self.analysed.take() {
            Some((held_key, analysis)) if held_key == key => analysis,
            _ if shareable => self.analyser(options)?.shareable()?.0.analyse(),
            _ => self.analyser(options)?.analyse(),
        };
        Ok(&self.analysed.insert((key, analysis)).1)
    }
}

#[wasm_bindgen]
impl StudyAnalyser {
    #[wasm_bindgen(constructor)]
    pub fn new(study: &Ts<Study>) -> Thrown<Self> {
        let study = from_js(study)?;
        study.check_shape()?;
        Ok(Self { study, list: None, analysed: None })
    }

    /// The whole analysis, with intervals and tests.
    pub fn analyse(&mut self, options: &Ts<AnalysisOptions>) -> Thrown<Ts<Analysis>> {
        to_js(self.analysis(options, false)?)
    }

    /// The main tables without their intervals, in milliseconds.
    pub fn estimates(&self, options: &Ts<AnalysisOptions>) -> Thrown<Ts<Estimates>> {
        let analyser = self.analyser(options)?;
        let overview = analyser.overview();
        let mut unresampled = overview.clone();
        unresampled.options.resamples = 0;
        let section = |part| Ok(sections::main_section(&unresampled, part as u32, &analyser.estimates(part)?));
        let estimates = Estimates {
            sections: (0..analyser.part_count()).map(section).collect::<Thrown<_>>()?,
            cohort: prose::cohort(&overview),
            methods_paragraph: prose::methods_paragraph(&overview),
            columns: analyser.column_choices(),
            metrics: analyser.available_metrics().into_iter().map(|metric| (metric, metric.label().into())).collect(),
            overview,
        };
        to_js(&estimates)
    }

    /// One of the estimates' sections in full, with its numbers. Parts can be computed in different workers.
    pub fn part(&self, options: &Ts<AnalysisOptions>, part: usize) -> Thrown<Ts<AnalysisPart>> {
        let analyser = self.analyser(options)?;
        let breakdown = analyser.breakdown(part)?;
        let section = sections::section(&analyser.overview(), part as u32, &breakdown);
        to_js(&AnalysisPart { breakdown, section })
    }

    /// What the other equity formulas, HD95 variants and empty-mask rules would change.
    pub fn conventions(&self, options: &Ts<AnalysisOptions>) -> Thrown<Ts<ReportSection>> {
        let analyser = self.analyser(options)?;
        to_js(&report::conventions::section(&analyser.overview(), &analyser.convention_effects()))
    }

    /// The cases behind a number, worst first, or only the one called `only_id`.
    pub fn cases(
        &self,
        options: &Ts<AnalysisOptions>,
        query: &Ts<CaseQuery>,
        only_id: Option<String>,
    ) -> Thrown<Ts<CaseSelection>> {
        to_js(&case_list::select(&self.analyser(options)?, &from_js(query)?, only_id.as_deref())?)
    }

    #[wasm_bindgen(js_name = scoreChart)]
    pub fn score_chart(&self, options: &Ts<AnalysisOptions>, query: &Ts<CaseQuery>) -> Thrown<Ts<ScoreChart>> {
        to_js(&self.analyser(options)?.score_chart(&from_js(query)?)?)
    }

    /// The query's metric is one of the two cup-to-disc ratio errors.
    pub fn agreement(&self, options: &Ts<AnalysisOptions>, query: &Ts<CaseQuery>) -> Thrown<Option<Ts<Agreement>>> {
        self.analyser(options)?.agreement(&from_js(query)?)?.as_ref().map(to_js).transpose()
    }

    /// `count` rows of the per-case scores as text, from row `first`.
    #[wasm_bindgen(js_name = caseList)]
    pub fn case_list(
        &mut self,
        options: &Ts<AnalysisOptions>,
        order: Option<Ts<CaseListOrder>>,
        first: usize,
        count: usize,
    ) -> Thrown<Ts<CaseListPage>> {
        let (options, order) = (checked(options)?, order.as_ref().map(from_js).transpose()?);
        let list = match self.list.take() {
            Some((held_options, held_order, list)) if held_options == options && held_order == order => list,
            _ => {
                let mut list = CaseList::new(&self.study, &options);
                if let Some(CaseListOrder { column, descending }) = order {
                    list.sort(&self.study, column as usize, descending)?;
                }
                list
            }
        };
        let page = CaseListPage { columns: list.columns(&self.study), rows: list.rows(&self.study, first, count) };
        self.list = Some((options, order, list));
        to_js(&page)
    }

    /// The names that a shareable export would hold, for the user to see first. It throws what that export would.
    #[wasm_bindgen(js_name = sharedNames)]
    pub fn shared_names(&self, options: &Ts<AnalysisOptions>) -> Thrown<Ts<SharedNames>> {
        to_js(&self.analyser(options)?.shareable()?.1)
    }

    /// A shareable export has no ids or file names, and no group of fewer than 5 patients. HTML always is.
    pub fn export(
        &mut self,
        options: &Ts<AnalysisOptions>,
        format: &Ts<ExportFormat>,
        shareable: bool,
    ) -> Thrown<String> {
        let format = from_js(format)?;
        Ok(report::export(self.analysis(options, shareable || format.is_always_shareable())?, format))
    }

    /// An export that is not shareable, with no new resampling, from the breakdown of every `part` under these options.
    #[wasm_bindgen(js_name = exportParts)]
    pub fn export_parts(
        &mut self,
        options: &Ts<AnalysisOptions>,
        format: &Ts<ExportFormat>,
        breakdowns: Vec<Ts<Breakdown>>,
    ) -> Thrown<String> {
        let chosen = from_js(format)?;
        if chosen.is_always_shareable() {
            return self.export(options, format, true);
        }
        let analyser = self.analyser(options)?;
        if breakdowns.len() != analyser.part_count() {
            return Err(thrown("give the breakdown of every part, in order"));
        }
        Ok(report::export(&analyser.assemble(all_from_js(&breakdowns)?), chosen))
    }

    /// The means under every convention, for `checkPrintedTables` to compare tables with.
    #[wasm_bindgen(js_name = cohortMeans)]
    pub fn cohort_means(&self, options: &Ts<AnalysisOptions>) -> Thrown<Ts<CohortMeans>> {
        to_js(&CohortMeans::new(&self.study, &checked(options)?)?)
    }

    #[wasm_bindgen(js_name = perCaseCsv)]
    pub fn per_case_csv(&self, options: &Ts<AnalysisOptions>) -> Thrown<String> {
        Ok(per_case_csv(&self.study, checked(options)?.hd95_in_force()))
    }
}
