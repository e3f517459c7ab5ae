use std::sync::LazyLock;

use proptest::prelude::*;
use segfair::internal::generate::{
    DiffusionError, Model, ModelFileError, ModelSource, SampleOrder, SampleSettings, Sampler, Trainer, TrainingCase,
    phantoms,
};
use segfair::internal::optic::outline::OpticMask;

use crate::outline::{labels, pieces};
use crate::support::seeded;

static BUNDLED: &[u8] = include_bytes!("../../assets/phantoms.safetensors");
pub static CASES: LazyLock<Vec<TrainingCase>> = LazyLock::new(|| phantoms(300, 7));

pub fn masks(model: &Model, count: u32, group: Option<&str>, settings: SampleSettings) -> Vec<OpticMask> {
    let sampling = model.sampling(settings).unwrap();
    model
        .orders(count, group)
        .unwrap()
        .into_iter()
        .filter_map(|order| sampling.on_cpu(order).unwrap().mask.ok())
        .collect()
}

/// The mean and SD of the vertical cup-to-disc ratio.
pub fn ratio<'a>(masks: impl IntoIterator<Item = &'a OpticMask>) -> [f64; 2] {
    let ratios = ndarray::Array1::from_iter(masks.into_iter().map(OpticMask::vertical_cup_to_disc_ratio));
    [ratios.mean().unwrap(), ratios.std(1.0)]
}

pub fn ratio_of_group(cases: &[TrainingCase], group: &str) -> f64 {
    ratio(cases.iter().filter(|case| case.group.as_deref() == Some(group)).map(|case| &case.mask))[0]
}

pub fn trainer(cases: &[TrainingCase], steps: u32) -> Trainer {
    Trainer::new(cases, None, ModelSource::UserMasks, steps, 1).unwrap()
}

#[test]
fn the_bundled_model_is_small_and_draws_each_group_of_phantoms() {
    let model = Model::bundled();
    assert!(BUNDLED.len() < 500_000);
    assert_eq!(model.info().source, ModelSource::Phantoms);
    for group in ["healthy", "glaucoma", "tilted"] {
        let drawn = masks(&model, 60, Some(group), SampleSettings::default());
        assert_eq!(drawn.len(), 60);
        // Three standard errors of the difference.
        assert!((ratio(&drawn)[0] - ratio_of_group(&CASES, group)).abs() < 0.05, "{group}");
        for least in [1, 2] {
            let structure: Vec<_> = labels(&drawn[0]).iter().map(|&label| label >= least).collect();
            assert_eq!(pieces(&structure, 798).len(), 1);
        }
    }
}

#[test]
fn every_sampler_draws_the_shape_that_the_latent_describes() {
    let model = Model::bundled();
    let usual = masks(&model, 4, None, SampleSettings::default());
    for (sampler, steps) in [(Sampler::Ancestral, None), (Sampler::Posterior, None), (Sampler::Posterior, Some(30))] {
        let others = masks(&model, 4, None, SampleSettings { seed: 0, sampler: Some(sampler), steps });
        for (usual, other) in usual.iter().zip(&others) {
            let scores = crate::outline::dice(&labels(usual), &labels(other));
            assert!(usual != other && scores.iter().all(|&score| score > 0.95), "{sampler:?}: {scores:?}");
        }
    }
}

#[test]
fn steps_run_from_the_last_time_down_to_the_first() {
    let model = Model::bundled();
    for count in 2..=100 {
        let times: Vec<_> = model.schedule().steps(Sampler::Ddim, count).iter().map(|step| step.time).collect();
        assert!(times.is_sorted_by(|a, b| a > b) && (times[0], times[count - 1]) == (100, 1), "{times:?}");
    }
    let too_many = model.sampling(SampleSettings { steps: Some(101), ..Default::default() });
    assert_eq!(too_many.err(), Some(DiffusionError::Steps { steps: 101, most: 100 }));
}

