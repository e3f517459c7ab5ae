//! Per-case scores as lists to look through.

use serde::{Deserialize, Serialize};

use super::document::ReportColumn;
use super::numbers::{self, metric_name};
use crate::fairness::cases::CaseQuery;
use crate::fairness::{Analyser, AnalysisOptions, no_such};
use crate::metrics::{Metric, Status};
use crate::problem::Problem;
use crate::study::Study;
use crate::text::listed;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct CaptionedCase {
    pub id: String,
    pub caption: String,
    /// The one to draw. For a mean over structures, it is the worst.
    pub structure: String,
}

/// Cases to look at, worst first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct CaseSelection {
    pub title: String,
    pub method: String,
    pub cases: Vec<CaptionedCase>,
}

/// The cases behind a mean, or only the one called `only_id`.
pub fn select(analyser: &Analyser, query: &CaseQuery, only_id: Option<&str>) -> Result<CaseSelection, Problem> {
    let name = metric_name(query.metric, analyser.study().unit);
    let grouping = analyser.grouping(query)?;
    let group = query.group.filter(|_| query.part > 0).and_then(|group| grouping.labels.get(group as usize));
    let groups = group
        .map(|group| (&grouping.name, group))
        .into_iter()
        .chain(query.within.iter().map(|(of, group)| (of, group)));
    let groups = listed(groups.map(|(attribute, group)| format!("{attribute} {group}")));
    let whose = if groups.is_empty() { "all cases".into() } else { groups };
    let cases = analyser.cases(query)?.into_iter().filter(|case| only_id.is_none_or(|id| id == case.id)).map(|case| {
        let status = if case.status == Status::Ok { String::new() } else { format!(", {}", case.status.name()) };
        let worst =
            case.worst_structure.as_ref().map(|structure| format!(", worst in {structure}")).unwrap_or_default();
        let caption = format!("{name} {}{status}{worst}", numbers::value(query.metric, case.value));
        CaptionedCase {
            id: case.id,
            caption,
            structure: case.worst_structure.unwrap_or_else(|| query.structure.clone()),
        }
    });
    let label = if query.structure.parse::<f64>().is_ok() { "Label " } else { "" };
    let of_method = if analyser.study().methods.len() > 1 { format!(" of {}", query.method) } else { String::new() };
    let structure = numbers::capitalised(&query.structure);
    Ok(CaseSelection {
        title: format!("{label}{structure} {name}{of_method}, {}", only_id.unwrap_or(&whose)),
        method: query.method.clone(),
        cases: cases.collect(),
    })
}

#[derive(Clone, Copy)]
enum Field {
    Id,
    Method,
    Structure,
    Status,
    Score(Metric),
    Attribute(usize),
}

enum Content<'a> {
    Text(&'a str),
    Score(Metric, Option<f64>),
}

/// Every score of a study as a row. The first three cells are its case, method and structure.
pub struct CaseList {
    options: AnalysisOptions,
    fields: Vec<Field>,
    /// Indexes the study's scores.
    order: Vec<u32>,
}

impl CaseList {
    pub fn new(study: &Study, options: &AnalysisOptions) -> Self {
        let mut fields = vec![Field::Id, Field::Method, Field::Structure, Field::Status];
        fields.extend(
            Metric::ALL.into_iter().filter(|metric| options.is_given(*metric, study.scores.iter())).map(Field::Score),
        );
        fields.extend((0..study.attributes.len()).map(Field::Attribute));
        Self { options: options.clone(), fields, order: (0..study.scores.len() as u32).collect() }
    }

    pub fn columns(&self, study: &Study) -> Vec<ReportColumn> {
        let column = |field: &Field| match *field {
            Field::Id => ReportColumn::words("Case"),
            Field::Method => ReportColumn::words("Method"),
            Field::Structure => ReportColumn::words("Structure"),
            Field::Status => ReportColumn::words("Status"),
            Field::Score(metric) => ReportColumn::numbers([metric_name(metric, study.unit)]),
            Field::Attribute(index) => ReportColumn::words(&study.attributes[index].name),
        };
        self.fields.iter().map(column).collect()
    }

    fn content<'a>(&self, study: &'a Study, index: usize, field: Field) -> Content<'a> {
        let (score, [method, case, structure]) = (study.scores.get(index), study.place(index));
        Content::Text(match field {
            Field::Id => &study.case_ids[case],
            Field::Method => &study.methods[method],
            Field::Structure => &study.structures[structure],
            Field::Status => score.status().name(),
            Field::Attribute(index) => &study.attributes[index].cells[case],
            Field::Score(metric) => return Content::Score(metric, self.options.value(metric, score)),
        })
    }

    /// Numbers come before words, and empty cells last in either direction.
    pub fn sort(&mut self, study: &Study, column: usize, descending: bool) -> Result<(), Problem> {
        let field = *self.fields.get(column).ok_or_else(|| no_such("column"))?;
        let key = |score| match self.content(study, score, field) {
            Content::Score(_, value) => (value.is_none(), value.unwrap_or(0.0), ""),
            Content::Text(text) => (text.is_empty(), text.parse().unwrap_or(f64::INFINITY), text),
        };
        let mut keyed: Vec<_> = (0..study.scores.len()).map(key).zip(0..).collect();
        keyed.sort_by(|(a, _), (b, _)| {
            let ascending = a.1.total_cmp(&b.1).then_with(|| a.2.cmp(b.2));
            a.0.cmp(&b.0).then(if descending { ascending.reverse() } else { ascending })
        });
        self.order = keyed.into_iter().map(|(_, index)| index).collect();
        Ok(())
    }

    pub fn rows(&self, study: &Study, first: usize, count: usize) -> Vec<Vec<String>> {
        let cell = |score, field| match self.content(study, score, field) {
            Content::Text(text) => text.into(),
            Content::Score(metric, value) => numbers::optional(metric, value),
        };
        let scores = self.order.iter().skip(first).take(count).map(|&index| index as usize);
        scores.map(|score| self.fields.iter().map(|&field| cell(score, field)).collect()).collect()
    }
}
