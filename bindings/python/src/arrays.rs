//! One pair of masks, as arrays or as files.

use anyhow::anyhow;
use numpy::PyReadonlyArrayDyn;
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use segfair::internal::intake::Choices;
use segfair::internal::metrics::Measure;
use segfair::internal::native::folders::Folders;
use segfair::internal::scoring::arrays::{LabelArray, score_labels};
use segfair::internal::scoring::channels;
use segfair::ndarray::ArrayViewD;
use segfair::{Hd95Variant, Problem, ScoreOptions, StructureScore};

use crate::errors::{detached, options};
use crate::inputs::File;
use crate::remedy::Call;
use crate::worker::Watcher;

macro_rules! arrays_of {
    ($($variant:ident $number:ty,)*) => {
        /// A NumPy array that is borrowed as it lies in memory.
        enum Borrowed<'py> {
            $($variant(PyReadonlyArrayDyn<'py, $number>),)*
            /// The bytes of a Boolean array. Pillow's hold 255 for true, which Rust's `bool` may not.
            Flags(PyReadonlyArrayDyn<'py, u8>),
        }

        /// The same, for use without the GIL.
        enum View<'a> {
            $($variant(ArrayViewD<'a, $number>),)*
            Flags(ArrayViewD<'a, u8>),
        }

        impl<'py> Borrowed<'py> {
            fn new(array: &Bound<'py, PyAny>) -> PyResult<Self> {
                $(if let Ok(typed) = array.cast::<numpy::PyArrayDyn<$number>>() {
                    return Ok(Self::$variant(numpy::PyArrayMethods::try_readonly(typed)?));
                })*
                if array.cast::<numpy::PyArrayDyn<bool>>().is_err() {
                    return Err(PyTypeError::new_err("a mask must be an array of real numbers"));
                }
                Ok(Self::Flags(array.call_method1("view", ("uint8",))?.extract()?))
            }

            fn view(&self) -> View<'_> {
                match self {
                    $(Self::$variant(array) => View::$variant(array.as_array()),)*
                    Self::Flags(array) => View::Flags(array.as_array()),
                }
            }
        }

        impl View<'_> {
            fn shape(&self) -> &[usize] {
                match self {
                    $(Self::$variant(view) => view.shape(),)*
                    Self::Flags(view) => view.shape(),
                }
            }

            fn labels(self, side: &str) -> Result<LabelArray, Problem> {
                match self {
                    $(Self::$variant(view) => LabelArray::new(side, view),)*
                    Self::Flags(view) => LabelArray::decoded(side, view, |byte| f64::from(byte.min(1))),
                }
            }
        }
    };
}

// The commonest come first.
arrays_of!(U8 u8, I64 i64, F32 f32, F64 f64, I32 i32, I16 i16, U16 u16, I8 i8, U32 u32, U64 u64,);

fn hd95_variant(name: &str) -> anyhow::Result<Hd95Variant> {
    let found = Hd95Variant::ALL.into_iter().find(|variant| variant.name() == name);
    found.ok_or_else(|| {
        anyhow!("there is no HD95 variant {name:?}. Choose from {:?}", Hd95Variant::ALL.map(|of| of.name()))
    })
}

type Rows<'py> = Vec<(String, Bound<'py, PyTuple>)>;

/// Each structure's name, and its values in the order of `StructureScore`'s fields in Python.
fn rows(py: Python, scores: Vec<(String, StructureScore)>) -> PyResult<Rows> {
    let row = |(name, score): (String, StructureScore)| {
        let mut values = vec![score.status.name().into_bound_py_any(py)?];
        for measure in Measure::ALL {
            values.push(measure.of(&score.measures).into_bound_py_any(py)?);
        }
        values.push(score.unit.name().into_bound_py_any(py)?);
        values.push(score.hd95_variant.name().into_bound_py_any(py)?);
        values.push(score.nsd_tolerance.into_bound_py_any(py)?);
        Ok((name, PyTuple::new(py, values)?))
    };
    scores.into_iter().map(row).collect()
}

/// The arrays are aligned and in the machine's byte order. `is_volume` says that three axes are all space.
#[pyfunction]
pub fn score_arrays<'py>(
    truth: &Bound<'py, PyAny>,
    pred: &Bound<'py, PyAny>,
    spacing: Option<Vec<f64>>,
    labels: Option<&str>,
    hd95: &str,
    nsd_tolerance: Option<f64>,
    is_volume: bool,
) -> PyResult<Rows<'py>> {
    let py = truth.py();
    let (truth, pred) = (Borrowed::new(truth)?, Borrowed::new(pred)?);
    let (truth, pred) = (truth.view(), pred.view());
    let scores = detached(py, Call::OneMethod, || {
        let has_three_sides = spacing.as_ref().is_some_and(|sides| sides.len() > 2);
        let labels = labels.map(str::parse).transpose().map_err(anyhow::Error::msg)?;
        let options = ScoreOptions { spacing, labels, hd95: hd95_variant(hd95)?, nsd_tolerance };
        let read = |side: &str, view: View| {
            channels::check_shape(side, view.shape(), is_volume || has_three_sides)?;
            let array = view.labels(side)?;
            if is_volume { Ok(array) } else { channels::check_values(&array).map(|()| array) }
        };
        Ok(score_labels(read("the truth", truth)?, read("the prediction", pred)?, &options)?)
    })?;
    rows(py, scores)
}

#[pyfunction]
pub fn score_files<'py>(
    py: Python<'py>,
    truth: File,
    pred: File,
    reading: String,
    hd95: String,
    watcher: Watcher,
) -> PyResult<Rows<'py>> {
    let (truth, pred) = ([truth.into()], [(None, pred.into())]);
    let scores = watcher.run(Call::OneMethod, move |screen| {
        let (reading, hd95) = (options(&reading)?, hd95_variant(&hd95)?);
        let folders = Folders::open(&truth, &pred, &[])?;
        let choices = folders.choices(&reading, Choices::default())?;
        folders.score(&choices, screen.as_ref(), |_| Ok(()))?.of_one_pair(hd95)
    })?;
    rows(py, scores)
}
