//! Named structures on a grid: what is scored, whether it came from a file, an array or a network.

use super::geometry::Geometry;
use super::voxels::Voxels;

/// They may overlap.
pub type Structures = Vec<(String, Voxels)>;

#[derive(Clone, Debug, PartialEq)]
pub struct Segmentation {
    pub geometry: Geometry,
    pub structures: Structures,
}

impl Segmentation {
    pub fn empty(geometry: Geometry) -> Self {
        Self { geometry, structures: Vec::new() }
    }

    pub fn get(&self, name: &str) -> Option<&Voxels> {
        self.structures.iter().find(|(other, _)| other == name).map(|(_, voxels)| voxels)
    }
}
