//! Text copied from a PDF, where only spaces and line breaks are left between the cells.

use std::collections::HashMap;

use super::grid::{Budget, Grid, GridRow, Piece, TooLarge, table_title};
use super::{markup, pdf_header, pdf_labels};
use crate::check::MAX_COLUMNS;
use crate::check::heading::Heading;
use crate::check::number::{MARKS, PLUS_MINUS, has_decimals, is_dash, is_number};
use crate::check::table::PrintedCell;
use crate::check::vocabulary::mentions;

/// A word, with whatever belongs to it: `0.87 ± 0.02`, `Dice (%) ↑`.
#[derive(Clone, Debug)]
pub(super) struct Word {
    pub text: String,
    /// In characters from the start of the line.
    pub start: usize,
    pub end: usize,
}

impl Word {
    pub fn append(&mut self, next: &Self) {
        self.text.extend([" ", &next.text]);
        self.end = next.end;
    }

    fn fills_a_cell(&self) -> bool {
        is_number(self.text.trim_start_matches(['<', '>'])) || is_dash(&self.text)
    }
}

fn split_words(line: &str) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    let mut start = 0;
    for text in line.split(char::is_whitespace).take(20 * MAX_COLUMNS) {
        let word = Word { text: text.to_owned(), start, end: start + text.chars().count() };
        start = word.end + 1;
        let is_joined_to = |last: &&mut Word| {
            let is_sign = |sign: &&str| last.text.ends_with(sign) || text.starts_with(sign);
            let is_open = last.text.matches(['(', '[']).count() > last.text.matches([')', ']']).count();
            let is_aside = text.starts_with(['(', '[']) && !last.text.starts_with(['(', '[']);
            let is_mark = text.chars().all(|c| c == '%' || MARKS.contains(c));
            last.text.len() < 60 && (PLUS_MINUS.iter().any(is_sign) || is_open || is_aside || is_mark)
        };
        match words.last_mut().filter(is_joined_to) {
            _ if text.is_empty() => {}
            Some(last) => last.append(&word),
            None => words.push(word),
        }
    }
    words
}

struct Line {
    words: Vec<Word>,
    /// How many words at its end are cells of numbers.
    cells: usize,
}

pub(super) fn joined(words: &[Word]) -> String {
    words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")
}

impl Line {
    fn text(&self) -> String {
        joined(&self.words)
    }

    fn is_prose(&self) -> bool {
        let text = self.text();
        table_title(&text).is_some()
            || mentions(&text, "the|of|and|is|are|on|for|with|by|we|to")
            || text.ends_with('.') && !text.ends_with("Avg.") && !text.ends_with("Acc.")
            || text.matches(')').count() > text.matches('(').count()
            || text.contains(" = ") && Heading::parse(&text).size.is_none()
    }

    fn is_one_metric(&self) -> bool {
        self.words.len() == 1 && Heading::parse(&self.words[0].text).quantity.metric.is_some()
    }

    /// The label of several rows, on a line of its own.
    fn is_lone_label(&self) -> bool {
        let names_column = |word: &Word| Heading::parse(&word.text).names_quantity();
        let is_short = self.cells == 0 && self.words.len() <= 3 && !self.is_prose();
        is_short && (self.is_one_metric() || !self.words.iter().any(names_column))
    }
}

fn is_one_cell(line: &str) -> bool {
    matches!(&split_words(line)[..], [word] if word.fills_a_cell())
}

