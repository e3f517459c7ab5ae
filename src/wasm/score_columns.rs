//! A study's scores as an object of columns. Typed arrays cross between workers many times faster than objects.

use std::sync::Arc;

use js_sys::{Array, Float64Array, Object, Reflect};
use serde::de::Error;
use serde::{Deserializer, Serializer};
use serde_wasm_bindgen::preserve;
use wasm_bindgen::prelude::*;

use crate::metrics::{Measure, Status};
use crate::study::Scores;

#[wasm_bindgen(typescript_custom_section)]
const SCORE_COLUMNS: &str = r#"
/**
 * The entry for a method, a case and a structure is at `(method * cases + case) * structures + structure`. NaN stands
 * for no value, and a measure that no score has is left out.
 */
export type ScoreColumns = { status: Status[] } & { [Name in keyof Measures]?: Float64Array };"#;

pub fn serialize<S: Serializer>(scores: &Arc<Scores>, serializer: S) -> Result<S::Ok, S::Error> {
    let names = Status::ALL.map(|status| JsValue::from(status.name()));
    let statuses: Array = scores.statuses().iter().map(|&status| &names[status as usize]).collect();
    let measures = Measure::ALL.into_iter().filter(|&measure| scores.has(measure));
    let columns =
        measures.map(|measure| Array::of2(&measure.name().into(), &Float64Array::from(scores.column(measure))));
    let entries: Array = [Array::of2(&"status".into(), &statuses)].into_iter().chain(columns).collect();
    preserve::serialize(&Object::from_entries(&entries).expect("the entries are pairs"), serializer)
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Arc<Scores>, D::Error> {
    let object: Object = preserve::deserialize(deserializer)?;
    let field = |name: &str| Reflect::get(&object, &name.into()).ok().filter(|value| !value.is_undefined());
    let unfit =
        || D::Error::custom("`scores` needs a `status` list, and a Float64Array of that length for each measure");
    let statuses = serde_wasm_bindgen::from_value(field("status").ok_or_else(unfit)?).map_err(|_| unfit())?;
    let mut columns: [Vec<f64>; Measure::COUNT] = Default::default();
    for (column, measure) in columns.iter_mut().zip(Measure::ALL) {
        if let Some(value) = field(measure.name()) {
            *column = value.dyn_into::<Float64Array>().map_err(|_| unfit())?.to_vec();
        }
    }
    Scores::from_columns(statuses, columns).map(Arc::new).ok_or_else(unfit)
}
