//! The tables of what is stored for each case, and of what can be compared between groups.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// From 0 to 1, and better when higher.
    Share,
    Distance,
    /// Describes a mask and scores nothing.
    Descriptive,
}

macro_rules! measures {
    ($($(#[doc = $doc:literal])* $measure:ident $field:ident $kind:ident,)*) => {
        /// One structure of one prediction against its truth: the numbers in a row of the per-case table.
        ///
        /// A missed or invented structure has 0 for each score and the image's diagonal for each distance. A value is
        /// `None` where it is undefined, as all scores of an absent structure are, or where a table did not give it.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
        pub struct Measures {
            $($(#[doc = $doc])* pub $field: Option<f64>,)*
        }

        /// A field of [`Measures`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Measure {
            $($measure,)*
        }

        impl Measure {
            pub const COUNT: usize = [$(Self::$measure),*].len();
            /// In the order of the per-case table's columns.
            pub const ALL: [Self; Self::COUNT] = [$(Self::$measure),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$measure => stringify!($field),)* }
            }

            pub fn kind(self) -> Kind {
                match self { $(Self::$measure => Kind::$kind,)* }
            }

            pub fn of(self, measures: &Measures) -> Option<f64> {
                match self { $(Self::$measure => measures.$field,)* }
            }

            pub fn slot(self, measures: &mut Measures) -> &mut Option<f64> {
                match self { $(Self::$measure => &mut measures.$field,)* }
            }
        }
    };
}

measures! {
    Dice dice Share,
    Iou iou Share,
    Hd hd Distance,
    /// The chosen variant, or what a table gives without naming one.
    Hd95 hd95 Distance,
    Assd assd Distance,
    Nsd nsd Share,
    Precision precision Share,
    Recall recall Share,
    Hd95Max hd95_max Distance,
    Hd95Pooled hd95_pooled Distance,
    Hd95Surfel hd95_surfel Distance,
    Masd masd Distance,
    /// An area or volume, in the square or cube of the unit.
    TruthSize truth_size Descriptive,
    PredSize pred_size Descriptive,
    /// Cup-to-disc ratios stand on the cup's row, for a side that has a disc.
    TruthVerticalCdr truth_vertical_cdr Descriptive,
    PredVerticalCdr pred_vertical_cdr Descriptive,
    TruthAreaCdr truth_area_cdr Descriptive,
    PredAreaCdr pred_area_cdr Descriptive,
}

/// Where a metric's values come from.
#[derive(Clone, Copy)]
pub enum Source {
    Stored(Measure),
    /// The variant that is in force.
    Hd95,
    /// The absolute difference between a true and a predicted ratio.
    RatioError(Measure, Measure),
}

macro_rules! metrics {
    ($($metric:ident $label:literal $source:expr,)*) => {
        /// What can be compared between groups.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
        #[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
        #[serde(rename_all = "kebab-case")]
        pub enum Metric {
            $($metric,)*
        }

        impl Metric {
            pub const ALL: [Self; [$($label),*].len()] = [$(Self::$metric),*];

            pub fn label(self) -> &'static str {
                match self { $(Self::$metric => $label,)* }
            }

            pub(crate) fn source(self) -> Source {
                match self { $(Self::$metric => $source,)* }
            }
        }
    };
}

metrics! {
    Dice "Dice" Source::Stored(Measure::Dice),
    Iou "IoU" Source::Stored(Measure::Iou),
    Precision "Precision" Source::Stored(Measure::Precision),
    Recall "Recall" Source::Stored(Measure::Recall),
    Nsd "NSD" Source::Stored(Measure::Nsd),
    Hd "HD" Source::Stored(Measure::Hd),
    Hd95 "HD95" Source::Hd95,
    Assd "ASSD" Source::Stored(Measure::Assd),
    Masd "MASD" Source::Stored(Measure::Masd),
    VerticalCdrError "Vertical CDR error" Source::RatioError(Measure::TruthVerticalCdr, Measure::PredVerticalCdr),
    AreaCdrError "Area CDR error" Source::RatioError(Measure::TruthAreaCdr, Measure::PredAreaCdr),
}

impl Metric {
    /// These lie between 0 and 1 and have an equity-scaled score. The others are errors from 0 upwards.
    pub fn higher_is_better(self) -> bool {
        matches!(self.source(), Source::Stored(measure) if measure.kind() == Kind::Share)
    }

    /// No value, and no difference between two, lies above it.
    pub(crate) fn upper_limit(self) -> f64 {
        if self.higher_is_better() { 1.0 } else { f64::INFINITY }
    }

    pub fn is_distance(self) -> bool {
        match self.source() {
            Source::Stored(measure) => measure.kind() == Kind::Distance,
            Source::Hd95 => true,
            Source::RatioError(..) => false,
        }
    }

    /// Turns a value into one that is higher when it is better.
    pub fn merit(self, value: f64) -> f64 {
        if self.higher_is_better() { value } else { -value }
    }
}

/// Three definitions go by the name HD95.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Hd95Variant {
    /// The larger of the two directed 95th percentiles, as in MONAI
    #[default]
    Max,
    /// The 95th percentile of both directions together, as in MedPy, FairSeg and FairDiff
    Pooled,
    /// Weighted by surface length or area, as in DeepMind's surface-distance
    Surfel,
}

impl Hd95Variant {
    pub const ALL: [Self; 3] = [Self::Max, Self::Pooled, Self::Surfel];

    pub(crate) fn measure(self) -> Measure {
        match self {
            Self::Max => Measure::Hd95Max,
            Self::Pooled => Measure::Hd95Pooled,
            Self::Surfel => Measure::Hd95Surfel,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Max => "max",
            Self::Pooled => "pooled",
            Self::Surfel => "surfel",
        }
    }
}

/// Of distances.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    Px,
    Mm,
}

impl Unit {
    pub fn name(self) -> &'static str {
        match self {
            Self::Px => "px",
            Self::Mm => "mm",
        }
    }
}
