//! What each table's methods, sites and structures are called in the study. Those of one name are merged.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::folds;
use super::options::PoolOptions;
use crate::anatomy::structure_key;
use crate::problem::NameKind;
use crate::study::first_seen::FirstSeen;
use crate::study::sheet::Sheet;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct PooledName {
    /// As the table has it. Empty for the rows that name no method or site.
    pub own: String,
    /// What it is called unless it is renamed.
    pub usual: String,
    pub name: String,
}

/// A table among the given files. A case table, or one that is not used, has no names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct TableNames {
    pub path: String,
    pub case_count: usize,
    pub methods: Vec<PooledName>,
    pub sites: Vec<PooledName>,
    pub structures: Vec<PooledName>,
}

/// One for each sheet. Its methods and structures are in the sheet's order.
pub(super) fn name(sheets: &[Sheet], site_numbers: &[usize], options: &PoolOptions) -> Vec<TableNames> {
    let site_names = numbered_sites(sheets);
    let default_methods = default_methods(sheets, options);
    let mut spellings = FirstSeen::new();
    let mut all = Vec::new();
    for (index, sheet) in sheets.iter().enumerate() {
        let named = |of: NameKind, own: &str, usual: String| PooledName {
            name: options.renamed(of, &sheet.path, own, &usual).unwrap_or(&usual).into(),
            own: own.into(),
            usual,
        };
        let method = |own: &String| {
            let usual = match options.method_names.get(index).and_then(Option::as_deref) {
                Some(given) if sheet.methods.len() > 1 && !own.is_empty() => format!("{given} {own}"),
                Some(given) => given.into(),
                None if own.is_empty() => default_methods[index].clone(),
                None => own.clone(),
            };
            named(NameKind::Method, own, usual)
        };
        let mut own_sites = FirstSeen::new();
        sheet.cases.iter().for_each(|case| _ = own_sites.number(&case.site, || case.site.as_str()));
        let site = |own: &str| {
            named(NameKind::Site, own, if own.is_empty() { &site_names[site_numbers[index]] } else { own }.into())
        };
        // Tables may spell a structure differently, but what one table keeps apart stays apart.
        let keys: Vec<String> = sheet.structures.iter().map(|own| structure_key(own)).collect();
        let are_distinct = keys.iter().collect::<BTreeSet<_>>().len() == keys.len();
        let structure = |(own, key): (&String, String)| {
            let first = spellings.number(key, || own.clone());
            named(NameKind::Structure, own, if are_distinct { &spellings.items[first] } else { own }.clone())
        };
        all.push(TableNames {
            path: sheet.path.clone(),
            case_count: sheet.cases.len(),
            methods: sheet.methods.iter().map(method).collect(),
            sites: own_sites.items.into_iter().map(site).collect(),
            structures: sheet.structures.iter().zip(keys).map(structure).collect(),
        });
    }
    all
}

/// Names that no table uses. They are not the files' names, which a shared report must not show.
fn numbered_sites(sheets: &[Sheet]) -> Vec<String> {
    let cases = sheets.iter().flat_map(|sheet| &sheet.cases);
    let taken: BTreeSet<String> =
        cases.filter(|case| !case.site.is_empty()).map(|case| case.site.to_lowercase()).collect();
    (1..).map(|number| format!("site {number}")).filter(|name| !taken.contains(name)).take(sheets.len()).collect()
}

/// For the rows that name no method. Tables of the same cases are methods, and tables of different cases are sites.
fn default_methods(sheets: &[Sheet], options: &PoolOptions) -> Vec<String> {
    let keys: Vec<BTreeSet<String>> =
        sheets.iter().map(|sheet| sheet.structures.iter().map(|name| structure_key(name)).collect()).collect();
    let mut sheets_of_case: HashMap<_, Vec<usize>> = HashMap::new();
    let mut cases =
        sheets.iter().enumerate().flat_map(|(index, sheet)| sheet.cases.iter().map(move |case| (index, case)));
    let are_methods = !options.separate_sites
        && sheets.len() > 1
        && cases.any(|(index, case)| {
            let earlier = sheets_of_case.entry((&case.site, &case.id)).or_default();
            let is_scored_again = earlier.iter().any(|&other| !keys[other].is_disjoint(&keys[index]));
            earlier.push(index);
            is_scored_again
        });
    if !are_methods {
        return vec!["model".into(); sheets.len()];
    }
    let stem = |path: &str, depth: usize| {
        let part = path.rsplit('/').nth(depth).unwrap_or(path);
        String::from(part.rsplit_once('.').filter(|_| depth == 0).map_or(part, |(stem, _)| stem))
    };
    let runs = folds::runs(sheets);
    let at_depth = |depth| runs.iter().map(|run| stem(run, depth)).collect::<Vec<_>>();
    let distinct_count = |names: &[String]| names.iter().collect::<BTreeSet<_>>().len();
    (0..6).map(at_depth).find(|names| distinct_count(names) == distinct_count(&runs)).unwrap_or_else(|| at_depth(0))
}

/// The names that the user typed, and the structures in other tools' tables. Ours may have them from file names.
pub(super) fn given_names(sheets: &[Sheet], tables: &[TableNames], options: &PoolOptions) -> Vec<String> {
    let names = || tables.iter().flat_map(|table| table.methods.iter().chain(&table.structures));
    let found: BTreeSet<&str> = names().flat_map(|named| [named.own.as_str(), &named.usual]).collect();
    let renamed = names().map(|named| &named.name).filter(|name| !found.contains(name.as_str()));
    let foreign = sheets.iter().filter(|sheet| !sheet.is_ours).flat_map(|sheet| &sheet.structures);
    let given: BTreeSet<&String> = renamed.chain(options.method_names.iter().flatten()).chain(foreign).collect();
    given.into_iter().cloned().collect()
}
