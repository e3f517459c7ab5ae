//! Each remedy as the keyword argument that applies it.

use segfair::internal::intake::TRUTH;
use segfair::internal::native::WayOut;
use segfair::internal::text::some_of;
use segfair::{NameKind, Remedy, Rename};

/// Which function was called, where that changes the words.
#[derive(Clone, Copy, PartialEq)]
pub enum Call {
    /// One set of masks, or two that are read alike.
    Plain,
    /// A truth and one method's predictions.
    OneMethod,
    SeveralMethods,
    /// A study that is built case by case.
    Loop,
}

/// A text as Python writes it.
fn literal(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn choices(keyword: &str, options: &[String]) -> String {
    match options.split_first() {
        None => format!("Give {keyword}="),
        Some((first, [])) => format!("Give {keyword}={}", literal(first)),
        Some((first, others)) => {
            format!("Give {keyword}={}, or else {}", literal(first), some_of(others.iter().map(|of| literal(of))))
        }
    }
}

fn renames(of: NameKind, proposal: &[Rename]) -> String {
    let pairs = proposal.iter().map(|Rename { from, to, .. }| format!("{}: {}", literal(from), literal(to)));
    let pairs = if proposal.is_empty() { "old: new".into() } else { Vec::from_iter(pairs).join(", ") };
    format!("rename_{}s={{{pairs}}}", of.noun())
}

impl Call {
    /// `truth_labels`, `pred_labels` or `labels`, and the same for a threshold.
    fn keyword(self, side: Option<&str>, name: &str) -> String {
        match side.filter(|_| matches!(self, Self::OneMethod | Self::SeveralMethods)) {
            None => name.into(),
            Some(TRUTH) => format!("truth_{name}"),
            Some(_) => format!("pred_{name}"),
        }
    }

    pub fn words(self, remedy: &Remedy) -> String {
        match remedy {
            Remedy::Roles => "Give truth= and pred=".into(),
            Remedy::Missing if self == Self::Loop => {
                r#"Set study.missing = "zero" to score such cases as missed, or "skip" to leave them out"#.into()
            }
            Remedy::Missing => {
                r#"Give missing="zero" to score such cases as missed, or missing="skip" to leave them out"#.into()
            }
            Remedy::Labels { side: Some(method), proposal: Some(spec) }
                if self == Self::SeveralMethods && method != TRUTH =>
            {
                format!("Give method_labels={{{}: {}}} or other labels", literal(method), literal(spec))
            }
            Remedy::Labels { side, proposal: Some(spec) } => {
                format!("Give {}={} or other labels", self.keyword(side.as_deref(), "labels"), literal(spec))
            }
            Remedy::Labels { side, .. } => {
                let [labels, threshold] = ["labels", "threshold"].map(|name| self.keyword(side.as_deref(), name));
                format!("Name the values with {labels}=, or give {threshold}= for a soft map")
            }
            Remedy::Threshold { side, proposal: Some(at) } => {
                let labels = self.keyword(side.as_deref(), "labels");
                format!("Give threshold={at} or another value, or {labels}= if they are labels")
            }
            Remedy::Threshold { .. } => "Give threshold= for a soft map".into(),
            Remedy::Axes { options } => choices("axes", options),
            Remedy::Key { options } => choices("key", options),
            Remedy::Resize => {
                r#"Give resize="nearest" to scale the predictions, or resize="crop" to cut the truth's centre"#.into()
            }
            Remedy::Place => {
                "Give resize=\"place\" to go by the headers, resize=\"nearest\" to scale the predictions, \
                              or resize=\"crop\" to cut the truth's centre"
                    .into()
            }
            Remedy::SideThreshold => {
                "Leave out threshold=, or give truth_threshold= or pred_threshold= to apply it to labels".into()
            }
            Remedy::Anatomy => r#"If they are, give labels="optic", and otherwise labels="others""#.into(),
            Remedy::IgnoreLabel { label } => {
                let label = if label.parse::<f64>().is_ok() { label.clone() } else { literal(label) };
                format!("Give ignore_labels=[{label}]")
            }
            Remedy::SameStructures { proposal } => format!("Give {}", renames(NameKind::Structure, proposal)),
            Remedy::Doubt { other } => {
                let other = other.as_deref().map(|other| self.words(other) + ". ").unwrap_or_default();
                format!("{other}If the masks are read rightly and the model really is that bad, give as_read=True")
            }
            Remedy::Transpose => {
                "Give transpose=True for arrays as nibabel gives them (x first), or transpose=False as SimpleITK does"
                    .into()
            }
            Remedy::IgnoreGeometry => "If only its header is wrong, give ignore_geometry=True".into(),
            Remedy::Spacing => "Give spacing= for every axis".into(),
            Remedy::IdColumn { options } => choices("id_column", options),
            Remedy::Table => "Correct the table, or leave it out".into(),
            Remedy::Patient { options } => format!(
                "Analyse again, and name the patient's column with patient={}. Or give patient=\"prefix\" if an id's \
                 last number counts the slices, or patient=\"none\" if each case is a different patient",
                options.first().map_or(String::new(), |column| literal(column)),
            ),
            Remedy::Rename { of, proposal } => {
                let argument = renames(*of, proposal);
                match of {
                    NameKind::Method => format!(
                        "If so, give {argument}. If they do score the same patients, give each case one id and one site"
                    ),
                    NameKind::Structure => {
                        format!("If they are, give {argument}, and otherwise distinct_structures=True")
                    }
                    NameKind::Site => format!("Name them alike with {argument}"),
                }
            }
            Remedy::Sites => "If these are different patients, give sites=True or add a `site` column".into(),
        }
    }

    pub fn way_out_words(way_out: WayOut) -> &'static str {
        match way_out {
            WayOut::SkipUnreadable => "skip_unreadable=True goes on without them",
            WayOut::Network => "Give the path of an .onnx file as features=",
            WayOut::MethodName => "Name a method as the table does, with scores={name: table}",
            WayOut::Study => "Score each case on its own, or give a cohort's files to Study.from_folders",
        }
    }
}
