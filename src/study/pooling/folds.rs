//! Which tables are the folds of one cross-validation, and so of one method at one site.

use std::collections::{HashMap, HashSet};

use crate::study::sheet::Sheet;

/// `unet/fold_3/summary.json` to `unet/fold_/summary.json`.
fn without_fold_numbers(path: &str) -> String {
    let is_digit = |c: char| c.is_ascii_digit();
    let (mut kept, mut start) = (String::new(), 0);
    for (at, word) in path.to_ascii_lowercase().match_indices("fold") {
        let number = path[at + word.len()..].trim_start_matches(['_', '-', ' ']);
        kept.push_str(&path[start..path.len() - number.len()]);
        start = path.len() - number.trim_start_matches(is_digit).len();
    }
    kept + &path[start..]
}

/// For each sheet, a path that it shares with its fellow folds. Folds that score the same cases are rival models.
pub(super) fn runs(sheets: &[Sheet]) -> Vec<String> {
    let runs: Vec<String> = sheets.iter().map(|sheet| without_fold_numbers(&sheet.path)).collect();
    let (mut sheet_of_case, mut overlapping) = (HashMap::new(), HashSet::new());
    for (index, (sheet, run)) in sheets.iter().zip(&runs).enumerate().filter(|(_, (sheet, run))| sheet.path != **run) {
        if sheet.cases.iter().any(|case| *sheet_of_case.entry((run, &case.id)).or_insert(index) != index) {
            overlapping.insert(run);
        }
    }
    sheets
        .iter()
        .zip(&runs)
        .map(|(sheet, run)| if overlapping.contains(run) { &sheet.path } else { run }.clone())
        .collect()
}
