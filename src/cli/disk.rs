//! Files on disk, as the core's [`Store`].

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use anyhow::{Result, anyhow};
use walkdir::{DirEntry, WalkDir};

use crate::files::{Entry, GivenFile, Store, list};
use crate::formats::{FileKind, kind};
use crate::intake::DATASET_FILE;

#[derive(Default)]
pub struct Disk {
    paths: Vec<PathBuf>,
}

impl Disk {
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
            if let Some(path) = path {
                files.push(GivenFile {
                    handle: self.paths.len() as u32,
                    path: path.to_string_lossy().replace(MAIN_SEPARATOR, "/"),
                    size_bytes: None,
                });
                self.paths.push(path);
            }
        }
        Ok(files)
    }

    /// Every file that has been registered.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.paths.iter().map(PathBuf::as_path)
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
        let mut file = File::open(&self.paths[handle as usize])?;
        file.seek(SeekFrom::Start(offset))?;
        let mut bytes = vec![0; length as usize];
        file.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    fn size_bytes(&self, handle: u32) -> std::io::Result<u64> {
        Ok(self.paths[handle as usize].metadata()?.len())
    }
}
