//! One method's clues, summed over a cohort.

use std::collections::BTreeMap;

use super::clues::{Clues, POOR_DICE};

/// Another reading fits far better when it raises a mean Dice by this much.
pub(super) const FAR_BETTER: f64 = 0.35;
/// What holds in this many cases is no accident of one.
pub(super) const MIN_CASES: u32 = 3;
/// In fewer cases, another matching has to raise the mean over all structures by this much.
const MIN_OVERALL_GAIN: f64 = 0.15;

/// Sums over the cases whose truth has the structure.
#[derive(Default)]
pub(super) struct StructureTally {
    pub cases: u32,
    dice: f64,
    inverse_dice: f64,
    better: BTreeMap<String, f64>,
    pub predicted_cases: u32,
    pub band_cases: u32,
    pub filling_cases: u32,
}

impl StructureTally {
    /// Under its own name or any other.
    pub fn is_unpredicted(&self) -> bool {
        self.predicted_cases == 0 && self.better.values().all(|sum| sum / f64::from(self.cases) < f64::from(POOR_DICE))
    }

    pub fn mean_dice(&self) -> f64 {
        self.dice / f64::from(self.cases)
    }

    pub fn mean_inverse_dice(&self) -> f64 {
        self.inverse_dice / f64::from(self.cases)
    }
}

#[derive(Default)]
pub struct Evidence {
    pub(super) cases: u32,
    pub(super) structures: BTreeMap<String, StructureTally>,
    pub(super) most_predicted: usize,
    /// Summed once for each true structure, as `dice` is.
    foreground_dice: f64,
}

/// A true structure, and the predicted one of another name that fits it.
pub(super) struct Match<'a> {
    pub truth: &'a str,
    pub pred: &'a str,
    pub dice: f64,
    pub dice_as_read: f64,
    cases: u32,
}

impl Evidence {
    pub fn add(&mut self, clues: &Clues) {
        self.cases += 1;
        self.most_predicted = self.most_predicted.max(clues.predicted_count);
        for clue in &clues.structures {
            let tally = self.structures.entry(clue.name.clone()).or_default();
            tally.cases += 1;
            tally.dice += f64::from(clue.dice);
            tally.inverse_dice += f64::from(clue.inverse_dice);
            tally.predicted_cases += u32::from(clue.is_predicted);
            tally.band_cases += u32::from(clue.is_band);
            tally.filling_cases += u32::from(clue.fills_image);
            if let Some((name, dice)) = &clue.better {
                *tally.better.entry(name.clone()).or_default() += f64::from(*dice);
            }
            self.foreground_dice += f64::from(clues.foreground_dice.unwrap_or(clue.dice));
        }
    }

    /// Every true structure of every case.
    pub(super) fn structure_count(&self) -> f64 {
        self.structures.values().map(|tally| f64::from(tally.cases)).sum()
    }

    pub(super) fn mean_dice(&self) -> f64 {
        self.structures.values().map(|tally| tally.dice).sum::<f64>() / self.structure_count()
    }

    pub(super) fn mean_foreground_dice(&self) -> f64 {
        self.foreground_dice / self.structure_count()
    }

    /// The surest first, and no predicted structure twice. Empty unless they matter to the cohort.
    pub(super) fn better_matches(&self, may_move: impl Fn(&str) -> bool) -> Vec<Match<'_>> {
        let mut matches: Vec<Match> = Vec::new();
        for (truth, tally) in &self.structures {
            let best = tally.better.iter().filter(|(pred, _)| may_move(pred)).max_by(|a, b| a.1.total_cmp(b.1));
            let Some((pred, sum)) = best else { continue };
            let (dice, dice_as_read) = (sum / f64::from(tally.cases), tally.mean_dice());
            if dice >= f64::from(POOR_DICE) && dice - dice_as_read >= FAR_BETTER {
                matches.push(Match { truth, pred, dice, dice_as_read, cases: tally.cases });
            }
        }
        let gain = |found: &Match| (found.dice - found.dice_as_read) * f64::from(found.cases);
        matches.sort_by(|a, b| gain(b).total_cmp(&gain(a)));
        let mut taken = std::collections::BTreeSet::new();
        matches.retain(|found| taken.insert(found.pred));
        let do_matter = matches.iter().any(|found| found.cases >= MIN_CASES)
            || matches.iter().map(gain).sum::<f64>() >= MIN_OVERALL_GAIN * self.structure_count();
        if do_matter { matches } else { Vec::new() }
    }
}
