//! One LaTeX table for a paper: group means, their sizes, and each gap with its interval and p-value.
//!
//! Every column's width is a share of the line, so the table fits the page that it is copied into.

use super::numbers::{self, NO_VALUE, capitalised, count, metric_name};
use super::{explanations, prose, verdicts};
use crate::fairness::results::{Analysis, Breakdown, Disparity, Estimate, GroupScore, GroupedScores, Overview};
use crate::text::escape;

/// Further groups go in further rows.
const MAX_GROUP_COLUMNS: usize = 4;
/// A longer table runs over several pages, and cannot float.
const MAX_FLOAT_ROWS: usize = 44;
/// Shares of the line. The groups share the rest.
const NAME_WIDTH: f64 = 0.24;
const GAP_WIDTH: f64 = 0.25;
const P_WIDTH: f64 = 0.08;

/// A name that may break over lines, also where it has no spaces.
fn breakable(name: &str) -> String {
    format!(r"\hspace{{0pt}}{}", escape::latex(name).replace(r"\_", r"\_\hspace{0pt}"))
}

fn row(first: &str, groups: &[String], columns: usize, [gap, p]: &[String; 2]) -> String {
    let groups: Vec<&str> = (0..columns).map(|column| groups.get(column).map_or("", String::as_str)).collect();
    format!(r"{first} & {} & {gap} & {p} \\", groups.join(" & "))
}

fn gap_cells(scores: &GroupedScores, disparity: Option<&Disparity>) -> [String; 2] {
    let gap = disparity.map(|Disparity { gap: Estimate { value, interval }, .. }| {
        let limits = interval.map(|limits| format!(" ({})", numbers::short_interval(scores.metric, limits)));
        numbers::short_value(scores.metric, *value) + &limits.unwrap_or_default()
    });
    let p = disparity.and_then(|of| of.test?.adjusted_p).map(numbers::p_value);
    [gap, p].map(|cell| cell.unwrap_or(NO_VALUE.into()))
}

fn attribute_rows(overview: &Overview, breakdown: &Breakdown, columns: usize) -> Vec<String> {
    let metric = overview.options.metrics[0];
    let all: Vec<&GroupedScores> = breakdown.scores.iter().filter(|scores| scores.metric == metric).collect();
    let counts = |scores: &GroupedScores| scores.groups.iter().map(|group| group.cases).collect::<Vec<_>>();
    let has_one_count = all.iter().all(|scores| counts(scores) == counts(all[0]));
    let (mut rows, blank) = (Vec::new(), [String::new(), String::new()]);
    for first in (0..breakdown.groups.len()).step_by(columns).filter(|_| !all.is_empty()) {
        let cells = |scores: &GroupedScores, cell: &dyn Fn(&GroupScore) -> String| {
            scores.groups.iter().skip(first).take(columns).map(cell).collect::<Vec<_>>()
        };
        let mean = |mean: Option<Estimate>| {
            mean.map_or(NO_VALUE.into(), |mean| {
                escape::latex(&numbers::short_value(metric, mean.value).replace('-', "−"))
            })
        };
        let title = format!(
            r"\textbf{{{}}}{}",
            breakable(&capitalised(&breakdown.attribute)),
            if first > 0 { " (continued)" } else { "" }
        );
        rows.push(
            r"\midrule ".to_string()
                + &row(&title, &cells(all[0], &|of| format!(r"\textit{{{}}}", breakable(&of.group))), columns, &blank),
        );
        rows.extend(has_one_count.then(|| row("$n$", &cells(all[0], &|of| of.cases.to_string()), columns, &blank)));
        for &scores in &all {
            let gap = |of: &Option<Disparity>| if first == 0 { gap_cells(scores, of.as_ref()) } else { blank.clone() };
            let of_method = if overview.methods.len() > 1 { format!(", {}", scores.method) } else { String::new() };
            let with_count = |of: &GroupScore| {
                mean(of.mean) + &if has_one_count { String::new() } else { format!(" ({})", of.cases) }
            };
            let name = breakable(&(capitalised(&scores.structure) + &of_method));
            rows.push(row(&name, &cells(scores, &with_count), columns, &gap(&scores.disparity)));
            if scores.adjustment.is_some() {
                rows.push(row(
                    r"\quad adjusted",
                    &cells(scores, &|of| mean(of.adjusted_mean)),
                    columns,
                    &gap(&scores.adjusted),
                ));
            }
        }
    }
    rows
}

