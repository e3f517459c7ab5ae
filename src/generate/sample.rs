//! From a seed to finished masks. A sample depends on its seed, group and number alone, not on batches or threads.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

use super::DiffusionError;
use super::chain::{Chain, Frames, Start};
use super::mixture::pick;
use super::model::{Model, Prior};
use super::schedule::Sampler;
use crate::optic::outline::{CLOUD_POINTS, OpticMask, OutlineError, Point};

pub const MAX_SAMPLES: u32 = 100_000;
const DEFAULT_DDIM_STEPS: u32 = 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct SampleSettings {
    #[serde(default)]
    #[cfg_attr(feature = "wasm", tsify(optional))]
    pub seed: u32,
    /// By default DDIM, or FairDiff's own choice for its checkpoints.
    #[cfg_attr(feature = "wasm", tsify(optional))]
    pub sampler: Option<Sampler>,
    /// By default 20 for DDIM, and the whole chain otherwise.
    #[cfg_attr(feature = "wasm", tsify(optional))]
    pub steps: Option<u32>,
}

/// One sample to make.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct SampleOrder {
    /// From 1.
    pub number: u32,
    /// An index into the model's groups. With none, groups are drawn as often as they came up in training.
    #[cfg_attr(feature = "wasm", tsify(optional))]
    pub group: Option<u32>,
    /// Whether to keep the cloud at every step.
    #[serde(default)]
    #[cfg_attr(feature = "wasm", tsify(optional))]
    pub traced: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SampledCloud {
    pub order: SampleOrder,
    /// An index into the model's groups: the one ordered, or the one drawn.
    pub group: usize,
    /// In pixels.
    pub frames: Frames,
    pub mask: Result<OpticMask, OutlineError>,
}

impl SampledCloud {
    pub fn cloud(&self) -> &[Point] {
        self.frames.last().map_or(&[], Vec::as_slice)
    }
}

/// What was drawn for a sample besides its chain's inputs.
pub struct Pending {
    order: SampleOrder,
    group: usize,
    origin_offset_px: [f32; 2],
}

pub struct Sampling<'a> {
    pub model: &'a Model,
    pub chain: Chain<'a>,
    pub seed: u32,
    pub sampler: Sampler,
    pub steps: u32,
}

impl Model {
    pub fn sampling(&self, settings: SampleSettings) -> Result<Sampling<'_>, DiffusionError> {
        let usual = if matches!(self.prior, Prior::Flow(_)) { Sampler::Posterior } else { Sampler::Ddim };
        let (sampler, most) = (settings.sampler.unwrap_or(usual), self.schedule.betas.len() as u32);
        let steps =
            settings.steps.unwrap_or(if sampler == Sampler::Ddim { DEFAULT_DDIM_STEPS.min(most) } else { most });
        if !(1..=most).contains(&steps) {
            return Err(DiffusionError::Steps { steps, most });
        }
        let chain = self.chain(self.schedule.steps(sampler, steps as usize));
        Ok(Sampling { model: self, chain, seed: settings.seed, sampler, steps })
    }

    /// `count` samples, of the named group or of all.
    pub fn orders(&self, count: u32, group: Option<&str>) -> Result<Vec<SampleOrder>, DiffusionError> {
        let group = group.map(|name| self.group_named(name)).transpose()?;
        numbered(count.into(), std::iter::repeat_n(group, count as usize))
    }

    /// How many cases each group lacks to be as large as the largest. Cases of unknown group are not topped up.
    pub fn shortfalls(&self) -> Vec<u32> {
        let named = || self.info.groups.iter().map(|group| group.name.as_ref().map(|_| group.cases));
        let largest = named().flatten().max().unwrap_or(0);
        named().map(|cases| cases.map_or(0, |cases| largest - cases)).collect()
    }

    /// The samples that make up the [`Self::shortfalls`]: the paper's "equal scale".
    pub fn equal_scale_orders(&self) -> Result<Vec<SampleOrder>, DiffusionError> {
        let shortfalls = self.shortfalls();
        let groups =
            (0..).zip(&shortfalls).flat_map(|(group, &count)| std::iter::repeat_n(Some(group), count as usize));
        match shortfalls.iter().map(|&count| u64::from(count)).sum() {
            0 => Err(DiffusionError::AlreadyEqual),
            count => numbered(count, groups),
        }
    }

    fn group_named(&self, name: &str) -> Result<u32, DiffusionError> {
        let names = || self.info.groups.iter().map(|group| group.name.as_deref());
        let found =
            names().position(|known| known.is_some_and(|known| known.to_lowercase() == name.trim().to_lowercase()));
        found.map(|group| group as u32).ok_or_else(|| DiffusionError::UnknownGroup {
            name: name.into(),
            known: names().flatten().map(String::from).collect(),
        })
    }
}

