//! Files on disk, and those that a host made in memory, as the core's [`Store`].

use std::borrow::Cow;
use std::fs::File;
use std::io::{Cursor, Read, Seek, SeekFrom};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use walkdir::{DirEntry, WalkDir};

use super::io::read_file;
use crate::files::{Entry, GivenFile, Store, list};
use crate::formats::{FileKind, kind};
use crate::intake::DATASET_FILE;

#[derive(Clone, Debug)]
pub enum Input {
    /// A file or a folder.
    Path(PathBuf),
    /// An array or a table as a file's bytes. The name's ending gives the format.
    Memory { name: String, bytes: Arc<Vec<u8>> },
}

impl From<&PathBuf> for Input {
    fn from(path: &PathBuf) -> Self {
        Self::Path(path.clone())
    }
}

impl Input {
    pub fn name(&self) -> &Path {
        match self {
            Self::Path(path) => path,
            Self::Memory { name, .. } => Path::new(name),
        }
    }

    pub fn on_disk(&self) -> Option<&Path> {
        matches!(self, Self::Path(_)).then(|| self.name())
    }

    pub fn read(&self) -> Result<Cow<'_, [u8]>> {
        match self {
            Self::Path(path) => read_file(path).map(Cow::Owned),
            Self::Memory { bytes, .. } => Ok(Cow::Borrowed(bytes)),
        }
    }
}

#[derive(Default)]
pub struct Disk {
    /// A handle is an index.
    files: Vec<Input>,
}

impl Disk {
    pub fn add_input(&mut self, input: &Input) -> Result<Vec<GivenFile>> {
        match input {
            Input::Path(root) => self.add(root),
            Input::Memory { .. } => Ok(vec![self.register(input.clone())]),
        }
    }

    fn register(&mut self, file: Input) -> GivenFile {
        let path = file.name().to_string_lossy().replace(MAIN_SEPARATOR, "/");
        self.files.push(file);
        GivenFile { handle: self.files.len() as u32 - 1, path, size_bytes: None }
    }

    /// Registers a file, or every file below a folder, in name order.
    pub fn add(&mut self, root: &Path) -> Result<Vec<GivenFile>> {
        let describe = |error: walkdir::Error| {
            let cause = error.io_error().map_or_else(|| error.to_string(), ToString::to_string);
            anyhow!("{}: {cause}. Check the path and its permissions", error.path().unwrap_or(root).display())
        };
        let mut files = Vec::new();
        let is_hidden = |found: &DirEntry| found.depth() > 0 && found.file_name().as_encoded_bytes().starts_with(b".");
        for found in WalkDir::new(root)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(|found| !(is_hidden(found) && found.file_type().is_dir()))
        {
            let path = match found {
                Ok(found) => found.file_type().is_file().then(|| found.into_path()),
                Err(error) if error.loop_ancestor().is_some() => None,
                // A dangling link is listed, so that it fails as a case if it is one, and otherwise does no harm.
                Err(error)
                    if error.depth() > 0 && error.path().is_some_and(|path| path.is_symlink() && !path.exists()) =>
                {
                    error.path().map(Path::to_path_buf)
                }
                Err(error) => return Err(describe(error)),
            };
            files.extend(path.map(|path| self.register(Input::Path(path))));
        }
        Ok(files)
    }

    /// Every file on disk that has been registered.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().filter_map(Input::on_disk)
    }

    /// Registers nnU-Net's `dataset.json`, which lies a folder above the true masks and two above a fold's predictions.
    pub fn add_dataset_file(&mut self, set: &Path) -> Result<Vec<Entry>> {
        let set = set.canonicalize()?;
        let found = set.ancestors().skip(1).take(2).map(|folder| folder.join(DATASET_FILE)).find(|path| path.is_file());
        let files = found.map(|path| self.add(&path)).transpose()?.unwrap_or_default();
        Ok(list(&files, self).entries)
    }

    /// Registers the files that may hold the voxels of a header that was named on its own.
    pub fn add_data_beside(&mut self, header: &Path) -> Result<Vec<Entry>> {
        let folder = header.parent().unwrap_or(header);
        let mut files = Vec::new();
        for found in Path::new(".").join(folder).read_dir()? {
            let path = folder.join(found?.file_name());
            if path.is_file() && kind(&path.to_string_lossy()) == FileKind::DetachedData {
                files.extend(self.add(&path)?);
            }
        }
        Ok(list(&files, self).entries)
    }
}

impl Store for Disk {
    fn read(&self, handle: u32, offset: u64, length: u64) -> std::io::Result<Vec<u8>> {
        match &self.files[handle as usize] {
            Input::Path(path) => read_part(File::open(path)?, offset, length),
            Input::Memory { bytes, .. } => read_part(Cursor::new(&bytes[..]), offset, length),
        }
    }

    fn size_bytes(&self, handle: u32) -> std::io::Result<u64> {
        match &self.files[handle as usize] {
            Input::Path(path) => Ok(path.metadata()?.len()),
            Input::Memory { bytes, .. } => Ok(bytes.len() as u64),
        }
    }
}

fn read_part(mut file: impl Read + Seek, offset: u64, length: u64) -> std::io::Result<Vec<u8>> {
    file.seek(SeekFrom::Start(offset))?;
    let mut bytes = vec![0; length as usize];
    file.read_exact(&mut bytes)?;
    Ok(bytes)
}
