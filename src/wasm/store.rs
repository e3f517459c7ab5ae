//! Lets the core read files that JavaScript holds.

use wasm_bindgen::prelude::*;

use crate::files::Store;

#[wasm_bindgen(typescript_custom_section)]
const BYTE_SOURCE: &str = r#"
/** Gives the bytes of the files that `GivenFile.handle` names. */
export interface ByteSource {
  read(handle: number, offset: number, length: number): Uint8Array;
  /** In bytes. Needed only for files that were given without their size. */
  size?(handle: number): number;
}"#;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "ByteSource")]
    pub type ByteSource;

    #[wasm_bindgen(method, catch, js_name = read)]
    fn read_range(this: &ByteSource, handle: u32, offset: f64, length: f64) -> Result<Vec<u8>, js_sys::Error>;

    #[wasm_bindgen(method, catch)]
    fn size(this: &ByteSource, handle: u32) -> Result<f64, js_sys::Error>;
}

pub(super) fn io_error(error: js_sys::Error) -> std::io::Error {
    std::io::Error::other(String::from(error.to_string()))
}

impl Store for ByteSource {
    fn read(&self, handle: u32, offset: u64, length: u64) -> std::io::Result<Vec<u8>> {
        let bytes = self.read_range(handle, offset as f64, length as f64).map_err(io_error)?;
        if bytes.len() as u64 == length { Ok(bytes) } else { Err(std::io::ErrorKind::UnexpectedEof.into()) }
    }

    fn size_bytes(&self, handle: u32) -> std::io::Result<u64> {
        Ok(self.size(handle).map_err(io_error)? as u64)
    }
}
