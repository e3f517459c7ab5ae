//! Decodes a few cases before the run, so that the plan rests on what the files hold.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::labels::{Content, Meaning, Proposal, Rest, without_labels};
use super::names::{CaseFiles, MaskEntry};
use super::plan::{AxesOption, LabelSummary, SideSummary};
use super::side::{DecodeError, decode};
use super::workload::Job;
use super::{Label, LabelSpec, SideChoice};
use crate::files::Store;
use crate::formats::{Axes, ChannelKind, Channels, FormatError, MaskFile, MaskOptions, NamedStructures, limits};
use crate::mask::{Fit, GridRules, Mask, Mismatch, Values, size_text, spacing_text, voxel_count};
use crate::problem::Problem;
use crate::text::some_of;

const MAX_PREVIEW_CASES: usize = 16;
/// The preview ends once it holds this many voxels of one side, so that it costs little beside the run.
const PREVIEW_VOXELS: u64 = 4_000_000;
/// A volume whose values change more often than this is no label map.
const MAX_PROBED_RUNS: usize = 4_000_000;

/// Indices spread over the whole list, in an order whose every start is spread too.
fn spread(count: usize) -> impl Iterator<Item = usize> {
    let mut seen = BTreeSet::new();
    let steps = 0..MAX_PREVIEW_CASES as u32;
    let positions = steps.map(move |step| ((u64::from(step.reverse_bits()) * count as u64) >> 32) as usize);
    positions.filter(move |&index| index < count && seen.insert(index))
}

/// Keeps what was decoded, since each correction by the user plans again.
#[derive(Default)]
pub struct Decoded {
    files: HashMap<(u32, String), (MaskOptions, Arc<MaskFile>)>,
    /// With whether the file is flat.
    contents: HashMap<(u32, String), (Content, bool)>,
}

impl Decoded {
    fn get(&mut self, file: &MaskEntry, options: MaskOptions, store: &dyn Store) -> Result<Arc<MaskFile>, DecodeError> {
        let key = (file.entry.handle, file.entry.path.clone());
        if let Some((_, decoded)) = self.files.get(&key).filter(|(used, _)| *used == options) {
            return Ok(decoded.clone());
        }
        let decoded = Arc::new(decode(file, &options, limits::MAX_RUNS, store, &mut 0)?);
        self.files.insert(key, (options, decoded.clone()));
        Ok(decoded)
    }

    /// What a file holds, and whether it is flat. Only labels are kept for the preview.
    pub fn probe(
        &mut self,
        file: &MaskEntry,
        options: &MaskOptions,
        store: &dyn Store,
    ) -> Result<(Content, bool), DecodeError> {
        let key = (file.entry.handle, file.entry.path.clone());
        if let Some(&known) = self.contents.get(&key) {
            return Ok(known);
        }
        let decoded = decode(file, options, MAX_PROBED_RUNS, store, &mut 0)?;
        let found = (Content::of(&decoded.masks[0]), decoded.masks[0].size[2] == 1);
        if matches!(found.0, Content::Blank | Content::Labels) {
            self.files.insert(key.clone(), (options.clone(), Arc::new(decoded)));
        }
        self.contents.insert(key, found);
        Ok(found)
    }
}

pub struct Preview {
    /// The truth, and then each method.
    pub sides: Vec<SidePreview>,
    pub grid_rules: GridRules,
}

impl Preview {
    pub fn new(choices: impl Iterator<Item = SideChoice>, grid_rules: GridRules) -> Self {
        Self { sides: choices.map(SidePreview::new).collect(), grid_rules }
    }

    /// Reads a spread of the jobs and those with the given ids. It also finds out how many cases each stack holds.
    /// Gives the spread.
    pub fn draw(
        &mut self,
        jobs: &mut [Job],
        also_ids: &BTreeSet<String>,
        decoded: &mut Decoded,
        store: &dyn Store,
    ) -> Vec<usize> {
        let is_paired = |job: &Job| job.preds.is_empty() || job.preds.iter().any(Result::is_ok);
        let paired: Vec<usize> = (0..jobs.len()).filter(|&job| is_paired(&jobs[job])).collect();
        let mut unseen: BTreeSet<usize> =
            (0..jobs.len()).filter(|&job| also_ids.contains(&jobs[job].truth.id)).collect();
        let (mut voxels, mut drawn) = (0, Vec::new());
        for job in spread(paired.len()).map(|index| paired[index]) {
            unseen.remove(&job);
            drawn.push(job);
            voxels += self.add(&mut jobs[job], decoded, store);
            if voxels >= PREVIEW_VOXELS && self.sides.iter().all(SidePreview::has_foreground) {
                break;
            }
        }
        if jobs.iter().any(|job| job.case_count > 1) {
            unseen.extend((0..jobs.len()).filter(|&job| jobs[job].case_count == 1));
        }
        for job in unseen {
            self.add(&mut jobs[job], decoded, store);
        }
        drawn
    }

