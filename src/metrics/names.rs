//! The one table of metric names, for the headings of per-case tables and of printed ones.
//!
//! A spelling is lower case, with one space between its runs of letters and digits. `|` separates spellings.

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct NamedMetric {
    /// As it is printed. In lower case it heads the metric's per-case column, where there is one.
    pub name: &'static str,
    /// A share runs from 0 to 1 and is better when higher. The others are distances or errors.
    pub is_share: bool,
    /// Whether the overall value is a weighted mean of the groups' values. An AUC is not.
    pub averages: bool,
    spellings: &'static str,
    /// These head the metric in a paper, but something else in a per-case table: `mDice` is a mean over structures
    /// there, and `ASD` a one-way distance or a diagnosis.
    printed_spellings: &'static str,
}

const fn share(name: &'static str, spellings: &'static str, printed_spellings: &'static str) -> NamedMetric {
    NamedMetric { name, is_share: true, averages: true, spellings, printed_spellings }
}

const fn distance(name: &'static str, spellings: &'static str, printed_spellings: &'static str) -> NamedMetric {
    NamedMetric { is_share: false, ..share(name, spellings, printed_spellings) }
}

pub static METRICS: [NamedMetric; 17] = [
    share("Dice", "dice|dsc|dc|dice similarity|sørensen dice|sorensen dice", "mdice|mdsc"),
    share("IoU", "iou|io u|jaccard|jaccard similarity|jacc|jc|jsc|intersection over union", "miou|jac|ji"),
    share("NSD", "nsd|surface dice|surface dsc|sdsc|normalized surface dice|normalised surface dice", ""),
    share("Precision", "precision|ppv", "prec"),
    share("Recall", "recall|sensitivity|tpr", "sens|sen"),
    share("Specificity", "specificity|tnr", "spec|spe"),
    share("Accuracy", "accuracy", "acc"),
    share("Boundary IoU", "boundary iou|biou", ""),
    share("clDice", "cldice", ""),
    NamedMetric { averages: false, ..share("F1", "f1", "") },
    NamedMetric { averages: false, ..share("AUC", "auc|auroc", "") },
    distance("HD95", "hd95|hd 95|95hd|95 hd|h95|hausdorff 95|hausdorff95|95 hausdorff|95 hausdorff distance", ""),
    distance("HD", "hd|hd100|hausdorff|hausdorff distance", ""),
    distance("ASSD", "assd", "asd"),
    distance("MASD", "masd", "msd"),
    distance("Vertical CDR error", "vertical cdr error|vcdr error|vcdr mae|vertical cdr mae", ""),
    distance("Area CDR error", "area cdr error|acdr error|area cdr mae", ""),
];

impl NamedMetric {
    /// The metric that a per-case column holds, from its heading's words run together.
    pub fn of_column(letters: &str) -> Option<&'static Self> {
        let matches = |spelling: &str| spelling.chars().filter(|&letter| letter != ' ').eq(letters.chars());
        METRICS.iter().find(|metric| metric.spellings.split('|').any(matches))
    }

    /// Every spelling that a printed table may use, in lists separated by `|`.
    pub fn spellings_in_print(&self) -> impl Iterator<Item = &'static str> + use<> {
        [self.spellings, self.printed_spellings].into_iter().filter(|spellings| !spellings.is_empty())
    }
}
