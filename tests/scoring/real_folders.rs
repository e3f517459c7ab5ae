//! Folders as tools and data sets leave them.

use segfair::internal::cases::words::Role;
use segfair::internal::formats::write;
use segfair::internal::intake::{Choices, SideChoice, SourceChoice};
use segfair::internal::metrics::Status;
use segfair::internal::study::Study;

use crate::scenario::*;
use crate::support::data;
use crate::volumes::*;

fn mean_dice(study: &Study, method: usize, structure: &str) -> f64 {
    let index = study.structures.iter().position(|name| name == structure).unwrap();
    let all: Vec<f64> =
        (0..study.case_ids.len()).filter_map(|case| study.score(method, case, index).measures().dice).collect();
    all.iter().sum::<f64>() / all.len() as f64
}

fn dropped_folder(name: &str) -> Scenario {
    let (mut folders, mut files) = (vec![data(name)], Vec::new());
    while let Some(folder) = folders.pop() {
        for path in folder.read_dir().unwrap().map(|found| found.unwrap().path()) {
            match std::fs::read(&path) {
                Ok(bytes) => {
                    files.push((path.strip_prefix(data(name)).unwrap().to_str().unwrap().replace('\\', "/"), bytes))
                }
                Err(_) => folders.push(path),
            }
        }
    }
    files.sort();
    Scenario::in_memory(files)
}

#[test]
#[ignore = "needs SEGFAIR_DATA"]
fn nnunet_and_totalsegmentator_folders_are_read_as_they_are() {
    // The tools' own means.
    let (_, study, questions) = dropped_folder("nnunet").accepting(Choices::default());
    assert_eq!((study.case_ids.len(), study.methods.len(), questions), (104, 1, vec![]));
    assert!(
        (mean_dice(&study, 0, "Anterior") - 0.897801).abs() < 1e-6
            && (mean_dice(&study, 0, "Posterior") - 0.880189).abs() < 1e-6
    );

    let (_, study, questions) = dropped_folder("totalsegmentator").accepting(Choices::default());
    assert_eq!((study.case_ids.len(), study.methods.len(), questions.len()), (1, 2, 1));
    assert!(
        (mean_dice(&study, 0, "spleen") - 0.977361).abs() < 1e-6
            && (mean_dice(&study, 0, "liver") - 0.981355).abs() < 1e-6
    );
    assert!(mean_dice(&study, 1, "spleen") > 0.97);
}

fn organ(start: Size) -> Vec<u8> {
    WHOLE.nifti(&[], |at| is_in(at, start, [4; 3]).into())
}

#[test]
fn a_missing_organ_file_is_missed_or_not_contoured() {
    let paths = ["truth", "pred"]
        .map(|side| (1..=3).flat_map(move |case| ["liver", "spleen"].map(|name| format!("{side}/s{case}/{name}.nii"))));
    let kept = paths.into_iter().flatten().filter(|path| path != "truth/s1/spleen.nii" && path != "pred/s2/spleen.nii");
    let study = Scenario::new(
        "missing-organ",
        kept.map(|path| (path.clone(), organ([if path.contains("liver") { 2 } else { 9 }; 3]))),
    )
    .scored("");
    let statuses = |name| ["s1", "s2", "s3"].map(|id| score_of(&study, id, name).0);
    assert_eq!(
        [statuses("liver"), statuses("spleen")],
        [[Status::Ok; 3], [Status::Absent, Status::Missed, Status::Ok]]
    );
    assert!(has_note(&study, "no true file: spleen of s1"));
}

#[test]
fn organs_of_other_names_are_matched_by_overlap_after_asking() {
    let files = [("truth/liver", 2), ("truth/spleen", 9), ("pred/lung_a", 9), ("pred/lung_b", 2)];
    let scenario = Scenario::new("other-names", files.map(|(path, start)| (format!("{path}.nii"), organ([start; 3]))));
    let advice = scenario.advice("");
    assert!(advice.contains("--rename-structure lung_b=liver"), "{advice}");
    assert_eq!(dice_values(&scenario.scored_after_asking(&advice)), [1.0; 2]);
}

