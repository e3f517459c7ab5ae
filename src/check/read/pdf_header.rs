//! Puts the words of a PDF table's header back over their columns.
//!
//! Several arrangements are tried, and one is taken only if it gives every column a different heading.

use std::ops::Range;

use super::pdf::Word;
use crate::check::heading::{Heading, Statistic, is_term};
use crate::check::sequences::runs;
use crate::check::vocabulary::{self as words, attribute_of_group, is_one_of, label_kind};

type Rows = Vec<Vec<String>>;

#[derive(Default)]
pub(super) struct Header {
    /// One text for each column of numbers.
    pub rows: Rows,
    /// The headings of the columns before them.
    pub labels: Vec<String>,
    /// Counted upwards from the table.
    pub lines_used: usize,
}

fn is_metric(text: &str) -> bool {
    Heading::parse(text).quantity.metric.is_some()
}

pub(super) fn is_heading(word: &Word) -> bool {
    let heading = Heading::parse(&word.text);
    heading.names_quantity() || heading.names_group() || label_kind(&word.text).is_some()
}

fn belong_together(first: &str, second: &str, is_repeated: bool) -> bool {
    let both = format!("{first} {}", second.split('(').next().unwrap_or_default());
    let is_group = |text: &str| attribute_of_group(text).is_some();
    is_term(&both) && second.starts_with(char::is_alphanumeric)
        || !is_group(first) && is_group(&both) && !is_term(first)
        || first.ends_with(['<', '>', '≤', '≥', '=', '-'])
        || is_one_of(first, "age|aged") && is_group(second)
        || is_one_of(second, "years|yrs")
        || is_one_of(first, "es|equity scaled|mean|avg|average|δ") && is_metric(second)
        || is_metric(first) && is_one_of(second, "score|coefficient|index|gap")
        // `Site A Site B`
        || is_repeated && !is_term(first) && !is_group(first) && second.chars().count() == 1
}

/// Joins the words that make one heading. `by_gaps` trusts runs of spaces to part the columns.
fn phrases(line: &[Word], by_gaps: bool) -> Vec<Word> {
    let has_gaps = by_gaps && line.windows(2).any(|pair| pair[1].start > pair[0].end + 1);
    let mut found: Vec<Word> = Vec::new();
    for word in line {
        let joins = |last: &&mut Word| match has_gaps {
            true => word.start == last.end + 1,
            false => belong_together(&last.text, &word.text, line.iter().filter(|it| it.text == last.text).count() > 1),
        };
        match found.last_mut().filter(joins) {
            Some(last) => last.append(word),
            None => found.push(word.clone()),
        }
    }
    found
}

fn column(rows: &[Vec<String>], index: usize) -> Vec<&str> {
    rows.iter().map(|row| row[index].as_str()).filter(|text| !text.is_empty()).collect()
}

fn tells_columns_apart(rows: &Rows, width: usize) -> bool {
    let is_named = |index| !column(rows, index).is_empty();
    (0..width).all(is_named) && runs((0..width).map(|index| column(rows, index))).len() == 1
}

/// The stretches that one heading each could span, above the rows placed so far.
fn spans_above(rows: &Rows, width: usize, headings: usize) -> Option<Vec<Range<usize>>> {
    if headings == width || headings == 1 {
        return Some((0..headings).map(|at| at * width / headings..(at + 1) * width / headings).collect());
    }
    let by_repeats = runs((0..width).map(|index| column(rows, index)));
    let indices: Vec<_> = (0..width).collect();
    let same_class = |&left: &usize, &right: &usize| is_metric(&rows[0][left]) == is_metric(&rows[0][right]);
    let cut_by_class = |run: &Range<usize>| indices[run.clone()].chunk_by(same_class);
    let by_class = by_repeats.iter().flat_map(cut_by_class).map(|run| run[0]..run[0] + run.len()).collect();
    [by_repeats, by_class].into_iter().find(|spans: &Vec<_>| spans.len() == headings)
}

/// Each line is a row of the header, and the last has a heading for every column. Lines that fit nowhere are above it.
fn stacked(lines: &[Vec<String>], width: usize) -> Rows {
    let mut rows = Rows::new();
    for line in lines.iter().rev().take(4) {
        let spans = (line.len() == width || !rows.is_empty()).then(|| spans_above(&rows, width, line.len()));
        // Unknown words above all the columns are the end of the caption.
        let is_caption = line.len() == 1 && width > 1 && !Heading::parse(&line[0]).name.is_empty();
        let Some(spans) = spans.flatten().filter(|_| !is_caption) else { break };
        rows.insert(0, line.iter().zip(spans).flat_map(|(text, span)| span.map(|_| text.clone())).collect());
    }
    rows
}

/// As [`stacked`], with columns at either end whose heading spans two rows and so is missing from the last.
fn stacked_with_tall_headings(lines: &[Vec<String>], width: usize) -> Option<Rows> {
    let (last, upper) = lines.split_last()?;
    let (tall, upper) = (width.checked_sub(last.len())?, upper.concat());
    let stands_alone = |text: &&String| {
        let heading = Heading::parse(text);
        heading.overall || heading.counts_cases || heading.quantity.statistic != Statistic::Mean
    };
    let left = upper.iter().take_while(stands_alone).count().min(tall);
    let right = upper.len().checked_sub(tall - left).filter(|&right| right >= left)?;
    let middle = [upper[left..right].to_vec(), last.clone()];
    let rows = stacked(&middle[usize::from(left == right)..], last.len());
    let fits = upper[right..].iter().all(|text| stands_alone(&text)) && rows.len() == 1 + usize::from(left < right);
    fits.then(|| rows.into_iter().map(|row| [&upper[..left], &row, &upper[right..]].concat()).collect())
}

