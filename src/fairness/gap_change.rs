//! An interval for the change in a gap, which has to hold whichever groups are truly the furthest apart.
//!
//! Let `a[p]` and `b[q]` be the differences between ordered pairs of groups under the new method and under the old.
//! The change is max a - max b. For the truly widest pair `p` it is at most `a[p] - b[q]`, for every `q`. So bounds
//! that hold for all `q` at once give an upper limit for that `p`, and the largest over `p` is safe. Bounding only
//! `a[p] - b[p]` would not do: once a gap has closed any pair may be the widest, and for some pair that is positive.

use super::intervals::{ALPHA, upper_quantile};
use super::results::Interval;

/// The bounds of this many pairs are worked out in full, and the others, which lie lower, take their critical value.
/// It keeps the time from growing with the fourth power of the number of groups.
const EXACT_PAIRS: usize = 6;
/// About as many standard errors as a bound lies out, to rank the pairs by.
const USUAL_CRITICAL_VALUE: f64 = 3.0;
/// A contrast between two identical methods has no error at all.
const MIN_STANDARD_ERROR: f32 = 1e-9;

/// One group under both methods. The errors are studentised, one for each resample.
pub struct GroupPair<'a> {
    pub before: f64,
    pub after: f64,
    pub before_errors: &'a [f32],
    pub after_errors: &'a [f32],
    /// Of `after - before`, patient by patient.
    pub change_errors: &'a [f32],
}

/// For two or more groups.
pub fn interval(groups: &[GroupPair]) -> Interval {
    let sum = |errors: &[f32], changes: &[f32], sign: f32| -> Vec<f32> {
        errors.iter().zip(changes).map(|(error, change)| error + sign * change).collect()
    };
    // The other method's errors are built from the change's, which keeps what pairing gains.
    let from_before = groups.iter().map(|group| {
        let errors = sum(group.before_errors, group.change_errors, 1.0);
        (Mean { value: group.after, errors }, Mean { value: group.before, errors: group.before_errors.into() })
    });
    let from_after = groups.iter().map(|group| {
        let errors = sum(group.after_errors, group.change_errors, -1.0);
        (Mean { value: group.before, errors }, Mean { value: group.after, errors: group.after_errors.into() })
    });
    Interval { low: -upper_limit(from_after.unzip()), high: upper_limit(from_before.unzip()) }
}

struct Mean {
    value: f64,
    errors: Vec<f32>,
}

fn ordered_pairs(means: &[Mean]) -> impl Iterator<Item = [&Mean; 2]> + Clone {
    let others = move |first: usize| (0..means.len()).filter(move |&second| second != first);
    (0..means.len()).flat_map(move |first| others(first).map(move |second| [&means[first], &means[second]]))
}

/// The value and the standard error of one pair's difference less another's. Its errors go to `errors`.
fn contrast([a, b]: [&Mean; 2], [c, d]: [&Mean; 2], errors: &mut Vec<f32>) -> (f64, f32) {
    errors.clear();
    let (new, old) = (a.errors.iter().zip(&b.errors), c.errors.iter().zip(&d.errors));
    errors.extend(new.zip(old).map(|((a, b), (c, d))| (a - b) - (c - d)));
    // Sums side by side can use SIMD, and come out the same everywhere.
    let mut squares = [0.0_f32; 8];
    for chunk in errors.chunks(squares.len()) {
        squares.iter_mut().zip(chunk).for_each(|(square, error)| *square += error * error);
    }
    let standard_error = (squares.iter().sum::<f32>() / errors.len() as f32).sqrt();
    ((a.value - b.value) - (c.value - d.value), standard_error.max(MIN_STANDARD_ERROR))
}

/// For the gap of `new` less the gap of `old`.
fn upper_limit((new, old): (Vec<Mean>, Vec<Mean>)) -> f64 {
    let difference = |[a, b]: &[&Mean; 2]| a.value - b.value;
    let widest_old = ordered_pairs(&old).max_by(|a, b| difference(a).total_cmp(&difference(b))).expect("two groups");
    let bound = |(value, standard_error): (f64, f32), critical: f64| value + critical * f64::from(standard_error);
    let mut errors = Vec::new();
    let mut ranked: Vec<_> = ordered_pairs(&new).map(|pair| (pair, contrast(pair, widest_old, &mut errors))).collect();
    ranked.sort_by(|a, b| bound(b.1, USUAL_CRITICAL_VALUE).total_cmp(&bound(a.1, USUAL_CRITICAL_VALUE)));

    let (mut limit, mut largest_critical) = (f64::MIN, 0.0_f64);
    for &(pair, _) in ranked.iter().take(EXACT_PAIRS) {
        // Each resample counts with both signs. In small groups any lean of the draws is mostly chance.
        let mut extremes = vec![f32::MIN; 2 * errors.len()];
        let (highest, lowest) = extremes.split_at_mut(errors.len());
        let add = |old_pair| {
            let (value, standard_error) = contrast(pair, old_pair, &mut errors);
            for ((highest, lowest), error) in highest.iter_mut().zip(&mut *lowest).zip(&errors) {
                let t = error / standard_error;
                (*highest, *lowest) =
                    (if t > *highest { t } else { *highest }, if -t > *lowest { -t } else { *lowest });
            }
            (value, standard_error)
        };
        let contrasts: Vec<(f64, f32)> = ordered_pairs(&old).map(add).collect();
        let critical = upper_quantile(&mut extremes, ALPHA / 2.0);
        limit = limit.max(contrasts.into_iter().map(|found| bound(found, critical)).fold(f64::MAX, f64::min));
        largest_critical = largest_critical.max(critical);
    }
    ranked.iter().skip(EXACT_PAIRS).map(|&(_, found)| bound(found, largest_critical)).fold(limit, f64::max)
}