#[test]
fn a_header_that_may_be_copied_is_asked_about() {
    let label = |at| is_in(at, [2; 3], [4; 3]).into();
    let scenario = Scenario::pair(
        "copied-header",
        ("nii", WHOLE.nifti(&[], label)),
        ("nii", Storage { size: [10; 3], ..WHOLE }.nifti(&[], label)),
    );
    assert_eq!(dice_values(&scenario.scored_after_asking("--resize place")), [1.0]);
}

#[test]
fn either_of_a_headers_two_places_will_do_and_pixdim_outranks_an_unscaled_matrix() {
    let label = |at| is_in(at, [2; 3], [4; 3]).into();
    let patched = |mut bytes: Vec<u8>, at: usize, values: &[f32]| {
        bytes.splice(at..at + 4 * values.len(), values.iter().flat_map(|value| value.to_le_bytes()));
        bytes
    };
    let upright = WHOLE.nifti(&[], label);
    // The same voxels, with an sform that runs the other way and a qform that does not.
    let mut twofold = patched(upright.clone(), 268, &[-31.25, 12.5, 7.0, -0.5, 0.0, 0.0, -31.25 + 9.5]);
    twofold[252] = 1;
    assert_eq!(dice_values(&Scenario::pair("two-places", ("nii", twofold), ("nii", upright)).scored("")), [1.0]);

    let unscaled = |bytes| ("nii", patched(bytes, 280, &[1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0]));
    let scenario = Scenario::pair("unscaled", unscaled(organ([2; 3])), unscaled(organ([2, 2, 3])));
    assert_eq!(scenario.scored("").scores.get(0).measures().hd, Some(5.0));
    // The slices keep the files' spacing where only the other two are given.
    assert_eq!(scenario.on_command_line("--spacing 2,2").scores.get(0).measures().hd, Some(5.0));
}

#[test]
fn a_tilt_from_rounding_is_no_other_grid() {
    let long = Storage { size: [512, 4, 2], ..WHOLE };
    let mut tilted = long.nifti(&[], |[x, ..]| (x % 2) as i16);
    // 0.15 voxels at the far end.
    tilted[296..300].copy_from_slice(&(0.15 * 1.5 / 511.0_f32).to_le_bytes());
    assert_eq!(
        dice_values(
            &Scenario::pair("tilted", ("nii", long.nifti(&[], |[x, ..]| (x % 2) as i16)), ("nii", tilted)).scored("")
        ),
        [1.0]
    );
}

#[test]
fn a_volume_without_spacing_needs_all_three() {
    let volume = npy(&[6, HEIGHT as usize, WIDTH as usize], eye(0).repeat(6));
    let scenario = Scenario::pair("two-of-three", ("npy", volume.clone()), ("npy", volume));
    assert!(scenario.refusal("--axes volume --spacing 1,1").contains("none is given between slices"));
    assert_eq!(dice_values(&scenario.on_command_line("--axes volume --spacing 1,1,3")), [1.0; 2]);
}

#[test]
fn one_hot_arrays_are_known_by_the_truths_size() {
    let channels: Vec<u8> =
        (0..3).flat_map(|class| eye(3).into_iter().map(move |label| u8::from(label == class))).collect();
    let scenario = Scenario::pair(
        "one-hot",
        ("png", eye_png(0, [0, 1, 2])),
        ("npy", npy(&[3, HEIGHT as usize, WIDTH as usize], channels)),
    );
    assert_eq!(dice_values(&scenario.on_command_line("")), [dice_between([0, 3], &[1]), dice_between([0, 3], &[2])]);
}

#[test]
fn a_further_lesion_file_and_a_further_folder_spoil_nothing() {
    let (rim, cup) = (eye_png(0, [0, 255, 0]), eye_png(0, [0, 0, 255]));
    let files = [
        ("truth/b1_mask.png", rim),
        ("truth/b1_mask_1.png", cup.clone()),
        ("truth/b2_mask.png", disc(2)),
        ("pred/b1.png", disc(0)),
        ("pred/b2.png", disc(2)),
    ];
    assert_eq!(dice_values(&Scenario::new("further-lesion", files).scored("")), [1.0; 2]);

    let files = [
        ("truth/1.png", eye_png(0, [0, 1, 2])),
        ("pred/OD/1.png", disc(0)),
        ("pred/OC/1.png", cup),
        ("pred/vessels/1.png", disc(9)),
    ];
    assert_eq!(dice_values(&Scenario::new("further-folder", files).scored("")), [1.0; 3]);
}

