//! The channels of a voxel to one label.

use super::axes::{Axes, ChannelKind, Channels};
use super::sample::unfit_value;
use crate::formats::{FormatError, limits};
use crate::mask::{Run, RunWriter, Values};

pub struct ChannelMerger {
    axes: Axes,
    kind: ChannelKind,
    runs: RunWriter,
    /// Whether all values so far could be probabilities.
    within_unit_range: bool,
    /// Voxels whose channels sum to less than a half, and to more than one and a half.
    unclaimed: u64,
    overlapping: u64,
    coloured: bool,
}

fn with_kind(axes: Axes, kind: ChannelKind) -> Axes {
    Axes { channels: axes.channels.map(|channels| Channels { kind, ..channels }), ..axes }
}

impl ChannelMerger {
    pub fn new(channels: Channels, stack: bool) -> Self {
        let (axes, runs) = (Axes { stack, channels: Some(channels) }, RunWriter::default());
        Self { axes, kind: channels.kind, runs, within_unit_range: true, unclaimed: 0, overlapping: 0, coloured: false }
    }

    /// Appends `count` voxels with these channels.
    pub fn push(&mut self, channels: &[f32], count: u32) -> Result<(), FormatError> {
        if channels.iter().any(|value| value.is_nan()) {
            return Err(unfit_value(f64::NAN));
        }
        let bits_from = |threshold| channels.iter().rev().fold(0, |bits, &on| 2 * bits + u32::from(on >= threshold));
        let label = match self.kind {
            ChannelKind::Classes => self.largest(channels, count),
            ChannelKind::Structures if channels.iter().any(|&value| value < 0.0) => {
                let cause = "its channels hold negative values, as logits do".into();
                return Err(FormatError::WrongAxes {
                    cause,
                    options: vec![with_kind(self.axes, ChannelKind::StructureLogits)],
                });
            }
            ChannelKind::Structures => bits_from(0.5),
            ChannelKind::StructureLogits => bits_from(0.0),
            ChannelKind::Rgb => self.colour(&channels[..3])?,
        };
        self.runs.push(label as f32, count);
        limits::check_runs(self.runs.runs().len())
    }

    /// Appends the voxels of channels that are stored one after the other.
    pub fn push_planes(&mut self, planes: &[Vec<Run>]) -> Result<(), FormatError> {
        let mut planes: Vec<&[Run]> = planes.iter().map(Vec::as_slice).collect();
        let (mut start, mut channels) = (0, Vec::new());
        while let Some(end) = planes.iter().filter_map(|runs| Some(runs.first()?.end)).min() {
            channels.clear();
            for runs in &mut planes {
                channels.push(runs[0].value);
                *runs = &runs[usize::from(runs[0].end == end)..];
            }
            self.push(&channels, end - std::mem::replace(&mut start, end))?;
        }
        Ok(())
    }

    fn largest(&mut self, channels: &[f32], count: u32) -> u32 {
        self.within_unit_range &= channels.iter().all(|&value| (0.0..=1.0).contains(&value) || value == 255.0);
        let sum: f32 = channels.iter().map(|value| value.min(1.0)).sum();
        self.unclaimed += if sum < 0.5 { u64::from(count) } else { 0 };
        self.overlapping += if sum > 1.5 { u64::from(count) } else { 0 };
        // The first of equals, as in NumPy.
        (1..channels.len()).fold(0, |best, index| if channels[index] > channels[best] { index } else { best }) as u32
    }

    fn colour(&mut self, rgb: &[f32]) -> Result<u32, FormatError> {
        if let Some(value) = rgb.iter().find(|&&value| f32::from(value as u8) != value) {
            let cause = format!("its colours hold {value}. Save them as whole numbers from 0 to 255");
            return Err(FormatError::Unsupported(cause));
        }
        self.coloured |= rgb[0] != rgb[1] || rgb[1] != rgb[2];
        Ok(rgb.iter().fold(0, |colour, &value| colour << 8 | value as u32))
    }

    pub fn finish(self) -> Result<(Vec<Run>, Values), FormatError> {
        let mut runs = self.runs.finish();
        let voxels = runs.last().map_or(0, |run| u64::from(run.end));
        // The largest of separate sigmoids would call the background a structure, or hide a cup under its disc.
        if self.within_unit_range && (self.overlapping > 0 || 2 * self.unclaimed > voxels) {
            let cause = "its channels overlap or have no background channel, so they are not classes";
            return Err(FormatError::WrongAxes {
                cause: cause.into(),
                options: vec![with_kind(self.axes, ChannelKind::Structures)],
            });
        }
        if self.kind == ChannelKind::Rgb && !self.coloured {
            runs.iter_mut().for_each(|run| run.value = f32::from(run.value as u32 as u8));
        }
        Ok((runs, if self.coloured { Values::Colours } else { Values::Numbers }))
    }
}
