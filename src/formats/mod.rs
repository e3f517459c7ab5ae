//! Bytes to masks, images, arrays and tables. Knows nothing of scoring.
//!
//! A file's name says whether it is worth opening ([`kind`]); its content picks the decoder.

mod array;
mod checksum;
mod error;
pub mod limits;
mod named;
mod picture;
pub(crate) mod stream;
pub mod table;
mod volume;
pub mod write;

use serde::{Deserialize, Serialize};

pub use self::array::axes::{Axes, ChannelKind, Channels};
pub use self::array::fairseg::fairseg_codes;
pub(crate) use self::array::layout::FEW_CHANNELS;
pub use self::array::npy::read_array;
pub(crate) use self::array::runs::reverse_axes;
use self::array::{npy, npz};
pub use self::error::FormatError;
pub use self::named::{NamedStructures, NamedValue};
pub use self::picture::Image;
use self::stream::Stream;
use crate::mask::Mask;
use crate::text::path::{file_name, has_extension};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
pub enum FileKind {
    /// A picture, an array or a volume.
    Mask,
    Table,
    /// The voxels that a `.nhdr`, `.mhd` or `.hdr` file refers to.
    DetachedData,
    Other,
}

pub const TABLE_EXTENSIONS: &[&str] = &[".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".ods"];

/// An extension comes before any shorter one that it ends with.
const EXTENSIONS: [(FileKind, &[&str]); 3] = [
    (
        FileKind::Mask,
        &[
            ".png",
            ".nii.gz",
            ".npz",
            ".npy",
            ".nii",
            ".bmp",
            ".tif",
            ".tiff",
            ".gif",
            ".jpg",
            ".jpeg",
            ".seg.nrrd",
            ".nrrd",
            ".nhdr",
            ".mha",
            ".mhd",
            ".hdr",
            ".hdr.gz",
        ],
    ),
    (FileKind::Table, TABLE_EXTENSIONS),
    (FileKind::DetachedData, &[".raw", ".raw.gz", ".raw.bz2", ".zraw", ".img", ".img.gz"]),
];

fn known_extension(path: &str) -> Option<(FileKind, &'static str)> {
    EXTENSIONS.iter().find_map(|&(kind, extensions)| {
        Some((kind, *extensions.iter().find(|extension| has_extension(path, extension))?))
    })
}

pub fn kind(path: &str) -> FileKind {
    known_extension(path).map_or(FileKind::Other, |(kind, _)| kind)
}

/// Whether the file is a header whose voxels lie in another file.
pub fn has_detached_data(path: &str) -> bool {
    [".nhdr", ".mhd", ".hdr", ".hdr.gz"].iter().any(|extension| has_extension(path, extension))
}

/// The file's name without its format's extension. An unknown extension stays.
pub fn stem(path: &str) -> &str {
    let name = file_name(path);
    &name[..name.len() - known_extension(name).map_or(0, |(_, extension)| extension.len())]
}

/// Answers to what a file leaves open. A file that leaves nothing open ignores them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(default)]
pub struct MaskOptions {
    pub axes: Option<Axes>,
    /// The array to read from an `.npz`.
    pub key: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct MaskFile {
    /// One, or one per case of a stack.
    pub masks: Vec<Mask>,
    /// The structures of a file that names them itself, as 3D Slicer's and TotalSegmentator's do.
    pub named: Option<NamedStructures>,
    /// The names and values of the attributes in a FairSeg `.npz`, as words and years.
    pub attributes: Vec<(String, String)>,
    /// What was done to the values, in sentences that are the same for files of one kind.
    pub notes: Vec<String>,
}

impl From<Vec<Mask>> for MaskFile {
    fn from(masks: Vec<Mask>) -> Self {
        Self { masks, ..Self::default() }
    }
}

/// Gives the bytes of a file named by a detached header, or the cause of failing to.
pub type ReadSibling<'a> = &'a dyn Fn(&str) -> Result<Vec<u8>, String>;

/// Decodes a mask file, keeping its values as they are stored.
pub fn read_masks(
    path: &str,
    bytes: &[u8],
    read_sibling: ReadSibling,
    options: &MaskOptions,
) -> Result<MaskFile, FormatError> {
    read_masks_within(path, bytes, read_sibling, options, limits::MAX_RUNS)
}

/// The same, but gives up on a volume once it has more runs than this, which is how a scan shows at little cost.
pub fn read_masks_within(
    path: &str,
    bytes: &[u8],
    read_sibling: ReadSibling,
    options: &MaskOptions,
    max_runs: usize,
) -> Result<MaskFile, FormatError> {
    if let Some(decode) = picture::decoder(bytes) {
        picture::read_masks(decode, bytes, options.axes)
    } else if bytes.starts_with(npy::MAGIC) {
        npy::read_masks(Stream::plain(bytes), options.axes).map(MaskFile::from)
    } else if bytes.starts_with(b"PK") {
        npz::read_masks(bytes, options)
    } else {
        volume::read_masks(path, bytes, read_sibling, volume::Request { axes: options.axes, max_runs })
    }
}

/// Decodes a photograph: a picture file, an `.npy`, or the fundus image of a FairSeg `.npz`.
pub fn read_image(path: &str, bytes: &[u8]) -> Result<Image, FormatError> {
    if let Some(decode) = picture::decoder(bytes) {
        picture::read_image(decode, bytes)
    } else if bytes.starts_with(npy::MAGIC) {
        npy::read_image(Stream::plain(bytes))
    } else if bytes.starts_with(b"PK") {
        npz::read_image(bytes)
    } else {
        Err(FormatError::unrecognised(path, bytes, "PNG, JPEG, BMP, TIFF, GIF, .npy or .npz"))
    }
}