#[test]
fn sets_are_sorted_by_what_sets_them_apart() {
    let roles = |paths: &[&str]| {
        let files = paths.iter().flat_map(|path| {
            if path.ends_with(".png") {
                vec![path.to_string()]
            } else {
                (1..=2).map(|case| format!("{path}/{case}.png")).collect()
            }
        });
        let plan = Scenario::in_memory(files.map(|path| (path, disc(0))).collect()).plan();
        (plan.sources.iter().filter(|set| set.role == Role::Truth).count(), plan.methods, plan.questions.len())
    };
    assert_eq!(roles(&["gt", "unet_expert_finetuned"]), (1, vec!["unet_expert_finetuned".into()], 0));
    assert_eq!(
        roles(&["label study/gt", "label study/sam", "label study/unet"]),
        (1, vec!["sam".into(), "unet".into()], 0)
    );
    assert_eq!(roles(&["gt", "run/fold_0/1.png", "run/fold_1/2.png"]).1.len(), 1);
    assert_eq!(
        roles(&["gt", "unet_0/1.png", "unet_1/2.png", "sam_0/1.png", "sam_1/2.png"]),
        (1, vec!["sam".into(), "unet".into()], 0)
    );
    assert_eq!(roles(&["gt", "unet/1.png", "2.png"]).1.len(), 1);
}

#[test]
fn choices_follow_their_files_to_another_role_and_another_folder() {
    let soft: Vec<u8> = eye(3)
        .iter()
        .zip(0..)
        .map(|(&label, at)| if label > 0 { 255 - at as u8 % 30 } else { at as u8 % 30 })
        .collect();
    let soft = npy(&[HEIGHT as usize, WIDTH as usize], soft.iter().map(|&value| f32::from(value) / 255.0).collect());
    let files = |root: &str| {
        Scenario::in_memory(vec![
            (format!("{root}/deeplab/1.npy"), soft.clone()),
            (format!("{root}/radiologist/1.png"), disc(0)),
        ])
    };
    let (guessed, ..) = files("study").accepting(Choices::default());
    assert!(matches!(&guessed.sides[..], [SideChoice { side, threshold: Some(0.5), .. }] if side == "truth"));
    let exchange = |set: &SourceChoice| SourceChoice {
        role: if set.role == Role::Truth { Role::Prediction } else { Role::Truth },
        ..set.clone()
    };
    let corrected = Choices { sources: guessed.sources.iter().map(exchange).collect(), ..guessed };
    let study = files("copy").with_choices(&corrected);
    assert_eq!((dice_values(&study), study.methods), (vec![dice_between([0, 3], &[1, 2])], vec!["deeplab".into()]));
}

#[test]
fn two_true_folders_with_the_same_names_are_named_and_one_folder_may_be_both_sides() {
    let scenario = Scenario::new(
        "same-names",
        ["a/1.png", "a/2.png", "b/1.png", "b/2.png", "pred/1.png", "pred/2.png"].map(|path| (path, disc(0))),
    );
    assert!(scenario.refusal("--truth a --truth b").contains("both a/1.png and b/1.png have its name"));
    assert_eq!(dice_values(&scenario.on_command_line("--truth a --pred a")), [1.0; 2]);
}

#[cfg(unix)]
#[test]
fn a_dangling_link_stops_nothing() {
    let scenario = Scenario::new("dangling", ["truth/1.png", "pred/1.png"].map(|path| (path, disc(0))));
    std::os::unix::fs::symlink("gone", scenario.path("files/truth/latest")).unwrap();
    assert_eq!(dice_values(&scenario.on_command_line("")), [1.0]);
}

#[test]
fn the_array_to_read_is_asked_for() {
    let array = |shift| npy(&[HEIGHT as usize, WIDTH as usize], recoded(&eye(shift), &[0_u8, 1, 1]));
    let scenario = Scenario::pair(
        "two-arrays",
        ("png", disc(0)),
        ("npz", write::npz([("first", array(0)), ("second", array(3))])),
    );
    assert!(scenario.refusal("").contains("--key: first, second"));
    assert_eq!(dice_values(&scenario.on_command_line("--key second")), [dice_between([0, 3], &[1, 2])]);
}
