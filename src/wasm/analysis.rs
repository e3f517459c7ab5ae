//! Group statistics, reports and exports from per-case scores.

use serde::{Deserialize, Serialize};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use super::lists::all_to_rust;
use crate::check::CohortMeans;
use crate::fairness::cases::{Agreement, CaseQuery, ScoreChart};
use crate::fairness::results::{Analysis, Breakdown, Overview};
use crate::fairness::{Analyser, AnalysisOptions, ColumnChoice, Metric, check_shape};
use crate::formats::table::read_table;
use crate::report::case_list::{self, CaseList, CaseSelection};
use crate::report::document::{ReportColumn, ReportSection};
use crate::report::{self, ExportFormat, prose, sections};
use crate::scores::{PoolOptions, Status, Study, per_case_csv, pool};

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
) -> Result<Ts<Study>, JsError> {
    if paths.len() != contents.len() {
        return Err(JsError::new("give one content for each path"));
    }
    let read = |(path, bytes): (String, &js_sys::Uint8Array)| match read_table(&path, &bytes.to_vec()) {
        Ok(table) => Ok((path, table)),
        Err(error) => Err(JsError::new(&format!("{path}: {error}"))),
    };
    let tables = paths.into_iter().zip(&contents).map(read).collect::<Result<Vec<_>, _>>()?;
    Ok(pool(&tables, &options.to_rust()?)?.study.into_ts()?)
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
    fn analyser(&self, options: &Ts<AnalysisOptions>) -> Result<Analyser<'_>, JsError> {
        Ok(Analyser::new(&self.study, &options.to_rust()?)?)
    }

    fn analysis(&mut self, options: &Ts<AnalysisOptions>, shareable: bool) -> Result<&Analysis, JsError> {
        let key = (options.to_rust()?, shareable);
        let analysis = match self.analysed.take() {
            Some((held_key, analysis)) if held_key == key => analysis,
            _ if shareable => self.analyser(options)?.into_shareable()?.analyse()?,
            _ => self.analyser(options)?.analyse()?,
        };
        Ok(&self.analysed.insert((key, analysis)).1)
    }
}

#[wasm_bindgen]
impl StudyAnalyser {
    #[wasm_bindgen(constructor)]
    pub fn new(study: &Ts<Study>) -> Result<Self, JsError> {
        let study = study.to_rust()?;
        check_shape(&study)?;
        Ok(Self { study, list: None, analysed: None })
    }

    /// The same from a study without its scores, each score's status, and an array for each field of its measures.
    #[wasm_bindgen(js_name = fromPacked)]
    pub fn from_packed(
        study: &Ts<Study>,
        statuses: Vec<Ts<Status>>,
        fields: Vec<String>,
        values: Vec<js_sys::Float64Array>,
    ) -> Result<Self, JsError> {
        let mut study = study.to_rust()?;
        study.set_statuses(all_to_rust(&statuses)?.into_iter());
        for (field, values) in fields.iter().zip(values) {
            study.set_measure(field, &values.to_vec())?;
        }
        check_shape(&study)?;
        Ok(Self { study, list: None, analysed: None })
    }

    /// The whole analysis, with intervals and tests.
    pub fn analyse(&mut self, options: &Ts<AnalysisOptions>) -> Result<Ts<Analysis>, JsError> {
        Ok(Ts::from_rust(self.analysis(options, false)?)?)
    }

    /// The main tables without their intervals, in milliseconds.
    pub fn estimates(&self, options: &Ts<AnalysisOptions>) -> Result<Ts<Estimates>, JsError> {
        let analyser = self.analyser(options)?;
        let overview = analyser.overview();
        let mut unresampled = overview.clone();
        unresampled.options.resamples = 0;
        let section = |part| Ok(sections::main_section(&unresampled, part as u32, &analyser.estimates(part)?));
        let estimates = Estimates {
            sections: (0..analyser.part_count()).map(section).collect::<Result<_, JsError>>()?,
            cohort: prose::cohort(&overview),
            methods_paragraph: prose::methods_paragraph(&overview),
            columns: analyser.column_choices(),
            metrics: analyser.available_metrics().into_iter().map(|metric| (metric, metric.label().into())).collect(),
            overview,
        };
        Ok(estimates.into_ts()?)
    }

