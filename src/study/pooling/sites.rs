//! Which tables are of one site: those that score the same cases.

use std::collections::HashMap;

use super::folds;
use crate::anatomy::structure_key;
use crate::cases::cells::agree;
use crate::metrics::Measure;
use crate::study::first_seen::FirstSeen;
use crate::study::sheet::Sheet;

/// Tools round a size differently.
const SIZE_TOLERANCE: f64 = 1e-3;

/// What a table says of one case, by which two tables' cases of one id can be told apart.
struct Known<'a> {
    sheet: usize,
    site: &'a str,
    /// The true sizes, by the number of the structure.
    sizes: HashMap<usize, f64>,
}

fn known_cases<'a>(index: usize, sheet: &'a Sheet, structures: &mut FirstSeen<String, ()>) -> Vec<Known<'a>> {
    let numbers: Vec<usize> =
        sheet.structures.iter().map(|name| structures.number(structure_key(name), || ())).collect();
    let mut cases: Vec<Known> =
        sheet.cases.iter().map(|case| Known { sheet: index, site: &case.site, sizes: HashMap::new() }).collect();
    for (key, score) in sheet.keys.iter().zip(sheet.scores.iter()) {
        let size = score.get(Measure::TruthSize).filter(|&size| size > 0.0);
        cases[key.case as usize].sizes.extend(size.map(|size| (numbers[key.structure as usize], size)));
    }
    cases
}

/// For each sheet, the number of its site. Ids alone can mislead, since many sites count their cases from 1. So two
/// tables are also held apart by their `site` columns, and by true structures of other sizes.
pub(super) fn table_sites(sheets: &[Sheet]) -> Vec<usize> {
    if sheets.len() == 1 {
        return vec![0];
    }
    let mut site_of_sheet: Vec<usize> = Vec::new();
    let mut by_id: HashMap<&str, Vec<Known>> = HashMap::new();
    let (mut structures, runs) = (FirstSeen::new(), folds::runs(sheets));
    for (index, sheet) in sheets.iter().enumerate() {
        let cases = known_cases(index, sheet, &mut structures);
        // For each earlier site, the cases that fit it less those that do not.
        let mut votes: HashMap<usize, i64> = HashMap::new();
        for (own, case) in cases.iter().zip(&sheet.cases) {
            for other in by_id.get(case.id.as_str()).into_iter().flatten().filter(|other| agree(other.site, own.site)) {
                let differs = |(structure, size): (&usize, &f64)| {
                    other.sizes.get(structure).is_some_and(|other| (other / size - 1.0).abs() > SIZE_TOLERANCE)
                };
                let is_other = sheets[other.sheet].unit == sheet.unit && own.sizes.iter().any(differs);
                *votes.entry(site_of_sheet[other.sheet]).or_default() += if is_other { -1 } else { 1 };
            }
        }
        votes.retain(|_, votes| *votes >= 0);
        let fellow_fold = (0..index).find(|&other| runs[other] == runs[index] && sheets[other].path != sheet.path);
        votes.extend(fellow_fold.map(|other| (site_of_sheet[other], 0)));
        let site = votes.keys().copied().min().unwrap_or(index);
        site_of_sheet.iter_mut().filter(|earlier| votes.contains_key(earlier)).for_each(|earlier| *earlier = site);
        site_of_sheet.push(site);
        for (own, case) in cases.into_iter().zip(&sheet.cases) {
            let known = by_id.entry(&case.id).or_default();
            // One table of a site speaks for it.
            if !known.iter().any(|other| site_of_sheet[other.sheet] == site && other.site == own.site) {
                known.push(own);
            }
        }
    }
    let mut numbers = FirstSeen::new();
    site_of_sheet.into_iter().map(|site| numbers.number(site, || ())).collect()
}
