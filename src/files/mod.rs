//! The files a user hands over, with zips opened and system files left out. Nothing is read until it is needed.

mod zip;

use std::ops::Range;

use serde::{Deserialize, Serialize};

pub use self::zip::{MAX_MEMBER_BYTES, ZipMember};
use crate::problem::Problem;
use crate::text::composed;
use crate::text::path::{common_folder, file_name, has_extension};

/// The largest file that is read. A 32-bit browser worker cannot hold more in one piece.
pub const MAX_FILE_BYTES: u64 = i32::MAX as u64;

/// The most files in one listing, those inside zips included.
pub const MAX_ENTRIES: usize = 2_000_000;

/// Gives the bytes of handed-over files: from disk on the command line, from `File` handles in the page.
pub trait Store {
    /// `length` bytes from `offset` of the file whose [`GivenFile::handle`] is `handle`.
    fn read(&self, handle: u32, offset: u64, length: u64) -> std::io::Result<Vec<u8>>;

    /// Asked only of a file that was given without its size.
    fn size_bytes(&self, _handle: u32) -> std::io::Result<u64> {
        Err(std::io::Error::other("its size was not given"))
    }
}

/// Files in memory. The handle is the index.
impl Store for Vec<Vec<u8>> {
    fn read(&self, handle: u32, offset: u64, length: u64) -> std::io::Result<Vec<u8>> {
        let range = usize::try_from(offset).ok().zip(usize::try_from(offset.saturating_add(length)).ok());
        let bytes = range.and_then(|(start, end)| self.get(handle as usize)?.get(start..end));
        bytes.map(<[u8]>::to_vec).ok_or_else(|| std::io::ErrorKind::UnexpectedEof.into())
    }
}

/// A file as it was dropped or named.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct GivenFile {
    /// What the [`Store`] knows it by.
    pub handle: u32,
    /// With `/` between folders.
    pub path: String,
    /// If left out, the store is asked when the file is read. That makes a long listing much quicker.
    #[serde(default)]
    #[cfg_attr(feature = "wasm", tsify(optional))]
    pub size_bytes: Option<u64>,
}

impl GivenFile {
    pub fn size_bytes(&self, store: &dyn Store) -> Result<u64, FileProblem> {
        size_of(self.size_bytes, self.handle, &self.path, store)
    }
}

fn size_of(known_bytes: Option<u64>, handle: u32, path: &str, store: &dyn Store) -> Result<u64, FileProblem> {
    let asked =
        || store.size_bytes(handle).map_err(|error| FileProblem { path: path.into(), cause: unreadable(error) });
    known_bytes.map_or_else(asked, Ok)
}

/// A given file, or a file inside a given zip.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct Entry {
    pub handle: u32,
    /// A zip counts as a folder: `predictions.zip/case1.png`.
    pub path: String,
    /// Once inflated.
    size_bytes: Option<u64>,
    /// Where it lies, if `handle` is a zip.
    pub member: Option<ZipMember>,
}

impl Entry {
    /// The last part of the path.
    pub fn name(&self) -> &str {
        file_name(&self.path)
    }

    /// Once inflated.
    pub fn size_bytes(&self, store: &dyn Store) -> Result<u64, FileProblem> {
        size_of(self.size_bytes, self.handle, &self.path, store)
    }

    pub fn read(&self, store: &dyn Store) -> Result<Vec<u8>, FileProblem> {
        let size_bytes = self.size_bytes(store)?;
        match &self.member {
            Some(member) => member.read(store, self.handle, size_bytes),
            None if size_bytes > MAX_FILE_BYTES => {
                Err("the file is larger than the limit of 2 GiB. Compress it, or save one file per case".into())
            }
            None => store.read(self.handle, 0, size_bytes).map_err(unreadable),
        }
        .map_err(|cause| FileProblem { path: self.path.clone(), cause })
    }
}

