use proptest::prelude::*;
use segfair::internal::metrics::{Hd95Variant, Status, Unit};
use segfair::internal::study::{FailedCase, InputHash, PoolOptions, Study, is_score_table, per_case_csv};

use crate::studies::{pool_texts, study, table};

fn pooled(tables: &[(&str, &str)]) -> Result<Study, String> {
    pool_texts(tables, &PoolOptions::default()).map(|pooled| pooled.study).map_err(|error| error.to_string())
}

fn dice(study: &Study) -> Vec<Option<f64>> {
    study.scores.iter().map(|score| score.measures().dice).collect()
}

/// Saved by the first release. It must open in every later one.
const VERSION_1: &str = "\
method,id,structure,status,dice,iou,hd,hd95,assd,nsd,precision,recall,hd95_max,hd95_pooled,hd95_surfel,masd,\
truth_size,pred_size,truth_vertical_cdr,pred_vertical_cdr,truth_area_cdr,pred_area_cdr,\
unit,hd95_variant,nsd_tolerance,empty_masks,synthetic,format,provenance,sex,case:status
net,007,cup,ok,0.8,0.6666666666666666,4,3,1.5,0.5,0.75,0.875,3,2.5,3.5,1.25,80,90,0.5,0.6,0.25,0.3,\
mm,max,2,penalise,false,segfair-scores/1,\"[{\"\"note\"\":\"\"a note\"\"}]\",F,'=1+1
net,008,cup,missed,0,0,50,50,50,0,,0,50,50,50,50,70,0,0.4,0,0.2,0,mm,max,2,penalise,false,segfair-scores/1,,M,alive
";

#[test]
fn the_first_format_opens_and_is_what_we_write() {
    let study = pooled(&[("a.csv", VERSION_1)]).unwrap();
    assert_eq!((study.unit, study.scores.get(0).measures().hd95_pooled), (Some(Unit::Mm), Some(2.5)));
    assert_eq!((study.attributes[1].name.as_str(), study.attributes[1].cells[0].as_str()), ("status", "=1+1"));
    // A failure's precision is 0, also where the table leaves it blank.
    assert_eq!(per_case_csv(&study, Hd95Variant::Max), VERSION_1.replace("50,0,,0,", "50,0,0,0,"));
    assert!(pooled(&[("a.csv", &VERSION_1.replace("scores/1", "scores/2"))]).unwrap_err().contains("newer"));
}

proptest! {
    #![proptest_config(crate::support::seeded(64))]

    #[test]
    fn a_study_reads_back_whole(
        cases in prop::collection::vec((prop_oneof![Just(0.0), Just(f64::NAN), 0.0..1.0], "([a-zé=@'\"][a-z ,;\"]{0,3}[a-z])?"), 0..12),
        name in "[=a-z][a-z\",]{0,4}x|dice|id|format",
    ) {
        let (mut dice, mut cells): (Vec<f64>, Vec<String>) = cases.into_iter().unzip();
        dice.push(0.5);
        cells.push("last".into());
        let mut study = study(&[dice.clone(), dice], &[(&name, cells)]);
        study.methods[1] = "=a,\"b\"".into();
        study.synthetic = true;
        study.notes = vec!["one, \"two\"\nthree".into(), "four".into()];
        study.failed_cases.push(FailedCase { id: "x".into(), method: None, cause: "x.png".into(), scored_as_missed: false, remedy: None });
        study.input_hashes.push(InputHash { input: "truth".into(), file_count: 3, hash: "ab".into() });
        prop_assert_eq!(pooled(&[("a.csv", &per_case_csv(&study, Hd95Variant::Max))]), Ok(study));
    }
}

#[test]
fn other_tools_tables_read_long_or_wide() {
    let long = "Case,Label,DSC,Sex\na,Cup,0.5,F\na,Rim,0.75,F\nb,Cup,0.25,M\nb,Rim,1,M\n";
    let wide = "filename;Cup Dice (%);dice_rim;Sex\na;50,0;0,75;F\nb;25,0;1;M\nmean;37,5;0,875;\n";
    let [long, wide] = [long, wide].map(|text| pooled(&[("x.csv", text)]).unwrap());
    assert_eq!(dice(&long), [0.5, 0.75, 0.25, 1.0].map(Some));
    assert_eq!(wide.notes.len(), 2);
    assert_eq!(Study { notes: Vec::new(), input_hashes: long.input_hashes.clone(), ..wide }, long);
    assert!(!is_score_table(&table("cases.csv", "id,HD,recall,age\na,1,0,50\n").table));
}

