//! The words that tables use for statistics, groups and structures. Those for metrics are in [`crate::metrics::names`].
//!
//! A phrase is lower case, with one space between its runs of letters and digits. `|` separates phrases.

use super::table::ColumnKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Better {
    Higher,
    Lower,
}

/// A figure derived from the groups' scores, or from other rows.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Summary {
    pub name: &'static str,
    pub direction: Direction,
    pub phrases: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Direction {
    AsMetric,
    Fixed(Better),
    Unknown,
}

pub(super) static SUMMARIES: [Summary; 14] = {
    const fn summary(name: &'static str, direction: Direction, phrases: &'static str) -> Summary {
        Summary { name, direction, phrases }
    }
    use Direction::{AsMetric, Fixed, Unknown};
    [
        summary("worst", AsMetric, "worst|worst group|worst case"),
        summary("best", AsMetric, "best|best group"),
        summary("min", AsMetric, "min|minimum"),
        summary("max", AsMetric, "max|maximum"),
        summary("median", AsMetric, "median"),
        summary("gap", Fixed(Better::Lower), "gap|disparity|max min"),
        summary("SD", Fixed(Better::Lower), "sd|std|stdev|std dev|standard deviation|σ|variance"),
        summary("SER", Fixed(Better::Lower), "ser|skewness"),
        summary("SE", Unknown, "se|sem"),
        summary("ratio", Unknown, "ratio|min max"),
        summary("change", Unknown, "δ|delta|diff|difference|change|drop|gain|improvement"),
        summary("p", Unknown, "p|p value|pvalue"),
        summary("CI", Unknown, "ci|95 ci|95 interval|interval|iqr|q1|q3"),
        summary("loss", Unknown, "loss|rank"),
    ]
};

pub(super) const EQUITY_SCALED: &str = "es|essp|equity scaled|equityscaled";
pub(super) const OVERALL: &str = "overall|all|total|all cases|all patients|all groups|whole cohort|everyone";
/// Spreadsheets label their sums in the user's language.
const SUMS: &str = "total|totals|subtotal|subtotals|sum|sums|summed|gesamt|gesamtergebnis|ergebnis|summe|somme|suma|soma\
    |totale|totaal|итого|合计|总计|汇总|合計|総計|集計|합계";
pub(super) const UNKNOWN: &str = "unknown|ungrouped|missing|not reported|unspecified|no group";
pub(super) const SIZE: &str = "n|cases|count|size|patients|images|samples|subjects|eyes|scans|number|number of cases";
pub(super) const FILLER: &str =
    "mean|avg|average|score|scores|coefficient|coeff|index|value|mm|px|pixels|voxels|in mm|per cent|percent";
/// Ignored in brackets or after `±`, where they describe the spread or a convention.
pub(super) const ASIDES: &str = "sd|std|se|sem|ci|95 ci|iqr|range|min max|max|pooled|surfel|sum|population sd|n";

pub(super) const STRUCTURES: &str = "cup|rim|disc|disk|optic cup|optic rim|optic disc|optic disk|neuroretinal rim|oc|od\
    |liver|kidney|kidneys|spleen|pancreas|tumor|tumour|lesion|lung|lungs|heart|prostate|aorta|stomach|gallbladder\
    |lv|rv|myo|myocardium|lvbp|lvm|rvbp|wt|tc|et|whole tumor|tumor core|enhancing tumor|vessel|vessels|polyp";

/// An attribute's name, the phrases for it, and its usual groups.
pub(super) const ATTRIBUTES: [(&str, &str, &str); 6] = [
    ("Sex", "sex|gender", "male|female|males|females|men|women|m|f"),
    ("Race", "race", "asian|black|white|caucasian|african american|native american|pacific islander|south asian"),
    ("Ethnicity", "ethnicity", "hispanic|non hispanic|nonhispanic|not hispanic|latino"),
    ("Language", "language|preferred language", "english|spanish|non english"),
    ("Age", "age|age group", "young|old|younger|older|elderly"),
    ("Marital status", "marital status|maritalstatus", "married|single|divorced|widowed|legally separated"),
];

