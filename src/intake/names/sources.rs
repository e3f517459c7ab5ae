//! Sorts everything that was dropped into sets of masks, and proposes what each set is.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::cases::repeats_in_case_folders;
use crate::cases::words::{Hint, Role, has_digit, hint, is_separator, is_side_word, words};
use crate::files::Entry;
use crate::formats::{FileKind, kind, stem};
use crate::optic::optic_structure;
use crate::text::path::{common_folder, folder_of, has_extension};

/// More folders than this side by side are cases or sites, not sets.
const MAX_SETS: usize = 64;

/// A set of files with one role. Sets of the truth, or of one method, are merged.
#[derive(Clone, Debug)]
pub struct Source {
    /// Distinct from the other sources' names.
    pub name: String,
    pub entries: Vec<Entry>,
    pub role: Role,
    /// The role is a guess that the user has to confirm.
    pub is_guess: bool,
    pub method: String,
    /// The user typed the method's name. Otherwise it is a folder's or a file's.
    pub is_method_given: bool,
}

struct Set<'a> {
    /// With its last `/`.
    folder: &'a str,
    /// The word in the file names that tells it from others in the folder.
    tag: String,
    masks: Vec<&'a Entry>,
}

pub fn sort_into_sources(entries: &[Entry]) -> Vec<Source> {
    let (masks, others): (Vec<&Entry>, Vec<&Entry>) =
        entries.iter().partition(|entry| kind(&entry.path) == FileKind::Mask);
    let mut sets = Vec::new();
    if !masks.is_empty() {
        split_folders(masks, true, &mut sets);
    }
    let hints: Vec<Option<Hint>> = sets.iter().map(Set::hint).collect();
    let is_open = |hint: Option<Hint>| !matches!(hint, Some(Hint::Role(_)));
    let having = |wanted: &dyn Fn(Option<Hint>) -> bool| (0..sets.len()).filter(|&set| wanted(hints[set])).collect();
    let [truths, predictions, masks, open]: [Vec<usize>; 4] = [
        having(&|hint| hint == Some(Hint::Role(Role::Truth))),
        having(&|hint| hint == Some(Hint::Role(Role::Prediction))),
        having(&|hint| hint == Some(Hint::Masks)),
        having(&is_open),
    ];
    // With no set named as the truth, it is the one left over beside named predictions, or else a guess.
    let (chosen_truth, is_guess) = match (&truths[..], &open[..]) {
        ([_, ..], _) => (None, false),
        ([], &[only]) => (Some(only), false),
        ([], []) => (predictions.first().copied().filter(|_| predictions.len() > 1), predictions.len() > 1),
        ([], _) => (masks.first().or(open.first()).copied(), true),
    };

    let mut others_by_folder: HashMap<&str, Vec<&Entry>> = HashMap::new();
    for entry in others {
        others_by_folder.entry(folder_of(&entry.path)).or_default().push(entry);
    }
    let source = |(index, set): (usize, &Set)| {
        let folders: HashSet<&str> = set.masks.iter().map(|entry| folder_of(&entry.path)).collect();
        let beside = folders.into_iter().filter_map(|folder| others_by_folder.get(folder)).flatten();
        let role = match hints[index] {
            _ if chosen_truth == Some(index) => Role::Truth,
            // A lone folder of masks may well be called `images`.
            Some(Hint::Role(Role::Photos)) if sets.len() == 1 => Role::Truth,
            Some(Hint::Role(role)) => role,
            _ => Role::Prediction,
        };
        Source {
            name: set.name(),
            entries: set.masks.iter().chain(beside).map(|&entry| entry.clone()).collect(),
            role,
            is_guess: is_guess && role != Role::Photos,
            method: set.method(&sets),
            is_method_given: false,
        }
    };
    sets.iter().enumerate().map(source).collect()
}

impl Set<'_> {
    fn name(&self) -> String {
        match (self.folder.trim_end_matches('/'), self.tag.as_str()) {
            ("", "") => "files".into(),
            (folder, "") => folder.into(),
            (_, tag) => format!("{}*{tag}*", self.folder),
        }
    }

    /// The file's own name counts first, and then its folders from the inside out.
    fn hint(&self) -> Option<Hint> {
        let hints: Vec<Hint> = [&*self.tag].into_iter().chain(self.folder.rsplit('/')).filter_map(hint).collect();
        let is_jpeg = |entry: &&Entry| [".jpg", ".jpeg"].iter().any(|extension| has_extension(&entry.path, extension));
        // `truth/images` holds the truth, unless they are photographs.
        let is_role = |hint: &&Hint| matches!(hint, Hint::Role(Role::Truth | Role::Prediction));
        match hints.first() {
            None | Some(Hint::Role(Role::Photos)) if self.masks.iter().all(is_jpeg) => Some(Hint::Role(Role::Photos)),
            Some(Hint::Masks) => hints.iter().find(is_role).or(hints.first()).copied(),
            first => first.copied(),
        }
    }

    /// The innermost name that tells it from the other sets of the same cases.
    fn method(&self, sets: &[Set]) -> String {
        let names = |set: &Set| -> Vec<String> {
            let folders = set.folder.rsplit('/').map(|folder| folder.trim_end_matches(".zip"));
            [&*set.tag].into_iter().chain(folders).filter(|name| !name.is_empty()).map(String::from).collect()
        };
        let own = names(self);
        let rivals: Vec<Vec<String>> = sets
            .iter()
            .filter(|set| !std::ptr::eq(*set, self) && names(set).first() == own.first())
            .filter(|set| share_cases(&[&set.masks, &self.masks]))
            .map(names)
            .collect();
        let distinct = own.iter().find(|name| !rivals.iter().any(|rival| rival.contains(name)));
        distinct.cloned().unwrap_or_else(|| self.name())
    }
}

