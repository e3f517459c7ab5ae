//! NumPy's `.npy`, as `numpy.lib.format` describes it. Nothing is ever unpickled.

use ndarray::{ArrayD, IxDyn, NdFloat, ShapeBuilder};

use super::axes::Axes;
use super::layout::Layout;
use super::runs::reverse_axes;
use super::sample::{Number, SampleType};
use crate::formats::error::join;
use crate::formats::stream::{Stream, too_long};
use crate::formats::{FormatError, Image, limits};
use crate::mask::Mask;

pub const MAGIC: &[u8] = b"\x93NUMPY";

const MAX_HEADER_BYTES: usize = 1 << 16;

pub(super) struct Header {
    /// Such as `<f8`. Empty for an array of records.
    dtype: String,
    fortran_order: bool,
    pub shape: Vec<u64>,
}

impl Header {
    pub fn read(stream: &mut Stream) -> Result<Self, FormatError> {
        let unreadable = || FormatError::damaged("its NumPy header cannot be read");
        let length_bytes = match stream.take(8)?.strip_prefix(MAGIC) {
            Some([1, _]) => 2,
            Some([2 | 3, _]) => 4,
            _ => return Err(unreadable()),
        };
        let length = SampleType::BYTE.decode(stream.take(length_bytes)?) as usize;
        if length > MAX_HEADER_BYTES {
            return Err(unreadable());
        }
        Self::parse(&String::from_utf8_lossy(stream.take(length)?)).ok_or_else(unreadable)
    }

    /// From a Python literal such as `{'descr': '<f8', 'fortran_order': False, 'shape': (2, 3), }`.
    fn parse(text: &str) -> Option<Self> {
        let text = text.replace('"', "'");
        let after = |key: &str| Some(text.split_once(key)?.1.trim_start().strip_prefix(':')?.trim_start());
        let dtype = after("'descr'")?.strip_prefix('\'').and_then(|rest| rest.split('\'').next()).unwrap_or("");
        let sides = after("'shape'")?.strip_prefix('(')?.split_once(')')?.0.split(',');
        // Python 2 wrote long integers with an L.
        let sides = sides.map(|side| side.trim().trim_end_matches('L')).filter(|side| !side.is_empty());
        let shape: Vec<u64> = sides.map(|side| side.parse().ok()).collect::<Option<_>>()?;
        let fortran_order = after("'fortran_order'")?.starts_with("True");
        (shape.len() <= 64).then(|| Self { dtype: dtype.into(), fortran_order, shape })
    }

    /// The type's letter and size, and whether it is big-endian.
    fn dtype_parts(&self) -> Option<(&str, usize, bool)> {
        let (letter, size) = self.dtype.trim_start_matches(['<', '>', '|', '=']).split_at_checked(1)?;
        Some((letter, size.parse().ok()?, self.dtype.starts_with('>')))
    }

    pub fn sample_type(&self) -> Result<SampleType, FormatError> {
        let sample = self.dtype_parts().and_then(|(letter, width, big_endian)| match letter {
            "b" | "u" => SampleType::new(Number::Unsigned, width, big_endian),
            "i" => SampleType::new(Number::Signed, width, big_endian),
            "f" => SampleType::new(Number::Float, width, big_endian),
            _ => None,
        });
        sample.ok_or_else(|| {
            let held = match self.dtype.as_str() {
                "" => "records".into(),
                "|O" => "Python objects, which are never unpickled".into(),
                dtype => format!("values of type {dtype:?}"),
            };
            FormatError::Unsupported(format!("the array holds {held}. Save an array of plain numbers"))
        })
    }
}

pub fn read_masks(mut stream: Stream, axes: Option<Axes>) -> Result<Vec<Mask>, FormatError> {
    let header = Header::read(&mut stream)?;
    let sample = header.sample_type()?;
    let layout = Layout::of_array(&header.shape, axes)?;
    let masks = if header.fortran_order {
        let runs = super::read_runs(&mut stream, sample, limits::product(&header.shape), layout.max_runs)?;
        let last_long_axis = header.shape.iter().rposition(|&side| side > 1).unwrap_or(0);
        super::arrange(reverse_axes(&runs, &header.shape[..=last_long_axis])?, layout)?
    } else {
        super::read(&mut stream, sample, layout)?
    };
    // Calling `numpy.save` again on an open file appends an array, which would be dropped unseen.
    if stream.finish()? > 0 { Err(too_long()) } else { Ok(masks) }
}

