//! A table against the user's own scored cohort: each cell's difference, and the conventions that reproduce it.

use std::collections::HashMap;

use super::{TableRemarks, places, portion};
use crate::check::breakdown::Known;
use crate::check::cohort::{CohortAttribute, CohortMean, CohortMeans, ConventionMeans};
use crate::check::heading::Statistic;
use crate::check::number::Interval;
use crate::check::report::{CheckRule, Remark};
use crate::check::scores::{Cases, Score, Subject};
use crate::check::sequences::{distinct, gather, only};
use crate::check::table::{CellPlace, PrintedTable};
use crate::check::vocabulary::{key, mentions};
use crate::fairness::equity::EquityFormula;
use crate::metrics::EmptyMaskRule;
use crate::text::{counted, listed};

const RULE: CheckRule = CheckRule::Recomputed;
/// A table's name for a structure or group, and a cohort's.
const SYNONYMS: [(&str, &str); 3] = [("oc", "cup"), ("od", "disc"), ("disk", "disc")];
const SEXES: [&str; 2] = ["male|males|men|m", "female|females|women|f"];

fn group_index(attribute: &CohortAttribute, printed: &str) -> Option<usize> {
    let printed = key(printed);
    let spellings = SEXES.into_iter().find(|it| it.split('|').any(|word| word == printed)).unwrap_or(&printed);
    attribute.groups.iter().position(|group| spellings.split('|').any(|spelling| key(group) == spelling))
}

/// Where the table's names are in the cohort.
struct Matches<'a> {
    methods: HashMap<&'a str, usize>,
    structures: HashMap<&'a str, usize>,
    attributes: HashMap<String, usize>,
}

impl<'a> Matches<'a> {
    fn new(table: &PrintedTable, scores: &'a [Score], cohort: &CohortMeans) -> Self {
        let methods = distinct(scores.iter().map(|score| score.subject.series.method.as_str()));
        let blocks = distinct(scores.iter().map(|score| score.subject.series.block.as_str()));
        let method = |printed: &str| {
            let is_alone = methods.len() == 1 && cohort.methods.len() == 1;
            cohort.methods.iter().position(|scored| is_alone || key(scored) == key(printed))
        };
        let structure = |block: &str| {
            let named_in = |text: &str| {
                let synonyms = SYNONYMS.iter().filter(|(short, _)| mentions(text, short)).map(|(_, name)| *name);
                let text = synonyms.chain([text]).collect::<Vec<_>>().join(" ");
                only((0..cohort.structures.len()).filter(|&at| mentions(&text, &key(&cohort.structures[at]))))
            };
            let same = cohort.structures.iter().position(|scored| key(scored) == key(block));
            let unnamed = || only(0..cohort.structures.len()).or_else(|| named_in(&table.caption));
            same.or_else(|| if block.is_empty() { unnamed() } else { named_in(block) })
        };
        let grouped = scores.iter().map(|score| &score.subject).filter(|it| matches!(it.cases, Cases::Group(_)));
        let attribute = |subjects: Vec<&Subject>| {
            let groups = distinct(subjects.iter().map(|subject| subject.cases.name()));
            let found =
                |at: &usize| groups.iter().filter(|it| group_index(&cohort.attributes[*at], it).is_some()).count();
            let is_named = |at: &usize| {
                mentions(&format!("{} {}", subjects[0].attribute, table.caption), &key(&cohort.attributes[*at].name))
            };
            let best = (0..cohort.attributes.len()).rev().max_by_key(|at| (found(at), is_named(at)));
            Some((key(&subjects[0].attribute), best.filter(|at| found(at) > 0)?))
        };
        Self {
            methods: methods.iter().filter_map(|&name| Some((name, method(name)?))).collect(),
            structures: blocks.into_iter().filter_map(|it| Some((it, structure(it)?))).collect(),
            attributes: gather(grouped, |subject| key(&subject.attribute)).into_iter().filter_map(attribute).collect(),
        }
    }