/// Whether the same cases come again in another group, judged by the numbers in the names.
fn share_cases(groups: &[&Vec<&Entry>]) -> bool {
    let signature = |entry: &&Entry| {
        let stem = stem(&entry.path);
        let numbers = stem.split(|character: char| !character.is_ascii_digit()).filter(|number| !number.is_empty());
        let numbers: Vec<&str> = numbers.map(|number| number.trim_start_matches('0')).collect();
        if numbers.is_empty() { stem.to_lowercase() } else { numbers.join(" ") }
    };
    let signatures: Vec<HashSet<String>> = groups.iter().map(|group| group.iter().map(signature).collect()).collect();
    let distinct: HashSet<&String> = signatures.iter().flatten().collect();
    let smallest = signatures.iter().map(HashSet::len).min().unwrap_or(0);
    2 * (signatures.iter().map(HashSet::len).sum::<usize>() - distinct.len()) > smallest
}

fn split_folders<'a>(masks: Vec<&'a Entry>, is_top: bool, sets: &mut Vec<Set<'a>>) {
    let folder = common_folder(masks.iter().map(|entry| entry.path.as_str()));
    let mut children: BTreeMap<&str, Vec<&Entry>> = BTreeMap::new();
    for &entry in &masks {
        children
            .entry(entry.path[folder.len()..].split_once('/').map_or("", |(child, _)| child))
            .or_default()
            .push(entry);
    }
    let below = masks.iter().map(|entry| (folder_of(&entry.path[folder.len()..]), stem(&entry.path)));
    let is_structure = |child: &&str| words(child).iter().any(|word| optic_structure(word).is_some());
    let child_hints: HashSet<bool> = children.keys().map(|child| hint(child).is_some()).collect();
    let are_cases = children.len() > MAX_SETS
        || (!child_hints.contains(&true) && repeats_in_case_folders(below))
        || children
            .iter()
            .all(|(child, masks)| has_digit(child) && masks.iter().all(|mask| mask.name().contains(child)));
    let are_sets = children.len() > 1 && !are_cases && !children.keys().all(is_structure) && {
        let named_set = hint(folder).is_some_and(|hint| hint != Hint::Role(Role::Prediction));
        (is_top && !named_set) || child_hints.contains(&true) || share_cases(&children.values().collect::<Vec<_>>())
    };
    if are_sets {
        children.into_values().for_each(|child| split_folders(child, false, sets));
    } else {
        split_names(folder, masks, sets);
    }
}

/// Splits `case1_gt.png` from `case1_pred.png`, and `case1/truth/` from `case1/pred/`.
fn split_names<'a>(folder: &'a str, masks: Vec<&'a Entry>, sets: &mut Vec<Set<'a>>) {
    let tag = |entry: &Entry| {
        let inner_folders = folder_of(&entry.path[folder.len()..]).rsplit('/');
        let pieces =
            || stem(&entry.path).rsplit(|character: char| is_separator(character) || character.is_ascii_digit());
        let names_side = |piece: &&str| matches!(hint(piece), Some(Hint::Role(Role::Truth | Role::Prediction)));
        let is_tag = |piece: &&str| {
            !piece.is_empty() && optic_structure(piece).is_none() && !is_side_word(&piece.to_lowercase())
        };
        let side = pieces().chain(inner_folders).find(names_side);
        let ending = pieces().take_while(|piece| !piece.is_empty()).find(is_tag);
        let start = pieces().next_back().filter(|piece| hint(piece).is_some());
        side.or(ending).or(start).unwrap_or_default().to_string()
    };
    let mut groups: BTreeMap<String, Vec<&Entry>> = BTreeMap::new();
    for &entry in &masks {
        groups.entry(tag(entry)).or_default().push(entry);
    }
    let is_split = (2..=MAX_SETS).contains(&groups.len())
        && groups.keys().any(|tag| hint(tag).is_some())
        && (share_cases(&groups.values().collect::<Vec<_>>())
            || masks.iter().all(|entry| !has_digit(stem(&entry.path))));
    if is_split {
        sets.extend(groups.into_iter().map(|(tag, masks)| Set { folder, tag, masks }));
    } else {
        // Loose files have only their names to go by.
        let only_tag = groups.into_keys().next().filter(|_| folder.is_empty());
        sets.push(Set { folder, tag: only_tag.filter(|tag| hint(tag).is_some()).unwrap_or_default(), masks });
    }
}
