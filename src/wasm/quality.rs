//! Synthesis quality: plan a set's files, read them with an extractor, and compare two sets.

use std::sync::Arc;

use serde::Deserialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use super::ByteSource;
use super::convert::{Thrown, all_from_js, all_to_js, checked, from_js, to_js};
use crate::files::{self, Entry, FileProblem, GivenFile, Store};
use crate::formats::{self, write};
use crate::intake::SideChoice;
use crate::quality::features::{pixel_picture, thumbnail};
use crate::quality::intake::saved::Packed;
use crate::quality::intake::{Extractor, SetLayout, SetPlan, read_set};
use crate::quality::{
    self, CaseTable, Comparison, FeatureOrigin, GroupChoice, QualityOptions, QualityReport, QualityStep,
    QualitySummary, QualityWork, SampleSet, SampleValues, SetProjection, SetSide, example,
};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "(stage: string, done: number, total: number) => void")]
    pub type StageListener;
}

fn forward(listener: Option<StageListener>) -> impl FnMut(&str, usize, usize) {
    move |stage, done, total| {
        if let Some(listener) = &listener {
            // A listener that throws loses its progress, and the work goes on.
            let _ = listener.unchecked_ref::<js_sys::Function>().call3(
                &JsValue::NULL,
                &stage.into(),
                &done.into(),
                &total.into(),
            );
        }
    }
}

/// Says what a set's files are. `name` is what messages call the set. With `masks`, pictures are taken as cup and disc
/// masks and a few are read to learn their labels. Otherwise only the directories of zips are read.
#[wasm_bindgen(js_name = planQualitySet)]
pub fn plan_quality_set(
    name: &str,
    files: Vec<Ts<GivenFile>>,
    source: &ByteSource,
    masks: Option<Ts<SideChoice>>,
) -> Thrown<Ts<SetPlan>> {
    let files = all_from_js(&files)?;
    let choice = masks.as_ref().map(checked).transpose()?;
    let plan = SetPlan::new(name, files::list(&files, source), choice.unwrap_or_default())?;
    to_js(&if masks.is_some() && plan.layout == SetLayout::Pictures { plan.as_masks(source)? } else { plan })
}

/// Plans of at most `size` samples, for workers to read apart. None for a set that is one file.
#[wasm_bindgen(js_name = splitQualityPlan)]
pub fn split_quality_plan(plan: Ts<SetPlan>, size: usize) -> Thrown<Vec<Ts<SetPlan>>> {
    all_to_js(from_js(&plan)?.parts(size))
}

/// Reads a large matrix in pieces, so that JavaScript never holds a second copy of the whole.
struct Piecewise<'a>(&'a ByteSource);

impl Store for Piecewise<'_> {
    fn read(&self, handle: u32, offset: u64, length: u64) -> std::io::Result<Vec<u8>> {
        const PIECE_BYTES: u64 = 8 << 20;
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(length as usize)?;
        for start in (0..length).step_by(PIECE_BYTES as usize) {
            bytes.extend(self.0.read(handle, offset + start, PIECE_BYTES.min(length - start))?);
        }
        Ok(bytes)
    }
}

#[wasm_bindgen]
pub struct FeatureExtractor(Extractor);

#[wasm_bindgen]
impl FeatureExtractor {
    pub fn pixels() -> Self {
        Self(Extractor::Pixels)
    }

    pub fn outlines() -> Self {
        Self(Extractor::Outlines)
    }

    /// From the bytes of an ONNX file.
    #[cfg(feature = "onnx")]
    pub fn network(
        name: &str,
        bytes: Vec<u8>,
        preprocessing: Option<Ts<crate::quality::features::Preprocessing>>,
    ) -> Thrown<Self> {
        let preprocessing = preprocessing.as_ref().map(from_js).transpose()?;
        Ok(Self(Extractor::Network(crate::quality::features::Network::load(name, bytes, preprocessing)?.into())))
    }

    pub fn read(&self, plan: Ts<SetPlan>, source: &ByteSource, listener: Option<StageListener>) -> Thrown<QualitySet> {
        let mut on_stage = forward(listener);
        let on_progress = &mut |done, total| on_stage("Reading", done, total);
        Ok(QualitySet(read_set(&from_js(&plan)?, &self.0, &Piecewise(source), on_progress)?.into()))
    }
}

/// A set in a form that can pass between workers.
#[wasm_bindgen(getter_with_clone)]
pub struct PackedSamples {
    #[wasm_bindgen(readonly)]
    pub array: Vec<u8>,
    #[wasm_bindgen(readonly)]
    pub description: String,
}

#[wasm_bindgen]
#[derive(Default)]
pub struct QualitySet(Arc<SampleSet>);

#[wasm_bindgen]
impl QualitySet {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// From feature vectors, one after another.
    #[wasm_bindgen(js_name = fromRows)]
    pub fn from_rows(values: &[f64], dimension: usize) -> Thrown<Self> {
        let mut set = SampleSet::default();
        for (row, values) in (1..).zip(values.chunks(dimension.max(1))) {
            set.push(&FeatureOrigin::Given, format!("row {row}"), SampleValues::compact(values))?;
        }
        Ok(Self(set.into()))
    }

    pub fn pack(&self) -> PackedSamples {
        let Packed { array, description } = Packed::new(&self.0);
        PackedSamples { array, description }
    }

    /// Adds what another set's `pack` gave.
    pub fn append(&mut self, array: Vec<u8>, description: String) -> Thrown<()> {
        Ok(Arc::make_mut(&mut self.0).append(Packed { array, description }.unpack("packed samples")?)?)
    }

