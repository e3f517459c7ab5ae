//! A document as terminal text or Markdown.

use super::document::{Document, ReportCell, ReportSection, ReportTable};
use crate::text::escape;

/// Cells padded to their column's width.
fn aligned(rows: &[Vec<String>], numeric: &[bool]) -> Vec<Vec<String>> {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..numeric.len()).map(width).collect();
    let pad = |((cell, &width), &numeric): ((&String, &usize), &bool)| {
        let room = " ".repeat(width - cell.chars().count());
        if numeric { room + cell } else { format!("{cell}{room}") }
    };
    rows.iter().map(|row| row.iter().zip(&widths).zip(numeric).map(pad).collect()).collect()
}

fn body(table: &ReportTable, plain: fn(&str) -> String, bold: fn(String) -> String) -> Vec<Vec<String>> {
    let cell = |cell: &ReportCell| if cell.bold { bold(plain(&cell.text)) } else { plain(&cell.text) };
    let rows = table.blocks.iter().flat_map(|block| block.labelled_rows());
    rows.map(|(label, cells)| [plain(label)].into_iter().chain(cells.iter().map(cell)).collect()).collect()
}

fn wrapped(paragraph: &str) -> String {
    const WIDTH: usize = 110;
    let mut lines = vec![String::new()];
    for word in escape::line(paragraph).split(' ') {
        match lines.last_mut().filter(|line| line.is_empty() || line.chars().count() + word.chars().count() < WIDTH) {
            Some(line) => *line += &(if line.is_empty() { word.into() } else { format!(" {word}") }),
            None => lines.push(word.into()),
        }
    }
    lines.join("\n")
}

fn text_table(table: &ReportTable) -> String {
    let mut rows: Vec<Vec<String>> =
        table.heading_lines().iter().map(|line| line.iter().map(|cell| escape::line(cell)).collect()).collect();
    let heading_depth = rows.len();
    rows.extend(body(table, escape::line, |text| format!("*{text}")));
    let mut lines: Vec<String> = aligned(&rows, &table.numeric()).iter().map(|row| row.join("  ")).collect();
    let rule = "─".repeat(lines[0].chars().count());
    lines.insert(heading_depth, rule.clone());
    let lines: Vec<&str> = lines.iter().map(|line| line.trim_end()).collect();
    let note = wrapped(&table.note.replace("in bold", "starred"));
    format!("{}\n{rule}\n{}\n{rule}\n{note}", escape::line(&table.title), lines.join("\n"))
}

/// For a terminal.
pub fn text(document: &Document) -> String {
    let mut parts = vec![document.preface.iter().map(|sentence| escape::line(sentence)).collect::<Vec<_>>().join("\n")];
    for ReportSection { title, sentences, tables } in &document.sections {
        parts.push(format!("== {} ==", escape::line(title)));
        parts.extend(sentences.iter().map(|sentence| escape::line(sentence)));
        parts.extend(tables.iter().map(text_table));
    }
    if !document.methods.is_empty() {
        parts.extend(["== Methods ==".into(), wrapped(&document.methods)]);
    }
    parts.join("\n\n") + "\n"
}

fn markdown_table(table: &ReportTable) -> String {
    let numeric = table.numeric();
    let lines = table.heading_lines();
    let heading = (0..numeric.len()).map(|column| {
        let words: Vec<&str> = lines.iter().map(|line| line[column]).filter(|text| !text.is_empty()).collect();
        escape::markdown(&words.join(", "))
    });
    let mut rows = vec![heading.collect(), numeric.iter().map(|&n| if n { "--:" } else { ":--" }.into()).collect()];
    rows.extend(body(table, escape::markdown, |text| format!("**{text}**")));
    let lines: Vec<String> = aligned(&rows, &numeric).iter().map(|row| format!("| {} |", row.join(" | "))).collect();
    format!("### {}\n\n{}\n\n{}", escape::markdown(&table.title), lines.join("\n"), escape::markdown(&table.note))
}

pub fn markdown(document: &Document) -> String {
    let mut parts = vec![format!("# {}", document.title)];
    parts.extend(document.preface.iter().chain(&document.particulars).map(|sentence| escape::markdown(sentence)));
    for section in &document.sections {
        parts.push(format!("## {}", escape::markdown(&section.title)));
        parts.extend(section.sentences.iter().map(|sentence| escape::markdown(sentence)));
        parts.extend(section.tables.iter().map(markdown_table));
    }
    parts.extend(["## Methods".into(), escape::markdown(&document.methods)]);
    parts.join("\n\n") + "\n"
}
