//! Lets the core read files that JavaScript holds.

use wasm_bindgen::prelude::*;

use crate::files::Store;

#[wasm_bindgen(typescript_custom_section)]
const BYTE_SOURCE: &str = r#"
/** Gives the bytes of the files that `GivenFile.handle` names. */
export interface ByteSource {
  read(handle: number, offset: number, length: number): Uint8Array;
}"#;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "ByteSource")]
    pub type ByteSource;

    #[wasm_bindgen(method, catch, js_name = read)]
    fn read_range(this: &ByteSource, handle: u32, offset: f64, length: f64) -> Result<Vec<u8>, js_sys::Error>;
}

impl Store for ByteSource {
    fn read(&self, handle: u32, offset: u64, length: u64) -> std::io::Result<Vec<u8>> {
        let bytes = self
            .read_range(handle, offset as f64, length as f64)
            .map_err(|error| std::io::Error::other(String::from(error.to_string())))?;
        if bytes.len() as u64 == length { Ok(bytes) } else { Err(std::io::ErrorKind::UnexpectedEof.into()) }
    }
}
