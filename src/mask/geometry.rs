//! The size of a grid, and where it lies.

use serde::{Deserialize, Serialize};

/// Columns, rows and slices. A 2-D mask has one slice.
pub type Size = [u32; 3];

/// In one mask, so that an index fits 32 bits.
pub const MAX_VOXELS: u64 = 1 << 30;

/// The number of voxels in a grid.
pub fn voxel_count(size: Size) -> u64 {
    size.iter().map(|&side| u64::from(side)).product()
}

/// Where a grid lies in the scanner's space, with x to the right, y to the front and z to the head (RAS).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct Placement {
    /// The centre of the first voxel.
    pub origin_mm: [f64; 3],
    /// The unit vectors along which columns, rows and slices advance.
    pub directions: [[f64; 3]; 3],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Geometry {
    pub size: Size,
    /// Between columns, rows and slices.
    pub spacing_mm: Option<[f64; 3]>,
    pub placement: Option<Placement>,
    /// A NIfTI file's qform, where it has an sform too.
    pub second_placement: Option<Placement>,
    /// It is from a volume file, which says which axis is x. An array or a picture does not.
    pub has_header: bool,
}

/// Columns by rows, and slices if there are several.
pub fn size_text([columns, rows, slices]: Size) -> String {
    if slices == 1 { format!("{columns} × {rows}") } else { format!("{columns} × {rows} × {slices}") }
}

pub fn spacing_text(spacing_mm: [f64; 3], size: Size) -> String {
    let sides = spacing_mm[..if size[2] == 1 { 2 } else { 3 }].iter().map(|mm| ((mm * 1e4).round() / 1e4).to_string());
    format!("{} mm", sides.collect::<Vec<_>>().join(" × "))
}
