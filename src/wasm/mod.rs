//! The typed JavaScript API, which the page and the JS package share: bytes and options in, reports out.

mod analysis;
mod check;
mod cohort;
mod convert;
mod front_door;
mod generate;
#[cfg(feature = "gpu")]
mod gpu;
mod quality;
mod remedy;
mod sample_files;
pub(crate) mod score_columns;
mod store;
mod training;

use wasm_bindgen::prelude::*;

use store::ByteSource;

/// Sends a panic's message to the console and to `report`. Without this a panic reads "unreachable".
#[wasm_bindgen(js_name = onPanic)]
pub fn on_panic(#[wasm_bindgen(unchecked_param_type = "(message: string) => void")] report: js_sys::Function) {
    thread_local!(static REPORT: std::cell::RefCell<JsValue> = const { std::cell::RefCell::new(JsValue::NULL) });
    REPORT.set(report.into());
    std::panic::set_hook(Box::new(|panic| {
        let message = JsValue::from(panic.to_string());
        web_sys::console::error_1(&message);
        // The module traps next, so a failure to report has nowhere to go.
        let _ = REPORT.with_borrow(|report| report.unchecked_ref::<js_sys::Function>().call1(&JsValue::NULL, &message));
    }));
}

/// Files with these endings, in either case, are opened as tables.
#[wasm_bindgen(js_name = tableExtensions)]
pub fn table_extensions() -> Vec<String> {
    crate::formats::TABLE_EXTENSIONS.iter().map(ToString::to_string).collect()
}

#[wasm_bindgen]
pub fn version() -> String {
    env!("CARGO_PKG_VERSION").into()
}
