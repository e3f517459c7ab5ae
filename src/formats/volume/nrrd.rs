//! NRRD, with its data attached or in one other file.

use super::text_header::{TextHeader, data_file, parse_numbers, text_voxels};
use super::{GridAxis, ReadData, Request, Volume, mm_per_unit, norm, scaled, slicer, too_many_axes};
use crate::formats::array::sample::{Number, SampleType};
use crate::formats::stream::Stream;
use crate::formats::{FormatError, MaskFile};

pub fn read(bytes: &[u8], read_data: ReadData, request: Request) -> Result<MaskFile, FormatError> {
    let (header, attached) = TextHeader::read(bytes, ':', str::is_empty)?;
    let encoding = header.require("encoding")?.to_lowercase();
    let is_text = matches!(encoding.as_str(), "ascii" | "text" | "txt");
    let volume = volume(&header, sample_type(&header, is_text)?)?;
    // Layers are read as channels only when that is asked for.
    let segments = slicer::segments(&header).filter(|_| volume.extra == 1 || request.axes.is_none());
    let layout = if segments.is_some() { slicer::layout(&volume) } else { volume.layout(request) }?;
    let decode = |stream: Stream| match &segments {
        Some(segments) => slicer::read(&volume, stream, layout, segments),
        None => volume.read(stream, layout).map(MaskFile::from),
    };

    let detached = header.get(&["datafile"]).map(|name| read_data(data_file(name)?)).transpose()?;
    let data = detached.as_deref().unwrap_or(attached);
    let line_skip = header.numbers::<usize>(&["lineskip"])?.first().copied().unwrap_or(0);
    let data = &data[data.split_inclusive(|&byte| byte == b'\n').take(line_skip).map(<[u8]>::len).sum()..];
    let byte_skip = header.numbers::<i64>(&["byteskip"])?.first().copied().unwrap_or(0);
    let mut stream = match encoding.as_str() {
        _ if is_text => {
            let text = data.get(byte_skip.max(0) as usize..).unwrap_or_default();
            return decode(Stream::plain(&text_voxels(text)?));
        }
        "raw" if byte_skip < 0 => volume.tail(data)?,
        "raw" => Stream::plain(data),
        "gzip" | "gz" if byte_skip >= 0 => Stream::zlib_or_gzip(data)?,
        "bzip2" | "bz2" if byte_skip >= 0 => Stream::bzip2(data),
        _ => {
            let cause = format!("its encoding is {encoding:?} with byte skip {byte_skip}. Save it as raw or gzip");
            return Err(FormatError::Unsupported(cause));
        }
    };
    stream.skip(byte_skip.max(0) as u64)?;
    decode(stream)
}

fn sample_type(header: &TextHeader, is_text: bool) -> Result<SampleType, FormatError> {
    let name = header.require("type")?.to_lowercase();
    let integer = if name.starts_with('u') { Number::Unsigned } else { Number::Signed };
    let (number, width) = match name.as_str() {
        _ if is_text => return Ok(SampleType { number: Number::Float, width: 8, ..SampleType::BYTE }),
        "float" => (Number::Float, 4),
        "double" => (Number::Float, 8),
        _ if name.contains("char") || name.contains("int8") => (integer, 1),
        _ if name.contains("short") || name.contains("int16") => (integer, 2),
        _ if name.contains("long") || name.contains("int64") => (integer, 8),
        _ if name.contains("int") => (integer, 4),
        _ => return Err(FormatError::Unsupported(format!("its type is {name:?}. Save it as integers or floats"))),
    };
    let big_endian = width > 1 && header.require("endian")?.eq_ignore_ascii_case("big");
    Ok(SampleType { number, width, big_endian, scale: None })
}

fn volume(header: &TextHeader, sample: SampleType) -> Result<Volume, FormatError> {
    let sizes: Vec<u64> = parse_numbers(header.require("sizes")?)?;
    let space = header.get(&["space"]).unwrap_or("").to_lowercase();
    let to_ras = match space.trim_end_matches("-time") {
        "right-anterior-superior" | "ras" | "rast" => Some([1.0, 1.0, 1.0]),
        "left-anterior-superior" | "las" | "last" => Some([-1.0, 1.0, 1.0]),
        "left-posterior-superior" | "lps" | "lpst" => Some([-1.0, -1.0, 1.0]),
        _ => None,
    };
    let units = |name| {
        header.get(&[name]).unwrap_or("").split('"').skip(1).step_by(2).map(|unit| mm_per_unit(unit).unwrap_or(1.0))
    };
    let space_unit_mm = units("spaceunits").next().unwrap_or(1.0);
    let to_ras_mm = to_ras.unwrap_or([1.0; 3]).map(|sign| sign * space_unit_mm);

    // `none` stands for an axis that is not in space.
    let directions = header.get(&["spacedirections"]).unwrap_or("").replace("none", "()");
    let directions: Vec<Vec<f64>> = directions.split_terminator(')').map(parse_numbers).collect::<Result<_, _>>()?;
    let spacings: Vec<f64> = header.numbers(&["spacings"])?;
    let kinds: Vec<&str> = header.get(&["kinds"]).unwrap_or("").split_whitespace().collect();

    let mut volume = Volume { axes: Vec::new(), origin_mm: None, extra: 1, extra_interleaved: false, sample };
    if sizes.is_empty() || sizes.len() > 16 {
        return Err(FormatError::damaged(format!("it is said to have {} axes", sizes.len())));
    }
    for (index, &length) in sizes.iter().enumerate() {
        let in_space = match (directions.get(index), kinds.get(index)) {
            (Some(direction), _) => !direction.is_empty(),
            (None, kind) => kind.is_none_or(|kind| matches!(*kind, "domain" | "space" | "???" | "none")),
        };
        if in_space && volume.axes.len() < 3 && (volume.extra == 1 || volume.extra_interleaved) {
            let direction = directions.get(index).map(|direction| scaled(direction, to_ras_mm));
            let stated = spacings.get(index).map(|spacing| spacing * units("units").nth(index).unwrap_or(1.0));
            volume.axes.push(GridAxis { length, spacing_mm: direction.map(norm).or(stated), direction });
        } else if length != 1 && (volume.extra != 1 || in_space && volume.axes.len() < 3) {
            return Err(too_many_axes());
        } else if length != 1 {
            (volume.extra, volume.extra_interleaved) = (length, volume.axes.is_empty());
        }
    }
    let origin: Vec<f64> = header.numbers(&["spaceorigin"])?;
    volume.origin_mm = to_ras.map(|_| scaled(&origin, to_ras_mm));
    Ok(volume)
}