fn numbered(count: u64, groups: impl Iterator<Item = Option<u32>>) -> Result<Vec<SampleOrder>, DiffusionError> {
    if !(1..=MAX_SAMPLES.into()).contains(&count) {
        return Err(DiffusionError::Count(count));
    }
    Ok((1..).zip(groups).map(|(number, group)| SampleOrder { number, group, traced: false }).collect())
}

impl Sampling<'_> {
    pub fn on_cpu(&self, order: SampleOrder) -> Result<SampledCloud, DiffusionError> {
        let (start, pending) = self.begin(order)?;
        Ok(self.finish(pending, self.chain.run_on_cpu(start)))
    }

    /// Draws everything random. The chain then runs on either back end, and [`Self::finish`] takes its frames.
    pub fn begin(&self, order: SampleOrder) -> Result<(Start, Pending), DiffusionError> {
        let info = &self.model.info;
        if let Some(group) = order.group.filter(|&group| group as usize >= info.groups.len()) {
            return Err(DiffusionError::NoSuchGroup(group));
        }
        let mut random = ChaCha8Rng::seed_from_u64(self.seed.into());
        random.set_stream(order.group.map_or(0, |group| u64::from(group) + 1) << 32 | u64::from(order.number));
        let sizes: Vec<_> = info.groups.iter().map(|group| group.cases as f32).collect();
        let group = order.group.map_or_else(|| pick(&sizes, &mut random), |group| group as usize);
        let latent = match &self.model.prior {
            Prior::Mixture(mixture) => mixture.draw(group, &mut random).latent().to_vec(),
            Prior::Flow(flow) => {
                flow.latent((0..flow.latent_length()).map(|_| random.sample(StandardNormal)).collect())
            }
        };
        let origin_offset_px = info.canvas.origin_sd_px.map(|sd| sd * random.sample::<f32, _>(StandardNormal));
        let mut noise = move || std::array::from_fn(|_| random.sample(StandardNormal));
        let points = (0..CLOUD_POINTS).map(|_| noise()).collect();
        let start = Start { latent, points, noise: Box::new(noise), traced: order.traced };
        Ok((start, Pending { order, group, origin_offset_px }))
    }

    /// Moves the frames to pixels and fills the last.
    pub fn finish(&self, pending: Pending, mut frames: Frames) -> SampledCloud {
        let canvas = &self.model.info.canvas;
        let mut origin = canvas.origin_px;
        if let (Prior::Mixture(_), Some(cloud)) = (&self.model.prior, frames.last()) {
            // The position is drawn apart from the shape, so it is held to where the whole disc shows.
            for axis in 0..2 {
                let offsets = cloud.iter().map(|point| point[axis] * canvas.unit_px[axis]);
                let (least, most) = offsets.fold((0.0, 0.0), |(least, most), at| (at.min(least), at.max(most)));
                let (lowest, highest) = (1.0 - least, canvas.size[1 - axis] as f32 - 2.0 - most);
                let drawn = origin[axis] + pending.origin_offset_px[axis];
                origin[axis] = if lowest <= highest { drawn.clamp(lowest, highest) } else { lowest.midpoint(highest) };
            }
        }
        for point in frames.iter_mut().flatten() {
            *point = std::array::from_fn(|axis| origin[axis] + canvas.unit_px[axis] * point[axis]);
        }
        let mask = OpticMask::fill(frames.last().map_or(&[], Vec::as_slice), canvas.size);
        SampledCloud { order: pending.order, group: pending.group, frames, mask }
    }
}
