//! Honest tables give no finding in any layout or format, and planted errors are found.

use segfair::internal::check::{CheckReport, CheckRule, CheckVerdict};

use crate::cohort::{Entry, FORMULAS, Paper, SCALED, equity_scaled};
use crate::render::{FORMS, Form, LAYOUTS, Sheet};
use crate::{check, check_sized, rules_found};

const TABLES: u64 = 1000;

fn sheet(paper: &Paper, seed: u64) -> Sheet {
    Sheet::new(paper, LAYOUTS[seed as usize % LAYOUTS.len()])
}

fn context(seed: u64, form: Form, input: &[u8], report: &CheckReport) -> String {
    format!("seed {seed}, {form:?}\n{}\n{}", str::from_utf8(input).unwrap_or("(a workbook)"), report.to_text())
}

/// Shows a spread of the failures, since one seed rarely tells the cause.
fn assert_none(failures: &[String]) {
    let shown: Vec<_> = failures.iter().step_by(1 + failures.len() / 5).map(String::as_str).collect();
    assert!(failures.is_empty(), "{} failures:\n{}", failures.len(), shown.join("\n"));
}

/// Each entry was read once, with its own value, method and group, and was checked.
fn is_read_in_full(paper: &Paper, report: &CheckReport) -> bool {
    let scores = &report.tables[0].scores;
    let all_found = paper.entries.iter().all(|entry| {
        let metric = format!("{}{}", if entry.group == SCALED { "ES-" } else { "" }, ["Dice", "IoU"][entry.metric]);
        let group = Some(entry.group).filter(|group| paper.groups.contains(group));
        // Text from a PDF may leave a block's name in front of the method's.
        let is_its_method = |method: &str| method.replace(' ', "-").ends_with(&entry.method.replace(' ', "-"));
        scores.iter().any(|score| {
            let is_close = (score.value - entry.value).abs() <= 0.501 * paper.unit();
            is_close
                && score.checked
                && score.metric == metric
                && score.group.as_deref() == group
                && is_its_method(&score.method)
        })
    });
    report.tables.len() == 1 && scores.len() == paper.entries.len() && all_found
}

#[test]
fn honest_tables_are_read_in_full_and_give_no_finding() {
    let mut failures = Vec::new();
    for seed in 0..TABLES {
        let paper = Paper::random(seed, false);
        let sheet = sheet(&paper, seed);
        for form in FORMS {
            let input = sheet.render(form);
            let report = check(&input);
            let holds = report.verdict == CheckVerdict::Consistent && is_read_in_full(&paper, &report);
            let checked_bold = report.passed.iter().any(|pass| pass.rule == CheckRule::Bold);
            failures
                .extend((!holds || checked_bold != form.keeps_bold()).then(|| context(seed, form, &input, &report)));
        }
    }
    assert_none(&failures);
}

#[test]
fn unknown_attributes_and_absent_structures_give_no_finding_once_sizes_are_given() {
    let (mut failures, mut questioned_without_sizes) = (Vec::new(), 0);
    for seed in TABLES..2 * TABLES {
        let paper = Paper::random(seed, true);
        let sizes: Vec<_> = paper.sizes.iter().map(String::as_str).collect();
        let sheet = sheet(&paper, seed);
        for form in FORMS {
            let input = sheet.render(form);
            let report = check_sized(&input, &sizes);
            let holds = report.verdict == CheckVerdict::Consistent && report.unused_sizes.is_empty();
            failures.extend((!holds).then(|| context(seed, form, &input, &report)));

            let report = check(&input);
            let are_questions =
                rules_found(&report).iter().all(|it| matches!(it, CheckRule::OverallRange | CheckRule::GroupShare));
            failures.extend((!are_questions).then(|| context(seed, form, &input, &report)));
            questioned_without_sizes += usize::from(!report.findings.is_empty());
        }
    }
    assert_none(&failures);
    assert!(questioned_without_sizes > 500, "the cohorts must be untidy enough to need their sizes");
}

#[test]
fn precise_tables_name_their_formula() {
    for seed in 0..TABLES / 4 {
        let paper = Paper { decimals: 6, ..Paper::random(seed, false) };
        let formula = check(sheet(&paper, seed).render(Form::Latex)).es_formula;
        assert_eq!(formula.map(|formula| formula.name()), Some(paper.formula), "seed {seed}");
    }
}

/// Spoils the entry at or after `start` that the rule can see. Returns it, if there is one.
fn plant(paper: &mut Paper, rule: CheckRule, start: usize) -> Option<Entry> {
    let (entries, unit, groups) = (paper.entries.clone(), paper.unit(), paper.groups.clone());
    let spoilt = |at: usize| {
        let mut entry = entries[at].clone();
        let beside = |group: &str| entries.iter().find(|it| it.is_beside(&entry) && it.group == group).unwrap().value;
        let means: Vec<_> = groups.iter().map(|group| beside(group)).collect();
        let rivals = entries.iter().filter(|other| other.is_rival_of(&entry));
        match rule {
            // Rounding moves the result by at most half a unit for each input, and for Overall once more for each group.
            CheckRule::EsFormula if entry.group == SCALED => {
                let highest =
                    FORMULAS.map(|it| equity_scaled(it, beside("Overall"), &means)).into_iter().fold(0.0, f64::max);
                entry.value = highest + (groups.len() + 3) as f64 * unit;
            }
            CheckRule::OverallRange if entry.group == "Overall" => {
                entry.value = means.into_iter().fold(0.0, f64::max) + 2.5 * unit
            }
            CheckRule::DiceIou if entry.metric == 1 && entry.group != SCALED => {
                entry.value = entries[at - groups.len() - 2].value + 2.5 * unit;
            }
            CheckRule::Bold if rivals.clone().any(|other| other.value > entry.value + 2.5 * unit) => entry.bold = true,
            _ => return None,
        }
        Some((at, entry)).filter(|(_, entry)| entry.value < 1.0)
    };
    let found = (0..entries.len()).find_map(|offset| spoilt((start + offset) % entries.len()));
    let (at, entry) = found?;
    paper.entries[at] = entry.clone();
    Some(entry)
}

#[test]
fn a_planted_error_is_found() {
    let (mut failures, mut planted) = (Vec::new(), 0);
    for seed in 0..TABLES {
        let rule =
            [CheckRule::EsFormula, CheckRule::OverallRange, CheckRule::DiceIou, CheckRule::Bold][seed as usize % 4];
        let mut paper = Paper::random(seed, false);
        let Some(spoilt) = plant(&mut paper, rule, 7 * seed as usize) else { continue };
        planted += 1;
        let sheet = sheet(&paper, seed);
        // A workbook drops trailing zeros, and a shortened number may be too coarse to show an error of a few units.
        let mut row = paper.entries.iter().filter(|it| (it.block, it.method) == (spoilt.block, spoilt.method));
        let is_shortened = row.any(|entry| paper.print(entry).ends_with('0'));
        let shows =
            |form: &Form| (form.keeps_bold() || rule != CheckRule::Bold) && (*form != Form::Xlsx || !is_shortened);
        for form in FORMS.into_iter().filter(shows) {
            let input = sheet.render(form);
            let report = check(&input);
            failures.extend((!rules_found(&report).contains(&rule)).then(|| context(seed, form, &input, &report)));
        }
    }
    assert_none(&failures);
    assert!(planted > 950, "{planted}");
}
