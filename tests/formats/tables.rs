use proptest::prelude::*;
use segfair::internal::formats::table::{TableError, parse_number, read_grids, read_table};

use crate::{assert_refused, fixture, support};

/// The header and rows, with `|` between cells and ` / ` between rows.
fn shown(bytes: impl AsRef<[u8]>) -> String {
    let table = read_table("cases.csv", bytes.as_ref()).unwrap();
    [table.header]
        .into_iter()
        .chain(table.rows.iter().map(|row| row.to_vec()))
        .map(|row| row.join("|"))
        .collect::<Vec<_>>()
        .join(" / ")
}

const CLEAN: &str = "id,site,age\n007,Zürich,61.5\n27018,Besançon,\n";

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let utf_16: Vec<u8> =
        format!("\u{FEFF}{}", CLEAN.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        CLEAN.into(),
        format!("\u{FEFF}{CLEAN}"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace("61.5", "\"61,5\""),
        CLEAN.replace(',', " | "),
        CLEAN.replace(",Zürich", ", \"Zürich\"\u{A0}"),
        CLEAN.replace('\n', ",,\n\n,,,\n"),
        CLEAN.replace(",\n", "\n"),
        format!("sep=;\n{}", CLEAN.replace(',', ";")),
        format!("Glaucoma cohort\n\n{CLEAN}"),
        format!("Glaucoma cohort,,\nExported,2024-02-01,\n{CLEAN}"),
        format!("Cohort, second visit, 2024\n{CLEAN}"),
        format!("# made by a script, with care, today\n{CLEAN}# the end\n"),
        format!("# {CLEAN}"),
        format!("```csv\n{CLEAN}```\n"),
        format!("{CLEAN}Total,,61.5\n"),
        CLEAN.replace("age\n", "age\n,,years\n"),
        CLEAN.replace('ü', "u\u{308}"),
        CLEAN.replace("61.5", "６１．５"),
        CLEAN.replace("27018", "id,site,age\n27018"),
    ];
    let windows = encoding_rs::WINDOWS_1252.encode(CLEAN).0.into_owned();
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf_16, windows]) {
        let text = String::from_utf8_lossy(&bytes);
        assert_eq!(shown(&bytes), "id|site|age / 007|Zürich|61.5 / 27018|Besançon|", "{text}");
    }
}

#[test]
fn odd_headers_keep_every_row_and_column() {
    for (text, expected) in [
        (",sex\n0,F\n1,M\n", "column 1|sex / 0|F / 1|M"),
        ("sex\tage\nc1\tF\t50\nc2\tM\t60\n", "column 1|sex|age / c1|F|50 / c2|M|60"),
        ("id,age,age,\na,1,2,x\n", "id|age|age (2)|column 4 / a|1|2|x"),
        ("name,sex\nann,F\nbob,M\ncy,F\n", "name|sex / ann|F / bob|M / cy|F"),
        (
            "id,sex,race,site\nann,,,\nbob,M,,\ncy,F,Asian,Leeds\n4,F,Asian,Leeds\n",
            "id|sex|race|site / ann||| / bob|M|| / cy|F|Asian|Leeds / 4|F|Asian|Leeds",
        ),
        ("id\na\nb\n", "id / a / b"),
        ("#,sex\n#1,F\n#2,M\n", "#|sex / #1|F / #2|M"),
        ("method,2023,2024\nours,0.8,0.9\ntheirs,0.7,0.8\n", "method|2023|2024 / ours|0.8|0.9 / theirs|0.7|0.8"),
        ("id,height\n1,5\" tall\n", "id|height / 1|5\" tall"),
    ] {
        assert_eq!(shown(text), expected);
    }
}

#[test]
fn a_column_settles_its_decimal_mark() {
    assert_eq!(shown("id;x\na;1,234\nb;0,5\nc;1.234,5\nd;NA"), "id|x / a|1.234 / b|0.5 / c|1234.5 / d|NA");
    assert_eq!(shown("id;x;y\na;1,234;0.5\nb;2,000;−1"), "id|x|y / a|1234|0.5 / b|2000|-1");
    assert_eq!(shown("id;x\na;1,234\nb;2,000"), "id|x / a|1,234 / b|2,000");
    assert_eq!(shown("id;x\n1.001;0,5\n1.002;0,7"), "id|x / 1.001|0.5 / 1.002|0.7");
}

#[test]
fn numbers_parse_unless_they_are_ambiguous() {
    for (text, number) in
        [(" 0,850", 0.85), ("1.234", 1.234), ("−1e-3", -0.001), ("1,234.5", 1234.5), ("1 234,5", 1234.5)]
    {
        assert_eq!(parse_number(text), Some(number), "{text}");
    }
    for text in ["1,234", "", "NaN", "inf", "1e999", "1,2,3", "40-49", "85%"] {
        assert_eq!(parse_number(text), None, "{text}");
    }
}

