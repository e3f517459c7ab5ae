//! 3D Slicer's segmentations: NRRD files whose header names each segment, and gives its layer and its value there.

use std::collections::{BTreeMap, HashMap};

use super::Volume;
use super::text_header::TextHeader;
use crate::formats::array::layout::Layout;
use crate::formats::stream::Stream;
use crate::formats::{FormatError, MaskFile, NamedStructures, array, limits};
use crate::mask::{Mask, Segmentation, Voxels};
use crate::text::composed;

pub struct Segment {
    name: String,
    layer: usize,
    value: u16,
}

/// `None` unless every segment has a name, a layer and a value.
pub fn segments(header: &TextHeader) -> Option<Vec<Segment>> {
    let field = |number: usize, name: &str| header.free_text.get(&format!("Segment{number}_{name}"));
    let segment = |number: usize| {
        let name = composed(field(number, "Name").filter(|name| !name.is_empty())?);
        Some(Segment {
            name,
            layer: field(number, "Layer")?.parse().ok()?,
            value: field(number, "LabelValue")?.parse().ok()?,
        })
    };
    let numbers = (0..).take_while(|&number| field(number, "ID").is_some());
    numbers.map(segment).collect::<Option<Vec<_>>>().filter(|segments| !segments.is_empty())
}

/// Of one layer.
pub fn layout(volume: &Volume) -> Result<Layout, FormatError> {
    let sides = volume.grid().map(|axis| axis.length);
    if limits::product(&sides).saturating_mul(volume.extra) > limits::MAX_VALUES || volume.extra > limits::MAX_SIDE {
        return Err(FormatError::TooLarge(format!("its {} layers are past the limit. Crop it", volume.extra)));
    } else if volume.extra == 0 {
        return Err(FormatError::damaged("it has no layer"));
    }
    Layout::of_volume(sides, 1, false, None)
}

pub fn read(
    volume: &Volume,
    mut stream: Stream,
    layout: Layout,
    segments: &[Segment],
) -> Result<MaskFile, FormatError> {
    let layers = array::read_layers(&mut stream, volume.sample, layout.size, volume.extra, volume.extra_interleaved)?;
    stream.finish()?;
    let (size, spacing_mm, placement) = (layout.size, volume.spacing_mm(), volume.placement());
    let mut masks: Vec<Mask> =
        layers.into_iter().map(|runs| Mask { size, runs, spacing_mm, placement, ..Mask::default() }).collect();

    let mut by_value: HashMap<(usize, u32), Voxels> = HashMap::new();
    for (layer, mask) in masks.iter().enumerate() {
        for (range, value) in mask.spans().filter(|&(_, value)| value != 0.0) {
            by_value.entry((layer, value.to_bits())).or_default().push(range);
        }
    }
    // Segments of one name are one structure.
    let mut structures: BTreeMap<String, Voxels> = BTreeMap::new();
    for Segment { name, layer, value } in segments {
        let own = by_value.remove(&(*layer, f32::from(*value).to_bits())).unwrap_or_default();
        let known = structures.entry(name.clone()).or_default();
        *known = known.union(&own);
    }
    let are_layered = masks.len() > 1;
    masks.truncate(1);
    // A header that leaves values unnamed was copied from another file, and does not describe this one.
    if !by_value.is_empty() {
        return if are_layered {
            Err(FormatError::damaged("its header does not name every segment"))
        } else {
            Ok(masks.into())
        };
    }
    let segmentation = Segmentation { geometry: masks[0].geometry(), structures: structures.into_iter().collect() };
    Ok(MaskFile { named: Some(NamedStructures { segmentation, are_layered }), ..masks.into() })
}
