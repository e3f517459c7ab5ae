//! What is held equal, as the columns of a regression.

use crate::cases::groups::{Grouping, check_group_count, numbers};
use crate::fairness::attributes::column_or_size;
use crate::fairness::descriptive::percentile;
use crate::fairness::options::AnalysisOptions;
use crate::fairness::part::STRUCTURE_SIZE;
use crate::problem::Problem;
use crate::study::Study;

/// Harrell's places for four knots, as shares of the cases.
const KNOT_SHARES: [f64; 4] = [0.05, 0.35, 0.65, 0.95];

#[derive(Clone)]
pub enum Values {
    /// The logarithm of each structure's own true size.
    Size,
    Numbers(Vec<Option<f64>>),
    Categories(Vec<Option<u32>>),
}

#[derive(Clone)]
pub struct Covariate {
    pub name: String,
    pub values: Values,
}

impl Covariate {
    /// The options get the columns' own spellings.
    pub fn choose(study: &Study, options: &mut AnalysisOptions) -> Result<Vec<Self>, Problem> {
        let mut chosen: Vec<Self> = Vec::new();
        for name in &options.adjust {
            let covariate = match column_or_size(study, name)? {
                None => Self { name: STRUCTURE_SIZE.into(), values: Values::Size },
                Some(column) => {
                    let Grouping { name, labels, group_of_case, bin_edges } = Grouping::new(column, None);
                    if bin_edges.is_some() {
                        Self { name, values: Values::Numbers(numbers(column)) }
                    } else {
                        check_group_count(&name, labels.len())?;
                        Self { name, values: Values::Categories(group_of_case) }
                    }
                }
            };
            if chosen.iter().all(|other| other.name != covariate.name) {
                chosen.push(covariate);
            }
        }
        options.adjust = chosen.iter().map(|covariate| covariate.name.clone()).collect();
        Ok(chosen)
    }
}

/// One for each category but the first.
pub fn indicators(categories: &[f64]) -> Vec<Vec<f64>> {
    let mut levels = categories.to_vec();
    levels.sort_unstable_by(f64::total_cmp);
    levels.dedup();
    let indicator = |level: &f64| categories.iter().map(|category| f64::from(category == level)).collect();
    levels.iter().skip(1).map(indicator).collect()
}

/// A natural cubic spline without its constant: straight beyond the outer knots.
pub fn spline(values: &[f64]) -> Vec<Vec<f64>> {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let mut knots = KNOT_SHARES.map(|share| percentile(&sorted, share)).to_vec();
    knots.dedup();
    let mut basis = vec![values.iter().map(|value| value - knots[0]).collect()];
    if let [ref inner @ .., before_last, last] = knots[..] {
        let cube = |value: f64, knot: f64| (value - knot).max(0.0) * (value - knot) * (value - knot);
        let bend = |value: f64, knot: f64| (cube(value, knot) - cube(value, last)) / (last - knot);
        let term = |&knot: &f64| values.iter().map(|&value| bend(value, knot) - bend(value, before_last)).collect();
        basis.extend(inner.iter().map(term));
    }
    basis
}
