//! The forward process, and the reverse steps that each sampler takes through it.

use serde::{Deserialize, Serialize};

/// How much fresh noise a reverse step adds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
pub enum Sampler {
    /// None (DDIM), which needs the fewest steps.
    Ddim,
    /// Variance beta: the paper's equation 3.
    Ancestral,
    /// The forward process's posterior variance: the default of FairDiff's script.
    Posterior,
}

/// What the network is told of the point and the step, and what its output means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Convention {
    /// Told beta. The noise is the output, plus the input if `residual`.
    FairDiff { residual: bool },
    /// Told polar coordinates and the log signal-to-noise ratio. The output corrects the noise that a Gaussian
    /// cloud would imply.
    Polar,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Schedule {
    /// For steps 1, 2, ...
    pub betas: Vec<f32>,
    pub convention: Convention,
}

/// One reverse step: `x ← of_point x + of_output network(x) + of_noise n`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    /// From the schedule's length down to 1.
    pub time: usize,
    pub of_point: f32,
    pub of_output: f32,
    pub of_noise: f32,
}

impl Step {
    /// No step of a chain: it leaves the denoiser's prediction of the noise at the schedule's last time.
    pub fn predicting_noise(schedule: &Schedule) -> Self {
        let time = schedule.betas.len();
        let [of_point, of_output] = schedule.noise_terms(time).map(|term| term as f32);
        Self { time, of_point, of_output, of_noise: 0.0 }
    }
}

impl Convention {
    pub fn time_feature_count(self) -> usize {
        match self {
            Self::FairDiff { .. } => 4,
            Self::Polar => 8,
        }
    }
}

impl Schedule {
    /// Unlike FairDiff's, it ends in almost pure noise, which is where sampling starts.
    pub fn for_training() -> Self {
        let betas = (0..100).map(|at| (0.02 + 0.4 * at as f32 / 99.0).powi(2)).collect();
        Self { betas, convention: Convention::Polar }
    }

    /// The share of variance that is still signal after `time` steps (alpha bar).
    pub fn signal_variance(&self, time: usize) -> f64 {
        self.betas[..time].iter().map(|&beta| 1.0 - f64::from(beta)).product()
    }

    /// The last is a constant, whose weights are the gates' biases.
    pub fn time_features(&self, time: usize) -> Vec<f32> {
        match self.convention {
            Convention::FairDiff { .. } => {
                let beta = self.betas[time - 1];
                vec![beta, beta.sin(), beta.cos(), 1.0]
            }
            Convention::Polar => {
                let signal = self.signal_variance(time);
                let level = ((signal / (1.0 - signal)).ln() / 4.0) as f32;
                let waves = [1.0, 2.0, 4.0].map(|frequency: f32| <[f32; 2]>::from((frequency * level).sin_cos()));
                [waves.as_flattened(), &[level, 1.0]].concat()
            }
        }
    }

    /// The predicted noise, as multiples of the noisy point and of the network's output.
    pub fn noise_terms(&self, time: usize) -> [f64; 2] {
        match self.convention {
            Convention::FairDiff { residual } => [f64::from(u8::from(residual)), 1.0],
            Convention::Polar => {
                // Near an outline the noise is a small offset over a small sigma. This gain keeps the outputs alike in size.
                let signal = self.signal_variance(time);
                [(1.0 - signal).sqrt(), (signal / (1.0 - signal + 0.3)).sqrt()]
            }
        }
    }

    /// `count` steps down from the last time, where `count` is at most the schedule's length.
    pub fn steps(&self, sampler: Sampler, count: usize) -> Vec<Step> {
        // Each step takes one time, and the spare times go mostly to the noisy end, where little is decided.
        let (spare, gaps) = (self.betas.len() - count, count - 1);
        let time_of = |at: usize| match at {
            0 => 0,
            _ if at == count => self.betas.len(),
            _ => at + spare * (at - 1) * (at - 1 + gaps / 2) / (gaps * (gaps + gaps / 2)),
        };
        let step = |at: usize| {
            let time = time_of(at);
            let (now, next) = (self.signal_variance(time), self.signal_variance(time_of(at - 1)));
            let (growth, beta) = ((next / now).sqrt(), 1.0 - now / next);
            let ancestral = -growth * beta / (1.0 - now).sqrt();
            let (of_prediction, of_noise) = match sampler {
                Sampler::Ddim => ((1.0 - next).sqrt() - growth * (1.0 - now).sqrt(), 0.0),
                Sampler::Ancestral => (ancestral, if at > 1 { beta.sqrt() } else { 0.0 }),
                Sampler::Posterior => (ancestral, (beta * (1.0 - next) / (1.0 - now)).sqrt()),
            };
            let [from_point, from_output] = self.noise_terms(time).map(|term| of_prediction * term);
            Step {
                time,
                of_point: (growth + from_point) as f32,
                of_output: from_output as f32,
                of_noise: of_noise as f32,
            }
        };
        (1..=count).rev().map(step).collect()
    }
}
