//! Sets aside the scans, photographs, previews and saved probabilities that lie among the masks.
//!
//! Files whose paths differ only in their numbers are one family, and one of them is opened for all.

use std::collections::{BTreeMap, HashSet};

use super::labels::Content;
use super::names::{MaskEntry, Source, case_numbers, entry_with_siblings};
use super::preview::Decoded;
use super::side::DecodeError;
use crate::cases::words::{Hint, Role, has_digit, hint, is_separator, is_side_word};
use crate::files::{Entry, Store};
use crate::formats::{FileKind, FormatError, MaskOptions, kind, stem};
use crate::text::path::{common_folder, file_name, folder_of};

/// With more families than this the names hold no pattern, as hashes do not, and only their endings count.
const MAX_FAMILIES: usize = 200;
/// A family's first files may be damaged.
const MAX_TRIES: usize = 3;

struct Family<'a> {
    pattern: String,
    files: Vec<&'a Entry>,
    /// With whether it is flat. `None` if no file could be read.
    content: Option<(Content, bool)>,
}

pub struct Sifter<'a> {
    pub decoded: &'a mut Decoded,
    pub store: &'a dyn Store,
    /// Some file could not be read, which may be otherwise next time.
    pub is_incomplete: bool,
    /// As sets of their own, which the user can put to use after all.
    pub set_aside: Vec<Source>,
}

/// `case_#/imaging.nii.gz`. A number takes a side after it along, so that left and right eyes are one family.
fn pattern(path: &str) -> String {
    let mut pattern = String::with_capacity(path.len());
    for piece in path.split(|character: char| character.is_ascii_digit()) {
        let rest = piece.trim_start_matches(['_', '-', ' ']);
        let (word, tail) = rest.split_at(rest.find(is_separator).unwrap_or(rest.len()));
        let is_side = pattern.ends_with('#') && word.len() <= 5 && is_side_word(&word.to_ascii_lowercase());
        pattern.push_str(if is_side { tail } else { piece });
        if !pattern.ends_with('#') {
            pattern.push('#');
        }
    }
    pattern.pop();
    pattern
}

/// `images/*_mask.png`.
fn ending(path: &str) -> String {
    let (stem, folder) = (stem(path), folder_of(path).trim_end_matches('/').rsplit('/').next().unwrap_or(""));
    let tag = stem.rsplit(is_separator).next().filter(|tag| hint(tag).is_some()).unwrap_or("");
    let extension = &path[folder_of(path).len() + stem.len()..];
    format!("{}/*{tag}{extension}", if hint(folder).is_some() { folder } else { "*" })
}

