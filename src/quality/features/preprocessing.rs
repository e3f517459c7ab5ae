//! An image to the input of a network, as each network's usual script prepares it.
//!
//! Pillow's and OpenCV's rounding is followed too: on smooth fundus photographs, rounding otherwise moves
//! ResNet-50's features to a cosine of 0.995.

use serde::{Deserialize, Serialize};

use crate::formats::Image;

/// The fractional bits of resizing weights: OpenCV's, and Pillow's, which also serve for PyTorch's floats.
const OPENCV_BITS: u32 = 11;
const FINE_BITS: u32 = 22;
const IMAGENET_MEAN: [f32; 3] = [0.485, 0.456, 0.406];
const IMAGENET_SD: [f32; 3] = [0.229, 0.224, 0.225];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Preprocessing {
    /// FairDiff's ResNet-50: 512 x 512, bilinear, from -1 to 1
    Fairdiff,
    /// FID Inception, as pytorch-fid: 299 x 299, bilinear, from -1 to 1
    Fid,
    /// As torchvision: shorter side 256, the central 224 x 224, ImageNet's mean and SD
    Imagenet,
}

impl Preprocessing {
    pub const ALL: [Self; 3] = [Self::Fairdiff, Self::Fid, Self::Imagenet];

    pub fn side_px(self) -> usize {
        match self {
            Self::Fairdiff => 512,
            Self::Fid => 299,
            Self::Imagenet => 224,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Fairdiff => "FairDiff",
            Self::Fid => "FID",
            Self::Imagenet => "ImageNet",
        }
    }

    /// Red, green and blue planes of `side_px` squared.
    pub fn apply(self, image: &Image, side_px: usize) -> Vec<f32> {
        let (sides, channels) = ([image.width, image.height].map(|side| side as usize), image.channels);
        let [columns, rows] = sides.map(|from| -> Vec<Taps> {
            let resized = from * (side_px * 8 / 7) / sides[0].min(sides[1]);
            let margin = ((resized - side_px) as f64 / 2.0).round_ties_even() as usize;
            let taps = |at| match self {
                Self::Fairdiff => two_taps(at, from, side_px, OPENCV_BITS),
                Self::Fid => two_taps(at, from, side_px, FINE_BITS),
                Self::Imagenet => antialiased_taps(margin + at, from, resized),
            };
            (0..side_px).map(taps).collect()
        });
        // Across first and then down, as the libraries do. Each source row is narrowed once, if it is used at all.
        let mut narrowed: Vec<Vec<i32>> = vec![Vec::new(); sides[1]];
        for &(row, _) in rows.iter().flatten() {
            if narrowed[row].is_empty() {
                let levels = &image.pixels[row * sides[0] * channels..][..sides[0] * channels];
                let across = |plane: usize, taps: &Taps| {
                    let sum = taps.iter().map(|&(at, weight)| weight * i32::from(levels[at * channels + plane])).sum();
                    if self == Self::Imagenet { whole_level(sum) } else { sum }
                };
                narrowed[row] =
                    (0..channels).flat_map(|plane| columns.iter().map(move |taps| across(plane, taps))).collect();
            }
        }
        let mut planes = Vec::with_capacity(3 * side_px * side_px);
        for plane in 0..3 {
            for taps in &rows {
                planes.extend((0..side_px).map(|column| {
                    let at = plane % channels * side_px + column;
                    self.down(taps.iter().map(|&(row, weight)| (narrowed[row][at], weight)), plane)
                }));
            }
        }
        planes
    }

    /// Sums narrowed values with their weights, and scales the result for the network.
    fn down(self, terms: impl Iterator<Item = (i32, i32)>, plane: usize) -> f32 {
        match self {
            Self::Fairdiff => {
                let quarters: i32 = terms.map(|(value, weight)| (weight * (value >> 4)) >> 16).sum();
                ((quarters + 2) >> 2) as f32 / 127.5 - 1.0
            }
            Self::Fid => {
                let sum: i64 = terms.map(|(value, weight)| i64::from(value) * i64::from(weight)).sum();
                sum as f32 / (1_i64 << (2 * FINE_BITS)) as f32 / 127.5 - 1.0
            }
            Self::Imagenet => {
                let level = whole_level(terms.map(|(level, weight)| level * weight).sum());
                (level as f32 / 255.0 - IMAGENET_MEAN[plane]) / IMAGENET_SD[plane]
            }
        }
    }
}

/// The source pixels that make one output pixel along an axis, with fixed-point weights.
type Taps = Vec<(usize, i32)>;

fn whole_level(sum: i32) -> i32 {
    ((sum + (1 << (FINE_BITS - 1))) >> FINE_BITS).min(255)
}

/// Bilinear, as in OpenCV and PyTorch.
fn two_taps(at: usize, from: usize, to: usize, bits: u32) -> Taps {
    let place = ((at as f64 + 0.5) * (from as f64 / to as f64) - 0.5) as f32;
    let (first, share) = (place.floor(), place - place.floor());
    let tap = |source: f32, weight: f32| {
        ((source as usize).min(from - 1), (weight * (1 << bits) as f32).round_ties_even() as i32)
    };
    vec![tap(first, 1.0 - share), tap(first + 1.0, share)]
}

/// Bilinear as in Pillow, whose triangle widens as the image shrinks.
fn antialiased_taps(at: usize, from: usize, to: usize) -> Taps {
    let scale = from as f64 / to as f64;
    let (centre, reach) = ((at as f64 + 0.5) * scale, scale.max(1.0));
    let sources = (centre - reach + 0.5) as usize..((centre + reach + 0.5) as usize).min(from);
    let weight = |source: usize| (1.0 - (source as f64 + 0.5 - centre).abs() / reach).max(0.0);
    let total: f64 = sources.clone().map(weight).sum();
    sources.map(|source| (source, (weight(source) / total * f64::from(1 << FINE_BITS)).round() as i32)).collect()
}
