//! What each column of numbers holds, from the headings above it.

use std::collections::HashSet;
use std::ops::Range;

use crate::check::heading::{Heading, Quantity, Statistic};
use crate::check::number::{has_decimals, is_number};
use crate::check::sequences::{only, runs};
use crate::check::table::{ColumnKind, ColumnRole, PrintedTable};
use crate::check::vocabulary::{self as words, attribute_of_group, is_one_of, mentions};
use crate::metrics::names::{METRICS, NamedMetric};

/// Fills the blank cells that a spanning heading leaves in text and spreadsheets.
pub(super) fn spread_headings(table: &mut PrintedTable, columns: &[usize]) {
    let header_rows = table.header_rows as usize;
    for row in (0..header_rows.saturating_sub(1)).rev() {
        let below = |&column: &usize| (row + 1..header_rows).map(|row| table.text(row, column)).collect::<Vec<_>>();
        let own: Vec<_> = columns.iter().map(|&column| table.text(row, column)).collect();
        if own.windows(2).any(|pair| !pair[0].is_empty() && pair[0] == pair[1]) {
            continue;
        }
        // A heading with nothing below it spans rows, not columns.
        let spanned: Vec<_> = (0..columns.len()).filter(|&at| !below(&columns[at]).concat().is_empty()).collect();
        let cycles = runs(spanned.iter().map(|&at| below(&columns[at])));
        let taken: HashSet<_> = own.iter().copied().zip(columns.iter().map(below)).collect();
        let mut filled = Vec::new();
        let printed = |cycle: &Range<usize>| only(spanned[cycle.clone()].iter().filter(|&&at| !own[at].is_empty()));
        // With one heading for each cycle of those below, it may stand anywhere above its cycle.
        let are_centred = cycles.len() > 1 && cycles.iter().all(|cycle| printed(cycle).is_some());
        for cycle in &cycles {
            let mut source = printed(cycle).filter(|_| are_centred);
            let cycle = &spanned[cycle.clone()];
            for at in cycle {
                source = if own[*at].is_empty() { source } else { Some(at) };
                let is_free = |source: &&usize| !taken.contains(&(own[**source], below(&columns[*at])));
                filled.extend(source.filter(is_free).map(|&source| (columns[*at], columns[source])));
            }
        }
        for (column, source) in filled {
            table.rows[row][column] = table.rows[row][source].clone();
        }
    }
}

/// The headings above one column, merged.
#[derive(Default)]
struct Stack {
    merged: Heading,
    /// The words that the vocabulary lacks, top first.
    names: Vec<String>,
}

impl Stack {
    fn read(texts: &[&str]) -> Self {
        let mut stack = Self::default();
        for heading in texts.iter().copied().map(Heading::parse) {
            let merged = &mut stack.merged;
            merged.quantity = Quantity {
                arrow: heading.quantity.arrow.or(merged.quantity.arrow),
                ..heading.quantity.or(merged.quantity)
            };
            merged.overall |= heading.overall;
            merged.counts_cases = heading.counts_cases || merged.counts_cases && !heading.names_quantity();
            for (kept, found) in
                [(&mut merged.structure, heading.structure), (&mut merged.attribute, heading.attribute)]
            {
                if !found.is_empty() {
                    *kept = found;
                }
            }
            stack.names.extend(Some(heading.name).filter(|name| !name.is_empty()));
        }
        stack
    }

    fn is_overall(&self) -> bool {
        self.merged.overall && !self.names.iter().any(|name| is_group(name))
    }
}

fn is_group(name: &str) -> bool {
    attribute_of_group(name).is_some() || is_one_of(name, words::UNKNOWN)
}

fn only_metric(prose: &str) -> Option<&'static NamedMetric> {
    let named: Vec<_> =
        METRICS.iter().filter(|metric| metric.spellings_in_print().any(|it| mentions(prose, it))).collect();
    // `95% Hausdorff distance` and `surface Dice` hold the names of other metrics.
    let is_part = |metric: &NamedMetric| {
        let wider = [("HD", "HD95"), ("Dice", "NSD"), ("IoU", "Boundary IoU")];
        wider.iter().any(|(part, whole)| metric.name == *part && named.iter().any(|other| other.name == *whole))
    };
    only(named.iter().copied().filter(|metric| !is_part(metric)))
}

/// What the corner of the header, or else the caption, says that every column holds.
fn quantity_of_table(table: &PrintedTable) -> Option<Quantity> {
    let mut in_corner = table.headings(0).into_iter().map(|text| Heading::parse(text).quantity);
    in_corner.find(|quantity| quantity.metric.is_some()).or_else(|| {
        let title = words::first_sentence(&table.caption);
        let is_of_other_things = mentions(title, words::OTHER_TABLES);
        let metric = only_metric(title).or_else(|| only_metric(&table.caption).filter(|_| !is_of_other_things))?;
        let statistic = Heading::parse(if mentions(title, words::CHANGES) { "change" } else { "" }).quantity.statistic;
        Some(Quantity { metric: Some(metric), statistic, arrow: None })
    })
}