    fn mean<'c>(&self, subject: &Subject, convention: &'c ConventionMeans) -> Option<&'c CohortMean> {
        let (method, structure) =
            (self.methods.get(&*subject.series.method)?, self.structures.get(&*subject.series.block)?);
        let metric = subject.quantity.metric?.name;
        let is_wanted = |mean: &&CohortMean| {
            (mean.method as usize, mean.structure as usize) == (*method, *structure) && mean.metric.label() == metric
        };
        convention.means.iter().find(is_wanted)
    }

    fn value(&self, subject: &Subject, cohort: &CohortMeans, (convention, formula): Setting) -> Option<f64> {
        let mean = self.mean(subject, &cohort.conventions[convention])?;
        let own = self.attributes.get(&key(&subject.attribute)).copied();
        match (subject.quantity.statistic, &subject.cases) {
            (Statistic::EquityScaled, _) if mean.metric.higher_is_better() => {
                let groups = mean.groups.get(own.or_else(|| only(self.attributes.values().copied()))?)?;
                formula.scaled(mean.overall?, &groups.iter().flatten().copied().collect::<Vec<_>>())
            }
            (Statistic::Mean, Cases::Overall) => mean.overall,
            (Statistic::Mean, Cases::Group(group)) => {
                *mean.groups.get(own?)?.get(group_index(cohort.attributes.get(own?)?, group)?)?
            }
            _ => None,
        }
    }
}

/// An index into the cohort's conventions, and a formula.
type Setting = (usize, EquityFormula);

type Namer = fn(&ConventionMeans, EquityFormula) -> &'static str;

/// Names the conventions of the settings that do best, leaving out those that the table has no cell for.
fn describe(best: &[Setting], cells: &[Known], cohort: &CohortMeans) -> String {
    let has = |test: fn(&Subject) -> bool| cells.iter().any(|cell| test(&cell.score.subject));
    let choices: [(bool, &str, Namer); 3] = [
        (true, "empty masks", |convention, _| match convention.empty_masks {
            EmptyMaskRule::Penalise => "penalised",
            EmptyMaskRule::Fairseg => "as in FairSeg's script",
        }),
        (has(|it| it.quantity.metric.is_some_and(|it| it.name == "HD95")), "HD95", |it, _| it.hd95.name()),
        (has(|it| it.quantity.statistic == Statistic::EquityScaled), "the equity formula", |_, it| it.name()),
    ];
    let described = choices.into_iter().filter(|(matters, ..)| *matters).map(|(_, subject, name)| {
        let names = distinct(best.iter().map(|&(at, formula)| name(&cohort.conventions[at], formula)));
        format!("{subject} {}", names.join(" or "))
    });
    described.collect::<Vec<_>>().join("; ")
}

fn finding(misses: &[(Known, f64)], conventions: &str, cohort: &CohortMeans, remarks: &TableRemarks) -> Remark {
    let line = |&(cell, mean): &(Known, f64)| {
        let (name, value) = (cell.score.subject.column_name(), cell.value);
        format!(
            "{name} is printed as {value} and recomputed as {} ({})",
            value.format(mean, 1),
            value.format_difference(mean)
        )
    };
    let size =
        |(cell, mean): &&(Known, f64)| (cell.value.exact - mean).abs() / (cell.value.range.high - cell.value.range.low);
    let largest = misses.iter().max_by(|left, right| size(left).total_cmp(&size(right))).unwrap_or(&misses[0]);
    let cells = counted(misses.len(), "cell");
    let sentence = format!("{cells} cannot be reconciled with the scored cohort. {}.", line(largest));
    Remark {
        arithmetic: misses.iter().map(|miss| line(miss) + ".").collect(),
        assumptions: vec![
            format!("the table rests on the same {} and the same predictions", counted(cohort.cases as usize, "case")),
            format!("it follows the conventions that come closest ({conventions})"),
        ],
        cells: places(misses.iter().map(|(cell, _)| *cell)),
        ..remarks.remark_on(misses[0].0, RULE, sentence)
    }
}

