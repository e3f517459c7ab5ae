//! Pooling the score tables of several sites.

use segfair::internal::study::{PoolOptions, Study, per_case_csv};
use segfair::{AnalysisOptions, Hd95Variant, NameKind, PatientSource, Problem, Remedy, Rename};

use crate::studies::{analyse, assert_near, pool_texts};

/// Twenty cases. In `row`, `#` is the case's number and `@` its patient's.
fn site(header: &str, row: &str) -> String {
    let rows = (0..20).map(|case| row.replace('#', &case.to_string()).replace('@', &(case / 2).to_string()) + "\n");
    format!("{header}\n") + &rows.collect::<String>()
}

fn pooled(tables: &[(&str, &String)], options: &PoolOptions) -> Result<Study, Problem> {
    pool_texts(&tables.iter().map(|&(path, text)| (path, text.as_str())).collect::<Vec<_>>(), options)
        .map(|pooled| pooled.study)
}

fn renamed(renames: &[(NameKind, &str, &str)]) -> PoolOptions {
    let rename =
        |&(of, from, to): &(NameKind, &str, &str)| Rename { of, table: None, from: from.into(), to: to.into() };
    PoolOptions { renames: renames.iter().map(rename).collect(), ..Default::default() }
}

/// Pools after one question, by accepting what it proposes.
fn as_proposed(tables: &[(&str, &String)], options: PoolOptions) -> Study {
    let Some(Remedy::Rename { proposal, .. }) = pooled(tables, &options).unwrap_err().remedy else {
        panic!("no proposal")
    };
    pooled(tables, &PoolOptions { renames: proposal, ..options }).unwrap()
}

/// The cases, the patients and the first mean Dice.
#[track_caller]
fn assert_cohort(study: &Study, cases: u32, patients: u32, dice: f64) {
    let analysis = analyse(study, &AnalysisOptions { resamples: 0, ..Default::default() });
    assert_eq!((analysis.overview.cases, analysis.overview.patients, study.failed_cases.len()), (cases, patients, 0));
    assert_near(analysis.overall.scores[0].overall.unwrap(), dice, 1e-12);
}

fn column<'a>(study: &'a Study, name: &str) -> &'a [String] {
    &study.attributes.iter().find(|column| column.name == name).unwrap().cells
}

#[test]
fn methods_with_no_case_in_common_are_a_question_and_never_rivals() {
    let (north, south) =
        (site("method,id,patient,dice", "unet,n#,@,0.9"), site("method,id,subject_id,dice", "predictions,s#,@,0.8"));
    for missing_as_zero in [None, Some(true), Some(false)] {
        let study =
            as_proposed(&[("a.csv", &north), ("b.csv", &south)], PoolOptions { missing_as_zero, ..Default::default() });
        assert_eq!(study.methods, ["unet"]);
        assert_cohort(&study, 40, 20, 0.85);
        assert_cohort(
            &pooled(&[("all.csv", &per_case_csv(&study, Hd95Variant::Max))], &PoolOptions::default()).unwrap(),
            40,
            20,
            0.85,
        );
    }
}

#[test]
fn true_sizes_tell_sites_that_reuse_ids_from_rival_methods() {
    let table = |method: &str, dice: f64, size: u32| {
        site("method,id,patient,dice,truth_size", &format!("{method},#,@,{dice},{size}"))
    };
    let (north, south, rival) = (table("unet", 0.9, 10), table("predictions", 0.8, 20), table("sam", 0.8, 10));
    let study = as_proposed(&[("a.csv", &north), ("b.csv", &south)], PoolOptions::default());
    assert_cohort(&study, 40, 20, 0.85);
    assert_eq!([&study.case_ids[0], &study.case_ids[20]], ["site 1/0", "site 2/0"]);
    assert_cohort(&pooled(&[("a.csv", &north), ("b.csv", &rival)], &PoolOptions::default()).unwrap(), 20, 10, 0.9);
    let one_site = renamed(&[(NameKind::Site, "site 2", "site 1")]);
    assert_eq!(pooled(&[("a.csv", &north), ("b.csv", &south)], &one_site).unwrap().methods, ["unet", "predictions"]);

    let twice = pooled(&[("a.csv", &north), ("b.csv", &north)], &PoolOptions::default()).unwrap_err();
    assert!(twice.cause.contains("both score case \"0\"") && twice.remedy == Some(Remedy::Sites));
    assert_cohort(
        &pooled(&[("a.csv", &north), ("b.csv", &north)], &PoolOptions { separate_sites: true, ..Default::default() })
            .unwrap(),
        40,
        20,
        0.9,
    );
}

#[test]
fn patients_are_told_apart_by_site_however_they_are_found() {
    let with_column = site("id,patient,who,dice", "n#,@,@,0.9");
    let by_eye = "id,who,dice\n".to_string()
        + &(0..10)
            .flat_map(|patient| ["left", "right"].map(|eye| format!("{patient}_{eye},{patient},0.8\n")))
            .collect::<String>();
    let tables = [("a.csv", &with_column), ("b.csv", &by_eye)];
    let study = pooled(&tables, &PoolOptions::default()).unwrap();
    assert_cohort(&study, 40, 20, 0.85);
    let by_who = AnalysisOptions { patient: PatientSource::Column("who".into()), resamples: 0, ..Default::default() };
    assert_eq!(analyse(&study, &by_who).overview.patients, 20);
    let batches = pooled(&tables, &renamed(&[(NameKind::Site, "site 2", "site 1")])).unwrap();
    assert_eq!(analyse(&batches, &by_who).overview.patients, 10);
}

