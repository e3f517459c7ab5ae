//! How close a generated set of images, shapes or features is to a real one.

pub mod chamfer;
pub mod nna;
