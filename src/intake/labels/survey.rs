//! What a few of one set's files show about their values.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Label;
use super::levels::{Repair, Tally, tally};
use super::reading::MAX_LABELS;
use crate::mask::{Mask, Run, Segment, Values, Voxels};

/// With this share of the border, a value other than 0 is clearly the background.
const CLEAR_BORDER_SHARE: f64 = 0.9;
/// Levels spread over 8 bits for display are at least this far apart.
const MIN_DISPLAY_GAP: f32 = 16.0;
const THUMBNAIL_SIDE: u32 = 112;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct Thumbnail {
    pub width: u32,
    pub height: u32,
    /// Row by row: an index into the set's labels, or for a soft map a grey level.
    pub pixels: Vec<u8>,
}

/// One file, with its values repaired.
pub(super) struct SurveyedMask<'a> {
    mask: &'a Mask,
    pub repair: Option<Repair>,
    by_colour: bool,
    /// `None` if it is continuous.
    pub tally: Option<Tally>,
    /// It has more labels than structures can have, and each covers a patch.
    has_instances: bool,
}

impl<'a> SurveyedMask<'a> {
    /// `known` are the levels of other lossy files of the set.
    pub fn new(mask: &'a Mask, by_colour: bool, known: &[Label]) -> Self {
        let stored = tally(mask, by_colour);
        let repair = Repair::find(mask, stored.as_ref(), known);
        let has_instances = stored.as_ref().is_some_and(|tally| {
            let solid = tally.iter().filter(|(label, count)| label.is_whole_number() && count.is_solid()).count();
            tally.len() > MAX_LABELS && 10 * solid > 7 * tally.len()
        });
        let mut file = Self { mask, repair, by_colour, tally: stored, has_instances };
        if file.repair.is_some() {
            let mut repaired = Tally::new();
            for (range, value) in mask.spans() {
                repaired.entry(file.label(value)).or_default().voxels += range.len() as u64;
            }
            file.tally = Some(repaired);
        }
        file.tally = file.tally.filter(|tally| tally.len() <= MAX_LABELS);
        file
    }

    fn label(&self, value: f32) -> Label {
        let label = Label::of(value, &self.mask.values, self.by_colour);
        self.repair.as_ref().map_or(label, |repair| repair.apply(label))
    }

    fn label_at(&self, voxel: u32) -> Label {
        self.label(self.mask.runs[self.mask.runs.partition_point(|run| run.end <= voxel)].value)
    }

    /// The labels around the edge of the middle slice, with their lengths there.
    fn border(&self) -> impl Iterator<Item = (Label, u64)> + '_ {
        let [width, height, depth] = self.mask.size;
        let length_before = move |voxel: u32| {
            let pixel = voxel.saturating_sub(depth / 2 * width * height).min(width * height);
            let (top, bottom) = (pixel.min(width), pixel.saturating_sub((height - 1) * width));
            u64::from(top + bottom + pixel.div_ceil(width) + pixel / width)
        };
        let lengths =
            self.mask.spans().map(move |(range, value)| (value, length_before(range.end) - length_before(range.start)));
        lengths.filter(|&(_, length)| length > 0).map(|(value, length)| (self.label(value), length))
    }

    pub fn is_soft(&self) -> bool {
        let Some(tally) = &self.tally else { return !self.has_instances };
        let is_fraction = |label: &Label| label.number().is_some() && !label.is_whole_number();
        // An edge smoothed by resizing: many values, hardly any of which covers a stretch.
        let is_smoothed = tally.len() > 8
            && tally.keys().any(|label| label.distance(Label::ZERO) >= 128.0)
            && tally.values().filter(|count| count.is_solid()).count() * 2 < tally.len();
        let is_ramp = tally.len() > 64
            && tally.keys().all(|label| label.distance(Label::WHITE) <= 255.0)
            && tally.contains_key(&Label::WHITE);
        tally.keys().any(is_fraction)
            || is_smoothed
            || is_ramp
            || (self.mask.lossy && self.repair.is_none() && tally.len() > 3)
    }

    /// Many colours are a photograph: that one file is at fault, and says nothing about the set.
    fn is_photograph(&self) -> bool {
        self.mask.values == Values::Colours && self.is_soft()
    }
}

pub struct Survey<'a> {
    surveyed: Vec<SurveyedMask<'a>>,
    pub background: Label,
    /// The border does not settle the background.
    pub background_is_doubtful: bool,
    /// Sorted.
    pub foreground: Vec<Label>,
    /// The threshold to propose, if the values are degrees and not labels.
    pub soft_threshold: Option<f32>,
}

