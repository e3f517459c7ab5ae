//! Numbers a mask's labels in the order they are met.

use std::collections::BTreeMap;

use super::Label;

/// As many as an 8-bit file has values.
const RECENT_VALUES: usize = 256;

/// A noisy mask has a run for nearly every voxel, so the numbers of recent stored values are kept at hand.
pub struct Numbering<ToLabel> {
    to_label: ToLabel,
    numbers: BTreeMap<Label, usize>,
    recent: [(f32, usize); RECENT_VALUES],
}

impl<ToLabel: Fn(f32) -> Label> Numbering<ToLabel> {
    pub fn new(to_label: ToLabel) -> Self {
        // NaN equals no value.
        Self { to_label, numbers: BTreeMap::new(), recent: [(f32::NAN, 0); RECENT_VALUES] }
    }

    /// The number of a stored value's label. A new label gets the count of those before it.
    #[inline]
    pub fn number(&mut self, value: f32) -> usize {
        let slot = &mut self.recent[value as i32 as usize % RECENT_VALUES];
        if slot.0 != value {
            let next = self.numbers.len();
            *slot = (value, *self.numbers.entry((self.to_label)(value)).or_insert(next));
        }
        slot.1
    }

    pub fn into_numbers(self) -> BTreeMap<Label, usize> {
        self.numbers
    }
}
