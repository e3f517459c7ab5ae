//! Cuts the words before a PDF row's numbers into columns: `Cup SAMed Female` is three.

use std::collections::HashMap;

use crate::check::heading::Heading;
use crate::check::sequences::runs;
use crate::check::vocabulary::{attribute_of_group, names_a_sum};

type Label = Vec<String>;

/// How many words at the start name a structure, or an attribute before one of its groups.
fn known_prefix(label: &[String]) -> usize {
    let is_outer = |length: &usize| {
        let text = label[..*length].join(" ");
        let heading = Heading::parse(&text);
        heading.structure == text || heading.attribute == text
    };
    (1..label.len().min(3)).rev().find(is_outer).unwrap_or(0)
}

/// Where the inner label starts in each row, if the rows end in a repeating list such as the methods of each block.
fn repeating_suffixes(labels: &[&[String]]) -> Option<Vec<usize>> {
    let shared = |period: usize, phase: usize| {
        let common = |other: &&[String]| {
            labels[phase].iter().rev().zip(other.iter().rev()).take_while(|(first, other)| first == other).count()
        };
        labels[phase..].iter().step_by(period).map(common).min().filter(|&words| words > 0)
    };
    let mut periods = (2..=labels.len() / 2).filter(|period| labels.len().is_multiple_of(*period));
    periods.find_map(|period| {
        let lengths = (0..period).map(|phase| shared(period, phase)).collect::<Option<Vec<_>>>()?;
        let starts: Vec<_> = labels.iter().zip(lengths.iter().cycle()).map(|(it, end)| it.len() - end).collect();
        let suffixes = (0..period).map(|phase| &labels[phase][starts[phase]..]);
        (runs(suffixes).len() == 1).then_some(starts)
    })
}

/// The same where a last row of totals follows the list.
fn repeating_suffixes_and_total(labels: &[&[String]]) -> Option<Vec<usize>> {
    let (_, others) = labels.split_last().filter(|(last, _)| names_a_sum(&last.join(" ")))?;
    repeating_suffixes(others).map(|starts| [starts, vec![0]].concat())
}

/// Where the group starts in each row, if all end in a known group and some have words before it.
fn known_suffixes(labels: &[&[String]]) -> Option<Vec<usize>> {
    let start = |label: &&[String]| {
        (label.len().saturating_sub(2)..label.len()).find(|&start| {
            let text = label[start..].join(" ");
            attribute_of_group(&text).is_some() || Heading::parse(&text).overall && start + 1 == label.len()
        })
    };
    labels.iter().map(start).collect()
}

/// One row of texts for each label, all of one length. An outer label stands only where it was printed.
pub(super) fn columns(labels: &[Label]) -> Vec<Vec<String>> {
    let prefixes: Vec<_> = labels.iter().map(|label| known_prefix(label)).collect();
    let rests: Vec<_> = labels.iter().zip(&prefixes).map(|(label, &prefix)| &label[prefix..]).collect();
    let starts = [repeating_suffixes, known_suffixes, repeating_suffixes_and_total]
        .iter()
        .find_map(|cut| cut(&rests))
        .unwrap_or(vec![0; rests.len()]);
    let (middles, inners): (Vec<_>, Vec<_>) =
        rests.iter().zip(starts).map(|(rest, start)| rest.split_at(start)).unzip();
    // What is left may be two labels again, as in `Thalamus U-Net`.
    let mut printed: Vec<_> = middles.iter().copied().filter(|middle| !middle.is_empty()).collect();
    printed.dedup();
    let cuts: HashMap<_, _> = printed.iter().zip(repeating_suffixes(&printed).unwrap_or_default()).collect();
    let row = |row: usize| {
        let (outer, middle) = middles[row].split_at(cuts.get(&middles[row]).copied().unwrap_or(0));
        [&labels[row][..prefixes[row]], outer, middle, inners[row]].map(|words| words.join(" ")).to_vec()
    };
    let mut rows: Vec<_> = (0..labels.len()).map(row).collect();
    for column in [2, 1, 0] {
        if rows.iter().all(|row| row[column].is_empty()) {
            rows.iter_mut().for_each(|row| drop(row.remove(column)));
        }
    }
    rows
}
