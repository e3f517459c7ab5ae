//! Each remedy as the flag that applies it.

use crate::intake::TRUTH;
use crate::native::{self, WayOut};
use crate::text::some_of;
use crate::{NameKind, Problem, Remedy, Rename};

pub fn worded(problem: &Problem) -> String {
    problem.worded(words)
}

pub fn message(error: &anyhow::Error) -> String {
    native::message(error, words, |way_out| match way_out {
        WayOut::SkipUnreadable => "--skip-unreadable goes on without them",
        WayOut::Network => "Add --features MODEL.onnx",
        WayOut::MethodName => "Name a method as the table does, with --scores NAME=FILE",
        WayOut::Study => "Use `segfair score`",
    })
}

fn words(remedy: &Remedy) -> String {
    let flag = |side: &Option<String>, name: &str| match side.as_deref() {
        None => format!("--{name}"),
        Some(TRUTH) => format!("--truth-{name}"),
        Some(_) => format!("--pred-{name}"),
    };
    let among = |options: &[String]| if options.is_empty() { String::new() } else { format!(": {}", some_of(options)) };
    match remedy {
        Remedy::Roles => "Give --truth and --pred".into(),
        Remedy::Missing => {
            "Give --missing zero to score such cases as missed, or --missing skip to leave them out".into()
        }
        Remedy::Labels { side, proposal: Some(spec) } => {
            format!("Give {} {} or other labels", flag(side, "labels"), quoted(spec))
        }
        Remedy::Labels { side: None, .. } => "Name the values with --labels, or give --threshold for a soft map".into(),
        Remedy::Labels { side, .. } => {
            format!(
                "Name the values with --truth-labels and --pred-labels, or give {} for a soft map",
                flag(side, "threshold")
            )
        }
        Remedy::Threshold { side, proposal: Some(at) } => {
            format!("Give --threshold {at} or another value, or {} if they are labels", flag(side, "labels"))
        }
        Remedy::Threshold { .. } => "Give --threshold for a soft map".into(),
        Remedy::Axes { options } => match options.split_first() {
            Some((first, [])) => format!("Give --axes {first}"),
            Some((first, others)) => format!("Give --axes {first}, or else {}", some_of(others)),
            None => "Change --axes".into(),
        },
        Remedy::Key { options } => format!("Choose with --key{}", among(options)),
        Remedy::Resize => {
            "Give --resize nearest to scale the predictions, or --resize crop to cut the truth's centre".into()
        }
        Remedy::Place => "Give --resize place to go by the headers, --resize nearest to scale the predictions, or --resize crop to cut the truth's centre".into(),
        Remedy::SideThreshold => "Leave out --threshold, or give --truth-threshold or --pred-threshold to apply it to labels".into(),
        Remedy::Anatomy => "If they are, give --labels optic, and otherwise --labels others".into(),
        Remedy::IgnoreLabel { label } => format!("Give --ignore-label {}", quoted(label)),
        Remedy::SameStructures { proposal } => format!("Give {}", rename_flags(NameKind::Structure, proposal)),
        Remedy::Doubt { other } => {
            let other = other.as_deref().map(|other| words(other) + ". ").unwrap_or_default();
            format!("{other}If the files are read rightly and the model really is that bad, give --as-read")
        }
        Remedy::Transpose => {
            "Give --transpose true for arrays as nibabel gives them (x first), or --transpose false as SimpleITK does"
                .into()
        }
        Remedy::IgnoreGeometry => "If only its header is wrong, give --ignore-geometry".into(),
        Remedy::Spacing => "Give --spacing for every axis".into(),
        Remedy::IdColumn { options } => format!("Choose with --id-column{}", among(options)),
        Remedy::Table => "Correct the table, or leave it out of --cases".into(),
        Remedy::Patient { options } => format!(
            "Name the patient's column with --patient {}. Or give --patient prefix if an id's last number counts the \
             slices, or --patient none if each case is a different patient",
            options.first().map_or("COLUMN".into(), |column| quoted(column)),
        ),
        Remedy::Rename { of, proposal } => rename(*of, proposal),
        Remedy::Sites => "If these are different patients, give --sites or add a `site` column".into(),
    }
}

fn rename_flags(of: NameKind, proposal: &[Rename]) -> String {
    let flag = format!("--rename-{}", of.noun());
    let flags: Vec<String> =
        proposal.iter().map(|Rename { from, to, .. }| format!("{flag} {}", quoted(&format!("{from}={to}")))).collect();
    if flags.is_empty() { format!("{flag} OLD=NEW") } else { flags.join(" ") }
}

fn rename(of: NameKind, proposal: &[Rename]) -> String {
    let flags = rename_flags(of, proposal);
    match of {
        NameKind::Method => {
            format!("If so, give {flags}. If they do score the same patients, give each case one id and one site")
        }
        NameKind::Structure => format!("If they are, give {flags}, and otherwise --distinct-structures"),
        NameKind::Site => format!("Name them alike with {flags}"),
    }
}

/// As a shell needs it.
fn quoted(argument: &str) -> String {
    let is_plain = argument.chars().all(|c| c.is_alphanumeric() || "=_-.,+".contains(c));
    if is_plain { argument.into() } else { format!("'{}'", argument.replace('\'', "'\\''")) }
}
