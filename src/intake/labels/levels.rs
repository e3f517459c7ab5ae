//! Finds the levels that one file's values stand for, where resampling or JPEG has moved them.

use std::collections::BTreeMap;

use super::Label;
use super::numbering::Numbering;
use crate::mask::Mask;

/// A file with more distinct values is continuous.
const MAX_TALLIED: usize = 1 << 16;
/// How far a float may lie from a whole number and still be rounded.
const MAX_ROUNDING: f32 = 0.1;
/// How far a stray value may lie from its level, in 8-bit steps.
const STRAY_REACH: f32 = 16.0;
/// How far JPEG's ringing reaches. Anything further from every level may be a level itself.
const RINGING_REACH: f32 = 48.0;
const USUAL_LEVELS: [f32; 3] = [0.0, 128.0, 255.0];
const MAX_LOSSY_LEVELS: usize = 12;
const MIN_LEVEL_VOXELS: u64 = 16;

#[derive(Clone, Copy, Default)]
pub struct Count {
    pub voxels: u64,
    pub runs: u64,
}

impl Count {
    /// A label covers stretches, while noise changes from voxel to voxel.
    pub fn is_solid(self) -> bool {
        self.voxels >= 3 * self.runs
    }
}

pub type Tally = BTreeMap<Label, Count>;

/// `None` for a continuous file.
pub fn tally(mask: &Mask, by_colour: bool) -> Option<Tally> {
    let mut numbering = Numbering::new(|value| Label::of(value, &mask.values, by_colour));
    let mut counts: Vec<Count> = Vec::new();
    for (range, value) in mask.spans() {
        let number = numbering.number(value);
        if number == MAX_TALLIED {
            return None;
        } else if number == counts.len() {
            counts.push(Count::default());
        }
        counts[number].voxels += range.len() as u64;
        counts[number].runs += 1;
    }
    Some(numbering.into_numbers().into_iter().map(|(label, number)| (label, counts[number])).collect())
}

/// How a file's values are brought back to levels.
pub enum Repair {
    Round,
    Snap(Vec<Label>),
}

impl Repair {
    /// `None` if the values are levels already, or are no labels at all. `known` are the levels of the other files.
    pub fn find(mask: &Mask, tally: Option<&Tally>, known: &[Label]) -> Option<Self> {
        let offsets = || mask.runs.iter().map(|run| (run.value - run.value.round_ties_even()).abs());
        if tally.is_none_or(|tally| tally.keys().any(|&label| label.is_fraction()))
            && offsets().any(|offset| offset > 0.0)
        {
            return offsets().all(|offset| offset <= MAX_ROUNDING).then_some(Self::Round);
        }
        let levels = if mask.lossy { lossy_levels(tally?, known) } else { levels_among_strays(tally?) }?;
        tally?.keys().any(|label| !levels.contains(label)).then_some(Self::Snap(levels))
    }

    pub fn apply(&self, label: Label) -> Label {
        match self {
            Self::Round => label.number().map_or(label, |number| Label::Number(number.round() + 0.0)),
            Self::Snap(levels) => nearest(levels, label).unwrap_or(label),
        }
    }

    pub fn note(&self) -> &'static str {
        match self {
            Self::Round => "Values close to whole numbers were rounded.",
            Self::Snap(_) => "Stray values, such as JPEG leaves, were snapped to the nearest level.",
        }
    }
}

fn nearest(levels: &[Label], label: Label) -> Option<Label> {
    levels.iter().copied().min_by(|a, b| a.lossy_distance(label).total_cmp(&b.lossy_distance(label)))
}

fn distance_to(levels: &[Label], label: Label) -> f32 {
    nearest(levels, label).map_or(f32::INFINITY, |level| level.lossy_distance(label))
}

/// The nearby colour whose channels are all 0, 128 or 255, if there is one.
fn usual_level(label: Label, reach: f32) -> Option<Label> {
    let [red, green, blue] =
        label.channels().map(|value| USUAL_LEVELS.into_iter().find(|level| (level - value).abs() <= reach));
    Some(Label::colour((red? as u32) << 16 | (green? as u32) << 8 | blue? as u32))
}

/// Labels 0, 1, 2 and 255 also lie near two levels, so the values must look like noise too.
fn levels_among_strays(tally: &Tally) -> Option<Vec<Label>> {
    let mut around: BTreeMap<Label, Vec<(Label, Count)>> = BTreeMap::new();
    for (&label, &count) in tally {
        around.entry(usual_level(label, STRAY_REACH)?).or_default().push((label, count));
    }
    let is_noisy_high = around.iter().any(|(&level, values)| level != Label::ZERO && values.len() > 1);
    let mut strays = around.iter().flat_map(|(level, values)| values.iter().filter(move |(label, _)| label != level));
    let has_strays = around.values().any(|values| values.len() > 1);
    let is_noise = is_noisy_high || strays.all(|(label, count)| !count.is_solid() && label.distance(Label::ZERO) > 2.0);
    (around.len() > 1 && has_strays && is_noise).then(|| around.into_keys().collect())
}

/// A level is a peak: most of the values within ringing reach of it lie close to it. A blurred edge has none.
fn lossy_levels(tally: &Tally, known: &[Label]) -> Option<Vec<Label>> {
    let mut by_count: Vec<(Label, u64)> = tally.iter().map(|(&label, count)| (label, count.voxels)).collect();
    by_count.sort_by_key(|&(_, voxels)| std::cmp::Reverse(voxels));
    let voxels_where = |wanted: &dyn Fn(Label) -> bool| -> u64 {
        by_count.iter().filter(|&&(label, _)| wanted(label)).map(|&(_, voxels)| voxels).sum()
    };
    let mut levels = known.to_vec();
    let mut tried = Vec::new();
    for &(label, _) in &by_count {
        if distance_to(&levels, label) <= RINGING_REACH || distance_to(&tried, label) <= STRAY_REACH {
            continue;
        }
        if tried.len() == 4 * MAX_LOSSY_LEVELS {
            break;
        }
        tried.push(label);
        let is_near = |other: Label| other.lossy_distance(label) <= RINGING_REACH.min(distance_to(&levels, other));
        let near = voxels_where(&is_near);
        let close =
            voxels_where(&|other| is_near(other) && (other.brightness() - label.brightness()).abs() <= STRAY_REACH);
        // A tiny file has no room for a large level.
        let is_large = close >= MIN_LEVEL_VOXELS.min(voxels_where(&|_| true) / 4);
        if is_large && 3 * close >= 2 * near {
            levels.push(usual_level(label, STRAY_REACH / 2.0).unwrap_or(label));
        }
    }
    let background = by_count.first()?.0;
    let foreground_voxels = voxels_where(&|label| label.lossy_distance(background) > RINGING_REACH);
    let unexplained_voxels = voxels_where(&|label| distance_to(&levels, label) > RINGING_REACH);
    // With no foreground, values that differ are labels too close for JPEG to hold, not ringing.
    let is_explained =
        if foreground_voxels == 0 { tally.len() == 1 } else { 3 * unexplained_voxels <= foreground_voxels };
    (is_explained && levels.len() <= MAX_LOSSY_LEVELS).then_some(levels)
}