#[test]
fn a_workbook_gives_its_table_and_its_sheets() {
    assert_eq!(shown(fixture("cases.xlsx")), "id|sex|age|visit / 007|Female|61.5|2024-02-01 / 27018|Female|0.3|");
    let grids = read_grids("cases.xlsx", &fixture("cases.xlsx")).unwrap();
    assert_eq!((&*grids[1].sheet, &grids[1].rows[0][0], &grids[1].rows[2][1]), ("Cases", "Cohort of 2024", "id"));
}

#[test]
fn what_would_lose_or_shift_cells_is_refused() {
    let read = |bytes: &[u8]| read_table("cases.csv", bytes);
    assert_eq!(read(b"id,site\n1,\"Leeds\n2,York\n"), Err(TableError::OpenQuote { line: 2 }));
    assert_eq!(read(b"id,site\n1,\"Leeds\n2,\"York\"\n"), Err(TableError::OpenQuote { line: 2 }));
    assert_refused(read(b"id,race,sex\n1,White,F\n2,Black, African,M\n"), "starts with \"2\" has 4 cells");
    assert_refused(read(b"id,age\na,61,5\nb,70,2\n"), "has 3 cells");
    assert_eq!(read(b" \n,,\n"), Err(TableError::Empty));
    assert_eq!(read(&fixture("grey.png")), Err(TableError::NotATable));
    assert_eq!(read(b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1"), Err(TableError::OldOrLocked));
}

proptest! {
    #![proptest_config(support::seeded(500))]

    #[test]
    fn any_text_that_a_csv_writer_saves_comes_back(
        rows in prop::collection::vec(prop::collection::vec("([a-cé]([a-c ,;|\t\n\"]{0,5}[a-c])?)?", 3), 1..12),
        separator in prop::sample::select(&b",;\t"[..]),
    ) {
        let rows: Vec<Vec<String>> = rows.into_iter().zip(1..).map(|(row, id)| [vec![format!("case{id}")], row].concat()).collect();
        let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
        writer.write_record(["id", "x", "y", "z"]).unwrap();
        rows.iter().for_each(|row| writer.write_record(row).unwrap());
        prop_assert_eq!(read_table("t.csv", &writer.into_inner().unwrap()).unwrap().rows.iter().map(|row| row.to_vec()).collect::<Vec<_>>(), rows);
    }
}

/// A workbook with these rows, whose cells are XML or else text.
fn workbook(rows: &[[&str; 3]]) -> Vec<u8> {
    let cell = |cell: &&str| match cell.starts_with('<') {
        true => cell.to_string(),
        false => format!("<c t=\"inlineStr\"><is><t>{cell}</t></is></c>"),
    };
    let rows: String =
        rows.iter().map(|row| format!("<row>{}</row>", String::from_iter(row.iter().map(cell)))).collect();
    let relation = |kind: &str, target: &str| {
        let kind = format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!("<Relationships><Relationship Id=\"a\" Type=\"{kind}\" Target=\"{target}\"/></Relationships>")
    };
    segfair::internal::formats::write::zip([
        ("_rels/.rels", relation("officeDocument", "xl/workbook.xml")),
        ("xl/workbook.xml", "<workbook><sheets><sheet name=\"s\" r:id=\"a\"/></sheets></workbook>".into()),
        ("xl/_rels/workbook.xml.rels", relation("worksheet", "worksheets/s.xml")),
        ("xl/worksheets/s.xml", format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")),
    ])
}

#[test]
fn a_workbooks_numbers_do_not_follow_its_text() {
    let rows = [
        ["id", "x", "y"],
        ["a1", "<c><v>1.001</v></c>", "60,5"],
        ["a2", "0,75", "1.200"],
        ["a3", "2", "<c><v>0.5</v></c>"],
    ];
    assert_eq!(shown(workbook(&rows)), "id|x|y / a1|1.001|60.5 / a2|0.75|1200 / a3|2|0.5");
}

#[test]
fn a_formula_with_no_stored_value_is_named() {
    let (head, uncalculated) = (["id", "age", "band"], "<c><f>B2</f><v/></c>");
    let book = workbook(&[head, ["a1", "40", uncalculated]]);
    assert_eq!(read_table("t.xlsx", &book), Err(TableError::UncalculatedFormulas("band".into())));
    let first = ["a1", "<c><f>20*2</f><v>40</v></c>", "<c t=\"str\"><f>T(0)</f><v></v></c>"];
    let book = workbook(&[head, first, ["a2", "70", "old"], ["Total", uncalculated, ""]]);
    assert_eq!(shown(book), "id|age|band / a1|40| / a2|70|old");
}
