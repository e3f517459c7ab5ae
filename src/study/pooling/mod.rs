//! Tables of per-case scores, from any number of methods and sites, as one study.

mod case_tables;
mod filling;
mod folds;
mod measures;
mod naming;
mod options;
mod placing;
mod questions;
mod sites;

use self::filling::Slots;
pub use self::naming::TableNames;
pub use self::options::PoolOptions;
use self::placing::Placing;
use self::questions::Coverage;
use super::columns::Provenance;
use super::record::{FailedCase, InputHash, Study};
use super::score_files::{Content, ScoreFiles, is_score_file_name};
use super::sheet::Sheet;
use crate::cases::cells::is_blank;
use crate::cases::{Attribute, TableFile, site_column};
use crate::files::{Entry, Store};
use crate::formats::table::{MAX_TABLE_BYTES, TableError};
use crate::problem::{Problem, Remedy};
use crate::text::path::file_name;
use crate::text::{counted, listed};

pub struct Pooled {
    pub study: Study,
    /// Those of the study's failed cases that some method lacks. The others failed when the tables were made.
    pub unmatched: Vec<FailedCase>,
}

pub struct Pooling {
    /// What each table's names became, so that they can be corrected also when there is no study yet.
    pub tables: Vec<TableNames>,
    pub outcome: Result<Pooled, Problem>,
}

/// Until the options decide, `missing_as_zero` says what becomes of a case that some method lacks.
pub fn pool(sheets: Vec<Sheet>, case_tables: &[TableFile], options: &PoolOptions, missing_as_zero: bool) -> Pooling {
    let site_numbers = if options.separate_sites { (0..sheets.len()).collect() } else { sites::table_sites(&sheets) };
    let tables = naming::name(&sheets, &site_numbers, options);
    let outcome = Placing::new(&sheets, &tables, &site_numbers).and_then(|placing| {
        let is_from_several = site_numbers.iter().any(|&number| number > 0) && placing.sites.len() > 1;
        let study = Study {
            patients_by_site: is_from_several || placing.ids_repeat,
            given_names: naming::given_names(&sheets, &tables, options),
            synthetic: sheets.iter().any(|sheet| sheet.synthetic),
            ..Study::default()
        };
        fill(study, sheets, placing, case_tables, options, options.missing_as_zero.unwrap_or(missing_as_zero))
    });
    Pooling { tables, outcome }
}

/// The same for files, which are told apart by what they hold. `None` if none of them holds scores.
pub fn pool_files(entries: &[Entry], options: &PoolOptions, store: &dyn Store) -> Option<Pooling> {
    let mut files = ScoreFiles::new(options.id_column.as_deref());
    let (mut case_tables, mut listed_paths, mut failure) = (Vec::new(), Vec::new(), None);
    for entry in entries {
        if !options.unused_tables.contains(&entry.path) {
            match add_entry(&mut files, entry, store) {
                Ok(Content::OtherJson | Content::Companion) => continue,
                Ok(Content::OtherTable(file)) => case_tables.push(file),
                Ok(Content::Scores) => {}
                Err(problem) => _ = failure.get_or_insert(problem),
            }
        }
        listed_paths.push(&entry.path);
    }
    let sheets = files.finish().unwrap_or_else(|problem| {
        failure.get_or_insert(problem);
        Vec::new()
    });
    if sheets.is_empty() && failure.is_none() && options.unused_tables.is_empty() {
        return None;
    }
    let failure = failure.map(|problem| Problem { remedy: problem.remedy.or(Some(Remedy::Table)), ..problem });
    // Until the user decides, a case that a method lacks must not improve its mean.
    let Pooling { tables, outcome } = pool(sheets, &case_tables, options, true);
    let listed = |path: &String| {
        let named = tables.iter().find(|table| table.path == *path).cloned();
        named.unwrap_or_else(|| TableNames { path: path.clone(), ..TableNames::default() })
    };
    Some(Pooling { tables: listed_paths.into_iter().map(listed).collect(), outcome: failure.map_or(outcome, Err) })
}

fn add_entry(files: &mut ScoreFiles, entry: &Entry, store: &dyn Store) -> Result<Content, Problem> {
    match entry.size_bytes(store)? {
        ..=MAX_TABLE_BYTES => files.add(&entry.path, entry.read(store)?),
        _ if is_score_file_name(&entry.path) => Ok(Content::OtherJson),
        _ => Err(Problem::new(TableError::TooLarge).in_file(&entry.path)),
    }
}

