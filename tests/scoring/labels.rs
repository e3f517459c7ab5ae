use ndarray::{Array2, aview0};
use segfair::internal::formats::write;
use segfair::internal::metrics::Status;
use segfair::internal::study::Study;

use crate::scenario::*;

const SHAPE: [usize; 2] = [HEIGHT as usize, WIDTH as usize];
const PLAIN: [u8; 3] = [0, 1, 2];
const REFUGE: [u8; 3] = [255, 128, 0];

/// The prediction is the truth moved by 3 columns.
fn assert_optic(study: &Study) {
    assert_eq!(study.structures, ["cup", "rim", "disc"]);
    assert_eq!(dice_values(study), [&[2][..], &[1], &[1, 2]].map(|labels| dice_between([0, 3], labels)));
}

fn palette_png(indices: &[u8], size: [u32; 2], palette: &[[u8; 3]]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, size[0], size[1]);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(palette.as_flattened());
    encoder.write_header().unwrap().write_image_data(indices).unwrap();
    bytes
}

#[test]
fn every_picture_format_gives_the_same_labels() {
    let files = ["labels.bmp", "labels.tif", "labels.gif", "labels-16-bit.png"].into_iter().enumerate().flat_map(
        |(case, name)| {
            [
                (format!("truth/e{case}.{}", &name[name.len() - 3..]), fixture(name)),
                (format!("pred/e{case}.png"), eye_png(0, PLAIN)),
            ]
        },
    );
    assert_eq!(dice_values(&Scenario::new("picture-formats", files).scored("--labels optic")), [1.0; 12]);
}

#[test]
fn plain_numbers_name_themselves_on_the_command_line() {
    let study = Scenario::pair("plain", ("png", eye_png(0, PLAIN)), ("png", eye_png(3, PLAIN))).on_command_line("");
    assert_eq!(study.structures, ["1", "2"]);
    assert_eq!(dice_values(&study), [dice_between([0, 3], &[1]), dice_between([0, 3], &[2])]);
}

#[test]
fn a_list_of_labels_may_overlap_and_leave_values_out() {
    let scenario = Scenario::pair("list", ("png", eye_png(0, PLAIN)), ("png", eye_png(3, [0, 7, 9])));
    let study = scenario.on_command_line("--truth-labels liver=1+2,tumour=2 --pred-labels tumour=9,liver=7+9");
    assert_eq!(study.structures, ["liver", "tumour"]);
    assert_eq!(dice_values(&study), [dice_between([0, 3], &[1, 2]), dice_between([0, 3], &[2])]);
    assert_eq!(
        dice_values(&scenario.on_command_line("--truth-labels t=2 --pred-labels t=9")),
        [dice_between([0, 3], &[2])]
    );
    assert!(scenario.refusal("").contains("--pred-labels"));
    assert!(scenario.refusal("--labels liver=1+2").contains("0, 7, 9"));
}

#[test]
fn palette_indices_are_the_labels_whatever_their_greys() {
    let truth = palette_png(&eye(0), [WIDTH, HEIGHT], &[[0; 3], [200; 3], [90; 3]]);
    let scenario = Scenario::pair("palette", ("png", truth), ("png", eye_png(3, PLAIN)));
    assert_eq!(scenario.on_command_line("").structures, ["1", "2"]);
    assert_optic(&scenario.scored("--labels optic"));
}

#[test]
fn palettes_that_an_encoder_renumbered_are_read_by_colour() {
    let (black, red, green) = ([0; 3], [255, 0, 0], [0, 255, 0]);
    let truth = palette_png(&[0, 1, 1, 0, 2, 0], [6, 1], &[black, red, green]);
    let pred = palette_png(&[0, 2, 2, 0, 1, 0], [6, 1], &[black, green, red]);
    assert_eq!(dice_values(&Scenario::pair("renumbered", ("png", truth), ("png", pred)).scored("")), [1.0; 2]);

    let files = [
        ("truth/a1.png", eye_png(0, PLAIN)),
        ("truth/a2.png", eye_png(0, [0, 2, 2])),
        ("pred/a1.gif", fixture("labels.gif")),
        ("pred/a2.gif", fixture("no-rim.gif")),
    ];
    assert_eq!(dice_values(&Scenario::new("gif-without-a-label", files).scored("--labels optic")), [1.0; 5]);
    assert_optic(
        &Scenario::pair("refuge-gif", ("gif", fixture("refuge.gif")), ("png", eye_png(3, REFUGE)))
            .scored("--labels refuge"),
    );
}

#[test]
fn each_colour_is_a_label() {
    let colours = recoded(&eye(3), &[[255; 3], [255, 0, 0], [0, 0, 255]]);
    let pred = write::rgb_png(WIDTH, HEIGHT, colours.as_flattened());
    assert_optic(&Scenario::pair("fairdiff-colours", ("png", eye_png(0, PLAIN)), ("png", pred)).scored(""));
}