/// A stretch of a given file. It may reach past the file's end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct FileRange {
    pub handle: u32,
    pub offset: u64,
    pub length: u64,
}

/// Where in their zips these entries lie, for a host that reads ahead. Ranges that lie close together are joined.
pub fn zipped_ranges<'a>(entries: impl Iterator<Item = &'a Entry>) -> Vec<FileRange> {
    const MAX_GAP_BYTES: u64 = 16 << 10;
    let range_of = |entry: &Entry| {
        let Range { start, end } = entry.member?.likely_range();
        Some(FileRange { handle: entry.handle, offset: start, length: end - start })
    };
    let mut ranges: Vec<FileRange> = entries.filter_map(range_of).collect();
    ranges.sort_unstable();
    ranges.dedup_by(|next, kept| {
        let is_close = next.handle == kept.handle && next.offset <= kept.offset + kept.length + MAX_GAP_BYTES;
        if is_close {
            kept.length = kept.length.max(next.offset + next.length - kept.offset);
        }
        is_close
    });
    ranges
}

/// A file that could not be used, and why.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[error("{path}: {cause}")]
pub struct FileProblem {
    pub path: String,
    pub cause: String,
}

impl From<FileProblem> for Problem {
    fn from(FileProblem { path, cause }: FileProblem) -> Self {
        Self::new(cause).in_file(path)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct Listing {
    /// In the order given, with a zip's files in its place.
    pub entries: Vec<Entry>,
    /// Archives that could not be opened.
    pub problems: Vec<FileProblem>,
}

/// Opens zips, reading only their directories, and leaves out system files and hidden folders.
///
/// The folders that all of `files` share are the user's own choice and may be hidden ones, such as `~/.cache`.
/// So list each path of a command line on its own.
pub fn list(files: &[GivenFile], store: &dyn Store) -> Listing {
    let root_len = common_folder(files.iter().map(|file| file.path.as_str())).len();
    let mut listing = Listing::default();
    for file in files.iter().filter(|file| !is_clutter(&file.path[root_len..])) {
        let room = MAX_ENTRIES.saturating_sub(listing.entries.len());
        if room == 0 {
            listing.problems.push(FileProblem { path: file.path.clone(), cause: too_many_files() });
            break;
        }
        if !has_extension(&file.path, ".zip") {
            let GivenFile { handle, path, size_bytes } = file.clone();
            listing.add(Entry { handle, path, size_bytes, member: None });
            continue;
        }
        match zip::entries(file, store, room) {
            Ok(entries) => entries.into_iter().for_each(|entry| listing.add(entry)),
            Err(cause) => listing.problems.push(FileProblem { path: file.path.clone(), cause }),
        }
    }
    listing
}

impl Listing {
    fn add(&mut self, entry: Entry) {
        let archives = [".zip", ".7z", ".rar", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz"];
        if archives.iter().any(|extension| has_extension(&entry.path, extension)) {
            let cause = "only zips that are not inside another archive are opened. Unpack it first".into();
            self.problems.push(FileProblem { path: entry.path, cause });
        } else {
            self.entries.push(Entry { path: composed(&entry.path), ..entry });
        }
    }
}

/// Whether an operating system or an editor put this file, or a folder above it, there.
fn is_clutter(path: &str) -> bool {
    let names = ["__MACOSX", "Thumbs.db", "ehthumbs.db", "desktop.ini", "Icon\r", "$RECYCLE.BIN", "@eaDir"];
    path.split('/').any(|part| {
        let hidden = part.starts_with('.') && !matches!(part, "." | "..");
        // Office keeps a `~$` lock file beside an open workbook.
        hidden || part.starts_with("~$") || names.iter().any(|name| part.eq_ignore_ascii_case(name))
    })
}

fn too_many_files() -> String {
    format!("there are more than {MAX_ENTRIES} files. Give fewer at a time")
}

fn unreadable(error: std::io::Error) -> String {
    format!("could not be read ({error}). Check that it is still there and unchanged")
}