fn fill(
    mut study: Study,
    mut sheets: Vec<Sheet>,
    mut placing: Placing,
    case_tables: &[TableFile],
    options: &PoolOptions,
    missing_as_zero: bool,
) -> Result<Pooled, Problem> {
    for item in sheets.iter_mut().flat_map(|sheet| sheet.provenance.drain(..)) {
        match item {
            Provenance::Failed(case) => study.failed_cases.push(case),
            Provenance::Note(note) => study.notes.push(note),
            Provenance::Input(hash) => study.input_hashes.push(hash),
            Provenance::PatientsBySite => study.patients_by_site = true,
        }
    }
    measures::keep_shared(&mut sheets, &mut study)?;
    let coverage = Coverage::new(&sheets, &placing);
    if let Some(question) = coverage.question(options) {
        return Err(question);
    }
    study.notes.extend(coverage.notes());
    // Cases that are scored twice are found before their attributes, which then tend to differ too.
    drop(Slots::new(&sheets, &placing)?);

    study.attributes = placing.attributes(&sheets, &mut study.notes)?;
    let id_column = options.id_column.as_deref();
    let is_of_scores =
        id_column.is_some_and(|name| sheets.iter().any(|sheet| sheet.id_column.eq_ignore_ascii_case(name)));
    if let Some(name) = id_column.filter(|_| !is_of_scores && case_tables.is_empty()) {
        let options = sheets.iter().take(1).map(|sheet| sheet.id_column.clone()).collect();
        return Err(Problem::new(format!("no table has its ids in a column {name:?}"))
            .with_remedy(Remedy::IdColumn { options }));
    }
    for file in case_tables {
        let has = |name: &&str| file.table.header.iter().any(|heading| heading.eq_ignore_ascii_case(name));
        let notes = case_tables::add(
            file,
            id_column.filter(|name| !is_of_scores || has(name)),
            &mut placing,
            &mut study.attributes,
        );
        let notes = notes.map_err(|problem| problem.in_file(&file.path))?;
        study.notes.extend(notes.into_iter().map(|note| format!("{}: {note}", file_name(&file.path))));
    }
    study.input_hashes.extend(InputHash::of_case_tables(&Vec::from_iter(case_tables.iter().map(|file| file.hash))));
    add_sites(&placing, &mut study);

    let (slots, case_ids) = (Slots::new(&sheets, &placing)?, placing.case_ids());
    let (kept, unmatched) = slots.sort_out(&case_ids, missing_as_zero);
    if kept.is_empty() {
        let cause = format!("no case is scored by all of {}", listed(&placing.methods));
        return Err(Problem::new(cause).with_remedy(Remedy::Missing));
    }
    let (scores, without_distance) = slots.scores(&kept);
    if without_distance > 0 {
        let failures = counted(without_distance, "missed or invented structure");
        study.notes.push(format!("The largest distance in the tables stands in for {failures} that had none."));
    }
    let keep = |mut all: Vec<String>| kept.iter().map(|&case| std::mem::take(&mut all[case])).collect();
    study.attributes.iter_mut().for_each(|attribute| attribute.cells = keep(std::mem::take(&mut attribute.cells)));
    study.failed_cases.extend(unmatched.iter().cloned());
    let Placing { methods, structures, .. } = placing;
    Ok(Pooled {
        study: Study { methods, structures, case_ids: keep(case_ids), scores: scores.into(), ..study },
        unmatched,
    })
}

/// Cases from several sites gain a `site`, where no table has given them one.
fn add_sites(placing: &Placing, study: &mut Study) {
    if !study.patients_by_site {
        return;
    }
    let column = site_column(study.attributes.iter().map(|attribute| &attribute.name)).unwrap_or_else(|| {
        study.attributes.push(Attribute { name: "site".into(), cells: vec![String::new(); placing.cases.len()] });
        study.attributes.len() - 1
    });
    let mut is_used = vec![false; placing.sites.len()];
    for (cell, case) in study.attributes[column].cells.iter_mut().zip(&placing.cases).filter(|(cell, _)| is_blank(cell))
    {
        cell.clone_from(&placing.sites[case.site].name);
        is_used[case.site] = true;
    }
    let added = placing.sites.iter().zip(is_used).filter(|(_, is_used)| *is_used);
    study.notes.extend(added.map(|(site, _)| format!("{} is {}.", site.name, listed(&site.tables))));
    let prefix = if placing.ids_repeat { ", and the site was put in front of each case id" } else { "" };
    let note = format!("Each site has its own patients{prefix}. Sites that share patients need one name.");
    if !study.notes.contains(&note) {
        study.notes.push(note);
    }
}
