//! One figure for a paper, as SVG: every group's mean and interval, with a panel for each structure.

use super::numbers::{capitalised, count, metric_name};
use super::prose;
use crate::fairness::results::{Analysis, Breakdown, GroupedScores, Overview};
use crate::text::escape;

const WIDTH_PX: f64 = 760.0;
const MARGIN_PX: f64 = 12.0;
const LINE_PX: f64 = 16.0;
/// A generous width for a character of the 11 px text.
const CHARACTER_PX: f64 = 6.4;
const COUNT_WIDTH_PX: f64 = 44.0;
const MAX_LABEL_LENGTH: usize = 28;
const PANELS_ACROSS: usize = 3;
/// After Okabe and Ito. Every other method is hollow, so that neighbours differ in grey too.
const COLOURS: [&str; 7] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#b08400", "#3a9bd5", "#555555"];

fn shortened(label: &str) -> String {
    let is_long = label.chars().count() > MAX_LABEL_LENGTH;
    label.chars().take(MAX_LABEL_LENGTH - usize::from(is_long)).chain(is_long.then_some('…')).collect()
}

fn width_px(label: &str) -> f64 {
    shortened(label).chars().count() as f64 * CHARACTER_PX
}

/// Round values that span a range, and the decimals to write them with.
struct Axis {
    ticks: Vec<f64>,
    decimals: usize,
}

impl Axis {
    fn spanning(values: impl Iterator<Item = f64>) -> Self {
        let (low, high) = values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
        let (low, high) = if low > high { (0.0, 1.0) } else { (low.min(high - 0.004), high) };
        let steps =
            (-3..300).flat_map(|exponent| [1.0, 2.0, 5.0].map(|digit| (digit * 10_f64.powi(exponent), exponent)));
        let fits = |&(step, _): &(f64, i32)| (high / step).ceil() - (low / step).floor() <= 4.0;
        let (step, exponent) = steps.into_iter().find(fits).unwrap_or((high - low, 0));
        let ticks =
            ((low / step).floor() as i64..=(high / step).ceil() as i64).map(|tick| tick as f64 * step).collect();
        Self { ticks, decimals: exponent.min(0).unsigned_abs() as usize }
    }

    /// From 0 to 1.
    fn place(&self, value: f64) -> f64 {
        (value - self.ticks[0]) / (self.ticks[self.ticks.len() - 1] - self.ticks[0])
    }
}

struct Figure<'a> {
    overview: &'a Overview,
    parts: &'a [Breakdown],
    elements: Vec<String>,
    /// Where the next thing goes.
    top: f64,
}