    /// A zip that can later be given in place of the set's files.
    pub fn save(&self) -> Vec<u8> {
        Packed::new(&self.0).zip()
    }

    /// The files that gave no sample.
    #[wasm_bindgen(js_name = leftOut)]
    pub fn left_out(&self) -> Thrown<Vec<Ts<FileProblem>>> {
        all_to_js(self.0.left_out.clone())
    }

    /// A cloud's points, three numbers each.
    pub fn points(&self, index: usize) -> Option<Vec<f32>> {
        let cloud = self.0.samples().get(index).filter(|_| self.0.origin().is_clouds())?;
        Some(cloud.points().into_flattened())
    }

    /// A PNG of a sample's pixel features.
    pub fn picture(&self, index: usize) -> Option<Vec<u8>> {
        match (self.0.origin(), self.0.samples().get(index)?) {
            (FeatureOrigin::Pixels, SampleValues::Single(planes)) => Some(write::png(&pixel_picture(planes))),
            _ => None,
        }
    }
}

/// A small PNG of an image file.
#[wasm_bindgen(js_name = imageThumbnail)]
pub fn image_thumbnail(entry: Ts<Entry>, source: &ByteSource) -> Thrown<Vec<u8>> {
    let entry = from_js(&entry)?;
    Ok(write::png(&thumbnail(&formats::read_image(&entry.path, &entry.read(source)?)?)))
}

/// The scores of two whole sets. A `QualityRun` adds their baselines and groups.
#[wasm_bindgen]
pub struct QualityComparison(Comparison);

#[wasm_bindgen]
impl QualityComparison {
    #[wasm_bindgen(constructor)]
    pub fn new(
        real: &QualitySet,
        generated: &QualitySet,
        options: Option<Ts<QualityOptions>>,
        listener: Option<StageListener>,
    ) -> Thrown<Self> {
        let options = options.as_ref().map(checked).transpose()?.unwrap_or_default();
        Ok(Self(Comparison::new([real.0.clone(), generated.0.clone()], options, &mut forward(listener))?))
    }

    pub fn summary(&self) -> Thrown<Ts<QualitySummary>> {
        to_js(self.0.summary())
    }
}

/// A case table's file.
#[derive(Deserialize, Tsify)]
pub struct CaseTableFile {
    pub side: SetSide,
    pub path: String,
    #[serde(with = "serde_wasm_bindgen::preserve")]
    #[tsify(type = "Uint8Array")]
    pub bytes: js_sys::Uint8Array,
}

/// A whole comparison, with baselines and groups. Do what `nextWork` asks until it says to finish.
#[wasm_bindgen]
#[derive(Default)]
pub struct QualityRun(quality::QualityRun);

#[wasm_bindgen]
impl QualityRun {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    #[wasm_bindgen(js_name = setOptions)]
    pub fn set_options(&mut self, options: Ts<QualityOptions>) -> Thrown<()> {
        Ok(self.0.set_options(checked(&options)?)?)
    }

    #[wasm_bindgen(js_name = setGrouping)]
    pub fn set_grouping(&mut self, files: Vec<Ts<CaseTableFile>>, choice: Ts<GroupChoice>) -> Thrown<()> {
        let mut tables = [None, None];
        for CaseTableFile { side, path, bytes } in all_from_js(&files)? {
            tables[side as usize] = Some(CaseTable::read(&path, &bytes.to_vec())?);
        }
        self.0.set_grouping(tables, checked(&choice)?);
        Ok(())
    }

    /// Goes on without the files that give no sample. The report names them.
    #[wasm_bindgen(js_name = leaveOutUnreadable)]
    pub fn leave_out_unreadable(&mut self) {
        self.0.leave_out_unreadable();
    }

    #[wasm_bindgen(js_name = nextWork)]
    pub fn next_work(&self) -> Thrown<Ts<QualityWork>> {
        to_js(&self.0.next_work())
    }

    pub fn record(&mut self, side: Ts<SetSide>, set: &QualitySet) -> Thrown<()> {
        self.0.record(from_js(&side)?, set.0.clone());
        Ok(())
    }

    pub fn compute(&mut self, listener: Option<StageListener>) -> Thrown<Ts<QualityStep>> {
        to_js(&self.0.compute(&mut forward(listener))?)
    }

    /// Both sets on a plane, once they have been compared.
    pub fn projection(&self, listener: Option<StageListener>) -> Thrown<Ts<SetProjection>> {
        to_js(&self.0.comparison()?.projection(&mut forward(listener)))
    }

    pub fn finish(&self) -> Thrown<Ts<QualityReport>> {
        to_js(&self.0.finish()?)
    }
}

#[wasm_bindgen(js_name = qualityJson)]
pub fn quality_json(report: Ts<QualityReport>) -> Thrown<String> {
    Ok(from_js(&report)?.to_json())
}

#[wasm_bindgen(js_name = qualityCsv)]
pub fn quality_csv(report: Ts<QualityReport>) -> Thrown<String> {
    Ok(from_js(&report)?.to_csv())
}

/// Drawn pictures to try: `real.zip`, `generated.zip` and `cases.csv`.
#[wasm_bindgen(js_name = qualityExample, unchecked_return_type = "[Uint8Array, Uint8Array, Uint8Array]")]
pub fn quality_example() -> js_sys::Array {
    example::files().iter().map(|bytes| js_sys::Uint8Array::from(&bytes[..])).collect()
}
