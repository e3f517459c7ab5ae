//! The tables that show what each convention changes.

use super::document::{ReportBlock, ReportCell, ReportColumn, ReportSection, ReportTable};
use super::numbers::{self, NO_VALUE, capitalised, metric_name};
use crate::fairness::conventions::{ConventionEffect, Sensitive, Statistic};
use crate::fairness::results::Overview;
use crate::text::{counted, listed};

pub fn section(overview: &Overview, effects: &[ConventionEffect]) -> ReportSection {
    let with_effect = effects.iter().filter(|effect| !effect.sensitive.is_empty());
    ReportSection {
        title: "What the conventions change".into(),
        sentences: effects.iter().map(sentence).collect(),
        tables: with_effect.map(|effect| table(overview, effect)).collect(),
    }
}

fn sentence(effect: &ConventionEffect) -> String {
    let with = |test: fn(&Sensitive) -> bool| effect.sensitive.iter().filter(|sensitive| test(sensitive)).count();
    if effect.sensitive.is_empty() {
        return format!("{}: changes nothing here.", effect.convention);
    }
    format!(
        "{}: changes {}, among them {} of methods and {}.",
        effect.convention,
        counted(effect.sensitive.len(), "result"),
        counted(with(Sensitive::changes_ranking), "ranking"),
        counted(with(Sensitive::changes_worst_group), "worst group"),
    )
}

fn table(overview: &Overview, effect: &ConventionEffect) -> ReportTable {
    let mut columns = ["Result", "Method"].map(ReportColumn::words).to_vec();
    columns.extend(effect.variants.iter().map(|&name| ReportColumn::numbers([name])));
    if effect.sensitive.iter().any(|of| of.changes_ranking() || of.changes_worst_group()) {
        columns.push(ReportColumn::words("Also changes"));
    }
    let column_count = columns.len();
    let block = |structure: &String| ReportBlock {
        label: capitalised(structure),
        rows: effect
            .sensitive
            .iter()
            .filter(|of| of.structure == *structure)
            .flat_map(|of| rows(overview, of))
            .map(|row| row.into_iter().take(column_count).collect())
            .collect(),
    };
    ReportTable {
        title: effect.convention.into(),
        label_heading: "Structure".into(),
        columns,
        blocks: overview.structures.iter().map(block).filter(|block| !block.rows.is_empty()).collect(),
        note: if overview.methods.len() > 1 { "Each method's rank is in brackets.".into() } else { String::new() },
    }
}

fn rows(overview: &Overview, sensitive: &Sensitive) -> Vec<Vec<ReportCell>> {
    let (metric, attribute) = (metric_name(sensitive.metric, overview.unit), &sensitive.attribute);
    let name = match sensitive.statistic {
        Statistic::Overall => format!("Overall {metric}"),
        Statistic::EquityScaled => format!("ES-{metric} by {attribute}"),
        Statistic::WorstGroup => format!("Worst {metric} by {attribute}"),
    };
    let flags = [(sensitive.changes_ranking(), "the ranking"), (sensitive.changes_worst_group(), "the worst group")];
    let also = listed(flags.iter().filter(|flag| flag.0).map(|flag| flag.1));
    let cell = |variant: usize, method: usize| {
        let Some((value, group)) = &sensitive.values[variant][method] else { return NO_VALUE.into() };
        let rank = sensitive.rank(variant, method).filter(|_| overview.methods.len() > 1);
        let text = format!(
            "{}{}{}",
            group.as_ref().map(|group| format!("{group}: ")).unwrap_or_default(),
            numbers::value(sensitive.metric, *value),
            rank.map(|rank| format!(" ({rank})")).unwrap_or_default(),
        );
        ReportCell { bold: rank == Some(1), ..text.into() }
    };
    let row = |(method, method_name): (usize, &String)| {
        let once = |text: &str| ReportCell::from(if method == 0 { text } else { "" });
        let cells = (0..sensitive.values.len()).map(|variant| cell(variant, method));
        [once(&name), method_name.as_str().into()].into_iter().chain(cells).chain([once(&also)]).collect()
    };
    overview.methods.iter().enumerate().map(row).collect()
}
