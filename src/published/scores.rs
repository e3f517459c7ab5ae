//! Each score of a table with what it is of, gathered from its row and its column.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::heading::{Heading, Quantity, Statistic};
use super::number::{Interval, PrintedNumber, count, is_dash};
use super::sequences::gather;
use super::sums;
use super::table::{CellPlace, ColumnKind, ColumnRole, PrintedTable};
use super::vocabulary::{self as words, attribute_of_group, is_one_of, key};
use crate::text::one_line;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Cases {
    #[default]
    Overall,
    Group(String),
    /// Those whose attribute is unknown: in Overall and in no group.
    Ungrouped,
}

impl Cases {
    pub fn named(name: &str) -> Self {
        match () {
            () if name.is_empty() || is_one_of(name, words::OVERALL) => Self::Overall,
            () if is_one_of(name, words::UNKNOWN) => Self::Ungrouped,
            () => Self::Group(name.to_owned()),
        }
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Overall => "Overall",
            Self::Group(name) => name,
            Self::Ungrouped => "Unknown",
        }
    }
}

/// One method in one block.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Series {
    pub block: String,
    /// Row labels that come round again start a block that has no name.
    pub round: u32,
    pub method: String,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Value {
    /// A share is on the 0 to 1 scale, however it was printed.
    pub exact: f64,
    pub range: Interval,
    /// 100 for a share in percent, else 1.
    pub scale: f64,
    pub decimals: usize,
}

impl Value {
    /// Another number on this one's scale, with more decimals.
    pub fn format(self, number: f64, extra_decimals: usize) -> String {
        format!("{:.*}", self.decimals.min(8) + extra_decimals, number * self.scale)
    }

    /// This value minus another, with its sign.
    pub fn format_difference(self, other: f64) -> String {
        format!("{:+.*}", self.decimals.min(8) + 1, (self.exact - other) * self.scale)
    }

    pub fn format_range(self, range: Interval) -> String {
        format!("{} to {}", self.format(range.low, 1), self.format(range.high, 1))
    }
}

impl std::fmt::Display for Value {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.format(self.exact, 0))
    }
}

/// What a cell is about.
#[derive(Clone, Debug, Default)]
pub(super) struct Subject {
    pub series: Series,
    pub attribute: String,
    pub cases: Cases,
    pub quantity: Quantity,
    /// The name of a metric that the vocabulary lacks.
    pub other_metric: String,
}

#[derive(Clone, Debug)]
pub(super) struct Score {
    pub place: CellPlace,
    pub subject: Subject,
    /// `None` for a dash, a blank or text.
    pub value: Option<Value>,
    pub bold: bool,
}

impl Subject {
    /// `ES-Dice`, `White IoU`.
    pub fn column_name(&self) -> String {
        let group = if self.cases == Cases::Overall { "" } else { self.cases.name() };
        one_line(&format!("{group} {} {}", self.other_metric, self.quantity.name()))
    }

    /// `Cup, SAMed`.
    pub fn row_name(&self) -> String {
        let parts = [self.series.block.as_str(), &self.series.method];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ")
    }
}

#[derive(Default)]
pub(super) struct TableScores {
    pub scores: Vec<Score>,
    /// Numbers of cases that the table prints.
    pub sizes: Vec<(Subject, u32)>,
    /// Cells that should hold a score and do not.
    pub unreadable: Vec<CellPlace>,
    /// Columns with the role of an earlier one. They are left out.
    pub repeated_columns: Vec<usize>,
    /// Those that add up others. They are left out too.
    pub sum_rows: BTreeSet<usize>,
    pub sum_columns: BTreeSet<usize>,
    /// Whether a spreadsheet seems to have dropped trailing zeros.
    pub zeros_restored: bool,
}

fn append(text: &mut String, more: &str) {
    if !more.is_empty() {
        *text = one_line(&format!("{text} {more}"));
    }
}

/// What the labels of a row, or the role of a column, say.
#[derive(Default)]
struct Labels {
    subject: Subject,
    counts_cases: bool,
    size: Option<u32>,
}

