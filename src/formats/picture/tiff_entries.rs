//! The entries of a TIFF directory, as bytes. EXIF has the same form, with no picture for the TIFF library to open.

use std::ops::Range;

use tiff::tags::Tag;

const SHORT: u16 = 3;

fn encoded(bytes: &[u8], number: u16) -> [u8; 2] {
    if bytes.starts_with(b"MM") { number.to_be_bytes() } else { number.to_le_bytes() }
}

/// A number of any width, in the file's byte order.
fn number(bytes: &[u8], at: Range<usize>) -> Option<u64> {
    let (digits, push) = (bytes.get(at)?.iter(), |number: u64, &byte: &u8| number << 8 | u64::from(byte));
    Some(if bytes.starts_with(b"MM") { digits.fold(0, push) } else { digits.rev().fold(0, push) })
}

/// Where a tag's entry starts, and where its value does.
fn find(bytes: &[u8], directory: usize, tag: Tag) -> Option<(usize, usize)> {
    let is_big_tiff = number(bytes, 2..4)? == 43;
    let (count_bytes, entry_bytes, value_at) = if is_big_tiff { (8, 20, 12) } else { (2, 12, 8) };
    let first = directory.checked_add(count_bytes)?;
    let count = usize::try_from(number(bytes, directory..first)?).ok()?;
    let mut entries = bytes[first..].chunks_exact(entry_bytes).take(count);
    let start = first + entry_bytes * entries.position(|entry| entry[..2] == encoded(bytes, tag.to_u16()))?;
    Some((start, start + value_at))
}

pub fn set_short(bytes: &mut [u8], directory: usize, tag: Tag, value: u16) -> Option<()> {
    let (entry, value_at) = find(bytes, directory, tag)?;
    for (at, number) in [(entry + 2, SHORT), (value_at, value)] {
        let number = encoded(bytes, number);
        bytes[at..at + 2].copy_from_slice(&number);
    }
    Some(())
}

pub fn exif_short(exif: &[u8], tag: Tag) -> Option<u16> {
    let (_, value_at) = find(exif, number(exif, 4..8)? as usize, tag)?;
    number(exif, value_at..value_at + 2).map(|value| value as u16)
}
