//! Which of the study's methods, cases and structures each score is of, and what the tables say about each case.

use std::collections::{HashMap, HashSet};

use super::naming::{PooledName, TableNames};
use crate::cases::cells::{agree, is_blank};
use crate::cases::roles::{ColumnRole, numbers_patients};
use crate::cases::{Attribute, site_column};
use crate::problem::{Problem, Remedy};
use crate::study::first_seen::FirstSeen;
use crate::study::sheet::{ScoreKey, Sheet};
use crate::text::listed;

/// Methods times cases times structures.
const MAX_SCORES: u64 = 4_000_000;

pub(super) struct Site {
    pub name: String,
    /// The name is from a `site` column.
    pub is_stated: bool,
    /// The paths of its tables.
    pub tables: Vec<String>,
}

pub(super) struct PlacedCase {
    /// Indexes the sites.
    pub site: usize,
    /// As its tables have it.
    pub id: String,
}

/// For each of a sheet's own methods, cases and structures, the study's.
struct SheetPlaces {
    methods: Vec<usize>,
    cases: Vec<usize>,
    structures: Vec<usize>,
}

pub(super) struct Placing {
    pub methods: Vec<String>,
    pub cases: Vec<PlacedCase>,
    pub structures: Vec<String>,
    pub sites: Vec<Site>,
    /// Some id stands for a case at each of several sites.
    pub ids_repeat: bool,
    sheets: Vec<SheetPlaces>,
}

