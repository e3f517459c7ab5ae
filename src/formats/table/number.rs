//! Numbers as spreadsheets in any country write them.

use std::borrow::Cow;
use std::collections::HashSet;

use super::Row;
use crate::text::narrowed;

/// A finite number with a decimal point or comma, perhaps with a typeset minus or grouped thousands.
///
/// `1,234` could be either of two numbers and gives nothing. A table settles it from its column.
pub fn parse_number(text: &str) -> Option<f64> {
    let text = text.trim();
    let number = text.parse().ok().or_else(|| respell_if_clear(text)?.parse().ok());
    number.filter(|number: &f64| number.is_finite())
}

/// Respells the numbers in each column of numbers with a decimal point and no grouping.
///
/// A column that does not show which mark is the decimal one follows the others. If none does, it is left as it is.
///
/// A workbook's `stored_fractions` stay as they are, and say nothing of how its text was typed.
pub(super) fn use_decimal_points(rows: &mut [Row], stored_fractions: &HashSet<String>) {
    let mut columns = vec![Evidence::default(); rows.iter().map(Row::len).max().unwrap_or(0)];
    for row in rows.iter() {
        let typed = columns.iter_mut().zip(row.iter()).filter(|(_, cell)| !stored_fractions.contains(*cell));
        typed.for_each(|(column, cell)| column.add(cell));
    }
    let mut shown = columns.iter().filter_map(Evidence::decimal_mark);
    let table_mark = shown.next().filter(|&first| shown.all(|mark| mark == first));
    let respelled = |(index, cell): (usize, &str)| {
        let column = &columns[index];
        let is_settled = is_plain_integer(cell) || is_plain_decimal(cell) || stored_fractions.contains(cell);
        if !column.is_numeric() || cell.is_empty() || is_settled {
            return None;
        }
        // The first column is usually ids, where `1.001` is no thousand.
        let mark = column.decimal_mark().or(table_mark.filter(|_| index > 0 && column.commas == 0));
        mark.and_then(|mark| respell(cell, mark)).or_else(|| respell_if_clear(cell)).filter(|number| number != cell)
    };
    for row in rows.iter_mut().filter(|row| row.iter().enumerate().any(|cell| respelled(cell).is_some())) {
        *row = row.iter().enumerate().map(|cell| respelled(cell).map_or(Cow::Borrowed(cell.1), Cow::Owned)).collect();
    }
}

fn respell_if_clear(text: &str) -> Option<String> {
    match ['.', ','].map(|mark| respell(text, mark)) {
        [Some(point), Some(comma)] if point != comma => None,
        [point, comma] => point.or(comma),
    }
}

/// What a column's cells show about its decimal mark.
#[derive(Clone, Default)]
struct Evidence {
    numbers: usize,
    /// Cells with digits that are no number, such as `1,2,3`. Words such as `NA` do not count.
    others: usize,
    /// Numbers that can only have a decimal point, and only a decimal comma.
    points: usize,
    commas: usize,
}

impl Evidence {
    fn add(&mut self, cell: &str) {
        if is_plain_integer(cell) {
            self.numbers += 1;
        } else if is_plain_decimal(cell) {
            self.numbers += 1;
            self.points += 1;
        } else if cell.contains(char::is_numeric) {
            let [point, comma] = ['.', ','].map(|mark| respell(cell, mark).is_some());
            *(if point || comma { &mut self.numbers } else { &mut self.others }) += 1;
            self.points += usize::from(point && !comma);
            self.commas += usize::from(comma && !point);
        }
    }

    fn is_numeric(&self) -> bool {
        self.numbers > self.others
    }

    fn decimal_mark(&self) -> Option<char> {
        match (self.points, self.commas) {
            _ if !self.is_numeric() => None,
            (1.., 0) => Some('.'),
            (0, 1..) => Some(','),
            _ => None,
        }
    }
}

fn is_plain_integer(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Already spelled as it should be, with a point that cannot be grouping thousands.
fn is_plain_decimal(text: &str) -> bool {
    let Some((whole, fraction)) = text.split_once('.') else { return false };
    fraction.len() != 3 && (is_plain_integer(whole) && is_plain_integer(fraction) || text.parse::<f64>().is_ok())
}

/// `text` as Rust spells a number, if it is one with this decimal mark.
fn respell(text: &str, decimal_mark: char) -> Option<String> {
    let text = narrowed(text);
    let (sign, digits) = text.strip_prefix(['-', '−', '–']).map_or(("", text.as_str()), |digits| ("-", digits));
    if !digits.starts_with(|c: char| c.is_ascii_digit() || c == decimal_mark || c == '+') {
        return None;
    }
    let (whole, fraction) = digits.split_once(decimal_mark).map_or((digits, None), |(whole, rest)| (whole, Some(rest)));
    let groups: Vec<&str> = whole.split([',', '.', ' ', '\u{A0}', '\u{202F}', '\u{2009}', '\'', '’']).collect();
    if let [first, later @ ..] = &groups[..]
        && !later.is_empty()
    {
        let starts_well = first.len() <= 3 && is_plain_integer(first) && !first.starts_with('0');
        if !starts_well || later.iter().any(|group| group.len() != 3 || !is_plain_integer(group)) {
            return None;
        }
    }
    let point = if fraction.is_some() { "." } else { "" };
    let respelled = [sign, &groups.concat(), point, fraction.unwrap_or("")].concat().replace('−', "-");
    respelled.parse::<f64>().is_ok_and(f64::is_finite).then_some(respelled)
}
