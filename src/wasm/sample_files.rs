//! Generated samples as files, a table and a zip.

use std::io::{BufWriter, Write};

use serde::{Deserialize, Serialize};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use super::convert::{Thrown, all_from_js, all_to_js, from_js, to_js};
use super::generate::GeneratedSample;
use super::store::io_error;
use crate::formats::write::ZipWriter;
use crate::generate::{self, ModelInfo, SampleFormat, SampleRecord};
use crate::optic::outline::OpticMask;

#[derive(Serialize, Deserialize, Tsify)]
pub struct SampleFile {
    pub path: String,
    #[serde(with = "serde_wasm_bindgen::preserve")]
    #[tsify(type = "Uint8Array<ArrayBuffer>")]
    pub bytes: js_sys::Uint8Array,
}

impl SampleFile {
    fn new((path, bytes): (String, Vec<u8>)) -> Self {
        Self { path, bytes: bytes.as_slice().into() }
    }
}

/// One sample's files.
#[wasm_bindgen(js_name = sampleFiles)]
pub fn sample_files(
    info: Ts<ModelInfo>,
    sample: Ts<GeneratedSample>,
    formats: Vec<Ts<SampleFormat>>,
) -> Thrown<Vec<Ts<SampleFile>>> {
    let (info, sample) = (from_js(&info)?, from_js(&sample)?);
    let cloud = sample.cloud();
    let mask = OpticMask::fill(&cloud, info.canvas.size).ok();
    let file = |format: SampleFormat| format.file(&info, &sample.record, &cloud, mask.as_ref());
    all_to_js(all_from_js(&formats)?.into_iter().filter_map(file).map(SampleFile::new))
}

/// The CSV that lists the samples and marks them as synthetic.
#[wasm_bindgen(js_name = sampleTable)]
pub fn sample_table(info: Ts<ModelInfo>, records: Vec<Ts<SampleRecord>>) -> Thrown<Ts<SampleFile>> {
    let table = generate::sample_table(&from_js(&info)?, &all_from_js(&records)?);
    to_js(&SampleFile::new((generate::SAMPLE_TABLE_NAME.into(), table)))
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "(piece: Uint8Array<ArrayBuffer>) => void")]
    pub type PieceListener;
}

impl Write for PieceListener {
    fn write(&mut self, piece: &[u8]) -> std::io::Result<usize> {
        let called = self.unchecked_ref::<js_sys::Function>().call1(&JsValue::NULL, &js_sys::Uint8Array::from(piece));
        called.map(|_| piece.len()).map_err(|thrown| io_error(thrown.unchecked_into()))
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// A zip written in pieces, since a run's files can be too many to hold at once.
#[wasm_bindgen]
pub struct SampleZip(ZipWriter<BufWriter<PieceListener>>);

#[wasm_bindgen]
impl SampleZip {
    #[wasm_bindgen(constructor)]
    pub fn new(listener: PieceListener) -> Self {
        const PIECE_BYTES: usize = 1 << 20;
        Self(ZipWriter::new(BufWriter::with_capacity(PIECE_BYTES, listener)))
    }

    pub fn add(&mut self, files: Vec<Ts<SampleFile>>) -> Thrown<()> {
        Ok(all_from_js(&files)?.iter().try_for_each(|file| self.0.add(&file.path, &file.bytes.to_vec()))?)
    }

    /// Gives the listener the last pieces.
    pub fn finish(self) -> Thrown<()> {
        Ok(self.0.finish()?.flush()?)
    }
}