fn row_labels(table: &PrintedTable, row: usize) -> Labels {
    let mut labels = Labels::default();
    let subject = &mut labels.subject;
    for (column, role) in table.columns.iter().enumerate() {
        if !role.kind.labels_rows() {
            continue;
        }
        let text = table.text(row, column);
        let heading = Heading::parse(text);
        let counts_cases = heading.counts_cases && (heading.name.is_empty() || heading.names_group());
        labels.counts_cases |= counts_cases;
        match role.kind {
            ColumnKind::Group | ColumnKind::Metric => {
                let headed = table.headings(column).last().map(|text| Heading::parse(text).attribute);
                if subject.attribute.is_empty() {
                    subject.attribute = headed.filter(|it| !it.is_empty()).unwrap_or(heading.attribute.clone());
                }
                subject.quantity = heading.quantity.or(subject.quantity);
                labels.size = heading.size.or(labels.size);
                if role.kind == ColumnKind::Metric && !heading.names_quantity() && !counts_cases {
                    subject.other_metric = heading.name;
                } else if heading.name.is_empty() && role.kind == ColumnKind::Group && !heading.structure.is_empty() {
                    subject.cases = Cases::named(&heading.structure);
                } else {
                    append(&mut subject.series.block, &heading.structure);
                    if !heading.name.is_empty() {
                        subject.cases = Cases::named(&heading.name);
                    }
                }
            }
            _ if counts_cases => {}
            ColumnKind::Attribute if heading.overall => {}
            ColumnKind::Attribute => subject.attribute = text.to_owned(),
            ColumnKind::Block => append(&mut subject.series.block, text),
            // A tick in an ablation means its heading.
            _ if text.chars().count() == 1 && !text.contains(char::is_alphanumeric) && !heading.names_quantity() => {
                append(&mut subject.series.method, &format!("{} {text}", table.headings(column).join(" ")));
            }
            _ => {
                // A last row of `Δ` or `p-value` is not a method.
                if heading.name.is_empty() && matches!(heading.quantity.statistic, Statistic::Summary(_)) {
                    subject.quantity = heading.quantity;
                }
                append(&mut subject.series.method, text);
            }
        }
    }
    labels
}

fn column_labels(table: &PrintedTable, column: usize, role: &ColumnRole) -> Labels {
    let metric = Heading::parse(&role.metric);
    let series = Series { block: one_line(&role.block), round: 0, method: one_line(&role.method) };
    let subject = Subject {
        series,
        attribute: one_line(&role.attribute),
        cases: Cases::named(&one_line(&role.group)),
        quantity: metric.quantity,
        other_metric: metric.name,
    };
    let size = table.headings(column).into_iter().rev().find_map(|text| Heading::parse(text).size);
    Labels { subject, counts_cases: role.kind == ColumnKind::Size, size }
}

fn combine(row: &Subject, column: &Subject) -> Subject {
    let mut subject = row.clone();
    append(&mut subject.series.block, &column.series.block);
    append(&mut subject.series.method, &column.series.method);
    append(&mut subject.other_metric, &column.other_metric);
    subject.quantity = row.quantity.or(column.quantity);
    if subject.attribute.is_empty() {
        subject.attribute.clone_from(&column.attribute);
    }
    if subject.cases == Cases::Overall {
        subject.cases = column.cases.clone();
    }
    subject
}

/// Gives groups that have no attribute the one they are known by, so that `Male, Female, Asian, Black` are two sets.
fn infer_attributes(labels: &mut [(usize, Labels)]) {
    let lists_ethnicity = labels.iter().any(|(_, it)| key(it.subject.cases.name()).starts_with("non hispanic"));
    let known = |labels: &Labels| {
        let found = attribute_of_group(labels.subject.cases.name());
        found.filter(|&attribute| attribute != "Ethnicity" || lists_ethnicity)
    };
    let mut attribute = labels.iter().find_map(|(_, labels)| known(labels)).unwrap_or_default();
    let named: Vec<_> = labels.iter().map(|(_, labels)| known(labels)).collect();
    for ((_, Labels { subject, .. }), named) in labels.iter_mut().zip(named) {
        attribute = named.unwrap_or(attribute);
        if subject.attribute.is_empty() && subject.cases != Cases::Overall {
            attribute.clone_into(&mut subject.attribute);
        }
    }
}

