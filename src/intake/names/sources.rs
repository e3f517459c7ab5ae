//! Sorts everything that was dropped into sets of masks, and proposes what each set is.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::cases::repeats_in_case_folders;
use super::parts::are_structures;
use crate::anatomy::names_structure_folder;
use crate::cases::words::{Hint, Role, has_digit, hint, is_separator, is_side_word, words};
use crate::files::Entry;
use crate::formats::{FileKind, kind, stem};
use crate::intake::DATASET_FILE;
use crate::optic::optic_structure;
use crate::text::path::{common_folder, folder_of, has_extension};

/// More folders than this side by side are cases or sites, not sets.
const MAX_SETS: usize = 64;
const MAX_LONE_FILES: usize = 4;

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
    /// What its files hold, if they were set aside as no masks.
    pub holds: Option<&'static str>,
}

impl Source {
    pub fn new(name: String, entries: Vec<Entry>, role: Role, method: String) -> Self {
        Self { name, entries, role, is_guess: false, method, is_method_given: false, holds: None }
    }

    pub fn masks(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| kind(&entry.path) == FileKind::Mask)
    }

    /// The length of the folders that all its masks' paths start with.
    pub fn root_len(&self) -> usize {
        common_folder(self.masks().map(|entry| entry.path.as_str())).len()
    }

    /// Whether it is this one file, named or told from its neighbours by a word, and no folder that happens to hold one.
    pub fn is_lone_file(&self, path: &str) -> bool {
        self.name == path || (self.name.ends_with('*') && !has_digit(stem(path)))
    }

    pub fn dataset_file(&self) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.name() == DATASET_FILE)
    }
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
    split_lone_files(&mut sets);
    // A folder that holds every set says nothing of any.
    let shared_len = if sets.len() > 1 { common_folder(sets.iter().map(|set| set.folder)).len() } else { 0 };
    let hints: Vec<Option<Hint>> = sets.iter().map(|set| set.hint(shared_len)).collect();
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

    let dataset_files: Vec<&Entry> = others.iter().copied().filter(|entry| entry.name() == DATASET_FILE).collect();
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
        let above = dataset_files.iter().filter(|file| set.masks[0].path.starts_with(folder_of(&file.path)));
        let nearest = above.max_by_key(|file| file.path.len());
        let entries = set.masks.iter().chain(nearest).chain(beside).map(|&entry| entry.clone()).collect();
        Source {
            is_guess: is_guess && role != Role::Photos,
            ..Source::new(set.name(), entries, role, set.method(&sets))
        }
    };
    sets.iter().enumerate().map(source).collect()
}

impl Set<'_> {
    fn name(&self) -> String {
        match (self.folder.trim_end_matches('/'), self.tag.as_str()) {
            (_, tag) if tag == self.masks[0].name() => self.masks[0].path.clone(),
            ("", "") => "files".into(),
            (folder, "") => folder.into(),
            (_, tag) => format!("{}*{tag}*", self.folder),
        }
    }

    /// The file's own name counts first, and then its folders from the inside out.
    fn hint(&self, shared_len: usize) -> Option<Hint> {
        let hints: Vec<Hint> =
            [&*self.tag].into_iter().chain(self.folder[shared_len..].rsplit('/')).filter_map(hint).collect();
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

/// The numbers in a file's name, or the name if it has none.
pub fn case_numbers(entry: &Entry) -> String {
    let stem = stem(&entry.path);
    let numbers = stem.split(|character: char| !character.is_ascii_digit()).filter(|number| !number.is_empty());
    let numbers: Vec<&str> = numbers.map(|number| number.trim_start_matches('0')).collect();
    if numbers.is_empty() { stem.to_lowercase() } else { numbers.join(" ") }
}

/// A few files at the top, with no number and no namesake elsewhere, are each a set of one case.
fn split_lone_files(sets: &mut Vec<Set>) {
    let top = common_folder(sets.iter().map(|set| set.folder));
    let Some(index) = sets.iter().position(|set| set.folder == top && set.tag.is_empty()) else { return };
    let files = &sets[index].masks;
    let has_namesake = |other: &Set| !std::ptr::eq(other, &sets[index]) && share_cases(&[files, &other.masks]);
    let are_lone = files.len() <= MAX_LONE_FILES
        && files.len() + sets.len() > 2
        && files.iter().all(|file| folder_of(&file.path) == top && !has_digit(stem(&file.path)))
        && (sets.len() > 1 || !matches!(top.rsplit('/').find_map(hint), Some(Hint::Role(_))))
        && !are_structures(files.iter().map(|file| stem(&file.path)))
        && !sets.iter().any(has_namesake);
    if are_lone {
        let lone: Vec<Set> =
            files.iter().map(|&file| Set { folder: top, tag: file.name().into(), masks: vec![file] }).collect();
        sets.splice(index..=index, lone);
    }
}

/// Whether the same cases come again in another group, judged by the numbers in the names.
fn share_cases(groups: &[&Vec<&Entry>]) -> bool {
    let signatures: Vec<HashSet<String>> =
        groups.iter().map(|group| group.iter().map(|entry| case_numbers(entry)).collect()).collect();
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
    let is_optic = |child: &&str| words(child).iter().any(|word| optic_structure(word).is_some());
    let is_structure = |child: &&str| {
        is_optic(child) || (names_structure_folder(child) && !matches!(hint(child), Some(Hint::Role(_))))
    };
    let names_role = |child: &&str| matches!(hint(child), Some(Hint::Role(_)));
    let hold_structures = children.keys().all(is_structure)
        || (!is_top && children.keys().filter(|child| is_optic(child)).count() > 1 && !children.keys().any(names_role));
    let child_hints: HashSet<bool> = children.keys().map(|child| hint(child).is_some()).collect();
    let are_cases = children.len() > MAX_SETS
        || (!child_hints.contains(&true) && repeats_in_case_folders(below))
        || children
            .iter()
            .all(|(child, masks)| has_digit(child) && masks.iter().all(|mask| mask.name().contains(child)));
    let are_sets = children.len() > 1 && !are_cases && !hold_structures && {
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
        && !are_structures(
            masks.iter().map(|entry| stem(&entry.path)).filter(|stem| !matches!(hint(stem), Some(Hint::Role(_)))),
        )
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