#[test]
fn a_method_that_a_whole_site_lacks_is_a_question() {
    let both = site("method,id,dice", "unet,n#,0.9") + &site("", "sam,n#,0.7");
    let tables = [("a.csv", &both), ("b.csv", &site("method,id,dice", "unet,s#,0.8"))];
    let question = pooled(&tables, &PoolOptions::default()).unwrap_err();
    assert_eq!(
        (question.cause.as_str(), question.remedy),
        ("sam has no score for any case of site 2", Some(Remedy::Missing))
    );
    assert_eq!(
        pooled(&tables, &PoolOptions { missing_as_zero: Some(false), ..Default::default() }).unwrap().case_ids.len(),
        20
    );
}

#[test]
fn structures_that_sites_name_differently_are_merged_or_asked_about() {
    let table =
        |prefix: &str, structure: &str, dice: f64| site("id,structure,dice", &format!("{prefix}#,{structure},{dice}"));
    for [ours, theirs] in [["cup", "OC"], ["left_kidney", "Left Kidney"]] {
        let study =
            pooled(&[("a.csv", &table("n", ours, 0.9)), ("b.csv", &table("s", theirs, 0.8))], &PoolOptions::default())
                .unwrap();
        assert_eq!(study.structures, [ours]);
        assert_cohort(&study, 40, 40, 0.85);
    }
    let tables = [("a.csv", &table("n", "liver", 0.9)), ("b.csv", &table("s", "Leber", 0.8))];
    assert_cohort(&as_proposed(&tables, PoolOptions::default()), 40, 40, 0.85);
    let apart = pooled(&tables, &PoolOptions { distinct_structures: true, ..Default::default() }).unwrap();
    assert!(
        apart.structures == ["liver", "Leber"]
            && apart.notes.iter().any(|note| note.starts_with("site 2 has no scores for liver"))
    );
}

#[test]
fn sites_that_reuse_ids_take_case_tables() {
    let (north, south) = (site("method,id,dice", "m,#,0.9"), site("method,id,dice", "m,#,0.8"));
    let sites = PoolOptions { separate_sites: true, ..Default::default() };
    let both = site("id,site,sex,patient", "#,South,M,@") + &site("", "#,North,F,@");
    let expected_sexes = [vec!["F"; 20], vec!["M"; 20]].concat();

    let study = pooled(&[("north/s.csv", &north), ("south/s.csv", &south), ("cases.csv", &both)], &sites).unwrap();
    assert_eq!(
        (column(&study, "sex"), &*study.case_ids[20]),
        (&Vec::from_iter(expected_sexes.iter().map(ToString::to_string))[..], "South/0")
    );
    assert_cohort(&study, 40, 20, 0.85);
    let saved = per_case_csv(&study, Hd95Variant::Max);
    let again = pooled(&[("all.csv", &saved), ("cases.csv", &both)], &PoolOptions::default()).unwrap();
    assert_eq!((&again.case_ids, &again.attributes), (&study.case_ids, &study.attributes));

    let unnamed = [("a.csv", &north), ("b.csv", &south), ("cases.csv", &both)];
    assert!(matches!(pooled(&unnamed, &sites).unwrap_err().remedy, Some(Remedy::Rename { of: NameKind::Site, .. })));
    let named = PoolOptions {
        separate_sites: true,
        ..renamed(&[(NameKind::Site, "site 1", "north"), (NameKind::Site, "site 2", "south")])
    };
    assert_eq!(column(&pooled(&unnamed, &named).unwrap(), "sex"), expected_sexes);

    let (women, men) = (site("id,sex", "#,F"), site("id,sex", "#,M"));
    let beside = [("a/s.csv", &north), ("b/s.csv", &south), ("b/cases.csv", &men), ("a/cases.csv", &women)];
    assert_eq!(column(&pooled(&beside, &sites).unwrap(), "sex"), expected_sexes);
    assert!(
        pooled(&[("a.csv", &north), ("b.csv", &south), ("cases.csv", &men)], &sites)
            .unwrap_err()
            .cause
            .contains("`site` column")
    );
}

#[test]
fn a_case_table_names_the_sites_that_were_only_numbered() {
    let cases = site("id,site", "n#,North") + &site("", "s#,South");
    let tables = [("a.csv", &site("id,dice", "n#,0.9")), ("b.csv", &site("id,dice", "s#,0.8")), ("cases.csv", &cases)];
    assert_eq!(
        column(&pooled(&tables, &PoolOptions::default()).unwrap(), "site"),
        [["North"; 20], ["South"; 20]].concat()
    );
}

#[test]
fn another_tools_results_are_no_attributes() {
    let table = |offset: u32| {
        site(
            "id,dice,ASD,Specificity,inference_time,my_score,age",
            &format!("c#,0.9,{offset}#.5,0.9#{offset},{offset}.#1,0.#{offset},4#"),
        )
    };
    let grouped = |tables: &[(&str, &String)]| {
        let study = pooled(tables, &PoolOptions::default()).unwrap();
        analyse(&study, &AnalysisOptions { resamples: 0, ..Default::default() })
            .attributes
            .into_iter()
            .map(|of| of.attribute)
            .collect::<Vec<_>>()
    };
    assert_eq!(grouped(&[("unet.csv", &table(1))]), ["age"]);
    assert_eq!(grouped(&[("unet.csv", &table(1)), ("sam.csv", &table(2))]), ["age"]);
}
