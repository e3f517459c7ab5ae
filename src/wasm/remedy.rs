//! Each remedy as the option that applies it.

use crate::problem::Remedy;
use crate::text::some_of;

pub(super) fn words(remedy: &Remedy) -> String {
    let for_side =
        |side: &Option<String>| side.as_ref().map(|side| format!(" for {side:?} in `sides`")).unwrap_or_default();
    let among =
        |options: &[String]| if options.is_empty() { String::new() } else { format!(", such as {}", some_of(options)) };
    match remedy {
        Remedy::Roles => "Give each set its role in `sources`".into(),
        Remedy::Missing => "Give `missing` as \"zero\" or \"skip\", or for score tables `missing_as_zero`".into(),
        Remedy::Labels { side, proposal } => format!("Give `labels`{}{}", for_side(side), among(proposal.as_slice())),
        Remedy::Threshold { side, proposal } => {
            format!("Give a `threshold`{}{}", for_side(side), among(proposal.map(|at| at.to_string()).as_slice()))
        }
        Remedy::Axes { options } => format!("Give `axes`{}", among(options)),
        Remedy::Key { options } => format!("Give a `key`{}", among(options)),
        Remedy::Resize => {
            "Give `resize` as \"nearest\" to scale the predictions, or \"crop\" to cut the truth's centre".into()
        }
        Remedy::Place => "Give `resize` as \"place\" to go by the headers, or as \"nearest\" or \"crop\"".into(),
        Remedy::SideThreshold => "Leave out `soft_threshold`, or give a side its own `threshold`".into(),
        Remedy::Anatomy => "If they are, give `expect_optic`. Otherwise leave out `ask_anatomy`".into(),
        Remedy::IgnoreLabel { label } => format!("Give {label:?} in `ignored_labels`"),
        Remedy::SameStructures { .. } => "Give the method's side `renames`".into(),
        Remedy::Doubt { other } => {
            let other = other.as_deref().map(|other| words(other) + ". ").unwrap_or_default();
            format!("{other}If the files are read rightly and the model really is that bad, give `as_read`")
        }
        Remedy::Transpose => {
            "Give `transpose` as true for arrays that run x first, as nibabel's do, or else as false".into()
        }
        Remedy::IgnoreGeometry => "If only its header is wrong, give `ignore_geometry`".into(),
        Remedy::Spacing => "Give `spacing_mm`".into(),
        Remedy::IdColumn { options } => format!("Give the table's `id_column`{}", among(options)),
        Remedy::Table => "Correct the table, or leave it out".into(),
        Remedy::Patient { options } => {
            format!("Give `patient` as {{ column }}{}, or as \"ids\", \"prefix\" or \"none\"", among(options))
        }
        Remedy::Rename { of, .. } => format!("Give the same {} one name in `renames`", of.noun()),
        Remedy::Sites => "If these are different patients, give `separate_sites`".into(),
    }
}
