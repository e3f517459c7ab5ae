use proptest::prelude::*;
use segfair::internal::cases::PatientSource;
use segfair::internal::fairness::AnalysisOptions;
use segfair::internal::fairness::results::Analysis;
use segfair::internal::report::document::Document;
use segfair::internal::report::{ExportFormat, export};

use crate::studies::{analyse, repeated, study};

fn two_methods(first_group: &str) -> Analysis {
    let dice = [[[0.9; 6], [0.7; 6]].concat(), [[0.8; 6], [0.76; 6]].concat()];
    let mut study = study(&dice, &[("g", repeated(&[(first_group, 6), ("z", 6)]))]);
    study.synthetic = true;
    analyse(&study, &AnalysisOptions::default())
}

#[test]
fn the_papers_table_has_the_best_of_each_column_in_bold() {
    let markdown = export(&two_methods("a"), ExportFormat::Markdown);
    let squeezed = markdown.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    for line in [
        "| Structure | Method | Overall, n = 12, ES-Dice↑ | Overall, n = 12, Dice↑ | a, n = 6, Dice↑ | z, n = 6, Dice↑ | Worst group, Dice |",
        "| Cup | m0 | 0.7009 | **0.8000** | **0.9000** | 0.7000 | z |",
        "| | m1 | **0.7585** | 0.7800 | 0.8000 | **0.7600** | z |",
    ] {
        assert!(squeezed.contains(line), "{line} is not in {markdown}");
    }
}

#[test]
fn every_row_fills_its_tables_columns() {
    for table in Document::new(&two_methods("a")).sections.iter().flat_map(|section| &section.tables) {
        assert!(table.blocks.iter().flat_map(|block| &block.rows).all(|row| row.len() == table.columns.len()));
    }
}

#[test]
fn names_stay_text_and_synthetic_data_is_labelled() {
    let analysis = two_methods(r"=<b>\input{x}|50%");
    for (format, written) in [
        (ExportFormat::Html, r"=&lt;b&gt;\input{x}|50%"),
        (ExportFormat::Latex, r"=\textless{}b\textgreater{}\textbackslash{}input\{x\}\textbar{}50\%"),
        (ExportFormat::Markdown, r"=\<b\>\\input{x}\|50%"),
        (ExportFormat::Csv, r",'=<b>\input{x}|50%,"),
    ] {
        let text = export(&analysis, format);
        assert!(text.contains("synthetic"), "{format:?}");
        assert_eq!(text.matches(written).count(), text.matches("input").count(), "{format:?}");
        assert!(text.contains(written));
    }
}

#[test]
fn a_cohort_of_empty_masks_is_counted() {
    let analysis =
        analyse(&study(&[vec![f64::NAN; 4]], &[("g", vec!["a", "a", "b", "b"])]), &AnalysisOptions::default());
    assert_eq!(analysis.overview.summary[0].empty.absent, 4);
    assert!(export(&analysis, ExportFormat::Latex).contains("There is nothing to compare"));
}

proptest! {
    #![proptest_config(crate::support::seeded(48))]

    #[test]
    fn any_cohort_gives_finite_numbers_and_intervals_in_order(
        cases in prop::collection::vec(
            (prop::array::uniform2(prop_oneof![Just(0.0), Just(1.0), Just(f64::NAN), 0.0..1.0]), "a|a|b|b|c|", 0..60_u32),
            1..150,
        ),
    ) {
        let dice = [0, 1].map(|method| cases.iter().map(|case| case.0[method]).collect());
        let groups = cases.iter().map(|case| case.1.clone()).collect();
        let study = study(&dice, &[("g", groups), ("patient", cases.iter().map(|case| case.2.to_string()).collect())]);
        for patient in [PatientSource::Auto, PatientSource::None] {
            let analysis = analyse(&study, &AnalysisOptions { patient, resamples: 200, ..Default::default() });
            // JSON writes a number that is not finite as null, which does not read back as one.
            prop_assert_eq!(&serde_json::from_str::<Analysis>(&export(&analysis, ExportFormat::Json)).unwrap(), &analysis);
            for row in csv::Reader::from_reader(export(&analysis, ExportFormat::Csv).as_bytes()).records() {
                let [value, low, high] = [7, 8, 9].map(|column| row.as_ref().unwrap()[column].parse::<f64>().ok());
                prop_assert!(low.is_none() || (low <= value && value <= high), "{row:?}");
            }
            prop_assert!(!export(&analysis, ExportFormat::Latex).contains("NaN"));
        }
    }
}
