//! Sets a table in each layout and each format that people use.

use crate::cohort::{Entry, Paper, SCALED};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    /// As the FairDiff paper: a group above each metric.
    GroupOverMetric,
    MetricOverGroups,
    OneHeaderRow,
    GroupsAsRows,
    MethodsAsColumns,
}

pub const LAYOUTS: [Layout; 5] = [
    Layout::GroupOverMetric,
    Layout::MetricOverGroups,
    Layout::OneHeaderRow,
    Layout::GroupsAsRows,
    Layout::MethodsAsColumns,
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Tabs,
    Csv,
    Xlsx,
    Markdown,
    Html,
    Latex,
    PdfCopy,
    PdfLayout,
}

pub const FORMS: [Form; 8] =
    [Form::Tabs, Form::Csv, Form::Xlsx, Form::Markdown, Form::Html, Form::Latex, Form::PdfCopy, Form::PdfLayout];

impl Form {
    pub fn keeps_bold(self) -> bool {
        !matches!(self, Self::Csv | Self::PdfCopy | Self::PdfLayout)
    }
}

#[derive(Clone, Default)]
struct Cell {
    text: String,
    bold: bool,
    columns: usize,
    rows: usize,
    covered_from_left: bool,
    covered_from_above: bool,
}

pub struct Sheet {
    rows: Vec<Vec<Cell>>,
    header_rows: usize,
}

fn distinct(items: impl Iterator<Item = Vec<String>>) -> Vec<Vec<String>> {
    items.fold(Vec::new(), |seen, item| if seen.contains(&item) { seen } else { [seen, vec![item]].concat() })
}

impl Sheet {
    pub fn new(paper: &Paper, layout: Layout) -> Self {
        // The labels of an entry's row, and the headings of its column.
        let place = |entry: &Entry| {
            let (metric, group, method) = (paper.metrics[entry.metric], entry.group, entry.method);
            let flat = if group == SCALED { format!("ES-{metric}") } else { format!("{group} {metric}") };
            let (mut labels, headings) = match layout {
                Layout::GroupOverMetric if group == SCALED => (vec![method], vec!["Overall".into(), flat + "↑"]),
                Layout::GroupOverMetric => (vec![method], vec![group.into(), format!("{metric}↑")]),
                Layout::MetricOverGroups => (vec![method], vec![metric.into(), group.into()]),
                Layout::OneHeaderRow => (vec![method], vec![flat]),
                Layout::GroupsAsRows => {
                    (vec![method, if group == SCALED { "Equity-scaled" } else { group }], vec![metric.into()])
                }
                Layout::MethodsAsColumns => (vec![metric, group], vec![method.replace(' ', "-")]),
            };
            labels.splice(..0, Some(entry.block).filter(|block| !block.is_empty()));
            (labels.into_iter().map(String::from).collect::<Vec<_>>(), headings)
        };
        let places: Vec<_> = paper.entries.iter().map(place).collect();
        let (labels, columns) =
            (distinct(places.iter().map(|it| it.0.clone())), distinct(places.iter().map(|it| it.1.clone())));
        let (label_count, header_rows) = (labels[0].len(), columns[0].len());
        let names = match layout {
            Layout::GroupsAsRows => vec!["", "Method", "Group"],
            Layout::MethodsAsColumns => vec!["", "Metric", "Group"],
            _ => vec!["", "Method"],
        };
        let cell = |text: &str| Cell { text: text.into(), columns: 1, rows: 1, ..Cell::default() };
        let mut rows = Vec::new();
        for row in 0..header_rows {
            let corner = names[names.len() - label_count..].iter().map(|name| cell(if row == 0 { name } else { "" }));
            rows.push(corner.chain(columns.iter().map(|headings| cell(&headings[row]))).collect::<Vec<_>>());
        }
        for label in &labels {
            let score = |headings: &Vec<String>| {
                let entry = &paper.entries[places.iter().position(|it| (&it.0, &it.1) == (label, headings)).unwrap()];
                Cell { bold: entry.bold, ..cell(&paper.print(entry)) }
            };
            rows.push(label.iter().map(|text| cell(text)).chain(columns.iter().map(score)).collect());
        }
        for column in (label_count + 1..rows[0].len()).rev().filter(|_| layout == Layout::MetricOverGroups) {
            if rows[0][column].text == rows[0][column - 1].text {
                rows[0][column - 1].columns += rows[0][column].columns;
                rows[0][column] = Cell { covered_from_left: true, ..cell("") };
            }
        }
        for (row, column) in (1..labels.len()).rev().flat_map(|row| (0..label_count - 1).map(move |it| (row, it))) {
            if labels[row][..=column] == labels[row - 1][..=column] {
                rows[header_rows + row - 1][column].rows += rows[header_rows + row][column].rows;
                rows[header_rows + row][column] = Cell { covered_from_above: true, ..cell("") };
            }
        }
        Self { rows, header_rows }
    }

    fn lines(&self, separator: &str, write: impl Fn(&Cell) -> Option<String>) -> Vec<String> {
        self.rows.iter().map(|row| row.iter().filter_map(&write).collect::<Vec<_>>().join(separator)).collect()
    }