impl Sifter<'_> {
    /// Empty if there is nothing to tell apart.
    fn families<'e>(&mut self, entries: &'e [Entry]) -> Vec<Family<'e>> {
        let grouped = |key: fn(&str) -> String| {
            let mut groups: BTreeMap<String, Vec<&Entry>> = BTreeMap::new();
            for entry in entries.iter().filter(|entry| kind(&entry.path) == FileKind::Mask) {
                groups.entry(key(&entry.path)).or_default().push(entry);
                if groups.len() > MAX_FAMILIES {
                    return None;
                }
            }
            Some(groups)
        };
        let groups = grouped(pattern).or_else(|| grouped(ending)).filter(|groups| groups.len() > 1);
        let family = |(pattern, files): (String, Vec<&'e Entry>)| {
            let content =
                files.iter().take(MAX_TRIES).find_map(|file| self.content(&entry_with_siblings(file, entries)));
            Family { pattern, files, content }
        };
        groups.into_iter().flatten().map(family).collect()
    }

    fn content(&mut self, file: &MaskEntry) -> Option<(Content, bool)> {
        let mut options = MaskOptions::default();
        loop {
            match self.decoded.probe(file, &options, self.store) {
                Ok(found) => return Some(found),
                Err(DecodeError::Format(FormatError::TooManyRuns)) => return Some((Content::Continuous, false)),
                Err(DecodeError::Format(FormatError::AmbiguousAxes { proposal, .. })) if options.axes.is_none() => {
                    if proposal.channels.is_some() {
                        return Some((Content::Channels, false));
                    }
                    options.axes = Some(proposal);
                }
                Err(error) => {
                    self.is_incomplete |= matches!(error, DecodeError::Unreadable(_));
                    return None;
                }
            }
        }
    }

    /// From everything that was dropped, before it is sorted into sets. What is named as the truth or as predictions
    /// and has no labels beside it stays, since logits look like a scan and a heat map like a photograph.
    pub fn sift_drop(&mut self, entries: &[Entry]) -> Vec<Entry> {
        let families = self.families(entries);
        let root_len = common_folder(families.iter().map(|family| family.files[0].path.as_str())).len();
        let has_labels_under = |named: &str| {
            families.iter().any(|family| {
                matches!(family.content, Some((Content::Labels, _))) && family.files[0].path.starts_with(named)
            })
        };
        let is_no_mask = |family: &Family| {
            let path = &family.files[0].path;
            let mut ends =
                path.match_indices('/').map(|(at, _)| at + 1).chain([path.len()]).rev().filter(|&end| end > root_len);
            let nearest =
                ends.find_map(|end| Some((&path[..end], hint(file_name(path[..end].trim_end_matches('/')))?)));
            matches!(family.content, Some((Content::Scan | Content::Picture, _)))
                && nearest.is_none_or(|(named, hint)| hint == Hint::Role(Role::Photos) || has_labels_under(named))
        };
        self.without(entries, &families, is_no_mask)
    }

    /// Within one set, whatever is less like a mask than the files beside it.
    pub fn sift_set(&mut self, source: &mut Source) {
        let families = self.families(&source.entries);
        let holding = |wanted: fn(Content) -> bool| {
            families.iter().filter(move |family| family.content.is_some_and(|(content, _)| wanted(content)))
        };
        let has_masks =
            holding(|content| matches!(content, Content::Blank | Content::Labels | Content::Probabilities)).count() > 0;
        let has_numbers = holding(|content| content != Content::Picture).count() > 0;
        let labels = || holding(|content| content == Content::Labels);
        let volume_count: usize =
            labels().filter(|family| matches!(family.content, Some((_, false)))).map(|family| family.files.len()).sum();
        // Probabilities are a second form of a case that has labels, and otherwise the only one.
        let repeats_labels = |family: &Family| {
            let places = |file: &Entry| [case_numbers(file), folder_of(&file.path).to_string()];
            let labelled: HashSet<String> =
                labels().flat_map(|family| &family.files).flat_map(|file| places(file)).collect();
            let is_case_folder = |folder: &str| folder.rsplit('/').nth(1).is_some_and(has_digit);
            family.files.iter().map(|file| places(file)).all(|[numbers, folder]| {
                labelled.contains(&numbers) || (is_case_folder(&folder) && labelled.contains(&folder))
            })
        };
        let is_no_mask = |family: &Family| match family.content {
            None => false,
            Some((Content::Picture, _)) => has_numbers,
            Some((Content::Scan | Content::Continuous, _)) => has_masks,
            Some((Content::Probabilities | Content::Channels, _)) if repeats_labels(family) => true,
            Some((_, is_flat)) => is_flat && !is_volume_file(family) && volume_count >= family.files.len(),
        };
        let kept = self.without(&source.entries, &families, is_no_mask);
        source.entries = kept;
    }

    /// Whether a set with no telling name holds scans alone.
    pub fn holds_scans(&mut self, source: &Source) -> bool {
        let first = source.entries.iter().find(|entry| kind(&entry.path) == FileKind::Mask);
        let content = first.and_then(|file| self.content(&entry_with_siblings(file, &source.entries)));
        matches!(content, Some((Content::Scan | Content::Continuous, _)))
    }

    fn without(&mut self, entries: &[Entry], families: &[Family], is_no_mask: impl Fn(&Family) -> bool) -> Vec<Entry> {
        let others: Vec<&Family> = families.iter().filter(|family| is_no_mask(family)).collect();
        if others.is_empty() || others.len() == families.len() {
            return entries.to_vec();
        }
        for Family { pattern, files, content } in &others {
            let (content, is_flat) = content.unwrap_or((Content::Scan, false));
            let name = if let [only] = files[..] { only.path.clone() } else { pattern.clone() };
            let is_photo = is_flat && matches!(content, Content::Picture | Content::Scan);
            let role = if is_photo { Role::Photos } else { Role::Ignored };
            let entries = files.iter().map(|&file| file.clone()).collect();
            let source = Source::new(name, entries, role, stem(&files[0].path).into());
            self.set_aside.push(Source { holds: Some(content.noun()), ..source });
        }
        let paths: HashSet<&str> = others.iter().flat_map(|family| &family.files).map(|file| &*file.path).collect();
        entries.iter().filter(|entry| !paths.contains(&*entry.path)).cloned().collect()
    }
}

/// A structure that is cut to its extent may be one slice thick.
fn is_volume_file(family: &Family) -> bool {
    let name = family.files[0].name().to_ascii_lowercase();
    [".nii", ".nrrd", ".nhdr", ".mh", ".hdr"].iter().any(|extension| name.contains(extension))
}
