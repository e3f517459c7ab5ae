//! Output files, which never destroy anything: not an input, not each other, and not an earlier file on failure.

use std::fs::{self, File};
use std::io::{Error, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use same_file::Handle;
use tempfile::NamedTempFile;

use super::io::unwritable;

/// More links in a row than this are a loop.
const MAX_LINKS: usize = 40;

/// Where the bytes go. A link is followed, also to a file that is not there yet.
fn destination(path: &Path) -> std::io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { break };
        let folder = folder.canonicalize()?;
        match fs::read_link(folder.join(name)) {
            Ok(target) => path = folder.join(target),
            Err(_) => return Ok(folder.join(name)),
        }
    }
    Err(ErrorKind::InvalidFilename.into())
}

/// A pipe or a device such as `/dev/stdout`, which is written to and not replaced.
fn is_stream(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// An empty file beside the destination, which can take its place in one step.
fn temporary_for(destination: &Path) -> std::io::Result<NamedTempFile> {
    let earlier = destination.metadata().ok().map(|found| found.permissions());
    if let Some(permissions) = &earlier {
        // Renaming would get round a file's own protection.
        File::options().append(true).open(destination)?;
        if permissions.readonly() {
            return Err(ErrorKind::PermissionDenied.into());
        }
    }
    // Made as any other file is, since a temporary one could be read by its owner alone.
    let create = |path: &Path| File::options().write(true).create_new(true).open(path);
    let file =
        tempfile::Builder::new().prefix(".segfair-").make_in(destination.parent().unwrap_or(destination), create)?;
    earlier.map_or(Ok(()), |permissions| file.as_file().set_permissions(permissions))?;
    Ok(file)
}

/// Call it before the long work. It refuses an output that cannot be written, or is an input or another output.
pub fn check<'a>(
    outputs: impl IntoIterator<Item = &'a Path>,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<()> {
    let (mut destinations, mut existing) = (Vec::new(), Vec::new());
    for output in outputs.into_iter().filter(|output| !is_stream(output)) {
        let name = output.display();
        if output.is_dir() || output.as_os_str().to_string_lossy().ends_with(std::path::is_separator) {
            bail!("{name}: this is a folder. Give each output a file of its own");
        } else if let Some(folder) = output.parent().filter(|folder| !folder.as_os_str().is_empty() && !folder.is_dir())
        {
            bail!("{name}: there is no folder {}. Create it first", folder.display());
        }
        let failed = |error: Error| unwritable(output, &error);
        let destination = destination(output).map_err(failed)?;
        // Many file systems take no heed of case.
        let folded = destination.to_string_lossy().to_lowercase();
        if destinations.contains(&folded) {
            bail!("{name}: this is another output too. Give each output a file of its own");
        }
        destinations.push(folded);
        existing.extend(Handle::from_path(output).ok().map(|handle| (handle, output)));
        temporary_for(&destination).map_err(failed)?;
    }
    // Handles also know a file by another of its links.
    let inputs = inputs.into_iter().take_while(|_| !existing.is_empty()).filter(|input| !is_stream(input));
    for input in inputs.filter_map(|input| Handle::from_path(input).ok()) {
        if let Some((_, output)) = existing.iter().find(|(handle, _)| *handle == input) {
            bail!("{}: this is among the inputs, and would be overwritten. Choose another name", output.display());
        }
    }
    Ok(())
}

/// An earlier file stays whole until the new one is.
pub fn save(path: &Path, bytes: &[u8]) -> Result<()> {
    let replace = || -> std::io::Result<()> {
        let destination = destination(path)?;
        let mut file = temporary_for(&destination)?;
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(destination)?;
        Ok(())
    };
    if is_stream(path) { fs::write(path, bytes) } else { replace() }.map_err(|error| unwritable(path, &error))
}
