//! Proposes a meaning for each set's values, so that all sets name the same structures.

use std::collections::BTreeSet;

use super::survey::{Survey, direct_labels, palette_of};
use super::{Label, LabelSpec, Meaning, Reading, Rest, Thumbnail};
use crate::intake::choices::SideChoice;
use crate::mask::Mask;
use crate::optic::{CUP, DISC, completed_names};
use crate::text::some_of;

/// With this many labels in the sample, others are expected in the remaining files.
const OPEN_LABEL_COUNT: usize = 3;

pub struct SideEvidence<'a> {
    pub masks: Vec<&'a Mask>,
    /// The structures that have files of their own.
    pub parts: &'a [String],
    pub choice: &'a SideChoice,
}

pub struct Proposal {
    pub reading: Reading,
    /// `None` for numbered labels, which are not all known yet.
    pub structures: Option<Vec<String>>,
    /// Other structures may turn up.
    pub is_open: bool,
    pub has_instances: bool,
    /// The background first.
    pub labels: Vec<Label>,
    pub is_soft: bool,
    pub thumbnail: Option<Thumbnail>,
    /// Why the user has to confirm it.
    pub doubt: Option<String>,
}

struct Side<'a> {
    evidence: &'a SideEvidence<'a>,
    survey: Survey<'a>,
    by_colour: bool,
}

type Guess = (Meaning, Option<String>);

/// The truth comes first. `soft_threshold` is for sets of soft maps that have none of their own.
/// With `expect_optic`, an image's labels 1 around 2 are rim and cup.
pub fn propose(evidence: &[SideEvidence], soft_threshold: Option<f32>, expect_optic: bool) -> Vec<Proposal> {
    let by_colour = reads_palettes_by_colour(evidence);
    let sides: Vec<Side> = (evidence.iter().zip(by_colour))
        .map(|(evidence, by_colour)| Side {
            survey: Survey::new(&evidence.masks, by_colour, !evidence.parts.is_empty()),
            evidence,
            by_colour,
        })
        .collect();
    // What is said of one set goes before a guess about another that has the same values. But where a prediction's cup
    // is said to lie, the truth's own nesting is better evidence for the truth.
    let is_not_optic = |spec: &&LabelSpec| spec.structures.iter().all(|(name, _)| name != CUP);
    let given = evidence[0]
        .choice
        .labels
        .as_ref()
        .or_else(|| evidence.iter().filter_map(|side| side.choice.labels.as_ref()).find(is_not_optic));
    let is_covered = |side: &Side| {
        side.evidence.choice.labels.is_none()
            && side.evidence.parts.is_empty()
            && given.is_some_and(|spec| side.fits(spec))
    };
    let certain: Vec<Option<Guess>> =
        sides.iter().map(|side| if is_covered(side) { None } else { side.meaning_on_its_own(expect_optic) }).collect();
    // The sets that cannot tell what their values mean follow the first that can, or else the truth's values.
    let (lead_index, lead) = match certain.iter().enumerate().find_map(|(index, guess)| Some((index, guess.as_ref()?)))
    {
        Some((index, (meaning, _))) => (index, meaning.clone()),
        None => {
            let index = sides.iter().position(|side| side.survey.soft_threshold.is_none()).unwrap_or(0);
            (index, by_value(&sides[index], &sides))
        }
    };
    let lead_names = sides[lead_index].structure_names(&lead);
    let proposal = |(side, certain): (&Side, Option<Guess>)| {
        let (meaning, doubt) = match (side.threshold(soft_threshold), certain) {
            (Some((at, doubt)), certain) => {
                let names = certain.and_then(|(meaning, _)| side.structure_names(&meaning)).or(lead_names.clone());
                let (structure, name_doubt) = side.single_structure(names.as_deref());
                (Meaning::Threshold { at, structure }, doubt.or(name_doubt))
            }
            (None, Some(guess)) => guess,
            (None, None) => side.following(&lead, lead_names.as_deref(), &sides[lead_index]),
        };
        side.proposal(meaning, doubt)
    };
    sides.iter().zip(certain).map(proposal).collect()
}