#[test]
fn tracing_keeps_every_step_and_changes_nothing() {
    let model = Model::bundled();
    let sampling = model.sampling(SampleSettings::default()).unwrap();
    let [plain, traced] =
        [false, true].map(|traced| sampling.on_cpu(SampleOrder { number: 1, group: None, traced }).unwrap());
    assert_eq!([plain.frames.len(), traced.frames.len()], [1, 21]);
    assert_eq!(plain.cloud(), traced.cloud());
}

#[test]
fn training_learns_the_groups_and_survives_saving() {
    let mut trainer = trainer(&CASES, 1500);
    let losses: Vec<_> = std::iter::from_fn(|| trainer.advance(100)).collect();
    assert!(losses.len() == 15 && losses[14] < losses[0] / 4.0, "{losses:?}");
    let model = Model::from_safetensors(&trainer.model().to_safetensors().unwrap()).unwrap();
    assert_eq!(
        masks(&model, 2, None, SampleSettings::default()),
        masks(trainer.model(), 2, None, SampleSettings::default())
    );
    for group in ["healthy", "glaucoma"] {
        let drawn = ratio(&masks(&model, 40, Some(group), SampleSettings::default()))[0];
        assert!((drawn - ratio_of_group(&CASES, group)).abs() < 0.06, "{group}: {drawn}");
    }
}

#[test]
fn stopping_and_resuming_changes_nothing() {
    let (mut whole, mut parts) = (trainer(&CASES[..20], 30), trainer(&CASES[..20], 30));
    whole.advance(1000);
    while parts.advance(7).is_some() {}
    assert_eq!(whole.model().to_safetensors(), parts.model().to_safetensors());
}

#[test]
fn identical_masks_train_and_too_few_are_refused() {
    let mut same = trainer(&vec![CASES[0].clone(); 12], 20);
    assert!(same.advance(20).unwrap().is_finite());
    assert!(Model::from_safetensors(&same.model().to_safetensors().unwrap()).is_ok());
    assert_eq!(
        Trainer::new(&CASES[..9], None, ModelSource::UserMasks, 1, 0).err(),
        Some(DiffusionError::TooFewMasks(9))
    );
}

#[test]
fn equal_scale_tops_up_named_groups_alone() {
    let mut cases = CASES[..20].to_vec();
    cases.extend(CASES[20..50].iter().map(|case| TrainingCase { group: None, ..case.clone() }));
    let trainer = trainer(&cases, 1);
    // Glaucoma 6, healthy 10, tilted 4, and 30 of no group.
    assert_eq!(trainer.model().shortfalls(), [4, 0, 6, 0]);
    let groups: Vec<_> =
        trainer.model().equal_scale_orders().unwrap().iter().map(|order| order.group.unwrap()).collect();
    assert_eq!(groups, [0, 0, 0, 0, 2, 2, 2, 2, 2, 2]);
}

#[test]
fn later_and_truncated_model_files_are_refused() {
    let at = BUNDLED.windows(18).position(|text| text == b"format_version\\\":1").unwrap() + 17;
    let later = [&BUNDLED[..at], b"9", &BUNDLED[at + 1..]].concat();
    assert_eq!(Model::from_safetensors(&later).err(), Some(ModelFileError::Newer(9)));
    assert_eq!(Model::from_safetensors(&BUNDLED[..BUNDLED.len() - 4]).err(), Some(ModelFileError::Damaged));
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn an_altered_model_file_is_refused_or_samples(at in prop_oneof![0..2000usize, 0..BUNDLED.len()], byte in prop_oneof![b'0'..=b'9', any::<u8>()]) {
        let mut bytes = BUNDLED.to_vec();
        bytes[at] = byte;
        if let Ok(model) = Model::from_safetensors(&bytes) {
            let sampling = model.sampling(SampleSettings { steps: Some(1), ..Default::default() }).unwrap();
            let order = SampleOrder { number: 1, group: None, traced: false };
            prop_assert_eq!(sampling.on_cpu(order).unwrap().cloud().len(), 512);
        }
    }
}
