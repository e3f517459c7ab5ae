//! Group statistics, reports and exports from per-case scores.

use serde::{Deserialize, Serialize};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use super::convert::{Thrown, all_to_js, checked, from_js, thrown, to_js};
use crate::check::CohortMeans;
use crate::fairness::cases::{Agreement, CaseQuery, ScoreChart};
use crate::fairness::results::{Analysis, Breakdown, GroupedScores, Overview, Verdict};
use crate::fairness::sharing::SharedNames;
use crate::fairness::{Analyser, AnalysisOptions, AnalysisSession, ColumnChoice, FinishedTask, KeyedTask, no_such};
use crate::formats::table::read_table;
use crate::metrics::Metric;
use crate::problem::Problem;
use crate::report::case_list::{self, CaseList, CaseSelection};
use crate::report::document::{ReportColumn, ReportSection, ReportTable};
use crate::report::findings::{Finding, findings};
use crate::report::gap_map::{GapMap, matching_structures};
use crate::report::sections::overview;
use crate::report::{self, ExportFormat, prose, sections};
use crate::study::{PoolOptions, Sheet, Study, per_case_csv, pool};

/// What the first screen shows, as far as it is worked out.
#[derive(Serialize, Deserialize, Tsify)]
pub struct AnalysisSummary {
    pub overview: Overview,
    /// A sentence on the cases and patients.
    pub cohort: String,
    pub methods_paragraph: String,
    /// Each one that the scores hold, with its label.
    pub metrics: Vec<(Metric, String)>,
    /// All cases, and then each attribute.
    pub parts: Vec<String>,
    pub overall: ReportTable,
    pub findings: Vec<Finding>,
    pub not_compared: Option<String>,
    pub weak_spots: ReportTable,
    /// What each of the options' criteria asks for.
    pub demands: Vec<String>,
    /// For any worker to `run`, and this one to `record`.
    pub pending: Vec<KeyedTask>,
}

/// One attribute's sentences and main tables.
#[derive(Serialize, Deserialize, Tsify)]
pub struct PartDetail {
    pub section: ReportSection,
    /// Those that match the filter. Of many, the ones with the clearest gaps come first.
    pub structures: Vec<String>,
    pub groups: Vec<String>,
    pub has_gap: bool,
    pub has_sizes: bool,
    pub adjusted_for: Vec<String>,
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
    session: AnalysisSession,
    /// Kept while the same order is paged through.
    list: Option<(AnalysisOptions, Option<CaseListOrder>, CaseList)>,
    /// The last shareable analysis and its options, so that more exports need no resampling.
    shared: Option<(AnalysisOptions, Analysis)>,
}

impl StudyAnalyser {
    fn analyser(&mut self, options: &Ts<AnalysisOptions>) -> Thrown<&Analyser<'static>> {
        Ok(self.session.analyser(&checked(options)?)?)
    }

    fn shared_analysis(&mut self, options: AnalysisOptions) -> Thrown<&Analysis> {
        let analysis = match self.shared.take() {
            Some((held, analysis)) if held == options => analysis,
            _ => self.session.analyser(&options)?.shareable()?.0.analyse(),
        };
        Ok(&self.shared.insert((options, analysis)).1)
    }

    fn part(&mut self, options: &Ts<AnalysisOptions>, part: u32) -> Thrown<(&Overview, &Breakdown)> {
        let analysis = self.session.so_far(&checked(options)?)?;
        Ok((&analysis.overview, analysis.part(part).ok_or_else(|| no_such("attribute"))?))
    }
}

#[wasm_bindgen]
impl StudyAnalyser {
    #[wasm_bindgen(constructor)]
    pub fn new(study: &Ts<Study>) -> Thrown<Self> {
        Ok(Self { session: AnalysisSession::new(from_js(study)?)?, list: None, shared: None })
    }

    /// The whole analysis, with intervals and tests. What an earlier call worked out is not done again.
    pub fn analyse(&mut self, options: &Ts<AnalysisOptions>) -> Thrown<Ts<Analysis>> {
        to_js(self.session.finish(&checked(options)?)?)
    }

    /// It does no resampling itself.
    pub fn summary(&mut self, options: &Ts<AnalysisOptions>) -> Thrown<Ts<AnalysisSummary>> {
        let metrics = self.analyser(options)?.available_metrics();
        let options = checked(options)?;
        let pending = self.session.pending(&options)?;
        let analysis = self.session.so_far(&options)?;
        let about = &analysis.overview;
        to_js(&AnalysisSummary {
            overview: Overview { summary: Vec::new(), failed_cases: Vec::new(), ..about.clone() },
            cohort: prose::cohort(about),
            methods_paragraph: prose::methods_paragraph(about),
            metrics: metrics.into_iter().map(|metric| (metric, metric.label().into())).collect(),
            parts: analysis.parts().map(|(_, breakdown)| breakdown.attribute.clone()).collect(),
            overall: overview::overall_scores(analysis),
            findings: findings(analysis),
            not_compared: overview::not_compared(analysis),
            weak_spots: overview::weak_spots(analysis, usize::MAX),
            demands: about.options.criteria.iter().map(|criterion| report::demand(about, criterion)).collect(),
            pending,
        })
    }

    pub fn run(&mut self, options: &Ts<AnalysisOptions>, task: &Ts<KeyedTask>) -> Thrown<Ts<FinishedTask>> {
        to_js(&self.session.run(&checked(options)?, from_js(task)?)?)
    }

    pub fn record(&mut self, finished: &Ts<FinishedTask>) -> Thrown<()> {
        from_js(finished).map(|finished| self.session.record(finished))
    }

