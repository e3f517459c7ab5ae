//! Takes a heading such as `Cup ES-Dice↑ (%)` or `Female (n = 1,229)` apart.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use super::number::count;
use super::vocabulary::{self as words, Better, Direction, Summary};
use crate::metrics::names::{METRICS, NamedMetric};
use crate::text::one_line;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Statistic {
    #[default]
    Mean,
    EquityScaled,
    Summary(&'static Summary),
}

/// What a score measures, whoever it is about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Quantity {
    pub metric: Option<&'static NamedMetric>,
    pub statistic: Statistic,
    pub arrow: Option<Better>,
}

impl Quantity {
    /// Fills in what `self` leaves open.
    pub fn or(self, other: Self) -> Self {
        let statistic = if self.statistic == Statistic::Mean { other.statistic } else { self.statistic };
        // An arrow over the Dice column says nothing about a row of gaps.
        let arrow = self.arrow.or(other.arrow.filter(|_| statistic == other.statistic));
        Self { metric: self.metric.or(other.metric), statistic, arrow }
    }

    pub fn better(self) -> Option<Better> {
        let of_metric = self.metric.map(|metric| if metric.is_share { Better::Higher } else { Better::Lower });
        self.arrow.or(match self.statistic {
            Statistic::Summary(Summary { direction: Direction::Fixed(better), .. }) => Some(*better),
            Statistic::Summary(Summary { direction: Direction::Unknown, .. }) => None,
            _ => of_metric,
        })
    }

    pub fn name(self) -> String {
        let metric = self.metric.map_or("", |metric| metric.name);
        match self.statistic {
            Statistic::Mean => metric.to_owned(),
            Statistic::EquityScaled => format!("ES-{metric}").trim_end_matches('-').to_owned(),
            Statistic::Summary(summary) => one_line(&format!("{metric} {}", summary.name)),
        }
    }

