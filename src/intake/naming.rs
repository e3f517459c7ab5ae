//! What each side calls its structures, and which of those names mean the same. Names come before numbers.

use std::collections::{BTreeMap, BTreeSet};

use super::dataset_file::DatasetLabels;
use super::preview::SidePreview;
use super::{Label, LabelSpec};
use crate::anatomy::structure_key;
use crate::cases::words::{is_role_word, words};
use crate::formats::NamedStructures;
use crate::optic::{CUP, DISC, RIM};

/// What a side's files say of their structures, where the user has said nothing.
#[derive(Default)]
pub struct StatedNames {
    /// Empty unless each file names its own.
    pub in_files: Vec<String>,
    /// If each name keeps one number, by which a side without names can follow.
    pub table: Option<LabelSpec>,
}

/// `Segment_1`, which 3D Slicer gives to what the user has not named.
fn is_placeholder(name: &str) -> bool {
    words(name).iter().all(|word| word == "segment" || is_role_word(word) || word.parse::<u32>().is_ok())
}

impl StatedNames {
    pub fn of(side: &SidePreview, dataset: Option<&DatasetLabels>) -> Self {
        if side.choice.labels.is_some() || side.choice.threshold.is_some() {
            return Self::default();
        }
        let fits = |dataset: &&DatasetLabels| side.holds_only(&dataset.spec);
        let in_dataset =
            || Self { in_files: Vec::new(), table: dataset.filter(fits).map(|dataset| dataset.spec.clone()) };
        side.named_structures().and_then(|files| Self::in_headers(&files)).unwrap_or_else(in_dataset)
    }

    fn in_headers(files: &[&NamedStructures]) -> Option<Self> {
        let entries = || files.iter().flat_map(|file| &file.values);
        let are_layered = files.iter().any(|file| file.are_layered);
        if !are_layered && entries().all(|entry| is_placeholder(&entry.name)) {
            return None;
        }
        let mut spellings = BTreeMap::new();
        let numbered: BTreeSet<(u16, &String)> = entries()
            .map(|entry| (entry.value, *spellings.entry(structure_key(&entry.name)).or_insert(&entry.name)))
            .collect();
        let values: BTreeSet<u16> = numbered.iter().map(|&(value, _)| value).collect();
        let is_steady = !are_layered && values.len() == numbered.len() && spellings.len() == numbered.len();
        let table = numbered.iter().map(|&(value, name)| (name.clone(), vec![Label::Number(value.into())]));
        let mut seen = BTreeSet::new();
        let in_files = entries().map(|entry| &entry.name).filter(|&name| seen.insert(name)).cloned().collect();
        Some(Self { in_files, table: is_steady.then(|| LabelSpec::from_table(table.collect())).flatten() })
    }
}

/// One side's names, before they are matched.
pub struct SideNames<'a> {
    pub names: Vec<String>,
    pub table: Option<&'a LabelSpec>,
    /// As the user has given them.
    pub renames: &'a [(String, String)],
}

/// For each side, the truth first, what each of its names is called in the study. Also gives the pairs of names that
/// were matched by their number alone.
pub fn match_names(sides: &[SideNames]) -> (Vec<BTreeMap<String, String>>, Vec<[String; 2]>) {
    let mut spellings: BTreeMap<String, String> = [CUP, RIM, DISC].map(|name| (name.into(), name.into())).into();
    let (mut all, mut by_number): (Vec<BTreeMap<String, String>>, _) = (Vec::new(), Vec::new());
    for side in sides {
        let keys: Vec<String> = side.names.iter().map(|name| structure_key(name)).collect();
        let mut own = BTreeMap::new();
        for (name, key) in side.names.iter().zip(&keys) {
            // What one side tells apart by more than case stays apart.
            let is_twin =
                |(other, other_key): (&String, &String)| other_key == key && !other.eq_ignore_ascii_case(name);
            let is_kept = side.names.iter().zip(&keys).any(is_twin);
            own.insert(
                name.clone(),
                if is_kept { name } else { &*spellings.entry(key.clone()).or_insert(name.clone()) }.clone(),
            );
        }
        if let (Some(truth), Some(truth_table), Some(table)) = (all.first(), sides[0].table, side.table) {
            let is_spare = |name: &String, of: &BTreeMap<String, String>, among: &BTreeMap<String, String>| {
                of.get(name).is_some_and(|called| !among.values().any(|other| other == called))
            };
            for (name, labels) in &table.structures {
                let partner = truth_table
                    .structures
                    .iter()
                    .find(|(other, theirs)| theirs == labels && is_spare(other, truth, &own));
                if let Some((partner, _)) = partner.filter(|_| is_spare(name, &own, truth)) {
                    own.insert(name.clone(), truth[partner].clone());
                    by_number.push([name.clone(), partner.clone()]);
                }
            }
        }
        own.extend(side.renames.iter().cloned());
        all.push(own);
    }
    (all, by_number)
}
