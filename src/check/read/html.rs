//! HTML tables, as browsers, Word and spreadsheets put them on the clipboard.

use std::collections::HashSet;

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

use super::grid::{Budget, Grid, GridRow, Piece, Spans, TooLarge};
use super::markup::StyledText;
use crate::check::table::PrintedCell;

const VOID: [&str; 8] = ["br", "hr", "img", "col", "meta", "link", "input", "wbr"];
const BREAKS: [&str; 13] = ["br", "p", "div", "li", "h1", "h2", "h3", "h4", "h5", "h6", "figcaption", "td", "th"];
const HIDDEN: [&str; 6] = ["style", "script", "title", "annotation", "annotation-xml", "xml"];
/// Deeper elements inherit their parent's style.
const MAX_DEPTH: usize = 100;

pub(super) fn holds_table(text: &str) -> bool {
    text.as_bytes().windows(4).any(|tag| [b"<td>", b"<td ", b"<td\n"].iter().any(|td| tag.eq_ignore_ascii_case(*td)))
}

struct Element {
    name: String,
    bold: bool,
    hidden: bool,
}

/// Follows which text is bold or hidden.
#[derive(Default)]
struct Styles {
    open: Vec<Element>,
    bold_classes: HashSet<String>,
}

fn attribute(tag: &StartTag<()>, name: &str) -> String {
    tag.attributes.get(name.as_bytes()).map(|value| String::from_utf8_lossy(value).into_owned()).unwrap_or_default()
}

/// Whether CSS declarations make text bold, if they say. Word's `mso-bidi-font-weight` is another property.
fn declared_bold(css: &str) -> Option<bool> {
    let declarations = css.split(';').filter_map(|declaration| declaration.split_once(':'));
    let (_, weight) = declarations.rev().find(|(property, _)| property.trim().eq_ignore_ascii_case("font-weight"))?;
    let weight = weight.split_whitespace().next().filter(|weight| *weight != "inherit")?;
    Some(weight.starts_with("bold") || weight.parse::<u32>().is_ok_and(|weight| weight >= 600))
}

impl Styles {
    fn enter(&mut self, name: &str, tag: &StartTag<()>) {
        if tag.self_closing || VOID.contains(&name) || self.open.len() >= MAX_DEPTH {
            return;
        }
        let is_bold_class = |class: &str| self.bold_classes.contains(class) || class.ends_with("bold");
        let bold = declared_bold(&attribute(tag, "style")).unwrap_or_else(|| {
            matches!(name, "b" | "strong")
                || attribute(tag, "class").split_whitespace().any(is_bold_class)
                || attribute(tag, "mathvariant").starts_with("bold")
                || self.bold()
        });
        let hidden = self.hidden() || HIDDEN.contains(&name) || attribute(tag, "class") == "katex-html";
        self.open.push(Element { name: name.to_owned(), bold, hidden });
    }

    fn leave(&mut self, names: &[&str]) {
        // End tags may be left out, but an element never ends one outside its table.
        let found = self.open.iter().rposition(|open| open.name == "table" || names.contains(&open.name.as_str()));
        if let Some(at) = found.filter(|&at| names.contains(&self.open[at].name.as_str())) {
            self.open.truncate(at);
        }
    }

    fn bold(&self) -> bool {
        self.open.last().is_some_and(|element| element.bold)
    }

    fn hidden(&self) -> bool {
        self.open.last().is_some_and(|element| element.hidden)
    }

    /// Excel sets bold through classes in a style sheet.
    fn read_sheet(&mut self, css: &str) {
        let rules = css.split('}').filter_map(|rule| rule.rsplit_once('{'));
        for (selectors, _) in rules.filter(|(_, declarations)| declared_bold(declarations) == Some(true)) {
            let classes = selectors.split(',').filter_map(|selector| selector.trim().rsplit_once('.'));
            self.bold_classes.extend(classes.map(|(_, class)| class.to_owned()));
        }
    }

    /// Adds what a token shows to `text`.
    fn apply(&mut self, token: &Token, text: &mut StyledText) {
        match token {
            Token::StartTag(tag) => {
                let name = String::from_utf8_lossy(&tag.name);
                match &*name {
                    "td" | "th" => self.leave(&["td", "th"]),
                    "tr" => self.leave(&["tr"]),
                    "sup" | "sub" => text.open_script(),
                    _ => {}
                }
                if BREAKS.contains(&&*name) {
                    text.push("\n", false);
                }
                self.enter(&name, tag);
            }
            Token::EndTag(tag) => {
                let name = String::from_utf8_lossy(&tag.name);
                if matches!(&*name, "sup" | "sub") {
                    text.close_script();
                } else if BREAKS.contains(&&*name) {
                    text.push("\n", false);
                }
                self.leave(&[&name]);
            }
            Token::String(string) if self.open.last().is_some_and(|element| element.name == "style") => {
                self.read_sheet(&String::from_utf8_lossy(string));
            }
            Token::String(string) if !self.hidden() => text.push(&String::from_utf8_lossy(string), self.bold()),
            _ => {}
        }
    }
}