#[test]
fn columns_that_only_sound_like_ours_are_attributes() {
    let study =
        pooled(&[("x.csv", "id,dice,label,unit,status\na,0.5,sick,ICU,alive\nb,0.6,well,ward,dead\n")]).unwrap();
    assert_eq!(study.attributes.iter().map(|column| &column.name).collect::<Vec<_>>(), ["label", "unit", "status"]);
}

#[test]
fn another_tools_failure_never_improves_a_mean() {
    let study = pooled(&[("x.csv", "id,dice,hd95\na,0.9,2\nb,0.5,9\nc,0,nan\nd,0,inf\ne,0,0\nf,nan,nan\n")]).unwrap();
    let distances: Vec<_> = study.scores.iter().map(|score| score.measures().hd95).collect();
    assert_eq!(distances, [Some(2.0), Some(9.0), Some(9.0), Some(9.0), Some(9.0), None]);
    assert_eq!((study.scores.get(2).status(), study.scores.get(5).status()), (Status::Missed, Status::Absent));
}

#[test]
fn tables_of_the_same_cases_are_methods_and_others_are_sites() {
    let first = ("unet.csv", "id,dice\na,0.5\nb,0.6\n");
    let methods = pooled(&[first, ("sam.csv", "id,dice\nb,0.8\na,0.7\n")]).unwrap();
    assert_eq!(methods.methods, ["unet", "sam"]);
    assert_eq!(dice(&methods), [0.5, 0.6, 0.7, 0.8].map(Some));
    let sites = pooled(&[first, ("south.csv", "id,dice\nc,0.8\n")]).unwrap();
    assert_eq!(sites.attributes[0].cells, ["site 1", "site 1", "site 2"]);
}

#[test]
fn methods_are_compared_on_the_same_cases() {
    let tables = [("a.csv", "id,dice\nx,0.5\ny,0.6\nz,0.7\n"), ("b.csv", "id,dice\nx,0.8\nz,nan\n")];
    let skipped = pool_texts(&tables, &PoolOptions::default()).unwrap().study;
    assert_eq!((dice(&skipped), skipped.failed_cases.len()), (vec![Some(0.5), Some(0.8)], 2));
    let zeroed = pool_texts(&tables, &PoolOptions { missing_as_zero: Some(true), ..Default::default() }).unwrap().study;
    assert_eq!(dice(&zeroed), [0.5, 0.6, 0.7, 0.8, 0.0, 0.0].map(Some));
}

#[test]
fn a_method_without_a_single_score_does_not_vanish() {
    let error = pooled(&[("a.csv", "id,dice\nx,0.5\ny,0.6\n"), ("b.csv", "id,dice\nx,nan\ny,nan\n")]).unwrap_err();
    assert!(error.starts_with("b.csv: its columns of scores are empty"), "{error}");
}

#[test]
fn conventions_are_never_mixed() {
    let other_cases = VERSION_1.replace(",00", ",10");
    for (from, to, named) in [(",mm,", ",px,", "distances in mm"), ("max,2,", "max,3,", "NSD tolerance 2")] {
        let error = pooled(&[("a.csv", VERSION_1), ("b.csv", &other_cases.replace(from, to))]).unwrap_err();
        assert!(error.contains(named) && error.contains("b.csv"), "{error}");
    }
    let stated = |id: &str, variant: &str| format!("id,dice,hd95,hd95_variant\n{id},0.5,3,{variant}\n");
    assert!(pooled(&[("a.csv", &stated("a", "max")), ("b.csv", &stated("b", "pooled"))]).unwrap_err().contains("HD95"));
    let study = pooled(&[("a.csv", VERSION_1), ("b.csv", "method,id,structure,dice,hd95\nnet,9,cup,0.5,3\n")]).unwrap();
    assert!(study.scores.iter().all(|score| score.measured(segfair::Metric::Hd95, Hd95Variant::Max).is_none()));
}

#[test]
fn bad_tables_name_the_file_and_the_cause() {
    for (text, cause) in [
        ("id,dice\na,0.5\nb,0.6\nc,7\n", "case \"c\" has \"7\" under dice"),
        ("id,dice\na,0.5\nb,error\n", "case \"b\" has \"error\""),
        ("id,dice\na,0.5\na,0.6\n", "two rows"),
        ("sex,dice\nF,0.5\n", "no column holds the case ids"),
        ("id,age\na,50\n", "no column holds Dice"),
    ] {
        let error = pooled(&[("x.csv", text)]).unwrap_err();
        assert!(error.starts_with("x.csv: ") && error.contains(cause), "{error}");
    }
}