/// Headings of the columns that label rows.
pub(super) const LABELS: [(ColumnKind, &str); 5] = [
    (
        ColumnKind::Method,
        "method|methods|model|models|approach|network|architecture|algorithm|system|setting|variant|configuration",
    ),
    (ColumnKind::Block, "structure|structures|class|organ|region|target|anatomy|task|label"),
    (ColumnKind::Attribute, "attribute|attributes|sensitive attribute|protected attribute|characteristic|variable"),
    (ColumnKind::Group, "group|groups|subgroup|subgroups|sub group|demographic|population"),
    (ColumnKind::Metric, "metric|metrics|measure"),
];
/// Headings of blocks that hold different cases.
pub(super) const DATA_SETS: &str = "dataset|datasets|data set|data|test set|cohort|split|benchmark";

pub(super) const METHODS: &str = "ours|proposed|baseline|unet|u net|nnunet|sam|samed|transunet|erm";
/// Rows that show what is attainable, and do not compete for bold.
pub(super) const REFERENCES: &str = "upper bound|upperbound|oracle|human|inter observer|interobserver|inter rater";
/// Captions of tables that hold no scores.
pub(super) const OTHER_TABLES: &str =
    "size|sizes|counts|characteristics|demographics|hyperparameters|hyper parameters|runtime|running time";
/// Captions of tables that hold differences between scores.
pub(super) const CHANGES: &str =
    "change|changes|difference|differences|gap|gaps|gain|gains|drop|improvement|improvements";

/// Of a caption, after any `Table 2.`
pub(super) fn first_sentence(caption: &str) -> &str {
    let end = caption.match_indices(". ").map(|(at, _)| at).find(|&at| at > "Table 99".len());
    &caption[..end.unwrap_or(caption.len())]
}

/// A name in the form of a phrase, so that `Non-Hispanic` and `non hispanic` are one. `<60` and `≥60` stay apart.
pub(super) fn key(name: &str) -> String {
    let kept = |c: char| c.is_alphanumeric() || "<>≤≥=+".contains(c);
    name.split(|c| !kept(c)).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ").to_lowercase()
}

fn lists(phrases: &str, key: &str) -> bool {
    phrases.contains(key) && phrases.split('|').any(|phrase| phrase == key)
}

pub(super) fn is_one_of(name: &str, phrases: &str) -> bool {
    lists(phrases, &key(name))
}

/// Whether prose holds any of the phrases.
pub(super) fn mentions(prose: &str, phrases: &str) -> bool {
    let padded = format!(" {} ", key(prose));
    phrases.split('|').any(|phrase| padded.contains(phrase) && padded.contains(&format!(" {phrase} ")))
}

/// Whether a label may stand on a sum of other rows or columns.
pub(super) fn names_a_sum(label: &str) -> bool {
    label.starts_with(['Σ', '∑']) || mentions(label, SUMS)
}

pub(super) fn attribute_of_group(group: &str) -> Option<&'static str> {
    let is_age_band = group.starts_with(['<', '>', '≤', '≥'])
        || group.starts_with(|c: char| c.is_ascii_digit()) && group.contains(['-', '–', '+']);
    let key = key(group);
    let known = ATTRIBUTES.iter().find(|(_, _, groups)| lists(groups, &key)).map(|(name, ..)| *name);
    known.or(is_age_band.then_some("Age"))
}

pub(super) fn label_kind(heading: &str) -> Option<ColumnKind> {
    let key = key(heading);
    let known = LABELS.iter().find(|(_, phrases)| lists(phrases, &key)).map(|(kind, _)| *kind);
    known.or_else(|| lists(DATA_SETS, &key).then_some(ColumnKind::Block))
}