impl Figure<'_> {
    fn text(&mut self, [x, y]: [f64; 2], style: &str, text: &str) {
        self.elements.push(format!(
            r#"<text x="{x:.1}" y="{y:.1}" dy="0.35em"{style}>{}</text>"#,
            escape::html(&escape::line(text))
        ));
    }

    fn line(&mut self, [x1, y1]: [f64; 2], [x2, y2]: [f64; 2], colour: &str) {
        self.elements.push(format!(r#"<line x1="{x1:.1}" y1="{y1:.1}" x2="{x2:.1}" y2="{y2:.1}" stroke="{colour}"/>"#));
    }

    fn dot(&mut self, [x, y]: [f64; 2], method: usize) {
        let colour = COLOURS[method % COLOURS.len()];
        let fill = if method % 2 == 1 { "#fff" } else { colour };
        self.elements.push(format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="2.8" fill="{fill}" stroke="{colour}"/>"#));
    }

    fn paragraph(&mut self, style: &str, text: &str) {
        self.text([MARGIN_PX, self.top + LINE_PX / 2.0], style, text);
        self.top += LINE_PX;
    }

    fn legend(&mut self) {
        let mut left = MARGIN_PX;
        for (method, name) in self.overview.methods.iter().enumerate() {
            if left + width_px(name) + 12.0 > WIDTH_PX - MARGIN_PX {
                (left, self.top) = (MARGIN_PX, self.top + LINE_PX);
            }
            self.dot([left + 4.0, self.top + LINE_PX / 2.0], method);
            self.text([left + 12.0, self.top + LINE_PX / 2.0], "", &shortened(name));
            left += width_px(name) + 26.0;
        }
        self.top += LINE_PX;
    }

    fn row_px(&self) -> f64 {
        LINE_PX.max(6.0 + 6.5 * self.overview.methods.len() as f64)
    }

    /// Panels side by side, which share their labels and their axis. Each holds a structure's scores for each part.
    fn band(&mut self, panels: &[(&String, Vec<Vec<&GroupedScores>>)], across: usize) {
        let labels = self.parts.iter().flat_map(|part| part.groups.iter().map(|of| &of.group).chain([&part.attribute]));
        let left = MARGIN_PX + 16.0 + labels.map(|label| width_px(label)).fold(0.0, f64::max);
        let panel_px = (WIDTH_PX - MARGIN_PX - left) / across as f64;
        let groups = panels.iter().flat_map(|(_, parts)| parts).flatten().flat_map(|scores| &scores.groups);
        let ends = groups
            .filter_map(|group| group.mean)
            .flat_map(|mean| mean.interval.map_or([mean.value; 2], |of| [of.low, of.high]));
        let axis = Axis::spanning(ends);
        let x = |panel: usize, value: f64| {
            left + panel as f64 * panel_px + 16.0 + axis.place(value) * (panel_px - COUNT_WIDTH_PX - 22.0)
        };
        let count_x = |panel: usize| left + (panel + 1) as f64 * panel_px - 6.0;

        let top = self.top + 2.0 * LINE_PX;
        let bottom =
            top + self.parts.iter().map(|part| LINE_PX + part.groups.len() as f64 * self.row_px()).sum::<f64>();
        let name = metric_name(self.overview.options.metrics[0], self.overview.unit);
        for (panel, (structure, _)) in panels.iter().enumerate() {
            let [first, last] = [axis.ticks[0], axis.ticks[axis.ticks.len() - 1]].map(|tick| x(panel, tick));
            self.text(
                [(first + last) / 2.0, top - 10.0],
                r#" text-anchor="middle" font-weight="bold""#,
                &shortened(&capitalised(structure)),
            );
            self.text([count_x(panel), top + LINE_PX / 2.0], r#" text-anchor="end" font-style="italic""#, "n");
            self.text([(first + last) / 2.0, bottom + 26.0], r#" text-anchor="middle""#, &name);
            self.line([first, bottom], [last, bottom], "#222");
            for &tick in &axis.ticks {
                self.line([x(panel, tick), top], [x(panel, tick), bottom], "#e2e2e2");
                self.text(
                    [x(panel, tick), bottom + 10.0],
                    r#" text-anchor="middle" font-size="10""#,
                    &format!("{tick:.*}", axis.decimals),
                );
            }
        }
        self.top = top;
        for (index, part) in self.parts.iter().enumerate() {
            self.paragraph(r#" font-weight="bold""#, &shortened(&capitalised(&part.attribute)));
            for (group, of) in part.groups.iter().enumerate() {
                let middle = self.top + self.row_px() / 2.0;
                self.text([MARGIN_PX + 10.0, middle], "", &shortened(&of.group));
                for (panel, (_, parts)) in panels.iter().enumerate() {
                    let cases = parts[index].iter().map(|scores| scores.groups[group].cases).max().unwrap_or(0);
                    self.text([count_x(panel), middle], r##" text-anchor="end" fill="#555""##, &cases.to_string());
                    self.means(&parts[index], group, middle, |value| x(panel, value));
                }
                self.top += self.row_px();
            }
        }
        self.top += 36.0;
    }

    fn means(&mut self, methods: &[&GroupedScores], group: usize, middle: f64, x: impl Fn(f64) -> f64) {
        for (method, scores) in methods.iter().enumerate() {
            let Some(mean) = scores.groups[group].mean else { continue };
            let y = middle + 6.5 * (method as f64 - (methods.len() - 1) as f64 / 2.0);
            if let Some(limits) = mean.interval {
                self.line([x(limits.low), y], [x(limits.high), y], COLOURS[method % COLOURS.len()]);
            }
            self.dot([x(mean.value), y], method);
        }
    }
}

pub fn render(analysis: &Analysis) -> String {
    let overview = &analysis.overview;
    let metric = overview.options.metrics[0];
    let parts =
        if analysis.attributes.is_empty() { std::slice::from_ref(&analysis.overall) } else { &analysis.attributes };
    let mut figure = Figure { overview, parts, elements: Vec::new(), top: MARGIN_PX };
    let synthetic = if overview.synthetic { " (synthetic data)" } else { "" };
    let title = format!("Mean {} by group{synthetic}", metric_name(metric, overview.unit));
    figure.paragraph(r#" font-size="14" font-weight="bold""#, &title);
    let means = || parts.iter().flat_map(|part| &part.scores).flat_map(|of| &of.groups).filter_map(|group| group.mean);
    let bars = match (means().any(|mean| mean.interval.is_some()), means().all(|mean| mean.interval.is_some())) {
        (false, _) => "",
        (true, true) => " Bars are 95% intervals.",
        (true, false) => " Bars are 95% intervals, which the smallest groups lack.",
    };
    let cohort = format!(
        "{} from {}.{bars} n counts the cases.",
        count(overview.cases, "case"),
        count(overview.patients, "patient")
    );
    for note in [cohort, prose::conventions(overview, &[metric], false)].into_iter().chain(prose::failures(overview)) {
        figure.paragraph(r##" fill="#555""##, &note);
    }
    figure.legend();

    let of_structure = |structure: &String| {
        let is_own = |of: &&GroupedScores| of.metric == metric && of.structure == *structure;
        parts.iter().map(|part| part.scores.iter().filter(is_own).collect::<Vec<_>>()).collect::<Vec<_>>()
    };
    let panels = overview.structures.iter().map(|structure| (structure, of_structure(structure)));
    let panels: Vec<_> = panels.filter(|(_, parts)| !parts[0].is_empty()).collect();
    panels.chunks(PANELS_ACROSS).for_each(|band| figure.band(band, panels.len().min(PANELS_ACROSS)));
    let (height, title, elements) = (figure.top.ceil(), escape::html(&title), figure.elements.join("\n"));
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH_PX}" height="{height}" viewBox="0 0 {WIDTH_PX} {height}" font-family="Helvetica, Arial, sans-serif" font-size="11" fill="#111">
<title>{title}</title>
<rect width="100%" height="100%" fill="#fff"/>
{elements}
</svg>
"##
    )
}
