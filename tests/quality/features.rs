use segfair::internal::formats::Image;
use segfair::internal::quality::features::{Preprocessing, pixel_features};

use crate::expected;

pub fn picture(width: u32, height: u32) -> Image {
    let level = |at: u32| {
        let (x, y, channel) = (at / 3 % width, at / 3 / width, at % 3);
        (x * x / 40 + y * (channel + 1) + x * y / 90) as u8
    };
    Image { width, height, channels: 3, pixels: (0..3 * width * height).map(level).collect() }
}

#[track_caller]
fn assert_all_near(found: &[f32], step: usize, expected: &serde_json::Value, tolerance: f64) {
    let expected: Vec<f64> = serde_json::from_value(expected.clone()).unwrap();
    assert_eq!(found.len().div_ceil(step), expected.len());
    for (found, expected) in found.iter().step_by(step).zip(expected) {
        assert!((f64::from(*found) - expected).abs() <= tolerance, "{found} is not {expected}");
    }
}

#[test]
fn pixels_are_area_averages() {
    assert_all_near(&pixel_features(&picture(100, 75)), 499, &expected()["pixels_every_499th"], 1e-7);
    let one_grey_pixel = Image { width: 1, height: 1, channels: 3, pixels: vec![51; 3] };
    assert_eq!(pixel_features(&one_grey_pixel), vec![0.2; 4096]);
}

#[test]
fn presets_prepare_images_as_opencv_pytorch_and_pillow_do() {
    // A level is at least 0.0078, so Pillow's and OpenCV's levels must be met exactly.
    for (preset, name) in Preprocessing::ALL.into_iter().zip(["fairdiff", "fid", "imagenet"]) {
        let planes = preset.apply(&picture(413, 331), preset.side_px());
        assert_all_near(&planes, 2999, &expected()["prepared_every_2999th"][name], 1e-4);
    }
}

#[cfg(feature = "onnx")]
#[test]
fn a_network_gives_pytorchs_features_and_a_damaged_one_a_message() {
    use segfair::internal::quality::features::Network;
    let bytes = include_bytes!("fixtures/tiny.onnx");
    let network = Network::load("tiny.onnx", bytes.to_vec(), None).unwrap();
    assert!(network.origin().describe().ends_with("ImageNet preprocessing at 224 x 224"));
    assert_all_near(&network.features(&picture(413, 331)).unwrap(), 1, &expected()["tiny_features"], 1e-5);
    for length in [0, 10, bytes.len() / 2] {
        let message = Network::load("cut.onnx", bytes[..length].to_vec(), None).err().unwrap().to_string();
        assert!(message.starts_with("cut.onnx: this network cannot be used"), "{message}");
    }
}
