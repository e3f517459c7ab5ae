//! Nothing that names a patient or a file reaches a shareable output.

use std::fs;
use std::path::Path;
use std::process::Command;

use proptest::prelude::*;
use segfair::internal::cases::roles::ColumnRole;
use segfair::internal::fairness::Analyser;
use segfair::internal::formats::write::grey_png;
use segfair::internal::study::Study;
use segfair::{AnalysisOptions, KeptName, PatientSource, Remedy};
use tempfile::TempDir;

use crate::studies::{noise, study};

const EXPORTS: [&str; 6] = ["forest.svg", "r.html", "r.json", "r.csv", "r.tex", "r.md"];

/// 120 rows from `patients` patients, whose number stands for `@` in the column's cells.
fn slices(patients: usize, heading: &str, cell: &str) -> Study {
    let letter = |patient: usize| char::from(b'A' + patient as u8).to_string();
    let cells = (0..120)
        .map(|row| row * patients / 120)
        .map(|patient| cell.replace('@', &patient.to_string()).replace('%', &letter(patient)));
    study(&[(0..120).map(|row| 0.8 + noise(row)).collect()], &[(heading, cells.collect::<Vec<String>>())])
}

#[test]
fn columns_are_known_by_their_headings_and_by_their_cells() {
    use ColumnRole::*;
    for (heading, cell, role) in [
        ("PatientName", "Name%", Identifier),
        ("AccessionNumber", "A@", Identifier),
        ("medical_record_no", "@", Identifier),
        ("Nachname", "Name%", Identifier),
        ("source_folder", "batch%", Identifier),
        ("StudyDate", "d@", Identifier),
        ("x", "FAMILY%^GIVEN", Identifier),
        ("volume", "scan@.nii.gz", Identifier),
        ("site", "/mnt/ward%", Identifier),
        ("x", "C:\\scans\\%", Identifier),
        ("hospital_number", "44710@", Identifier),
        ("x", "1.2.840.113.@", Identifier),
        ("x", "1961-03-0@", Identifier),
        ("PatientSex", "%", Familiar),
        ("scanner_name", "Model % 750", Familiar),
        ("site_id", "@", Familiar),
        ("income", "12000@", Familiar),
        ("ASD", "@", Unfamiliar),
        ("who", "Name%", Unfamiliar),
    ] {
        assert_eq!(ColumnRole::of(&slices(6, heading, cell).attributes[0]), role, "{heading}: {cell}");
    }
}

#[test]
fn rows_that_may_be_slices_of_a_few_patients_are_asked_about() {
    let shared = |study: &Study, patient| {
        Analyser::new(study, &AnalysisOptions { patient, ..Default::default() })
            .unwrap()
            .shareable()
            .map(|found| found.1)
    };
    for (heading, cell) in [("volume", "MRN@.nii.gz"), ("who", "Name%"), ("vol", "@")] {
        let study = slices(4, heading, cell);
        assert_eq!(
            shared(&study, PatientSource::Auto).unwrap_err().remedy,
            Some(Remedy::Patient { options: vec![heading.into()] })
        );
        assert!(
            shared(&study, PatientSource::Column(heading.into())).unwrap_err().cause.contains("5 or more patients")
        );
        assert!(
            shared(&slices(6, heading, cell), PatientSource::Column(heading.into())).unwrap().attributes.is_empty()
        );
    }
    let by_id = Study {
        case_ids: (0..120).map(|row| format!("ct{}_{:03}", row / 30, row % 30)).collect(),
        ..slices(2, "sex", "%")
    };
    assert!(shared(&by_id, PatientSource::Auto).unwrap_err().cause.contains("look like those of slices"));
    assert!(shared(&by_id, PatientSource::Prefix).is_err() && shared(&by_id, PatientSource::None).is_ok());
    assert_eq!(shared(&slices(3, "scanner", "Model %"), PatientSource::Auto).unwrap().attributes[0].groups.len(), 3);
}

