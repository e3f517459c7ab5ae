//! Numbers and names as reports write them.

use crate::fairness::results::{EmptyCounts, Estimate, Interval};
use crate::metrics::{Metric, Unit};
use crate::text::counted;

pub const NO_VALUE: &str = "–";

/// Scores have four decimals, as in the paper, and distances two.
pub fn value(metric: Metric, value: f64) -> String {
    let text = format!("{value:.*}", if metric.is_distance() { 2 } else { 4 });
    // A negative number that rounds to zero loses its sign.
    text.strip_prefix('-').filter(|rest| rest.bytes().all(|byte| b"0.".contains(&byte))).unwrap_or(&text).into()
}

pub fn optional(metric: Metric, number: Option<f64>) -> String {
    number.map_or(NO_VALUE.into(), |number| value(metric, number))
}

pub fn signed(metric: Metric, number: f64) -> String {
    format!("{}{}", if number > 0.0 { "+" } else { "" }, value(metric, number))
}

pub fn interval(metric: Metric, interval: Interval) -> String {
    format!("{} to {}", value(metric, interval.low), value(metric, interval.high))
}

/// For small print under a mean or a gap. It has one decimal less, and is rounded outwards.
pub fn short_interval(metric: Metric, Interval { low, high }: Interval) -> String {
    let (decimals, scale) = if metric.is_distance() { (1, 10.0) } else { (3, 1000.0) };
    format!("{:.decimals$}–{:.decimals$}", (low * scale).floor() / scale + 0.0, (high * scale).ceil() / scale)
}

/// With its interval in brackets.
pub fn estimate(metric: Metric, estimate: Estimate) -> String {
    let limits = estimate.interval.map(|limits| format!(" (95% interval {})", interval(metric, limits)));
    value(metric, estimate.value) + &limits.unwrap_or_default()
}

/// One decimal less, for a map or a figure.
pub fn short_value(metric: Metric, value: f64) -> String {
    format!("{value:.*}", if metric.is_distance() { 1 } else { 3 })
}

/// A signed change, with its interval in brackets.
pub fn change(metric: Metric, estimate: Estimate) -> String {
    let limits = estimate.interval.map(|limits| format!(" ({})", interval(metric, limits)));
    signed(metric, estimate.value) + &limits.unwrap_or_default()
}

pub fn p_value(p: f64) -> String {
    // Rounding up never shows a p-value as smaller than it is.
    format!("{:.3}", (p * 1000.0 - 1e-9).ceil() / 1000.0)
}

pub fn count(count: u32, noun: &str) -> String {
    counted(count as usize, noun)
}

/// Only the counts above zero.
pub fn empty_counts(counts: EmptyCounts) -> impl Iterator<Item = String> {
    let named = [(counts.missed, "missed"), (counts.invented, "invented"), (counts.absent, "absent")];
    named.into_iter().filter(|&(count, _)| count > 0).map(|(count, name)| format!("{count} {name}"))
}

/// With its unit, if it has one.
pub fn metric_name(metric: Metric, unit: Option<Unit>) -> String {
    match unit.filter(|_| metric.is_distance()) {
        Some(unit) => format!("{} ({})", metric.label(), unit.name()),
        None => metric.label().into(),
    }
}

pub fn metric_heading(metric: Metric, unit: Option<Unit>) -> String {
    metric_name(metric, unit) + if metric.higher_is_better() { "↑" } else { "↓" }
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
