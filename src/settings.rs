//! The settings file: every choice behind a run, and hashes by which a replay knows that it has the same files.

use serde::{Deserialize, Serialize};

use crate::fairness::AnalysisOptions;
use crate::files::{Entry, FileProblem, Store};
use crate::formats::table::decode_text;
use crate::intake::Choices;
use crate::study::{InputHash, PoolOptions};
use crate::text::path::has_extension;

const FORMAT: &str = "segfair-settings";
const FORMAT_VERSION: u64 = 1;
const MAX_BYTES: u64 = 16 << 20;
/// Some data sets have a JSON file for every case. Among more than this, only those named as settings are opened.
const MAX_JSON_FILES: usize = 16;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct Settings {
    /// The release that wrote it.
    pub segfair_version: String,
    pub reading: Choices,
    /// For tables of per-case scores.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "wasm", tsify(optional))]
    pub pooling: Option<PoolOptions>,
    pub analysis: AnalysisOptions,
    pub input_hashes: Vec<InputHash>,
}

/// The caller adds the path.
#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
    #[error("this is not a settings file. Give one that segfair saved")]
    Foreign,
    #[error("its format version, {0}, is newer than this release reads. Update segfair")]
    Newer(u64),
    #[error("the settings are damaged ({0}). Save them again")]
    Damaged(#[from] serde_json::Error),
}

#[derive(Serialize)]
struct Saved<'a> {
    format: &'static str,
    format_version: u64,
    #[serde(flatten)]
    settings: &'a Settings,
}

impl Settings {
    pub fn new(reading: Choices, analysis: AnalysisOptions, input_hashes: Vec<InputHash>) -> Self {
        Self { segfair_version: env!("CARGO_PKG_VERSION").into(), reading, pooling: None, analysis, input_hashes }
    }

    pub fn to_json(&self) -> String {
        let saved = Saved { format: FORMAT, format_version: FORMAT_VERSION, settings: self };
        serde_json::to_string_pretty(&saved).expect("settings hold no maps") + "\n"
    }

    pub fn from_json(bytes: &[u8]) -> Result<Self, SettingsError> {
        let text = decode_text(bytes);
        if !text.contains(FORMAT) {
            return Err(SettingsError::Foreign);
        }
        let json: serde_json::Value = serde_json::from_str(&text)?;
        match json["format_version"].as_u64().filter(|_| json["format"] == FORMAT) {
            None => Err(SettingsError::Foreign),
            Some(version) if version > FORMAT_VERSION => Err(SettingsError::Newer(version)),
            Some(_) => Ok(serde_json::from_value(json)?),
        }
    }

    /// The last settings file among dropped files.
    pub fn find(entries: &[Entry], store: &dyn Store) -> Result<Option<Self>, FileProblem> {
        let mut files: Vec<&Entry> = entries.iter().filter(|entry| has_extension(&entry.path, ".json")).collect();
        if files.len() > MAX_JSON_FILES {
            files.retain(|entry| entry.name().contains("settings"));
        }
        for entry in files.into_iter().rev() {
            if entry.size_bytes(store)? > MAX_BYTES {
                continue;
            }
            match Self::from_json(&entry.read(store)?) {
                Err(SettingsError::Foreign) => {}
                found => {
                    return found
                        .map(Some)
                        .map_err(|error| FileProblem { path: entry.path.clone(), cause: error.to_string() });
                }
            }
        }
        Ok(None)
    }

    /// Why the run with these inputs is not the one that was saved, if it is not.
    pub fn difference(&self, hashes: &[InputHash]) -> Option<String> {
        let is_changed = |hash: &&InputHash| !(self.input_hashes.contains(hash) && hashes.contains(hash));
        let mut inputs: Vec<&str> =
            self.input_hashes.iter().chain(hashes).filter(is_changed).map(|hash| &*hash.input).collect();
        inputs.sort_unstable();
        inputs.dedup();
        (!inputs.is_empty())
            .then(|| format!("The settings were saved for other files. These inputs differ: {}", inputs.join(", ")))
    }
}
