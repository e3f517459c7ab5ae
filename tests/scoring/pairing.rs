use proptest::prelude::*;
use segfair::Remedy;
use segfair::internal::cases::ids::{IdMatch, IdMatcher, Sharing};
use segfair::internal::cases::words::Role;
use segfair::internal::files::{GivenFile, list};
use segfair::internal::formats::write;
use segfair::internal::intake::{Choices, Cohort, ManualPair, MissingRule};
use segfair::internal::scoring::{Session, score_job};

use crate::scenario::*;
use crate::support::seeded;

/// Case `n`'s truth and prediction are both moved by `n`, so that only the right pairs have Dice 1.
fn named(truth: &[&str], pred: &[&str]) -> Vec<(String, Vec<u8>)> {
    [truth, pred]
        .into_iter()
        .flat_map(|paths| paths.iter().zip(0..))
        .map(|(path, shift)| (path.to_string(), disc(shift)))
        .collect()
}

#[test]
fn ids_pair_across_spellings() {
    let spellings: [([&str; 3], [&str; 3]); 8] = [
        (["case1", "case10", "case2"], ["case1_pred", "case10_pred", "case2_pred"]),
        (["RET002OD", "RET002OS", "RET020OD"], ["002OD", "002OS", "020OD"]),
        (["drishtiGS_001", "drishtiGS_010", "drishtiGS_100"], ["gdrishtiGS_001", "ndrishtiGS_010", "gdrishtiGS_100"]),
        (["mask_9", "mask_10", "mask_011"], ["Img-09", "Img-10", "Img-11"]),
        (["p1_12_expert", "p11_2_expert", "p2_1_expert"], ["p1_12_unet", "p11_2_unet", "p2_1_unet"]),
        (["01_manual1", "02_manual1", "10_manual1"], ["01_test", "02_test", "10_test"]),
        (["s4_ax_seg-vert_msk", "s5_seg-vert_msk", "s6_seg-vert_msk"], ["s4_ax_ct", "s5_ct", "s6_ct"]),
        (["alpha_gt", "beta_gt", "gamma_gt"], ["Alpha", "Beta", "Gamma"]),
    ];
    for (index, (truth, pred)) in spellings.into_iter().enumerate() {
        let files = [("truth", truth), ("pred", pred)].into_iter().flat_map(|(side, stems)| {
            stems.into_iter().zip(0..).map(move |(stem, shift)| (format!("{side}/{stem}.png"), disc(shift)))
        });
        assert_eq!(dice_values(&Scenario::new(&format!("spelling-{index}"), files).scored("")), [1.0; 3], "{truth:?}");
    }
}

#[test]
fn different_cases_never_pair() {
    for (ours, theirs) in
        [("case1", "case10"), ("002OD", "002OS"), ("train_1", "test_1"), ("1_11", "11_1"), ("p1_left", "p1_right")]
    {
        assert_eq!(IdMatcher::new([ours]).find(&[theirs], Sharing::OneToOne), [IdMatch::None], "{ours}");
    }
    let found = IdMatcher::new(["g0001", "n0001"]).find(&["1"], Sharing::BetweenSides);
    assert_eq!(found, vec![IdMatch::Ambiguous(vec![0]); 2]);
    let scenario = Scenario::new("strangers", named(&["truth/case1.png"], &["pred/case10.png"]));
    assert!(scenario.refusal("--missing zero").contains("no file of pred is named like a true mask"));
}

#[test]
fn nested_folders_and_zips_are_read_and_system_files_ignored() {
    let junk = || b"junk".to_vec();
    let zip = write::zip([("out/a1.png", disc(0)), ("out/deep/a2.png", disc(1)), ("__MACOSX/out/._a1.png", junk())]);
    let mut files = named(&["truth/site/a1.png", "truth/other/a2.png"], &[]);
    files.extend([
        ("pred.zip".into(), zip),
        ("truth/.DS_Store".into(), junk()),
        ("truth/._a1.png".into(), junk()),
        ("truth/Thumbs.db".into(), junk()),
    ]);
    assert_eq!(dice_values(&Scenario::new("zip", files).scored("--pred pred.zip")), [1.0; 2]);
}

#[test]
fn a_drop_is_sorted_into_truth_and_predictions() {
    let layouts: [([&str; 2], [&str; 2], &str); 7] = [
        (["1_gt.png", "2_gt.png"], ["1_pred.png", "2_pred.png"], "pred"),
        (["c1_gt.png", "c2_gt.png"], ["c1_unet.png", "c2_unet.png"], "unet"),
        (["c1/truth.png", "c2/truth.png"], ["c1/prediction.png", "c2/prediction.png"], "prediction"),
        (["labelsTs/c1.png", "labelsTs/c2.png"], ["runs/nnunet/c1.png", "runs/nnunet/c2.png"], "nnunet"),
        (["masks/c1.png", "masks/c2.png"], ["predictions/c1.png", "predictions/c2.png"], "predictions"),
        (["north/gt/c1.png", "south/gt/c2.png"], ["north/pred/c1.png", "south/pred/c2.png"], "pred"),
        (["gt/c1/seg.png", "gt/c2/seg.png"], ["sam/c1.png", "sam/c2.png"], "sam"),
    ];
    for (index, (truth, pred, method)) in layouts.into_iter().enumerate() {
        // The predictions' discs are smaller, so that exchanging the sides would show in the precision.
        let preds = pred.into_iter().zip([0, 12]).map(|(path, shift)| (path, eye_png(shift, [0, 0, 1])));
        let scenario =
            Scenario::new(&format!("layout-{index}"), truth.into_iter().zip([disc(0), disc(12)]).chain(preds));
        assert_eq!(scenario.plan().questions, [], "{truth:?}");
        let study = scenario.as_dropped();
        assert_eq!(study.methods, [method]);
        assert_eq!(
            study.scores.iter().map(|score| score.measures().precision).collect::<Vec<_>>(),
            [Some(1.0); 2],
            "{truth:?}"
        );
    }
}

