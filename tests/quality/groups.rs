use ndarray::{Array2, aview0};
use segfair::internal::formats::write;
use segfair::internal::quality::intake::Extractor;
use segfair::internal::quality::{CaseTable, GroupChoice, SampleGroups, SampleSet};

use crate::inputs::{read, read_one};

fn clouds(paths: &[&str]) -> SampleSet {
    read(&paths.iter().map(|&path| (path, &b"0 0 0"[..])).collect::<Vec<_>>(), &Extractor::Pixels).unwrap()
}

fn groups(sets: [&SampleSet; 2], tables: [&str; 2], by: &[&str]) -> Result<SampleGroups, String> {
    let tables = tables.map(|text| (!text.is_empty()).then(|| CaseTable::read("cases.csv", text.as_bytes()).unwrap()));
    let by = (!by.is_empty()).then(|| by.iter().map(|name| name.to_string()).collect());
    SampleGroups::new(sets, tables.each_ref().map(Option::as_ref), &GroupChoice { by, ..GroupChoice::default() })
        .map_err(|error| error.to_string())
}

fn members(found: &SampleGroups) -> Vec<String> {
    found.groups.iter().map(|group| format!("{} {:?} {:?}", group.label, group.real, group.generated)).collect()
}

const CASES: &str = "id,sex,site\np3OD,NA,x\np1OD,Female,x\np1OS,female,x\np2OD,Male,y\n";

#[test]
fn generated_groups_come_from_folders_or_a_table_and_never_from_real_ids() {
    let real = clouds(&["p1OD.xyz", "p1OS.xyz", "p2OD.xyz", "p3OD.xyz"]);
    let namesakes = groups([&real, &real], [CASES, ""], &["sex"]).unwrap();
    assert_eq!(members(&namesakes), ["Female [0, 1] None", "Male [2] None"]);
    assert_eq!(namesakes.patients, [0, 0, 1, 2]);
    assert!(namesakes.notes.contains(&"In no group of sex: 1 real and 0 generated samples".into()));

    let foldered = clouds(&["out/Male/clouds/1.xyz", "out/female/clouds/1.xyz", "out/other/1.xyz"]);
    let found = groups([&real, &foldered], [CASES, ""], &["sex"]).unwrap();
    assert_eq!(members(&found), ["Female [0, 1] Some([1])", "Male [2] Some([0])"]);

    let tables = [CASES, "file,Sex,site\ng1,MALE,y\ng2,male,x\n"];
    let found = groups([&real, &clouds(&["g1.xyz", "g2.xyz"])], tables, &["sex+site"]).unwrap();
    assert_eq!(members(&found), ["Female, x [0, 1] Some([])", "Male, y [2] Some([0])"]);
}

#[test]
fn a_matrix_without_names_joins_by_order_and_only_at_equal_length() {
    let matrix = read_one("f.csv", "1,2\n3,4\n5,6\n7,8\n").unwrap();
    let found = groups([&matrix, &matrix], [CASES, ""], &["sex"]).unwrap();
    assert_eq!(members(&found), ["Female [1, 2] None", "Male [3] None"]);
    assert!(
        groups([&matrix, &matrix], ["sex\nF\nM\n", ""], &[])
            .unwrap_err()
            .contains("it has 2 rows, and the matrix has 4")
    );
}

#[test]
fn fairseg_files_bring_their_own_attributes() {
    let file = |gender: i64| {
        let [image, mask] = [100, 0].map(|level| write::npy(Array2::<i16>::from_elem((8, 8), level).view()));
        write::npz([("slo_fundus", image), ("disc_cup_mask", mask), ("gender", write::npy(aview0(&gender)))])
    };
    let set = read(&[("a.npz", &file(1)), ("b.npz", &file(0))], &Extractor::Pixels).unwrap();
    assert_eq!(members(&groups([&set, &set], ["", ""], &[]).unwrap()), ["Female [1] Some([1])", "Male [0] Some([0])"]);
}
