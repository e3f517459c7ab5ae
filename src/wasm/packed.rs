//! A study in the form that crosses between workers.

use js_sys::{Array, Float64Array};
use serde::{Deserialize, Serialize};
use tsify::Tsify;

use crate::scores::{Status, Study};

/// The arguments of `StudyAnalyser.fromPacked`. They take far less time and memory than an object for each score.
#[derive(Serialize, Deserialize, Tsify)]
pub struct PackedStudy {
    /// Without its scores.
    pub outline: Study,
    pub statuses: Vec<Status>,
    pub fields: Vec<String>,
    /// One array for each field. NaN stands for no value.
    #[serde(with = "serde_wasm_bindgen::preserve")]
    #[tsify(type = "Float64Array[]")]
    pub values: Array,
}

impl From<Study> for PackedStudy {
    fn from(study: Study) -> Self {
        let (mut fields, values) = (Vec::new(), Array::new());
        for (field, numbers) in study.measures() {
            fields.push(field.to_string());
            values.push(&Float64Array::from(numbers.as_slice()));
        }
        let statuses = study.scores.iter().map(|score| score.status).collect();
        Self { outline: Study { scores: Vec::new(), ..study }, statuses, fields, values }
    }
}
