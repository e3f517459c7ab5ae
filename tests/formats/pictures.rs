use png::{BitDepth, ColorType, Filter};
use proptest::prelude::*;
use segfair::internal::formats::{read_image, write};
use segfair::internal::mask::Values;

use crate::{assert_refused, fixture, patched, position, read, support, values};

fn encode(width: usize, colour: ColorType, filter: Filter, pixels: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, (pixels.len() / width / colour.samples()) as u32);
    encoder.set_color(colour);
    encoder.set_depth(BitDepth::Eight);
    encoder.set_filter(filter);
    encoder.write_header().unwrap().write_image_data(pixels).unwrap();
    bytes
}

proptest! {
    #![proptest_config(support::seeded(120))]

    /// Large enough to span several fills of the inflater's buffer, and flat enough for the fast way to unfilter.
    #[test]
    fn every_png_filter_is_undone(
        width in 300usize..500,
        boxes in prop::collection::vec((0usize..500, 0usize..400, 1usize..200, 1usize..90, any::<[u8; 3]>()), 0..7),
        filter in prop::sample::select(&[Filter::NoFilter, Filter::Sub, Filter::Up, Filter::Avg, Filter::Paeth, Filter::Adaptive][..]),
        colour in prop::sample::select(&[ColorType::Grayscale, ColorType::Rgb][..]),
    ) {
        let channels = colour.samples();
        let mut pixels = vec![0; width * 400 * channels];
        for (left, top, columns, rows, fill) in boxes {
            for y in top..(top + rows).min(400) {
                for x in left.saturating_sub(y - top)..(left + columns).min(width) {
                    pixels[(y * width + x) * channels..][..channels].copy_from_slice(&fill[..channels]);
                }
            }
        }
        let bytes = encode(width, colour, filter, &pixels);
        prop_assume!(bytes.len() * 17 < pixels.len());
        let expected = pixels.chunks(channels).map(|pixel| pixel.iter().fold(0.0, |value, &level| value * 256.0 + f32::from(level)));
        prop_assert!(values(&bytes, "").into_iter().eq(expected));
        prop_assert!(read_image("", &bytes).unwrap().pixels == pixels);
    }

    #[test]
    fn written_pngs_open_in_another_decoder(width in 1u32..9, pixels in prop::collection::vec(any::<u8>(), 120)) {
        let (grey, rgb) = (&pixels[..5 * width as usize], &pixels[..15 * width as usize]);
        for (bytes, pixels) in [(write::grey_png(width, 5, grey), grey), (write::rgb_png(width, 5, rgb), rgb)] {
            let mut decoded = vec![0; pixels.len()];
            png::Decoder::new(std::io::Cursor::new(bytes)).read_info().unwrap().next_frame(&mut decoded).unwrap();
            prop_assert_eq!(decoded, pixels);
        }
    }
}

#[test]
fn palettes_stay_indices_and_colours_stay_colours() {
    for extension in ["png", "bmp", "gif", "tif"] {
        let mask = read(&fixture(&format!("palette.{extension}")), "").unwrap().masks.remove(0);
        let Values::PaletteIndices(palette) = mask.values else { panic!("{extension} has a palette") };
        assert_eq!(palette[..3], [0xFFFFFF, 0xFF0000, 0x0000FF], "{extension}");
    }
    let kind = |name| read(&fixture(name), "").unwrap().masks.remove(0).values;
    assert_eq!(kind("colours.bmp"), Values::Colours);
    assert_eq!([kind("grey.bmp"), kind("flat-grey-as-rgb.png")], [Values::Numbers, Values::Numbers]);
}

#[test]
fn only_jpeg_is_lossy_whatever_its_name() {
    let lossy = |name| read(&fixture(name), "").unwrap().masks[0].lossy;
    assert!(lossy("jpeg-named.png") && !lossy("grey.png"));
}

#[test]
fn alpha_is_the_mask_or_the_background() {
    let red = 0xFF0000 as f32;
    for (pixels, expected, note) in [
        ([[255, 255, 255, 0], [255, 255, 255, 255], [255, 255, 255, 128]], [0.0, 255.0, 128.0], "alpha"),
        ([[255, 255, 255, 0], [0, 0, 0, 255], [255, 255, 255, 0]], [0.0, 255.0, 0.0], "alpha"),
        ([[255, 255, 255, 0]; 3], [0.0; 3], "alpha"),
        ([[255, 0, 0, 0], [255, 0, 0, 255], [7, 7, 9, 0]], [0.0, red, 0.0], "background"),
        ([[0, 0, 0, 0], [255, 0, 0, 255], [0, 0, 0, 255]], [0xFFFFFF as f32, red, 0.0], "background"),
        ([[0, 0, 0, 0], [255, 0, 0, 128], [255, 0, 0, 255]], [0.0, red, red], ""),
        ([[0, 0, 0, 255], [1, 1, 1, 255], [2, 2, 2, 255]], [0.0, 1.0, 2.0], ""),
        ([[0, 0, 0, 0], [1, 1, 1, 0], [2, 2, 2, 0]], [0.0, 1.0, 2.0], ""),
    ] {
        let bytes = encode(3, ColorType::Rgba, Filter::NoFilter, pixels.as_flattened());
        assert_eq!(values(&bytes, ""), expected, "{pixels:?}");
        let notes = read(&bytes, "").unwrap().notes.concat();
        assert!(notes.contains(note) && notes.is_empty() == note.is_empty(), "{pixels:?}: {notes}");
    }
}

