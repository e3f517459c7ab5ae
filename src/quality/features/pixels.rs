//! Pixel features: the image at 64 x 64 by area averaging, from 0 to 1, plane by plane.

use crate::formats::Image;

const SIDE: usize = 64;
pub const PIXEL_PLANE: usize = SIDE * SIDE;
const THUMBNAIL_SIDE: u32 = 192;
/// An image with no level above this is a label map, and would show as black.
const MAX_LABEL: f32 = 16.0 / 255.0;

/// One plane for a grey image, however its file stores it, and otherwise three.
pub fn pixel_features(image: &Image) -> Vec<f32> {
    let mut planes = area_average(image, SIDE, SIDE);
    if planes.chunks_exact(PIXEL_PLANE).all(|plane| plane == &planes[..PIXEL_PLANE]) {
        planes.truncate(PIXEL_PLANE);
        planes.shrink_to_fit();
    }
    planes
}

/// Shows [`pixel_features`].
pub fn pixel_picture(planes: &[f32]) -> Image {
    picture(planes, SIDE, SIDE)
}

pub fn thumbnail(image: &Image) -> Image {
    let longer = image.width.max(image.height);
    let [width, height] = [image.width, image.height].map(|side| (side * THUMBNAIL_SIDE).div_ceil(longer) as usize);
    picture(&area_average(image, width, height), width, height)
}

fn picture(planes: &[f32], width: usize, height: usize) -> Image {
    let (area, brightest) = (width * height, planes.iter().copied().fold(f32::MIN_POSITIVE, f32::max));
    let white = if brightest <= MAX_LABEL { brightest } else { 1.0 };
    let channels = planes.len() / area;
    let level = |at: usize| (planes[at % channels * area + at / channels] / white * 255.0).round() as u8;
    Image { width: width as u32, height: height as u32, channels, pixels: (0..planes.len()).map(level).collect() }
}

/// The source pixels under output pixel `at`, each with its overlap. The overlaps add up to `from`.
fn overlaps(at: usize, from: usize, to: usize) -> impl Iterator<Item = (usize, u32)> + Clone {
    let (start, end) = (at * from, (at + 1) * from);
    (start / to..end.div_ceil(to))
        .map(move |source| (source, (end.min((source + 1) * to) - start.max(source * to)) as u32))
}

/// In whole numbers until the last division, so every platform gives the same bits.
fn area_average(image: &Image, width: usize, height: usize) -> Vec<f32> {
    let (from_width, from_height, channels) = (image.width as usize, image.height as usize, image.channels);
    let full = 255.0 * from_width as f64 * from_height as f64;
    let columns: Vec<Vec<_>> = (0..width).map(|column| overlaps(column, from_width, width).collect()).collect();
    let mut planes = vec![0.0; channels * width * height];
    let mut band = vec![0_u32; from_width * channels];
    for row in 0..height {
        band.fill(0);
        for (source, overlap) in overlaps(row, from_height, height) {
            let levels = &image.pixels[source * band.len()..][..band.len()];
            // An overlap is at most the output's side, so the product fits 16 bits, which SIMD multiplies fastest.
            band.iter_mut().zip(levels).for_each(|(sum, &level)| *sum += u32::from(overlap as u16 * u16::from(level)));
        }
        for channel in 0..channels {
            for (value, sources) in planes[(channel * height + row) * width..].iter_mut().zip(&columns) {
                let part = |&(source, overlap): &(usize, u32)| {
                    u64::from(band[source * channels + channel]) * u64::from(overlap)
                };
                *value = (sources.iter().map(part).sum::<u64>() as f64 / full) as f32;
            }
        }
    }
    planes
}