    /// Gives the number of voxels that the case counts for.
    fn add(&mut self, job: &mut Job, decoded: &mut Decoded, store: &dyn Store) -> u64 {
        let truth = self.sides[0].add(&job.truth, decoded, store);
        job.case_count = truth.as_ref().map_or(job.case_count, |truth| truth.masks.len());
        let mut voxels = truth.iter().flat_map(|truth| &truth.masks).map(|mask| voxel_count(mask.size)).sum();
        for (side, files) in self.sides[1..].iter_mut().zip(&job.preds) {
            let Ok(files) = files else { continue };
            let Some((truth, pred)) = truth.as_ref().zip(side.add(files, decoded, store)) else { continue };
            if side.files.len() == 1 && voxel_count(pred.masks[0].size) == voxel_count(truth.masks[0].size) {
                side.has_one_hot_channels = side.ambiguity.is_some() && side.is_one_hot(&files.files[0], store);
            }
            // Each structure's file may be cut to its own extent, so the first need not meet the other side.
            let has_parts = job.truth.files.len() > 1 || files.files.len() > 1;
            match Fit::new(&truth.masks[0].geometry(), &pred.masks[0].geometry(), self.grid_rules) {
                Ok(_) => side.fitting_count += 1,
                Err(Mismatch::DoubtfulPlace { .. }) if has_parts => side.fitting_count += 1,
                Err(mismatch) => {
                    side.mismatches.push((files.path().into(), mismatch));
                    // It may be one bad file or the rule, which takes a few more cases to tell.
                    voxels = u64::min(voxels, PREVIEW_VOXELS.div_ceil(3));
                }
            }
        }
        voxels
    }

    /// A path and its mismatch, if most of some method's files miss the truth's grid.
    pub fn usual_mismatch(&self) -> Option<&(String, Mismatch)> {
        self.sides.iter().find(|side| side.mismatches.len() > side.fitting_count)?.mismatches.first()
    }
}

/// The previewed files of the truth or of one method.
pub struct SidePreview {
    /// With a proposal for whatever a file left open.
    pub choice: SideChoice,
    files: Vec<Arc<MaskFile>>,
    /// The first file that could be read in several ways, and how.
    pub ambiguity: Option<(String, FormatError)>,
    /// The first file whose structures lie in several layers.
    pub layered: Option<String>,
    pub first_failure: Option<Problem>,
    /// Its arrays' channels share out the voxels of the truth's grid, which settles how to read them.
    pub has_one_hot_channels: bool,
    /// Labels that count on neither side, which the preview leaves out.
    pub ignored: Vec<Label>,
    fitting_count: usize,
    mismatches: Vec<(String, Mismatch)>,
}

impl SidePreview {
    fn new(choice: SideChoice) -> Self {
        Self {
            choice,
            files: Vec::new(),
            ambiguity: None,
            layered: None,
            first_failure: None,
            has_one_hot_channels: false,
            ignored: Vec::new(),
            fitting_count: 0,
            mismatches: Vec::new(),
        }
    }

    /// Gives the case's first file, if it could be read.
    fn add(&mut self, case: &CaseFiles, decoded: &mut Decoded, store: &dyn Store) -> Option<Arc<MaskFile>> {
        let count_before = self.files.len();
        for file in &case.files {
            match self.decode(file, decoded, store) {
                Ok(masks) => {
                    if masks.named.as_ref().is_some_and(|named| named.are_layered) {
                        self.layered.get_or_insert_with(|| file.entry.path.clone());
                    }
                    self.files.push(self.without_ignored(masks));
                }
                Err(error) => _ = self.first_failure.get_or_insert(error.into_failure(&file.entry.path).problem),
            }
        }
        self.files.get(count_before).cloned()
    }

    fn decode(
        &mut self,
        file: &MaskEntry,
        decoded: &mut Decoded,
        store: &dyn Store,
    ) -> Result<Arc<MaskFile>, DecodeError> {
        let error = match decoded.get(file, self.choice.mask_options(), store) {
            Err(DecodeError::Format(error)) => error,
            other => return other,
        };
        match &error {
            FormatError::AmbiguousAxes { proposal, .. } if self.choice.axes.is_none() => {
                self.choice.axes = Some(*proposal)
            }
            FormatError::AmbiguousKey { keys } if self.choice.key.is_none() && !keys.is_empty() => {
                self.choice.key = keys.first().cloned()
            }
            _ => return Err(DecodeError::Format(error)),
        }
        self.ambiguity.get_or_insert((file.entry.path.clone(), error));
        self.decode(file, decoded, store)
    }

    fn without_ignored(&self, file: Arc<MaskFile>) -> Arc<MaskFile> {
        if self.ignored.is_empty() {
            return file;
        }
        let cleared =
            |mask: &Mask| without_labels(mask, &self.ignored).map_or_else(|| mask.clone(), |(cleared, _)| cleared);
        Arc::new(MaskFile { masks: file.masks.iter().map(cleared).collect(), ..(*file).clone() })
    }

