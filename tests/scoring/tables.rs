use segfair::internal::study::Study;

use crate::scenario::*;

fn with_table(name: &str, ids: &[&str], table: &str) -> Scenario {
    let masks = ids.iter().flat_map(|id| ["truth", "pred"].map(|side| (format!("{side}/{id}.png"), disc(0))));
    Scenario::new(name, masks.chain([("cases.csv".into(), table.into())]))
}

fn column<'a>(study: &'a Study, name: &str) -> Vec<&'a str> {
    study.attributes.iter().find(|column| column.name == name).unwrap().cells.iter().map(String::as_str).collect()
}

#[test]
fn ids_match_without_their_zeros_or_with_a_spreadsheets_decimal() {
    let study = with_table("table-numbers", &["0027018", "0027019"], "sex,nr\nM,27019.0\nF,27018\n").scored("");
    assert_eq!((column(&study, "sex"), has_note(&study, "spells ids differently")), (vec!["F", "M"], true));
}

#[test]
fn ids_may_be_file_names_or_patients() {
    let study = with_table("table-paths", &["a1", "a2"], "file,sex\nC:\\scans\\a2.jpg,M\nimages/a1.jpg,F\n").scored("");
    assert_eq!(column(&study, "sex"), ["F", "M"]);
    let study =
        with_table("table-patients", &["RET002OD", "RET002OS", "RET004OD"], "ID,sex\n#004,M\n#002,F\n").scored("");
    assert_eq!(column(&study, "sex"), ["F", "F", "M"]);
}

#[test]
fn ids_that_differ_only_by_zeros_are_refused() {
    for (ids, table) in [(&["07", "7"][..], "id,sex\n7,F\n"), (&["007"], "id,sex\n7,F\n07,M\n")] {
        let scenario = with_table("table-zeros", ids, table);
        assert!(scenario.refusal("").contains("cannot be matched to one row"));
        assert_eq!(scenario.plan().obstacles.len(), 1);
    }
    assert_eq!(column(&with_table("table-exact", &["07", "7"], "id,sex\n7,F\n07,M\n").scored(""), "sex"), ["M", "F"]);
}

#[test]
fn the_id_column_is_the_one_that_matches() {
    let study = with_table("table-columns", &["1", "2", "3"], ",age,case\n0,2,3\n1,70,1\n2,1,2\n").scored("");
    assert_eq!(column(&study, "age"), ["70", "1", "2"]);
    let scenario = with_table("table-two-ids", &["1", "2"], "a,b,sex\n1,2,F\n2,1,M\n");
    assert!(scenario.refusal("").contains("--id-column"));
    assert_eq!(column(&scenario.on_command_line("--id-column b"), "sex"), ["M", "F"]);
}

#[test]
fn repeated_rows_must_agree() {
    assert_eq!(column(&with_table("table-repeat", &["a1"], "id,sex\na1,F\na1,F\n").scored(""), "sex"), ["F"]);
    let refusal = with_table("table-conflict", &["a1"], "id,sex\na1,F\na1,M\n").refusal("");
    assert!(refusal.contains("cases.csv") && refusal.contains("\"a1\" has two rows"), "{refusal}");
}

#[test]
fn a_case_without_a_row_is_kept_as_unknown() {
    let study = with_table("table-gap", &["a1", "a2"], "Site export\r\n\r\nid;age\r\na1;61,5\r\nb9;3\r\n").scored("");
    assert_eq!((column(&study, "age"), has_note(&study, "no row for 1 case")), (vec!["61.5", ""], true));
}

#[test]
fn a_table_of_other_cases_is_never_dropped_silently() {
    let scenario = with_table("table-stranger", &["a1"], "id,sex\nb7,F\n");
    assert!(scenario.refusal("").contains("no column matches"));
    assert_eq!(scenario.plan().questions.len(), 1);
}

#[test]
fn two_tables_may_spell_a_value_differently_but_not_contradict_each_other() {
    let with_second = |second: &str| {
        let masks = ["truth/1.png", "pred/1.png", "truth/2.png", "pred/2.png"].map(|path| (path, disc(0)));
        let tables = [("a.csv", "id,age\n1,65\n2,NA\n"), ("b.csv", second)].map(|(path, text)| (path, text.into()));
        Scenario::new("table-two", masks.into_iter().chain(tables))
    };
    assert_eq!(with_second("id,age\n1,66\n2,40\n").plan().obstacles.len(), 1);
    assert_eq!(
        column(&with_second("id,age\n1,65.0\n2,40\n").scored("--cases a.csv --cases b.csv"), "age"),
        ["65", "40"]
    );
}
