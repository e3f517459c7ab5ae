//! Tells a volume from a batch or from channels, in a host whose users hold all three as arrays.

use super::arrays::LabelArray;
use crate::formats::{Axes, ChannelKind, Channels, FEW_CHANNELS};
use crate::problem::{Problem, Remedy};

/// Beside sides this long, a short axis is no part of a toy volume.
const MIN_IMAGE_SIDE: usize = 16;

fn long_sides(shape: &[usize]) -> Vec<usize> {
    shape.iter().copied().filter(|&side| side != 1).collect()
}

fn question(side: &str, shape: &[usize], looks_like: &str, last: bool) -> Problem {
    let sides = long_sides(shape);
    let count = if last { sides[sides.len() - 1] } else { sides[0] };
    let kinds = ChannelKind::ALL.into_iter().filter(|&kind| kind.allows(count as u64));
    let channels = kinds.map(|kind| Axes { stack: false, channels: Some(Channels { kind, last }) });
    let options = channels.chain((sides.len() == 3).then_some(Axes::VOLUME)).map(|axes| axes.to_string());
    let cause = format!(
        "an array of shape {shape:?} {looks_like}. A batch is scored case by case, and anything else needs its axes named"
    );
    Problem::new(cause).in_file(side).with_remedy(Remedy::Axes { options: options.collect() })
}

/// Asks about a shape that is likelier a batch or channels than one image or volume. `is_volume` says that three
/// axes are all space.
pub fn check_shape(side: &str, shape: &[usize], is_volume: bool) -> Result<(), Problem> {
    let is_thin = |side: usize, others: [usize; 2]| {
        (2..=FEW_CHANNELS as usize).contains(&side) && others.iter().all(|&other| other >= MIN_IMAGE_SIDE)
    };
    let (looks_like, last) = match long_sides(shape)[..] {
        [first, _, _, last] => ("has too many axes for a volume", last < first),
        _ if is_volume => return Ok(()),
        [_, _, _] if matches!(shape, [_, 1, _, _]) => {
            let cause = format!(
                "an array of shape {shape:?} looks like a batch, whose cases are scored one by one. It may be a volume instead"
            );
            let remedy = Remedy::Axes { options: vec![Axes::VOLUME.to_string()] };
            return Err(Problem::new(cause).in_file(side).with_remedy(remedy));
        }
        [first, middle, last] if is_thin(first, [middle, last]) => ("may have channels on its first axis", false),
        [first, middle, last] if is_thin(last, [first, middle]) => ("may have channels on its last axis", true),
        _ => return Ok(()),
    };
    Err(question(side, shape, looks_like, last))
}

/// Asks about an array with exactly one 1 along its first or last axis everywhere, which no anatomy has.
pub fn check_values(array: &LabelArray) -> Result<(), Problem> {
    let [first, middle, last] = long_sides(&array.shape)[..] else { return Ok(()) };
    if array.mask.runs.iter().any(|run| run.value != 0.0 && run.value != 1.0) {
        return Ok(());
    }
    let ones = || array.mask.spans().filter(|(_, value)| *value == 1.0).map(|(range, _)| range);
    let one_count: usize = ones().map(|range| range.len()).sum();
    let is_one_hot = |channels_last: bool| {
        let pixels = middle * if channels_last { first } else { last };
        let place = |at: usize| if channels_last { (at / last, at % last) } else { (at % pixels, at / pixels) };
        let places = || ones().flatten().map(|at| place(at as usize));
        let is_each_once = || {
            let mut is_set = vec![false; pixels];
            places().all(|(pixel, _)| !std::mem::replace(&mut is_set[pixel], true))
        };
        // One full plane on its own may be a slab.
        let has_two_channels =
            || places().map(|(_, channel)| channel).min() != places().map(|(_, channel)| channel).max();
        one_count == pixels && is_each_once() && has_two_channels()
    };
    match [false, true].into_iter().find(|&channels_last| is_one_hot(channels_last)) {
        Some(last) => Err(question(&array.side, &array.shape, "is one-hot", last)),
        None => Ok(()),
    }
}
