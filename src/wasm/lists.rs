//! Lists of typed values, to and from JavaScript.

use serde::{Deserialize, Serialize};
use tsify::{Ts, Tsify};
use wasm_bindgen::JsError;

pub(super) fn all_to_rust<T: Tsify + for<'de> Deserialize<'de>>(items: &[Ts<T>]) -> Result<Vec<T>, JsError>
where
    T::JsType: Clone,
{
    Ok(items.iter().map(Ts::to_rust).collect::<Result<_, _>>()?)
}

pub(super) fn all_to_js<T: Tsify + Serialize>(items: impl IntoIterator<Item = T>) -> Result<Vec<Ts<T>>, JsError> {
    Ok(items.into_iter().map(|item| item.into_ts()).collect::<Result<_, _>>()?)
}