    /// Whether the channels, read as classes, are probabilities of which no two reach a half. Logits are not.
    fn is_one_hot(&self, file: &MaskEntry, store: &dyn Store) -> bool {
        let Some(Axes { stack: false, channels: Some(Channels { kind: ChannelKind::Classes, last }) }) =
            self.choice.axes
        else {
            return false;
        };
        let axes = Some(Axes { stack: false, channels: Some(Channels { kind: ChannelKind::Structures, last }) });
        let as_bits =
            decode(file, &MaskOptions { axes, ..self.choice.mask_options() }, limits::MAX_RUNS, store, &mut 0);
        as_bits.is_ok_and(|file| file.masks[0].runs.iter().all(|run| (run.value as u32).count_ones() <= 1))
    }

    /// Of a long stack, only the first.
    pub fn masks(&self) -> Vec<&Mask> {
        self.files.iter().flat_map(|file| file.masks.iter().take(8 * MAX_PREVIEW_CASES)).collect()
    }

    /// `None` unless each file that holds anything names its structures.
    pub fn named_structures(&self) -> Option<Vec<&NamedStructures>> {
        let filled = self.files.iter().filter(|file| file.named.is_some() || file.masks[0].runs.len() > 1);
        filled.map(|file| file.named.as_ref()).collect::<Option<Vec<_>>>().filter(|named| !named.is_empty())
    }

    /// Whether `spec` lists every value.
    pub fn holds_only(&self, spec: &LabelSpec) -> bool {
        let is_listed = |value: f32| value == 0.0 || spec.lists(Label::Number(value));
        self.masks()
            .iter()
            .all(|mask| mask.values != Values::Colours && mask.runs.iter().all(|run| is_listed(run.value)))
    }

    pub fn attributes_in_files(&self) -> Vec<(String, String)> {
        self.files.first().map(|file| file.attributes.clone()).unwrap_or_default()
    }

    fn has_foreground(&self) -> bool {
        self.files.iter().flat_map(|file| &file.masks).any(|mask| mask.runs.len() > 1)
    }

    pub fn largest_voxel_count(&self) -> u64 {
        self.masks().iter().map(|mask| voxel_count(mask.size)).max().unwrap_or(0)
    }

    /// Why the labels that the user gave cannot be this side's, if they cannot.
    pub fn contradiction(&self, proposal: &Proposal) -> Option<String> {
        let spec = self.choice.labels.as_ref().filter(|_| matches!(proposal.reading.meaning, Meaning::Listed(_)))?;
        let masks = self.masks();
        let is_unread = !masks.is_empty() && masks.iter().all(|mask| proposal.reading.structures(mask).is_err());
        let is_unlisted = proposal.labels.len() > 1
            && spec.rest == Rest::Background
            && !spec.foreground().any(|label| proposal.labels.contains(&label));
        let values = if proposal.labels.len() > 1 {
            format!("the values {}", some_of(&proposal.labels))
        } else {
            "soft values".into()
        };
        (is_unread || is_unlisted).then(|| format!("its files hold {values}, which do not fit the labels {spec}"))
    }

    fn axes_options(&self) -> Vec<AxesOption> {
        let Some((_, FormatError::AmbiguousAxes { proposal, alternatives, .. })) = &self.ambiguity else {
            return Vec::new();
        };
        let option = |axes: &Axes| AxesOption { axes: *axes, description: axes.describe().to_string() };
        [proposal].into_iter().chain(alternatives).map(option).collect()
    }

    fn key_options(&self) -> Vec<String> {
        if let Some((_, FormatError::AmbiguousKey { keys })) = &self.ambiguity { keys.clone() } else { Vec::new() }
    }

    pub fn summary(&self, proposal: Proposal, parts: &[String]) -> SideSummary {
        let meaning = &proposal.reading.meaning;
        let label = |label: &Label| LabelSummary {
            value: label.to_string(),
            structures: match meaning {
                Meaning::Listed(spec) => spec.names_of(*label),
                Meaning::Threshold { at, structure } if label.channels()[0] >= *at => vec![structure.clone()],
                Meaning::Numbered if *label != Label::ZERO => vec![label.to_string()],
                _ => Vec::new(),
            },
        };
        let masks = self.masks();
        let distinct = |text: &dyn Fn(&Mask) -> Option<String>| {
            masks.iter().filter_map(|mask| text(mask)).collect::<BTreeSet<_>>().into_iter().collect()
        };
        SideSummary {
            name: self.choice.side.clone(),
            source: String::new(),
            labels: proposal.labels.iter().map(label).collect(),
            threshold: if let Meaning::Threshold { at, .. } = meaning { Some(*at) } else { None },
            parts: parts.to_vec(),
            named: Vec::new(),
            has_own_names: false,
            is_soft: proposal.is_soft,
            has_instances: proposal.has_instances,
            sizes: distinct(&|mask| Some(size_text(mask.size))),
            spacings: distinct(&|mask| Some(spacing_text(mask.spacing_mm?, mask.size))),
            thumbnail: proposal.thumbnail,
            axes_options: self.axes_options(),
            key_options: self.key_options(),
        }
    }
}
