//! How often something happens in a simulation.

use segfair::results::Estimate;

pub const FULL_REPLICATES: u32 = 2000;

pub fn replicates(quick: u32) -> u32 {
    std::env::var("SEGFAIR_REPLICATES").map_or(quick, |count| count.parse().unwrap())
}

#[derive(Default)]
pub struct Rate {
    pub hits: u32,
    pub trials: u32,
}

impl Rate {
    pub fn add(&mut self, hit: bool) {
        self.hits += u32::from(hit);
        self.trials += 1;
    }

    pub fn cover(&mut self, estimate: Estimate, truth: f64) {
        estimate.interval.inspect(|interval| self.add(interval.contains(truth)));
    }

    pub fn percent(&self) -> Option<f64> {
        (self.trials > 0).then(|| 100.0 * f64::from(self.hits) / f64::from(self.trials))
    }
}

pub fn spread(means: &[f64]) -> f64 {
    means.iter().copied().fold(f64::MIN, f64::max) - means.iter().copied().fold(f64::MAX, f64::min)
}

/// A short run may miss a target by three of its standard errors.
#[track_caller]
pub fn expect<'a>(what: &str, rates: impl IntoIterator<Item = &'a Rate>, low: f64, high: f64) {
    for rate in rates {
        let Some(percent) = rate.percent() else { continue };
        let slack =
            if replicates(0) >= FULL_REPLICATES { 0.0 } else { 3.0 * (5.0 * 95.0 / f64::from(rate.trials)).sqrt() };
        assert!((low - slack..=high + slack).contains(&percent), "{what}: {percent:.1}% is outside {low} to {high}");
    }
}

/// The default in a full run, and fewer in a short one.
pub fn resamples() -> u32 {
    if replicates(0) < FULL_REPLICATES { 400 } else { segfair::AnalysisOptions::default().resamples }
}
