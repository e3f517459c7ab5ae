//! Small pieces of text that every part writes the same way.

pub mod escape;
pub mod path;

use unicode_normalization::UnicodeNormalization;

/// With each accent joined to its letter. macOS keeps them apart, and the two spellings look the same.
pub(crate) fn composed(text: &str) -> String {
    if text.is_ascii() { text.into() } else { text.nfc().collect() }
}

/// With the full-width ASCII of East Asian keyboards made plain. Unicode's own folding would turn `10²` into `102`.
pub fn narrowed(text: &str) -> String {
    let narrow = |letter: char| char::from((letter as u32 - '！' as u32) as u8 + b'!');
    text.chars().map(|letter| if ('！'..='～').contains(&letter) { narrow(letter) } else { letter }).collect()
}

/// With each run of white space as one space, and none at the ends.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// `1 cell`, `2 cells`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `a`, `a and b`, `a, b and c`, cut short after a few.
pub fn listed(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    const MOST: usize = 8;
    let mut items = items.into_iter();
    let mut shown: Vec<_> = items.by_ref().take(MOST).map(|item| item.as_ref().to_owned()).collect();
    shown.extend(Some(items.count()).filter(|&more| more > 0).map(|more| format!("{more} more")));
    match shown.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => shown.concat(),
    }
}

/// The first few items, and how many more there are.
pub fn some_of(items: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    const MOST: usize = 5;
    let mut items = items.into_iter();
    let shown: Vec<String> = items.by_ref().take(MOST).map(|item| item.to_string()).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// CSV in which no cell is a formula.
pub struct CsvText(csv::Writer<Vec<u8>>);

impl Default for CsvText {
    fn default() -> Self {
        Self(csv::Writer::from_writer(Vec::new()))
    }
}

impl CsvText {
    /// # Panics
    /// If the row is not as long as the first.
    pub fn push_row(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        let written = cells.into_iter().try_for_each(|cell| self.0.write_field(&*escape::spreadsheet(cell.as_ref())));
        written.and_then(|()| self.0.write_record(None::<&[u8]>)).expect("rows are equally long");
    }

    pub fn finish(self) -> String {
        String::from_utf8(self.0.into_inner().expect("memory takes any bytes")).expect("the cells are text")
    }
}
