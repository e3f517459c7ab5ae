use segfair::internal::files::{self, GivenFile};
use segfair::internal::generate::{CopyCheck, Model, ModelInfo, NotChecked, TrainingCase, training_fingerprint};
use segfair::internal::mask::{Mask, RunWriter};
use segfair::internal::optic::outline::{OpticMask, write_xyz};
use segfair::internal::quality::intake::{Extractor, SetPlan, read_set};
use segfair::internal::quality::{Comparison, QualityOptions};
use xxhash_rust::xxh3::xxh3_128;

use crate::model::{CASES, trainer};

fn trained_on(cases: &[TrainingCase]) -> ModelInfo {
    Model::from_safetensors(&trainer(cases, 1).model().to_safetensors().unwrap()).unwrap().info().clone()
}

/// The mask drawn again, each point of its cloud moved by `change`.
fn redrawn(mask: &OpticMask, change: impl Fn([f32; 3]) -> [f32; 3]) -> OpticMask {
    OpticMask::fill(&mask.cloud().into_iter().map(change).collect::<Vec<_>>(), [798, 664]).unwrap()
}

fn from_labels([columns, rows]: [u32; 2], labels: &[f32]) -> OpticMask {
    let mut runs = RunWriter::default();
    labels.iter().for_each(|&label| runs.push(label, 1));
    OpticMask::clean(&Mask { size: [columns, rows, 1], runs: runs.finish(), ..Mask::default() }).unwrap()
}

#[test]
fn the_fingerprint_stays_as_saved_models_have_it() {
    let mask = from_labels([4, 3], &[0., 1., 1., 1., 0., 1., 2., 1., 0., 1., 1., 1.]);
    // For the disc and then the cup: the number of spans, and each one's row, start and end from the disc's first pixel.
    let numbers: [i32; 14] = [3, 0, 0, 3, 1, 0, 3, 2, 0, 3, 1, 1, 1, 2];
    let expected = xxh3_128(&xxh3_128(numbers.map(i32::to_le_bytes).as_flattened()).to_le_bytes());
    assert_eq!(
        training_fingerprint(&[TrainingCase { id: "eye".into(), mask, group: None }]),
        format!("{expected:032x}")
    );
}

#[test]
fn copies_are_flagged_wherever_they_lie_and_new_masks_are_not() {
    let check = CopyCheck::new(&trained_on(&CASES[..200]), &CASES[..200]).unwrap();
    for case in &CASES[..20] {
        let moved = redrawn(&case.mask, |[row, column, z]| [row + 30.3, column - 50.6, z]);
        let nearest = check.nearest(&moved.cloud()).unwrap();
        assert!(nearest.is_copy && nearest.id == case.id, "{nearest:?}");
    }
    assert!(CASES[200..].iter().filter(|case| check.nearest(&case.mask.cloud()).unwrap().is_copy).count() <= 2);
}

#[test]
fn only_the_whole_training_set_can_check_a_model() {
    let own = &CASES[..20];
    let model = trained_on(own);
    let renamed = |case: &TrainingCase| TrainingCase { id: "eye".into(), group: None, ..case.clone() };
    let reordered_with_a_repeat: Vec<_> = own.iter().rev().chain(&own[..1]).map(renamed).collect();
    assert!(CopyCheck::new(&model, &reordered_with_a_repeat).is_ok());

    let mut one_pixel_changed = own.to_vec();
    let mut labels = own[7].mask.to_mask().to_dense(|label| label);
    let before_cup = labels.iter().position(|&label| label == 2.0).unwrap() - 1;
    labels[before_cup] = 2.0;
    one_pixel_changed[7].mask = from_labels([798, 664], &labels);
    for other in [&CASES[20..40], &CASES[..19], &CASES[..21], &[], &one_pixel_changed] {
        assert_eq!(CopyCheck::new(&model, other).err(), Some(NotChecked::OtherMasks { training_count: 20 }));
    }
    assert_eq!(model.confirm_training_masks(None), Err(NotChecked::NoMasks));
}

#[test]
fn a_model_that_records_no_training_set_is_never_cleared() {
    let own = &CASES[..20];
    let mut saved = serde_json::to_value(trained_on(own)).unwrap();
    saved.as_object_mut().unwrap().remove("training_fingerprint").unwrap();
    assert_eq!(CopyCheck::new(&serde_json::from_value(saved).unwrap(), own).err(), Some(NotChecked::NoFingerprint));
    assert_eq!(CopyCheck::new(Model::bundled().info(), own).err(), Some(NotChecked::Phantoms));
}

#[test]
fn generating_and_measuring_quality_call_the_same_samples_copies() {
    let training = &CASES[..200];
    // Cups that move further and further, so that the samples pass the limit in small steps.
    let samples: Vec<_> = (0..60_u8)
        .map(|at| {
            let shift_px = 0.16 * f32::from(at);
            redrawn(&training[usize::from(at)].mask, |[row, column, z]| {
                [row + shift_px * f32::from(z > 0.0), column, z]
            })
        })
        .collect();
    let check = CopyCheck::new(&trained_on(training), training).unwrap();
    let flagged: Vec<_> = (0..60).filter(|&at| check.nearest(&samples[at].cloud()).unwrap().is_copy).collect();
    assert!((10..50).contains(&flagged.len()), "{flagged:?}");

    let read = |masks: Vec<&OpticMask>| {
        let store: Vec<Vec<u8>> = masks.iter().map(|mask| write_xyz(&mask.cloud()).into_bytes()).collect();
        let given = (0..).zip(&store).map(|(handle, bytes)| GivenFile {
            handle,
            path: format!("{handle:03}.xyz"),
            size_bytes: Some(bytes.len() as u64),
        });
        let listing = files::list(&given.collect::<Vec<_>>(), &store);
        let plan = SetPlan::new("set", listing, Default::default()).unwrap();
        read_set(&plan, &Extractor::Outlines, &store, &mut |_, _| {}).unwrap().into()
    };
    let sets = [read(training.iter().map(|case| &case.mask).collect()), read(samples.iter().collect())];
    let comparison = Comparison::new(sets, QualityOptions::default(), &mut |_, _, _| {}).unwrap();
    let findings = &comparison.summary().findings;
    let mut copies: Vec<_> = findings.nearest_real[..findings.copy_count].iter().map(|pair| pair.sample).collect();
    copies.sort_unstable();
    assert_eq!(copies, flagged);
    assert!(((findings.copy_distance / 2.0).sqrt() - check.real.copy_below_px).abs() < 1e-3);
}
