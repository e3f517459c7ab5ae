//! Files of per-case scores as other tools save them, told apart by what they hold. Each becomes a plain table.

mod monai;
mod nnunet;

use std::collections::HashSet;

use self::monai::RawMetric;
use self::nnunet::LabelNames;
use super::sheet::{Sheet, is_score_table};
use crate::cases::TableFile;
use crate::formats::stem;
use crate::problem::Problem;
use crate::text::path::{common_folder, has_extension};

/// Whether a file that is no table may hold scores, or the names of their structures.
pub fn is_score_file_name(path: &str) -> bool {
    has_extension(path, ".json")
}

/// What a file turned out to hold.
pub enum Content {
    Scores,
    /// What a tool saves beside its scores: the names of labels, or means.
    Companion,
    OtherTable(TableFile),
    OtherJson,
}

/// Gathers the files, since some tools spread one method's scores and names over several.
#[derive(Default)]
pub struct ScoreFiles<'a> {
    id_column: Option<&'a str>,
    sheets: Vec<Sheet>,
    /// Indexes `sheets`.
    with_numbered_labels: Vec<usize>,
    label_names: Vec<LabelNames>,
    raw_metrics: Vec<RawMetric>,
    /// Why the first file of scores that was passed over is of no use, in case there is no other.
    passed_over: Option<Problem>,
}

impl<'a> ScoreFiles<'a> {
    /// `id_column` holds for the tables that have it.
    pub fn new(id_column: Option<&'a str>) -> Self {
        Self { id_column, ..Self::default() }
    }

    /// Of a table of scores, only the numbers are kept.
    pub fn add(&mut self, path: &str, bytes: impl AsRef<[u8]>) -> Result<Content, Problem> {
        if is_score_file_name(path) {
            return self.add_json(path, bytes.as_ref());
        }
        let file = TableFile::from_bytes(path, bytes.as_ref())?;
        // The bytes, the cells and the scores would otherwise all be held at once.
        drop(bytes);
        let cause = if monai::is_summary(&file) {
            "it holds only means. Give the `_raw.csv` files, which have a row for each case"
        } else if is_score_table(&file.table) {
            self.sheets.push(Sheet::read_by_id(path, &file.table, self.id_column)?);
            return Ok(Content::Scores);
        } else if !monai::is_raw(&file) {
            return Ok(Content::OtherTable(file));
        } else if let Some(metric) = RawMetric::new(file) {
            self.raw_metrics.push(metric);
            return Ok(Content::Scores);
        } else {
            "only its name can say which metric it holds. Name it as in `dice_raw.csv`"
        };
        self.passed_over.get_or_insert_with(|| Problem::new(cause).in_file(path));
        Ok(Content::Companion)
    }

    fn add_json(&mut self, path: &str, bytes: &[u8]) -> Result<Content, Problem> {
        let Some(json) = nnunet::parse(bytes).map_err(|problem| problem.in_file(path))? else {
            return Ok(Content::OtherJson);
        };
        if let Some(table) = nnunet::score_table(&json) {
            let sheet = Sheet::read(path, &table)?;
            self.with_numbered_labels.push(self.sheets.len());
            self.sheets.push(sheet);
            return Ok(Content::Scores);
        }
        let Some(names) = LabelNames::new(path, &json) else { return Ok(Content::OtherJson) };
        self.label_names.push(names);
        Ok(Content::Companion)
    }

    /// Each sheet has the path of one of its files.
    pub fn finish(mut self) -> Result<Vec<Sheet>, Problem> {
        for &index in &self.with_numbered_labels {
            let sheet = &mut self.sheets[index];
            let nearness = |names: &&LabelNames| common_folder([&*names.path, &sheet.path].into_iter()).len();
            if let Some(names) = self.label_names.iter().max_by_key(nearness) {
                names.apply(&mut sheet.structures);
            }
        }
        for (path, table) in monai::score_tables(&self.raw_metrics) {
            self.sheets.push(Sheet::read(path, &table)?);
        }
        self.passed_over.filter(|_| self.sheets.is_empty()).map_or(Ok(self.sheets), Err)
    }
}

/// The files' names, or where each case has a folder of like-named files, their folders below the shared one.
fn ids_of_paths<'a>(paths: impl Iterator<Item = &'a str>) -> Vec<String> {
    let paths: Vec<String> = paths.map(|path| path.replace('\\', "/")).collect();
    let root_len = common_folder(paths.iter().map(String::as_str)).len();
    let ids_by = |id: &dyn Fn(&str) -> &str| {
        let ids: Vec<String> = paths.iter().map(|path| id(&path[root_len..]).into()).collect();
        (ids.iter().collect::<HashSet<_>>().len() == ids.len()).then_some(ids)
    };
    let folders = || ids_by(&|path| path.rsplit_once('/').map_or(path, |(folder, _)| folder));
    ids_by(&stem).or_else(folders).unwrap_or_else(|| paths.iter().map(|path| path[root_len..].into()).collect())
}
