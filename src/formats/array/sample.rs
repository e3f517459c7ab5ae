//! The number types that files store.

use crate::formats::FormatError;
use crate::mask::RunWriter;

/// Every whole number up to this is exact in a run's `f32`.
const MAX_EXACT: f64 = (1 << 24) as f64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Unsigned,
    Signed,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SampleType {
    pub number: Number,
    /// In bytes: 1, 2, 4 or 8.
    pub width: usize,
    pub big_endian: bool,
    /// A slope and an intercept that turn stored numbers into values.
    pub scale: Option<(f64, f64)>,
}

impl SampleType {
    pub const BYTE: Self = Self { number: Number::Unsigned, width: 1, big_endian: false, scale: None };

    pub fn new(number: Number, width: usize, big_endian: bool) -> Option<Self> {
        let exists = matches!(width, 2 | 4 | 8) || width == 1 && number != Number::Float;
        exists.then_some(Self { number, width, big_endian, scale: None })
    }

    /// The value of `width` bytes.
    #[inline]
    pub fn decode(&self, bytes: &[u8]) -> f64 {
        let bits = match *bytes {
            [a] => u64::from(a),
            [a, b] => u64::from(u16::from_le_bytes([a, b])),
            [a, b, c, d] => u64::from(u32::from_le_bytes([a, b, c, d])),
            _ => bytes.first_chunk().map_or(0, |&bytes| u64::from_le_bytes(bytes)),
        };
        let unused_bits = 64 - 8 * bytes.len();
        let bits = if self.big_endian { bits.swap_bytes() >> unused_bits } else { bits };
        let stored = match (self.number, bytes.len()) {
            (Number::Unsigned, _) => bits as f64,
            (Number::Signed, _) => ((bits << unused_bits) as i64 >> unused_bits) as f64,
            (Number::Float, 2) => half::f16::from_bits(bits as u16).to_f64(),
            (Number::Float, 4) => f64::from(f32::from_bits(bits as u32)),
            (Number::Float, _) => f64::from_bits(bits),
        };
        self.scale.map_or(stored, |(slope, intercept)| stored * slope + intercept)
    }

    /// Appends whole samples.
    pub fn push(&self, bytes: &[u8], runs: &mut RunWriter) -> Result<(), FormatError> {
        let mut unfit = None;
        let mut narrow = |sample: &[u8]| {
            let value = self.decode(sample);
            if value.is_nan() || value.abs() > MAX_EXACT {
                unfit = Some(value);
            }
            // Adding zero turns -0 into 0.
            value as f32 + 0.0
        };
        match self.width {
            1 => runs.push_samples::<1>(bytes, |sample| narrow(&sample)),
            2 => runs.push_samples::<2>(bytes, |sample| narrow(&sample)),
            4 => runs.push_samples::<4>(bytes, |sample| narrow(&sample)),
            _ => runs.push_samples::<8>(bytes, |sample| narrow(&sample)),
        }
        match unfit {
            Some(value) => Err(unfit_value(value)),
            None => crate::formats::limits::check_runs(runs.runs().len()),
        }
    }
}

pub fn unfit_value(value: f64) -> FormatError {
    FormatError::Unsupported(if value.is_finite() {
        format!("it holds the value {value:e}, and labels end at {MAX_EXACT}. Number the labels from 1")
    } else {
        format!("it holds the value {value}, which is no label. Replace it, with 0 if it means background")
    })
}
