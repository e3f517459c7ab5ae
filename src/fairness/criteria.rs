//! What a model has to meet, for an acceptance test or a release.

use std::str::FromStr;

use serde::de::IntoDeserializer;
use serde::{Deserialize, Serialize};

use crate::metrics::Metric;
use crate::problem::Problem;
use crate::text::listed;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum CriterionKind {
    /// Every group's mean is at least as good as the limit.
    Floor,
    /// No two groups are further apart than the limit.
    Gap,
    /// No group is worse than under the baseline by more than the limit.
    Drop,
}

/// As text it is `floor:dice=0.8`, or `gap:cup:hd95=2` for one structure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct Criterion {
    pub kind: CriterionKind,
    pub metric: Metric,
    pub limit: f64,
    /// `None` takes every structure.
    #[serde(default)]
    pub structure: Option<String>,
}

impl Criterion {
    /// Whether values have to lie below the limit. A floor on the quality is a ceiling on a distance.
    pub fn is_ceiling(&self) -> bool {
        self.kind != CriterionKind::Floor || !self.metric.higher_is_better()
    }

    pub(super) fn check(&self) -> Result<(), Problem> {
        let (label, limit) = (self.metric.label(), self.limit);
        if !(limit.is_finite() && limit >= 0.0) {
            Err(Problem::new(format!("{limit} is no limit for {label}. Give a number from 0 upwards")))
        } else if limit > 1.0 && !self.metric.is_distance() {
            Err(Problem::new(format!("{label} runs from 0 to 1, so {limit} is no limit for it. Write 80% as 0.8")))
        } else {
            Ok(())
        }
    }
}

fn named<T: for<'a> Deserialize<'a>>(name: &str) -> Option<T> {
    let text: serde::de::value::StringDeserializer<serde::de::value::Error> =
        name.trim().to_lowercase().into_deserializer();
    T::deserialize(text).ok()
}

impl FromStr for Criterion {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let form = || {
            Problem::new(format!(
                "{text:?} is no criterion. Write floor, gap or drop, a metric and a limit, as in floor:dice=0.8, or \
                 gap:cup:hd95=2 for one structure"
            ))
        };
        let (subject, limit) = text.rsplit_once('=').ok_or_else(form)?;
        let (kind, subject) = subject.split_once(':').ok_or_else(form)?;
        let (structure, metric) =
            subject.rsplit_once(':').map_or((None, subject), |(name, metric)| (Some(name), metric));
        let no_metric = || {
            let names = Metric::ALL.map(|metric| metric.label().to_lowercase().replace(' ', "-"));
            Problem::new(format!("there is no metric {metric:?}. Choose from {}", listed(names)))
        };
        let criterion = Self {
            kind: named(kind).ok_or_else(form)?,
            metric: named(metric).ok_or_else(no_metric)?,
            limit: limit.trim().parse().map_err(|_| form())?,
            structure: structure.map(|name| name.trim().into()),
        };
        criterion.check().map(|()| criterion)
    }
}