impl<'a> Survey<'a> {
    /// `is_binary`: each file is one structure.
    pub fn new(masks: &[&'a Mask], by_colour: bool, is_binary: bool) -> Self {
        // Each JPEG file puts a level in a slightly different place.
        let mut levels = Vec::new();
        let survey = |mask: &&'a Mask| {
            let surveyed = SurveyedMask::new(mask, by_colour, &levels);
            if let Some(Repair::Snap(found)) = surveyed.repair.as_ref().filter(|_| mask.lossy) {
                levels.clone_from(found);
            }
            surveyed
        };
        let surveyed: Vec<SurveyedMask> = masks.iter().map(survey).filter(|file| !file.is_photograph()).collect();
        let is_continuous = surveyed.iter().any(SurveyedMask::is_soft);
        let labels: BTreeSet<Label> = surveyed
            .iter()
            .filter(|file| !file.is_soft())
            .flat_map(|file| file.tally.iter().flatten())
            .map(|(&label, _)| label)
            .collect();
        let mut survey = Self {
            surveyed,
            background: Label::ZERO,
            background_is_doubtful: false,
            foreground: Vec::new(),
            soft_threshold: None,
        };
        let is_for_display = is_spread_for_display(&labels);
        let most_levels = if is_binary { 2 } else { 3 };
        let is_graded = survey.surveyed.iter().flat_map(|file| &file.tally).any(|tally| tally.len() > most_levels);
        if is_continuous {
            let (lowest, highest) = survey.range();
            survey.soft_threshold = Some(match () {
                () if lowest < -1.0 => 0.0,
                () if highest <= 2.0 => 0.5,
                () if highest <= 255.0 => 128.0,
                () => (highest / 2.0).ceil(),
            });
        } else if is_graded && is_for_display && labels.iter().all(|label| label.number().is_some()) {
            // The share of raters who marked a pixel. The top level is where all agree.
            survey.soft_threshold = Some(255.0);
        }
        if !is_continuous {
            survey.find_background(&labels, is_for_display);
            survey.foreground = labels.into_iter().filter(|&label| label != survey.background).collect();
        }
        survey
    }

    fn find_background(&mut self, labels: &BTreeSet<Label>, is_for_display: bool) {
        let mut counts: BTreeMap<Label, u64> = BTreeMap::new();
        self.surveyed
            .iter()
            .flat_map(SurveyedMask::border)
            .for_each(|(label, length)| *counts.entry(label).or_default() += length);
        let Some((&commonest, &count)) = counts.iter().max_by_key(|&(label, &count)| (count, *label == Label::ZERO))
        else {
            return;
        };
        let is_clear = count as f64 >= CLEAR_BORDER_SHARE * counts.values().sum::<u64>() as f64;
        let has_palette = self.surveyed.iter().any(|file| matches!(file.mask.values, Values::PaletteIndices(_)));
        let is_binary = labels.len() <= 2;
        if commonest == Label::ZERO || !(is_for_display || (has_palette && is_clear)) {
            return;
        }
        // A structure may fill the border, and black on white may be either an inverted mask or a tight crop.
        let has_zero = labels.contains(&Label::ZERO);
        if is_clear || !is_binary || !has_zero {
            self.background = commonest;
            self.background_is_doubtful = !is_clear || (is_binary && has_zero);
        }
    }

    fn range(&self) -> (f32, f32) {
        let values = self.surveyed.iter().flat_map(|file| file.mask.runs.iter().map(|run| run.value));
        values.fold((f32::INFINITY, f32::NEG_INFINITY), |(lowest, highest), value| {
            (lowest.min(value), highest.max(value))
        })
    }

    pub fn has_instances(&self) -> bool {
        self.surveyed.iter().any(|file| file.has_instances)
    }

    pub fn is_flat(&self) -> bool {
        self.surveyed.iter().all(|file| file.mask.size[2] == 1)
    }

    /// 0 and other whole numbers.
    pub fn is_numbered(&self) -> bool {
        self.background == Label::ZERO && self.foreground.iter().all(|label| label.is_whole_number())
    }

    pub fn is_for_display(&self) -> bool {
        is_spread_for_display(&self.foreground.iter().copied().chain([self.background]).collect())
    }

