//! Images to feature vectors.

#[cfg(feature = "onnx")]
mod network;
mod pixels;
mod preprocessing;

#[cfg(feature = "onnx")]
pub use network::Network;
pub use pixels::{PIXEL_PLANE, pixel_features, pixel_picture, thumbnail};
pub use preprocessing::Preprocessing;
