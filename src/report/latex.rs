//! A document as LaTeX with booktabs tables. It compiles as it is, and each table can be copied out alone.

use super::document::{Document, ReportCell, ReportTable};
use crate::text::escape::latex as escape;

const PREAMBLE: &str = r"\documentclass{article}
\usepackage{booktabs}
\usepackage{graphicx}
\setlength{\oddsidemargin}{-0.25in}
\setlength{\textwidth}{7in}
\setlength{\topmargin}{-0.6in}
\setlength{\textheight}{9.2in}
\begin{document}";

/// A larger table is cut into pieces that fit a page.
const MAX_ROWS: usize = 40;
const MAX_COLUMNS: usize = 16;
/// LaTeX holds only so many floats back.
const FLOATS_PER_FLUSH: usize = 12;

pub fn render(document: &Document) -> String {
    let mut parts = vec![PREAMBLE.into(), format!(r"\section*{{{}}}", escape(&document.title))];
    parts.extend(document.preface.iter().chain(&document.particulars).map(|sentence| escape(sentence)));
    parts.extend([r"\subsection*{Methods}".into(), escape(&document.methods)]);
    for section in &document.sections {
        parts.push(format!(r"\subsection*{{{}}}", escape(&section.title)));
        parts.extend(section.sentences.iter().map(|sentence| escape(sentence)));
        let floats: Vec<String> = section.tables.iter().flat_map(pieces).collect();
        parts.extend(floats.chunks(FLOATS_PER_FLUSH).map(|floats| floats.join("\n\n") + "\n\n\\clearpage"));
    }
    parts.push("\\end{document}\n".into());
    parts.join("\n\n")
}

fn cell(cell: &ReportCell, numeric: bool) -> String {
    // Among figures a hyphen is a minus sign.
    let text = escape(&if numeric { cell.text.replace('-', "−") } else { cell.text.clone() });
    if cell.bold { format!(r"\textbf{{{text}}}") } else { text }
}

fn pieces(table: &ReportTable) -> Vec<String> {
    let numeric = table.numeric();
    let heading: Vec<Vec<String>> =
        table.heading_lines().iter().map(|line| line.iter().map(|text| escape(text)).collect()).collect();
    let rows: Vec<(&str, &[ReportCell])> =
        table.blocks.iter().flat_map(|block| block.rows.iter().map(|row| (block.label.as_str(), &row[..]))).collect();
    // The columns that name a row are repeated in every piece.
    let naming = numeric.iter().take_while(|&&numeric| !numeric).count();
    let others: Vec<usize> = (naming..numeric.len()).collect();
    let mut pieces = Vec::new();
    for others in others.chunks(MAX_COLUMNS) {
        let columns: Vec<usize> = (0..naming).chain(others.iter().copied()).collect();
        let line =
            |text: &dyn Fn(usize) -> String| columns.iter().map(|&c| text(c)).collect::<Vec<_>>().join(" & ") + r" \\";
        for rows in rows.chunks(MAX_ROWS) {
            let mut lines: Vec<String> = heading.iter().map(|cells| line(&|column| cells[column].clone())).collect();
            for block in rows.chunk_by(|a, b| a.0 == b.0) {
                lines.push(r"\midrule".into());
                lines.extend(block.iter().enumerate().map(|(row, (label, cells))| {
                    line(&|column| match column {
                        0 if row == 0 => escape(label),
                        0 => String::new(),
                        _ => cell(&cells[column - 1], numeric[column]),
                    })
                }));
            }
            let alignment: String = columns.iter().map(|&column| if numeric[column] { 'r' } else { 'l' }).collect();
            let continued = if pieces.is_empty() { "" } else { " (continued)" };
            pieces.push(format!(
                "\\begin{{table}}[!htbp]\n\\centering\\small\n\\caption{{{}{continued}. {}}}\n\\smallskip\n\
                 \\resizebox{{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}}{{!}}{{%\n\
                 \\begin{{tabular}}{{{alignment}}}\n\\toprule\n{}\n\\bottomrule\n\\end{{tabular}}}}\n\\end{{table}}",
                escape(&table.title),
                escape(&table.note),
                lines.join("\n"),
            ));
        }
    }
    pieces
}
