//! Named structures on a grid: what is scored, whether it came from a file, an array or a network.

use super::geometry::Geometry;
use super::voxels::Voxels;

/// They may overlap.
pub type Structures = Vec<(String, Voxels)>;

#[derive(Clone, Debug, PartialEq)]
pub struct Segmentation {
    pub geometry: Geometry,
    pub structures: Structures,
    /// In a truth, the voxels that count on neither side.
    pub ignored: Voxels,
}

impl Segmentation {
    pub fn empty(geometry: Geometry) -> Self {
        Self { geometry, structures: Vec::new(), ignored: Voxels::default() }
    }

    pub fn get(&self, name: &str) -> Option<&Voxels> {
        self.structures.iter().find(|(other, _)| other == name).map(|(_, voxels)| voxels)
    }

    /// A structure of the same name grows by it.
    pub fn add(&mut self, name: String, voxels: Voxels) {
        match self.structures.iter_mut().find(|(other, _)| *other == name) {
            Some((_, earlier)) => *earlier = earlier.union(&voxels),
            None => self.structures.push((name, voxels)),
        }
    }

    pub fn remove_voxels(&mut self, voxels: &Voxels) {
        if !voxels.is_empty() {
            self.structures.iter_mut().for_each(|(_, own)| *own = own.without(voxels));
        }
    }
}
