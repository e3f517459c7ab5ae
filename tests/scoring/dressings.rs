//! One cohort, saved in many ways, always gives the same scores.

use proptest::prelude::*;
use segfair::internal::cases::words::Role;
use segfair::internal::formats::write;
use segfair::internal::intake::{Choices, SourceChoice};

use crate::scenario::*;
use crate::support::seeded;
use crate::volumes::*;

const CASES: usize = 4;
const SPELLINGS: [[&str; 3]; 2] = [["liver", "spleen", "kidney_left"], ["Liver", "Spleen", "Left Kidney"]];
const SIDES: [[usize; 3]; 3] = [[5, 4, 6], [4, 5, 3], [3, 3, 4]];

/// Predictions are moved by one voxel along an axis that depends on the case.
fn start(organ: usize, case: usize, is_pred: bool) -> Size {
    let mut start = [[2, 3, 2], [11, 2, 4], [9, 11, 9]][organ];
    start[case % 3] += usize::from(is_pred);
    start
}

/// Two boxes with the side `n`, one voxel apart along it, have Dice (n - 1) / n.
fn expected_dice(organ: usize, case: usize) -> f64 {
    1.0 - 1.0 / SIDES[organ][case % 3] as f64
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Naming {
    Numbers,
    Header,
    DatasetFile,
    FilePerOrgan,
}

#[derive(Clone, Debug)]
struct Dressing {
    naming: Naming,
    values: Vec<i16>,
    spelling: usize,
    is_nrrd: bool,
    order: Vec<usize>,
    flips: [bool; 3],
    /// Each file is cut to what it holds, with a voxel to spare.
    is_cropped: bool,
    layout: usize,
    has_clutter: bool,
}

fn dressing() -> impl Strategy<Value = Dressing> {
    let naming =
        prop::sample::select(&[Naming::Numbers, Naming::Header, Naming::DatasetFile, Naming::FilePerOrgan][..]);
    let values = prop_oneof![2 => Just(vec![1, 2, 3]), 1 => Just(vec![1, 2, 3, 7]).prop_shuffle()];
    (naming, values, 0..2_usize, Just(vec![0, 1, 2]).prop_shuffle(), any::<[bool; 3]>(), any::<[bool; 3]>(), 0..3_usize)
        .prop_map(|(naming, values, spelling, order, flips, [is_nrrd, is_cropped, has_clutter], layout)| Dressing {
            naming,
            values,
            spelling,
            is_nrrd,
            order,
            flips,
            is_cropped,
            layout,
            has_clutter,
        })
}

impl Dressing {
    fn file(&self, organs: &[usize], case: usize, is_pred: bool) -> Vec<u8> {
        let mut storage = Storage { order: self.order.clone().try_into().unwrap(), flips: self.flips, ..WHOLE };
        for axis in (0..3).filter(|_| self.is_cropped) {
            let first = organs.iter().map(|&organ| start(organ, case, is_pred)[axis]).min().unwrap() - 1;
            let end =
                organs.iter().map(|&organ| start(organ, case, is_pred)[axis] + SIDES[organ][axis]).max().unwrap() + 1;
            (storage.start[axis], storage.size[axis]) = (first, end - first);
        }
        let value = |at: Size| {
            let organ = organs.iter().find(|&&organ| is_in(at, start(organ, case, is_pred), SIDES[organ]));
            organ.map_or(0, |&organ| if organs.len() == 1 { 1 } else { self.values[organ] })
        };
        let names: Vec<_> = SPELLINGS[self.spelling]
            .into_iter()
            .zip(self.values.clone())
            .filter(|_| self.naming == Naming::Header)
            .collect();
        if self.is_nrrd { storage.nrrd(&names, value) } else { storage.nifti(&names, value) }
    }

    fn files(&self, root: &str, is_pred: bool) -> Vec<(String, Vec<u8>)> {
        let (names, extension, mut files) =
            (SPELLINGS[self.spelling], if self.is_nrrd { "nrrd" } else { "nii" }, Vec::new());
        for case in 0..CASES {
            let folder = match self.layout {
                0 if self.naming != Naming::FilePerOrgan => root.to_string(),
                1 if self.naming != Naming::FilePerOrgan => format!("{root}/fold_{}", case % 2),
                _ => format!("{root}/case_{case}"),
            };
            if self.naming == Naming::FilePerOrgan {
                let path = |name: &str| match self.layout {
                    0 => format!("{folder}/segmentations/{name}.{extension}"),
                    1 => format!("{root}/case_{case}_{name}.{extension}"),
                    _ => format!("{folder}/{name}.{extension}"),
                };
                files.extend((0..3).map(|organ| (path(names[organ]), self.file(&[organ], case, is_pred))));
            } else {
                let stem = if self.layout == 2 { "segmentation".into() } else { format!("case_{case}") };
                files.push((format!("{folder}/{stem}.{extension}"), self.file(&[0, 1, 2], case, is_pred)));
            }
            if self.has_clutter {
                let colours: Vec<u8> = (0..3 * 40 * 30).map(|at| scan([at, at / 7, 3]) as u8).collect();
                files.push((format!("{folder}/case_{case}_ct.nii"), WHOLE.nifti(&[], scan)));
                files.push((format!("{folder}/preview_{case}.png"), write::rgb_png(40, 30, &colours)));
                files.push((format!("{folder}/log_{case}.txt"), b"done".to_vec()));
            }
        }
        if self.naming == Naming::DatasetFile {
            let labels: String =
                names.iter().zip(&self.values).map(|(name, value)| format!(", {name:?}: {value}")).collect();
            files.push((
                format!("{root}/dataset.json"),
                format!("{{\"labels\": {{\"background\": 0{labels}}}}}").into_bytes(),
            ));
        }
        files
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn every_dressing_gives_the_same_scores_or_a_question(truth in dressing(), pred in dressing(), starts_exchanged: bool) {
        let scenario = Scenario::in_memory([truth.files("truth", false), pred.files("unet", true)].concat());
        let mut choices = Choices::default();
        if starts_exchanged {
            // The user takes the sets the wrong way round, accepts whatever is proposed, and then puts the roles right.
            let roles = |roles: [Role; 2]| {
                let sets = scenario.plan().sources.into_iter().filter(|set| matches!(set.role, Role::Truth | Role::Prediction));
                sets.map(|set| SourceChoice { role: roles[usize::from(set.role != Role::Truth)], source: set.name, method: "unet".into() }).collect()
            };
            choices = scenario.accepting(Choices { sources: roles([Role::Prediction, Role::Truth]), ..choices }).0;
            choices.sources = roles([Role::Truth, Role::Prediction]);
        }
        let (_, study, questions) = scenario.accepting(choices);
        prop_assert_eq!((study.case_ids.len(), study.structures.len(), &study.failed_cases), (CASES, 3, &vec![]));
        let mut found = [false; 3];
        for structure in &study.structures {
            let dice = |case: usize| score_of(&study, &study.case_ids[case], structure).1.dice.unwrap();
            let organ = (0..3).find(|&organ| (0..CASES).all(|case| (dice(case) - expected_dice(organ, case)).abs() < 1e-12));
            prop_assert!(organ.is_some(), "{structure}: {:?}", dice_values(&study));
            found[organ.unwrap()] = true;
            prop_assert!(structure.parse::<u8>().is_ok() || SPELLINGS.iter().any(|names| names[organ.unwrap()] == structure));
            prop_assert_eq!(score_of(&study, &study.case_ids[1], structure).1.hd, Some(SPACING_MM[1].into()));
        }
        prop_assert_eq!(found, [true; 3]);
        // Only bare numbers, against a side that has other numbers or none, leave anything to ask.
        let namings = [truth.naming, pred.naming];
        let agree = truth.values[..3] == pred.values[..3] && !namings.contains(&Naming::FilePerOrgan);
        prop_assert!(questions.is_empty() || (namings.contains(&Naming::Numbers) && !agree), "{questions:?}");
    }
}
