//! Checking published tables.

use tsify::Ts;
use wasm_bindgen::prelude::*;

use super::convert::{Thrown, all_from_js, all_to_js, from_js, to_js};
use crate::check::{self, CheckReport, CohortMeans, GroupSizes, PrintedTable};

/// Finds the tables in a file's bytes, or in pasted text as UTF-8, and proposes a role for each column.
#[wasm_bindgen(js_name = readPrintedTables)]
pub fn read_printed_tables(bytes: &[u8]) -> Thrown<Vec<Ts<PrintedTable>>> {
    all_to_js(check::read_tables(bytes)?)
}

/// Says which numbers of the tables can be reconciled with each other, and with a scored cohort if one is given.
#[wasm_bindgen(js_name = checkPrintedTables)]
pub fn check_printed_tables(
    tables: Vec<Ts<PrintedTable>>,
    sizes: Vec<Ts<GroupSizes>>,
    cohort: Option<Ts<CohortMeans>>,
) -> Thrown<Ts<CheckReport>> {
    let (tables, sizes) = (all_from_js(&tables)?, all_from_js(&sizes)?);
    let cohort = cohort.map(|cohort| from_js(&cohort)).transpose()?;
    to_js(&check::check_tables(&tables, &sizes, cohort.as_ref())?)
}

/// The figures of the four tables in FairDiff's supplement, as Markdown with their citation.
#[wasm_bindgen(js_name = examplePrintedTables)]
pub fn example_printed_tables() -> String {
    check::EXAMPLE.into()
}

/// A longer input is refused, so there is no need to read more of a file than this and one byte.
#[wasm_bindgen(js_name = maxPrintedBytes)]
pub fn max_printed_bytes() -> usize {
    check::MAX_INPUT_BYTES
}
