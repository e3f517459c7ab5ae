//! What one pair of masks shows of how well the reading fits. It costs next to nothing while every structure fits.

use serde::{Deserialize, Serialize};

use crate::mask::{Segmentation, Voxels, voxel_count};

/// Below this Dice, a structure is held against the other side's poorly fitting ones.
pub(super) const POOR_DICE: f32 = 0.5;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Clues {
    /// One for each true structure that is not empty.
    pub(super) structures: Box<[StructureClue]>,
    pub(super) predicted_count: usize,
    /// Of all structures together. `None` if each fits on its own.
    pub(super) foreground_dice: Option<f32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct StructureClue {
    pub name: String,
    pub dice: f32,
    /// Against everything that the prediction leaves out.
    pub inverse_dice: f32,
    pub is_predicted: bool,
    /// The predicted structure that fits it better than its namesake, with that Dice.
    pub better: Option<(String, f32)>,
    /// It lies between another structure and the background, as a band around an outline does.
    pub is_band: bool,
    /// It covers most of the image, from corner to corner.
    pub fills_image: bool,
}

fn dice(shared: u64, first: u64, second: u64) -> f32 {
    2.0 * shared as f32 / (first + second).max(1) as f32
}

fn dice_of(first: &Voxels, second: &Voxels) -> f32 {
    let span = |voxels: &Voxels| {
        voxels.ranges().first().zip(voxels.ranges().last()).map(|(first, last)| (first.start, last.end))
    };
    match span(first).zip(span(second)) {
        Some((ours, theirs)) if ours.0 < theirs.1 && theirs.0 < ours.1 => {
            dice(first.shared_count(second), first.count(), second.count())
        }
        _ => 0.0,
    }
}

fn filled(side: &Segmentation) -> impl Iterator<Item = &(String, Voxels)> {
    side.structures.iter().filter(|(_, voxels)| !voxels.is_empty())
}

fn foreground(side: &Segmentation) -> Voxels {
    Voxels::union_of(side.structures.iter().map(|(_, voxels)| voxels))
}

impl Clues {
    /// Both lie on one grid.
    pub fn new(truth: &Segmentation, pred: &Segmentation) -> Self {
        let (all, empty) = (voxel_count(truth.geometry.size), Voxels::default());
        let clue = |(name, voxels): &(String, Voxels)| {
            let predicted = pred.get(name).unwrap_or(&empty);
            let (shared, ours, theirs) = (voxels.shared_count(predicted), voxels.count(), predicted.count());
            StructureClue {
                name: name.clone(),
                dice: dice(shared, ours, theirs),
                inverse_dice: dice(ours - shared, ours, all - theirs),
                is_predicted: theirs > 0,
                better: None,
                is_band: false,
                fills_image: 2 * ours > all && voxels.contains(0) && voxels.contains(all as u32 - 1),
            }
        };
        let mut clues = Self {
            structures: filled(truth).map(clue).collect(),
            predicted_count: filled(pred).count(),
            foreground_dice: None,
        };
        if clues.structures.iter().any(|clue| clue.dice < POOR_DICE) {
            clues.look_further(truth, pred);
        }
        clues
    }

    fn look_further(&mut self, truth: &Segmentation, pred: &Segmentation) {
        let fits = |name: &String| self.structures.iter().any(|clue| clue.name == *name && clue.dice >= POOR_DICE);
        let spare: Vec<&(String, Voxels)> = filled(pred).filter(|(name, _)| !fits(name)).collect();
        let all_true = foreground(truth);
        self.foreground_dice = Some(dice_of(&all_true, &foreground(pred)));
        for (clue, (_, voxels)) in
            self.structures.iter_mut().zip(filled(truth)).filter(|(clue, _)| clue.dice < POOR_DICE)
        {
            let best =
                spare.iter().map(|(name, other)| (name, dice_of(voxels, other))).max_by(|a, b| a.1.total_cmp(&b.1));
            clue.better = best
                .filter(|&(name, dice)| *name != clue.name && dice > clue.dice)
                .map(|(name, dice)| (name.clone(), dice));
            let lies_between = |range: &&std::ops::Range<u32>| {
                all_true.contains(range.start.wrapping_sub(1)) != all_true.contains(range.end)
            };
            let is_thin = 4 * voxels.count() < all_true.count();
            clue.is_band = is_thin
                && !clue.is_predicted
                && 2 * voxels.ranges().iter().filter(lies_between).count() > voxels.ranges().len();
        }
    }
}
