//! What a column is: something that identifies patients, a result of the model, or something to group by.

use std::collections::HashSet;

use super::cells::is_blank;
use super::columns::Attribute;
use super::words::{has_digit, words};
use crate::formats::table::parse_number;
use crate::formats::{FileKind, kind};
use crate::metrics::names::NamedMetric;
use crate::text::path::has_extension;

const PERSONS: &str = "patient subject participant person pid mrn pat subj pt";
/// After a person: `patient_id`.
const NUMBERS: &str = "id uid no nr num number code";
/// These identify whatever else the heading says.
const IDENTIFIERS: &str = "mrn accession uid uuid guid ssn dob birthdate birthday date surname firstname lastname \
    forename fullname initials address street postcode zip zipcode phone telephone email passport filepath filename url \
    nachname vorname nom prenom prénom apellido apellidos nombre cognome nome naam 姓名 氏名";
/// These identify unless the heading is familiar: `scanner_name` and `path_stage` do not.
const LABELS: &str = "name path file folder dir directory record nhs";
/// Words for what patients, their diseases and their scans are usually grouped by.
const FAMILIAR: &str = "sex gender age race ethnicity ethnic language marital maritalstatus insurance income education \
    country region nationality skin fitzpatrick weight height bmi mass smoker smoking diagnosis disease pathology \
    glaucoma diabetes stage grade severity status type class label category group cohort arm split fold dataset site \
    center centre hospital institution clinic ward department scanner vendor manufacturer device camera model modality \
    protocol sequence contrast field thickness spacing quality eye side laterality year size";
/// Of those, the ones that a question of fairness usually starts with.
const USUALLY_COMPARED: &str = "sex gender age race ethnicity ethnic language skin fitzpatrick site center centre \
    hospital institution scanner vendor manufacturer";
/// What other tools write beside their scores.
const RESULTS: &str = "asd specificity accuracy auc f1 mcc kappa loss error mae mse rmse rvd ravd avd tp fp fn tn fpr fnr \
    inference runtime elapsed latency seconds flops memory uncertainty confidence similarity";
/// Values that name nobody, whatever their column is called.
const PLAIN_VALUES: &str = "yes no true false male female left right other positive negative normal low medium high";
/// Cells that are looked at, spread over the column.
const LOOKED_AT: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnRole {
    /// Names, record or accession numbers, dates and paths. It is never grouped by default, and never shared.
    Identifier,
    /// A score or a run time, which says nothing about the patient. It is not grouped by default.
    Result,
    /// Its heading is that of a usual attribute, such as sex or scanner.
    Familiar,
    Unfamiliar,
}