    /// One structure, which some files may write as 1 and others as 255.
    pub fn is_binary(&self) -> bool {
        let is_alone = |file: &SurveyedMask| {
            file.tally.iter().flatten().filter(|(label, _)| **label != self.background).count() <= 1
        };
        self.foreground.len() <= 1
            || (self.foreground == [Label::Number(1.0), Label::WHITE] && self.surveyed.iter().all(is_alone))
    }

    /// The outer and the inner of two labels, if one keeps the other away from the background.
    pub fn nesting(&self) -> Option<(Label, Label)> {
        let &[a, b] = self.foreground.as_slice() else { return None };
        let mut contacts: BTreeMap<(Label, Label), u64> = BTreeMap::new();
        let has_both = |file: &&SurveyedMask| {
            file.tally.as_ref().is_some_and(|tally| tally.contains_key(&a) && tally.contains_key(&b))
        };
        for file in self.surveyed.iter().filter(has_both) {
            for pair in file.mask.runs.windows(2) {
                let [left, right] = [pair[0], pair[1]].map(|Run { value, .. }| file.label(value));
                *contacts.entry((left.min(right), left.max(right))).or_default() += 1;
            }
        }
        let between = |a: Label, b: Label| contacts.get(&(a.min(b), a.max(b))).copied().unwrap_or(0);
        [(a, b), (b, a)].into_iter().find(|&(outer, inner)| {
            let exposed = between(inner, self.background);
            between(inner, outer) > 3 * exposed && between(outer, self.background) > 3 * exposed
        })
    }

    /// The fullest slice of the file with the most labels.
    pub fn thumbnail(&self) -> Option<Thumbnail> {
        let file = self.surveyed.iter().rev().max_by_key(|file| file.tally.as_ref().map_or(usize::MAX, Tally::len))?;
        let size @ [width, height, depth] = file.mask.size;
        let foreground: Voxels = file
            .mask
            .spans()
            .filter(|&(_, value)| file.label(value) != self.background)
            .map(|(range, _)| range)
            .collect();
        let mut areas = vec![0; depth as usize];
        foreground.segments(size).for_each(|Segment { columns, slice, .. }| areas[slice as usize] += columns.len());
        let slice = (0..depth).max_by_key(|&slice| areas[slice as usize])?;
        let (lowest, highest) = self.range();
        let shrink = |side: u32| (side * THUMBNAIL_SIDE / width.max(height)).clamp(1, side);
        let (small_width, small_height) = (shrink(width), shrink(height));
        let pixel = |index: u32| {
            let (row, column) =
                (index / small_width * height / small_height, index % small_width * width / small_width);
            let label = file.label_at((slice * height + row) * width + column);
            match self.foreground.binary_search(&label) {
                _ if self.soft_threshold.is_some() => {
                    (255.0 * (label.channels()[0] - lowest) / (highest - lowest)) as u8
                }
                Ok(index) => (index % 255 + 1) as u8,
                Err(_) => u8::from(label != self.background),
            }
        };
        Some(Thumbnail {
            width: small_width,
            height: small_height,
            pixels: (0..small_width * small_height).map(pixel).collect(),
        })
    }
}

/// Colours, or grey levels spread up to white, as opposed to small label numbers.
fn is_spread_for_display(labels: &BTreeSet<Label>) -> bool {
    let are_apart = labels.iter().zip(labels.iter().skip(1)).all(|(a, b)| a.distance(*b) >= MIN_DISPLAY_GAP);
    labels.iter().any(|label| label.number().is_none()) || (labels.last() == Some(&Label::WHITE) && are_apart)
}

/// Each used colour of the palette files, with its index.
pub fn palette_of(masks: &[&Mask]) -> BTreeSet<(Label, Label)> {
    let with_palette = masks.iter().filter(|mask| matches!(mask.values, Values::PaletteIndices(_)));
    let entry = |mask: &Mask, value| (Label::of(value, &mask.values, true), Label::of(value, &mask.values, false));
    with_palette.flat_map(|mask| mask.runs.iter().map(move |run| entry(mask, run.value))).collect()
}

/// The labels of the files that have no palette.
pub fn direct_labels(masks: &[&Mask]) -> BTreeSet<Label> {
    let direct = masks.iter().filter(|mask| !matches!(mask.values, Values::PaletteIndices(_)));
    direct.flat_map(|mask| SurveyedMask::new(mask, false, &[]).tally).flat_map(Tally::into_keys).collect()
}
