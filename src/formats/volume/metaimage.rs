//! ITK's MetaImage: `.mha`, or `.mhd` with its data in one other file.

use super::text_header::{TextHeader, data_file, parse_numbers, text_voxels};
use super::{GridAxis, ReadData, Request, Volume, scaled, too_many_axes};
use crate::formats::FormatError;
use crate::formats::array::sample::{Number, SampleType};
use crate::formats::stream::Stream;
use crate::mask::Mask;

/// ITK's space has x to the left and y to the back.
const LPS_TO_RAS: [f64; 3] = [-1.0, -1.0, 1.0];

/// The format has no signature, but every header has this field near its start.
pub fn recognises(bytes: &[u8]) -> bool {
    let mut text = bytes.split(|&byte| byte == b'\n' || byte == 0).take(10);
    bytes.first().is_some_and(u8::is_ascii_alphabetic) && text.any(|line| line.trim_ascii_start().starts_with(b"NDims"))
}

pub fn read(bytes: &[u8], read_data: ReadData, request: Request) -> Result<Vec<Mask>, FormatError> {
    let (header, attached) = TextHeader::read(bytes, '=', |line| line.starts_with("ElementDataFile"))?;
    let flag = |names: &[&str]| header.get(names).map(|value| value.starts_with(['T', 't', '1']));
    let is_text = flag(&["binarydata"]) == Some(false);
    let big_endian = flag(&["binarydatabyteordermsb", "elementbyteordermsb"]) == Some(true) && !is_text;
    let (number, width) = if is_text { (Number::Float, 8) } else { element_type(header.require("elementtype")?)? };
    let volume = volume(&header, SampleType { number, width, big_endian, scale: None })?;
    let layout = volume.layout(request)?;

    let name = header.require("elementdatafile")?;
    let detached = if name.eq_ignore_ascii_case("local") { None } else { Some(read_data(data_file(name)?)?) };
    let data = detached.as_deref().unwrap_or(attached);
    let skip = header.numbers::<i64>(&["headersize"])?.first().copied().unwrap_or(0);
    let start = usize::try_from(skip.max(0)).ok();
    let data = start.and_then(|start| data.get(start..)).ok_or_else(FormatError::cut_short)?;
    if is_text {
        volume.read(Stream::plain(&text_voxels(data)?), layout)
    } else if flag(&["compresseddata"]) == Some(true) {
        volume.read(Stream::zlib_or_gzip(data)?, layout)
    } else {
        volume.read(if skip < 0 { volume.tail(data)? } else { Stream::plain(data) }, layout)
    }
}

fn element_type(name: &str) -> Result<(Number, usize), FormatError> {
    let bare = name.trim_start_matches("MET_").trim_end_matches("_ARRAY");
    let integer = if bare.starts_with('U') { Number::Unsigned } else { Number::Signed };
    Ok(match bare.trim_start_matches('U') {
        "CHAR" => (integer, 1),
        "SHORT" => (integer, 2),
        "INT" | "LONG" => (integer, 4),
        "LONG_LONG" => (integer, 8),
        "FLOAT" => (Number::Float, 4),
        "DOUBLE" => (Number::Float, 8),
        _ => return Err(FormatError::Unsupported(format!("its type is {name:?}. Save it as integers or floats"))),
    })
}

fn volume(header: &TextHeader, sample: SampleType) -> Result<Volume, FormatError> {
    let sizes: Vec<u64> = parse_numbers(header.require("dimsize")?)?;
    let rank = sizes.len();
    if rank == 0 || header.numbers::<usize>(&["ndims"])? != [rank] {
        return Err(FormatError::damaged("its NDims and DimSize disagree"));
    }
    let channels = header.numbers::<u64>(&["elementnumberofchannels"])?.first().copied().unwrap_or(1);
    let time_points = sizes.get(3).copied().unwrap_or(1);
    if rank > 4 || channels != 1 && time_points != 1 {
        return Err(too_many_axes());
    }
    let spacings: Vec<f64> = header.numbers(&["elementspacing", "elementsize"])?;
    let origin: Vec<f64> = header.numbers(&["offset", "position", "origin"])?;
    let matrix: Vec<f64> = header.numbers(&["transformmatrix", "rotation", "orientation"])?;
    let axes = sizes.iter().take(3).enumerate().map(|(axis, &length)| {
        let unrotated = [0, 1, 2].map(|index| f64::from(u8::from(index == axis)));
        let direction = matrix.chunks_exact(rank).nth(axis).unwrap_or(&unrotated);
        GridAxis { length, spacing_mm: spacings.get(axis).copied(), direction: Some(scaled(direction, LPS_TO_RAS)) }
    });
    Ok(Volume {
        axes: axes.collect(),
        origin_mm: (!origin.is_empty() || !matrix.is_empty()).then(|| scaled(&origin, LPS_TO_RAS)),
        extra: channels.saturating_mul(time_points),
        extra_interleaved: channels != 1,
        sample,
    })
}
