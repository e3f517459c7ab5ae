//! `segfair check`.

use std::process::Output;

use serde_json::Value;

use crate::support::segfair;

fn check_file(content: &str, flags: &[&str]) -> Output {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("results.txt");
    std::fs::write(&path, content).unwrap();
    segfair(["check", path.to_str().unwrap()].iter().chain(flags))
}

#[test]
fn findings_give_status_1_and_json_lists_them_apart_from_notes() {
    let output = segfair(["check", "--example", "--json"]);
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let count = |rule: &str| report["findings"].as_array().unwrap().iter().filter(|it| it["rule"] == rule).count();
    assert_eq!((output.status.code(), &report["es_formula"]), (Some(1), &Value::from("sd")));
    assert_eq!(["overall-range", "bold", "group-share", "dice-iou", "es-formula"].map(count), [6, 11, 1, 0, 0]);
    assert!(!report["notes"].as_array().unwrap().is_empty());
}

#[test]
fn a_consistent_table_gives_status_0_and_sizes_can_make_it_so() {
    let table = "Method,Dice,Male Dice,Female Dice\nA,0.8000,0.8100,0.8300";
    assert_eq!(check_file(table, &[]).status.code(), Some(1));
    let output = check_file(table, &["--sizes", "Male=50,Female=50,unknown=10", "--json"]);
    assert_eq!(output.status.code(), Some(0));
    assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap().get("es_formula"), Some(&Value::Null));
}

#[test]
fn errors_and_tables_not_understood_give_status_2_and_one_line() {
    let cases: [(&str, &[&str], &str); 4] = [
        ("Dear editor,", &[], "no table"),
        ("%PDF-1.5", &[], "copy its text"),
        ("Method,Alpha\nA,0.5", &[], "not a pass"),
        ("Method,Dice,IoU\nA,0.8,0.7", &["--sizes", "Male=1,Female=2"], "fit no table"),
    ];
    for (content, flags, cause) in cases {
        let output = check_file(content, flags);
        let error = String::from_utf8(output.stderr).unwrap();
        assert_eq!((output.status.code(), error.lines().count()), (Some(2), 1), "{error}");
        assert!(error.contains("results.txt") && error.contains(cause), "{error}");
    }
}

#[test]
fn a_tables_text_cannot_steer_the_terminal() {
    let output = check_file("Method,Dice,IoU\nA\u{1b}[2J,0.80,0.90", &[]);
    assert!(output.status.code() == Some(1) && !output.stdout.contains(&0x1b));
}
