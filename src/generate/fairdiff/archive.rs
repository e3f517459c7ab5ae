//! A file written by `torch.save`: a zip of one pickle and the tensors' storages.

use std::cell::Cell;
use std::collections::HashMap;

use super::pickle::{Id, Pickle, Value};
use crate::files::{self, Entry, GivenFile, Store};
use crate::generate::{MAX_MODEL_BYTES, ModelFileError};

/// FairDiff's largest checkpoints need a tenth of this.
const MAX_PICKLE_BYTES: u64 = 2 << 20;

pub struct Archive<'a> {
    store: &'a dyn Store,
    entries: HashMap<String, Entry>,
    /// What may still be unpacked. It bounds a file that inflates hugely or names one storage many times.
    allowance_bytes: Cell<u64>,
}

pub struct Tensor {
    pub shape: Vec<usize>,
    pub values: Vec<f32>,
}

impl<'a> Archive<'a> {
    pub fn open(file: &GivenFile, store: &'a dyn Store) -> Result<Self, ModelFileError> {
        let listing = files::list(&[GivenFile { path: "torch.zip".into(), ..file.clone() }], store);
        if !listing.problems.is_empty() {
            return Err(ModelFileError::Damaged);
        }
        let folder = listing.entries.iter().find_map(|entry| entry.path.strip_suffix("data.pkl"));
        let folder = folder.ok_or(ModelFileError::Foreign)?.to_owned();
        let entries =
            listing.entries.into_iter().filter_map(|entry| Some((entry.path.strip_prefix(&folder)?.to_owned(), entry)));
        Ok(Self { store, entries: entries.collect(), allowance_bytes: Cell::new(MAX_MODEL_BYTES) })
    }

    pub fn pickle_bytes(&self) -> Result<Vec<u8>, ModelFileError> {
        self.entry("data.pkl", MAX_PICKLE_BYTES)
    }

    fn entry(&self, name: &str, limit_bytes: u64) -> Result<Vec<u8>, ModelFileError> {
        let entry = self.entries.get(name).ok_or(ModelFileError::Damaged)?;
        let size_bytes = entry.size_bytes(self.store).map_err(|_| ModelFileError::Damaged)?;
        let left = self.allowance_bytes.get().checked_sub(size_bytes).filter(|_| size_bytes <= limit_bytes);
        self.allowance_bytes.set(left.ok_or(ModelFileError::TooLarge)?);
        entry.read(self.store).map_err(|_| ModelFileError::Damaged)
    }

    /// The dense, finite tensor of floats that is `name` in the dictionary `owner`.
    pub fn tensor(&self, pickle: &Pickle, owner: Id, name: &str) -> Result<Tensor, ModelFileError> {
        let bad = || ModelFileError::BadTensor(name.into());
        let layout = pickle.field(owner, name).and_then(|id| Layout::of(pickle, id)).ok_or_else(bad)?;
        let bytes = self.entry(&format!("data/{}", layout.key), MAX_MODEL_BYTES)?;
        let stored: Vec<f32> = match layout.storage {
            "FloatStorage" => bytes.as_chunks().0.iter().map(|&value| f32::from_le_bytes(value)).collect(),
            "DoubleStorage" => bytes.as_chunks().0.iter().map(|&value| f64::from_le_bytes(value) as f32).collect(),
            _ => return Err(bad()),
        };
        let values = stored.get(layout.offset..).and_then(|rest| rest.get(..layout.length));
        let values = values.filter(|values| values.iter().all(|value| value.is_finite())).ok_or_else(bad)?;
        Ok(Tensor { shape: layout.shape, values: values.to_vec() })
    }
}

struct Layout<'a> {
    storage: &'a str,
    key: &'a str,
    offset: usize,
    length: usize,
    shape: Vec<usize>,
}

impl<'a> Layout<'a> {
    fn of(pickle: &Pickle<'a>, id: Id) -> Option<Self> {
        let (["torch._utils", "_rebuild_tensor_v2"], &[storage, offset, shape, strides, ..]) = pickle.call(id)? else {
            return None;
        };
        let &Value::External(storage) = pickle.value(storage) else { return None };
        let &[_, class, key, ..] = pickle.sequence(storage)? else { return None };
        let &Value::Global("torch", storage) = pickle.value(class) else { return None };
        let counts = |id| pickle.sequence(id)?.iter().map(|&side| pickle.count(side)).collect::<Option<Vec<_>>>();
        let (shape, strides) = (counts(shape)?, counts(strides)?);
        let mut length = 1usize;
        for (&side, &stride) in shape.iter().zip(&strides).rev() {
            length = length.checked_mul(side).filter(|_| side == 1 || stride == length)?;
        }
        let is_whole = length > 0 && shape.len() == strides.len();
        is_whole.then_some(Self { storage, key: pickle.text(key)?, offset: pickle.count(offset)?, length, shape })
    }
}
