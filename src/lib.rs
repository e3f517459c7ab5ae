//! Tells whether a medical segmentation model serves every group of patients equally.
//!
//! [`score`] holds a predicted mask against the true one, and [`analyse`] compares such scores between groups. The
//! library does no I/O. `ARCHITECTURE.md` follows the data through the rest, which the command line and the page use.
//!
//! | Feature | Brings |
//! |---|---|
//! | `threads` | Work on every core. Results do not depend on it |
//! | `onnx`, `gpu` | The network runtime, and sampling through WebGPU |
//! | `cli`, the default | The `segfair` command, with the three above |
//! | `wasm` | The JavaScript API |

mod analyse;
mod anatomy;
mod cases;
mod check;
#[cfg(feature = "cli")]
mod cli;
mod example;
mod fairness;
mod files;
mod formats;
mod generate;
mod intake;
mod mask;
mod metrics;
#[cfg(feature = "cli")]
mod native;
#[cfg(feature = "onnx")]
mod onnx;
mod optic;
#[cfg(any(feature = "cli", feature = "wasm"))]
mod options;
mod parallel;
mod problem;
mod quality;
mod report;
mod scoring;
mod settings;
mod study;
mod text;
#[cfg(feature = "wasm")]
mod wasm;

/// Group means, gaps, intervals and verdicts, from per-case scores and the cases' attributes.
///
/// A case that one method lacks counts as missed for it, and is listed among the failed cases.
///
/// ```
/// use segfair::ndarray::Array2;
/// use segfair::{AnalysisOptions, CaseAttributes, CaseScores, ScoreOptions};
///
/// let band = |rows: usize| Array2::from_shape_fn((40, 40), |(row, _)| row < rows);
/// let (mut scores, mut attributes) = (Vec::new(), Vec::new());
/// for case in 0..40 {
///     // The model finds less of the structure at the second site.
///     let (site, found_rows) = if case < 20 { ("north", 28 + case % 3) } else { ("south", 18 + case % 3) };
///     let structures = segfair::score(band(30).view(), band(found_rows).view(), &ScoreOptions::default())?;
///     scores.push(CaseScores { id: case.to_string(), method: "unet".into(), structures });
///     attributes.push(CaseAttributes { id: case.to_string(), values: vec![("site".into(), site.into())] });
/// }
/// let report = segfair::analyse(&scores, &attributes, &AnalysisOptions::default())?;
/// assert!(report.verdicts[0].sentence.starts_with("There is a gap by site"));
/// println!("{report}");
/// # Ok::<(), segfair::Problem>(())
/// ```
pub use analyse::analyse;
pub use analyse::{CaseAttributes, CaseScores};
pub use cases::PatientSource;
pub use cases::groups::ChosenGroups;
pub use fairness::equity::EquityFormula;
pub use fairness::{AnalysisOptions, ColumnBins, Criterion, CriterionKind, KeptName, results};
pub use intake::LabelSpec;
pub use metrics::{EmptyMaskRule, Hd95Variant, Measures, Metric, Status, Unit};
pub use ndarray;
pub use problem::{NameKind, Problem, Remedy, Rename};
pub use report::findings::{Finding, FindingKind};
pub use report::{AnalysisReport, AttributeSentence};
/// Each structure's overlap and boundary distances, from two 2-D or 3-D arrays of labels with one shape.
///
/// The spacing is in the order of the shape. A structure that only one array holds has Dice 0 and the image's diagonal
/// for each distance. One that neither holds has no scores.
///
/// ```
/// use segfair::ndarray::array;
/// use segfair::{ScoreOptions, Status};
///
/// let truth = array![[1_u8, 1, 0], [1, 1, 0], [0, 0, 2]];
/// let pred = array![[1_u8, 1, 0], [0, 0, 0], [0, 0, 0]];
/// // Rows are 3 mm apart, and columns 0.5 mm.
/// let options = ScoreOptions { spacing: Some(vec![3.0, 0.5]), ..ScoreOptions::default() };
/// let scores = segfair::score(truth.view(), pred.view(), &options)?;
/// assert_eq!(scores["1"].measures.dice, Some(2.0 * 2.0 / (4.0 + 2.0)));
/// assert_eq!(scores["1"].measures.hd, Some(3.0));
/// assert_eq!(scores["2"].status, Status::Missed);
/// # Ok::<(), segfair::Problem>(())
/// ```
pub use scoring::arrays::score;
pub use scoring::arrays::{LabelValue, ScoreOptions, StructureScore};
pub use study::FailedCase;

/// What segfair's own hosts and tests use. It changes from release to release.
#[doc(hidden)]
pub mod internal {
    macro_rules! open {
        ($($module:ident)*) => {
            $(pub mod $module {
                pub use crate::$module::*;
            })*
        };
    }

    open!(analyse cases check example fairness files formats generate intake mask metrics optic parallel problem quality report scoring settings study text);
    #[cfg(feature = "cli")]
    open!(cli native options);
}
