//! Settles, from an array's header alone, what each of its axes is.

use super::axes::{Axes, ChannelKind, Channels};
use crate::formats::error::join;
use crate::formats::{FormatError, limits};
use crate::mask::Size;

/// An axis this short is likelier channels than space.
pub const FEW_CHANNELS: u64 = 4;

#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub cases: u64,
    /// With their number.
    pub channels: Option<(Channels, u64)>,
    pub size: Size,
    pub max_runs: usize,
}

impl Layout {
    /// For an array whose axes, slowest first, have no stated meaning.
    pub fn of_array(shape: &[u64], axes: Option<Axes>) -> Result<Self, FormatError> {
        check_value_count(shape)?;
        let mut sides = shape.to_vec();
        while let Some(index) = sides.iter().position(|&side| side == 1).filter(|_| sides.len() > 2) {
            sides.remove(index);
        }
        let fit = |axes| assign(&sides, axes);
        let roles = match axes {
            _ if sides.len() == 2 => fit(Axes::VOLUME),
            // A stack of one case has lost its first axis above.
            Some(axes) if shape.first() == Some(&1) && axes.stack => fit(Axes { stack: false, ..axes }),
            Some(axes) => fit(axes),
            None => {
                let mut options: Vec<_> = Axes::all().filter_map(|axes| Some((axes, fit(axes)?))).collect();
                options.sort_by_key(|(_, roles)| roles.oddness());
                if let Some((_, likeliest)) = options.first() {
                    // No answer would help an array that is too large however it is read.
                    options.iter().find_map(|(_, roles)| roles.checked().ok()).map_or(likeliest.checked(), Ok)?;
                    return Err(ambiguous(shape, options.iter().map(|&(axes, _)| axes)));
                }
                None
            }
        };
        roles.ok_or_else(|| misfit(shape, axes))?.checked()
    }

    /// For a file that says which axes are space. `extra` is the length of the one other axis, and 1 if there is none.
    pub fn of_volume(sides: [u64; 3], extra: u64, extra_last: bool, axes: Option<Axes>) -> Result<Self, FormatError> {
        let plain = Roles { cases: 1, channels: None, sides }.checked()?;
        let shape = [sides[0], sides[1], sides[2], extra];
        check_value_count(&shape)?;
        let with_channels = |kind| Some(Channels { kind, last: extra_last });
        match axes {
            _ if extra == 1 => Ok(plain),
            Some(Axes { channels: Some(Channels { kind, .. }), .. }) if kind.allows(extra) => {
                Ok(Self { channels: with_channels(kind).zip(Some(extra)), ..plain })
            }
            Some(Axes::STACK) if !extra_last => Roles { cases: extra, channels: None, sides }.checked(),
            _ => {
                let kinds = ChannelKind::ALL.into_iter().filter(|kind| kind.allows(extra));
                let options = kinds.map(|kind| Axes { stack: false, channels: with_channels(kind) });
                Err(ambiguous(&shape, options.chain((!extra_last).then_some(Axes::STACK))))
            }
        }
    }
}

/// A layout before its limits are checked.
struct Roles {
    cases: u64,
    channels: Option<(Channels, u64)>,
    sides: [u64; 3],
}

impl Roles {
    fn checked(&self) -> Result<Layout, FormatError> {
        if self.cases > limits::MAX_CASES {
            let cause = format!("it stacks more than {} cases. Split it into several files", limits::MAX_CASES);
            return Err(FormatError::TooLarge(cause));
        }
        Ok(Layout {
            cases: self.cases,
            channels: self.channels,
            size: limits::checked_size(self.sides)?,
            max_runs: limits::MAX_RUNS,
        })
    }

    /// Lowest for the reading that most arrays of this shape call for.
    fn oddness(&self) -> (usize, bool, u64, bool) {
        let thin_sides = self.sides.iter().filter(|&&side| (2..=FEW_CHANNELS).contains(&side)).count();
        let channels = self.channels.map(|(_, count)| count);
        let flat_with_many_channels = self.sides[2] == 1 && channels > Some(FEW_CHANNELS);
        // An axis of more than 32 is likelier slices or cases than classes.
        let channel_rank = channels.unwrap_or(if self.cases > 1 { 33 } else { 32 });
        (thin_sides, flat_with_many_channels, channel_rank, self.cases == 1)
    }
}

fn assign(mut sides: &[u64], axes: Axes) -> Option<Roles> {
    let cases = if axes.stack { *sides.split_off_first()? } else { 1 };
    let channels = match axes.channels {
        Some(channels) => {
            let count = *if channels.last { sides.split_off_last() } else { sides.split_off_first() }?;
            Some(channels.kind.allows(count).then_some((channels, count))?)
        }
        None => None,
    };
    let sides = match *sides {
        [rows, columns] => [columns, rows, 1],
        [slices, rows, columns] => [columns, rows, slices],
        _ => return None,
    };
    Some(Roles { cases, channels, sides })
}

fn check_value_count(shape: &[u64]) -> Result<(), FormatError> {
    match limits::product(shape) {
        0 => Err(misfit(shape, None)),
        1..=limits::MAX_VALUES => Ok(()),
        _ => Err(FormatError::TooLarge(format!(
            "its shape, {}, is past the limit of {} values in a file. Save one file per case, or crop it",
            join(shape, " x "),
            limits::MAX_VALUES
        ))),
    }
}

fn ambiguous(shape: &[u64], mut options: impl Iterator<Item = Axes>) -> FormatError {
    match options.next() {
        Some(proposal) => FormatError::AmbiguousAxes { shape: shape.into(), proposal, alternatives: options.collect() },
        None => misfit(shape, None),
    }
}

fn misfit(shape: &[u64], axes: Option<Axes>) -> FormatError {
    let shape = join(shape, " x ");
    match axes {
        Some(axes) => {
            let cause = format!("an array of shape ({shape}) cannot be {}", axes.describe());
            FormatError::WrongAxes { cause, options: Vec::new() }
        }
        None => FormatError::Unsupported(format!(
            "an array of shape ({shape}) is no mask. Save a 2-D or 3-D array of labels"
        )),
    }
}
