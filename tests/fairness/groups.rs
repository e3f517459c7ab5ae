use segfair::internal::cases::Attribute;
use segfair::internal::cases::groups::Grouping;
use segfair::internal::fairness::equity::EquityFormula;

fn group<S: ToString>(cells: impl IntoIterator<Item = S>, edges: Option<&[f64]>) -> Grouping {
    Grouping::new(&Attribute { name: "x".into(), cells: cells.into_iter().map(|c| c.to_string()).collect() }, edges)
}

#[test]
fn equity_formulas_match_arithmetic() {
    let scaled = EquityFormula::ALL.map(|formula| formula.scaled(0.8, &[0.9, 0.7]).unwrap());
    for (value, penalty) in scaled.into_iter().zip([0.02_f64.sqrt(), 0.2, 0.1]) {
        assert!((value - 0.8 / (1.0 + penalty)).abs() < 1e-12);
    }
    assert_eq!(EquityFormula::Sd.scaled(0.8, &[0.8]), None);
}

#[test]
fn spellings_fold_and_unknowns_are_no_group() {
    let grouping = group(["Male", "female", "FEMALE ", "Female", "Female", "", "NA", "Unknown", "-1", "-1.0"], None);
    assert_eq!(grouping.labels, ["Female", "Male"]);
    assert_eq!(grouping.members(), [vec![1, 2, 3, 4], vec![0]]);
    assert_eq!(grouping.unknown_count(), 5);
}

#[test]
fn typing_habits_make_no_new_group_and_spreadsheet_errors_none_at_all() {
    let grouping = group(["Male", "Male", "Male.", "Ｍａｌｅ", "２", "2", "#DIV/0!", "#VALUE!", ".", "Unknown."], None);
    assert_eq!(grouping.labels, ["2", "Male"]);
    assert_eq!(grouping.members(), [vec![4, 5], vec![0, 1, 2, 3]]);
}

#[test]
fn codes_stay_groups_in_numeric_order() {
    let grouping = group(["10", "2", "2.0", "0", "-1"], None);
    assert_eq!(grouping.labels, ["0", "2", "10"]);
    assert_eq!(grouping.bin_edges, None);
}

#[test]
fn measurements_are_binned_at_round_tertiles() {
    assert_eq!(group(21..=80, None).labels, ["under 40", "40 to 59", "60 and over"]);
    let fractions = group((0..90).map(|step| f64::from(step) / 100.0), None);
    assert_eq!(fractions.labels, ["under 0.3", "0.3 to under 0.6", "0.6 and over"]);
    let mostly_zero = group([0; 80].into_iter().chain(1..=12), None);
    assert_eq!(mostly_zero.labels, ["under 1", "1 and over"]);
}

#[test]
fn an_edge_starts_its_bin() {
    let grouping = group(["49.9", "50", "65", "90+", ">89", "-1", "adult"], Some(&[65.0, 50.0]));
    assert_eq!(grouping.labels, ["under 50", "50 to under 65", "65 and over", "adult"]);
    assert_eq!(grouping.members(), [vec![0], vec![1], vec![2, 3, 4], vec![6]]);
}

#[test]
fn minus_one_is_a_value_among_other_negatives() {
    assert_eq!(group(["-2.5", "-1", "0.5"], None).unknown_count(), 0);
}

#[test]
fn intersections_hold_only_occupied_cells() {
    let both = group(["a", "a", "b", "b"], None).intersect(&group(["x", "y", "x", ""], None));
    assert_eq!(both.labels, ["a, x", "a, y", "b, x"]);
    assert_eq!(both.group_of_case, [Some(0), Some(1), Some(2), None]);
}

#[test]
fn ages_with_units_are_years_and_infinity_is_no_age() {
    let ages = group(["045Y", "018M", "104W", "010D", "45", "inf", "-Infinity", "#WERT!"], None);
    assert_eq!((ages.unknown_count(), &ages.labels[..]), (3, &["0.027", "1.5", "1.993", "45"].map(String::from)[..]));
    let binned = group(["039Y", "480M", "059Y", "060Y", "90+"], Some(&[40.0, 60.0]));
    assert_eq!(binned.members(), [vec![0], vec![1, 2], vec![3, 4]]);
    let named = |cells: [&str; 2]| {
        Grouping::new(&Attribute { name: "Age".into(), cells: cells.map(String::from).into() }, None)
    };
    assert_eq!(named(["6 months", "45 Years"]).labels, ["0.5", "45"]);
    assert_eq!(named(["45M", "50F"]).labels, ["45M", "50F"]);
    assert_eq!(group(["2D", "3D", "inf"], None).labels, ["2D", "3D", "inf"]);
}
