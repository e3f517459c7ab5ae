//! Groups the files of one set into cases.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::cases::words::{has_digit, is_role_word, is_separator};
use crate::files::{Entry, FileProblem, Store};
use crate::formats::{FileKind, has_detached_data, kind, stem};
use crate::optic::{CUP, optic_structure};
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
    /// Why they cannot be used: two files for one thing, or none for a structure.
    pub fault: Option<FileProblem>,
}

impl CaseFiles {
    pub fn path(&self) -> &str {
        &self.files[0].entry.path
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
}

/// A file's folders below the set's root and its stem.
#[derive(Clone)]
struct Name {
    folder: String,
    stem: String,
    part: Option<String>,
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
    if let Some(split) = split_optic_parts(&names) {
        names = split;
    }
    let ids = case_ids(&mut names);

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
    let cases = files_by_id.into_iter().map(|(id, files)| CaseFiles { fault: fault(&files, &parts), id, files });
    SetCases { cases: cases.collect(), parts }
}

fn fault(files: &[MaskEntry], parts: &[String]) -> Option<FileProblem> {
    let mut path_of_part = HashMap::new();
    for MaskEntry { entry, part, .. } in files {
        if let Some(other) = path_of_part.insert(part.as_ref(), &entry.path) {
            let cause = format!("{other} is the same case. Remove or rename one of them");
            return Some(FileProblem { path: entry.path.clone(), cause });
        }
    }
    let lacking = parts.iter().find(|&part| !path_of_part.contains_key(&Some(part)))?;
    let cause = format!("the other cases have a file for the {lacking}, and this one has none. Add it");
    Some(FileProblem { path: files[0].entry.path.clone(), cause })
}

/// The last piece of `name` that names an optic structure, and the name without that.
fn take_optic_structure(name: &str) -> Option<(&'static str, String)> {
    let mut end = name.len();
    for piece in name.rsplit(|character: char| is_separator(character) || character.is_ascii_digit()) {
        let start = end - piece.len();
        if let Some(structure) = optic_structure(piece) {
            let rest = [name[..start].trim_end_matches(is_separator), &name[end..]].concat();
            return Some((structure, rest.trim_start_matches(is_separator).into()));
        }
        end = start.saturating_sub(1);
    }
    None
}

/// `OD` also means the right eye, so it counts as the disc only in a set that has cup files beside others.
fn split_optic_parts(names: &[Name]) -> Option<Vec<Name>> {
    let from_folder = |name: &Name| {
        let (part, folder) = take_optic_structure(&name.folder)?;
        // In `cup/001_cup.png` the name repeats the folder. In `cup/001OD.png` it does not.
        let repeated = take_optic_structure(&name.stem).filter(|&(own, _)| own == part);
        Some((part, folder, repeated.map(|(_, stem)| stem)))
    };
    let in_folders: Vec<_> = names.iter().map_while(from_folder).collect();
    let split: Vec<Name> = if in_folders.len() == names.len() && in_folders.iter().any(|(part, ..)| *part == CUP) {
        let always_repeated = in_folders.iter().all(|(.., stem)| stem.is_some());
        let name = |((part, folder, stem), name): ((&str, String, Option<String>), &Name)| Name {
            folder,
            stem: stem.filter(|_| always_repeated).unwrap_or_else(|| name.stem.clone()),
            part: Some(part.into()),
        };
        in_folders.into_iter().zip(names).map(name).collect()
    } else {
        let name = |name: &Name| match take_optic_structure(&name.stem) {
            Some((part, stem)) => Name { folder: name.folder.clone(), stem, part: Some(part.into()) },
            None => name.clone(),
        };
        names.iter().map(name).collect()
    };
    let parts: HashSet<&str> = split.iter().filter_map(|name| name.part.as_deref()).collect();
    (parts.contains(CUP) && parts.len() > 1).then_some(split)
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
    let (has_several_stems, stems_repeat) = (stems.len() > 1, 2 * stems.len() <= names.len());
    if repeats_in_case_folders(names.iter().map(|name| (name.folder.as_str(), name.stem.as_str()))) {
        // Below a case's folder there may be one that all have, such as `segmentations`.
        let tail = names[0].folder.find('/').map_or("", |slash| &names[0].folder[slash..]).to_string();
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
