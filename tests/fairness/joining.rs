use segfair::internal::cases::join::{JoinError, Joined, join};

use crate::studies::table;

fn joined(text: &str, ids: &[&str]) -> Result<Joined, JoinError> {
    join(&table("cases.csv", text).table, &Vec::from_iter(ids.iter().map(|id| id.to_string())), None)
}

fn last_column(text: &str, ids: &[&str]) -> Vec<String> {
    joined(text, ids).unwrap().attributes.pop().unwrap().cells
}

#[test]
fn a_row_serves_every_case_that_starts_with_its_id() {
    let ids = ["sub-01_T2w", "sub-01_ses-2_T2w", "sub-02_FLAIR", "sub-02_dwi", "sub-10_T2w", "sub-011_T2w"];
    let sexes = last_column("participant_id,age,sex\nsub-02,1,M\nsub-01,10,F\nsub-10,2,X\n", &ids);
    assert_eq!(sexes, ["F", "F", "M", "M", "X", ""]);
    assert_eq!(last_column("id,sex\ncase1,F\ncase2,M\n", &["case1_3", "case10_3", "case2_1"]), ["F", "", "M"]);
    assert_eq!(last_column("id,age\np1,50\np1_v2,55\n", &["p1_v1_t1", "p1_v2_t1"]), ["50", "55"]);
}

#[test]
fn a_column_that_starts_every_id_does_not_displace_the_ids() {
    let ids = ["site1_1", "site1_2", "site2_1", "site2_2"];
    assert_eq!(
        last_column("centre,code,sex\nsite1,site1_1,F\nsite1,site1_2,M\nsite2,site2_1,M\n", &ids),
        ["F", "M", "M", ""]
    );
    let sessions = joined("participant_id,age\nsub-01,50\nsub-01,55\n", &["sub-01_ses-1", "sub-01_ses-2"]);
    assert!(matches!(sessions, Err(JoinError::ConflictingRows { .. })));
}

#[test]
fn a_stray_id_is_named_and_changes_no_other_row() {
    let text = "id,sex\nnotes,X\nalpha_scan,F\nbeta_scan,M\n";
    assert_eq!(last_column(text, &["alpha", "beta"]), ["F", "M"]);
    let notes = joined("id,sex\na1,F\nb2,M\n", &["a1", "a2"]).unwrap().notes;
    assert_eq!(notes[1], "No case has its id b2.");
    let refusal = joined("id,sex\n7,F\n", &["07", "7"]).unwrap_err().to_string();
    assert!(refusal.contains("and so does the case \"7\""), "{refusal}");
}

#[test]
fn a_failed_formula_is_unknown_and_says_so() {
    let Joined { attributes, notes, .. } = joined("id,age\n#1,#VALUE!\n#2,49\n", &["1", "2"]).unwrap();
    assert_eq!(attributes[0].cells, ["", "49"]);
    assert!(notes.concat().contains("age has an error such as #VALUE! for 1 case"), "{notes:?}");
}
