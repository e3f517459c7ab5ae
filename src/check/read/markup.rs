//! The text of one cell, which may carry Markdown, HTML and LaTeX at once.

use std::fmt::Write;

use super::{html, latex_text};
use crate::check::table::PrintedCell;

/// Text, and whether it starts in bold.
#[derive(Default)]
pub(super) struct StyledText {
    pub text: String,
    /// Decided by the first letter or digit, so that the spread in `0.87 ± 0.02` may differ.
    first_is_bold: Option<bool>,
    script_in_brackets: bool,
}

impl StyledText {
    pub fn push(&mut self, text: &str, bold: bool) {
        for c in text.chars().filter(|c| !matches!(c, '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{2064}' | '\u{feff}')) {
            // Bold mathematics is copied as Unicode's bold digits.
            let bold_digit = u32::from(c).checked_sub(u32::from('𝟎')).and_then(|digit| char::from_digit(digit, 10));
            if c.is_alphanumeric() {
                self.first_is_bold.get_or_insert(bold || bold_digit.is_some());
            }
            // East Asian keyboards and fonts have full-width forms of ASCII.
            let narrow = ('！'..='～').contains(&c).then(|| char::from_u32(u32::from(c) - 0xfee0)).flatten();
            self.text.push(bold_digit.or(narrow).unwrap_or(c));
        }
    }

    /// Starts a superscript or subscript, whose digits must not join those of a number.
    pub fn open_script(&mut self) {
        self.script_in_brackets = self.text.ends_with(|c: char| c.is_ascii_digit());
        self.text.push_str(if self.script_in_brackets { " (" } else { " " });
    }

    pub fn close_script(&mut self) {
        if std::mem::take(&mut self.script_in_brackets) {
            self.text.push(')');
        }
    }

    pub fn bold(&self) -> bool {
        self.first_is_bold == Some(true)
    }

    pub fn cell(&self) -> PrintedCell {
        PrintedCell::new(&self.text, self.bold())
    }
}

/// Writes Markdown's backslash escapes as HTML references, so that later steps take them for text.
fn protect_escapes(text: &str) -> String {
    let mut protected = String::new();
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match chars.next_if(|next| c == '\\' && "\\`*_[]<>|#&~$%+-.!".contains(*next)) {
            Some(escaped) => write!(protected, "&#{};", u32::from(escaped)).expect("a String takes any text"),
            None => protected.push(c),
        }
    }
    protected
}

/// Replaces paired emphasis marks. Stars that only follow a number mark significance, and stay.
fn emphasis_as_html(text: &str) -> String {
    let mut text = text.trim().to_owned();
    for (mark, tag) in [("**", "b"), ("__", "b"), ("*", "i"), ("_", "i"), ("`", "code")] {
        let opens = |before: &str, after: &str| {
            !before.ends_with(|c: char| c.is_alphanumeric() || c == '*') && !after.starts_with(' ')
        };
        if let Some((before, after)) = text.split_once(mark).filter(|(before, after)| opens(before, after))
            && let Some((inner, rest)) = after.split_once(mark).filter(|(inner, _)| !inner.is_empty())
        {
            text = format!("{before}<{tag}>{inner}</{tag}>{rest}");
        }
    }
    text
}

pub(super) fn styled(text: &str) -> StyledText {
    let text = super::shortened(text);
    if !text.contains(['\\', '$', '<', '&', '*', '_', '`']) {
        let mut plain = StyledText::default();
        plain.push(text, false);
        return plain;
    }
    let mut text = emphasis_as_html(&protect_escapes(text));
    if text.contains('\\') || text.matches('$').count() > 1 {
        let rendered = latex_text::inline(&text);
        text = if rendered.bold() { format!("<b>{}", rendered.text) } else { rendered.text };
    }
    html::inline(&text)
}

pub(super) fn cell(text: &str) -> PrintedCell {
    styled(text).cell()
}
