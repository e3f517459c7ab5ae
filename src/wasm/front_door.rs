//! `score` and `analyse`, for arrays and rows that are in memory.

use std::collections::BTreeMap;

use js_sys::{Array, Object};
use ndarray::ArrayViewD;
use serde::Deserialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use super::convert::{Thrown, checked, from_js, plain, thrown, to_js};
use crate::analyse::{Record, study_of_records, with_attributes};
use crate::fairness::{Analyser, AnalysisOptions};
use crate::intake::{Label, LabelSpec};
use crate::metrics::Hd95Variant;
use crate::report::AnalysisReport;
use crate::scoring::arrays;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"
export type LabelArray =
  | Uint8Array | Uint8ClampedArray | Uint16Array | Uint32Array | BigUint64Array
  | Int8Array | Int16Array | Int32Array | BigInt64Array | Float32Array | Float64Array;
/** A row of a table, by its columns' names. */
export type TableRow = Record<string, string | number | boolean | null | undefined>;"#;

#[derive(Deserialize)]
#[serde(untagged, expecting = "labels are a text such as \"liver=1+2\", a list of numbers, or an object of those")]
enum GivenLabels {
    Spec(String),
    Values(Vec<f32>),
    Named(BTreeMap<String, Values>),
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Values {
    One(f32),
    Several(Vec<f32>),
}

#[derive(Deserialize, Tsify)]
pub struct ScoreOptions {
    /// The length of each axis, slowest first, as NumPy gives it: `[rows, columns]` or `[slices, rows, columns]`.
    shape: Vec<usize>,
    /// Millimetres along each axis, in the order of `shape`. Without it, distances are in pixels.
    #[tsify(optional)]
    spacing: Option<Vec<f64>>,
    /// `"optic"`, `"liver=1+2,tumour=2"`, `{ liver: [1, 2], tumour: 2 }` or `[1, 2]`. Without it, 0 is the background
    /// and every other value is a structure of that name.
    #[tsify(optional, type = "string | number[] | Record<string, number | number[]>")]
    labels: Option<GivenLabels>,
    /// The variant that `hd95` repeats.
    #[tsify(optional)]
    hd95: Option<Hd95Variant>,
    /// In the distances' unit. It is 2 unless given.
    #[tsify(optional)]
    nsd_tolerance: Option<f64>,
}

impl GivenLabels {
    fn into_spec(self) -> Thrown<LabelSpec> {
        let structures: Vec<(String, Vec<f32>)> = match self {
            Self::Spec(text) => return text.parse().map_err(thrown),
            Self::Values(values) => values.into_iter().map(|value| (value.to_string(), vec![value])).collect(),
            Self::Named(named) => (named.into_iter())
                .map(|(name, values)| match values {
                    Values::One(value) => (name, vec![value]),
                    Values::Several(values) => (name, values),
                })
                .collect(),
        };
        let labelled = |(name, values): (String, Vec<f32>)| (name, values.into_iter().map(Label::Number).collect());
        LabelSpec::from_names(structures.into_iter().map(labelled)).map_err(thrown)
    }
}

/// Copies a typed array of any kind, and reads it as it is.
fn labels_of(side: &str, array: &JsValue, shape: &[usize]) -> Thrown<arrays::LabelArray> {
    macro_rules! read_as {
        ($($kind:ident)*) => {
            $(if let Some(array) = array.dyn_ref::<js_sys::$kind>() {
                let values = array.to_vec();
                let view = ArrayViewD::from_shape(shape, &values).ok().filter(|view| view.len() == values.len());
                let misfit = || thrown(format!("{side} has {} values, which do not fill the shape {shape:?}", values.len()));
                return Ok(arrays::LabelArray::new(side, view.ok_or_else(misfit)?)?);
            })*
        };
    }
    read_as!(Uint8Array Uint8ClampedArray Uint16Array Uint32Array BigUint64Array);
    read_as!(Int8Array Int16Array Int32Array BigInt64Array Float32Array Float64Array);
    Err(thrown(format!("{side} is no typed array. Give one such as a Uint8Array")))
}

/// Each structure's overlap and boundary distances, from two arrays of labels.
#[wasm_bindgen(unchecked_return_type = "Record<string, StructureScore>")]
pub fn score(
    #[wasm_bindgen(unchecked_param_type = "LabelArray")] truth: &JsValue,
    #[wasm_bindgen(unchecked_param_type = "LabelArray")] pred: &JsValue,
    options: &Ts<ScoreOptions>,
) -> Thrown<JsValue> {
    let ScoreOptions { shape, spacing, labels, hd95, nsd_tolerance } = checked(options)?;
    let labels = labels.map(GivenLabels::into_spec).transpose()?;
    let options = arrays::ScoreOptions { spacing, labels, hd95: hd95.unwrap_or_default(), nsd_tolerance };
    let (truth, pred) = (labels_of("the truth", truth, &shape)?, labels_of("the prediction", pred, &shape)?);
    plain(&BTreeMap::from_iter(arrays::score_labels(truth, pred, &options)?))
}

fn records(what: &str, rows: &JsValue) -> Thrown<Vec<Record>> {
    let unfit = || thrown(format!("{what} must be a list of rows, each an object of texts and numbers"));
    let cell = |entry: JsValue| {
        let [name, value] = [0, 1].map(|index| entry.unchecked_ref::<Array>().get(index));
        let text = match value.as_f64() {
            Some(number) => Some(number.to_string()),
            None if value.is_null_or_undefined() => Some(String::new()),
            None => value.as_string().or(value.as_bool().map(|flag| flag.to_string())),
        };
        name.as_string().zip(text).ok_or_else(unfit)
    };
    let record = |row: JsValue| Object::entries(row.dyn_ref().ok_or_else(unfit)?).iter().map(cell).collect();
    rows.dyn_ref::<Array>().ok_or_else(unfit)?.iter().map(record).collect()
}

/// Group means, gaps, intervals and verdicts. `scores` is a study, or rows with the per-case columns. Each row of
/// `attributes` has an `id`.
#[wasm_bindgen]
pub fn analyse(
    #[wasm_bindgen(unchecked_param_type = "Study | TableRow[]")] scores: JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "TableRow[]")] attributes: Option<js_sys::Object>,
    #[wasm_bindgen(unchecked_optional_param_type = "AnalysisOptions")] options: Option<Ts<AnalysisOptions>>,
) -> Thrown<Ts<AnalysisReport>> {
    let options = options.as_ref().map(checked).transpose()?.unwrap_or_default();
    let attributes = attributes.map(|rows| records("the attributes", &rows)).transpose()?.unwrap_or_default();
    let study = match Array::is_array(&scores) {
        true => study_of_records(records("the scores", &scores)?, attributes)?,
        false => with_attributes(from_js(&Ts::new_unchecked(scores))?, attributes)?,
    };
    to_js(&Analyser::new(&study, &options)?.analyse().into())
}