fn caption(analysis: &Analysis) -> String {
    let overview = &analysis.overview;
    let metric = overview.options.metrics[0];
    let mut text = format!(
        "Mean {} by group, in {} from {}{}. The number of cases is n, or stands in brackets where it varies. The gap is the \
         largest mean minus the smallest, and p, unlike the interval, is corrected for all comparisons. {}",
        metric_name(metric, overview.unit),
        count(overview.cases, "case"),
        count(overview.patients, "patient"),
        if overview.synthetic { " (synthetic data)" } else { "" },
        prose::conventions(overview, &[metric], false),
    );
    if let Some(adjusted) =
        analysis.attributes.iter().max_by_key(|of| of.adjusted_for.len()).filter(|of| !of.adjusted_for.is_empty())
    {
        text += &format!(" Adjusted rows are at {}.", explanations::equal(adjusted));
    }
    let left_out = analysis.parts().filter_map(|(part, of)| verdicts::left_out(overview, part, of));
    prose::failures(overview).into_iter().chain(left_out).for_each(|sentence| text += &format!(" {sentence}"));
    escape::latex(&text)
}

pub fn render(analysis: &Analysis) -> String {
    let parts =
        if analysis.attributes.is_empty() { std::slice::from_ref(&analysis.overall) } else { &analysis.attributes };
    let columns = parts.iter().map(|of| of.groups.len()).max().unwrap_or(0).clamp(1, MAX_GROUP_COLUMNS);
    let rows: Vec<String> = parts.iter().flat_map(|of| attribute_rows(&analysis.overview, of, columns)).collect();
    let column = |side: &str, share: f64| {
        format!(r">{{\ragged{side}\arraybackslash}}p{{\dimexpr{share:.4}\linewidth-2\tabcolsep}}")
    };
    let group_width = (0.999 - NAME_WIDTH - GAP_WIDTH - P_WIDTH) / columns as f64;
    let layout = [
        column("right", NAME_WIDTH),
        format!("*{{{columns}}}{{{}}}", column("left", group_width)),
        column("left", GAP_WIDTH),
        column("left", P_WIDTH),
    ];
    let name = escape::latex(&metric_name(analysis.overview.options.metrics[0], analysis.overview.unit));
    // `\multicolumn` would make a long table need two runs.
    let over_groups = [vec![String::new(); columns - 1], vec![format!(r"\leavevmode\llap{{Mean {name}}}")]].concat();
    let heading = r"\toprule".to_string() + &row("", &over_groups, columns, &[r"Gap (95\% CI)".into(), "$p$".into()]);
    let (layout, caption, body) = (layout.join("\n  "), caption(analysis), rows.join("\n"));
    let small = r"\footnotesize\setlength{\tabcolsep}{3pt}";
    let table = if rows.len() <= MAX_FLOAT_ROWS {
        format!(
            "\\begin{{table}}\n\\caption{{{caption}}}\n\\smallskip\\centering{small}\n\\begin{{tabular}}{{{layout}}}\n{heading}\n{body}\n\
             \\bottomrule\n\\end{{tabular}}\n\\end{{table}}"
        )
    } else {
        format!(
            "{{{small}\\setlength{{\\LTcapwidth}}{{\\linewidth}}\n\\begin{{longtable}}{{{layout}}}\n\\caption{{{caption}}} \\\\\n{heading}\n\
             \\endfirsthead\n{heading}\n\\midrule\n\\endhead\n{body}\n\\bottomrule\n\\end{{longtable}}}}"
        )
    };
    format!(
        "\\documentclass{{article}}\n\\usepackage{{array,booktabs,longtable}}\n\\begin{{document}}\n\n{table}\n\n\\end{{document}}\n"
    )
}
