//! TIFF, with the stored numbers kept as they are, as tifffile does.

use std::borrow::Cow;
use std::io::Cursor;

use tiff::decoder::{Decoder, Limits};
use tiff::tags::{ByteOrder, Tag};
use tiff::{ColorType, TiffError};

use super::{Canvas, Picture, Pixel, pack_rgb};
use crate::formats::array::sample::{Number, SampleType};
use crate::formats::volume::mm_per_unit;
use crate::formats::{FormatError, limits};

const WHITE_IS_ZERO: u16 = 0;
const BLACK_IS_ZERO: u16 = 1;
const PALETTE: u16 = 3;
const TRANSPARENCY_MASK: u16 = 4;
const JPEG_COMPRESSIONS: [u16; 2] = [6, 7];

type Tiff<'a> = Decoder<Cursor<&'a [u8]>>;

pub fn decode(bytes: &[u8], canvas: &mut dyn Canvas) -> Result<(), FormatError> {
    let (bytes, is_page) = survey(bytes)?;
    let mut tiff = open(&bytes)?;
    let mut first = None;
    let (mut page, mut interleaved) = (Vec::new(), Vec::new());
    for (index, &wanted) in is_page.iter().enumerate() {
        if index > 0 {
            tiff.next_image()?;
        }
        if !wanted {
            continue;
        }
        let picture = picture(&mut tiff)?;
        let (row_bytes, height) = (picture.row_bytes(), picture.height as usize);
        let shape = (picture.width, picture.height, picture.pixel, picture.palette.clone());
        if first.is_none() {
            let pages = is_page.iter().filter(|&&wanted| wanted).count() as u32;
            let description = tiff.get_tag_ascii_string(Tag::ImageDescription).unwrap_or_default();
            check_page_axis(&description, pages)?;
            canvas.start(Picture { pages, spacing_mm: imagej_spacing_mm(&mut tiff, &description), ..picture })?;
            page = limits::zeroed(row_bytes as u64 * height as u64)?;
        }
        if *first.get_or_insert_with(|| shape.clone()) != shape {
            let cause = "its pages differ in size, type or palette. Save one mask or one volume per file";
            return Err(FormatError::Unsupported(cause.into()));
        }
        let layout = tiff.image_buffer_layout()?;
        if layout.complete_len != page.len() {
            return Err(unsupported("channels that are subsampled or of no stated meaning"));
        }
        tiff.read_image_bytes(&mut page)?;
        if layout.planes == 1 {
            page.chunks_exact(row_bytes).try_for_each(|row| canvas.row(row))?;
            continue;
        }
        let sample_bytes = row_bytes / layout.planes / shape.0 as usize;
        for start in (0..layout.len).step_by(sample_bytes) {
            page.chunks_exact(layout.len).for_each(|plane| interleaved.extend(&plane[start..start + sample_bytes]));
            if interleaved.len() == row_bytes {
                canvas.row(&interleaved)?;
                interleaved.clear();
            }
        }
    }
    Ok(())
}

fn open(bytes: &[u8]) -> Result<Tiff<'_>, FormatError> {
    let mut tiff_limits = Limits::default();
    tiff_limits.intermediate_buffer_size = limits::MAX_BUFFER_BYTES as usize;
    Ok(Decoder::new(Cursor::new(bytes))?.with_limits(tiff_limits))
}

/// Which directories are pages and not thumbnails, and the file with every one-channel page marked as plain grey.
/// The library refuses palettes and inverts white-is-zero pages, and either would lose the labels.
fn survey(bytes: &[u8]) -> Result<(Cow<'_, [u8]>, Vec<bool>), FormatError> {
    let (mut tiff, mut patched, mut is_page) = (open(bytes)?, Cow::Borrowed(bytes), Vec::new());
    loop {
        is_page.push(is_page.is_empty() || number(&mut tiff, Tag::NewSubfileType)?.unwrap_or(0) & 1 == 0);
        if let Some(WHITE_IS_ZERO | PALETTE | TRANSPARENCY_MASK) = number(&mut tiff, Tag::PhotometricInterpretation)? {
            let directory = tiff.ifd_pointer().map_or(0, |pointer| pointer.0 as usize);
            mark_as_grey(patched.to_mut(), directory, tiff.byte_order())
                .ok_or_else(|| FormatError::damaged("a TIFF directory cannot be read"))?;
        }
        if !tiff.more_images() {
            return Ok((patched, is_page));
        }
        limits::checked_size([1, 1, is_page.len() as u64 + 1])?;
        tiff.next_image()?;
    }
}

