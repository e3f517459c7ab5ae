//! The analysis to share. It is built anew from numbers and from names that are known to be safe, so that whatever
//! else a study holds, now or later, cannot reach the report.

mod names;
mod patients;
mod small_groups;

use std::borrow::Cow;

pub use self::names::{SharedAttribute, SharedName, SharedNames};
use self::names::{is_own_structure, share};
pub use self::small_groups::MIN_SHARED_PATIENTS;
use self::small_groups::Presence;
use super::analyser::Analyser;
use super::options::{AnalysisOptions, KeptName};
use crate::cases::groups::Grouping;
use crate::cases::roles::ColumnRole;
use crate::cases::{PatientSource, Patients};
use crate::problem::{Problem, Remedy};
use crate::study::Study;

impl SharedNames {
    pub fn all(&self) -> impl Iterator<Item = &SharedName> {
        let of_attributes = self.attributes.iter().flat_map(|of| [&of.name].into_iter().chain(&of.groups));
        self.methods.iter().chain(&self.structures).chain(of_attributes)
    }
}

fn shown(names: &[SharedName]) -> Vec<String> {
    names.iter().map(|name| name.shown_as.clone()).collect()
}

impl Analyser<'_> {
    /// All its numbers come from coarser groups, so none carries a trace of a hidden one.
    pub fn shareable(&self) -> Result<(Analyser<'static>, SharedNames), Problem> {
        self.shareable_with(&self.options.kept_names)
    }

    /// The same with other kept names than the options'.
    pub fn shareable_with(&self, kept: &[KeptName]) -> Result<(Analyser<'static>, SharedNames), Problem> {
        let study = self.study();
        let columns_of = |part: usize| &self.options.attributes.as_deref().unwrap_or_default()[part - 1];
        let identifies = |name: &String| {
            let is_identifier = |column| ColumnRole::of(column) == ColumnRole::Identifier;
            self.options.patient == PatientSource::Column(name.clone())
                || study.attributes.iter().filter(|column| column.name == *name).any(is_identifier)
        };
        let (withheld, parts): (Vec<usize>, Vec<usize>) =
            (1..self.part_count()).partition(|&part| columns_of(part).iter().any(identifies));
        if !self.are_patients_stated {
            let grouped: Vec<&String> = parts.iter().flat_map(|&part| columns_of(part)).collect();
            patients::doubt(study, &self.patients, &grouped).map_or(Ok(()), Err)?;
        }

        let mut groupings: Vec<Grouping> = parts.iter().map(|&part| self.groupings[part].clone()).collect();
        // Labels are replaced before any are merged, since a merged group is named after one of them.
        let mut attributes = Vec::new();
        let attribute_names = share("attribute", groupings.iter().map(|of| &of.name), |_| true, kept)?;
        for (grouping, name) in groupings.iter_mut().zip(attribute_names) {
            let groups = share("group", &grouping.labels, |_| true, kept)?;
            (grouping.name, grouping.labels, grouping.bin_edges) = (name.shown_as.clone(), shown(&groups), None);
            attributes.push(SharedAttribute { name, groups });
        }
        let structures = self.withhold_small_groups(&mut groupings)?;
        for (attribute, grouping) in attributes.iter_mut().zip(&groupings) {
            let as_shown = |label: &String| {
                let own = attribute.groups.iter().find(|group| group.shown_as == *label).cloned();
                own.unwrap_or_else(|| SharedName {
                    name: label.clone(),
                    shown_as: label.clone(),
                    needs_keeping: false,
                    is_numbered: false,
                })
            };
            attribute.groups = grouping.labels.iter().map(as_shown).collect();
        }
        let is_given = |name: &String| study.given_names.contains(name);
        let own_structures = structures.iter().map(|&structure| &study.structures[structure]);
        let names = SharedNames {
            methods: share("method", &study.methods, is_given, kept)?,
            structures: share("structure", own_structures, |name| is_given(name) || is_own_structure(name), kept)?,
            attributes,
            withheld_attributes: withheld.iter().map(|&part| self.groupings[part].name.clone()).collect(),
        };
        Ok((self.rebuilt(&names, &parts, groupings, structures), names))
    }

    /// Gives the structures that enough patients have.
    fn withhold_small_groups(&self, groupings: &mut [Grouping]) -> Result<Vec<usize>, Problem> {
        // Tables that were taken for sites may be batches that share patients, so one id counts once here.
        let patients = Patients::find(&self.study.case_ids, &self.study.attributes, &self.patients.source, None)?;
        let presence = self.structures.iter().map(|&structure| self.presence(structure)).collect();
        let is_shown = small_groups::withhold(presence, groupings, &patients).ok_or_else(|| {
            let cause = format!("no structure is scored in {MIN_SHARED_PATIENTS} or more patients, so a shareable report would show nothing");
            let has_more_cases = self.study.case_ids.len() > patients.count && !self.are_patients_stated;
            Problem::new(cause).with_remedy(has_more_cases.then_some(Remedy::Patient { options: Vec::new() }))
        })?;
        Ok(self
            .structures
            .iter()
            .zip(is_shown)
            .filter(|(_, is_shown)| *is_shown)
            .map(|(&structure, _)| structure)
            .collect())
    }

    fn presence(&self, structure: usize) -> Presence {
        let sized = (0..self.study.case_ids.len()).map(|case| self.true_size(case, structure).is_some()).collect();
        let mut patterns = Presence::from([sized]);
        for &metric in &self.given[structure] {
            patterns.extend((0..self.study.methods.len()).map(|method| {
                self.scores(method, structure).map(|score| self.options.value(metric, score).is_some()).collect()
            }));
        }
        patterns
    }

    /// Every text in the result is from `names` or `groupings`, or is written here.
    fn rebuilt(
        &self,
        names: &SharedNames,
        parts: &[usize],
        groupings: Vec<Grouping>,
        structures: Vec<usize>,
    ) -> Analyser<'static> {
        let mut structure_names = vec![String::new(); self.study.structures.len()];
        structures
            .iter()
            .zip(shown(&names.structures))
            .for_each(|(&structure, name)| structure_names[structure] = name);
        let study = Study {
            methods: shown(&names.methods),
            case_ids: vec![String::new(); self.study.case_ids.len()],
            structures: structure_names,
            scores: self.study.scores.clone(),
            unit: self.study.unit,
            nsd_tolerance: self.study.nsd_tolerance,
            synthetic: self.study.synthetic,
            ..Study::default()
        };
        let patient = match &self.patients.source {
            PatientSource::Column(_) => PatientSource::Column("patient".into()),
            other => other.clone(),
        };
        let AnalysisOptions { equity, hd95, empty_masks, seed, resamples, .. } = self.options;
        let options = AnalysisOptions {
            attributes: Some(groupings.iter().map(|grouping| vec![grouping.name.clone()]).collect()),
            patient: patient.clone(),
            metrics: self.options.metrics.clone(),
            baseline: Some(study.methods[self.baseline].clone()),
            equity,
            hd95,
            empty_masks,
            seed,
            resamples,
            ..AnalysisOptions::default()
        };
        let mut shared = Analyser {
            study: Cow::Owned(study),
            options,
            patients: Patients { source: patient, ..self.patients.clone() },
            are_patients_stated: true,
            groupings: [self.groupings[0].clone()].into_iter().chain(groupings).collect(),
            left_out_group_counts: [0].iter().chain(parts).map(|&part| self.left_out_group_counts[part]).collect(),
            structures,
            given: self.given.clone(),
            columns: Vec::new(),
            baseline: self.baseline,
            counts: self.counts,
            shareable: true,
        };
        shared.columns = shared.columns_for(&shared.options.metrics, &shared.options);
        shared
    }
}