fn count_rounds(rows: &mut [(usize, Labels)]) {
    let mut blocks: HashMap<String, (u32, HashSet<_>)> = HashMap::new();
    for (_, Labels { subject, counts_cases, .. }) in rows {
        let (round, seen) = blocks.entry(subject.series.block.clone()).or_default();
        let label = (subject.series.method.clone(), subject.attribute.clone(), subject.column_name(), *counts_cases);
        if seen.contains(&label) {
            seen.clear();
            *round += 1;
        }
        seen.insert(label);
        subject.series.round = *round;
    }
}

/// A spreadsheet writes 0.8600 as 0.86. Read as two decimals it would hide what the printed table shows, so where no
/// number ends in zero and about one in ten is short, a short one gets the decimals of both its row and its column.
fn restore_zeros(scores: &[Score], numbers: &mut [Option<PrintedNumber>]) -> bool {
    const FEWEST_NUMBERS: usize = 20;
    let kind = |score: &Score| score.subject.quantity.metric.map(|metric| metric.is_share);
    let lines = |score: &Score| [(true, score.place.row, kind(score)), (false, score.place.column, kind(score))];
    let mut longest = HashMap::new();
    for (score, number) in scores.iter().zip(&*numbers).filter_map(|(score, number)| Some((score, (*number)?))) {
        for line in lines(score) {
            longest.entry(line).and_modify(|most| *most = number.decimals.max(*most)).or_insert(number.decimals);
        }
    }
    let full = |score: &Score| lines(score).iter().filter_map(|line| longest.get(line).copied()).min().unwrap_or(0);
    let printed = || scores.iter().zip(&*numbers).filter_map(|(score, number)| Some((full(score), (*number)?)));
    let short = printed().filter(|(full, number)| number.decimals < *full).count();
    let total = printed().count();
    if short == 0 || total < FEWEST_NUMBERS || short * 4 > total || printed().any(|(_, number)| number.ends_in_zero) {
        return false;
    }
    for (score, number) in scores.iter().zip(numbers) {
        number.iter_mut().for_each(|number| number.decimals = full(score));
    }
    true
}

