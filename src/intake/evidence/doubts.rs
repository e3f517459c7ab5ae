//! Turns evidence against a reading into a question, with the choices that would settle it.

use serde::{Deserialize, Serialize};

use super::tally::{Evidence, FAR_BETTER, MIN_CASES, Match, StructureTally};
use crate::intake::labels::Rest;
use crate::intake::{Choices, Label, LabelSpec, Meaning, Plan, Reading, Recipe, TRUTH};
use crate::problem::{NameKind, Problem, Remedy, Rename};
use crate::text::{counted, some_of};

/// A mean Dice below this is no overlap to speak of.
const NO_OVERLAP: f64 = 0.05;
/// With this many labels in a case, they may number its instances.
const MANY_LABELS: f64 = 8.0;
/// More labels than this that each fit another are instances in another order.
const MAX_EXCHANGED_LABELS: usize = 24;
/// The values that data sets give to what is not to be scored.
const VOID_LABELS: [&str; 5] = ["255", "254", "65535", "-1", "-100"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct Doubt {
    /// Its cause gives the evidence.
    pub problem: Problem,
    /// The choices under which the files are read the other way, if there is one.
    pub proposal: Option<Choices>,
}

pub struct Doubter<'a> {
    pub recipe: &'a Recipe,
    pub plan: &'a Plan,
    pub choices: &'a Choices,
}

fn is_number(name: &str) -> bool {
    name.parse::<Label>().is_ok()
}

