//! NumPy's `.npz`: a zip of `.npy` files, of which only those needed are inflated.

use ndarray::{ArrayD, NdFloat};
use rawzip::ZipArchive;

use super::{fairseg, npy};
use crate::formats::stream::Stream;
use crate::formats::{FormatError, Image, MaskFile, MaskOptions};

const MAX_ARRAYS: usize = 1000;

pub(super) struct Npz<'a> {
    members: Vec<Member<'a>>,
}

pub(super) struct Member<'a> {
    key: String,
    packed: &'a [u8],
    method: u16,
    crc32: u32,
    size_bytes: u64,
}

impl<'a> Member<'a> {
    pub fn open(&self) -> Result<Stream<'a>, FormatError> {
        Stream::zip_member(self.packed, self.method, self.crc32, self.size_bytes)
    }
}

impl<'a> Npz<'a> {
    fn open(bytes: &'a [u8]) -> Result<Self, FormatError> {
        let archive = ZipArchive::from_slice(bytes).map_err(FormatError::damaged)?;
        let mut members = Vec::new();
        for record in archive.entries() {
            let record = record.map_err(FormatError::damaged)?;
            let Some(key) = record.file_path().as_bytes().strip_suffix(b".npy") else { continue };
            if members.len() == MAX_ARRAYS {
                let cause = format!("it holds more than {MAX_ARRAYS} arrays. Save one file per case, or one stack");
                return Err(FormatError::TooLarge(cause));
            }
            let (start, end) =
                archive.get_entry(record.wayfinder()).map_err(FormatError::damaged)?.compressed_data_range();
            members.push(Member {
                key: String::from_utf8_lossy(key).into(),
                packed: bytes.get(start as usize..end as usize).ok_or_else(FormatError::cut_short)?,
                method: record.compression_method().as_u16(),
                crc32: record.crc32(),
                size_bytes: record.uncompressed_size_hint(),
            });
        }
        Ok(Self { members })
    }

    /// The array of the first of `keys` that there is.
    pub fn find(&self, keys: &[&str]) -> Option<&Member<'a>> {
        keys.iter().find_map(|key| self.members.iter().find(|member| member.key == *key))
    }

    /// The arrays of numbers that have two axes or more.
    fn grids(&self) -> Result<Vec<&Member<'a>>, FormatError> {
        let mut grids = Vec::new();
        for member in &self.members {
            let header = npy::Header::read(&mut member.open()?)?;
            if header.sample_type().is_ok() && header.shape.len() >= 2 {
                grids.push(member);
            }
        }
        if grids.is_empty() {
            let cause = "it holds no array of numbers with two axes or more. Save one with numpy.savez";
            return Err(FormatError::Unsupported(cause.into()));
        }
        Ok(grids)
    }

    fn only_grid(&self) -> Result<&Member<'a>, FormatError> {
        match self.grids()?[..] {
            [only] => Ok(only),
            ref several => Err(FormatError::Unsupported(format!(
                "it holds several arrays ({}). Save the one that is meant on its own",
                keys(several).join(", ")
            ))),
        }
    }
}

fn keys(members: &[&Member]) -> Vec<String> {
    members.iter().map(|member| member.key.clone()).collect()
}

pub fn read_masks(bytes: &[u8], options: &MaskOptions) -> Result<MaskFile, FormatError> {
    let npz = Npz::open(bytes)?;
    let member = match &options.key {
        Some(key) => npz.find(&[key]).ok_or_else(|| FormatError::WrongKey {
            key: key.clone(),
            keys: keys(&npz.members.iter().collect::<Vec<_>>()),
        })?,
        None => match npz.find(&fairseg::MASK_KEYS) {
            Some(member) => member,
            None => match npz.grids()?[..] {
                [only] => only,
                ref several => return Err(FormatError::AmbiguousKey { keys: keys(several) }),
            },
        },
    };
    let masks = npy::read_masks(member.open()?, options.axes)?;
    Ok(MaskFile { masks, attributes: fairseg::attributes(&npz)?, ..MaskFile::default() })
}

pub fn read_image(bytes: &[u8]) -> Result<Image, FormatError> {
    let npz = Npz::open(bytes)?;
    npy::read_image(npz.find(&fairseg::IMAGE_KEYS).map_or_else(|| npz.only_grid(), Ok)?.open()?)
}

pub(super) fn read_only_array<T: NdFloat>(bytes: &[u8]) -> Result<ArrayD<T>, FormatError> {
    npy::read_dense(Npz::open(bytes)?.only_grid()?.open()?)
}