/// A share is in percent if most numbers of its quantity exceed 1, or all the shares of its row or column do.
fn set_values(scores: &mut [Score], numbers: &[Option<PrintedNumber>]) {
    #[derive(PartialEq, Eq, Hash)]
    enum Among {
        Quantity(Option<&'static str>, Statistic),
        Row(u32),
        Column(u32),
    }
    let is_share = |score: &Score| score.subject.quantity.metric.is_some_and(|metric| metric.is_share);
    let sets = |Score { subject: Subject { quantity, .. }, place, .. }: &Score| {
        let quantity = Among::Quantity(quantity.metric.map(|metric| metric.name), quantity.statistic);
        [quantity, Among::Row(place.row), Among::Column(place.column)]
    };
    let mut tallies: HashMap<Among, (usize, usize)> = HashMap::new();
    let is_level =
        |score: &Score| is_share(score) && !matches!(score.subject.quantity.statistic, Statistic::Summary(_));
    for (score, number) in scores.iter().zip(numbers).filter(|(score, _)| is_level(score)) {
        for (set, number) in sets(score).into_iter().filter_map(|set| Some((set, (*number)?))) {
            let (above_one, all) = tallies.entry(set).or_default();
            *above_one += usize::from(number.value > 1.0);
            *all += 1;
        }
    }
    for (score, number) in scores.iter_mut().zip(numbers) {
        let Some(number) = number else { continue };
        let [quantity, row, column] = sets(score).map(|set| tallies.get(&set).copied().unwrap_or_default());
        let stands_out =
            |wanted: fn(usize) -> usize| [row, column].iter().any(|&(above, all)| all > 1 && above == wanted(all));
        let percent = match quantity.0 * 2 > quantity.1 {
            true => !stands_out(|_| 0) || number.value > 1.0 || number.decimals < 3,
            false => stands_out(|all| all),
        };
        let scale = if is_level(score) && (percent || number.percent_sign) { 100.0 } else { 1.0 };
        // Digits beyond single precision depend on how the sums were done.
        let half_width = (number.half_step() / scale).max(5e-7);
        let exact = number.value / scale;
        score.value =
            Some(Value { exact, range: Interval::around(exact, half_width), scale, decimals: number.decimals.into() });
    }
}

/// A column adds up others of its own metric. Numbers of cases add up under an Overall too, so they say nothing.
fn sum_columns(table: &PrintedTable, rows: &[(usize, Labels)], columns: &[(usize, Labels)]) -> BTreeSet<usize> {
    let rows: Vec<_> = rows.iter().filter(|(_, labels)| !labels.counts_cases).map(|&(row, _)| row).collect();
    let scores = columns.iter().filter(|(_, labels)| !labels.counts_cases);
    let among =
        |alike: Vec<&(usize, Labels)>| sums::columns(table, &rows, &Vec::from_iter(alike.iter().map(|it| it.0)));
    gather(scores, |(_, labels)| labels.subject.quantity.name()).into_iter().flat_map(among).collect()
}

impl TableScores {
    pub fn read(table: &PrintedTable) -> Self {
        let mut found = Self::default();
        let score_columns = table.columns_of(|kind| kind == ColumnKind::Score);
        found.sum_rows = sums::rows(table, &table.columns_of(ColumnKind::labels_rows), &score_columns);
        let body = table.body().filter(|row| !found.sum_rows.contains(row));
        let mut rows: Vec<_> = body.map(|row| (row, row_labels(table, row))).collect();
        let numeric = |(_, role): &(usize, &ColumnRole)| matches!(role.kind, ColumnKind::Score | ColumnKind::Size);
        let columns = table.columns.iter().enumerate().filter(numeric);
        let mut columns: Vec<_> = columns.map(|(column, role)| (column, column_labels(table, column, role))).collect();
        found.sum_columns = sum_columns(table, &rows, &columns);
        columns.retain(|(column, _)| !found.sum_columns.contains(column));
        infer_attributes(&mut rows);
        infer_attributes(&mut columns);
        count_rounds(&mut rows);

        let mut seen = HashSet::new();
        columns.retain(|(column, Labels { subject, counts_cases, .. })| {
            let is_new =
                seen.insert((subject.series.clone(), subject.attribute.clone(), subject.column_name(), *counts_cases));
            let matters = !counts_cases && !matches!(subject.quantity.statistic, Statistic::Summary(_));
            found.repeated_columns.extend((!is_new && matters).then_some(*column));
            is_new
        });

        let mut numbers = Vec::new();
        for (_, labels) in rows.iter().chain(&columns) {
            found.sizes.extend(labels.size.map(|size| (labels.subject.clone(), size)));
        }
        for ((row, of_row), (column, of_column)) in rows.iter().flat_map(|row| columns.iter().map(move |it| (row, it)))
        {
            let (text, place) = (table.text(*row, *column), CellPlace { row: *row as u32, column: *column as u32 });
            let subject = combine(&of_row.subject, &of_column.subject);
            if of_row.counts_cases || of_column.counts_cases {
                let size = count(text).filter(|_| subject.quantity.statistic == Statistic::Mean);
                found.sizes.extend(size.map(|size| (subject, size)));
                continue;
            }
            let number = PrintedNumber::parse(text);
            let is_summary = matches!(subject.quantity.statistic, Statistic::Summary(_));
            if number.is_none() && !text.is_empty() && !is_dash(text) && !is_summary {
                found.unreadable.push(place);
            }
            let bold = table.rows[*row].get(*column).is_some_and(|cell| cell.bold);
            found.scores.push(Score { place, subject, value: None, bold });
            numbers.push(number);
        }
        found.zeros_restored = restore_zeros(&found.scores, &mut numbers);
        set_values(&mut found.scores, &numbers);
        found
    }
}