#[test]
fn a_name_is_shared_only_once_it_is_given_or_kept() {
    let scores = study::<&str>(&vec![vec![0.8; 9]; 3], &[]);
    let study = Study { structures: vec!["from a file".into()], given_names: vec!["m1".into()], ..scores };
    let names = |kept: &[(&str, &str)]| {
        let kept_names =
            kept.iter().map(|&(name, shown_as)| KeptName { name: name.into(), shown_as: shown_as.into() }).collect();
        let (shared, _) = Analyser::new(&study, &AnalysisOptions { kept_names, ..Default::default() })?.shareable()?;
        Ok::<_, segfair::Problem>([shared.overview().methods, shared.overview().structures].concat())
    };
    assert_eq!(names(&[]).unwrap(), ["method 1", "m1", "method 3", "structure 1"]);
    assert_eq!(
        names(&[("m2", "method 1"), ("from a file", "from a file")]).unwrap(),
        ["method 2", "m1", "method 1", "from a file"]
    );
    assert!(names(&[("m0", "m1")]).unwrap_err().cause.contains("two methods"));
}

/// Everything that the run printed and exported.
fn shared_outputs(folder: &Path, arguments: &[&str]) -> String {
    let exports = EXPORTS.iter().flat_map(|name| ["--export", name]);
    let mut command = Command::new(env!("CARGO_BIN_EXE_segfair"));
    let output = command
        .current_dir(folder)
        .args(arguments)
        .args(["--shareable", "--details", "--resamples", "200", "--weak-spots", "--mean-over-structures"])
        .args(["--adjust", "size", "--criterion", "floor:dice=0", "--paper-table", "paper.tex"])
        .args(exports)
        .output()
        .unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_ne!(output.status.code(), Some(2), "{printed}");
    printed
        + &fs::read_to_string(folder.join("paper.tex")).unwrap()
        + &EXPORTS.map(|name| fs::read_to_string(folder.join(name)).unwrap()).concat()
}

proptest! {
    #![proptest_config(crate::support::seeded(12))]

    #[test]
    fn no_marker_reaches_a_shareable_output(
        marker in "[Qq][xz][a-z]{4}",
        heading in prop::sample::select(&["PatientName", "MRN", "accession_no", "path", "Surname", "file"][..]),
        disguised in prop::sample::select(&["@^GIVEN", "@.nii.gz", "/data/@", "@123456", "@_1961-03-04"][..]),
        per_structure_files: bool,
        asks_for_identifiers: bool,
        seed in 0..1000_usize,
    ) {
        let folder = TempDir::new().unwrap();
        let save = |path: String, bytes: Vec<u8>| {
            let path = folder.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, bytes).unwrap();
        };
        let sets = ["truth", "first", "second"].map(|set| format!("{marker}/{set}_{marker}"));
        let mut table = format!("id,sex,{heading},x,patient\n");
        for case in 0..24 {
            let (id, patient) = (format!("{marker}{case}"), format!("{marker}{}", char::from(b'a' + case as u8 / 2)));
            table += &format!("{id},{},{patient},{},{patient}\n", ["F", "M"][case / 12], disguised.replace('@', &format!("{marker}{}", ["a", "b"][case / 2 % 2])));
            let files = if per_structure_files { vec![format!("{id}/{marker}_liver"), format!("{id}/{marker}_spleen")] } else { vec![id] };
            for (side, set) in sets.iter().enumerate() {
                let pixels: Vec<u8> = (0..64).map(|at| u8::from(at < 20 + (case * side + seed) % 9)).collect();
                // One damaged prediction puts a file's name among the failed cases.
                let bytes = if (case, side) == (seed % 24, 1) { b"damaged".to_vec() } else { grey_png(8, 8, &pixels) };
                files.iter().for_each(|file| save(format!("{set}/{file}.png"), bytes.clone()));
            }
        }
        let (cases, scores) = (format!("{marker}_cases.csv"), format!("{marker}_scores.csv"));
        save(cases.clone(), table.into_bytes());
        let by: &[&str] = if asks_for_identifiers { &["--by", "sex", "--by", heading, "--by", "x", "--by", "x+sex", "--by", "patient", "--adjust", "x", "--adjust", heading, "--by", "x+size"] } else { &[] };
        let score = ["score", "--truth", &sets[0], "--pred", &sets[1], &sets[2], "--cases", &cases, "--missing", "zero", "--per-case", &scores];
        for arguments in [&score[..], &["compare", &scores]] {
            let shared = shared_outputs(folder.path(), &[arguments, by].concat());
            prop_assert!(!shared.to_lowercase().contains(&marker.to_lowercase()), "{}", shared);
            prop_assert!(shared.contains("method 2") && shared.contains("by sex") && shared.contains("12 patients"));
        }
        prop_assert!(shared_outputs(folder.path(), &["compare", &scores, "--keep-all-names"]).contains(&marker));
    }
}
