//! One set of optic masks on its own, in any encoding, for training and for comparing shapes.

use std::collections::BTreeSet;

use super::labels::{Meaning, SideEvidence, propose};
use super::names::{CaseFiles, cases_of};
use super::preview::{Decoded, Preview};
use super::side::read_side;
use super::workload::Job;
use super::{LabelSpec, Reading, SideChoice};
use crate::files::{Entry, FileProblem, Store};
use crate::mask::{GridRules, Mask, RunWriter, Segmentation, voxel_count};
use crate::optic::{CUP, DISC};
use crate::problem::{Problem, Remedy};
use crate::text::some_of;

pub struct OpticSet {
    /// Sorted by id. Read each with [`read_optic`].
    pub cases: Vec<CaseFiles>,
    pub reading: Reading,
}

pub struct OpticCase {
    pub id: String,
    /// 0 background, 1 rim, 2 cup.
    pub mask: Mask,
    /// From inside a FairSeg `.npz`.
    pub attributes: Vec<(String, String)>,
}

impl OpticSet {
    /// Works out the encoding from a preview, as far as `choice` leaves it open.
    pub fn new(entries: &[Entry], mut choice: SideChoice, store: &dyn Store) -> Result<Self, Problem> {
        let set = cases_of(&entries.iter().collect::<Vec<_>>());
        let first = set.cases.first().ok_or_else(|| {
            Problem::new("there is no mask among the files. Give PNG, .npy, .npz or other mask files")
        })?;
        let path = first.path().to_string();
        let whole = |case: CaseFiles| {
            let lacks = |part: &String| FileProblem {
                path: case.path().into(),
                cause: format!("the other cases have a file for the {part}, and this one has none. Add it"),
            };
            let fault = case.fault.clone().or(case.lacking(&set.parts).next().map(lacks));
            CaseFiles { fault, ..case }
        };
        let mut jobs: Vec<Job> =
            set.cases.into_iter().map(whole).map(|truth| Job { truth, preds: Vec::new(), case_count: 1 }).collect();
        let mut preview = Preview::new([choice.clone()].into_iter(), GridRules::default());
        preview.draw(&mut jobs, &BTreeSet::new(), &mut Decoded::default(), store);
        let side = &preview.sides[0];
        if let Some((path, ambiguity)) = &side.ambiguity {
            return Err(Problem::from(ambiguity.clone()).in_file(path));
        }
        if let Some(failure) = side.first_failure.clone().filter(|_| side.masks().is_empty()) {
            return Err(failure);
        }
        let propose_for = |choice: &SideChoice| {
            propose(&[SideEvidence { masks: side.masks(), parts: &set.parts, choice }], None, true).remove(0)
        };
        let is_optic = |names: &Option<Vec<String>>| {
            [CUP, DISC].iter().all(|name| names.iter().flatten().any(|other| other == name))
        };
        let mut proposal = propose_for(&choice);
        // Speckled or missing cups hide the nesting, but the values may still be those of a usual encoding.
        if choice.labels.is_none()
            && !is_optic(&proposal.structures)
            && matches!(proposal.reading.meaning, Meaning::Listed(_))
        {
            let fits = |spec: &LabelSpec| {
                spec.background == proposal.labels[..1] && proposal.labels.iter().all(|&label| spec.lists(label))
            };
            choice.labels = LabelSpec::presets().map(|(_, spec)| spec).find(fits);
            proposal = propose_for(&choice);
        }
        let unclear = |cause: String| {
            Problem::new(cause).in_file(&path).with_remedy(Remedy::Labels { side: None, proposal: None })
        };
        match side.contradiction(&proposal).or(proposal.doubt) {
            Some(cause) => Err(unclear(cause)),
            None if is_optic(&proposal.structures) => {
                Ok(Self { cases: jobs.into_iter().map(|job| job.truth).collect(), reading: proposal.reading })
            }
            None => Err(unclear(format!(
                "the values {} do not show a cup inside a disc, as cup=2,rim=1 would",
                some_of(&proposal.labels)
            ))),
        }
    }
}

/// One case, or each of a stack.
pub fn read_optic(case: &CaseFiles, reading: &Reading, store: &dyn Store) -> Result<Vec<OpticCase>, Problem> {
    let side = read_side(case, reading, store).map_err(|failure| failure.problem)?;
    let is_stack = side.segmentations.len() > 1;
    let optic_case = |(index, segmentation): (usize, &Segmentation)| OpticCase {
        id: if is_stack { format!("{}_{index}", case.id) } else { case.id.clone() },
        mask: label_map(segmentation),
        attributes: side.attributes.clone(),
    };
    Ok(side.segmentations.iter().enumerate().map(optic_case).collect())
}

fn label_map(segmentation: &Segmentation) -> Mask {
    let [cup, disc] = [CUP, DISC].map(|name| segmentation.get(name).cloned().unwrap_or_default());
    let rim = disc.without(&cup);
    let mut spans: Vec<_> = [(&rim, 1.0), (&cup, 2.0)]
        .iter()
        .flat_map(|&(voxels, label)| voxels.ranges().iter().map(move |range| (range, label)))
        .collect();
    spans.sort_by_key(|(range, _)| range.start);
    let (mut runs, mut end) = (RunWriter::default(), 0);
    for (range, label) in spans {
        runs.push(0.0, range.start - end);
        runs.push(label, range.end - range.start);
        end = range.end;
    }
    let size = segmentation.geometry.size;
    runs.push(0.0, voxel_count(size) as u32 - end);
    Mask { size, runs: runs.finish(), ..Mask::default() }
}
