//! One case's truth and predictions as outlines, for the viewer.

use std::collections::BTreeSet;
use std::fmt::Write;

use serde::{Deserialize, Serialize};

use super::case::Aligned;
use super::job::read;
use super::run::Run;
use crate::files::Store;
use crate::formats::{Image, read_image};
use crate::mask::{Fit, Segment, Segmentation, Size, Voxels};
use crate::problem::Problem;

pub struct CaseView {
    truth: Segmentation,
    /// Each method's prediction and where it starts in the truth's grid, or why there is none.
    preds: Vec<Result<(Segmentation, Size), Problem>>,
    pub photo: Option<Image>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct CaseOverview {
    /// Columns, rows and slices.
    pub size: [u32; 3],
    /// A pixel's height over its width.
    pub aspect: f64,
    /// Left, top, right and bottom of the structure in the truth and all predictions.
    pub bounds: Option<[u32; 4]>,
    /// Where the chosen method differs most from the truth.
    pub worst_slice: u32,
    /// For each method, why it has no prediction.
    pub failures: Vec<Option<String>>,
}

/// SVG path data, in the truth's pixels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct SliceOutlines {
    pub truth_area: String,
    pub truth: String,
    pub preds: Vec<String>,
}

impl Run {
    fn locate(&self, id: &str) -> Result<(usize, usize), Problem> {
        let found = self.cases().zip(&self.workload.case_ids).find(|(_, other)| *other == id);
        found
            .map(|(place, _)| place)
            .ok_or_else(|| Problem::new(format!("The masks of {id:?} are not among the files")))
    }

    pub fn view(&self, id: &str, store: &dyn Store) -> Result<CaseView, Problem> {
        let (index, in_stack) = self.locate(id)?;
        let (job, recipe) = (&self.workload.jobs[index], &self.workload.recipe);
        let mut truth = read(&job.truth, &recipe.truth, job.case_count, store).map_err(|failure| failure.problem)?;
        let read_pred = |method: usize| -> Result<Segmentation, Problem> {
            let files = job.preds[method].as_ref().map_err(Problem::clone)?;
            let side = read(files, &recipe.preds[method], job.case_count, store).map_err(|failure| failure.problem);
            Ok(side?.segmentations.swap_remove(in_stack))
        };
        let preds: Vec<_> = (0..job.preds.len()).map(read_pred).collect();
        // A FairSeg file holds its own photograph.
        let photo_files = self.workload.photos.get(&index).or((!truth.attributes.is_empty()).then_some(&job.truth));
        let mut truth = truth.segmentations.swap_remove(in_stack);
        // The picture has room for every prediction, also where the truth was cut to its own extent.
        for pred in preds.iter().flatten() {
            let fit = Fit::new(&truth.geometry, &pred.geometry, recipe.rules.grid)
                .ok()
                .filter(|fit| fit.enlarges(&truth.geometry));
            truth = fit.and_then(|fit| fit.truth_on_grid(&truth)).unwrap_or(truth);
        }
        let place = |pred: Result<Segmentation, Problem>| {
            let Aligned { fit, pred } = Aligned::new(&truth, pred?, &recipe.rules)?;
            Ok((pred, fit.crop_start()))
        };
        let preds = preds.into_iter().map(place).collect();
        let photo = photo_files.filter(|_| truth.geometry.size[2] == 1).and_then(|files| {
            let entry = &files.files[0].entry;
            read_image(&entry.path, &entry.read(store).ok()?).ok()
        });
        Ok(CaseView { truth, preds, photo })
    }
}

impl CaseView {
    /// The structure's segments in the truth's grid: the truth's, and then each method's.
    fn layers<'a>(&'a self, structure: &'a str) -> impl Iterator<Item = impl Iterator<Item = Segment> + 'a> + 'a {
        let preds = self.preds.iter().map(|pred| pred.as_ref().ok().map(|(pred, offset)| (pred, *offset)));
        [Some((&self.truth, [0; 3]))].into_iter().chain(preds).map(move |layer| {
            layer.into_iter().flat_map(move |(side, [x, y, z])| {
                let segments = side.get(structure).into_iter().flat_map(|voxels| voxels.segments(side.geometry.size));
                segments.map(move |Segment { columns, row, slice }| Segment {
                    columns: columns.start + x..columns.end + x,
                    row: row + y,
                    slice: slice + z,
                })
            })
        })
    }

    fn voxels(&self, segments: impl Iterator<Item = Segment>) -> Voxels {
        let [width, height, _] = self.truth.geometry.size;
        let range = |Segment { columns, row, slice }| {
            let first = (slice * height + row) * width;
            first + columns.start..first + columns.end
        };
        segments.map(range).collect()
    }

    pub fn overview(&self, structure: &str, method: usize) -> CaseOverview {
        let size = self.truth.geometry.size;
        let boxes = self
            .layers(structure)
            .flatten()
            .map(|Segment { columns, row, .. }| [columns.start, row, columns.end, row + 1]);
        let bounds = boxes.reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])]);
        let [truth, pred] =
            [0, method + 1].map(|layer| self.voxels(self.layers(structure).nth(layer).into_iter().flatten()));
        let mut weights = vec![(0, 0); size[2] as usize];
        for wrong in [truth.without(&pred), pred.without(&truth)] {
            wrong.segments(size).for_each(|segment| weights[segment.slice as usize].0 += segment.columns.len());
        }
        truth.segments(size).for_each(|segment| weights[segment.slice as usize].1 += segment.columns.len());
        CaseOverview {
            size,
            aspect: self.truth.geometry.spacing_mm.map_or(1.0, |[x, y, _]| y / x),
            bounds,
            worst_slice: (0..size[2]).max_by_key(|&slice| weights[slice as usize]).unwrap_or(0),
            failures: self.preds.iter().map(|pred| pred.as_ref().err().map(Problem::to_string)).collect(),
        }
    }

    pub fn outlines(&self, structure: &str, slice: u32) -> SliceOutlines {
        let layers: Vec<Vec<Segment>> =
            self.layers(structure).map(|layer| layer.filter(|segment| segment.slice == slice).collect()).collect();
        let mut truth_area = String::new();
        for Segment { columns, row, .. } in &layers[0] {
            _ = write!(truth_area, "M{} {row}H{}v1H{}z", columns.start, columns.end, columns.start);
        }
        SliceOutlines {
            truth_area,
            truth: outline(&layers[0]),
            preds: layers[1..].iter().map(|layer| outline(layer)).collect(),
        }
    }
}

/// The pixel edges between inside and outside.
fn outline(segments: &[Segment]) -> String {
    let mut path = String::new();
    // Along the line between two rows, an edge starts or ends wherever a segment of just one of them does.
    let mut turns: BTreeSet<(u32, u32)> = BTreeSet::new();
    for Segment { columns, row, .. } in segments {
        for x in [columns.start, columns.end] {
            _ = write!(path, "M{x} {row}v1");
            for turn in [(*row, x), (row + 1, x)] {
                _ = turns.insert(turn) || turns.remove(&turn);
            }
        }
    }
    for &[(y, start), (_, end)] in turns.into_iter().collect::<Vec<_>>().as_chunks().0 {
        _ = write!(path, "M{start} {y}H{end}");
    }
    path
}