fn explain_unmatched(scores: &[Known], matches: &Matches, cohort: &CohortMeans, remarks: &mut TableRemarks) {
    let any = |test: &dyn Fn(&Subject) -> bool| scores.iter().any(|it| test(&it.score.subject));
    let groups = cohort.attributes.iter().flat_map(|attribute| &attribute.groups);
    let cause = match () {
        () if any(&|it| !matches.methods.contains_key(&*it.series.method)) => {
            format!("Its methods are {}.", listed(&cohort.methods))
        }
        () if any(&|it| !matches.structures.contains_key(&*it.series.block)) => {
            format!("Its structures are {}.", listed(&cohort.structures))
        }
        () if cohort.attributes.is_empty() => "It lacks their metrics, or has no groups.".into(),
        () => format!("It lacks their metrics or groups; its groups are {}.", listed(groups)),
    };
    remarks.skip(
        RULE,
        format!("The scored cohort has nothing of the same name for {}. {cause}", counted(scores.len(), "score")),
    );
}

/// Returns the cohort's value for each cell that it has one for, under the conventions that come closest.
pub(in crate::check) fn check(
    table: &PrintedTable,
    scores: &[Score],
    cohort: &CohortMeans,
    remarks: &mut TableRemarks,
) -> HashMap<CellPlace, f64> {
    let matches = Matches::new(table, scores, cohort);
    let settings: Vec<Setting> =
        (0..cohort.conventions.len()).flat_map(|it| EquityFormula::ALL.map(|formula| (it, formula))).collect();
    let value = |cell: &Known, setting| matches.value(&cell.score.subject, cohort, setting);
    let (cells, unmatched): (Vec<_>, Vec<_>) =
        scores.iter().filter_map(Score::known).partition(|cell| settings.iter().any(|&it| value(cell, it).is_some()));
    if !unmatched.is_empty() {
        explain_unmatched(&unmatched, &matches, cohort, remarks);
    }
    let fits = |cell: &Known, mean: f64| cell.value.range.overlaps(Interval::around(mean, 0.0));
    // First by the cells reproduced, then by those that have a value at all, then by how far the rest lie.
    let merit = |&setting: &Setting| {
        let found: Vec<_> = cells.iter().filter_map(|cell| Some((cell, value(cell, setting)?))).collect();
        let misses = || found.iter().filter(|(cell, mean)| !fits(cell, *mean));
        let distance: f64 =
            misses().map(|(cell, mean)| (cell.value.exact - mean).abs() / (cell.value.exact.abs() + mean.abs())).sum();
        (found.len() - misses().count(), found.len(), -distance)
    };
    let merits: Vec<_> = settings.iter().map(merit).collect();
    let top = merits.iter().copied().reduce(|top, merit| if merit > top { merit } else { top });
    let best: Vec<_> =
        settings.iter().zip(&merits).filter(|(_, merit)| Some(**merit) == top).map(|(it, _)| *it).collect();
    let Some(&setting) = best.first().filter(|_| !cells.is_empty()) else { return HashMap::new() };

    let compared: Vec<_> = cells.iter().filter_map(|cell| Some((*cell, value(cell, setting)?))).collect();
    let misses: Vec<_> = compared.iter().copied().filter(|(cell, mean)| !fits(cell, *mean)).collect();
    let conventions = describe(&best, &cells, cohort);
    remarks.checked.extend(places(compared.iter().map(|(cell, _)| *cell)));
    if misses.len() < compared.len() {
        let reproduced = portion(compared.len() - misses.len(), compared.len(), "matching cell");
        remarks.pass(RULE, format!("The scored cohort reproduces {reproduced}, with {conventions}."));
    }
    for misses in gather(misses, |(cell, _)| &cell.score.subject.series) {
        remarks.findings.push(finding(&misses, &conventions, cohort, remarks));
    }
    compared.iter().map(|(cell, mean)| (cell.score.place, *mean)).collect()
}
