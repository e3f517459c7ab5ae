//! Groups the files of one set into cases.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::parts::{Name, split_parts};
use crate::cases::words::{has_digit, is_role_word, is_separator};
use crate::files::{Entry, FileProblem, Store};
use crate::formats::{FileKind, has_detached_data, kind, stem};
use crate::text::path::{common_folder, file_name, folder_of};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct MaskEntry {
    pub entry: Entry,
    /// The structure, where each has a file of its own.
    pub part: Option<String>,
    /// The files that may hold a detached header's voxels.
    pub siblings: Vec<Entry>,
}

impl MaskEntry {
    pub(crate) fn read_sibling(&self, name: &str, store: &dyn Store) -> Result<Vec<u8>, String> {
        let sibling = self.siblings.iter().find(|sibling| sibling.name().eq_ignore_ascii_case(file_name(name)));
        sibling.ok_or("it is not beside the header")?.read(store).map_err(|problem| problem.cause)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct CaseFiles {
    pub id: String,
    /// One, or one per structure.
    pub files: Vec<MaskEntry>,
    /// Why they cannot be used: two files for one thing.
    pub fault: Option<FileProblem>,
}

impl CaseFiles {
    pub fn path(&self) -> &str {
        &self.files[0].entry.path
    }

    /// Those of the set's `parts` that it has no file for.
    pub fn lacking<'a>(&'a self, parts: &'a [String]) -> impl Iterator<Item = &'a String> {
        parts.iter().filter(|&part| !self.files.iter().any(|file| file.part.as_ref() == Some(part)))
    }

    /// What a store must hold to read the case.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.files.iter().flat_map(|file| file.siblings.iter().chain([&file.entry]))
    }
}

#[derive(Clone, Debug, Default)]
pub struct SetCases {
    /// Sorted by id.
    pub cases: Vec<CaseFiles>,
    /// The structures that have files of their own.
    pub parts: Vec<String>,
    /// It is one case's folder of structures.
    pub is_one_folder: bool,
}

pub fn entry_with_siblings(entry: &Entry, all: &[Entry]) -> MaskEntry {
    let beside: Vec<&Entry> = if has_detached_data(&entry.path) { all.iter().collect() } else { Vec::new() };
    MaskEntry { entry: entry.clone(), part: None, siblings: Siblings::new(&beside).of(entry) }
}

/// Files that are no masks are passed over.
pub fn cases_of(entries: &[&Entry]) -> SetCases {
    let masks: Vec<&Entry> = entries.iter().copied().filter(|entry| kind(&entry.path) == FileKind::Mask).collect();
    let root_len = common_folder(masks.iter().map(|entry| entry.path.as_str())).len();
    let names = masks.iter().map(|entry| Name {
        folder: folder_of(&entry.path[root_len..]).into(),
        stem: stem(&entry.path).into(),
        part: None,
    });
    let mut names: Vec<Name> = names.collect();
    if let Some(split) = split_parts(&names) {
        names = split;
    }
    join_further_lesions(&mut names);
    let is_one_folder = names.iter().all(|name| name.part.is_some() && name.folder.is_empty() && name.stem.is_empty());
    let ids = match masks.first().filter(|_| is_one_folder) {
        Some(first) => vec![file_name(first.path[..root_len].trim_end_matches('/')).to_string(); names.len()],
        None => case_ids(&mut names),
    };
    let ids = ids.into_iter().map(|id| if id.is_empty() { "case".into() } else { id });

    let siblings = Siblings::new(entries);
    let mut files_by_id: BTreeMap<String, Vec<MaskEntry>> = BTreeMap::new();
    for ((entry, name), id) in masks.into_iter().zip(names).zip(ids) {
        let file = MaskEntry { entry: entry.clone(), part: name.part, siblings: siblings.of(entry) };
        // Most cases have one file, and room for more adds up over a long cohort.
        files_by_id.entry(id).or_insert_with(|| Vec::with_capacity(1)).push(file);
    }
    let parts: std::collections::BTreeSet<&String> =
        files_by_id.values().flatten().flat_map(|file| &file.part).collect();
    let parts: Vec<String> = parts.into_iter().cloned().collect();
    let cases = files_by_id.into_iter().map(|(id, files)| CaseFiles { fault: fault(&files), id, files });
    SetCases { cases: cases.collect(), parts, is_one_folder }
}

fn fault(files: &[MaskEntry]) -> Option<FileProblem> {
    let mut path_of_part = HashMap::new();
    files.iter().find_map(|MaskEntry { entry, part, .. }| {
        let other =
            path_of_part.insert((part, further_lesion(stem(&entry.path)).map(|(_, number)| number)), &entry.path)?;
        Some(FileProblem {
            path: entry.path.clone(),
            cause: format!("{other} is the same case. Remove or rename one of them"),
        })
    })
}

/// `case1_mask` and `1` from `case1_mask_1`.
fn further_lesion(stem: &str) -> Option<(&str, &str)> {
    let (first, number) = stem.rsplit_once(is_separator).filter(|(_, number)| number.parse::<u8>().is_ok())?;
    let (id, tag) = first.rsplit_once(is_separator)?;
    (has_digit(id) && is_role_word(&tag.to_lowercase())).then_some((first, number))
}

/// A file such as `case1_mask_1` beside `case1_mask` holds more of that case's structure.
fn join_further_lesions(names: &mut [Name]) {
    if names.iter().any(|name| further_lesion(&name.stem).is_some()) {
        let stems: HashSet<String> = names.iter().map(|name| name.stem.clone()).collect();
        for name in names {
            let first = further_lesion(&name.stem).map(|(first, _)| first).filter(|&first| stems.contains(first));
            name.stem.truncate(first.map_or(name.stem.len(), str::len));
        }
    }
}

/// Whether each case has a folder, in which the same few names come again.
pub(super) fn repeats_in_case_folders<'a>(names: impl Iterator<Item = (&'a str, &'a str)> + Clone) -> bool {
    let (folders, stems): (HashSet<&str>, HashSet<&str>) = names.clone().unzip();
    let [folders_are_numbered, stems_are_numbered] =
        [&folders, &stems].map(|names| names.iter().all(|name| has_digit(name)));
    let names_fit = if stems_are_numbered {
        folders_are_numbered && stems.len() == 1
    } else {
        folders_are_numbered || folders.len() > stems.len()
    };
    folders.len() > 1 && 2 * stems.len() <= names.count() && names_fit
}

