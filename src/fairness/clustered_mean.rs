//! A mean over cases, and each patient's share of its error.

use std::cmp::Ordering;

use crate::cases::Patients;

/// A group with fewer patients gets no interval and is not tested.
pub const MIN_PATIENTS: usize = 10;

/// The same for the effective number of patients, which is smaller when a few of them supply most of the cases.
const MIN_EFFECTIVE_PATIENTS: f64 = 8.0;

/// A patient's number of scored cases among `cases`, and the sum of their values.
pub fn count_and_sum(cases: &[usize], values: &[Option<f64>]) -> (f64, f64) {
    cases.iter().filter_map(|&case| values[case]).fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + value))
}

#[derive(Clone)]
pub struct ClusteredMean {
    pub mean: f64,
    pub case_count: f64,
    /// Sorted by patient. The squares add up to the cluster-robust variance of the mean.
    pub influence: Vec<(u32, f64)>,
    pub has_enough_patients: bool,
}

impl ClusteredMean {
    /// `cases` are sorted by patient. `None` when none has a value.
    pub fn new(cases: &[usize], patients: &Patients, values: &[Option<f64>]) -> Option<Self> {
        let totals: Vec<(u32, (f64, f64))> = (patients.split(cases))
            .map(|(patient, cases)| (patient, count_and_sum(cases, values)))
            .filter(|&(_, (count, _))| count > 0.0)
            .collect();
        let (case_count, sum) = count_and_sum(cases, values);
        let mean = sum / case_count;
        let effective_patients = case_count * case_count / totals.iter().map(|(_, (n, _))| n * n).sum::<f64>();
        // A patient pulls the mean towards itself, which shrinks its residual. The root undoes that (the CR2 estimator).
        let share = |count: f64, sum: f64| (sum - count * mean) / (case_count * (case_count - count).max(1.0)).sqrt();
        (case_count > 0.0).then(|| Self {
            mean,
            case_count,
            influence: totals.iter().map(|&(patient, (count, sum))| (patient, share(count, sum))).collect(),
            has_enough_patients: totals.len() >= MIN_PATIENTS && effective_patients >= MIN_EFFECTIVE_PATIENTS,
        })
    }

    pub fn patient_count(&self) -> f64 {
        self.influence.len() as f64
    }

    pub fn variance(&self) -> f64 {
        self.influence.iter().map(|(_, share)| share * share).sum()
    }

    /// Turns shares into residuals, whose plain mean has the variance of this sample's mean.
    pub fn residual_scale(&self) -> f64 {
        (self.patient_count() * (self.patient_count() - 1.0)).sqrt()
    }

    /// The paired difference of two means.
    pub fn minus(&self, other: &Self) -> Self {
        Self {
            mean: self.mean - other.mean,
            case_count: self.case_count.max(other.case_count),
            influence: (self.aligned_with(other))
                .map(|(patient, own, others)| (patient, own.unwrap_or(0.0) - others.unwrap_or(0.0)))
                .collect(),
            has_enough_patients: self.has_enough_patients && other.has_enough_patients,
        }
    }

    /// For each patient in both samples, the product of its shares. They add up to the covariance of the means.
    pub fn shared_products(&self, other: &Self) -> Vec<(u32, f64)> {
        self.aligned_with(other).filter_map(|(patient, own, others)| Some((patient, own? * others?))).collect()
    }

    fn aligned_with<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (u32, Option<f64>, Option<f64>)> {
        let (mut own, mut others) = (self.influence.iter().peekable(), other.influence.iter().peekable());
        std::iter::from_fn(move || {
            let order = match (own.peek(), others.peek()) {
                (Some(a), Some(b)) => a.0.cmp(&b.0),
                (Some(_), None) => Ordering::Less,
                (None, _) => Ordering::Greater,
            };
            let (a, b) = (own.next_if(|_| order.is_le()), others.next_if(|_| order.is_ge()));
            Some((a.or(b)?.0, a.map(|a| a.1), b.map(|b| b.1)))
        })
    }
}

/// The spread of patients about their own group's mean, over all groups.
#[derive(Clone, Copy)]
pub struct PooledSpread {
    pub variance: f64,
    kurtosis: f64,
}

impl PooledSpread {
    /// Where a share `p` of patients are outliers, the kurtosis is about 1 / `p`. So a group with this many patients
    /// per unit of kurtosis should hold this many outliers.
    const OUTLIERS_NEEDED: f64 = 5.0;

    /// `None` when no group has two patients.
    pub fn new<'a>(samples: impl Iterator<Item = &'a ClusteredMean>) -> Option<Self> {
        let (mut count, mut squares, mut fourths) = (0.0, 0.0, 0.0);
        for sample in samples.filter(|sample| sample.influence.len() > 1) {
            count += sample.patient_count();
            for (_, share) in &sample.influence {
                let square = (share * sample.patient_count()) * (share * sample.patient_count());
                squares += square;
                fourths += square * square;
            }
        }
        let kurtosis = if squares > 0.0 { count * fourths / (squares * squares) } else { 0.0 };
        (count > 0.0).then(|| Self { variance: squares / count, kurtosis })
    }

    /// The variance to build an interval on. A group that is small enough to have escaped the cohort's rare failures
    /// by luck would look more precise than it is, so it is given at least the cohort's spread.
    pub fn guarded_variance(self, sample: &ClusteredMean) -> f64 {
        let thin = sample.patient_count() < Self::OUTLIERS_NEEDED * self.kurtosis;
        if thin { sample.variance().max(self.variance / sample.patient_count()) } else { sample.variance() }
    }
}