#[test]
fn one_and_255_are_one_structure() {
    let files = [
        ("truth/a1.png", disc(0)),
        ("truth/a2.png", disc(0)),
        ("pred/a1.png", eye_png(3, [0, 255, 255])),
        ("pred/a2.png", disc(3)),
    ];
    assert_eq!(dice_values(&Scenario::new("binary", files).scored("")), [dice_between([0, 3], &[1, 2]); 2]);
}

#[test]
fn an_inverted_mask_is_a_question() {
    let scenario = Scenario::pair("inverted", ("png", disc(0)), ("png", eye_png(0, [255, 0, 0])));
    assert_eq!(dice_values(&scenario.scored_after_asking("--pred-labels 1=0,background=255")), [1.0]);
}

#[test]
fn three_greys_take_background_from_the_border_and_cup_from_the_nesting() {
    for (index, values) in [REFUGE, [0, 128, 255], [0, 255, 128]].into_iter().enumerate() {
        let scenario =
            Scenario::pair(&format!("greys-{index}"), ("png", eye_png(0, values)), ("png", eye_png(3, REFUGE)));
        assert!(scenario.plan().has_inferred_labels);
        assert!(String::from_utf8(scenario.command("").stderr).unwrap().contains(&format!("{} is cup", values[2])));
        assert_optic(&scenario.scored(""));
    }
}

#[test]
fn one_file_per_structure_is_one_case() {
    let (cup, pred) = (eye_png(0, [0, 0, 255]), eye_png(3, PLAIN));
    let layouts = [
        ["OD/2OD", "OC/2OD"],
        ["2OD_disc", "2OD_cup"],
        ["2OD/2OD_ODsegSoftmap", "2OD/2OD_cupsegSoftmap"],
        ["disc/2OD_disc", "cup/2OD_cup"],
    ];
    for (index, [disc_path, cup_path]) in layouts.into_iter().enumerate() {
        let files = [
            (format!("truth/{disc_path}.png"), disc(0)),
            (format!("truth/{cup_path}.png"), cup.clone()),
            ("pred/2OD.png".into(), pred.clone()),
        ];
        let study = Scenario::new(&format!("parts-{index}"), files).scored("");
        assert_eq!(study.case_ids, ["2OD"]);
        assert_optic(&study);
    }
}

#[test]
fn a_folder_per_case_may_hold_a_file_per_organ() {
    let files = ["truth", "pred"].into_iter().zip([0, 3]).flat_map(|(side, shift)| {
        ["s1", "s2"].into_iter().flat_map(move |case| {
            [("liver", disc(shift)), ("spleen", disc(0))]
                .map(|(organ, png)| (format!("{side}/{case}/segmentations/{organ}.png"), png))
        })
    });
    let study = Scenario::new("organs", files).scored("");
    assert_eq!(
        (&study.case_ids, &study.structures),
        (&vec!["s1".into(), "s2".into()], &vec!["liver".into(), "spleen".into()])
    );
    assert_eq!(dice_values(&study), [dice_between([0, 3], &[1, 2]), 1.0].repeat(2));
}

#[test]
fn soft_maps_and_probabilities_need_a_threshold() {
    let raters = (0..4)
        .map(|shift| recoded(&eye(shift), &[0, 1, 1]))
        .reduce(|a, b| a.iter().zip(b).map(|(a, b)| a + b).collect())
        .unwrap();
    let soft = write::grey_png(WIDTH, HEIGHT, &recoded(&raters, &[0, 64, 128, 191, 255]));
    let unanimous = write::grey_png(WIDTH, HEIGHT, &recoded(&raters, &[0, 0, 0, 0, 1]));
    assert_eq!(
        dice_values(&Scenario::pair("soft", ("png", soft), ("png", unanimous)).scored_after_asking("--threshold 255")),
        [1.0]
    );

    let probabilities = npy(&SHAPE, recoded(&eye(0), &[0.2_f32, 0.5, 0.9]));
    let scenario = Scenario::pair("probabilities", ("png", disc(0)), ("npy", probabilities));
    assert_eq!(dice_values(&scenario.scored_after_asking("--threshold 0.5")), [1.0]);
}

#[test]
fn strays_and_jpeg_noise_snap_to_their_levels() {
    let scenario = Scenario::pair(
        "strays",
        ("png", write::grey_png(2, 2, &[0, 0, 255, 255])),
        ("png", write::grey_png(2, 2, &[0, 3, 250, 255])),
    );
    let study = scenario.scored("");
    assert_eq!((dice_values(&study), has_note(&study, "snapped")), (vec![1.0], true));

    for (name, truth, count) in
        [("disc", disc(0), 1), ("refuge", eye_png(0, PLAIN), 3), ("colours", eye_png(0, PLAIN), 3)]
    {
        let study = Scenario::pair(&format!("jpeg-{name}"), ("png", truth), ("jpg", fixture(&format!("{name}.jpg"))))
            .scored("");
        assert_eq!((dice_values(&study), has_note(&study, "snapped")), (vec![1.0; count], true), "{name}");
    }
}

