//! A document as one HTML file that loads nothing and runs nothing.

use super::document::{Document, ReportCell, ReportTable};
use crate::text::escape::html as escape;

const STYLE: &str = "\
:root{color-scheme:light dark;--muted:light-dark(#59616b,#a2aab4)}
body{max-width:72rem;margin:2rem auto;padding:0 1rem;font:15px/1.5 system-ui,sans-serif}
h1,h2,caption{font-family:Charter,Cambria,Georgia,serif}
h2{margin-top:2.5rem}
p{max-width:52rem;overflow-wrap:anywhere}
section>div{margin-top:1.4rem;overflow-x:auto}
table{border-block:1.5px solid;border-collapse:collapse;font-variant-numeric:tabular-nums}
caption{padding-bottom:.3rem;font-weight:600;text-align:left}
thead{border-bottom:1px solid}
tbody+tbody{border-top:1px solid #8886}
th,td{padding:.2rem .5rem;text-align:left;vertical-align:baseline;white-space:nowrap}
thead th{vertical-align:bottom}
.number{text-align:right}
small{display:block;color:var(--muted);font-size:.72rem}
.note{margin-top:.3rem;color:var(--muted);font-size:.85rem}
@media print{body{font-size:9px}table{break-inside:avoid}}";

fn class(numeric: bool) -> &'static str {
    if numeric { r#" class="number""# } else { "" }
}

fn cell(cell: &ReportCell, numeric: bool) -> String {
    let text = if cell.bold { format!("<b>{}</b>", escape(&cell.text)) } else { escape(&cell.text) };
    let asides: String =
        cell.asides.iter().flat_map(|aside| ["<small>".into(), escape(aside), "</small>".into()]).collect();
    format!("<td{}>{text}{asides}</td>", class(numeric))
}

fn table(table: &ReportTable) -> String {
    let title = escape(&table.title);
    let mut html = format!(r#"<div role="group" tabindex="0" aria-label="{title}"><table><caption>{title}</caption>"#);
    html += &format!(r#"<thead><tr><th scope="col">{}</th>"#, escape(&table.label_heading));
    for column in &table.columns {
        let lines: Vec<String> = column.heading.iter().map(|line| escape(line)).collect();
        html += &format!(r#"<th scope="col"{}>{}</th>"#, class(column.numeric), lines.join("<br>"));
    }
    html += "</tr></thead>\n";
    for block in &table.blocks {
        html += "<tbody>";
        let mut label =
            Some(format!(r#"<th scope="rowgroup" rowspan="{}">{}</th>"#, block.rows.len(), escape(&block.label)));
        for row in &block.rows {
            let cells: String = row.iter().zip(&table.columns).map(|(own, column)| cell(own, column.numeric)).collect();
            html += &format!("<tr>{}{cells}</tr>\n", label.take().unwrap_or_default());
        }
        html += "</tbody>";
    }
    html + &format!("</table></div>\n<p class=\"note\">{}</p>\n", escape(&table.note))
}

fn paragraphs(sentences: &[String]) -> String {
    sentences.iter().flat_map(|sentence| ["<p>".into(), escape(sentence), "</p>\n".into()]).collect()
}

pub fn render(document: &Document) -> String {
    let mut body = paragraphs(&document.preface) + &paragraphs(&document.particulars);
    for section in &document.sections {
        let tables: String = section.tables.iter().map(table).collect();
        body += &format!(
            "<section><h2>{}</h2>\n{}{tables}</section>\n",
            escape(&section.title),
            paragraphs(&section.sentences)
        );
    }
    body += r#"<p class="note">Small print under a mean gives its 95% interval, and any empty masks.</p>"#;
    let (title, methods) = (escape(&document.title), escape(&document.methods));
    format!(
        r#"<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>{STYLE}</style></head>
<body><main><h1>{title}</h1>
{body}<section><h2>Methods</h2><p>{methods}</p></section></main></body></html>
"#
    )
}
