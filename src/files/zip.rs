//! Zips as folders. The directory is read once, and each member when it is needed.

use std::ops::Range;

use rawzip::{ReaderAt, ZipFileHeaderRecord, ZipLocator};
use serde::{Deserialize, Serialize};

use super::{Entry, GivenFile, Store, is_clutter, too_many_files, unreadable};
use crate::formats::stream::Stream;
use crate::formats::table::decode_text;

/// The most that one file in a zip may inflate to. The zip as a whole may be of any size.
pub const MAX_MEMBER_BYTES: u64 = 1 << 30;

const LOCAL_HEADER_BYTES: u64 = 30;
const USUAL_FIELD_BYTES: u64 = 512;

/// What it takes to read one file of a zip without the zip's directory.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct ZipMember {
    pub header_offset: u64,
    pub packed_bytes: u64,
    /// The zip format's number for the compression method.
    pub method: u16,
    pub crc32: u32,
}

impl ZipMember {
    /// The bytes that reading it takes, unless its name and extra fields are unusually long.
    pub fn likely_range(&self) -> Range<u64> {
        self.header_offset
            ..(self.header_offset + LOCAL_HEADER_BYTES + USUAL_FIELD_BYTES).saturating_add(self.packed_bytes)
    }

    pub(super) fn read(&self, store: &dyn Store, handle: u32, size_bytes: u64) -> Result<Vec<u8>, String> {
        if size_bytes.max(self.packed_bytes) > MAX_MEMBER_BYTES {
            return Err("it inflates past the limit of 1 GiB for a file in a zip. Unpack the zip first".into());
        }
        let header = store.read(handle, self.header_offset, LOCAL_HEADER_BYTES).map_err(unreadable)?;
        if !header.starts_with(b"PK\x03\x04") {
            return Err(damaged("a member is not where the directory says"));
        }
        let length_at = |at: usize| u64::from(u16::from_le_bytes([header[at], header[at + 1]]));
        let data_offset = self.header_offset + LOCAL_HEADER_BYTES + length_at(26) + length_at(28);
        let packed = store.read(handle, data_offset, self.packed_bytes).map_err(unreadable)?;
        let inflated = Stream::zip_member(&packed, self.method, self.crc32, size_bytes)
            .and_then(|stream| stream.into_vec(size_bytes));
        inflated.map_err(|error| error.to_string())
    }
}

/// The files in a zip, of which there may be `room` at most.
pub(super) fn entries(file: &GivenFile, store: &dyn Store, room: usize) -> Result<Vec<Entry>, String> {
    let size_bytes = file.size_bytes(store).map_err(|problem| problem.cause)?;
    let mut buffer = vec![0; rawzip::RECOMMENDED_BUFFER_SIZE.max(1 << 18)];
    let archive = ZipLocator::new()
        .locate_in_reader(StoredFile { store, handle: file.handle, size_bytes }, &mut buffer, size_bytes)
        .map_err(|(_, error)| damaged(error))?;
    let mut records = archive.entries(&mut buffer);
    let (mut entries, mut record_count, mut packed_bytes) = (Vec::new(), 0, 0u64);
    while let Some(record) = records.next_entry().map_err(damaged)? {
        record_count += 1;
        packed_bytes = packed_bytes.saturating_add(record.compressed_size_hint());
        if record_count > room {
            return Err(too_many_files());
        } else if record.flags().is_encrypted() {
            return Err("the zip needs a password. Unpack it first".into());
        } else if packed_bytes > size_bytes {
            // Members that share their bytes would make a small zip cost hours.
            return Err(damaged("its members claim more bytes than it has"));
        }
        entries.extend(entry(file, size_bytes, &record));
    }
    if (record_count as u64) < archive.entries_hint() {
        return Err(damaged("its directory ends early"));
    }
    Ok(entries)
}

fn entry(file: &GivenFile, zip_bytes: u64, record: &ZipFileHeaderRecord) -> Option<Entry> {
    // Some Windows tools write backslashes, and names in a code page.
    let name = decode_text(record.file_path().as_bytes()).replace('\\', "/");
    let parts: Vec<_> = name.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    (!name.ends_with('/') && !is_clutter(&name)).then(|| Entry {
        handle: file.handle,
        path: format!("{}/{}", file.path, parts.join("/")),
        // Clamped, so that a false figure is still a number that JavaScript can hold.
        size_bytes: Some(record.uncompressed_size_hint().min(1 << 52)),
        member: Some(ZipMember {
            header_offset: record.local_header_offset().min(zip_bytes),
            packed_bytes: record.compressed_size_hint(),
            method: record.compression_method().as_u16(),
            crc32: record.crc32(),
        }),
    })
}

fn damaged(cause: impl std::fmt::Display) -> String {
    format!("the zip is damaged ({cause}). Copy it or zip it again")
}

struct StoredFile<'a> {
    store: &'a dyn Store,
    handle: u32,
    size_bytes: u64,
}

impl ReaderAt for StoredFile<'_> {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> std::io::Result<usize> {
        let length = self.size_bytes.saturating_sub(offset).min(buffer.len() as u64);
        if length > 0 {
            buffer[..length as usize].copy_from_slice(&self.store.read(self.handle, offset, length)?);
        }
        Ok(length as usize)
    }
}
