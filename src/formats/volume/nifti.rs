//! NIfTI-1, NIfTI-2 and Analyze 7.5, following `nifti1.h` and `nifti2.h`.

use super::{GridAxis, ReadData, Request, Vector, Volume, label_table, norm, too_many_axes};
use crate::formats::array::sample::{Number, SampleType};
use crate::formats::stream::Stream;
use crate::formats::{Axes, ChannelKind, Channels, FormatError, MaskFile, NamedStructures, limits, stem};
use crate::text::path::file_name;

/// Longer extensions hold something else than the names of labels.
const MAX_EXTENSION_BYTES: u64 = 4 << 20;

/// The steps along the three axes, then the origin.
type Affine = [Vector; 4];

/// Where a header field starts, and the type and width in bytes of its items.
type Field = (usize, Number, usize);

struct Version {
    header_bytes: usize,
    magic_at: usize,
    datatype: Field,
    dim: Field,
    pixdim: Field,
    vox_offset: Field,
    /// The slope, then the intercept.
    scale: Field,
    units: Field,
    /// The qform's code, then the sform's.
    form_codes: Field,
    /// The quaternion's b, c and d, its offsets, and then the sform's three rows.
    forms: Field,
}

const VERSIONS: [Version; 2] = [
    Version {
        header_bytes: 348,
        magic_at: 344,
        datatype: (70, Number::Signed, 2),
        dim: (40, Number::Signed, 2),
        pixdim: (76, Number::Float, 4),
        vox_offset: (108, Number::Float, 4),
        scale: (112, Number::Float, 4),
        units: (123, Number::Unsigned, 1),
        form_codes: (252, Number::Signed, 2),
        forms: (256, Number::Float, 4),
    },
    Version {
        header_bytes: 540,
        magic_at: 4,
        datatype: (12, Number::Signed, 2),
        dim: (16, Number::Signed, 8),
        pixdim: (104, Number::Float, 8),
        vox_offset: (168, Number::Signed, 8),
        scale: (176, Number::Float, 8),
        units: (500, Number::Signed, 4),
        form_codes: (344, Number::Signed, 4),
        forms: (352, Number::Float, 8),
    },
];

struct Header {
    bytes: Vec<u8>,
    version: &'static Version,
    big_endian: bool,
}

pub fn read(path: &str, bytes: &[u8], read_data: ReadData, request: Request) -> Result<MaskFile, FormatError> {
    let mut stream = Stream::maybe_gzip(bytes)?;
    let header = if bytes.len() < 4 { None } else { Header::read(&mut stream)? };
    let header = header.ok_or_else(|| {
        FormatError::unrecognised(path, bytes, "PNG, BMP, TIFF, GIF, JPEG, .npy, .npz, NIfTI, NRRD or MetaImage")
    })?;
    let [sform, qform] = header.forms();
    let volume = header.volume(sform.or(qform))?;
    let rgb = Axes { stack: false, channels: Some(Channels { kind: ChannelKind::Rgb, last: true }) };
    let layout =
        volume.layout(Request { axes: volume.extra_interleaved.then_some(rgb).or(request.axes), ..request })?;
    let data_offset = header.get(header.version.vox_offset, 0) as u64;
    let (mut masks, named_values) = if header.magic() == b"n+" {
        // Four bytes that flag extensions follow the header, even where the offset was left at 0.
        let extension_bytes = data_offset.saturating_sub(header.bytes.len() as u64).max(4);
        let looked_at = extension_bytes.min(MAX_EXTENSION_BYTES);
        let named_values = label_table::named_values(stream.take(looked_at as usize)?);
        stream.skip(extension_bytes - looked_at)?;
        (volume.read(stream, layout)?, named_values)
    } else {
        let extension = if file_name(path).ends_with("HDR") { "IMG" } else { "img" };
        let name = format!("{}.{extension}", stem(path));
        let data = read_data(&name).or_else(|error| read_data(&format!("{name}.gz")).map_err(|_| error))?;
        let mut stream = Stream::maybe_gzip(&data)?;
        stream.skip(data_offset)?;
        (volume.read(stream, layout)?, Vec::new())
    };
    let second_placement = if sform.is_some() { header.volume(qform)?.placement() } else { None };
    masks.iter_mut().for_each(|mask| mask.second_placement = second_placement);
    let is_named = masks.len() == 1 && !named_values.is_empty();
    Ok(MaskFile { named: is_named.then(|| NamedStructures::new(&masks, named_values)).flatten(), ..masks.into() })
}

impl Header {
    /// Nothing if the stream does not start with a header's size.
    fn read(stream: &mut Stream) -> Result<Option<Self>, FormatError> {
        let mut bytes = stream.take(4)?.to_vec();
        for version in &VERSIONS {
            let size = version.header_bytes as u32;
            let big_endian = bytes == size.to_be_bytes();
            if big_endian || bytes == size.to_le_bytes() {
                bytes.extend_from_slice(stream.take(version.header_bytes - 4)?);
                return Ok(Some(Self { bytes, version, big_endian }));
            }
        }
        Ok(None)
    }