    /// Text that [`Heading::parse`] reads back. The arrow appears where it adds something.
    pub fn heading(self) -> String {
        let arrow = match self.arrow.filter(|_| self.better() != Self { arrow: None, ..self }.better()) {
            Some(Better::Higher) => "↑",
            Some(Better::Lower) => "↓",
            None => "",
        };
        self.name() + arrow
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Heading {
    pub quantity: Quantity,
    pub overall: bool,
    /// It heads numbers of cases.
    pub counts_cases: bool,
    /// From `(n = 169)`.
    pub size: Option<u32>,
    pub structure: String,
    pub attribute: String,
    /// The remaining text: a group, a method or anything else.
    pub name: String,
}

#[derive(Clone, Copy)]
enum Term {
    Metric(&'static NamedMetric),
    Statistic(Statistic),
    Overall,
    Size,
    Structure,
    Attribute,
    Filler,
}

const LONGEST_PHRASE: usize = 3;

static TERMS: LazyLock<HashMap<&'static str, Term>> = LazyLock::new(|| {
    let fixed = [
        (words::EQUITY_SCALED, Term::Statistic(Statistic::EquityScaled)),
        (words::OVERALL, Term::Overall),
        (words::SIZE, Term::Size),
        (words::STRUCTURES, Term::Structure),
        (words::FILLER, Term::Filler),
    ];
    let metrics = METRICS.iter().flat_map(|it| it.spellings_in_print().map(move |phrases| (phrases, Term::Metric(it))));
    let summaries = words::SUMMARIES.iter().map(|it| (it.phrases, Term::Statistic(Statistic::Summary(it))));
    let attributes = words::ATTRIBUTES.iter().map(|(_, phrases, _)| (*phrases, Term::Attribute));
    let all = fixed.into_iter().chain(metrics).chain(summaries).chain(attributes);
    all.flat_map(|(phrases, term)| phrases.split('|').map(move |phrase| (phrase, term))).collect()
});

/// Whether these words are one phrase of the vocabulary.
pub(super) fn is_term(text: &str) -> bool {
    TERMS.contains_key(words::key(text).as_str())
}

struct Word {
    bytes: Range<usize>,
    lower: String,
    /// In brackets or after `±`.
    aside: bool,
}

fn split_words(text: &str) -> Vec<Word> {
    let mut found: Vec<Word> = Vec::new();
    let mut aside = false;
    for (at, c) in text.char_indices() {
        aside = (aside || "([±".contains(c)) && !")]".contains(c);
        if c.is_alphanumeric() && !super::number::MARKS.contains(c) {
            // `ΔDice` and `ESDice` are two words each.
            let continues = |word: &Word| {
                word.bytes.end == at && word.lower != "δ" && !(&text[word.bytes.clone()] == "ES" && "DI".contains(c))
            };
            if !found.last().is_some_and(continues) {
                found.push(Word { bytes: at..at, lower: String::new(), aside });
            }
            if let Some(word) = found.last_mut() {
                word.bytes.end = at + c.len_utf8();
                word.lower.extend(c.to_lowercase());
            }
        }
    }
    found
}

/// Splits `n = 169` off a heading. Of `n = 160–169`, where some rows lack cases, the larger is the group's size.
fn take_size(text: &str) -> (String, Option<u32>) {
    let found = text.match_indices('=').find_map(|(at, _)| {
        let before =
            text[..at].trim_end().strip_suffix(['n', 'N']).filter(|it| !it.ends_with(char::is_alphanumeric))?;
        let after = text[at + 1..].trim_start();
        let end = after.find(|c: char| !c.is_ascii_digit() && !",. –".contains(c)).unwrap_or(after.len());
        let largest = after[..end].trim_end_matches(['–', ' ']).rsplit('–').next()?;
        let size = count(largest.trim_start().trim_end_matches([',', '.', ' ']))?;
        Some((format!("{before}{}", &after[end..]), Some(size)))
    });
    found.unwrap_or_else(|| (text.to_owned(), None))
}

impl Heading {
    pub fn parse(text: &str) -> Self {
        let (text, size) = take_size(&text.replace('∆', "Δ"));
        let mut heading = Self { size, ..Self::default() };
        let arrows = [("↑⬆▲", Better::Higher), ("↓⬇▼", Better::Lower)];
        heading.quantity.arrow = arrows.iter().find(|(signs, _)| text.contains(|c| signs.contains(c))).map(|it| it.1);

        let found = split_words(&text);
        let (mut rest, mut copied, mut next) = (String::new(), 0, 0);
        while next < found.len() {
            let longest = (1..=LONGEST_PHRASE.min(found.len() - next)).rev().find_map(|length| {
                let phrase = found[next..next + length].iter().map(|word| &*word.lower).collect::<Vec<_>>().join(" ");
                let is_aside = found[next].aside && words::ASIDES.split('|').any(|aside| aside == phrase);
                Some((length, if is_aside { Term::Filler } else { *TERMS.get(phrase.as_str())? }))
            });
            if let Some((length, term)) = longest {
                let bytes = found[next].bytes.start..found[next + length - 1].bytes.end;
                rest.extend([&text[copied..bytes.start], " "]);
                copied = bytes.end;
                heading.note(term, &text[bytes]);
            }
            next += longest.map_or(1, |(length, _)| length);
        }
        rest.push_str(&text[copied..]);
        let rest = rest.replace(|c| "()[]%↑↓⬆⬇▲▼±_:*†‡#".contains(c), " ");
        let rest = one_line(rest.trim_matches(|c: char| !c.is_alphanumeric() && !"<>≤≥+".contains(c)));
        if rest.contains(char::is_alphanumeric) {
            heading.name = rest;
        }
        heading.counts_cases &= heading.quantity.metric.is_none() && !heading.overall;
        heading
    }

    fn note(&mut self, term: Term, text: &str) {
        match term {
            Term::Metric(metric) => self.quantity.metric = self.quantity.metric.or(Some(metric)),
            Term::Statistic(statistic) if self.quantity.statistic == Statistic::Mean => {
                self.quantity.statistic = statistic;
            }
            Term::Overall => self.overall = true,
            Term::Size => self.counts_cases = true,
            Term::Structure => self.structure = text.to_owned(),
            Term::Attribute => self.attribute = text.to_owned(),
            Term::Statistic(_) | Term::Filler => {}
        }
    }

    pub fn names_quantity(&self) -> bool {
        self.quantity.metric.is_some() || self.quantity.statistic != Statistic::Mean
    }

    pub fn names_group(&self) -> bool {
        self.overall || words::attribute_of_group(&self.name).is_some()
    }
}
