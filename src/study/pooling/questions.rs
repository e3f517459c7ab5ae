//! Asks where the tables' names may hide that they mean the same, since a wrong guess changes every mean.

use std::collections::{BTreeMap, BTreeSet};

use super::options::PoolOptions;
use super::placing::Placing;
use crate::problem::{NameKind, Problem, Remedy, Rename};
use crate::study::sheet::Sheet;
use crate::text::{counted, listed};

/// What each method has scores for.
pub(super) struct Coverage<'a> {
    placing: &'a Placing,
    /// For each method and case.
    has_case: Vec<Vec<bool>>,
    /// By site and method.
    structures: BTreeMap<(usize, usize), BTreeSet<usize>>,
}

impl<'a> Coverage<'a> {
    pub fn new(sheets: &[Sheet], placing: &'a Placing) -> Self {
        let mut has_case = vec![vec![false; placing.cases.len()]; placing.methods.len()];
        let mut structures: BTreeMap<_, BTreeSet<usize>> = BTreeMap::new();
        for (index, sheet) in sheets.iter().enumerate() {
            for [method, case, structure] in sheet.keys.iter().map(|&key| placing.place(index, key)) {
                has_case[method][case] = true;
                structures.entry((placing.cases[case].site, method)).or_default().insert(structure);
            }
        }
        Self { placing, has_case, structures }
    }

    pub fn question(&self, options: &PoolOptions) -> Option<Problem> {
        let is_undecided = options.missing_as_zero.is_none();
        (self.methods_apart(is_undecided))
            .or_else(|| self.structures_apart().filter(|_| !options.distinct_structures))
            .or_else(|| self.site_without_method().filter(|_| is_undecided))
    }

    /// Methods with few cases in common are no rivals that each missed the other's.
    fn methods_apart(&self, is_undecided: bool) -> Option<Problem> {
        let names = &self.placing.methods;
        let count = |method: usize| self.has_case[method].iter().filter(|&&has| has).count();
        let shared =
            |method: usize| self.has_case[0].iter().zip(&self.has_case[method]).filter(|(a, b)| **a && **b).count();
        let is_apart =
            |&method: &usize| shared(method) == 0 || (is_undecided && 2 * shared(method) < count(0).min(count(method)));
        let other = (1..names.len()).find(is_apart)?;
        let (first, second) = (&names[0], &names[other]);
        if shared(other) > 0 {
            let cause = format!("{first} and {second} have only {} in common", counted(shared(other), "case"));
            return Some(Problem::new(cause).with_remedy(Remedy::Missing));
        }
        let is_one_each = (0..names.len()).map(count).sum::<usize>() == self.placing.cases.len();
        let rename = |(index, from): (usize, &String)| {
            let to = names[..index].iter().find(|to| is_one_each || to.to_lowercase() == from.to_lowercase())?;
            Some(Rename { of: NameKind::Method, table: None, from: from.clone(), to: to.clone() })
        };
        let proposal = names.iter().enumerate().filter_map(rename).collect();
        let cause =
            format!("the methods {first} and {second} have no case in common, so they may be one method at two sites");
        Some(Problem::new(cause).with_remedy(Remedy::Rename { of: NameKind::Method, proposal }))
    }

    fn structures_apart(&self) -> Option<Problem> {
        let names = &self.placing.structures;
        let (&first_place, first) = self.structures.first_key_value()?;
        self.structures.iter().find_map(|(&place, own)| {
            let only = |a: &BTreeSet<usize>, b| a.difference(b).map(|&structure| &names[structure]).collect::<Vec<_>>();
            let (ours, theirs) = (only(first, own), only(own, first));
            // A rare label may turn up at one site and not at another.
            let are_numbers =
                ours.iter().chain(&theirs).all(|name| name.parse::<i64>().is_ok()) && !first.is_disjoint(own);
            if ours.is_empty() || theirs.is_empty() || are_numbers {
                return None;
            }
            let proposal = match (&ours[..], &theirs[..]) {
                (&[to], &[from]) => {
                    vec![Rename { of: NameKind::Structure, table: None, from: from.clone(), to: to.clone() }]
                }
                _ => Vec::new(),
            };
            let cause = format!(
                "{} has {} where {} has {}, which may be other names for the same",
                self.describe(first_place),
                listed(&ours),
                self.describe(place),
                listed(&theirs),
            );
            Some(Problem::new(cause).with_remedy(Remedy::Rename { of: NameKind::Structure, proposal }))
        })
    }

    fn describe(&self, (site, method): (usize, usize)) -> String {
        let Placing { methods, sites, .. } = self.placing;
        if sites.len() > 1 { format!("{} at {}", methods[method], sites[site].name) } else { methods[method].clone() }
    }

    fn site_without_method(&self) -> Option<Problem> {
        let Placing { methods, sites, .. } = self.placing;
        let mut places = (0..sites.len()).flat_map(|site| (0..methods.len()).map(move |method| (site, method)));
        let (site, method) = places.find(|place| !self.structures.contains_key(place))?;
        let cause = format!("{} has no score for any case of {}", methods[method], sites[site].name);
        Some(Problem::new(cause).with_remedy(Remedy::Missing))
    }

    /// On the structures that a whole site has no scores for.
    pub fn notes(&self) -> Vec<String> {
        let Placing { structures, sites, .. } = self.placing;
        let note = |site: usize| {
            let own = self.structures.range((site, 0)..(site + 1, 0)).flat_map(|(_, own)| own).collect::<BTreeSet<_>>();
            let lacking: Vec<&String> =
                (0..structures.len()).filter(|at| !own.contains(at)).map(|at| &structures[at]).collect();
            let name = &sites[site].name;
            (!lacking.is_empty())
                .then(|| format!("{name} has no scores for {}, so its cases do not count there.", listed(lacking)))
        };
        (0..sites.len()).filter_map(note).collect()
    }
}