/// How many names at the top of each stack are not a group's. `None` when the columns do not tell groups apart.
fn outer_names(table: &PrintedTable, stacks: &[&Stack]) -> Option<usize> {
    let means = || stacks.iter().filter(|stack| stack.merged.quantity.statistic == Statistic::Mean);
    let explicit = means().filter(|stack| stack.is_overall()).map(|stack| stack.names.len()).min();
    let depths: HashSet<_> = means().map(|stack| stack.names.len()).collect();
    let shallowest = depths.iter().min().copied().unwrap_or(0);
    let is_evident = stacks.iter().any(|stack| {
        stack.merged.quantity.statistic == Statistic::EquityScaled
            || !stack.merged.attribute.is_empty()
            || stack.names.last().is_some_and(|name| is_group(name))
    });
    let above_known = means().filter_map(|stack| stack.names.iter().position(|name| is_group(name))).min();
    let implicit = if depths.len() > 1 {
        Some(shallowest)
    } else {
        above_known.or(is_evident.then(|| shallowest.saturating_sub(1)))
    };
    explicit.or(implicit).filter(|_| table.columns.iter().all(|role| role.kind != ColumnKind::Group))
}

pub(super) fn assign_roles(table: &mut PrintedTable, columns: &[usize]) {
    let has = |kind| table.columns.iter().any(|role| role.kind == kind);
    let (rows_name_metrics, rows_name_methods) = (has(ColumnKind::Metric), has(ColumnKind::Method));
    let stacks: Vec<_> = columns.iter().map(|&column| Stack::read(&table.headings(column))).collect();
    let metrics: HashSet<_> = stacks.iter().filter_map(|stack| stack.merged.quantity.metric).collect();
    let shared = if metrics.is_empty() && !rows_name_metrics { quantity_of_table(table) } else { None };
    let shared_metric = shared.and_then(|quantity| quantity.metric);
    let sole_metric = only(metrics.iter().copied()).filter(|_| !rows_name_metrics);

    let prints_decimals = |column: usize| table.body().any(|row| has_decimals(table.text(row, column)));
    let any_decimals = columns.iter().any(|&column| prints_decimals(column));
    let kind = |(&column, stack): (&usize, &Stack)| {
        let takes_metric = shared_metric.is_some() && (prints_decimals(column) || !any_decimals) || rows_name_metrics;
        let heading = &stack.merged;
        let is_summary = matches!(heading.quantity.or(shared.unwrap_or_default()).statistic, Statistic::Summary(_));
        match () {
            () if is_summary && !table.body().any(|row| is_number(table.text(row, column))) => ColumnKind::Ignored,
            () if heading.counts_cases && !prints_decimals(column) => ColumnKind::Size,
            () if heading.names_quantity() || heading.quantity.arrow.is_some() || takes_metric => ColumnKind::Score,
            () => ColumnKind::Ignored,
        }
    };
    let kinds: Vec<_> = columns.iter().zip(&stacks).map(kind).collect();
    let is_foreign = |stack: &Stack| !stack.merged.names_quantity() && shared_metric.is_none() && !rows_name_metrics;
    let known = stacks.iter().zip(&kinds).filter(|(stack, kind)| **kind == ColumnKind::Score && !is_foreign(stack));
    let outer_count = outer_names(table, &known.map(|(stack, _)| stack).collect::<Vec<_>>());
    let has_overall = stacks.iter().any(Stack::is_overall);
    let has_groups = table.columns.iter().any(|role| role.kind == ColumnKind::Group);

    for ((&column, stack), kind) in columns.iter().zip(&stacks).zip(kinds) {
        let mut role = ColumnRole { kind, ..ColumnRole::default() };
        let mut quantity = stack.merged.quantity;
        let is_score = kind == ColumnKind::Score;
        if is_score && is_foreign(stack) {
            let arrow = Quantity { metric: None, ..quantity }.heading();
            role.metric = stack.names.join(" ") + &arrow;
            role.block.clone_from(&stack.merged.structure);
        } else if kind != ColumnKind::Ignored {
            let (outer, inner) = stack.names.split_at(outer_count.unwrap_or(usize::MAX).min(stack.names.len()));
            quantity = quantity.or(shared.unwrap_or(Quantity { metric: sole_metric, ..Quantity::default() }));
            role.metric = if is_score { quantity.heading() } else { String::new() };
            role.attribute.clone_from(&stack.merged.attribute);
            match inner.split_last() {
                _ if quantity.statistic == Statistic::EquityScaled && role.attribute.is_empty() => {
                    role.attribute = inner.iter().find(|name| !is_group(name)).cloned().unwrap_or_default();
                }
                _ if quantity.statistic == Statistic::EquityScaled => {}
                Some((group, above)) => {
                    role.group.clone_from(group);
                    role.attribute = above.last().cloned().unwrap_or(role.attribute);
                }
                // Beside an Overall column, a bare `Average` is the mean of the groups and not of the cases.
                None if is_score && has_overall && !stack.is_overall() && quantity.statistic == Statistic::Mean => {
                    let is_average = table.headings(column).iter().any(|text| mentions(text, "avg|average"));
                    role.group = "Overall".into();
                    role.kind = if is_average { ColumnKind::Ignored } else { kind };
                }
                None if outer_count.is_some() && !has_groups && quantity.statistic == Statistic::Mean => {
                    role.group = "Overall".into();
                }
                None => {}
            }
            let mut outer = outer.to_vec();
            role.method = outer.pop_if(|_| !rows_name_methods).unwrap_or_default();
            outer.extend(Some(stack.merged.structure.clone()).filter(|structure| !structure.is_empty()));
            role.block = outer.join(" ");
        }
        table.columns[column] = role;
    }
}
