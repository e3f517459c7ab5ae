//! Honest tables, computed from random cohorts by plain arithmetic.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub const FORMULAS: [&str; 3] = ["sd", "sum", "population-sd"];
pub const SCALED: &str = "ES";

#[derive(Clone, Debug)]
pub struct Entry {
    pub block: &'static str,
    pub method: &'static str,
    /// A group, `Overall` or [`SCALED`].
    pub group: &'static str,
    pub metric: usize,
    pub value: f64,
    pub bold: bool,
}

#[derive(Clone, Debug)]
pub struct Paper {
    pub blocks: Vec<&'static str>,
    pub methods: Vec<&'static str>,
    pub groups: Vec<&'static str>,
    pub metrics: [&'static str; 2],
    pub formula: &'static str,
    pub entries: Vec<Entry>,
    /// As `--sizes` takes them, one for each block.
    pub sizes: Vec<String>,
    /// Of a fraction.
    pub decimals: usize,
    pub percent: bool,
    pub decimal_comma: bool,
    pub spread: bool,
}

pub fn equity_scaled(formula: &str, overall: f64, groups: &[f64]) -> f64 {
    let count = groups.len() as f64;
    let squares: f64 = groups.iter().map(|mean| (mean - groups.iter().sum::<f64>() / count).powi(2)).sum();
    let penalty = match formula {
        "sd" => (squares / (count - 1.0)).sqrt(),
        "population-sd" => (squares / count).sqrt(),
        _ => groups.iter().map(|mean| (mean - overall).abs()).sum(),
    };
    overall / (1.0 + penalty)
}

fn mean(values: impl Iterator<Item = f64> + Clone) -> f64 {
    values.clone().sum::<f64>() / values.count() as f64
}

impl Paper {
    /// In an `untidy` cohort some cases have no group, and some lack a structure.
    pub fn random(seed: u64, untidy: bool) -> Self {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let mut pick = |lists: &[&[&'static str]]| lists.choose(random).unwrap().to_vec();
        let blocks = pick(&[&[""], &["Cup", "Rim"], &["Liver", "Kidney", "Spleen"], &["Thalamus", "Putamen"]]);
        let methods =
            pick(&[&["U-Net", "Ours"], &["nnU-Net", "Swin UNETR", "SAM+ADV", "SAM 2", "Ours"], &["A1", "B2", "C3"]]);
        let groups = pick(&[
            &["Male", "Female"],
            &["Asian", "Black", "White"],
            &["Hispanic", "Non-Hispanic"],
            &["Siemens", "Philips", "GE", "Canon"],
            &["<60", "≥60"],
        ]);
        let mut paper = Self {
            metrics: pick(&[&["Dice", "IoU"], &["DSC", "Jaccard"]]).try_into().unwrap(),
            formula: FORMULAS.choose(random).unwrap(),
            entries: Vec::new(),
            sizes: Vec::new(),
            decimals: random.random_range(2..=6_u32) as usize,
            percent: random.random(),
            decimal_comma: random.random_bool(0.25),
            spread: random.random_bool(0.25),
            blocks,
            methods,
            groups,
        };
        let mut cohort = Vec::new();
        for group in 0..paper.groups.len() {
            cohort.extend(vec![Some(group); random.random_range(3..60_u32) as usize]);
        }
        cohort.extend(vec![None; if untidy { random.random_range(0..40_u32) as usize } else { 0 }]);
        for block in paper.blocks.clone() {
            let absent: Vec<_> =
                paper.groups.iter().map(|_| if untidy { random.random_range(0.0..0.9) } else { 0.0 }).collect();
            let is_present = |(at, group): &(usize, &Option<usize>)| {
                *at == 0 || cohort[at - 1] != **group || !random.random_bool(absent[group.unwrap_or(0)])
            };
            let cases: Vec<_> = cohort.iter().enumerate().filter(is_present).map(|(_, group)| *group).collect();
            paper.add_block(block, &cases, random);
        }
        let entries = paper.entries.clone();
        for entry in &mut paper.entries {
            entry.bold =
                entries.iter().filter(|other| entry.is_rival_of(other)).all(|other| other.value <= entry.value);
        }
        paper
    }

    fn add_block(&mut self, block: &'static str, cases: &[Option<usize>], random: &mut ChaCha8Rng) {
        let count = |group| cases.iter().filter(|case| **case == group).count();
        let sizes: String =
            self.groups.iter().enumerate().map(|(at, name)| format!("{name}={},", count(Some(at)))).collect();
        self.sizes.push(format!("{block}:{sizes}unknown={}", count(None)));
        for &method in &self.methods {
            let reach = *[0.003, 0.03, 0.3].choose(random).unwrap();
            let (base, noise) = (random.random_range(0.45..0.65), *[0.0, 0.01, 0.3].choose(random).unwrap());
            let levels: Vec<f64> = (0..=self.groups.len()).map(|_| base + random.random_range(-reach..reach)).collect();
            let mut dice = |case: &Option<usize>| match random.random_bool(noise / 10.0) {
                true => 0.0,
                false => {
                    (levels[case.unwrap_or(self.groups.len())] + noise * random.random_range(-1.0..1.0)).clamp(0.0, 1.0)
                }
            };
            let dice: Vec<f64> = cases.iter().map(&mut dice).collect();
            let iou = dice.iter().map(|dice| dice / (2.0 - dice)).collect();
            for (metric, values) in [dice, iou].into_iter().enumerate() {
                let of_group =
                    |group| values.iter().zip(cases).filter(move |(_, case)| **case == Some(group)).map(|it| *it.0);
                let groups: Vec<_> = (0..self.groups.len()).map(|group| mean(of_group(group))).collect();
                let overall = mean(values.iter().copied());
                let derived = [(SCALED, equity_scaled(self.formula, overall, &groups)), ("Overall", overall)];
                let all = derived.into_iter().chain(self.groups.iter().copied().zip(groups));
                self.entries.extend(all.map(|(group, value)| Entry {
                    block,
                    method,
                    group,
                    metric,
                    value,
                    bold: false,
                }));
            }
        }
    }

    /// One step of the last printed digit.
    pub fn unit(&self) -> f64 {
        0.1_f64.powi(self.decimals as i32)
    }

    pub fn print(&self, entry: &Entry) -> String {
        let number = |value: f64| match self.percent {
            true => format!("{:.*}", self.decimals - 2, value * 100.0),
            false => format!("{:.*}", self.decimals, value),
        };
        let spread =
            if self.spread && entry.group != SCALED { format!(" ± {}", number(0.0712)) } else { String::new() };
        (number(entry.value) + &spread).replace('.', if self.decimal_comma { "," } else { "." })
    }
}

impl Entry {
    pub fn is_rival_of(&self, other: &Self) -> bool {
        (self.block, self.group, self.metric) == (other.block, other.group, other.metric)
    }

    pub fn is_beside(&self, other: &Self) -> bool {
        (self.block, self.method, self.metric) == (other.block, other.method, other.metric)
    }
}
