//! Structures whose names stand in the file itself.

use std::collections::{BTreeMap, HashMap};

use crate::mask::{Mask, Segmentation, Voxels};

/// One entry of a header's list.
#[derive(Clone, Debug, PartialEq)]
pub struct NamedValue {
    pub name: String,
    pub layer: usize,
    pub value: u16,
}

#[derive(Clone, Debug, PartialEq)]
pub struct NamedStructures {
    /// In the header's order.
    pub segmentation: Segmentation,
    pub values: Vec<NamedValue>,
    /// They lie in several layers, so no one number tells them apart, and the file's mask is only the first layer.
    pub are_layered: bool,
}

impl NamedStructures {
    /// `None` if the list leaves a value unnamed. It was then copied from another file, and does not describe this one.
    pub(super) fn new(layers: &[Mask], values: Vec<NamedValue>) -> Option<Self> {
        let mut by_value: HashMap<(usize, u32), Voxels> = HashMap::new();
        for (layer, mask) in layers.iter().enumerate() {
            for (range, value) in mask.spans().filter(|&(_, value)| value != 0.0) {
                by_value.entry((layer, value.to_bits())).or_default().push(range);
            }
        }
        let mut segmentation = Segmentation::empty(layers.first()?.geometry());
        // Entries of one name are one structure.
        let mut index_of = BTreeMap::new();
        for NamedValue { name, layer, value } in &values {
            let own = by_value.remove(&(*layer, f32::from(*value).to_bits())).unwrap_or_default();
            let structures = &mut segmentation.structures;
            let index = *index_of.entry(name).or_insert(structures.len());
            match structures.get_mut(index) {
                Some((_, earlier)) => *earlier = earlier.union(&own),
                None => structures.push((name.clone(), own)),
            }
        }
        by_value.is_empty().then_some(Self { segmentation, values, are_layered: layers.len() > 1 })
    }
}
