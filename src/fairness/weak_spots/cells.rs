//! Every group and every intersection of two, as the cells of cross tables.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use crate::fairness::clustered_mean::MIN_PATIENTS;

/// Rows are summed a few at a time into every table, so that they stay in the cache.
const TILE_ROWS: usize = 512;

/// An attribute and one of its groups.
pub type Group = (usize, u8);

/// Two attributes, or one taken twice.
struct Table {
    attributes: [usize; 2],
    first_cell: usize,
}

/// A cell that has enough patients, and leaves enough outside.
pub struct Candidate {
    pub cell: usize,
    /// One, or two of different attributes.
    pub groups: Vec<Group>,
    pub cases: f64,
    pub patients: f64,
    /// Over all patients, the square of how many more of their cases are in the cell than its share would have.
    pub clustering: f64,
}

pub struct Cells {
    /// For each attribute, each row's group. The last of each is for the unknown.
    codes: Vec<Vec<u8>>,
    widths: Vec<usize>,
    tables: Vec<Table>,
    pub count: usize,
}

impl Cells {
    /// Each attribute comes as its number of groups and each row's group.
    pub fn new(attributes: impl Iterator<Item = (usize, Vec<Option<u32>>)>) -> Self {
        let coded = |(count, groups): (usize, Vec<Option<u32>>)| {
            (groups.into_iter().map(|group| group.unwrap_or(count as u32) as u8).collect::<Vec<u8>>(), count + 1)
        };
        let (codes, widths): (Vec<_>, Vec<usize>) = attributes.map(coded).unzip();
        let (mut tables, mut count) = (Vec::new(), 0);
        for first in 0..widths.len() {
            for second in first..widths.len() {
                tables.push(Table { attributes: [first, second], first_cell: count });
                count += widths[first] * widths[second];
            }
        }
        Self { codes, widths, tables, count }
    }

    #[inline(always)]
    fn cells_of(&self, table: &Table, rows: Range<usize>) -> impl Iterator<Item = usize> {
        let [first, second] = table.attributes.map(|attribute| &self.codes[attribute][rows.clone()]);
        let (start, width) = (table.first_cell, self.widths[table.attributes[1]]);
        first.iter().zip(second).map(move |(&a, &b)| start + usize::from(a) * width + usize::from(b))
    }

    pub fn holds(&self, groups: &[Group], row: usize) -> bool {
        groups.iter().all(|&(attribute, group)| self.codes[attribute][row] == group)
    }

    /// Each cell's sum of several sets of values, which have one for each row.
    pub fn sums<const LANES: usize>(&self, values: [&[f32]; LANES], sums: &mut Vec<[f32; LANES]>) {
        sums.clear();
        sums.resize(self.count, [0.0; LANES]);
        let mut tile = Vec::with_capacity(TILE_ROWS);
        for first in (0..values[0].len()).step_by(TILE_ROWS) {
            let rows = first..values[0].len().min(first + TILE_ROWS);
            tile.resize(rows.len(), [0.0; LANES]);
            for (lane, values) in values.iter().enumerate() {
                tile.iter_mut().zip(&values[rows.clone()]).for_each(|(row, &value)| row[lane] = value);
            }
            dispatch!(Level::new(), _ => for table in &self.tables {
                for (cell, row) in self.cells_of(table, rows.clone()).zip(&tile) {
                    let mut sum = sums[cell];
                    sum.iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
                    sums[cell] = sum;
                }
            });
        }
    }

    /// `patients` holds each patient's rows. An intersection that is the whole of one of its groups is left out.
    pub fn candidates(&self, patients: &[Range<usize>]) -> Vec<Candidate> {
        #[derive(Clone, Default)]
        struct Counts {
            cases: f64,
            patients: usize,
            whole_patients: usize,
            squares: f64,
            products: f64,
            of_current_patient: usize,
        }
        let mut all = vec![Counts::default(); self.count];
        for table in &self.tables {
            for rows in patients {
                self.cells_of(table, rows.clone()).for_each(|cell| all[cell].of_current_patient += 1);
                for cell in self.cells_of(table, rows.clone()) {
                    let counts = &mut all[cell];
                    let own = std::mem::take(&mut counts.of_current_patient);
                    counts.cases += own as f64;
                    counts.patients += usize::from(own > 0);
                    counts.whole_patients += usize::from(own == rows.len());
                    counts.squares += own as f64 * own as f64;
                    counts.products += own as f64 * rows.len() as f64;
                }
            }
        }
        let case_count = patients.last().map_or(0, |rows| rows.end) as f64;
        let size_squares: f64 = patients.iter().map(|rows| rows.len() as f64 * rows.len() as f64).sum();
        let alone: Vec<&Table> =
            self.tables.iter().filter(|table| table.attributes[0] == table.attributes[1]).collect();
        let cases_in = |&(attribute, group): &Group| {
            all[alone[attribute].first_cell + usize::from(group) * (self.widths[attribute] + 1)].cases
        };
        let mut candidates = Vec::new();
        for &Table { attributes: [first, second], first_cell } in &self.tables {
            let width = self.widths[second];
            for (a, b) in (0..self.widths[first] - 1).flat_map(|a| (0..width - 1).map(move |b| (a, b))) {
                let (cell, mut groups) = (first_cell + a * width + b, vec![(first, a as u8), (second, b as u8)]);
                groups.dedup();
                let counts = &all[cell];
                let is_new = groups.len() == 1 || groups.iter().all(|group| cases_in(group) > counts.cases);
                if is_new && counts.patients.min(patients.len() - counts.whole_patients) >= MIN_PATIENTS {
                    let share = counts.cases / case_count;
                    let clustering = counts.squares - 2.0 * share * counts.products + share * share * size_squares;
                    candidates.push(Candidate {
                        cell,
                        groups,
                        cases: counts.cases,
                        patients: counts.patients as f64,
                        clustering,
                    });
                }
            }
        }
        candidates
    }
}