/// Some programs copy a table column by column, each as a paragraph. Puts those back into rows, after their headings.
fn columns_to_rows(text: &str) -> Vec<String> {
    let lines: Vec<_> = text.lines().collect();
    let paragraphs: Vec<_> = lines.split(|line| line.trim().is_empty()).filter(|lines| !lines.is_empty()).collect();
    let cells: Vec<_> =
        paragraphs.iter().map(|it| it.iter().rev().take_while(|line| is_one_cell(line)).count()).collect();
    let (mut rows, mut next) = (Vec::new(), 0);
    while next < paragraphs.len() {
        let height = cells
            .get(next + 1)
            .copied()
            .filter(|&height| height > 1 && cells[next] == 0 && paragraphs[next].len() >= height);
        let height = height.unwrap_or(0);
        let width = cells[next + 1..].iter().take_while(|&&count| height > 0 && count == height).count();
        let columns = paragraphs[next..=next + width].iter().map(|lines| lines.split_at(lines.len() - height));
        let (headings, columns): (Vec<_>, Vec<_>) = columns.unzip();
        rows.extend(headings.concat().into_iter().map(String::from));
        rows.extend((0..height).map(|row| columns.iter().map(|column| column[row]).collect::<Vec<_>>().join(" ")));
        next += width + 1;
    }
    rows
}

fn read_lines(text: &str) -> Result<Vec<Line>, TooLarge> {
    Budget::default().spend(text.lines().filter(|line| !line.trim().is_empty()).count())?;
    let (mut lines, mut takes_cells) = (Vec::<Line>::new(), false);
    for line in columns_to_rows(text) {
        let words = split_words(&line);
        let cells = words.iter().rev().take_while(|word| word.fills_a_cell()).count();
        let is_spread = line.trim_start().starts_with(['±', '(', '[']) && !line.contains(char::is_alphabetic);
        match lines.last_mut() {
            Some(last) if is_spread && last.cells > 0 => {}
            // Some viewers copy each cell onto a line of its own. After a whole row, such a line is a page number.
            Some(last) if cells == words.len() && takes_cells && (cells == 1 || last.is_lone_label()) => {
                last.words.extend(words);
                last.cells += cells;
                takes_cells = cells == 1;
            }
            _ => {
                let line = Line { words, cells };
                takes_cells = cells == 0 && !line.is_prose();
                lines.push(line);
            }
        }
    }
    let any_decimals = |line: &Line| line.words.iter().rev().take(line.cells).any(|word| has_decimals(&word.text));
    let prints_decimals = lines.iter().any(any_decimals);
    for line in lines.iter_mut().filter(|line| line.cells > 0) {
        let is_row = if prints_decimals { any_decimals(line) } else { line.cells > 1 };
        let label = Heading::parse(&joined(&line.words[..line.words.len() - line.cells]));
        let is_dashes = line.cells > 1 && line.words.last().is_some_and(|word| is_dash(&word.text));
        if !(is_row || is_dashes || label.counts_cases) || table_title(&line.text()).is_some() {
            line.cells = 0;
        }
    }
    Ok(lines)
}

/// The end of the table whose first row is `lines[start]`.
fn table_end(lines: &[Line], start: usize) -> usize {
    let mut end = start + 1;
    loop {
        let labels = lines[end..].iter().take(2).take_while(|line| line.is_lone_label()).count();
        match lines.get(end + labels) {
            Some(line) if line.cells > 0 => end += labels + 1,
            _ => return end,
        }
    }
}

/// How many of the lines just above the first row are its labels, and not the header.
fn first_label_count(above: &[Line], body: &[Line]) -> usize {
    let later: Vec<_> = body.iter().filter(|line| line.cells == 0).collect();
    let deepest = body.chunk_by(|_, line| line.cells == 0).map(|row| row.len() - 1).max().unwrap_or(0);
    let is_label = |(height, line): &(usize, &Line)| {
        let is_like_later = match line.is_one_metric() {
            true => later.iter().any(|line| line.is_one_metric()),
            false => !line.words.iter().any(pdf_header::is_heading),
        };
        line.is_lone_label()
            && (Heading::parse(&line.text()).structure == line.text() || *height < deepest && is_like_later)
    };
    above.iter().rev().take(2).enumerate().take_while(is_label).count()
}