    pub fn render(&self, form: Form) -> Vec<u8> {
        let wrap = |cell: &Cell, text: String, open: &str, close: &str| {
            if cell.bold { format!("{open}{text}{close}") } else { text }
        };
        let caption = "Table 2. Segmentation results on the test set.";
        let text = match form {
            Form::Xlsx => return self.workbook(),
            Form::Tabs => format!(
                "{caption}\n\n{}",
                self.lines("\t", |it| Some(wrap(it, it.text.clone(), "<b>", "</b>"))).join("\n")
            ),
            Form::Csv => {
                let has_commas = self.rows.iter().flatten().any(|cell| cell.text.contains(','));
                self.lines(if has_commas { ";" } else { "," }, |cell| Some(cell.text.clone())).join("\r\n")
            }
            Form::Markdown => {
                let mut lines = self.lines(" | ", |cell| Some(wrap(cell, cell.text.clone(), "**", "**")));
                lines.insert(1, vec!["---"; self.rows[0].len()].join(" | "));
                format!("{caption}\n\n| {} |\n", lines.join(" |\n| "))
            }
            Form::Html => {
                let rows = self.lines("", |cell| {
                    let text =
                        wrap(cell, cell.text.replace('<', "&lt;").replace('±', "&plusmn;"), "<strong>", "</strong>");
                    let shown = !cell.covered_from_left && !cell.covered_from_above;
                    shown.then(|| format!("<td colspan={} rowspan=\"{}\">{text}</td>", cell.columns, cell.rows))
                });
                format!("<table><caption>{caption}</caption><tr>{}</tr></table>", rows.join("</tr>\n<tr>"))
            }
            Form::Latex => {
                let mut rows = self.lines(" & ", |cell| {
                    let symbols = [("±", r"$\pm$"), ("↑", r"$\uparrow$"), ("≥", r"$\geq$"), ("<", "$<$"), (",", "{,}")];
                    let text = symbols.iter().fold(cell.text.clone(), |text, (from, to)| text.replace(from, to));
                    (!cell.covered_from_left).then(|| match (cell.columns, cell.rows) {
                        (1, 1) => wrap(cell, text, r"\textbf{", "}"),
                        (1, rows) => format!(r"\multirow{{{rows}}}{{*}}{{{text}}}"),
                        (columns, _) => format!(r"\multicolumn{{{columns}}}{{c}}{{{text}}}"),
                    })
                });
                rows[self.header_rows].insert_str(0, "\\midrule\n");
                let (spec, rows) = ("c".repeat(self.rows[0].len()), rows.join(" \\\\\n"));
                format!("\\begin{{tabular}}{{{spec}}}\n\\toprule\n{rows} \\\\\n\\bottomrule\n\\end{{tabular}}")
            }
            Form::PdfCopy => {
                let line_end = |cell: &Cell| if cell.rows > 1 { "\n" } else { "" };
                let lines = self.lines(" ", |cell| (!cell.text.is_empty()).then(|| cell.text.clone() + line_end(cell)));
                format!("{caption}\n{}\nAs the table shows, the gap narrows.", lines.join("\n"))
            }
            Form::PdfLayout => {
                format!("{caption}\n\n{}", self.lines("  ", |cell| Some(format!("{:^19}", cell.text))).join("\n"))
            }
        };
        text.into_bytes()
    }

    /// Numbers are stored as numbers, so they lose their trailing zeros.
    fn workbook(&self) -> Vec<u8> {
        workbook(&self.lines("", |cell| Some(workbook_cell(&cell.text, u8::from(cell.bold)))))
    }
}

/// Style 1 is bold, 2 is `0.0000` and 3 is `0.00%`.
pub fn workbook_cell(text: &str, style: u8) -> String {
    match text.parse::<f64>() {
        Ok(number) => format!("<c s='{style}'><v>{number}</v></c>"),
        Err(_) => format!("<c s='{style}' t='inlineStr'><is><t>{}</t></is></c>", text.replace('<', "&lt;")),
    }
}

pub fn workbook(rows: &[String]) -> Vec<u8> {
    let relations = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |kind: &str, target: &str| {
        format!("<Relationships><Relationship Id='r1' Type='{relations}/{kind}' Target='{target}'/></Relationships>")
    };
    let sheets = "<sheets><sheet name='Results' r:id='r1'/></sheets>";
    let styles = "<styleSheet><numFmts><numFmt numFmtId='164' formatCode='0.0000'/></numFmts>\
        <fonts><font/><font><b/></font></fonts><cellXfs><xf numFmtId='0' fontId='0'/><xf numFmtId='0' fontId='1'/>\
        <xf numFmtId='164' fontId='0'/><xf numFmtId='10' fontId='0'/></cellXfs></styleSheet>";
    let data = format!("<worksheet><sheetData><row>{}</row></sheetData></worksheet>", rows.join("</row><row>"));
    segfair::internal::formats::write::zip([
        ("_rels/.rels", link("officeDocument", "xl/workbook.xml")),
        ("xl/_rels/workbook.xml.rels", link("worksheet", "worksheets/sheet1.xml")),
        ("xl/workbook.xml", format!("<workbook xmlns:r='{relations}'>{sheets}</workbook>")),
        ("xl/styles.xml", styles.into()),
        ("xl/worksheets/sheet1.xml", data),
    ])
}
