//! Text with commas, semicolons, tabs or bars between its cells.

use std::borrow::Cow;
use std::collections::BTreeMap;

use csv::{Reader, ReaderBuilder, StringRecord};

use super::{MAX_CELLS, Row, TableError, trimmed};

/// Enough lines to get past any title.
const SAMPLE_ROWS: usize = 200;

pub fn read(text: &str, prefer_tabs: bool) -> Result<Vec<Row>, TableError> {
    if text.contains('\0') {
        return Err(TableError::NotATable);
    }
    // Excel's own way to state the separator.
    let (text, separator) = match text.as_bytes() {
        [b's', b'e', b'p', b'=', separator, b'\r' | b'\n', ..] => (&text[5..], *separator),
        _ => (text, likeliest_separator(text, prefer_tabs)),
    };
    let text = without_padding_before_quotes(text, separator)?;
    if text.bytes().filter(|&byte| byte == separator || byte == b'\n').count() > MAX_CELLS {
        return Err(TableError::TooLarge);
    }
    let (mut reader, mut record, mut rows) = (reader(&text, separator), StringRecord::new(), Vec::new());
    while reader.read_record(&mut record).map_err(|_| TableError::NotATable)? {
        rows.push(record.iter().map(trimmed).collect());
    }
    Ok(rows)
}

fn reader(text: &str, separator: u8) -> Reader<&[u8]> {
    ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(text.as_bytes())
}

/// The one that gives the most rows of one width. Commas come last among equals, as they also occur within cells.
fn likeliest_separator(text: &str, prefer_tabs: bool) -> u8 {
    let rows_of_one_width = |separator: u8| {
        let mut rows_by_width = BTreeMap::new();
        for record in reader(text, separator).into_byte_records().take(SAMPLE_ROWS).flatten() {
            *rows_by_width.entry(record.len()).or_insert(0) += 1;
        }
        let rows_split: usize = rows_by_width.range(2..).map(|(_, rows)| rows).sum();
        let rows_whole = rows_by_width.get(&1).copied().unwrap_or(0);
        let regular = rows_by_width.range(2..).map(|(_, &rows)| rows).max().unwrap_or(0);
        // A table of one column may have a separator in a few of its cells.
        if 4 * rows_split < rows_whole { 0 } else { rows_split + regular }
    };
    let usual = if prefer_tabs { b'\t' } else { b',' };
    let scored = [b'|', b',', b';', b'\t'].map(|separator| (rows_of_one_width(separator), separator));
    scored.into_iter().filter(|&(score, _)| score > 0).max_by_key(|&(score, _)| score).map_or(usual, |best| best.1)
}

/// People type `a, "b, c"`, where a strict reader takes the quotes for text and splits the cell.
/// A quote that is never closed would swallow the rows below it, so that is an error.
fn without_padding_before_quotes(text: &str, separator: u8) -> Result<Cow<'_, str>, TableError> {
    // Nothing is copied until some padding is found.
    let (mut cleaned, mut copied, mut at) = (String::new(), 0, 0);
    while let Some(quote) = text[at..].find('"').map(|offset| at + offset) {
        let unpadded = text[..quote].trim_end_matches(' ');
        at = quote + 1;
        if unpadded.bytes().last().is_some_and(|byte| ![separator, b'\n', b'\r'].contains(&byte)) {
            continue;
        }
        if unpadded.len() < quote {
            cleaned.push_str(&unpadded[copied..]);
            copied = quote;
        }
        let never_closed = || TableError::OpenQuote { line: 1 + unpadded.matches('\n').count() as u64 };
        at += quoted_len(&text[at..], separator).ok_or_else(never_closed)?;
    }
    Ok(if copied == 0 { text.into() } else { (cleaned + &text[copied..]).into() })
}

/// The length of a quoted cell after its opening quote, with its closing one.
fn quoted_len(text: &str, separator: u8) -> Option<usize> {
    let mut length = 0;
    loop {
        length += text[length..].find('"')? + 1;
        if !text[length..].starts_with('"') {
            break;
        }
        length += 1;
    }
    // A quote lines further down that does not end its cell is the start of another one.
    let next = text[length..].trim_start_matches(' ').bytes().next();
    let ends_cell = next.is_none_or(|byte| [separator, b'\n', b'\r'].contains(&byte));
    (ends_cell || !text[..length].contains(['\n', '\r'])).then_some(length)
}