    /// What can be grouped by.
    pub fn columns(&mut self, options: &Ts<AnalysisOptions>) -> Thrown<Vec<Ts<ColumnChoice>>> {
        all_to_js(self.analyser(options)?.column_choices())
    }

    /// With no method, each cell has the method whose gap is the clearest.
    #[wasm_bindgen(js_name = gapMap)]
    pub fn gap_map(&mut self, options: &Ts<AnalysisOptions>, method: Option<String>) -> Thrown<Ts<GapMap>> {
        to_js(&GapMap::new(self.session.so_far(&checked(options)?)?, method.as_deref()))
    }

    /// Part 0 is all cases. `filter` is a structure's name, or a piece of several.
    pub fn detail(&mut self, options: &Ts<AnalysisOptions>, part: u32, filter: &str) -> Thrown<Ts<PartDetail>> {
        let (overview, breakdown) = self.part(options, part)?;
        let structures = matching_structures(overview, breakdown, filter);
        let mut tests = breakdown.scores.iter().filter_map(|scores| scores.disparity.as_ref()?.test);
        to_js(&PartDetail {
            section: sections::main_section(overview, part, breakdown, &structures),
            structures: structures.into_iter().map(String::from).collect(),
            groups: breakdown.groups.iter().map(|of| of.group.clone()).collect(),
            has_gap: tests.any(|test| test.verdict == Verdict::Gap),
            has_sizes: !breakdown.sizes.is_empty(),
            adjusted_for: breakdown.adjusted_for.clone(),
        })
    }

    /// The tables that `detail` leaves out.
    #[wasm_bindgen(js_name = detailTables)]
    pub fn detail_tables(
        &mut self,
        options: &Ts<AnalysisOptions>,
        part: u32,
        filter: &str,
    ) -> Thrown<Vec<Ts<ReportTable>>> {
        let (overview, breakdown) = self.part(options, part)?;
        all_to_js(sections::detail_tables(overview, part, breakdown, &matching_structures(overview, breakdown, filter)))
    }

    /// Every method's scores for the query's attribute, structure and metric.
    #[wasm_bindgen(js_name = groupedScores)]
    pub fn grouped_scores(
        &mut self,
        options: &Ts<AnalysisOptions>,
        query: &Ts<CaseQuery>,
    ) -> Thrown<Vec<Ts<GroupedScores>>> {
        let CaseQuery { part, structure, metric, .. } = from_js(query)?;
        let all = self.part(options, part)?.1.scores.iter();
        all_to_js(all.filter(|scores| scores.structure == structure && scores.metric == metric).cloned())
    }

    /// What the other equity formulas, HD95 variants and empty-mask rules would change.
    pub fn conventions(&mut self, options: &Ts<AnalysisOptions>) -> Thrown<Ts<ReportSection>> {
        let analyser = self.analyser(options)?;
        to_js(&report::conventions::section(&analyser.overview(), &analyser.convention_effects()))
    }

    /// The cases behind a number, worst first, or only the one called `only_id`.
    pub fn cases(
        &mut self,
        options: &Ts<AnalysisOptions>,
        query: &Ts<CaseQuery>,
        only_id: Option<String>,
    ) -> Thrown<Ts<CaseSelection>> {
        to_js(&case_list::select(self.analyser(options)?, &from_js(query)?, only_id.as_deref())?)
    }

    #[wasm_bindgen(js_name = scoreChart)]
    pub fn score_chart(&mut self, options: &Ts<AnalysisOptions>, query: &Ts<CaseQuery>) -> Thrown<Ts<ScoreChart>> {
        to_js(&self.analyser(options)?.score_chart(&from_js(query)?)?)
    }

    /// The query's metric is one of the two cup-to-disc ratio errors.
    pub fn agreement(&mut self, options: &Ts<AnalysisOptions>, query: &Ts<CaseQuery>) -> Thrown<Option<Ts<Agreement>>> {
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
                let mut list = CaseList::new(self.session.study(), &options);
                if let Some(CaseListOrder { column, descending }) = order {
                    list.sort(self.session.study(), column as usize, descending)?;
                }
                list
            }
        };
        let page = CaseListPage {
            columns: list.columns(self.session.study()),
            rows: list.rows(self.session.study(), first, count),
        };
        self.list = Some((options, order, list));
        to_js(&page)
    }

    /// The names that a shareable export would hold, for the user to see first. It throws what that export would.
    #[wasm_bindgen(js_name = sharedNames)]
    pub fn shared_names(&mut self, options: &Ts<AnalysisOptions>) -> Thrown<Ts<SharedNames>> {
        to_js(&self.analyser(options)?.shareable()?.1)
    }

    /// A shareable export has no ids or file names, and no group of fewer than 5 patients. HTML always is.
    pub fn export(
        &mut self,
        options: &Ts<AnalysisOptions>,
        format: &Ts<ExportFormat>,
        shareable: bool,
    ) -> Thrown<String> {
        let format: ExportFormat = from_js(format)?;
        let analysis = match shareable || format.is_always_shareable() {
            true => self.shared_analysis(checked(options)?)?,
            false => self.session.finish(&checked(options)?)?,
        };
        Ok(report::export(analysis, format))
    }

    /// The means under every convention, for `checkPrintedTables` to compare tables with.
    #[wasm_bindgen(js_name = cohortMeans)]
    pub fn cohort_means(&self, options: &Ts<AnalysisOptions>) -> Thrown<Ts<CohortMeans>> {
        to_js(&CohortMeans::new(self.session.study(), &checked(options)?)?)
    }

    #[wasm_bindgen(js_name = perCaseCsv)]
    pub fn per_case_csv(&self, options: &Ts<AnalysisOptions>) -> Thrown<String> {
        Ok(per_case_csv(self.session.study(), checked(options)?.hd95_in_force()))
    }
}
