//! Arrays of numbers to masks: NumPy's files, and the voxels of the volume formats.

pub mod axes;
mod channels;
pub mod fairseg;
pub mod layout;
pub mod npy;
pub mod npz;
pub mod runs;
pub mod sample;

use self::channels::ChannelMerger;
use self::layout::Layout;
use self::sample::SampleType;
use super::FormatError;
use super::limits::MAX_RUNS;
use super::stream::Stream;
use crate::mask::{Mask, Run, RunWriter, Size, Values, equal_samples, voxel_count};

/// Reads a C-ordered array.
pub fn read(stream: &mut Stream, sample: SampleType, layout: Layout) -> Result<Vec<Mask>, FormatError> {
    let voxels = voxel_count(layout.size);
    let Some((channels, count)) = layout.channels else {
        return arrange(read_runs(stream, sample, layout.cases * voxels, layout.max_runs)?, layout);
    };
    // Probabilities and interleaved channels make a run of every value, so they are merged as early as can be.
    let mut merger = ChannelMerger::new(channels, layout.cases > 1);
    if channels.last {
        let (voxel_bytes, mut values) = (count as usize * sample.width, Vec::new());
        stream.for_each(layout.cases * voxels, voxel_bytes, &mut |bytes| {
            equal_samples(bytes, voxel_bytes).try_for_each(|(voxel, repeats)| {
                values.clear();
                values.extend(voxel.chunks_exact(sample.width).map(|bytes| sample.decode(bytes) as f32));
                merger.push(&values, repeats)
            })
        })?;
    } else {
        for _ in 0..layout.cases {
            merger.push_planes(&runs::split(read_runs(stream, sample, count * voxels, MAX_RUNS)?, voxels as u32))?;
        }
    }
    let (runs, values) = merger.finish()?;
    Ok(into_cases(runs, &values, layout))
}

/// Reads `count` grids of values that stay apart. With `interleaved`, a voxel's values are stored together.
pub fn read_layers(
    stream: &mut Stream,
    sample: SampleType,
    size: Size,
    count: u64,
    interleaved: bool,
) -> Result<Vec<Vec<Run>>, FormatError> {
    let voxels = voxel_count(size);
    let mut all = read_runs(stream, sample, count * voxels, MAX_RUNS)?;
    if interleaved && count > 1 {
        all = runs::reverse_axes(&all, &[count, voxels])?;
    }
    Ok(runs::split(all, voxels as u32))
}

fn read_runs(stream: &mut Stream, sample: SampleType, count: u64, max_runs: usize) -> Result<Vec<Run>, FormatError> {
    let mut runs = RunWriter::default();
    stream.for_each(count, sample.width, &mut |bytes| {
        sample.push(bytes, &mut runs)?;
        if runs.runs().len() > max_runs { Err(FormatError::TooManyRuns) } else { Ok(()) }
    })?;
    Ok(runs.finish())
}

/// Makes masks of the runs of a whole C-ordered array.
pub fn arrange(all: Vec<Run>, layout: Layout) -> Result<Vec<Mask>, FormatError> {
    let Some((channels, count)) = layout.channels else {
        return Ok(into_cases(all, &Values::Numbers, layout));
    };
    let voxels = voxel_count(layout.size);
    let mut merger = ChannelMerger::new(channels, layout.cases > 1);
    for mut case in runs::split(all, (voxels * count) as u32) {
        if channels.last {
            case = runs::reverse_axes(&case, &[count, voxels])?;
        }
        merger.push_planes(&runs::split(case, voxels as u32))?;
    }
    let (runs, values) = merger.finish()?;
    Ok(into_cases(runs, &values, layout))
}

fn into_cases(all: Vec<Run>, values: &Values, layout: Layout) -> Vec<Mask> {
    let cases = runs::split(all, voxel_count(layout.size) as u32).into_iter();
    cases.map(|runs| Mask { size: layout.size, runs, values: values.clone(), ..Mask::default() }).collect()
}