    /// One of the estimates' sections in full, with its numbers. Parts can be computed in different workers.
    pub fn part(&self, options: &Ts<AnalysisOptions>, part: usize) -> Result<Ts<AnalysisPart>, JsError> {
        let analyser = self.analyser(options)?;
        let breakdown = analyser.breakdown(part)?;
        let section = sections::section(&analyser.overview(), part as u32, &breakdown);
        Ok(AnalysisPart { breakdown, section }.into_ts()?)
    }

    /// What the other equity formulas, HD95 variants and empty-mask rules would change.
    pub fn conventions(&self, options: &Ts<AnalysisOptions>) -> Result<Ts<ReportSection>, JsError> {
        let analyser = self.analyser(options)?;
        Ok(report::conventions::section(&analyser.overview(), &analyser.convention_effects()).into_ts()?)
    }

    /// The cases behind a number, worst first, or only the one called `only_id`.
    pub fn cases(
        &self,
        options: &Ts<AnalysisOptions>,
        query: &Ts<CaseQuery>,
        only_id: Option<String>,
    ) -> Result<Ts<CaseSelection>, JsError> {
        Ok(case_list::select(&self.analyser(options)?, &query.to_rust()?, only_id.as_deref())?.into_ts()?)
    }

    #[wasm_bindgen(js_name = scoreChart)]
    pub fn score_chart(&self, options: &Ts<AnalysisOptions>, query: &Ts<CaseQuery>) -> Result<Ts<ScoreChart>, JsError> {
        Ok(self.analyser(options)?.score_chart(&query.to_rust()?)?.into_ts()?)
    }

    /// The query's metric is one of the two cup-to-disc ratio errors.
    pub fn agreement(
        &self,
        options: &Ts<AnalysisOptions>,
        query: &Ts<CaseQuery>,
    ) -> Result<Option<Ts<Agreement>>, JsError> {
        Ok(self.analyser(options)?.agreement(&query.to_rust()?)?.map(|agreement| agreement.into_ts()).transpose()?)
    }

    /// `count` rows of the per-case scores as text, from row `first`.
    #[wasm_bindgen(js_name = caseList)]
    pub fn case_list(
        &mut self,
        options: &Ts<AnalysisOptions>,
        order: Option<Ts<CaseListOrder>>,
        first: usize,
        count: usize,
    ) -> Result<Ts<CaseListPage>, JsError> {
        let (options, order) = (options.to_rust()?, order.map(|order| order.to_rust()).transpose()?);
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
        Ok(page.into_ts()?)
    }

    /// A shareable export has no ids or file names, and no group of fewer than 5 patients. HTML always is.
    pub fn export(
        &mut self,
        options: &Ts<AnalysisOptions>,
        format: &Ts<ExportFormat>,
        shareable: bool,
    ) -> Result<String, JsError> {
        let format = format.to_rust()?;
        Ok(report::export(self.analysis(options, shareable || format.is_always_shareable())?, format))
    }

    /// An export that is not shareable, with no new resampling, from the breakdown of every `part` under these options.
    #[wasm_bindgen(js_name = exportParts)]
    pub fn export_parts(
        &mut self,
        options: &Ts<AnalysisOptions>,
        format: &Ts<ExportFormat>,
        breakdowns: Vec<Ts<Breakdown>>,
    ) -> Result<String, JsError> {
        let chosen = format.to_rust()?;
        if chosen.is_always_shareable() {
            return self.export(options, format, true);
        }
        let analyser = self.analyser(options)?;
        if breakdowns.len() != analyser.part_count() {
            return Err(JsError::new("give the breakdown of every part, in order"));
        }
        Ok(report::export(&analyser.assemble(all_to_rust(&breakdowns)?), chosen))
    }

    /// The means under every convention, for `checkPrintedTables` to compare tables with.
    #[wasm_bindgen(js_name = cohortMeans)]
    pub fn cohort_means(&self, options: &Ts<AnalysisOptions>) -> Result<Ts<CohortMeans>, JsError> {
        Ok(CohortMeans::new(&self.study, &options.to_rust()?)?.into_ts()?)
    }

    #[wasm_bindgen(js_name = perCaseCsv)]
    pub fn per_case_csv(&self, options: &Ts<AnalysisOptions>) -> Result<String, JsError> {
        Ok(per_case_csv(&self.study, options.to_rust()?.hd95_in_force()))
    }
}
