//! Errors and panics as the package's exceptions.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use pyo3::prelude::*;
use segfair::Problem;
use segfair::internal::native;
use segfair::internal::text::escape;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::remedy::Call;

/// The classes are Python's, so that they have docstrings and types, and can be pickled.
fn exception<'py>(py: Python<'py>, factory: &str, arguments: impl pyo3::call::PyCallArgs<'py>) -> PyErr {
    let made = py.import("segfair._errors").and_then(|module| module.call_method1(factory, arguments));
    made.map_or_else(|error| error, PyErr::from_value)
}

/// The remedy is worded as an argument of `call`.
pub fn raised(error: impl Into<anyhow::Error>, call: Call) -> PyErr {
    let error = error.into();
    let message = native::message(&error, |remedy| call.words(remedy), Call::way_out_words);
    let problem = error.chain().find_map(|cause| cause.downcast_ref::<Problem>());
    Python::attach(|py| exception(py, "problem_of", (escape::line(&message), problem.map(to_json))))
}

pub fn of_panic(payload: &(dyn Any + Send)) -> PyErr {
    let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
    let message = format!("segfair has a bug, and this call was given up: {}", text.unwrap_or("no reason was given"));
    Python::attach(|py| exception(py, "InternalError", (escape::line(&message),)))
}

/// Does short work without the GIL. PyO3's own exception for a panic would pass `except Exception` by.
pub fn detached<T: Send>(py: Python, call: Call, work: impl FnOnce() -> anyhow::Result<T> + Send) -> PyResult<T> {
    let outcome = py.detach(|| catch_unwind(AssertUnwindSafe(work)));
    outcome.map_err(|payload| of_panic(&*payload))?.map_err(|error| raised(error, call))
}

pub fn options<T: DeserializeOwned>(json: &str) -> anyhow::Result<T> {
    segfair::internal::options::from_json(json).map_err(anyhow::Error::msg)
}

pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("the core's types have only text keys")
}