/// Reads a table, and says how many of the lines above it are its header.
fn read_table(above: &[Line], body: &[Line], budget: &mut Budget) -> Result<(Grid, usize), TooLarge> {
    let mut votes = HashMap::new();
    body.iter().filter(|line| line.cells > 0).for_each(|line| *votes.entry(line.cells).or_insert(0) += 1);
    let width = votes.into_iter().max_by_key(|&(cells, votes)| (votes, cells)).map_or(0, |(cells, _)| cells);
    if width > MAX_COLUMNS {
        return Err(TooLarge);
    }

    let (above, first_labels) = above.split_at(above.len() - first_label_count(above, body));
    let (mut labels, mut rows, mut pending) = (Vec::new(), Vec::new(), Vec::new());
    for line in first_labels.iter().chain(body) {
        // A label may end in a whole number. Otherwise nothing says which cells a row lacks or has too many of, so it
        // stays whole, as one cell that cannot be read.
        let surplus = &line.words[line.words.len() - line.cells..line.words.len() - line.cells.min(width)];
        let count =
            if surplus.iter().any(|word| has_decimals(&word.text)) { line.cells } else { line.cells.min(width) };
        let (label, cells) = line.words.split_at(line.words.len() - count);
        pending.extend(label.iter().map(|word| word.text.clone()));
        if !cells.is_empty() {
            labels.push(std::mem::take(&mut pending));
            let unplaced = || vec![PrintedCell::new(&format!("? {}", joined(cells)), false)];
            let placed = || cells.iter().map(|word| markup::cell(&word.text)).collect();
            rows.push(if cells.len() == width { placed() } else { unplaced() });
        }
    }
    let labels = pdf_labels::columns(&labels);
    let label_count = labels.first().map_or(0, Vec::len);

    let is_page_number = |line: &Line| matches!(&line.words[..], [word] if word.fills_a_cell());
    let header_lines =
        above.iter().rev().take(3 * width + 4).take_while(|it| !it.is_prose() && !is_page_number(it)).count();
    let header: Vec<_> = above[above.len() - header_lines..].iter().map(|line| line.words.as_slice()).collect();
    let sample = body.iter().find(|line| line.cells == width).map_or(&[][..], |line| &line.words);
    let header = pdf_header::align(&header, &sample[sample.len() - width..]);

    let mut grid = Grid::default();
    for (index, headings) in header.rows.iter().enumerate() {
        let mut cells = vec![PrintedCell::default(); label_count];
        if index + 1 == header.rows.len() {
            let names = cells.iter_mut().rev().zip(header.labels.iter().rev());
            names.for_each(|(cell, name)| *cell = PrintedCell::new(name, false));
        }
        cells.extend(headings.iter().map(|text| PrintedCell::new(text, false)));
        grid.push(GridRow { cells, ruled_above: false }, budget)?;
    }
    for (labels, scores) in labels.iter().zip(rows) {
        let cells = labels.iter().map(|text| PrintedCell::new(text, false)).chain(scores).collect();
        grid.push(GridRow { cells, ruled_above: false }, budget)?;
    }
    Ok((grid, header.lines_used + first_labels.len()))
}

pub(super) fn pieces(text: &str, budget: &mut Budget) -> Result<Vec<Piece>, TooLarge> {
    let lines = read_lines(text)?;
    let text_piece = |lines: &[Line]| Piece::Text(lines.iter().map(|line| line.text() + "\n").collect());
    let (mut pieces, mut copied, mut next) = (Vec::new(), 0, 0);
    while let Some(offset) = lines[next..].iter().position(|line| line.cells > 0) {
        let start = next + offset;
        let end = table_end(&lines, start);
        let (grid, header_lines) = read_table(&lines[next..start], &lines[start..end], budget)?;
        // A sentence can end in a number too.
        let has_header = grid.rows.len() > end - start || header_lines > 0;
        if lines[start..end].iter().any(|line| line.cells > 1 && !line.is_prose()) || has_header && end > start + 1 {
            pieces.extend([text_piece(&lines[copied..start - header_lines]), Piece::Table(grid)]);
            copied = end;
        }
        next = end;
    }
    // Text without a table keeps its paragraphs.
    pieces.push(if pieces.is_empty() { Piece::Text(text.to_owned()) } else { text_piece(&lines[copied..]) });
    Ok(pieces)
}
