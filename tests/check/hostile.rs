//! Arbitrary text never panics, and input past the limits is refused.

use proptest::prelude::*;
use segfair::internal::check::{CheckError, MAX_CELLS, MAX_INPUT_BYTES, check_tables, read_tables};

use crate::cohort::Paper;
use crate::render::{FORMS, LAYOUTS, Sheet};
use crate::support::seeded;

const PIECES: &str = "\n¦\n¦\n¦\t¦ ¦ ¦ ¦  ¦,¦;¦|¦&¦\\\\¦{¦}¦[¦]¦(¦)¦$¦%¦\"¦**¦_¦^¦#1¦\\¦é¦±¦↑¦𝟎¦-¦0.81¦0,7¦93.5¦12¦0¦1e99¦n¦n=5¦Dice¦IoU¦ES¦ES-Dice¦Overall\
    ¦Male¦Female¦Unknown¦Sex¦Cup¦Method¦Group¦Table 1¦---¦<table>¦</table>¦<tr>¦<td>¦<td colspan=3 rowspan=9>¦<b>¦<sup>¦<style>¦&amp;\
    ¦\\begin{tabular}{c}¦\\end{tabular}¦\\multicolumn{2}{c}¦\\multirow{-3}{*}¦\\multirow{2}¦\\textbf¦\\def\\a#1¦\\a¦\\caption¦\\cmidrule";

fn piece() -> impl Strategy<Value = &'static str> {
    prop::sample::select(PIECES.split('¦').collect::<Vec<_>>())
}

fn survive(bytes: &[u8]) {
    if let Ok(tables) = read_tables(bytes) {
        check_tables(&tables, &["Male=3,Female=0,unknown=2".parse().unwrap()], None).unwrap().to_text();
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn arbitrary_text_and_bytes(text in ".*", bytes: Vec<u8>) {
        survive(text.as_bytes());
        survive(&bytes);
    }

    #[test]
    fn pieces_of_tables_in_any_order(pieces in prop::collection::vec(piece(), 0..80), spaced: bool) {
        survive(pieces.join(if spaced { " " } else { "" }).as_bytes());
    }

    #[test]
    fn damaged_tables(seed in 0..400_usize, edits in prop::collection::vec((any::<prop::sample::Index>(), 0..30_usize, piece()), 1..6)) {
        let mut bytes = Sheet::new(&Paper::random(seed as u64, true), LAYOUTS[seed % 5]).render(FORMS[seed % 8]);
        for (at, length, piece) in edits {
            let start = at.index(bytes.len());
            bytes.splice(start..bytes.len().min(start + length), piece.bytes());
        }
        survive(&bytes);
    }
}

#[test]
fn tables_that_a_program_left_ragged() {
    let mut tables = read_tables(segfair::internal::check::EXAMPLE.as_bytes()).unwrap();
    tables[0].rows[3].clear();
    tables[1].header_rows = 99;
    tables[2].columns.truncate(4);
    tables[3].rows.clear();
    assert_eq!(check_tables(&tables, &[], None).unwrap().tables.len(), 4);
}

#[test]
fn oversized_input_is_refused() {
    let inputs = [
        "x".repeat(MAX_INPUT_BYTES + 1),
        format!("Method,Dice\n{}", "A,0.5\n".repeat(MAX_CELLS)),
        format!("Method Dice IoU\n{}", "A 0.5 0.4\n".repeat(MAX_CELLS)),
        format!("Method\tDice\n{}", "A\t0.5\n".repeat(MAX_CELLS)),
        format!("A{}\nB\t0.5", "\t0.5".repeat(300)),
        "<table><tr><td colspan=999999999>0.5".into(),
        r"\multicolumn{999999999}{c}{0.5} & 1 \\".into(),
        r"\def\a{\a\a} \begin{tabular}{cc} \a & 0.5 \end{tabular}".into(),
        format!(r"\begin{{tabular}}{{c}} {}", "{".repeat(100_000)),
    ];
    for input in inputs {
        assert_eq!(read_tables(input.as_bytes()), Err(CheckError::TooLarge), "{input:.40}");
    }
}