/// Palette indices are the labels, unless an encoder has renumbered them, which shows in the colours.
fn reads_palettes_by_colour(evidence: &[SideEvidence]) -> Vec<bool> {
    let palettes: Vec<_> = evidence.iter().map(|side| palette_of(&side.masks)).collect();
    if palettes.iter().all(BTreeSet::is_empty) {
        return vec![false; evidence.len()];
    }
    let all: BTreeSet<&(Label, Label)> = palettes.iter().flatten().collect();
    let is_renumbered = all.iter().zip(all.iter().skip(1)).any(|(a, b)| a.0 == b.0);
    let direct: BTreeSet<Label> = evidence.iter().flat_map(|side| direct_labels(&side.masks)).collect();
    let decide = |(side, palette): (&SideEvidence, &BTreeSet<(Label, Label)>)| {
        let colours: BTreeSet<Label> = palette.iter().map(|&(colour, _)| colour).collect();
        // Several indices with one colour: the palette is only there because the format needs one.
        let is_telling = palette.iter().map(|&(_, index)| index).collect::<BTreeSet<_>>().len() <= colours.len();
        let fit = |is_known: &dyn Fn(Label) -> bool| {
            let count =
                |pick: fn(&(Label, Label)) -> Label| palette.iter().filter(|entry| is_known(pick(entry))).count();
            count(|entry| entry.0) > count(|entry| entry.1)
        };
        // Greys too dark to see are label numbers, as when an image of labels is saved as a GIF.
        let are_label_numbers = colours.iter().all(|colour| colour.number().is_some_and(|grey| grey < 32.0));
        let is_listed = side.choice.labels.as_ref().is_some_and(|spec| fit(&|label| spec.lists(label)));
        is_listed
            || side.choice.threshold.is_some()
            || (is_telling
                && (is_renumbered
                    || are_label_numbers
                    || (side.choice.labels.is_none() && fit(&|label| direct.contains(&label)))))
    };
    evidence.iter().zip(&palettes).map(decide).collect()
}

/// Each value is a structure of that name.
fn by_value(lead: &Side, sides: &[Side]) -> Meaning {
    let Survey { background, foreground, .. } = &lead.survey;
    let labelled = || {
        sides
            .iter()
            .filter(|side| side.evidence.choice.threshold.is_none())
            .map(|side| &side.survey)
            .filter(|survey| survey.soft_threshold.is_none())
    };
    if labelled().all(Survey::is_binary) {
        let name = labelled().find_map(|survey| survey.foreground.first()).map_or("1".into(), Label::to_string);
        return lead.binary(name);
    }
    let is_alike = |survey: &&Survey| {
        survey.background == *background
            && (foreground.is_empty() || survey.foreground.iter().any(|label| foreground.contains(label)))
    };
    let labels: BTreeSet<Label> =
        labelled().filter(is_alike).flat_map(|survey| survey.foreground.iter().copied()).collect();
    if labels.len() >= OPEN_LABEL_COUNT && labelled().all(|survey| survey.is_numbered() && !survey.is_for_display()) {
        Meaning::Numbered
    } else if labels.is_empty() {
        lead.binary("1".into())
    } else {
        Meaning::Listed(LabelSpec::by_value(*background, labels))
    }
}