#[test]
fn several_methods_and_photographs_are_told_apart() {
    let folders = ["GT", "images", "results/unet/masks", "results/sam/masks"];
    let plan = Scenario::new("methods", folders.map(|folder| (format!("{folder}/a1.png"), disc(0)))).plan();
    assert_eq!(plan.methods, ["sam", "unet"]);
    assert_eq!(
        plan.sources.iter().map(|source| source.role).collect::<Vec<_>>(),
        [Role::Truth, Role::Photos, Role::Prediction, Role::Prediction]
    );
}

#[test]
fn sets_with_no_telling_names_are_a_question() {
    let plan = Scenario::new("unnamed", named(&["north/a1.png"], &["south/a1.png"])).plan();
    assert_eq!(plan.questions[0].remedy, Some(Remedy::Roles));
}

#[test]
fn two_files_for_one_id_are_named() {
    let mut files = named(&["truth/a1.png", "truth/a2.png"], &["pred/a1.png", "pred/a2.png"]);
    files.push(("pred/a2.bmp".into(), fixture("labels.bmp")));
    let scenario = Scenario::new("twice", files);
    let refusal = scenario.refusal("");
    assert!(refusal.contains("pred/a2.png") && refusal.contains("pred/a2.bmp"), "{refusal}");
    assert_eq!(scenario.on_command_line("--missing skip --labels d=1+2").case_ids, ["a1"]);
}

#[test]
fn a_case_without_a_prediction_is_a_decision() {
    let scenario =
        Scenario::new("missing", named(&["truth/a1.png", "truth/a2.png"], &["pred/a1.png", "pred/other.png"]));
    assert_eq!(dice_values(&scenario.scored_after_asking("--missing zero")), [1.0, 0.0]);
    let skipped = scenario.on_command_line("--missing skip");
    assert_eq!((dice_values(&skipped), &*skipped.failed_cases[0].id), (vec![1.0], "a2"));
    assert!(has_note(&skipped, "pred/other.png"));

    let pairs = vec![ManualPair { method: "pred".into(), truth_id: "a2".into(), pred_id: "other".into() }];
    assert_eq!(dice_values(&scenario.with_choices(&Choices { pairs, ..Choices::default() })), [1.0; 2]);
}

#[test]
fn methods_are_compared_on_the_same_cases() {
    let mut files = named(&["truth/a1.png", "truth/a2.png"], &["full/a1.png", "full/a2.png"]);
    files.push(("partial/a1.png".into(), disc(0)));
    let study = Scenario::new("same-cases", files).on_command_line("--pred full --pred B=partial --missing skip");
    assert_eq!((study.methods, study.case_ids), (vec!["full".into(), "B".into()], vec!["a1".into()]));
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_file_names_give_a_plan_that_loses_no_true_mask(
        paths in prop::collection::btree_set("((gt|pred|OD|cup|é1|c[12]|masks|x_y)/){0,3}(c|é|gt_|_)?[012]{0,2}(_cup|_disc|OD|_pred|_mask|\\.| é)?\\.png", 1..12),
    ) {
        let files: Vec<GivenFile> = paths.iter().map(|path| GivenFile { handle: 0, path: path.clone(), size_bytes: Some(disc(0).len() as u64) }).collect();
        let store = vec![disc(0)];
        let listing = list(&files, &store);
        let entry_count = listing.entries.len();
        let choices = Choices { missing: Some(MissingRule::Zero), ..Choices::default() };
        let mut session = Session::new(Cohort::from_listing(listing));
        // With the proposals confirmed, most layouts reach a run.
        let choices = session.plan(&choices, &store).confirmed;
        let plan = session.plan(&choices, &store);
        prop_assert_eq!(plan.sources.iter().map(|source| source.mask_count).sum::<usize>(), entry_count);
        if session.run().is_ok() {
            let true_masks: usize = plan.sources.iter().filter(|source| source.role == Role::Truth).map(|source| source.mask_count).sum();
            prop_assert_eq!(plan.pairs.iter().map(|pair| pair.files[0].len()).sum::<usize>(), true_masks);
            session.finish(&store, |recipe, jobs| jobs.iter().map(|job| score_job(recipe, job, &store)).collect()).unwrap();
            let study = session.run().unwrap().study(choices.missing);
            prop_assert_eq!(study.case_ids.len() + study.failed_cases.iter().filter(|case| case.method.is_none()).count(), plan.case_count);
        }
    }
}
