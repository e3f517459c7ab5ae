//! Which samples form each demographic group, and which real samples come from one patient.

use serde::{Deserialize, Serialize};

use super::intake::row_of;
use super::{QualityError, SampleSet};
use crate::cases::groups::{Grouping, MAX_GROUPS, check_group_count};
use crate::cases::join::join;
use crate::cases::roles::ColumnRole;
use crate::cases::{Attribute, PatientSource, Patients, add_from_files, column, intersected};
use crate::files::FileProblem;
use crate::formats::table::{Table, read_table};
use crate::text::escape;

/// Each group takes a baseline's time, so a column with more is used only when it is asked for.
const MAX_UNASKED_GROUPS: usize = 6;

#[derive(Clone)]
pub struct CaseTable {
    path: String,
    table: Table,
}

impl CaseTable {
    pub fn read(path: &str, bytes: &[u8]) -> Result<Self, FileProblem> {
        let table =
            read_table(path, bytes).map_err(|error| FileProblem { path: path.into(), cause: error.to_string() })?;
        Ok(Self { path: path.into(), table })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(default)]
pub struct GroupChoice {
    /// Columns, or several joined by `+`. By default, every column with a few groups.
    pub by: Option<Vec<String>>,
    pub patient: PatientSource,
}

/// Positions in the sets, in rising order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct SampleGroup {
    pub attribute: String,
    pub label: String,
    pub real: Vec<usize>,
    /// `None` when the generated samples have no stated group, and all of them meet each real group.
    pub generated: Option<Vec<usize>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct SampleGroups {
    pub groups: Vec<SampleGroup>,
    /// A number for each real sample.
    pub patients: Vec<usize>,
    /// Those that the groups are of.
    pub attributes: Vec<String>,
    /// The real set's columns, and those among them that could form groups.
    pub columns: Vec<String>,
    pub groupable: Vec<String>,
    pub notes: Vec<String>,
}

impl SampleGroups {
    /// Of the real set and of the generated one.
    pub fn new(
        sets: [&SampleSet; 2],
        tables: [Option<&CaseTable>; 2],
        choice: &GroupChoice,
    ) -> Result<Self, QualityError> {
        let mut found = Self::default();
        let (real_ids, real) = cases(sets[0], tables[0], &mut found.notes)?;
        let (_, generated) = cases(sets[1], tables[1], &mut found.notes)?;
        let patients = Patients::find(&real_ids, &real, &choice.patient, None)?;
        if patients.count < real_ids.len() {
            let source = if let PatientSource::Column(name) = &patients.source {
                format!("the column {name}")
            } else {
                "their ids".into()
            };
            let (samples, count) = (real_ids.len(), patients.count);
            found.notes.push(format!(
                "By {source}, the {samples} real samples come from {count} patients, who are never split"
            ));
        }
        found.patients = patients.of_case.iter().map(|&patient| patient as usize).collect();

        let mut unasked = Vec::new();
        for attribute in &real {
            let (name, grouping) = (&attribute.name, Grouping::new(attribute, None));
            let count = grouping.labels.len();
            found.columns.push(name.clone());
            let role = ColumnRole::of(attribute);
            if (1..=MAX_GROUPS).contains(&count) && role != ColumnRole::Identifier {
                found.groupable.push(name.clone());
                if (2..=MAX_UNASKED_GROUPS).contains(&count)
                    && role.is_grouped_by_default()
                    && patients.source != PatientSource::Column(name.clone())
                {
                    unasked.push(name.clone());
                }
            }
        }
        for name in choice.by.as_ref().unwrap_or(&unasked) {
            found.add_attribute(name, &real, &generated, sets[1].names(), tables[1].is_some())?;
        }
        Ok(found)
    }