impl Placing {
    /// `site_numbers` is equal for sheets of the same cases.
    pub fn new<'a>(sheets: &[Sheet], tables: &'a [TableNames], site_numbers: &[usize]) -> Result<Self, Problem> {
        let (mut methods, mut structures) = (FirstSeen::new(), FirstSeen::new());
        let (mut sites, mut cases) = (FirstSeen::<String, Site>::new(), FirstSeen::new());
        let mut stated: HashMap<(usize, &str), &PooledName> = HashMap::new();
        let by_own = |names: &'a TableNames| -> HashMap<&'a str, &'a PooledName> {
            names.sites.iter().map(|site| (site.own.as_str(), site)).collect()
        };
        for ((sheet, names), &number) in sheets.iter().zip(tables).zip(site_numbers) {
            let named = by_own(names);
            let with_site = sheet.cases.iter().filter(|case| !case.site.is_empty());
            stated.extend(with_site.map(|case| ((number, case.id.as_str()), named[case.site.as_str()])));
        }
        let mut places = Vec::new();
        for ((sheet, names), &number) in sheets.iter().zip(tables).zip(site_numbers) {
            let own_sites = by_own(names);
            let mut own_cases = Vec::with_capacity(sheet.cases.len());
            for case in &sheet.cases {
                let own = own_sites[case.site.as_str()];
                // One method's table may have a `site` column that another's, of the same cases, lacks.
                let borrowed =
                    stated.get(&(number, case.id.as_str())).filter(|_| own.own.is_empty() && own.name == own.usual);
                let named = borrowed.copied().unwrap_or(own);
                let site = sites.number(named.name.to_lowercase(), || Site {
                    name: named.name.clone(),
                    is_stated: !named.own.is_empty(),
                    tables: Vec::new(),
                });
                if sites.items[site].tables.last() != Some(&sheet.path) {
                    sites.items[site].tables.push(sheet.path.clone());
                }
                own_cases.push(cases.number((site, &case.id), || PlacedCase { site, id: case.id.clone() }));
            }
            let numbers = |all: &mut FirstSeen<String>, own: &[PooledName]| {
                own.iter().map(|named| all.number(named.name.clone(), || named.name.clone())).collect()
            };
            places.push(SheetPlaces {
                methods: numbers(&mut methods, &names.methods),
                cases: own_cases,
                structures: numbers(&mut structures, &names.structures),
            });
        }
        let (methods, cases, structures) = (methods.items, cases.items, structures.items);
        let shape = [methods.len(), cases.len(), structures.len()];
        match shape.iter().fold(1, |product: u64, &count| product.saturating_mul(count as u64)) {
            0 => return Err(Problem::new("the tables hold no scores. Give one with a row for each case")),
            1..=MAX_SCORES => {}
            _ => {
                let [methods, cases, structures] = shape;
                return Err(Problem::new(format!(
                    "{methods} methods, {cases} cases and {structures} structures are past the limit of {MAX_SCORES} \
                     scores. Pool fewer at a time"
                )));
            }
        }
        let ids_repeat = cases.iter().map(|case| &case.id).collect::<HashSet<_>>().len() < cases.len();
        Ok(Self { methods, cases, structures, sites: sites.items, ids_repeat, sheets: places })
    }

    /// The study's method, case and structure.
    pub fn place(&self, sheet: usize, key: ScoreKey) -> [usize; 3] {
        let places = &self.sheets[sheet];
        [
            places.methods[key.method as usize],
            places.cases[key.case as usize],
            places.structures[key.structure as usize],
        ]
    }

    /// With the site in front where ids repeat.
    pub fn case_ids(&self) -> Vec<String> {
        let id = |case: &PlacedCase| match self.ids_repeat {
            true => format!("{}/{}", self.sites[case.site].name, case.id),
            false => case.id.clone(),
        };
        self.cases.iter().map(id).collect()
    }

    /// The sheets' attributes as one set of columns.
    pub fn attributes(&self, sheets: &[Sheet], notes: &mut Vec<String>) -> Result<Vec<Attribute>, Problem> {
        let mut attributes: Vec<Attribute> = Vec::new();
        let mut results: Vec<String> = Vec::new();
        for (sheet, places) in sheets.iter().zip(&self.sheets) {
            let own_site = site_column(sheet.attributes.iter().map(|column| &column.name));
            let own_patient = sheet.attributes.iter().position(|column| numbers_patients(&column.name));
            let known = attributes.len();
            for (index, column) in sheet.attributes.iter().enumerate() {
                let is_in_sheet = |name: &str| sheet.attributes.iter().any(|own| own.name.eq_ignore_ascii_case(name));
                // Each site has its own heading for the patient.
                let is_patient = |other: &Attribute| {
                    own_patient == Some(index)
                        && numbers_patients(&other.name)
                        && !is_in_sheet(&other.name)
                        && places.cases.iter().all(|&case| other.cells[case].is_empty())
                };
                let same_name = |other: &Attribute| other.name.to_lowercase() == column.name.to_lowercase();
                let earlier = &attributes[..known];
                let target = earlier.iter().position(same_name).or_else(|| earlier.iter().position(is_patient));
                let target = target.unwrap_or_else(|| {
                    attributes
                        .push(Attribute { name: column.name.clone(), cells: vec![String::new(); self.cases.len()] });
                    attributes.len() - 1
                });
                for (cell, &case) in column.cells.iter().zip(&places.cases) {
                    let is_site = own_site == Some(index) && !is_blank(cell);
                    let cell = if is_site { &self.sites[self.cases[case].site].name } else { cell };
                    let held = &mut attributes[target].cells[case];
                    if agree(held, cell) {
                        if !cell.is_empty() && is_blank(held) {
                            held.clone_from(cell);
                        }
                    } else if ColumnRole::of(column) == ColumnRole::Result {
                        results.push(attributes[target].name.clone());
                        break;
                    } else {
                        let (id, name) = (&self.cases[case].id, &column.name);
                        let cause =
                            format!("case {id:?} has {name} {cell:?} here and {held:?} elsewhere. Correct one of them");
                        return Err(Problem::new(cause).in_file(&sheet.path).with_remedy(Remedy::Sites));
                    }
                }
            }
        }
        attributes.retain(|column| !results.contains(&column.name));
        results.sort();
        results.dedup();
        if !results.is_empty() {
            notes.push(format!(
                "Not read, since they are results that differ between the methods: {}.",
                listed(results)
            ));
        }
        Ok(attributes)
    }
}
