//! Small studies to analyse.

use std::sync::Arc;

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use segfair::Problem;
use segfair::internal::cases::Attribute;
use segfair::internal::cases::TableFile;
use segfair::internal::fairness::results::Analysis;
use segfair::internal::fairness::{Analyser, AnalysisOptions};
use segfair::internal::metrics::{Measures, Status, Unit};
use segfair::internal::report::findings::findings;
use segfair::internal::study::Study;
use segfair::internal::study::{PoolOptions, Pooled, Sheet, pool};

/// One structure, `cup`, with each method's Dice. A Dice of 0 is a miss, and NaN is an absent structure.
pub fn study<S: ToString>(dice: &[Vec<f64>], attributes: &[(&str, Vec<S>)]) -> Study {
    let score = |method: usize, case: usize| {
        let dice = dice[method][case];
        let status = if dice.is_nan() {
            Status::Absent
        } else if dice == 0.0 {
            Status::Missed
        } else {
            Status::Ok
        };
        let measures = Measures { dice: Some(dice).filter(|dice| !dice.is_nan()), ..Measures::default() };
        (status, measures)
    };
    let attribute = |(name, cells): &(&str, Vec<S>)| Attribute {
        name: name.to_string(),
        cells: cells.iter().map(ToString::to_string).collect(),
    };
    Study {
        methods: (0..dice.len()).map(|method| format!("m{method}")).collect(),
        case_ids: (0..dice[0].len()).map(|case| format!("case{case:05}")).collect(),
        structures: vec!["cup".into()],
        scores: Arc::new(
            (0..dice.len())
                .flat_map(|m| (0..dice[0].len()).map(move |case| (m, case)))
                .map(|(m, c)| score(m, c))
                .collect(),
        ),
        attributes: attributes.iter().map(attribute).collect(),
        unit: Some(Unit::Px),
        nsd_tolerance: Some(2.0),
        ..Study::default()
    }
}

/// Each label as often as its count.
pub fn repeated<'a>(counts: &[(&'a str, usize)]) -> Vec<&'a str> {
    counts.iter().flat_map(|&(label, count)| std::iter::repeat_n(label, count)).collect()
}

/// Evenly spread over -0.05 to 0.05, in no order.
pub fn noise(index: usize) -> f64 {
    (index as f64 * 0.618_033_988_75).fract() * 0.1 - 0.05
}

pub fn analyse(study: &Study, options: &AnalysisOptions) -> Analysis {
    Analyser::new(study, options).unwrap().analyse()
}

/// Changes each score, given its index.
pub fn edit(study: &mut Study, change: impl Fn(usize, &mut Status, &mut Measures)) {
    let changed = study.scores.iter().enumerate().map(|(index, score)| {
        let (mut status, mut measures) = (score.status(), score.measures());
        change(index, &mut status, &mut measures);
        (status, measures)
    });
    study.scores = Arc::new(changed.collect());
}

pub fn table(path: &str, text: &str) -> TableFile {
    TableFile::from_bytes(path, text.as_bytes()).unwrap()
}

/// Tables whose paths hold the word `cases` are case tables.
pub fn pool_texts(tables: &[(&str, &str)], options: &PoolOptions) -> Result<Pooled, Problem> {
    let (cases, scores): (Vec<_>, Vec<_>) =
        tables.iter().map(|(path, text)| table(path, text)).partition(|file| file.path.contains("cases"));
    let sheets = scores.iter().map(|file| Sheet::read(&file.path, &file.table)).collect::<Result<_, _>>()?;
    pool(sheets, &cases, options, false).outcome
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not within {tolerance} of {expected}");
}

pub fn with_sizes(mut study: Study, sizes: &[f64]) -> Study {
    edit(&mut study, |index, _, measures| measures.truth_size = Some(sizes[index % sizes.len()]));
    study
}

/// One method, with each structure's Dice.
pub fn organs<S: ToString>(dice: &[Vec<f64>], attributes: &[(&str, Vec<S>)]) -> Study {
    let by_case: Vec<f64> = (0..dice[0].len()).flat_map(|case| dice.iter().map(move |own| own[case])).collect();
    let (flat, shape) = (study::<S>(&[by_case], &[]), study(&dice[..1], attributes));
    Study { structures: (0..dice.len()).map(|organ| format!("organ_{organ}")).collect(), scores: flat.scores, ..shape }
}

pub fn normal(rng: &mut ChaCha8Rng) -> f64 {
    rng.sample(rand_distr::StandardNormal)
}

pub fn sentences(analysis: &Analysis) -> Vec<String> {
    findings(analysis).iter().map(|finding| finding.paragraph()).collect()
}
