//! Typed values and problems, to and from JavaScript.

use std::error::Error;

use js_sys::{JSON, Reflect};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_wasm_bindgen::Serializer;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use super::remedy;
use crate::options;
use crate::problem::Problem;

pub type Thrown<T> = Result<T, ThrownError>;

/// An `Error` whose message names the option to give. Where it has a typed cause and remedy, they are its `problem`.
pub struct ThrownError(js_sys::Error);

impl<E: Error + 'static> From<E> for ThrownError {
    fn from(error: E) -> Self {
        let mut causes = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
        let Some(problem) = causes.find_map(|cause| cause.downcast_ref::<Problem>()) else { return thrown(error) };
        let error = js_sys::Error::new(&problem.worded(remedy::words));
        // The message holds the whole of it, so there is nothing to do if this fails.
        _ = plain(problem).map(|value| Reflect::set(&error, &"problem".into(), &value));
        Self(error)
    }
}

impl From<ThrownError> for JsValue {
    fn from(ThrownError(error): ThrownError) -> Self {
        error.into()
    }
}

pub(super) fn thrown(message: impl ToString) -> ThrownError {
    ThrownError(js_sys::Error::new(&message.to_string()))
}

/// With plain objects throughout. serde sees a struct with a flattened field as a map, which would become a `Map`.
pub(super) fn plain(value: &impl Serialize) -> Thrown<JsValue> {
    Ok(value.serialize(&Serializer::new().serialize_maps_as_objects(true))?)
}

pub(super) fn to_js<T: Tsify + Serialize>(value: &T) -> Thrown<Ts<T>> {
    plain(value).map(Ts::new_unchecked)
}

pub(super) fn all_to_js<T: Tsify + Serialize>(items: impl IntoIterator<Item = T>) -> Thrown<Vec<Ts<T>>> {
    items.into_iter().map(|item| to_js(&item)).collect()
}

pub(super) fn from_js<T: Tsify + DeserializeOwned>(value: &Ts<T>) -> Thrown<T> {
    Ok(serde_wasm_bindgen::from_value(value.js_value())?)
}

pub(super) fn all_from_js<T: Tsify + DeserializeOwned>(items: &[Ts<T>]) -> Thrown<Vec<T>> {
    items.iter().map(from_js).collect()
}

/// Like [`from_js`], but a misspelt name is an error, where it would otherwise leave the default in force.
pub(super) fn checked<T: Tsify + DeserializeOwned>(value: &Ts<T>) -> Thrown<T> {
    // JSON drops what is `undefined`, and shows the names that the other way in never looks at.
    let json = JSON::stringify(&value.js_value())
        .map_err(|_| thrown("the options must be plain data"))?
        .as_string()
        .unwrap_or_else(|| "{}".into());
    options::from_json(&json).map_err(thrown)
}