fn lists(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

/// What follows the word for a person, in a heading that starts with one.
fn after_person(heading: &str) -> impl Iterator<Item = String> {
    let letters = words(heading).concat();
    PERSONS.split(' ').filter_map(move |person| letters.strip_prefix(person).map(String::from))
}

/// `patient`, `Patient ID` and `subject_no`, but not `patient_sex`.
pub fn numbers_patients(heading: &str) -> bool {
    after_person(heading).any(|rest| rest.is_empty() || lists(NUMBERS, &rest))
}

/// `PatientName` and `patient's name`.
pub fn names_patients(heading: &str) -> bool {
    after_person(heading).any(|rest| rest == "name" || rest == "sname")
}

/// `Sex` and `age at scan`, but not a long heading that only mentions one.
pub fn is_usually_compared(heading: &str) -> bool {
    let words = words(heading);
    words.len() <= 3 && words.iter().any(|word| lists(USUALLY_COMPARED, word))
}

/// Whether a text looks like a person's name as DICOM writes it, a record number, a date, an address or a file.
pub fn looks_identifying(text: &str) -> bool {
    let is_dicom_name =
        text.split_once('^').is_some_and(|(family, _)| family.ends_with(char::is_alphabetic) && !has_digit(text));
    let is_file = kind(text) != FileKind::Other || [".dcm", ".zip", ".json"].iter().any(|end| has_extension(text, end));
    let is_labelled = has_digit(text) && words(text).iter().any(|word| lists("mrn accession ssn nhs", word));
    let identifies = |piece: &str| {
        let parts = |separator: char| piece.split(separator).filter(|part| !part.is_empty()).count();
        let digits: Vec<usize> =
            piece.split(|c: char| !c.is_ascii_digit()).map(str::len).filter(|&run| run > 0).collect();
        let is_rooted = piece.contains(":\\") || (piece.len() > 1 && piece.starts_with(['/', '\\']));
        let is_path = is_rooted || (parts('/').max(parts('\\')) > 2 && has_digit(piece));
        let is_date = matches!(digits[..], [4, 1..=2, 1..=2, ..] | [1..=2, 1..=2, 4, ..]);
        let is_code = parse_number(piece).is_none()
            && (digits.iter().any(|&run| run >= 5) || (parts('.') > 4 && has_digit(piece)));
        is_path || is_date || is_code || (piece.contains('@') && piece.contains('.'))
    };
    is_dicom_name || is_file || is_labelled || text.split([' ', ',']).any(identifies)
}

/// A word such as `yes`, or a code of one or two letters.
pub fn is_plain_value(text: &str) -> bool {
    (text.chars().count() <= 2 && text.is_ascii() && !has_digit(text)) || lists(PLAIN_VALUES, &text.to_lowercase())
}

impl ColumnRole {
    pub fn of(column: &Attribute) -> Self {
        let filled: Vec<&str> = column.cells.iter().map(|cell| cell.trim()).filter(|cell| !is_blank(cell)).collect();
        let cells: Vec<&str> = filled.iter().copied().step_by(filled.len().div_ceil(LOOKED_AT).max(1)).collect();
        let most = |test: &dyn Fn(&str) -> bool| 2 * cells.iter().filter(|cell| test(cell)).count() > cells.len();
        let heading = words(&column.name);
        let says = |list: &str| heading.iter().any(|word| lists(list, word));
        let ends_as_number = heading.last().is_some_and(|word| lists("id uid no nr num number", word));
        let is_familiar = says(FAMILIAR);

        let is_numeric = most(&|cell| parse_number(cell).is_some());
        let is_fraction = |cell: &str| parse_number(cell).is_some_and(|number| number.fract() != 0.0);
        let varies = cells.iter().collect::<HashSet<_>>().len() > super::groups::MAX_NUMERIC_CODES;
        let is_long_number = |cell: &str| {
            cell.len() >= 6 && cell.len() == cells[0].len() && cell.bytes().all(|byte| byte.is_ascii_digit())
        };
        let heading_identifies = numbers_patients(&column.name)
            || names_patients(&column.name)
            || says(IDENTIFIERS)
            || (!is_familiar && (says(LABELS) || ends_as_number || heading == ["index"]))
            // `site_id` with a few values is a site, and `hospital_number` with many is a record number.
            || (ends_as_number && varies);
        let cells_identify = most(&looks_identifying) || ((!is_familiar || ends_as_number) && most(&is_long_number));

        let heading_is_result =
            says(RESULTS) || heading == ["time"] || NamedMetric::of_column(&heading.concat()).is_some();
        let looks_like_score =
            varies && cells.iter().all(|cell| parse_number(cell).is_some_and(|n| (0.0..=1.0).contains(&n)));
        if heading_identifies || cells_identify {
            Self::Identifier
        } else if is_numeric
            && !is_familiar
            && ((heading_is_result && (varies || most(&is_fraction))) || looks_like_score)
        {
            Self::Result
        } else if is_familiar && !heading.last().is_some_and(|word| lists("no nr num number", word)) {
            Self::Familiar
        } else {
            Self::Unfamiliar
        }
    }

    pub fn is_grouped_by_default(self) -> bool {
        matches!(self, Self::Familiar | Self::Unfamiliar)
    }
}