impl Doubter<'_> {
    /// `evidence` has one for each method.
    pub fn first(&self, evidence: &[Evidence]) -> Option<Doubt> {
        let each = |look: &dyn Fn(usize, &Evidence) -> Option<Doubt>| {
            (1..).zip(evidence).find_map(|(side, own)| look(side, own))
        };
        let fullest = evidence.iter().max_by_key(|own| own.cases)?;
        self.empty_truth(fullest)
            .or_else(|| self.inverted_truth(fullest))
            .or_else(|| each(&|side, own| self.inverted(side, own)))
            .or_else(|| self.void_band(evidence))
            .or_else(|| each(&|side, own| self.other_matching(side, own)))
            .or_else(|| each(&|side, own| self.no_overlap(side, own)))
    }

    fn name(&self, side: usize) -> &str {
        &self.plan.sides[side].name
    }

    fn reading(&self, side: usize) -> &Reading {
        side.checked_sub(1).map_or(&self.recipe.truth, |method| &self.recipe.preds[method])
    }

    /// What the side's values mean, unless its structures are named by its files or by their names.
    fn spec(&self, side: usize) -> Option<LabelSpec> {
        let (reading, summary) = (self.reading(side), &self.plan.sides[side]);
        let mut spec = match &reading.meaning {
            _ if !summary.parts.is_empty() => return None,
            Meaning::Named => return None,
            Meaning::Listed(spec) => spec.clone(),
            Meaning::Threshold { at, structure } => LabelSpec::single(structure, Label::Number(*at)),
            Meaning::Numbered => {
                let labels = summary.labels.iter().skip(1).filter_map(|label| label.value.parse().ok());
                LabelSpec { rest: Rest::Numbered, ..LabelSpec::by_value(Label::ZERO, labels) }
            }
        };
        spec.structures.iter_mut().for_each(|(name, _)| *name = reading.called(name));
        Some(spec)
    }

    /// With no `side`, the labels are for every side.
    fn relabel(&self, cause: String, about: usize, side: Option<usize>, spec: LabelSpec) -> Doubt {
        let mut choices = self.choices.clone();
        for changed in (0..self.plan.sides.len()).filter(|&changed| side.is_none_or(|side| side == changed)) {
            choices.side_mut(self.name(changed)).labels = Some(spec.clone());
        }
        let remedy = Remedy::Labels { side: side.map(|side| self.name(side).into()), proposal: Some(spec.to_string()) };
        // A structure that is made of others, as the disc is, has no label to change.
        if self.spec(side.unwrap_or(about)).is_some_and(|own| own == spec) {
            return self.unexplained(cause, about);
        }
        Doubt { problem: Problem::new(cause).in_file(self.name(about)).with_remedy(remedy), proposal: Some(choices) }
    }

    fn unexplained(&self, cause: String, side: usize) -> Doubt {
        Doubt { problem: Problem::new(cause).in_file(self.name(side)), proposal: None }
    }

    fn empty_truth(&self, evidence: &Evidence) -> Option<Doubt> {
        let cause =
            format!("all {} true masks are empty as they were read. Check the set and its labels", evidence.cases);
        (evidence.cases >= MIN_CASES && evidence.structures.is_empty()).then(|| self.unexplained(cause, 0))
    }

    /// The side's one structure exchanged with its background.
    fn exchanged(&self, side: usize) -> Option<LabelSpec> {
        let spec = self.spec(side).filter(|spec| spec.rest == Rest::Background)?;
        let [(name, labels)] = &spec.structures[..] else { return None };
        let is_listed = matches!(self.reading(side).meaning, Meaning::Listed(_));
        let background = if spec.background.is_empty() { vec![Label::ZERO] } else { spec.background.clone() };
        is_listed.then(|| LabelSpec {
            structures: vec![(name.clone(), background)],
            background: labels.clone(),
            rest: Rest::Background,
        })
    }

    fn inverted_truth(&self, evidence: &Evidence) -> Option<Doubt> {
        let tally = only(evidence).filter(|tally| 10 * tally.filling_cases >= 9 * evidence.cases)?;
        let spec = self.exchanged(0).filter(|_| self.choices.side(TRUTH).labels.is_none())?;
        let cause = format!(
            "the structure covers most of the image and its corners in {}, so it may be the background",
            counted(tally.filling_cases as usize, "case")
        );
        let are_alike = (1..self.plan.sides.len()).all(|side| self.spec(side) == self.spec(0));
        Some(self.relabel(cause, 0, (!are_alike).then_some(0), spec))
    }

    fn inverted(&self, side: usize, evidence: &Evidence) -> Option<Doubt> {
        let tally = only(evidence).filter(|tally| tally.predicted_cases == tally.cases)?;
        let (as_read, inverse) = (tally.mean_dice(), tally.mean_inverse_dice());
        let cause = format!(
            "its background fits the true structure with Dice {inverse:.2}, and its foreground with {as_read:.2}, so the two may be exchanged"
        );
        (inverse >= 0.5 && inverse - as_read >= FAR_BETTER).then(|| match self.exchanged(side) {
            Some(spec) => self.relabel(cause, side, Some(side), spec),
            None => self.unexplained(cause, side),
        })
    }

    /// Where the labels fit better under other names, or not at all but for their union.
    pub fn other_matching(&self, side: usize, evidence: &Evidence) -> Option<Doubt> {
        let (truth_spec, pred_spec) = (self.spec(0), self.spec(side));
        // Where both sides state a name, it is the model that confuses the two.
        let are_stated = truth_spec.is_none() && pred_spec.is_none();
        let matches = evidence.better_matches(|pred| !are_stated || !evidence.structures.contains_key(pred));
        let has_many = evidence.structure_count() >= MANY_LABELS * f64::from(evidence.cases)
            && evidence.structures.keys().all(|name| is_number(name));
        if has_many
            && !(1..=MAX_EXCHANGED_LABELS).contains(&matches.len())
            && let Some(doubt) = self.as_one(side, evidence, "the labels may number instances")
        {
            return Some(doubt);
        }
        let best_dice = matches.first().map_or(0.0, |found| found.dice);
        let is_one_for_several = evidence.most_predicted == 1
            && evidence.structures.len() > 1
            && evidence.mean_foreground_dice() > best_dice + 0.1;
        if is_one_for_several
            && let Some(doubt) = self.as_one(side, evidence, "its one label may stand for all of the truth's")
        {
            return Some(doubt);
        }
        let Match { dice, dice_as_read, .. } = matches.first()?;
        let pairs = some_of(matches.iter().map(|found| format!("its {} fits the truth's {}", found.pred, found.truth)));
        let cause = format!(
            "{pairs} (Dice {dice:.2}, against {dice_as_read:.2} as read), so the sets may label them differently"
        );
        let forward: Vec<(&str, &str)> = matches.iter().map(|found| (found.pred, found.truth)).collect();
        // A truth that borrowed the prediction's names would borrow the corrected ones too.
        let is_borrowed = self.plan.sides[side].has_own_names
            && !self.plan.sides[0].has_own_names
            && truth_spec.is_some()
            && matches.iter().all(|found| !is_number(found.truth) || !is_number(found.pred));
        Some(match (pred_spec.filter(|_| !is_borrowed), truth_spec) {
            (Some(spec), _) => self.relabel(
                cause,
                side,
                Some(side),
                spec.renamed(&forward, |name| {
                    evidence.structures.get(name).is_some_and(|tally| tally.predicted_cases > 0)
                }),
            ),
            (None, Some(spec)) => {
                let backward: Vec<(&str, &str)> = forward.iter().map(|&(pred, truth)| (truth, pred)).collect();
                self.relabel(
                    cause,
                    side,
                    Some(0),
                    spec.renamed(&backward, |name| evidence.structures.contains_key(name)),
                )
            }
            (None, None) => {
                let mut choices = self.choices.clone();
                choices
                    .side_mut(self.name(side))
                    .renames
                    .extend(forward.iter().map(|&(from, to)| (from.into(), to.into())));
                let rename = |&(from, to): &(&str, &str)| Rename {
                    of: NameKind::Structure,
                    table: None,
                    from: from.into(),
                    to: to.into(),
                };
                let remedy = Remedy::SameStructures { proposal: forward.iter().map(rename).collect() };
                Doubt {
                    problem: Problem::new(cause).in_file(self.name(side)).with_remedy(remedy),
                    proposal: Some(choices),
                }
            }
        })
    }

    fn as_one(&self, side: usize, evidence: &Evidence, guess: &str) -> Option<Doubt> {
        let (as_read, together) = (evidence.mean_dice(), evidence.mean_foreground_dice());
        let cause = format!(
            "label by label its Dice is {as_read:.2}, and with all labels as one structure {together:.2}, so {guess}"
        );
        // A model that names its one structure may well predict just that one.
        let is_unnamed = self.spec(side).is_some_and(|spec| spec.structures.iter().all(|(name, _)| is_number(name)));
        (is_unnamed && together - as_read >= FAR_BETTER).then(|| self.relabel(cause, side, None, LabelSpec::any()))
    }

    fn void_band(&self, evidence: &[Evidence]) -> Option<Doubt> {
        let is_void = |(name, tally): &(&String, &StructureTally)| {
            let is_unpredicted = |own: &Evidence| own.structures.get(*name).is_none_or(StructureTally::is_unpredicted);
            is_number(name)
                && evidence.iter().all(is_unpredicted)
                && (VOID_LABELS.contains(&name.as_str())
                    || (tally.cases >= MIN_CASES && 2 * tally.band_cases > tally.cases))
        };
        let fullest = evidence.iter().max_by_key(|own| own.cases).filter(|own| own.structures.len() > 1)?;
        let (name, tally) = fullest.structures.iter().find(is_void)?;
        let cause = format!(
            "the label {name} is in {} and in no prediction, so it may mark voxels that are not to be scored",
            counted(tally.cases as usize, "true mask")
        );
        let mut choices = self.choices.clone();
        choices.ignored_labels.push(name.clone());
        let problem = Problem::new(cause).in_file(TRUTH).with_remedy(Remedy::IgnoreLabel { label: name.clone() });
        Some(Doubt { problem, proposal: Some(choices) })
    }

    fn no_overlap(&self, side: usize, evidence: &Evidence) -> Option<Doubt> {
        let is_scored =
            |name: &String| self.recipe.rules.structures.as_ref().is_none_or(|scored| scored.contains(name));
        let mut scored = evidence.structures.iter().filter(|(name, _)| is_scored(name)).peekable();
        let is_apart = evidence.cases >= MIN_CASES
            && scored.peek().is_some()
            && scored.all(|(_, tally)| tally.mean_dice() < NO_OVERLAP);
        let found =
            if evidence.most_predicted == 0 { "are empty as they were read" } else { "hardly overlap the truth" };
        let cause = format!(
            "all {} predictions {found}. Check the pairs, the labels and which way up they are",
            evidence.cases
        );
        is_apart.then(|| self.unexplained(cause, side))
    }
}

fn only(evidence: &Evidence) -> Option<&StructureTally> {
    evidence.structures.values().next().filter(|_| evidence.structures.len() == 1)
}
