//! What scientific writers put in a TIFF's description.

use crate::formats::FormatError;
use crate::formats::volume::mm_per_unit;

/// ImageJ and tifffile mark a page as white-is-zero only for display, and read its stored numbers back.
pub fn means_stored_numbers(description: &str, software: &str) -> bool {
    ["ImageJ=", "{\"shape\""].iter().any(|start| description.starts_with(start)) || software.starts_with("tifffile")
}

/// Only ImageJ's calibration is believed. Other writers' resolution is a printer's, such as 72 dots an inch.
///
/// `steps` are the width and height of a pixel. Each axis may have a unit of its own.
pub fn imagej_spacing_mm(description: &str, [width, height]: [f64; 2]) -> Option<[f64; 3]> {
    let in_mm = |step: f64, key: &str| {
        let unit = imagej_value(description, key).or_else(|| imagej_value(description, "unit"))?;
        Some(step.abs() * mm_per_unit(unit)?).filter(|step| step.is_normal())
    };
    let depth = imagej_value(description, "spacing").and_then(|spacing| spacing.parse().ok()).unwrap_or(1.0);
    Some([in_mm(width, "unit")?, in_mm(height, "yunit")?, in_mm(depth, "zunit")?])
}

fn imagej_value<'a>(description: &'a str, key: &str) -> Option<&'a str> {
    description.strip_prefix("ImageJ=")?.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix('='))
}

/// ImageJ, OME and tifffile can fold several axes into the pages, and say so only in the description.
pub fn check_page_axis(description: &str, pages: u32) -> Result<(), FormatError> {
    let number_after = |text: &str| text.split(|c: char| !c.is_ascii_digit()).next()?.parse::<u32>().ok();
    let after = |key: &str| number_after(description.split_once(key)?.1);
    let tifffile_shape = description.strip_prefix("{\"shape\": [").unwrap_or_default().split(", ");
    let first_long_axis = tifffile_shape.map_while(number_after).find(|&length| length > 1).filter(|_| pages > 1);
    let stated = ["\nimages=", "\nchannels=", "\nslices=", "\nframes=", " SizeZ=\"", " SizeT=\""].map(after);
    if stated.into_iter().chain([first_long_axis]).flatten().any(|length| length > 1 && length != pages) {
        return Err(FormatError::Unsupported(
            "its pages are not the slices of one volume. Save one volume per TIFF, or save it as .npy".into(),
        ));
    }
    Ok(())
}
