//! What the labels of each row, and the role of each column, say of their cells.

use std::collections::{HashMap, HashSet};

use super::{Cases, Series, Subject};
use crate::check::heading::{Heading, Statistic};
use crate::check::table::{ColumnKind, ColumnRole, PrintedTable};
use crate::check::vocabulary::{attribute_of_group, key};
use crate::text::one_line;

fn append(text: &mut String, more: &str) {
    if !more.is_empty() {
        *text = one_line(&format!("{text} {more}"));
    }
}

#[derive(Default)]
pub(super) struct Labels {
    pub subject: Subject,
    pub counts_cases: bool,
    pub size: Option<u32>,
}

pub(super) fn row_labels(table: &PrintedTable, row: usize) -> Labels {
    let mut labels = Labels::default();
    let subject = &mut labels.subject;
    for (column, role) in table.columns.iter().enumerate() {
        if !role.kind.labels_rows() {
            continue;
        }
        let text = table.text(row, column);
        let heading = Heading::parse(text);
        let counts_cases = heading.counts_cases && (heading.name.is_empty() || heading.names_group());
        labels.counts_cases |= counts_cases;
        match role.kind {
            ColumnKind::Group | ColumnKind::Metric => {
                let headed = table.headings(column).last().map(|text| Heading::parse(text).attribute);
                if subject.attribute.is_empty() {
                    subject.attribute = headed.filter(|it| !it.is_empty()).unwrap_or(heading.attribute.clone());
                }
                subject.quantity = heading.quantity.or(subject.quantity);
                labels.size = heading.size.or(labels.size);
                if role.kind == ColumnKind::Metric && !heading.names_quantity() && !counts_cases {
                    subject.other_metric = heading.name;
                } else if heading.name.is_empty() && role.kind == ColumnKind::Group && !heading.structure.is_empty() {
                    subject.cases = Cases::named(&heading.structure);
                } else {
                    append(&mut subject.series.block, &heading.structure);
                    if !heading.name.is_empty() {
                        subject.cases = Cases::named(&heading.name);
                    }
                }
            }
            _ if counts_cases => {}
            ColumnKind::Attribute if heading.overall => {}
            ColumnKind::Attribute => subject.attribute = text.to_owned(),
            ColumnKind::Block => append(&mut subject.series.block, text),
            // A tick in an ablation means its heading.
            _ if text.chars().count() == 1 && !text.contains(char::is_alphanumeric) && !heading.names_quantity() => {
                append(&mut subject.series.method, &format!("{} {text}", table.headings(column).join(" ")));
            }
            _ => {
                // A last row of `Δ` or `p-value` is not a method.
                if heading.name.is_empty() && matches!(heading.quantity.statistic, Statistic::Summary(_)) {
                    subject.quantity = heading.quantity;
                }
                append(&mut subject.series.method, text);
            }
        }
    }
    labels
}

pub(super) fn column_labels(table: &PrintedTable, column: usize, role: &ColumnRole) -> Labels {
    let metric = Heading::parse(&role.metric);
    let series = Series { block: one_line(&role.block), round: 0, method: one_line(&role.method) };
    let subject = Subject {
        series,
        attribute: one_line(&role.attribute),
        cases: Cases::named(&one_line(&role.group)),
        quantity: metric.quantity,
        other_metric: metric.name,
    };
    let size = table.headings(column).into_iter().rev().find_map(|text| Heading::parse(text).size);
    Labels { subject, counts_cases: role.kind == ColumnKind::Size, size }
}

pub(super) fn combine(row: &Subject, column: &Subject) -> Subject {
    let mut subject = row.clone();
    append(&mut subject.series.block, &column.series.block);
    append(&mut subject.series.method, &column.series.method);
    append(&mut subject.other_metric, &column.other_metric);
    subject.quantity = row.quantity.or(column.quantity);
    if subject.attribute.is_empty() {
        subject.attribute.clone_from(&column.attribute);
    }
    if subject.cases == Cases::Overall {
        subject.cases = column.cases.clone();
    }
    subject
}

/// Gives groups that have no attribute the one they are known by, so that `Male, Female, Asian, Black` are two sets.
pub(super) fn infer_attributes(labels: &mut [(usize, Labels)]) {
    let lists_ethnicity = labels.iter().any(|(_, it)| key(it.subject.cases.name()).starts_with("non hispanic"));
    let known = |labels: &Labels| {
        let found = attribute_of_group(labels.subject.cases.name());
        found.filter(|&attribute| attribute != "Ethnicity" || lists_ethnicity)
    };
    let mut attribute = labels.iter().find_map(|(_, labels)| known(labels)).unwrap_or_default();
    let named: Vec<_> = labels.iter().map(|(_, labels)| known(labels)).collect();
    for ((_, Labels { subject, .. }), named) in labels.iter_mut().zip(named) {
        attribute = named.unwrap_or(attribute);
        if subject.attribute.is_empty() && subject.cases != Cases::Overall {
            attribute.clone_into(&mut subject.attribute);
        }
    }
}

pub(super) fn count_rounds(rows: &mut [(usize, Labels)]) {
    let mut blocks: HashMap<String, (u32, HashSet<_>)> = HashMap::new();
    for (_, Labels { subject, counts_cases, .. }) in rows {
        let (round, seen) = blocks.entry(subject.series.block.clone()).or_default();
        let label = (subject.series.method.clone(), subject.attribute.clone(), subject.column_name(), *counts_cases);
        if seen.contains(&label) {
            seen.clear();
            *round += 1;
        }
        seen.insert(label);
        subject.series.round = *round;
    }
}
