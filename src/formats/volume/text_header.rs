//! The lines of names and values that NRRD and MetaImage files start with, and voxels written as text.

use std::collections::HashMap;
use std::str::FromStr;

use crate::formats::table::decode_text;
use crate::formats::{FormatError, limits};

const MAX_HEADER_BYTES: usize = 4 << 20;

pub struct TextHeader {
    /// Names are in lower case, without spaces.
    fields: Vec<(String, String)>,
    /// NRRD's `name:=value` lines, which are free text whatever their name.
    pub free_text: HashMap<String, String>,
}

impl TextHeader {
    /// Reads up to the line that `is_last` accepts, or to the end, and gives what follows too.
    pub fn read(bytes: &[u8], separator: char, is_last: fn(&str) -> bool) -> Result<(Self, &[u8]), FormatError> {
        let (mut fields, mut free_text, mut length) = (Vec::new(), HashMap::new(), 0);
        for line in bytes.split_inclusive(|&byte| byte == b'\n') {
            length += line.len();
            if length > MAX_HEADER_BYTES {
                return Err(FormatError::damaged("its header does not end"));
            }
            let line = decode_text(line);
            if let Some((name, value)) = line.split_once(separator).filter(|_| !line.starts_with('#')) {
                match value.strip_prefix('=') {
                    Some(text) => _ = free_text.insert(name.into(), text.trim().into()),
                    None => fields.push((name.replace([' ', '\t'], "").to_lowercase(), value.trim().into())),
                }
            }
            if is_last(line.trim()) {
                break;
            }
        }
        Ok((Self { fields, free_text }, &bytes[length..]))
    }

    /// The value under the first of `names` that there is.
    pub fn get(&self, names: &[&str]) -> Option<&str> {
        names.iter().find_map(|name| Some(self.fields.iter().find(|field| field.0 == *name)?.1.as_str()))
    }

    pub fn require(&self, name: &str) -> Result<&str, FormatError> {
        self.get(&[name]).ok_or_else(|| FormatError::damaged(format!("its header lacks {name}")))
    }

    /// None if the field is absent.
    pub fn numbers<T: FromStr>(&self, names: &[&str]) -> Result<Vec<T>, FormatError> {
        parse_numbers(self.get(names).unwrap_or(""))
    }
}

pub fn parse_numbers<T: FromStr>(text: &str) -> Result<Vec<T>, FormatError> {
    words(text).map(parse).collect()
}

/// Voxels written as decimal numbers, as little-endian `f64`.
pub fn text_voxels(bytes: &[u8]) -> Result<Vec<u8>, FormatError> {
    let text = String::from_utf8_lossy(bytes);
    let mut voxels = limits::buffer(8 * words(&text).count() as u64)?;
    for word in words(&text) {
        voxels.extend(parse::<f64>(word)?.to_le_bytes());
    }
    Ok(voxels)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || matches!(c, ',' | '(' | ')')).filter(|word| !word.is_empty())
}

fn parse<T: FromStr>(word: &str) -> Result<T, FormatError> {
    word.parse().map_err(|_| FormatError::damaged(format!("{:?} stands where a number should", format!("{word:.20}"))))
}

/// The name of the one file that holds a detached header's voxels.
pub fn data_file(name: &str) -> Result<&str, FormatError> {
    if name.starts_with("LIST") || name.contains('%') && name.split_whitespace().count() >= 4 {
        return Err(FormatError::Unsupported("its slices are in separate files. Save it as one file".into()));
    }
    Ok(name.trim_start_matches("./"))
}
