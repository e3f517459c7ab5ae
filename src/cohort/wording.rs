//! Small pieces of the messages.

use std::fmt::Display;

use crate::mask::Size;

const EXAMPLE_COUNT: usize = 5;

/// The first few items, and how many more there are.
pub fn some_of(items: impl IntoIterator<Item = impl Display>) -> String {
    let mut items = items.into_iter();
    let shown: Vec<String> = items.by_ref().take(EXAMPLE_COUNT).map(|item| item.to_string()).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// Columns by rows, and slices if there are several.
pub fn size_text([columns, rows, slices]: Size) -> String {
    if slices == 1 { format!("{columns} × {rows}") } else { format!("{columns} × {rows} × {slices}") }
}

pub fn spacing_text(spacing_mm: [f64; 3], size: Size) -> String {
    let sides = spacing_mm[..if size[2] == 1 { 2 } else { 3 }].iter().map(|mm| ((mm * 1e4).round() / 1e4).to_string());
    format!("{} mm", sides.collect::<Vec<_>>().join(" × "))
}
