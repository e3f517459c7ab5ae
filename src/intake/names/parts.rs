//! Finds the structure in a file's name or folder, where each structure has a file of its own.

use std::collections::HashSet;

use crate::anatomy::{names_anatomy, names_structure_folder};
use crate::cases::words::{has_digit, is_separator};
use crate::optic::{CUP, optic_structure};

/// A file's folders below the set's root, and its stem, both without its structure.
#[derive(Clone)]
pub(super) struct Name {
    pub folder: String,
    pub stem: String,
    pub part: Option<String>,
}

/// `None` unless the names show such a layout.
pub(super) fn split_parts(names: &[Name]) -> Option<Vec<Name>> {
    optic_folders(names)
        .or_else(|| optic_stems(names))
        .or_else(|| are_structures(names.iter().map(|name| &*name.stem)).then(|| whole_stems(names)))
        .or_else(|| split_each(names, structure_folder))
        .or_else(|| split_each(names, structure_after_id))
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
fn has_cup_and_more(names: &[Name]) -> bool {
    let parts: HashSet<&str> = names.iter().filter_map(|name| name.part.as_deref()).collect();
    parts.contains(CUP) && parts.len() > 1
}

/// A further folder beside `OD/` and `OC/` holds a further structure.
fn optic_folders(names: &[Name]) -> Option<Vec<Name>> {
    names.iter().find(|name| take_optic_structure(&name.folder).is_some_and(|(part, _)| part == CUP))?;
    // In `cup/001_cup.png` the name repeats the folder. In `cup/001OD.png` it does not.
    let repeated = |name: &Name, part: &str| take_optic_structure(&name.stem).filter(|&(own, _)| own == part);
    let always_repeated = names
        .iter()
        .all(|name| take_optic_structure(&name.folder).is_none_or(|(part, _)| repeated(name, part).is_some()));
    let split = |name: &Name| match take_optic_structure(&name.folder) {
        Some((part, folder)) => {
            let stem = repeated(name, part).filter(|_| always_repeated).map_or(name.stem.clone(), |(_, stem)| stem);
            Some(Name { folder, stem, part: Some(part.into()) })
        }
        None => last_folder(name),
    };
    names.iter().map(split).collect::<Option<Vec<_>>>().filter(|split| has_cup_and_more(split))
}

fn optic_stems(names: &[Name]) -> Option<Vec<Name>> {
    let split = |name: &Name| match take_optic_structure(&name.stem) {
        Some((part, stem)) => Name { folder: name.folder.clone(), stem, part: Some(part.into()) },
        None => name.clone(),
    };
    Some(names.iter().map(split).collect::<Vec<_>>()).filter(|split| has_cup_and_more(split))
}

/// Whether these are the names of several structures, as `liver` and `rib_left_1` are, and `liver_1` and `liver_2` not.
pub(super) fn are_structures<'a>(stems: impl Iterator<Item = &'a str> + Clone) -> bool {
    if stems.clone().all(has_digit) {
        return false;
    }
    let stems: HashSet<&str> = stems.collect();
    let count = |holds: fn(&str) -> bool| stems.iter().filter(|stem| holds(stem)).count();
    stems.len() > 1 && 3 * count(|stem| !has_digit(stem)) >= stems.len() && 2 * count(names_anatomy) >= stems.len()
}

/// `case1/liver.nii.gz`.
fn whole_stems(names: &[Name]) -> Vec<Name> {
    names
        .iter()
        .map(|name| Name { folder: name.folder.clone(), stem: String::new(), part: Some(name.stem.clone()) })
        .collect()
}

fn last_folder(name: &Name) -> Option<Name> {
    let folders = name.folder.strip_suffix('/')?;
    let (folder, part) = folders.split_at(folders.rfind('/').map_or(0, |slash| slash + 1));
    Some(Name { folder: folder.into(), stem: name.stem.clone(), part: Some(part.into()) })
}

/// `liver/case1.nii.gz`.
fn structure_folder(name: &Name) -> Option<Name> {
    last_folder(name).filter(|split| split.part.as_deref().is_some_and(names_structure_folder))
}

/// `case1_liver.nii.gz`.
fn structure_after_id(name: &Name) -> Option<Name> {
    let ends_id = |&(at, _): &(usize, &str)| name.stem[..at].ends_with(|character: char| character.is_ascii_digit());
    let starts_word = |&(at, _): &(usize, &str)| name.stem[at + 1..].starts_with(char::is_alphabetic);
    let (at, _) = name.stem.match_indices(is_separator).filter(ends_id).find(starts_word)?;
    let (stem, part) = (&name.stem[..at], &name.stem[at + 1..]);
    names_anatomy(part).then(|| Name { folder: name.folder.clone(), stem: stem.into(), part: Some(part.into()) })
}

/// Holds if every name splits, and some case then has several structures.
fn split_each(names: &[Name], split: fn(&Name) -> Option<Name>) -> Option<Vec<Name>> {
    let split: Vec<Name> = names.iter().map(split).collect::<Option<_>>()?;
    let cases: HashSet<(&str, &str)> = split.iter().map(|name| (&*name.folder, &*name.stem)).collect();
    (cases.len() < split.len() && split.iter().any(|name| name.part != split[0].part)).then_some(split)
}