/// Reads an `.npy`, or an `.npz` of one array, of any number type as `f32` or `f64`, in C order.
pub fn read_array<T: NdFloat>(bytes: &[u8]) -> Result<ArrayD<T>, FormatError> {
    if bytes.starts_with(b"PK") {
        super::npz::read_only_array(bytes)
    } else if bytes.starts_with(MAGIC) {
        read_dense(Stream::plain(bytes))
    } else {
        Err(FormatError::unrecognised("", bytes, ".npy, with numpy.save"))
    }
}

pub(super) fn read_dense<T: NdFloat>(mut stream: Stream) -> Result<ArrayD<T>, FormatError> {
    let header = Header::read(&mut stream)?;
    let (sample, count) = (header.sample_type()?, limits::product(&header.shape));
    let mut values = limits::buffer(count)?;
    stream.for_each(count, sample.width, &mut |bytes| {
        values.extend(bytes.chunks_exact(sample.width).map(|bytes| T::from(sample.decode(bytes)).unwrap_or(T::nan())));
        Ok(())
    })?;
    if stream.finish()? > 0 {
        return Err(too_long());
    }
    let shape: Vec<usize> = header.shape.iter().map(|&side| side as usize).collect();
    let array = ArrayD::from_shape_vec(IxDyn(&shape).set_f(header.fortran_order), values);
    let array = array.map_err(FormatError::damaged)?;
    Ok(if header.fortran_order { array.as_standard_layout().into_owned() } else { array })
}

/// Reads a photograph with values from 0 to 255, or fractions from 0 to 1, and any channels first or last.
pub fn read_image(stream: Stream) -> Result<Image, FormatError> {
    let mut array = read_dense::<f32>(stream)?.squeeze();
    if matches!(array.shape(), [3, _, columns] if *columns > 4) {
        array = array.permuted_axes(IxDyn(&[1, 2, 0]));
    }
    let shape: Vec<u64> = array.shape().iter().map(|&side| side as u64).collect();
    let ([rows, columns] | [rows, columns, 3]) = shape[..] else {
        let shape = join(&shape, " x ");
        return Err(FormatError::Unsupported(format!(
            "an array of shape ({shape}) is no image. Save a grey or RGB one"
        )));
    };
    let [width, height, _] = limits::checked_size([columns, rows, 1])?;
    if let Some(value) = array.iter().find(|value| !(-0.5..255.5).contains(*value)) {
        return Err(FormatError::Unsupported(format!("the image holds {value}. Save values from 0 to 255")));
    }
    let scale = if array.iter().all(|&value| value <= 1.0) { 255.0 } else { 1.0 };
    let pixels = array.iter().map(|value| (value * scale + 0.5) as u8).collect();
    Ok(Image { width, height, channels: if shape.len() == 2 { 1 } else { 3 }, pixels })
}

pub(super) enum Scalar {
    Number(f64),
    Text(String),
}

/// The value of an array of one number or one short string.
pub(super) fn read_scalar(mut stream: Stream) -> Result<Option<Scalar>, FormatError> {
    let header = Header::read(&mut stream)?;
    let scalar = match (header.sample_type(), header.dtype_parts()) {
        _ if limits::product(&header.shape) != 1 => return Ok(None),
        (Ok(sample), _) => Scalar::Number(sample.decode(stream.take(sample.width)?)),
        (_, Some(("S", length @ ..=1024, _))) => Scalar::Text(String::from_utf8_lossy(stream.take(length)?).into()),
        (_, Some(("U", length @ ..=1024, big_endian))) => {
            let code = if big_endian { u32::from_be_bytes } else { u32::from_le_bytes };
            let (codes, _) = stream.take(4 * length)?.as_chunks();
            Scalar::Text(codes.iter().filter_map(|&bytes| char::from_u32(code(bytes))).collect())
        }
        _ => return Ok(None),
    };
    stream.finish()?;
    Ok(Some(scalar))
}
