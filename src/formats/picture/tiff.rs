//! TIFF, of one page or of a volume's slices.

use std::borrow::Cow;
use std::io::Cursor;
use std::ops::Range;

use tiff::decoder::{ChunkType, Decoder, Limits};
use tiff::tags::Tag;
use tiff::{ColorType, TiffError};

use super::tiff_description::{check_page_axis, imagej_spacing_mm, means_stored_numbers};
use super::{Canvas, Orientation, Picture, Pixel, fax, pack_rgb, tiff_entries};
use crate::formats::array::sample::{Number, SampleType};
use crate::formats::{FormatError, limits};

const WHITE_IS_ZERO: u16 = 0;
const BLACK_IS_ZERO: u16 = 1;
const PALETTE: u16 = 3;
const TRANSPARENCY_MASK: u16 = 4;
const LOWEST_BIT_FIRST: u16 = 2;
const T4_OPTIONS: u16 = 292;
const JPEG_COMPRESSIONS: [u16; 2] = [6, 7];

type Tiff<'a> = Decoder<Cursor<&'a [u8]>>;

pub fn decode(bytes: &[u8], canvas: &mut dyn Canvas) -> Result<(), FormatError> {
    let (bytes, directories) = survey(bytes)?;
    let mut tiff = open(&bytes)?;
    let [description, software] =
        [Tag::ImageDescription, Tag::Software].map(|tag| tiff.get_tag_ascii_string(tag).unwrap_or_default());
    let mut first = None;
    let (mut page, mut interleaved) = (Vec::new(), Vec::new());
    for (index, directory) in directories.iter().enumerate() {
        if index > 0 {
            tiff.next_image()?;
        }
        if !directory.is_page {
            continue;
        }
        let picture = picture(&mut tiff)?;
        let row_bytes = picture.row_bytes();
        let shape = (picture.width, picture.height, picture.pixel, picture.palette.clone());
        if first.is_none() {
            let pages = directories.iter().filter(|directory| directory.is_page).count() as u32;
            check_page_axis(&description, pages)?;
            let spacing_mm = imagej_spacing_mm(&description, pixel_size(&mut tiff));
            canvas.start(Picture { pages, spacing_mm, ..picture.clone() })?;
            page = limits::zeroed(picture.page_bytes())?;
        }
        if *first.get_or_insert_with(|| shape.clone()) != shape {
            let cause = "its pages differ in size, type or palette. Save one mask or one volume per file";
            return Err(FormatError::Unsupported(cause.into()));
        }
        let layout = tiff.image_buffer_layout()?;
        if layout.complete_len != page.len() {
            return Err(unsupported("channels that are subsampled or of no stated meaning"));
        }
        read_page(&mut tiff, &bytes, &picture, &mut page)?;
        // As Pillow does, deeper pages keep their numbers: those are measurements or labels, and not shades.
        let has_shades = picture.pixel.bits() <= 8 && picture.palette.is_none();
        if directory.white_is_zero && has_shades && !means_stored_numbers(&description, &software) {
            page.iter_mut().for_each(|byte| *byte = !*byte);
        }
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

struct Directory {
    /// It is no thumbnail.
    is_page: bool,
    white_is_zero: bool,
}

/// The file in a form that the library reads as it is stored. The library refuses palettes and inverts every
/// white-is-zero page, so those are marked as plain grey. And it takes each byte's highest bit to come first.
fn survey(bytes: &[u8]) -> Result<(Cow<'_, [u8]>, Vec<Directory>), FormatError> {
    let (mut tiff, mut patched, mut directories) = (open(bytes)?, Cow::Borrowed(bytes), Vec::new());
    let mut reversed_bytes = 0;
    loop {
        let is_page = directories.is_empty() || number(&mut tiff, Tag::NewSubfileType)?.unwrap_or(0) & 1 == 0;
        let photometric = number(&mut tiff, Tag::PhotometricInterpretation)?;
        directories.push(Directory { is_page, white_is_zero: photometric == Some(WHITE_IS_ZERO) });
        if let Some(WHITE_IS_ZERO | PALETTE | TRANSPARENCY_MASK) = photometric {
            let directory = tiff.ifd_pointer().map_or(0, |pointer| pointer.0 as usize);
            tiff_entries::set_short(patched.to_mut(), directory, Tag::PhotometricInterpretation, BLACK_IS_ZERO)
                .ok_or_else(|| FormatError::damaged("a TIFF directory cannot be read"))?;
        }
        if number(&mut tiff, Tag::FillOrder)? == Some(LOWEST_BIT_FIRST) && !is_jpeg(&mut tiff)? {
            for chunk in chunks(&mut tiff, bytes)? {
                reversed_bytes += chunk.len();
                if reversed_bytes > bytes.len() {
                    return Err(FormatError::damaged("its strips overlap"));
                }
                let pairs = patched.to_mut()[chunk.clone()].iter_mut().zip(&bytes[chunk]);
                pairs.for_each(|(byte, stored)| *byte = stored.reverse_bits());
            }
        }
        if !tiff.more_images() {
            return Ok((patched, directories));
        }
        limits::checked_size([1, 1, directories.len() as u64 + 1])?;
        tiff.next_image()?;
    }
}

/// Where in the file the page's strips or tiles lie.
fn chunks(tiff: &mut Tiff, bytes: &[u8]) -> Result<Vec<Range<usize>>, FormatError> {
    let (starts, lengths) = match tiff.get_chunk_type() {
        ChunkType::Strip => (Tag::StripOffsets, Tag::StripByteCounts),
        ChunkType::Tile => (Tag::TileOffsets, Tag::TileByteCounts),
    };
    let range = |(start, length): (u64, u64)| {
        let end = start.checked_add(length).filter(|&end| end <= bytes.len() as u64);
        Ok(start as usize..end.ok_or_else(FormatError::cut_short)? as usize)
    };
    tiff.get_tag_u64_vec(starts)?.into_iter().zip(tiff.get_tag_u64_vec(lengths)?).map(range).collect()
}

/// The library knows only one of the fax compressions, so none is left to it.
fn read_page(tiff: &mut Tiff, bytes: &[u8], picture: &Picture, page: &mut [u8]) -> Result<(), FormatError> {
    let compression = number(tiff, Tag::Compression)?.unwrap_or(1);
    let t4_options = tiff.find_tag_unsigned(Tag::from_u16_exhaustive(T4_OPTIONS))?.unwrap_or(0);
    let Some(settings) = fax::settings(compression, t4_options, tiff.chunk_dimensions()) else {
        return Ok(tiff.read_image_bytes(page)?);
    };
    if picture.pixel.bits() != 1 {
        return Err(unsupported("fax compression of several bits to the pixel"));
    }
    let chunks: Vec<&[u8]> = chunks(tiff, bytes)?.into_iter().map(|chunk| &bytes[chunk]).collect();
    fax::decode(&chunks, &settings, picture, page)
}

fn is_jpeg(tiff: &mut Tiff) -> Result<bool, FormatError> {
    Ok(number(tiff, Tag::Compression)?.is_some_and(|method| JPEG_COMPRESSIONS.contains(&method)))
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
    let (lossy, orientation) = (is_jpeg(tiff)?, Orientation::of_code(number(tiff, Tag::Orientation)?));
    let (width, height) = tiff.dimensions()?;
    Ok(Picture { palette, lossy, orientation, ..Picture::new(width, height, pixel)? })
}

/// The width and height of a pixel, in the file's own unit.
fn pixel_size(tiff: &mut Tiff) -> [f64; 2] {
    [Tag::XResolution, Tag::YResolution].map(|tag| match tiff.get_tag(tag) {
        Ok(tiff::decoder::ifd::Value::Rational(pixels, units)) => f64::from(units) / f64::from(pixels),
        _ => 1.0,
    })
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