/// The header was copied column by column: `Male Dice Female Dice`, or with `spans` `Male Dice IoU Female Dice IoU`.
fn interleaved(texts: &[String], is_anchor: fn(&str) -> bool, spans: bool) -> Rows {
    let qualifies_previous = texts.last().is_some_and(|text| !is_anchor(text));
    let (mut upper, mut lower, mut pending) = (Vec::<String>::new(), Vec::new(), Vec::new());
    for text in texts {
        if is_anchor(text) {
            let carried = upper.last().filter(|_| spans && pending.is_empty() && !qualifies_previous).cloned();
            upper.push(carried.unwrap_or_else(|| std::mem::take(&mut pending).join(" ")));
            lower.push(text.clone());
        } else if let Some(last) = upper.last_mut().filter(|_| qualifies_previous) {
            last.extend([" ", text]);
        } else {
            pending.push(text.as_str());
        }
    }
    vec![upper.iter().zip(lower).map(|(upper, lower)| format!("{upper} {lower}").trim().to_owned()).collect()]
}

/// Text that kept its layout: each heading goes to the nearest column.
fn by_position(lines: &[Vec<Word>], cells: &[Word]) -> Option<Rows> {
    let place = |line: &Vec<Word>| {
        let mut row = vec![String::new(); cells.len()];
        for word in line {
            let distance = |at: &usize| (cells[*at].start + cells[*at].end).abs_diff(word.start + word.end);
            let nearest = (0..cells.len()).min_by_key(distance).filter(|&at| row[at].is_empty())?;
            row[nearest].clone_from(&word.text);
        }
        Some(row)
    };
    let kept_layout = cells.windows(2).any(|pair| pair[1].start > pair[0].end + 1);
    let are_headings = lines.len() <= 4 && lines.iter().all(|line| line.iter().any(is_heading));
    lines.iter().map(place).collect::<Option<Rows>>().filter(|_| kept_layout && are_headings)
}

fn arrangements(lines: &[Vec<Word>], cells: &[Word]) -> impl Iterator<Item = Rows> {
    let width = cells.len();
    let texts: Rows = lines.iter().map(|line| line.iter().map(|word| word.text.clone()).collect()).collect();
    let flat = texts.concat();
    let by_class: Rows = flat.chunk_by(|left, right| is_metric(left) == is_metric(right)).map(<[_]>::to_vec).collect();
    let names_column = |text: &str| Heading::parse(text).names_quantity() || Heading::parse(text).counts_cases;
    let line_each = vec![texts.iter().map(|line| line.join(" ")).collect()];
    let in_rows = [&texts, &by_class].map(|lines| Some(stacked(lines, width)).filter(|rows| rows.len() == lines.len()));
    let by_layout = [Some(line_each), stacked_with_tall_headings(&texts, width), by_position(lines, cells)];
    let anchors: [fn(&str) -> bool; 3] = [is_metric, names_column, |text| !is_metric(text)];
    let in_columns = (0..6).map(move |at| interleaved(&flat, anchors[at / 2], at % 2 == 1));
    let found = in_rows.into_iter().flatten().chain(in_columns).chain(by_layout.into_iter().flatten());
    found.filter(move |rows| rows.iter().all(|row| row.len() == width))
}

/// Takes `Method` and the like off the start of each line.
fn take_labels(lines: &mut Vec<Vec<Word>>, width: usize) -> Vec<String> {
    let mut labels = Vec::new();
    let has_metrics_apart = |line: &[Word]| line.iter().filter(|word| is_metric(&word.text)).count() == width;
    for line in lines.iter_mut() {
        let known = line.iter().take_while(|word| label_kind(&word.text).is_some()).count();
        let surplus = line.len().saturating_sub(width);
        let is_unknown_label = surplus <= 2 && !line[..surplus].iter().any(is_heading) || !has_metrics_apart(line);
        let count = if known == 0 && surplus <= 2 && is_unknown_label { surplus } else { known };
        labels.extend(line.drain(..count).map(|word| word.text));
        line.retain(|word| !is_one_of(&word.text, words::FILLER) || is_one_of(&word.text, "mean|avg|average"));
        line.retain(|word| word.text.contains(char::is_alphanumeric));
    }
    lines.retain(|line| !line.is_empty());
    labels
}

/// `cells` are the numbers of one row.
pub(super) fn align(lines: &[&[Word]], cells: &[Word]) -> Header {
    let width = cells.len();
    // Only a header with a word on each line has many lines. The first try takes them all, the rest the last few.
    let counts = std::iter::once(lines.len()).chain((1..lines.len().min(5)).rev());
    let mut fallback = Header::default();
    for lines_used in counts.filter(|&count| count > 0) {
        let lines = &lines[lines.len() - lines_used..];
        if lines.iter().map(|line| line.len()).sum::<usize>() > 6 * width + 10 {
            continue;
        }
        for by_gaps in [true, false] {
            let mut lines: Vec<_> = lines.iter().map(|line| phrases(line, by_gaps)).collect();
            let labels = take_labels(&mut lines, width);
            for rows in arrangements(&lines, cells) {
                let header = Header { rows, labels: labels.clone(), lines_used };
                if tells_columns_apart(&header.rows, width) {
                    return header;
                } else if fallback.rows.is_empty() {
                    fallback = header;
                }
            }
        }
    }
    fallback
}
