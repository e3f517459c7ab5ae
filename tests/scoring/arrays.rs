//! The crate's front door.

use ndarray::{Array2, Array3, ArrayD, IxDyn, s};
use segfair::{AnalysisOptions, CaseAttributes, CaseScores, Hd95Variant, ScoreOptions, Status, Unit, analyse, score};

use crate::scenario::*;

fn eye_array(shift: i32) -> Array2<u8> {
    Array2::from_shape_vec((HEIGHT as usize, WIDTH as usize), eye(shift)).unwrap()
}

#[test]
fn arrays_score_as_their_files_do_whatever_their_type_and_strides() {
    let study = Scenario::pair("arrays", ("png", eye_png(0, [0, 1, 2])), ("png", eye_png(3, [0, 1, 2])))
        .on_command_line("--labels optic --spacing 0.5,2");
    let options = ScoreOptions { labels: "optic".parse().ok(), spacing: Some(vec![2.0, 0.5]), ..Default::default() };
    let (truth, pred) = (eye_array(0), eye_array(3));
    let column_major = pred.t().mapv(f32::from).as_standard_layout().into_owned().reversed_axes();
    let found = score(truth.view(), pred.view(), &options).unwrap();
    assert_eq!(score(truth.mapv(i64::from).view(), column_major.view(), &options).unwrap(), found);
    for structure in ["cup", "rim", "disc"] {
        let (status, measures) = score_of(&study, "a1", structure);
        assert_eq!((found[structure].status, found[structure].unit), (status, Unit::Mm));
        assert_eq!(found[structure].measures, segfair::Measures { hd95: measures.hd95_max, ..measures });
    }
    assert_eq!(found["cup"].measures.dice, Some(dice_between([0, 3], &[2])));
}

#[test]
fn the_spacing_is_in_the_order_of_the_shape() {
    for (axis, expected_mm) in [(0, 5.0), (1, 3.0), (2, 0.5)] {
        let (mut truth, mut pred) = (Array3::from_elem((4, 5, 6), false), Array3::from_elem((4, 5, 6), false));
        let mut moved = [1, 1, 1];
        moved[axis] = 2;
        (truth[[1, 1, 1]], pred[moved]) = (true, true);
        let options =
            ScoreOptions { spacing: Some(vec![5.0, 3.0, 0.5]), hd95: Hd95Variant::Pooled, ..Default::default() };
        assert_eq!(score(truth.view(), pred.view(), &options).unwrap()["1"].measures.hd95, Some(expected_mm));
        // A batch's and a channel's axes change nothing.
        let [truth, pred] = [truth, pred].map(|array| array.into_shape_with_order(IxDyn(&[1, 4, 5, 6, 1])).unwrap());
        let options = ScoreOptions { spacing: Some(vec![9.0, 5.0, 3.0, 0.5, 9.0]), ..Default::default() };
        assert_eq!(score(truth.view(), pred.view(), &options).unwrap()["1"].measures.hd, Some(expected_mm));
    }
}

#[test]
fn unfit_arrays_are_refused_with_the_cause() {
    let (labels, plain) = (eye_array(0), ScoreOptions::default());
    let spaced = |spacing: &[f64]| ScoreOptions { spacing: Some(spacing.into()), ..Default::default() };
    let binary = |on: u8| labels.mapv(|label| label.min(1) * on);
    let batch = ArrayD::<u8>::zeros(IxDyn(&[2, 3, 4, 5]));
    for (refused, cause) in [
        (score(labels.view(), labels.slice(s![1.., ..]), &plain), "shape"),
        (
            score(labels.view(), labels.mapv(|label| f32::from(label) * 0.4).view(), &plain),
            "the prediction: it holds 0.4",
        ),
        (score(labels.mapv(|_| f64::NAN).view(), labels.view(), &plain), "the truth: it holds NaN"),
        (score(labels.view(), labels.view(), &spaced(&[1.0, 1.0, 1.0])), "3 numbers for 2 axes"),
        (score(labels.view(), labels.view(), &spaced(&[1.0, 0.0])), "above 0"),
        (score(binary(1).view(), binary(255).view(), &plain), "may be one structure"),
        (score(batch.view(), batch.view(), &plain), "no mask"),
        (score(labels.slice(s![..0, ..]), labels.slice(s![..0, ..]), &plain), "no mask"),
    ] {
        let problem = refused.unwrap_err().to_string();
        assert!(problem.contains(cause), "{problem}");
    }
}

#[test]
fn a_case_that_one_method_lacks_counts_as_missed_in_the_analysis() {
    let case = |id: &str, method: &str, shift: i32| CaseScores {
        id: id.into(),
        method: method.into(),
        structures: score(eye_array(0).view(), eye_array(shift).view(), &ScoreOptions::default()).unwrap(),
    };
    let scores = [case("a", "old", 3), case("b", "old", 0), case("a", "new", 0)];
    assert_eq!(scores[0].structures["2"].status, Status::Ok);
    let attributes = [("b", "M"), ("a", "F")]
        .map(|(id, sex)| CaseAttributes { id: id.into(), values: vec![("sex".into(), sex.into())] });
    let options = AnalysisOptions { attributes: Some(vec![vec!["sex".into()]]), ..Default::default() };
    let analysis = analyse(&scores, &attributes, &options).unwrap().analysis;
    let means = |row: usize| {
        analysis.attributes[0].scores[row].groups.iter().map(|group| group.mean.unwrap().value).collect::<Vec<_>>()
    };
    assert_eq!([means(0), means(1)], [vec![dice_between([0, 3], &[1]), 1.0], vec![1.0, 0.0]]);
    assert_eq!(analysis.overview.cases_scored_as_missed, 1);
}