    fn add_attribute(
        &mut self,
        name: &str,
        real: &[Attribute],
        generated: &[Attribute],
        paths: &[String],
        has_table: bool,
    ) -> Result<(), QualityError> {
        let mut groupings = Vec::new();
        for part in intersected(name, |name| column(real, name))? {
            let own = Grouping::new(part, None);
            let stated = match column(generated, &part.name) {
                Ok(attribute) => Some(Grouping::new(attribute, own.bin_edges.as_deref())),
                Err(_) if has_table => None,
                Err(_) => by_folder(&own, paths).inspect(|_| {
                    self.notes.push(format!(
                        "The generated samples take their {} groups from their folders' names",
                        own.name
                    ));
                }),
            };
            groupings.push((own, stated));
        }
        let intersect = |a: (Grouping, Option<Grouping>), b: (Grouping, Option<Grouping>)| {
            (a.0.intersect(&b.0), a.1.zip(b.1).map(|(a, b)| a.intersect(&b)))
        };
        let Some((own, stated)) = groupings.into_iter().reduce(intersect) else { return Ok(()) };
        let attribute = own.name.clone();
        check_group_count(&own.name, own.labels.len()).map_err(|problem| QualityError::Setting(problem.cause))?;
        if self.attributes.contains(&attribute) {
            return Ok(());
        }
        let stated = stated.map(|grouping| (grouping.members(), grouping.labels));
        let mut grouped = 0;
        for (label, real) in own.labels.iter().zip(own.members()) {
            let generated = stated.as_ref().map(|(members, labels)| {
                let same = labels.iter().position(|other| other.to_lowercase() == label.to_lowercase());
                same.map_or_else(Vec::new, |group| members[group].clone())
            });
            grouped += generated.as_ref().map_or(0, Vec::len);
            self.groups.push(SampleGroup { attribute: attribute.clone(), label: label.clone(), real, generated });
        }
        if stated.is_none() {
            self.notes.push(format!(
                "No {attribute} group is stated for the generated samples, so each group is scored against all of them, \
                 and its baseline against real samples of every group"
            ));
        }
        let outside = [own.unknown_count(), stated.map_or(0, |_| paths.len() - grouped)];
        if outside != [0, 0] {
            self.notes
                .push(format!("In no group of {attribute}: {} real and {} generated samples", outside[0], outside[1]));
        }
        self.attributes.push(attribute);
        Ok(())
    }
}

/// Groups from folders that bear their names. Numbers would match `run/1/` by chance, so only words count.
fn by_folder(like: &Grouping, paths: &[String]) -> Option<Grouping> {
    let folders: Vec<String> = like.labels.iter().map(|label| escape::file_name(label).to_lowercase()).collect();
    let group_of = |path: &String| {
        let mut words = path.rsplit('/').skip(1).filter(|folder| folder.contains(char::is_alphabetic));
        words
            .find_map(|folder| folders.iter().position(|label| *label == folder.to_lowercase()))
            .map(|group| group as u32)
    };
    let group_of_case: Vec<_> = paths.iter().map(group_of).collect();
    group_of_case.iter().any(Option::is_some).then(|| Grouping { group_of_case, ..like.clone() })
}

/// A set's ids and attributes: those of its table, and then those inside its files.
fn cases(
    set: &SampleSet,
    table: Option<&CaseTable>,
    notes: &mut Vec<String>,
) -> Result<(Vec<String>, Vec<Attribute>), FileProblem> {
    let id = |name: &String| {
        name.strip_suffix(".xyz").map_or_else(|| crate::formats::stem(name), crate::text::path::file_name).into()
    };
    let case_ids: Vec<String> = set.names().iter().map(id).collect();
    let mut attributes = Vec::new();
    if let Some(CaseTable { path, table }) = table {
        let problem = |cause: String| FileProblem { path: path.clone(), cause };
        if let Some(rows) = set.names().iter().map(|name| row_of(name)).collect::<Option<Vec<_>>>() {
            let count = rows.iter().max().map_or(0, |last| last + 1);
            if table.rows.len() != count {
                let cause = format!(
                    "it has {} rows, and the matrix has {count}. Give one for each, in order",
                    table.rows.len()
                );
                return Err(problem(cause));
            }
            notes.push(format!(
                "The rows of the matrix have no names, so they are matched with those of {path} by order"
            ));
            let cells = |column: usize| rows.iter().map(|&row| table.rows[row][column].to_string()).collect();
            attributes.extend(
                (0..).zip(&table.header).map(|(column, name)| Attribute { name: name.clone(), cells: cells(column) }),
            );
        } else {
            let joined = join(table, &case_ids, None).map_err(|error| problem(error.to_string()))?;
            notes.extend(joined.notes.iter().map(|note| note.trim_end_matches('.').into()));
            attributes = joined.attributes;
        }
    }
    let inside = |name| set.attributes.get(name).map_or(&[][..], Vec::as_slice);
    add_from_files(&mut attributes, set.names().iter().map(inside));
    Ok((case_ids, attributes))
}