fn tokens(html: &str) -> impl Iterator<Item = Token> {
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    Tokenizer::new_with_emitter(html, emitter).flatten()
}

/// The text of a fragment without tables.
pub(super) fn inline(html: &str) -> StyledText {
    let (mut styles, mut text) = (Styles::default(), StyledText::default());
    tokens(html).for_each(|token| styles.apply(&token, &mut text));
    text
}

#[derive(Default)]
struct OpenTable {
    grid: Grid,
    spans: Spans,
    row: GridRow,
    /// The columns and rows that the open cell spans.
    cell: Option<(usize, usize)>,
}

impl OpenTable {
    fn fill_from_above(&mut self) {
        while let Some(cell) = self.spans.take(self.row.cells.len()) {
            self.row.cells.push(cell);
        }
    }

    /// Takes the text since the last call: a cell's, or else the caption's.
    fn end_cell(&mut self, text: &mut StyledText) -> Result<(), TooLarge> {
        let text = std::mem::take(text);
        let Some((columns, rows)) = self.cell.take() else {
            self.grid.caption.push_str(&text.text);
            return Ok(());
        };
        self.fill_from_above();
        // Some pages keep their mathematics as LaTeX.
        let cell = if text.text.contains('\\') { super::markup::cell(&text.text) } else { text.cell() };
        self.spans.place(&mut self.row, &PrintedCell { bold: cell.bold || text.bold(), ..cell }, columns, rows)
    }

    fn end_row(&mut self, text: &mut StyledText, budget: &mut Budget) -> Result<(), TooLarge> {
        self.end_cell(text)?;
        if self.row.cells.is_empty() {
            return Ok(());
        }
        self.fill_from_above();
        self.grid.push(std::mem::take(&mut self.row), budget)
    }
}

pub(super) fn pieces(html: &str, budget: &mut Budget) -> Result<Vec<Piece>, TooLarge> {
    let (mut styles, mut text, mut pieces) = (Styles::default(), StyledText::default(), Vec::new());
    let mut table: Option<OpenTable> = None;
    // A table inside a cell only breaks that cell's text into lines.
    let mut nested = 0_usize;
    for token in tokens(html) {
        match &token {
            Token::StartTag(tag) => match (tag.name.as_slice(), &mut table) {
                (b"table", Some(_)) => nested += 1,
                (b"table" | b"tr" | b"td" | b"th", None) => {
                    pieces.push(Piece::Text(std::mem::take(&mut text).text));
                    let is_cell = matches!(tag.name.as_slice(), b"td" | b"th");
                    table = Some(OpenTable { cell: is_cell.then_some((1, 1)), ..OpenTable::default() });
                }
                (b"tr", Some(open)) if nested == 0 => open.end_row(&mut text, budget)?,
                (b"td" | b"th", Some(open)) if nested == 0 => {
                    open.end_cell(&mut text)?;
                    let span = |name| attribute(tag, name).trim().parse().unwrap_or(1);
                    open.cell = Some((span("colspan"), span("rowspan")));
                    // arXiv's pages keep a paper's horizontal rules as classes.
                    open.row.ruled_above |= attribute(tag, "class").contains("ltx_border_t");
                }
                // Markdown tables around the HTML ones keep their bold.
                (b"b" | b"strong", None) => text.push("<b>", false),
                _ => {}
            },
            Token::EndTag(tag) => match tag.name.as_slice() {
                b"table" if nested > 0 => nested -= 1,
                b"table" => {
                    if let Some(mut open) = table.take() {
                        open.end_row(&mut text, budget)?;
                        pieces.push(Piece::Table(open.grid));
                    }
                }
                b"b" | b"strong" if table.is_none() => text.push("</b>", false),
                _ => {}
            },
            _ => {}
        }
        styles.apply(&token, &mut text);
    }
    if let Some(mut open) = table {
        open.end_row(&mut text, budget)?;
        pieces.push(Piece::Table(open.grid));
    }
    pieces.push(Piece::Text(text.text));
    Ok(pieces)
}