impl Side<'_> {
    fn meaning_on_its_own(&self, expect_optic: bool) -> Option<Guess> {
        let survey = &self.survey;
        let listed = |spec: LabelSpec| Some((Meaning::Listed(spec), None));
        let has_parts = !self.evidence.parts.is_empty();
        match &self.evidence.choice.labels {
            Some(spec) if !has_parts || spec.structures.len() == 1 => return listed(spec.clone()),
            _ if has_parts => {
                return Some((
                    self.binary("structure".into()),
                    (!survey.is_binary()).then(|| self.doubt("each file is one structure")),
                ));
            }
            _ if survey.has_instances() => {
                let doubt = "It holds thousands of labels, which may number the instances of one structure";
                return Some((Meaning::Listed(LabelSpec::any()), Some(doubt.into())));
            }
            _ if !survey.is_flat() || survey.soft_threshold.is_some() || survey.foreground.is_empty() => return None,
            _ => {}
        }
        let [optic, fairseg, _] =
            std::array::from_fn(|index| LabelSpec::presets().nth(index).map(|(_, spec)| spec).unwrap_or_default());
        if self.fits(&fairseg) {
            return listed(fairseg);
        }
        let (rim, cup) = survey.nesting()?;
        let nested = LabelSpec::optic(survey.background, rim, cup);
        if survey.is_for_display() || (expect_optic && nested == optic) { listed(nested) } else { None }
    }

    fn following(&self, lead: &Meaning, names: Option<&[String]>, lead_side: &Side) -> Guess {
        let survey = &self.survey;
        let shares_a_label = survey.foreground.is_empty()
            || lead_side.survey.foreground.is_empty()
            || survey.foreground.iter().any(|label| lead_side.survey.foreground.contains(label));
        let Some(names) = names else { return (Meaning::Numbered, None) };
        let own_spec = match lead {
            Meaning::Listed(spec) if lead_side.evidence.parts.is_empty() && self.fits(spec) => Some(spec),
            _ => None,
        };
        if names.iter().any(|name| name == CUP) && names.iter().any(|name| name == DISC) {
            let nested = survey.nesting().map(|(rim, cup)| LabelSpec::optic(survey.background, rim, cup));
            let is_reversed = |spec: &LabelSpec| {
                survey.nesting().is_some_and(|(_, cup)| !spec.names_of(cup).iter().any(|name| name == CUP))
            };
            let preset = LabelSpec::presets().map(|(_, spec)| spec).find(|spec| self.fits(spec));
            match (own_spec.cloned().or(preset), nested) {
                (Some(spec), Some(nested)) if is_reversed(&spec) => {
                    return (Meaning::Listed(nested), Some(self.doubt("the inner one is usually the rim's value")));
                }
                (Some(spec), _) | (None, Some(spec)) => return (Meaning::Listed(spec), None),
                (None, None) => {}
            }
        } else if let Some(spec) = own_spec {
            return (Meaning::Listed(spec.clone()), None);
        }
        let has_choice = names.len() > 1 && !names.iter().any(|name| name == DISC) && !survey.foreground.is_empty();
        if survey.is_binary() && !has_choice {
            // 1 and 255 both mean "on". A 2 against a 1 may be another structure.
            let means_on = |survey: &Survey| {
                survey.foreground.iter().all(|label| label.number().is_none_or(|n| n == 1.0 || n >= 100.0))
                    || survey.background != Label::ZERO
            };
            let is_plain = shares_a_label
                || (means_on(survey) && (means_on(&lead_side.survey) || lead_side.evidence.choice.labels.is_some()));
            let (name, doubt) = self.single_structure(Some(names));
            return (
                self.binary(name),
                doubt.or_else(|| (!is_plain).then(|| self.doubt("the other set has another value"))),
            );
        }
        // Their order says nothing, so they keep their numbers until their overlap matches them.
        let own = LabelSpec::by_value(survey.background, survey.foreground.iter().copied());
        (if survey.is_numbered() && !survey.is_for_display() { Meaning::Numbered } else { Meaning::Listed(own) }, None)
    }

    fn fits(&self, spec: &LabelSpec) -> bool {
        let Survey { background, foreground, .. } = &self.survey;
        let same_background =
            if spec.background.is_empty() { !spec.lists(*background) } else { spec.background.contains(background) };
        let listed = foreground.iter().filter(|&&label| spec.lists(label)).count();
        let takes_rest = match spec.rest {
            Rest::Background => spec.background.is_empty() && listed > 0,
            // One value that is not listed, such as 255, may stand for a structure that is.
            Rest::Numbered => listed > 0 || !self.survey.is_binary(),
            Rest::In(_) => true,
        };
        // `4=3` brings one set's numbers into line with another's, and is not for that other to follow.
        let renumbers =
            |(name, labels): &(String, Vec<Label>)| name.parse::<Label>().is_ok_and(|own| !labels.contains(&own));
        same_background && !spec.structures.iter().any(renumbers) && (listed == foreground.len() || takes_rest)
    }

    fn binary(&self, name: String) -> Meaning {
        let Survey { background, foreground, .. } = &self.survey;
        let unseen = if *background == Label::Number(1.0) { Label::ZERO } else { Label::Number(1.0) };
        let labels = if foreground.is_empty() { vec![unseen] } else { foreground.clone() };
        Meaning::Listed(LabelSpec {
            structures: vec![(name, labels)],
            background: vec![*background],
            rest: Rest::Background,
        })
    }

    /// Which of the other set's structures a set with only one stands for.
    fn single_structure(&self, names: Option<&[String]>) -> (String, Option<String>) {
        let names = names.unwrap_or_default();
        let name = names.iter().find(|name| *name == DISC).or(names.first()).map_or("1", String::as_str);
        let is_clear = names.len() == 1 || !self.evidence.parts.is_empty();
        (
            name.into(),
            (!is_clear).then(|| format!("It holds one structure, and the other set holds several. It may be {name}")),
        )
    }

    fn threshold(&self, soft_threshold: Option<f32>) -> Option<(f32, Option<String>)> {
        let choice = self.evidence.choice;
        if let Some(at) = choice.threshold {
            return Some((at, None));
        }
        let proposed = self.survey.soft_threshold?;
        let lists_the_levels = |spec: &LabelSpec| {
            (spec.foreground().count() > 1 || matches!(spec.rest, Rest::In(_))) && self.evidence.parts.is_empty()
        };
        match soft_threshold {
            _ if choice.labels.as_ref().is_some_and(lists_the_levels) => None,
            Some(at) => Some((at, None)),
            None => {
                let values = match self.survey.foreground[..] {
                    [] => "probabilities or blurred edges".into(),
                    _ => format!("soft maps with the levels {}", some_of(self.labels())),
                };
                Some((
                    proposed,
                    Some(format!("These look like {values}. The structure may be the values of {proposed} or more")),
                ))
            }
        }
    }

    fn labels(&self) -> Vec<Label> {
        [self.survey.background].into_iter().chain(self.survey.foreground.iter().copied()).collect()
    }

    fn doubt(&self, reason: &str) -> String {
        format!("It holds the values {}, and {reason}", some_of(self.labels()))
    }

    fn structure_names(&self, meaning: &Meaning) -> Option<Vec<String>> {
        match meaning {
            _ if !self.evidence.parts.is_empty() => Some(completed_names(self.evidence.parts.iter().cloned())),
            Meaning::Numbered | Meaning::Named => None,
            Meaning::Listed(spec) => Some(completed_names(spec.structures.iter().map(|(name, _)| name.clone()))),
            Meaning::Threshold { structure, .. } => Some(vec![structure.clone()]),
        }
    }

    fn proposal(&self, meaning: Meaning, doubt: Option<String>) -> Proposal {
        let is_inferred = self.evidence.choice.labels.is_none() && matches!(meaning, Meaning::Listed(_));
        let background_doubt = (is_inferred && self.survey.background_is_doubtful).then(|| {
            self.doubt(&format!("{} may be the background, since it fills most of the border", self.survey.background))
        });
        let palette = if self.by_colour { Vec::new() } else { palette_of(&self.evidence.masks).into_iter().collect() };
        Proposal {
            structures: self.structure_names(&meaning),
            is_open: self.evidence.parts.is_empty()
                && matches!(meaning, Meaning::Numbered | Meaning::Listed(LabelSpec { rest: Rest::Numbered, .. })),
            has_instances: self.survey.has_instances(),
            labels: self.labels(),
            is_soft: self.survey.soft_threshold.is_some(),
            thumbnail: self.survey.thumbnail(),
            doubt: doubt.or(background_doubt),
            reading: Reading {
                options: self.evidence.choice.mask_options(),
                by_colour: self.by_colour,
                palette,
                ..Reading::of_values(meaning)
            },
        }
    }
}
