//! The parts of a path that has `/` between its folders.

/// The last part of a path.
pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// The folders of a path, with the last `/`.
pub(crate) fn folder_of(path: &str) -> &str {
    &path[..path.len() - file_name(path).len()]
}

/// The folders that all paths start with, up to the last `/`.
pub(crate) fn common_folder<'a>(paths: impl Iterator<Item = &'a str>) -> &'a str {
    let mut paths = paths.peekable();
    let first = paths.peek().map_or("", |path| folder_of(path));
    paths.fold(first, |mut shared, path| {
        while !path.starts_with(shared) {
            shared = folder_of(&shared[..shared.len() - 1]);
        }
        shared
    })
}

/// Whatever its case. `extension` includes the dot.
pub fn has_extension(path: &str, extension: &str) -> bool {
    let start = path.len().checked_sub(extension.len());
    start.is_some_and(|start| path.as_bytes()[start..].eq_ignore_ascii_case(extension.as_bytes()))
}
