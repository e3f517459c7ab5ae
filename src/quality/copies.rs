//! What a copy is, wherever copies are looked for: a sample far nearer to another than real samples are to each other.

use super::FeatureOrigin;

/// Its distances are those of MMD and COV, which grow with the square of a change.
#[derive(Clone, Copy)]
pub struct CopyRule {
    /// Up to this distance, two samples differ by rounding alone.
    pub rounding_distance: f64,
    share_of_spacing: f64,
}

/// The rule, applied to one real set.
#[derive(Clone, Copy)]
pub struct CopyLimit {
    /// The median distance from a real sample to the nearest real sample that differs from it.
    pub real_spacing: f64,
    pub copy_distance: f64,
}

impl CopyRule {
    /// Half of the usual change between neighbours, since a model smooths the outlines that it has memorised.
    /// Rounding is a quarter of a pixel, in each direction of the Chamfer distance.
    pub const OUTLINES: Self = Self { rounding_distance: 2.0 * 0.25 * 0.25, share_of_spacing: 1.0 / 4.0 };
    /// A quarter of the usual change between neighbours.
    const OTHER_FEATURES: Self = Self { rounding_distance: 0.0, share_of_spacing: 1.0 / 16.0 };

    pub fn of(origin: &FeatureOrigin) -> Self {
        if *origin == FeatureOrigin::Outlines { Self::OUTLINES } else { Self::OTHER_FEATURES }
    }

    /// Takes each real sample's distance to its nearest other beyond rounding, which is infinite where there is none.
    pub fn limit(self, spacings: impl Iterator<Item = f64>) -> CopyLimit {
        let mut spacings: Vec<f64> = spacings.filter(|spacing| spacing.is_finite()).collect();
        spacings.sort_by(f64::total_cmp);
        let real_spacing = spacings.get(spacings.len() / 2).copied().unwrap_or(0.0);
        CopyLimit { real_spacing, copy_distance: (self.share_of_spacing * real_spacing).max(self.rounding_distance) }
    }
}

impl CopyLimit {
    pub fn is_copy(self, distance: f64) -> bool {
        distance <= self.copy_distance
    }
}