fn mark_as_grey(bytes: &mut [u8], directory: usize, order: ByteOrder) -> Option<()> {
    let encode = if order == ByteOrder::BigEndian { u16::to_be_bytes } else { u16::to_le_bytes };
    let is_big_tiff = bytes[2..4] == encode(43);
    let (count_bytes, entry_bytes, value_at) = if is_big_tiff { (8, 20, 12) } else { (2, 12, 8) };
    let mut entries = bytes.get_mut(directory + count_bytes..)?.chunks_exact_mut(entry_bytes);
    let entry = entries.find(|entry| entry[..2] == encode(Tag::PhotometricInterpretation.to_u16()))?;
    let short_type = 3;
    entry[2..4].copy_from_slice(&encode(short_type));
    entry[value_at..value_at + 2].copy_from_slice(&encode(BLACK_IS_ZERO));
    Some(())
}

/// The first item of a tag.
fn number(tiff: &mut Tiff, tag: Tag) -> Result<Option<u16>, FormatError> {
    Ok(tiff.find_tag_unsigned_vec::<u16>(tag)?.and_then(|items| items.first().copied()))
}

fn picture(tiff: &mut Tiff) -> Result<Picture, FormatError> {
    let has_alpha = matches!(number(tiff, Tag::ExtraSamples)?, Some(1 | 2));
    let (bits, count, is_colour) = match tiff.colortype()? {
        ColorType::Gray(bits) => (bits, 1, false),
        ColorType::RGB(bits) => (bits, 3, true),
        ColorType::RGBA(bits) => (bits, 4, true),
        ColorType::Multiband { bit_depth, num_samples } => (bit_depth, num_samples, num_samples == 2 && has_alpha),
        other => return Err(unsupported(format!("{other:?} pixels"))),
    };
    let kind = match number(tiff, Tag::SampleFormat)? {
        Some(2) => Number::Signed,
        Some(3) => Number::Float,
        _ => Number::Unsigned,
    };
    let sample = SampleType::new(kind, usize::from(bits / 8), cfg!(target_endian = "big")).filter(|_| bits % 8 == 0);
    let pixel = match sample {
        None if count == 1 && matches!(bits, 1 | 2 | 4) => Pixel::Packed { bits, scale: 1 },
        Some(sample) if is_colour && kind == Number::Unsigned && bits <= 16 => Pixel::channels(sample, count.into()),
        Some(sample) if count <= 1024 => Pixel::Samples { sample, count: count.into() },
        _ => return Err(unsupported(format!("{count} channels of {bits} bits"))),
    };
    let is_indexed = count == 1 && kind == Number::Unsigned && bits <= 16;
    let palette = tiff.find_tag_unsigned_vec::<u16>(Tag::ColorMap)?.filter(|_| is_indexed).map(|map| {
        // All the reds come first, then the greens, then the blues. Some writers scale them to 8 bits, not 16.
        let (length, shift) = (map.len() / 3, if map.iter().any(|&level| level > 255) { 8 } else { 0 });
        (0..length).map(|index| pack_rgb([0, 1, 2].map(|part| (map[part * length + index] >> shift) as u8))).collect()
    });
    let lossy = number(tiff, Tag::Compression)?.is_some_and(|method| JPEG_COMPRESSIONS.contains(&method));
    let (width, height) = tiff.dimensions()?;
    Ok(Picture { palette, lossy, ..Picture::new(width, height, pixel)? })
}

/// Only ImageJ's calibration is believed. Other writers' resolution is a printer's, such as 72 dots an inch.
fn imagej_spacing_mm(tiff: &mut Tiff, description: &str) -> Option<[f64; 3]> {
    let mm_per_unit = mm_per_unit(imagej_value(description, "unit")?)?;
    let [columns, rows] = [Tag::XResolution, Tag::YResolution].map(|tag| match tiff.get_tag(tag) {
        Ok(tiff::decoder::ifd::Value::Rational(pixels, units)) => f64::from(units) / f64::from(pixels),
        _ => 1.0,
    });
    let slices = imagej_value(description, "spacing").and_then(|spacing| spacing.parse().ok()).unwrap_or(1.0);
    let spacing_mm = [columns, rows, slices].map(|step: f64| step.abs() * mm_per_unit);
    spacing_mm.iter().all(|step| step.is_normal()).then_some(spacing_mm)
}

fn imagej_value<'a>(description: &'a str, key: &str) -> Option<&'a str> {
    description.strip_prefix("ImageJ=")?.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix('='))
}

/// ImageJ, OME and tifffile can fold several axes into the pages, and say so only in the description.
fn check_page_axis(description: &str, pages: u32) -> Result<(), FormatError> {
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

fn unsupported(feature: impl std::fmt::Display) -> FormatError {
    FormatError::Unsupported(format!("a TIFF with {feature} cannot be read. Save it as PNG, or as a plain TIFF"))
}

impl From<TiffError> for FormatError {
    fn from(error: TiffError) -> Self {
        match error {
            TiffError::UnsupportedError(feature) => unsupported(format!("this feature ({feature})")),
            TiffError::LimitsExceeded => Self::TooLarge("a part of it is past the size limit. Make it smaller".into()),
            _ => Self::damaged(error),
        }
    }
}