/// The stem, unless stems repeat from folder to folder. Then a case folder's several files become its parts.
fn case_ids(names: &mut [Name]) -> Vec<String> {
    let folder_id = |name: &Name| name.folder.trim_end_matches('/').to_string();
    let stems: HashSet<(&str, Option<&str>)> = names.iter().map(|name| (&*name.stem, name.part.as_deref())).collect();
    // A case's further lesions repeat its stem in one folder, which says nothing of the layout.
    let places: HashSet<(&str, &str, Option<&str>)> =
        names.iter().map(|name| (&*name.folder, &*name.stem, name.part.as_deref())).collect();
    let (has_several_stems, stems_repeat) = (stems.len() > 1, 2 * stems.len() <= places.len());
    if names.iter().all(|name| name.stem.is_empty())
        || repeats_in_case_folders(names.iter().map(|name| (name.folder.as_str(), name.stem.as_str())))
    {
        // Below a case's folder there may be one that all have, such as `segmentations`.
        let tail =
            names.first().and_then(|first| Some(&first.folder[first.folder.find('/')?..])).unwrap_or("").to_string();
        let has_tail = names.iter().all(|name| name.folder.ends_with(&tail));
        for name in names.iter_mut() {
            name.folder.truncate(name.folder.len() - if has_tail { tail.len() } else { 0 });
            if has_several_stems {
                name.part.get_or_insert_with(|| name.stem.clone());
            }
        }
        names.iter().map(folder_id).collect()
    } else if stems_repeat && names.iter().all(|name| !name.folder.is_empty()) {
        names.iter().map(|name| format!("{}/{}", folder_id(name), name.stem)).collect()
    } else {
        let tag_len = shared_role_tag(names).len();
        names.iter().map(|name| name.stem[..name.stem.len() - tag_len].to_string()).collect()
    }
}

/// An ending such as `_mask` that every stem has.
fn shared_role_tag(names: &[Name]) -> &str {
    let tag = names.first().and_then(|name| Some(&name.stem[name.stem.rfind(is_separator).filter(|&at| at > 0)?..]));
    tag.filter(|tag| is_role_word(&tag[1..].to_lowercase()) && names.iter().all(|name| name.stem.ends_with(tag)))
        .unwrap_or_default()
}

/// The data files of a set, by folder and stem.
struct Siblings<'a>(BTreeMap<(&'a str, &'a str), Vec<&'a Entry>>);

impl<'a> Siblings<'a> {
    /// A header may name any file, but one with no namesake gets only this many to choose from.
    const MAX_OTHER_FILES: usize = 256;

    fn new(entries: &[&'a Entry]) -> Self {
        let mut by_name: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for &entry in
            entries.iter().filter(|entry| matches!(kind(&entry.path), FileKind::DetachedData | FileKind::Other))
        {
            by_name.entry((folder_of(&entry.path), stem(&entry.path))).or_default().push(entry);
        }
        Self(by_name)
    }

    fn of(&self, header: &'a Entry) -> Vec<Entry> {
        if !has_detached_data(&header.path) {
            return Vec::new();
        }
        let folder = folder_of(&header.path);
        let from = |start: &'a str| self.0.range((folder, start)..).take_while(|((other, _), _)| *other == folder);
        let own_stem = stem(&header.path);
        let namesakes = from(own_stem).take_while(|((_, other), _)| other.starts_with(own_stem)).take(4);
        let found: Vec<Entry> = namesakes.flat_map(|(_, entries)| entries).map(|&entry| entry.clone()).collect();
        if !found.is_empty() {
            return found;
        }
        from("").flat_map(|(_, entries)| entries).take(Self::MAX_OTHER_FILES).map(|&entry| entry.clone()).collect()
    }
}