    fn get(&self, (start, number, width): Field, index: usize) -> f64 {
        let sample = SampleType { number, width, big_endian: self.big_endian, scale: None };
        sample.decode(&self.bytes[start + index * width..][..width])
    }

    /// `n+` for one file and `ni` for a pair. Analyze has neither.
    fn magic(&self) -> &[u8] {
        &self.bytes[self.version.magic_at..][..2]
    }

    fn is_nifti(&self) -> bool {
        matches!(self.magic(), b"n+" | b"ni")
    }

    fn volume(&self, affine: Option<Affine>) -> Result<Volume, FormatError> {
        let version = self.version;
        let rank = self.get(version.dim, 0);
        if !(1.0..=7.0).contains(&rank) {
            return Err(FormatError::damaged(format!("it is said to have {rank} axes")));
        }
        let lengths: [u64; 7] =
            std::array::from_fn(|axis| if axis < rank as usize { self.get(version.dim, axis + 1) as u64 } else { 1 });
        let (sample, colour_channels) = self.sample_type()?;
        let extras = [&lengths[3..], &[colour_channels]].concat();
        if extras.iter().filter(|&&length| length > 1).count() > 1 {
            return Err(too_many_axes());
        }
        let mm_per_unit = match self.get(version.units, 0) as u32 & 7 {
            1 if self.is_nifti() => 1e3,
            3 if self.is_nifti() => 1e-3,
            _ => 1.0,
        };
        // A script that sets the spacing beside an identity matrix leaves steps of 1 in the affine.
        let is_unscaled = affine.is_some_and(|columns| columns[..3].iter().all(|&step| norm(step) == 1.0));
        let axes = (0..3).map(|axis| {
            let direction = affine.map(|columns| columns[axis]);
            let stated = self.get(version.pixdim, axis + 1).abs();
            // The affine rules where they disagree. Otherwise `pixdim` is the one with less rounding in it.
            let from_affine = (direction.map(norm).filter(|_| !(is_unscaled && stated.is_normal())))
                .filter(|step| step.is_normal() && (stated / step - 1.0).abs() > 1e-4);
            GridAxis { length: lengths[axis], spacing_mm: Some(from_affine.unwrap_or(stated) * mm_per_unit), direction }
        });
        Ok(Volume {
            axes: axes.collect(),
            origin_mm: affine.map(|columns| columns[3].map(|value| value * mm_per_unit)),
            extra: limits::product(&extras),
            extra_interleaved: colour_channels > 1,
            sample,
        })
    }

    /// With the number of colour channels.
    fn sample_type(&self) -> Result<(SampleType, u64), FormatError> {
        let (number, width) = match self.get(self.version.datatype, 0) as i32 {
            128 => return Ok((SampleType::BYTE, 3)),
            2304 => return Ok((SampleType::BYTE, 4)),
            2 => (Number::Unsigned, 1),
            512 => (Number::Unsigned, 2),
            768 => (Number::Unsigned, 4),
            1280 => (Number::Unsigned, 8),
            256 => (Number::Signed, 1),
            4 => (Number::Signed, 2),
            8 => (Number::Signed, 4),
            1024 => (Number::Signed, 8),
            16 => (Number::Float, 4),
            64 => (Number::Float, 8),
            code => {
                let cause = format!("its voxels have NIfTI data type {code}. Save them as integers or floats");
                return Err(FormatError::Unsupported(cause));
            }
        };
        let [slope, intercept] = [0, 1].map(|index| self.get(self.version.scale, index));
        let intercept = if intercept.is_finite() && self.is_nifti() { intercept } else { 0.0 };
        let scale = slope.is_normal().then_some((slope, intercept));
        Ok((SampleType { number, width, big_endian: self.big_endian, scale }, 1))
    }

    /// The sform, which comes first as in nibabel, and the qform.
    fn forms(&self) -> [Option<Affine>; 2] {
        let form = |index| self.get(self.version.forms, index);
        let [has_qform, has_sform] =
            [0, 1].map(|index| self.is_nifti() && self.get(self.version.form_codes, index) > 0.0);
        let sform = has_sform.then(|| std::array::from_fn(|column| [0, 1, 2].map(|row| form(6 + 4 * row + column))));
        let [b, c, d] = [0, 1, 2].map(form);
        // Rounding leaves a half turn's `a` just off zero, which the root would magnify.
        let a = Some(1.0 - b * b - c * c - d * d).filter(|&square| square > 1e-7).map_or(0.0, f64::sqrt);
        let [handedness, x, y, z] = [0, 1, 2, 3].map(|index| self.get(self.version.pixdim, index));
        let z = if handedness < 0.0 { -z.abs() } else { z.abs() };
        let qform = has_qform.then(|| {
            [
                [a * a + b * b - c * c - d * d, 2.0 * (b * c + a * d), 2.0 * (b * d - a * c)].map(|v| v * x.abs()),
                [2.0 * (b * c - a * d), a * a + c * c - b * b - d * d, 2.0 * (c * d + a * b)].map(|v| v * y.abs()),
                [2.0 * (b * d + a * c), 2.0 * (c * d - a * b), a * a + d * d - b * b - c * c].map(|v| v * z),
                [3, 4, 5].map(form),
            ]
        });
        [sform, qform]
    }
}
