//! The rows of means and spreads that tools and challenges put among their cases.

use crate::cases::words::words;

const STATISTICS: &str = "mean average avg median std sd stddev stdev dev deviation variance var sem iqr min max minimum \
    maximum count sum total overall summary";
/// These come with a number, as in `25quantile`. The others do not, since `SD01` may be a case.
const QUANTILES: &str = "quantile quartile percentile";
const FILLERS: &str = "standard all cases of th st nd rd grand";

pub(super) fn names_a_summary(id: &str) -> bool {
    let is_in = |list: &str, word: &str| list.split(' ').any(|listed| listed == word);
    let is_number = |word: &str| word.parse::<f64>().is_ok();
    let is_share = id.strip_suffix('%').is_some_and(is_number);
    let mut words = words(id);
    words.retain(|word| !is_in(FILLERS, word));
    let is_quantile = words.iter().any(|word| is_in(QUANTILES, word));
    let fits = |word: &String| is_in(STATISTICS, word) || is_quantile && (is_number(word) || is_in(QUANTILES, word));
    is_share || (!words.is_empty() && words.iter().all(fits))
}
