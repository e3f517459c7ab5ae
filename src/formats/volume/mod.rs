//! Medical volumes: a header that places a grid in space, and voxels with the first axis fastest.

mod label_table;
mod metaimage;
mod nifti;
mod nrrd;
mod slicer;
mod text_header;

use super::array::layout::Layout;
use super::array::sample::SampleType;
use super::stream::Stream;
use super::{Axes, FormatError, MaskFile, ReadSibling, array};
use crate::mask::{Mask, Placement};
use crate::text::composed;

#[derive(Clone, Copy)]
pub struct Request {
    pub axes: Option<Axes>,
    pub max_runs: usize,
}

pub fn read_masks(
    path: &str,
    bytes: &[u8],
    read_sibling: ReadSibling,
    request: Request,
) -> Result<MaskFile, FormatError> {
    let read_sibling = |name: &str| {
        read_sibling(&composed(name)).map_err(|cause| {
            FormatError::Unsupported(format!("its voxels are in {name} ({cause}). Give that file along with it"))
        })
    };
    if bytes.starts_with(b"NRRD") {
        nrrd::read(bytes, &read_sibling, request)
    } else if metaimage::recognises(bytes) {
        metaimage::read(bytes, &read_sibling, request).map(MaskFile::from)
    } else {
        nifti::read(path, bytes, &read_sibling, request)
    }
}

type ReadData<'a> = &'a dyn Fn(&str) -> Result<Vec<u8>, FormatError>;

type Vector = [f64; 3];

/// One of a grid's axes in space.
#[derive(Clone, Copy)]
struct GridAxis {
    length: u64,
    spacing_mm: Option<f64>,
    /// In RAS, of any length.
    direction: Option<Vector>,
}

struct Volume {
    /// Fastest first. Three at most.
    axes: Vec<GridAxis>,
    /// In RAS, if the file places the grid.
    origin_mm: Option<Vector>,
    /// The number of channels or time points.
    extra: u64,
    /// Whether they vary faster than space.
    extra_interleaved: bool,
    sample: SampleType,
}

impl Volume {
    fn layout(&self, Request { axes, max_runs }: Request) -> Result<Layout, FormatError> {
        let layout = Layout::of_volume(self.grid().map(|axis| axis.length), self.extra, self.extra_interleaved, axes)?;
        Ok(Layout { max_runs, ..layout })
    }

    /// The size of the voxels once inflated. Call it after [`Self::layout`] has checked the limits.
    fn data_bytes(&self) -> u64 {
        self.axes.iter().map(|axis| axis.length).product::<u64>() * self.extra * self.sample.width as u64
    }

    /// The last bytes of `bytes`, for headers that say the voxels end the file.
    fn tail<'a>(&self, bytes: &'a [u8]) -> Result<Stream<'a>, FormatError> {
        let start = (bytes.len() as u64).checked_sub(self.data_bytes()).ok_or_else(FormatError::cut_short)?;
        Ok(Stream::plain(&bytes[start as usize..]))
    }

    /// Columns, rows and slices. An axis of length 1 goes last, which moves no voxel.
    fn grid(&self) -> [GridAxis; 3] {
        let absent = GridAxis { length: 1, spacing_mm: None, direction: None };
        let mut grid = std::array::from_fn(|index| self.axes.get(index).copied().unwrap_or(absent));
        if let Some(flat) = grid.iter().rposition(|axis: &GridAxis| axis.length == 1) {
            grid[flat..].rotate_left(1);
        }
        grid
    }

    fn read(&self, mut stream: Stream, layout: Layout) -> Result<Vec<Mask>, FormatError> {
        let mut masks = array::read(&mut stream, self.sample, layout)?;
        stream.finish()?;
        let (spacing_mm, placement) = (self.spacing_mm(), self.placement());
        for mask in &mut masks {
            (mask.spacing_mm, mask.placement, mask.has_header) = (spacing_mm, placement, true);
        }
        Ok(masks)
    }

    fn spacing_mm(&self) -> Option<Vector> {
        let [columns, rows, slices] = self.grid().map(|axis| {
            let stated = axis.spacing_mm.map(f64::abs).filter(|spacing| spacing.is_normal());
            stated.or((axis.length == 1).then_some(1.0))
        });
        Some([columns?, rows?, slices?])
    }

    fn placement(&self) -> Option<Placement> {
        let grid = self.grid();
        let [columns, rows, slices] = grid.map(|axis| axis.direction.and_then(unit));
        let (columns, rows) = (columns?, rows?);
        let normal = unit(std::array::from_fn(|index| {
            let (next, last) = ((index + 1) % 3, (index + 2) % 3);
            columns[next] * rows[last] - columns[last] * rows[next]
        }))?;
        let slices = slices.or((grid[2].length == 1).then_some(normal))?;
        let origin_mm = self.origin_mm.filter(|origin| origin.iter().all(|value| value.is_finite()))?;
        Some(Placement { origin_mm, directions: [columns, rows, slices] })
    }
}

fn norm(vector: Vector) -> f64 {
    vector.iter().map(|value| value * value).sum::<f64>().sqrt()
}

fn unit(vector: Vector) -> Option<Vector> {
    let norm = norm(vector);
    norm.is_normal().then(|| vector.map(|value| value / norm + 0.0))
}

/// Two or three `values`, each times its factor.
fn scaled(values: &[f64], factors: Vector) -> Vector {
    std::array::from_fn(|index| values.get(index).map_or(0.0, |value| value * factors[index] + 0.0))
}

fn too_many_axes() -> FormatError {
    FormatError::Unsupported("it has more axes than space and one more. Save one volume per file".into())
}

pub fn mm_per_unit(unit: &str) -> Option<f64> {
    Some(match unit {
        "m" => 1e3,
        "cm" => 10.0,
        "mm" => 1.0,
        // ImageJ writes the micro sign as an escape.
        "um" | "µm" | "μm" | "\\u00B5m" | "micron" | "microns" => 1e-3,
        "nm" => 1e-6,
        _ => return None,
    })
}
