//! One value of a mask.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::mask::Values;

/// A grey colour is its number, so that a white image and an RGB image with a white background agree.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Label {
    Number(f32),
    /// `0xRRGGBB`.
    Colour(u32),
}

impl Label {
    pub const ZERO: Self = Self::Number(0.0);
    pub const WHITE: Self = Self::Number(255.0);

    /// `by_colour` reads a palette's colour in place of its index.
    pub fn of(value: f32, values: &Values, by_colour: bool) -> Self {
        match values {
            Values::Colours => Self::colour(value as u32),
            Values::PaletteIndices(palette) if by_colour => {
                Self::colour(palette.get(value as usize).map_or(0, |&rgb| rgb))
            }
            // Adding zero turns -0 into 0.
            _ => Self::Number(value + 0.0),
        }
    }

    pub fn colour(rgb: u32) -> Self {
        if rgb == (rgb & 255) * 0x01_01_01 { Self::Number((rgb & 255) as f32) } else { Self::Colour(rgb) }
    }

    pub fn number(self) -> Option<f32> {
        match self {
            Self::Number(number) => Some(number),
            Self::Colour(_) => None,
        }
    }

    pub fn is_whole_number(self) -> bool {
        self.number().is_some_and(|number| number.fract() == 0.0)
    }

    pub fn is_fraction(self) -> bool {
        self.number().is_some() && !self.is_whole_number()
    }

    pub fn channels(self) -> [f32; 3] {
        match self {
            Self::Number(grey) => [grey; 3],
            Self::Colour(rgb) => [16, 8, 0].map(|shift| (rgb >> shift & 255) as f32),
        }
    }

    pub fn brightness(self) -> f32 {
        let [red, green, blue] = self.channels();
        self.number().unwrap_or(0.299 * red + 0.587 * green + 0.114 * blue)
    }

    /// As JPEG keeps them: brightness whole, and hue only roughly. Half a channel still counts for more than JPEG's ringing.
    pub fn lossy_distance(self, other: Self) -> f32 {
        (self.brightness() - other.brightness()).abs().max(0.38 * self.distance(other))
    }

    /// The largest difference in any channel.
    pub fn distance(self, other: Self) -> f32 {
        self.channels().iter().zip(other.channels()).fold(0.0, |largest, (a, b)| largest.max((a - b).abs()))
    }
}

impl Ord for Label {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => a.total_cmp(b),
            (Self::Colour(a), Self::Colour(b)) => a.cmp(b),
            (Self::Number(_), Self::Colour(_)) => Ordering::Less,
            (Self::Colour(_), Self::Number(_)) => Ordering::Greater,
        }
    }
}

impl PartialOrd for Label {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Label {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Label {}

impl fmt::Display for Label {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => write!(out, "{number}"),
            Self::Colour(rgb) => write!(out, "#{rgb:06x}"),
        }
    }
}

impl FromStr for Label {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let label = match text.trim().strip_prefix('#') {
            Some(hex) => u32::from_str_radix(hex, 16).ok().filter(|_| hex.len() == 6).map(Self::colour),
            None => text
                .trim()
                .parse()
                .ok()
                .filter(|number: &f32| number.is_finite())
                .map(|number| Self::Number(number + 0.0)),
        };
        label.ok_or_else(|| format!("{text:?} is no label. Write a number, or a colour such as #ff0000"))
    }
}