#[test]
fn small_labels_beside_255_are_not_strays() {
    let png = write::grey_png(5, 1, &[0, 1, 2, 3, 255]);
    assert_eq!(
        Scenario::pair("ignore-label", ("png", png.clone()), ("png", png)).scored("").structures,
        ["1", "2", "3", "255"]
    );
}

#[test]
fn floats_near_whole_numbers_are_rounded() {
    let pred = npy(&SHAPE, recoded(&eye(3), &[0.0, 0.9882, 2.0235]));
    let study = Scenario::pair("near-integers", ("png", eye_png(0, PLAIN)), ("npy", pred)).scored("--labels optic");
    assert_optic(&study);
    assert!(has_note(&study, "rounded"));
}

#[test]
fn a_stack_is_a_question_and_then_a_case_per_layer() {
    let stack = |shifts: [i32; 6]| {
        npy(
            &[6, SHAPE[0], SHAPE[1]],
            shifts.into_iter().flat_map(|shift| recoded(&eye(shift), &[0_u8, 1, 1])).collect(),
        )
    };
    let scenario = Scenario::pair("stack", ("npy", stack([0; 6])), ("npy", stack([0, 1, 2, 3, 4, 5])));
    assert!(scenario.refusal("").contains("--axes"));
    assert!(!scenario.plan().sides[0].axes_options.is_empty());
    let study = scenario.on_command_line("--axes stack");
    assert_eq!(study.case_ids[5], "a1_5");
    assert_eq!(dice_values(&study), [0, 1, 2, 3, 4, 5].map(|shift| dice_between([0, shift], &[1, 2])));
    assert_eq!(scenario.on_command_line("--axes volume").case_ids.len(), 1);
    scenario.as_dropped();
}

#[test]
fn an_array_for_each_case_is_its_volume() {
    let volume = npy(&[6, SHAPE[0], SHAPE[1]], eye(0).repeat(6));
    let files = ["truth/a1.npy", "truth/a2.npy", "pred/a1.npy", "pred/a2.npy"].map(|path| (path, volume.clone()));
    assert_eq!(dice_values(&Scenario::new("array-volumes", files).scored("")), [1.0; 4]);
}

#[test]
fn fairseg_files_bring_their_labels_and_attributes() {
    let npz = |race: i64| {
        let mask = Array2::from_shape_vec(SHAPE, recoded(&eye(0), &[0.0, -1.0, -2.0])).unwrap();
        let photo = Array2::<u8>::zeros(SHAPE);
        write::npz([
            ("slo_fundus", write::npy(photo.view())),
            ("disc_cup_mask", write::npy(mask.view())),
            ("race", write::npy(aview0(&race))),
        ])
    };
    let files = [
        ("truth/data_1.npz", npz(1)),
        ("truth/data_2.npz", npz(2)),
        ("pred/data_1.png", eye_png(0, PLAIN)),
        ("pred/data_2.png", eye_png(0, PLAIN)),
    ];
    let study = Scenario::new("fairseg", files).scored("");
    assert_eq!(dice_values(&study), [1.0; 6]);
    assert_eq!(
        (&*study.attributes[0].name, &study.attributes[0].cells),
        ("race", &vec!["Black".into(), "White".into()])
    );
}

#[test]
fn cup_to_disc_ratios_come_from_columns_and_areas() {
    let study =
        Scenario::pair("ratios", ("png", eye_png(0, PLAIN)), ("png", eye_png(0, [0, 1, 1]))).scored("--labels optic");
    let (status, cup) = score_of(&study, "a1", "cup");
    let count = |least: u8| eye(0).iter().filter(|&&label| label >= least).count() as f64;
    assert_eq!(
        (status, cup.truth_vertical_cdr, cup.truth_area_cdr),
        (Status::Missed, Some(17.0 / 35.0), Some(count(2) / count(1)))
    );
    assert_eq!(cup.pred_vertical_cdr, Some(0.0));
}

#[test]
fn a_label_that_the_sample_did_not_hold_is_still_scored() {
    let files = (0..41).flat_map(|case| {
        let values = if case == 39 { [0, 1, 5] } else { [0, 1, 1] };
        [(format!("truth/{case:02}.png"), eye_png(0, values)), (format!("pred/{case:02}.png"), disc(0))]
    });
    let scenario = Scenario::new("rare-label", files);
    assert_eq!(scenario.plan().sides[0].labels.len(), 2);
    let study = scenario.scored("");
    assert_eq!((score_of(&study, "39", "5").0, score_of(&study, "38", "5").0), (Status::Missed, Status::Absent));
}

#[test]
fn a_colour_map_saved_as_jpeg_has_two_levels() {
    let square: Vec<u8> = (0..WIDTH * HEIGHT)
        .map(|at| u8::from((21..31).contains(&(at % WIDTH)) && (19..29).contains(&(at / WIDTH))))
        .collect();
    let scenario =
        Scenario::pair("viridis", ("png", write::grey_png(WIDTH, HEIGHT, &square)), ("jpg", fixture("viridis.jpg")));
    assert_eq!(dice_values(&scenario.scored("")), [1.0]);
}
