//! Clouds as text: one point a line, as row, column and z.

use std::fmt::Write;

use super::{OutlineError, Point};

pub fn write_xyz(cloud: &[Point]) -> String {
    let mut text = String::with_capacity(28 * cloud.len());
    for [row, column, z] in cloud {
        writeln!(text, "{row} {column} {z}").expect("a string takes any text");
    }
    text
}

/// Numbers are parted by spaces, tabs or commas. Blank lines and lines that start with `#` are passed over.
pub fn read_xyz(bytes: &[u8]) -> Result<Vec<Point>, OutlineError> {
    let text = String::from_utf8_lossy(bytes);
    let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim).zip(1..);
    let read_point = |line: &str| {
        let fields = line.split([' ', '\t', ',']).filter(|field| !field.is_empty());
        let numbers = fields.map(|field| field.parse().ok().filter(|number: &f32| number.is_finite()));
        Point::try_from(numbers.collect::<Option<Vec<_>>>()?).ok()
    };
    let cloud: Vec<_> = lines
        .filter(|(line, _)| !line.is_empty() && !line.starts_with('#'))
        .map(|(line, number)| read_point(line).ok_or(OutlineError::BadLine(number)))
        .collect::<Result<_, _>>()?;
    if cloud.is_empty() { Err(OutlineError::NoPoints) } else { Ok(cloud) }
}
