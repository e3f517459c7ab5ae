//! 3D Slicer's segmentations: NRRD files whose header names each segment, and gives its layer and its value there.

use super::Volume;
use super::text_header::TextHeader;
use crate::formats::array::layout::Layout;
use crate::formats::stream::Stream;
use crate::formats::{FormatError, MaskFile, NamedStructures, NamedValue, array, limits};
use crate::mask::Mask;
use crate::text::composed;

/// `None` unless every segment has a name, a layer and a value.
pub fn segments(header: &TextHeader) -> Option<Vec<NamedValue>> {
    let field = |number: usize, name: &str| header.free_text.get(&format!("Segment{number}_{name}"));
    let segment = |number: usize| {
        let name = composed(field(number, "Name").filter(|name| !name.is_empty())?);
        Some(NamedValue {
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
    segments: &[NamedValue],
) -> Result<MaskFile, FormatError> {
    let layers = array::read_layers(&mut stream, volume.sample, layout.size, volume.extra, volume.extra_interleaved)?;
    stream.finish()?;
    let (size, spacing_mm, placement) = (layout.size, volume.spacing_mm(), volume.placement());
    let mut masks: Vec<Mask> = layers
        .into_iter()
        .map(|runs| Mask { size, runs, spacing_mm, placement, has_header: true, ..Mask::default() })
        .collect();

    let named = NamedStructures::new(&masks, segments.to_vec());
    if named.is_none() && masks.len() > 1 {
        return Err(FormatError::damaged("its header does not name every segment"));
    }
    masks.truncate(1);
    Ok(MaskFile { named, ..masks.into() })
}
