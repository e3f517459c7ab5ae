//! The analysis to share. It is built anew from numbers and from names that are known to be safe, so that whatever
//! else a study holds, now or later, cannot reach the report.

mod names;
mod patients;
mod small_groups;

use std::sync::{Arc, OnceLock};

pub use self::names::{SharedAttribute, SharedName, SharedNames};
use self::names::{is_own_structure, share};
pub(super) use self::small_groups::Ledger;
pub use self::small_groups::MIN_SHARED_PATIENTS;
use self::small_groups::{Presence, without_rare};
use super::adjustment::{Covariate, Values};
use super::analyser::{Analyser, HeldStudy};
use super::columns::MEAN_OVER_STRUCTURES;
use super::criteria::Criterion;
use super::options::{AnalysisOptions, KeptName};
use super::part::{Part, STRUCTURE_SIZE};
use crate::cases::roles::ColumnRole;
use crate::cases::{PatientSource, Patients};
use crate::metrics::Metric;
use crate::problem::{Problem, Remedy};
use crate::study::Study;

impl SharedNames {
    pub fn all(&self) -> impl Iterator<Item = &SharedName> {
        let of_attributes = self.attributes.iter().flat_map(|of| [&of.name].into_iter().chain(&of.groups));
        self.methods.iter().chain(&self.structures).chain(of_attributes).chain(&self.covariates)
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
        let identifies = |name: &String| {
            let is_identifier = |column| ColumnRole::of(column) == ColumnRole::Identifier;
            self.options.patient == PatientSource::Column(name.clone())
                || study.attributes.iter().filter(|column| column.name == *name).any(is_identifier)
        };
        let (withheld, mut parts): (Vec<Part>, Vec<Part>) =
            self.parts[1..].iter().cloned().partition(|part| part.columns.iter().any(identifies));
        let (withheld_covariates, covariates): (Vec<&Covariate>, Vec<_>) =
            self.covariates.iter().partition(|of| identifies(&of.name));
        if !self.are_patients_stated {
            let grouped: Vec<&String> = parts.iter().flat_map(|part| &part.columns).collect();
            patients::doubt(study, &self.patients, &grouped).map_or(Ok(()), Err)?;
        }

        // Labels are replaced before any are merged, since a merged group is named after one of them.
        let mut attributes = Vec::new();
        let is_named = |part: &&mut Part| !part.is_size_alone();
        // A column may stand both alone and split by size.
        let mut distinct: Vec<String> = Vec::new();
        for Part { grouping, .. } in parts.iter_mut().filter(is_named) {
            distinct.extend((!distinct.contains(&grouping.name)).then(|| grouping.name.clone()));
        }
        let attribute_names = share("attribute", &distinct, |_| true, kept)?;
        for Part { grouping, .. } in parts.iter_mut().filter(is_named) {
            let name = attribute_names.iter().find(|own| own.name == grouping.name).expect("each has a name").clone();
            let groups = share("group", &grouping.labels, |_| true, kept)?;
            (grouping.name, grouping.labels, grouping.bin_edges) = (name.shown_as.clone(), shown(&groups), None);
            attributes.push(SharedAttribute { name, groups });
        }
        let mut ledger = self.withhold_small_groups(&mut parts)?;
        let groupings = parts.iter_mut().filter(is_named).map(|part| &part.grouping);
        for (attribute, grouping) in attributes.iter_mut().zip(groupings) {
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
        let own_structures = ledger.structures().into_iter().map(|structure| &study.structures[structure]);
        let names = SharedNames {
            methods: share("method", &study.methods, is_given, kept)?,
            structures: share("structure", own_structures, |name| is_given(name) || is_own_structure(name), kept)?,
            attributes,
            covariates: share("covariate", covariates.iter().map(|of| &of.name), |_| true, kept)?,
            withheld_attributes: withheld
                .iter()
                .map(Part::name)
                .chain(withheld_covariates.iter().map(|of| of.name.clone()))
                .collect(),
        };
        ledger.hides_groups |= !withheld.is_empty();
        Ok((self.rebuilt(&names, parts, &covariates, ledger), names))
    }

    fn withhold_small_groups(&self, parts: &mut [Part]) -> Result<Ledger, Problem> {
        // Tables that were taken for sites may be batches that share patients, so one id counts once here.
        let patients = Patients::find(&self.study.case_ids, &self.study.attributes, &self.patients.source, None)?;
        let has_more_cases = self.study.case_ids.len() > patients.count && !self.are_patients_stated;
        let presence = (0..self.mean_structure()).map(|structure| (structure, self.presence(structure))).collect();
        let groupings = parts.iter_mut().map(|part| &mut part.grouping).collect();
        let mut ledger = Ledger::new(presence, groupings, patients).ok_or_else(|| {
            let cause = format!("no structure is scored in {MIN_SHARED_PATIENTS} or more patients, so a shareable report would show nothing");
            Problem::new(cause).with_remedy(has_more_cases.then_some(Remedy::Patient { options: Vec::new() }))
        })?;
        for part in parts.iter_mut().filter(|part| part.is_by_size()) {
            let is_withheld =
                |structure: &usize| !ledger.admits(*structure, &self.groups_of(part, *structure).members());
            part.withheld_structures = self.structures.iter().copied().filter(is_withheld).collect();
            ledger.hides_groups |= !part.withheld_structures.is_empty();
        }
        Ok(ledger)
    }

    fn presence(&self, structure: usize) -> Presence {
        let has_value = |values: Vec<Option<f64>>| values.iter().map(Option::is_some).collect();
        let mut patterns = Presence::from([has_value(self.true_sizes(structure))]);
        for &metric in &self.given[structure] {
            let methods = 0..self.study.methods.len();
            patterns
                .extend(methods.map(|method| has_value(self.column(method, structure, metric, &self.options).values)));
        }
        patterns
    }

    /// The metrics whose mean over structures follows from the structures' own means, as it does when each case has all
    /// or none. Otherwise the difference would give away the few cases that lack one.
    fn safe_mean_metrics(&self, ledger: &Ledger) -> Vec<Metric> {
        let is_safe = |&metric: &Metric| {
            let has_all_or_none = |method: usize, case: usize| {
                let mut has = (0..self.mean_structure())
                    .map(|own| self.options.value(metric, self.study.score(method, case, own)).is_some());
                has.next().is_some_and(|first| has.all(|has| has == first))
            };
            (0..self.study.methods.len())
                .all(|method| (0..self.study.case_ids.len()).all(|case| has_all_or_none(method, case)))
        };
        let mean = self.mean_structure();
        let are_sizes_even = (0..self.study.case_ids.len())
            .all(|case| (0..mean).all(|own| self.true_size(case, own).is_some() == self.true_size(case, 0).is_some()));
        self.given[mean]
            .iter()
            .copied()
            .filter(|_| are_sizes_even && ledger.structures().len() == mean)
            .filter(is_safe)
            .collect()
    }

    /// Every text in the result is from `names` or the parts' groupings, or is written here.
    fn rebuilt(
        &self,
        names: &SharedNames,
        parts: Vec<Part>,
        covariates: &[&Covariate],
        mut ledger: Ledger,
    ) -> Analyser<'static> {
        let (mean, mut structures) = (self.mean_structure(), ledger.structures());
        let mut structure_names = vec![String::new(); mean];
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
        let given = [&self.given[..mean], &[self.safe_mean_metrics(&ledger)]].concat();
        let mean_over_structures = self.options.mean_over_structures && !given[mean].is_empty();
        ledger.hides_groups |= mean_over_structures != self.options.mean_over_structures;
        structures.splice(..0, mean_over_structures.then_some(mean));

        let shown_as = |among: &[SharedName], name: &String| {
            among.iter().find(|of| of.name == *name).map(|of| of.shown_as.clone())
        };
        // A part's columns now only say how many they are, which are covariates, and whether it is by size.
        let column = |name: &String| match name.as_str() {
            STRUCTURE_SIZE => name.clone(),
            _ => shown_as(&names.covariates, name).unwrap_or_default(),
        };
        let parts: Vec<Part> =
            parts.into_iter().map(|part| Part { columns: part.columns.iter().map(column).collect(), ..part }).collect();
        let covariates: Vec<Covariate> =
            covariates.iter().map(|of| Covariate { name: column(&of.name), values: self.shared_values(of) }).collect();
        let structure = |name: &String| match name.as_str() {
            MEAN_OVER_STRUCTURES => MEAN_OVER_STRUCTURES.into(),
            _ => shown_as(&names.structures, name).unwrap_or("a withheld structure".into()),
        };
        let criterion = |own: &Criterion| Criterion { structure: own.structure.as_ref().map(structure), ..*own };
        let patient = match &self.patients.source {
            PatientSource::Column(_) => PatientSource::Column("patient".into()),
            other => other.clone(),
        };
        let AnalysisOptions { equity, hd95, empty_masks, seed, resamples, weak_spots, .. } = self.options;
        let options = AnalysisOptions {
            attributes: Some(parts.iter().map(|part| vec![part.name()]).collect()),
            patient: patient.clone(),
            metrics: self.options.metrics.clone(),
            baseline: Some(study.methods[self.baseline].clone()),
            mean_over_structures,
            adjust: covariates.iter().map(|covariate| covariate.name.clone()).collect(),
            weak_spots,
            criteria: self.options.criteria.iter().map(criterion).collect(),
            judged: self.options.judged.as_ref().and_then(|name| shown_as(&names.methods, name)),
            equity,
            hd95,
            empty_masks,
            seed,
            resamples,
            ..AnalysisOptions::default()
        };
        let mut shared = Analyser {
            study: HeldStudy::Counted(Arc::new(study)),
            options,
            patients: Patients { source: patient, ..self.patients.clone() },
            are_patients_stated: true,
            parts: [self.parts[0].clone()].into_iter().chain(parts).collect(),
            other_columns: Vec::new(),
            covariates,
            structures,
            given,
            columns: Vec::new(),
            summary: OnceLock::new(),
            baseline: self.baseline,
            counts: self.counts,
            ledger: Some(ledger),
        };
        shared.columns = shared.columns_for(&shared.structures, &shared.options.metrics, &shared.options);
        shared
    }

    fn shared_values(&self, covariate: &Covariate) -> Values {
        match &covariate.values {
            Values::Categories(categories) => Values::Categories(without_rare(categories, &self.patients)),
            other => other.clone(),
        }
    }
}
