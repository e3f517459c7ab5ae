//! Files that name their own structures, which may overlap.

use crate::scenario::*;

/// As 3D Slicer saves it: each layer is a label map, and each segment has a name, a layer and a value.
fn slicer(layers: &[Vec<u8>], segments: &[(&str, usize, u8)]) -> (&'static str, Vec<u8>) {
    let (count, list) = (layers.len(), if layers.len() > 1 { "none " } else { "" });
    let sizes = if count > 1 { format!("4\nsizes: {count}") } else { "3\nsizes:".into() };
    let mut header = format!(
        "NRRD0004\ntype: unsigned char\ndimension: {sizes} {WIDTH} {HEIGHT} 1\nspace: left-posterior-superior\n\
         space directions: {list}(1,0,0) (0,1,0) (0,0,1)\nencoding: raw\nspace origin: (0,0,0)\n"
    );
    for (number, (name, layer, value)) in segments.iter().enumerate() {
        let fields = [
            ("ID", format!("S{number}")),
            ("Name", name.to_string()),
            ("Layer", layer.to_string()),
            ("LabelValue", value.to_string()),
        ];
        header.extend(fields.map(|(field, text)| format!("Segment{number}_{field}:={text}\n")));
    }
    let voxels = (0..layers[0].len()).flat_map(|voxel| layers.iter().map(move |layer| layer[voxel]));
    ("seg.nrrd", (header + "\n").bytes().chain(voxels).collect())
}

#[test]
fn structures_are_matched_by_name_and_may_overlap() {
    let layers = [recoded(&eye(0), &[0, 1, 1]), recoded(&eye(0), &[0, 0, 1])];
    let truth = slicer(&layers, &[("liver", 0, 1), ("tumour", 1, 1)]);
    let pred = slicer(&[recoded(&eye(3), &[0, 2, 1])], &[("tumour", 0, 1), ("liver", 0, 2)]);
    let study = Scenario::pair("slicer-layers", truth, pred).scored("");
    let counted = |labels: [&[u8]; 2]| {
        let [a, b] = [(0, labels[0]), (3, labels[1])]
            .map(|(shift, labels)| eye(shift).iter().map(|at| labels.contains(at)).collect::<Vec<_>>());
        2.0 * a.iter().zip(&b).filter(|(a, b)| **a && **b).count() as f64
            / a.iter().chain(&b).filter(|&&inside| inside).count() as f64
    };
    assert_eq!(study.structures, ["liver", "tumour"]);
    assert_eq!(dice_values(&study), [counted([&[1, 2], &[1]]), counted([&[2], &[2]])]);
}

#[test]
fn names_that_only_one_side_has_leave_the_numbers_in_force() {
    let named = |names: [&str; 2], shift| slicer(&[eye(shift)], &[(names[0], 0, 1), (names[1], 0, 2)]);
    let study = Scenario::pair("slicer-unlike", named(["liver", "tumour"], 0), named(["Segment_1", "Segment_2"], 3))
        .on_command_line("");
    assert_eq!(dice_values(&study), [dice_between([0, 3], &[1]), dice_between([0, 3], &[2])]);
}

#[test]
fn layers_are_never_read_by_number() {
    let layers = [recoded(&eye(0), &[0, 1, 1]), recoded(&eye(0), &[0, 0, 1])];
    let truth = slicer(&layers, &[("liver", 0, 1), ("tumour", 1, 1)]);
    let scenario = Scenario::pair("slicer-against-numbers", truth, ("png", eye_png(0, [0, 1, 2])));
    assert!(scenario.refusal("--truth-labels liver=1").contains("matched only by name"));
    let advice = scenario.advice("");
    assert_eq!(advice, "--pred-labels liver=1,tumour=2,background=0");
    assert_eq!(score_of(&scenario.on_command_line(&advice), "a1", "tumour").1.dice, Some(1.0));
}