#[test]
fn a_photograph_is_the_same_in_every_format() {
    let image = |name| read_image(name, &fixture(name)).unwrap();
    let colours = image("colours.png");
    let packed = colours.pixels.chunks(3).map(|rgb| u32::from_be_bytes([0, rgb[0], rgb[1], rgb[2]]) as f32);
    assert_eq!(packed.collect::<Vec<_>>(), values(&fixture("colours.png"), ""));
    for name in ["colours.bmp", "colours.tif", "planar.tif", "palette.png", "palette.gif", "palette.bmp"] {
        assert_eq!(image(name), colours, "{name}");
    }
    let levels = |name| image(name).pixels.into_iter().map(f32::from).collect::<Vec<_>>();
    assert_eq!(levels("blocks.jpg"), values(&fixture("blocks.jpg"), ""));
    assert_eq!(levels("binary.tif"), values(&fixture("binary.png"), ""));
    assert_eq!(levels("flat-16-bit.png"), levels("flat-grey.png"));
}

#[test]
fn damage_is_named_and_never_read_as_pixels() {
    for name in ["grey.png", "flat-grey.png"] {
        let png = fixture(name);
        let crc_at = position(&png, b"IEND") - 5;
        assert_refused(read(&patched(png.clone(), crc_at, &[!png[crc_at]]), ""), "damaged");
    }
    for name in
        ["flat-grey.png", "grey.png", "colours.bmp", "palette.gif", "blocks.jpg", "grey.tif", "i64.npy", "one.npz"]
    {
        let bytes = fixture(name);
        assert_refused(read(&bytes[..bytes.len() - 30], ""), "damaged");
    }
    assert_refused(read(b"", ""), "empty");
    assert_refused(read(b"<html>Not found</html>", ""), "though the name ends in .png");
    assert_refused(read(b"version https://git-lfs.github.com/spec/v1\n", ""), "git lfs pull");
}

#[test]
fn a_tiff_with_two_axes_in_its_pages_is_not_taken_for_a_volume() {
    for writer in ["imagej", "ome", "shaped"] {
        assert_refused(
            read(&fixture(&format!("hyperstack-{writer}.refused")), "volume"),
            "not the slices of one volume",
        );
    }
}

#[test]
#[ignore = "needs SEGFAIR_DATA"]
fn real_photographs_read() {
    let photos: Vec<_> =
        support::data("papila/photos").read_dir().unwrap().map(|photo| photo.unwrap().path()).collect();
    assert_eq!(photos.len(), 20);
    for photo in photos {
        let image = read_image("", &std::fs::read(&photo).unwrap()).unwrap();
        let total = |channel| image.pixels.iter().skip(channel).step_by(3).map(|&level| u64::from(level)).sum::<u64>();
        assert!(image.channels == 3 && total(0) > total(2), "a fundus is red: {}", photo.display());
    }
}

#[test]
fn each_imagej_axis_has_its_own_unit() {
    let tiff = fixture("imagej.tif");
    let mm = |bytes: &[u8]| read(bytes, "").unwrap().masks[0].spacing_mm;
    let [width, height, depth] = mm(&tiff).unwrap();
    // The unit's line takes the place of one as long that says nothing of the geometry.
    let with =
        |line: &str| mm(&patched(tiff.clone(), position(&tiff, b"mode=grayscale"), format!("{line:\n<14}").as_bytes()));
    let mm_per_unit = 1.0;
    let is_near = |a: [f64; 3], b: [f64; 3]| a.iter().zip(b).all(|(a, b)| (a / b - 1.0).abs() < 1e-12);
    assert!(is_near(with("zunit=cm").unwrap(), [width, height, depth / mm_per_unit * 10.0]));
    assert!(is_near(with("yunit=nm").unwrap(), [width, height / mm_per_unit * 1e-6, depth]));
    assert_eq!(with("zunit=frame"), None);
}
