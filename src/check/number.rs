//! A printed number, and the interval of values that round to it.

/// Closed at both ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    /// Absorbs the error of binary arithmetic where two intervals touch.
    const SLACK: f64 = 1e-11;

    pub fn around(middle: f64, half_width: f64) -> Self {
        Self { low: middle - half_width, high: middle + half_width }
    }

    pub fn spanning(values: impl IntoIterator<Item = f64>) -> Self {
        let empty = Self { low: f64::INFINITY, high: f64::NEG_INFINITY };
        values.into_iter().fold(empty, |span, value| Self { low: span.low.min(value), high: span.high.max(value) })
    }

    pub fn ends(self) -> [f64; 2] {
        [self.low, self.high]
    }

    pub fn middle(self) -> f64 {
        self.low.midpoint(self.high)
    }

    pub fn nearest(self, value: f64) -> f64 {
        value.max(self.low).min(self.high)
    }

    pub fn is_below(self, other: Self) -> bool {
        self.high + Self::SLACK < other.low
    }

    pub fn overlaps(self, other: Self) -> bool {
        !self.is_below(other) && !other.is_below(self)
    }
}

/// The number that leads a cell such as `86.7%`, `0,871 ± 0,02` or `.87 [.85, .89]*`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct PrintedNumber {
    pub value: f64,
    pub decimals: u8,
    pub ends_in_zero: bool,
    pub percent_sign: bool,
}

/// What may follow a number without changing it.
pub(super) const MARKS: &str = "*∗†‡§¶#↑↓▲▼⁰¹²³⁴⁵⁶⁷⁸⁹ᵃᵇᶜ";
pub(super) const PLUS_MINUS: [&str; 4] = ["±", "+/-", "+/−", "+-"];

impl PrintedNumber {
    pub fn parse(text: &str) -> Option<Self> {
        fn digits(text: &str) -> (&str, &str) {
            text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
        }
        let text = text.trim_start_matches(|c| c == ' ' || c == '\'' || MARKS.contains(c));
        let negative = text.starts_with(['-', '−']);
        let (whole, rest) = digits(text.strip_prefix(['-', '−', '+']).unwrap_or(text));
        let (fraction, rest) = match rest.strip_prefix(['.', ',', '·']).map(digits) {
            Some((fraction, rest)) if !fraction.is_empty() => (fraction, rest),
            _ => ("", rest),
        };
        let exponent_text = rest.strip_prefix(['e', 'E']).filter(|text| text.len() > 1);
        let (exponent, rest) = exponent_text.and_then(|text| text.parse::<i8>().ok()).map_or((0, rest), |e| (e, ""));
        let percent_sign = rest.contains('%');
        let rest = rest.trim_start_matches(|c| c == ' ' || c == '%' || MARKS.contains(c));
        // A code page or a PDF's font can turn ± into any other letter.
        let garbled =
            rest.strip_prefix(|c: char| !c.is_ascii() && (c.is_alphabetic() || c == char::REPLACEMENT_CHARACTER));
        let is_aside = rest.starts_with(['(', '['])
            || PLUS_MINUS.iter().any(|sign| rest.starts_with(sign))
            || garbled.is_some_and(|spread| spread.trim_start().starts_with(|c: char| c.is_ascii_digit()));
        // A unit, or a footnote's letter.
        let is_suffix = matches!(rest, "" | "mm" | "px" | "M" | "G" | "s" | "a" | "b" | "c");
        if whole.len() + fraction.len() == 0 || whole.len() > 12 || !(is_aside || is_suffix) {
            return None;
        }
        let size: f64 = format!("0{whole}.{fraction}e{exponent}").parse().ok()?;
        Some(Self {
            value: if negative { -size } else { size },
            decimals: (fraction.len().min(100) as i32 - i32::from(exponent)).clamp(0, 17) as u8,
            ends_in_zero: fraction.ends_with('0'),
            // A sign inside brackets, as in `771 (38.6%)`, belongs to the other number.
            percent_sign: percent_sign && text.split(['(', '[']).next().is_some_and(|lead| lead.contains('%')),
        })
    }

    /// How far rounding may have moved it.
    pub fn half_step(self) -> f64 {
        0.5 * 0.1_f64.powi(self.decimals.into())
    }
}

pub(super) fn is_number(text: &str) -> bool {
    PrintedNumber::parse(text).is_some()
}

pub(super) fn has_decimals(text: &str) -> bool {
    PrintedNumber::parse(text).is_some_and(|number| number.decimals > 0)
}

/// A mark that says that no value is given.
pub(super) fn is_dash(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| "-–—−‐/".contains(c))
        || ["na", "n/a", "n.a.", "nan", "nr", "none", "null"].iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// A number of cases, such as `1,532` or `771 (38.6%)`.
pub(super) fn count(text: &str) -> Option<u32> {
    let lead = text.split(['(', '[', ')', ']', ';']).next()?.trim();
    let mut parts = lead.strip_suffix(".0").unwrap_or(lead).split([',', '.', ' ', '\'']);
    let mut digits = parts.next()?.to_owned();
    digits.extend(parts.take_while(|part| part.len() == 3));
    digits.parse().ok().filter(|_| lead.bytes().filter(u8::is_ascii_digit).count() <= digits.len() + 1)
}
