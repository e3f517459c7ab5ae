//! The core's CSV exports as columns for a DataFrame, so that both always hold the same.

use numpy::IntoPyArray;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyString;
use segfair::internal::text::escape::from_spreadsheet;

/// Each column's name, and an array or a list of texts, with NaN or `None` for an empty cell.
pub type Columns<'py> = Vec<(String, Bound<'py, PyAny>)>;

/// `007` is a code, and would not be the same again as a number.
fn number(cell: &str) -> Option<f64> {
    if cell.is_empty() {
        return Some(f64::NAN);
    }
    let digits = cell.trim_start_matches('-').as_bytes();
    let is_code = matches!(digits, [b'0', b'0'..=b'9', ..]) || (digits.len() > 15 && !digits.contains(&b'.'));
    cell.parse().ok().filter(|value: &f64| value.is_finite() && !is_code)
}

/// The columns in `texts` stay text, even where every cell is a number.
pub fn columns<'py>(py: Python<'py>, csv: &str, texts: &[&str]) -> PyResult<Columns<'py>> {
    let rows: Result<Vec<_>, _> =
        csv::ReaderBuilder::new().has_headers(false).from_reader(csv.as_bytes()).into_records().collect();
    let rows = rows.expect("the core writes rows of one length");
    let Some((header, rows)) = rows.split_first() else { return Ok(Vec::new()) };
    let column = |(index, name): (usize, &str)| {
        py.check_signals()?;
        let cells = || rows.iter().map(|row| from_spreadsheet(&row[index]));
        let numbers: Option<Vec<f64>> = if texts.contains(&name) { None } else { cells().map(number).collect() };
        let values = match numbers {
            Some(numbers) => numbers.into_pyarray(py).into_any(),
            None if name == "synthetic" => {
                Vec::from_iter(cells().map(|cell| cell == "true")).into_pyarray(py).into_any()
            }
            None => Vec::from_iter(cells().map(|cell| (!cell.is_empty()).then(|| PyString::new(py, cell))))
                .into_bound_py_any(py)?,
        };
        Ok((from_spreadsheet(name).into(), values))
    };
    header.iter().enumerate().map(column).collect()
}
