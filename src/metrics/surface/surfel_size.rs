//! How much surface passes a voxel corner, by marching cubes (marching squares in an image).

use std::sync::LazyLock;

type Vector = [f64; 3];

/// A cube edge, from a corner inside to a corner outside. Corner `dx + 2 dy + 4 dz` is at (dx, dy, dz).
type Edge = (u8, u8);

/// For each code, its triangles' normals in a unit cube, as long as the triangles are large.
static NORMALS: LazyLock<[Vec<Vector>; 256]> = LazyLock::new(|| {
    std::array::from_fn(|code| {
        // The surface wraps the fewer corners, which settles the faces that could be cut either way.
        let inside = if code.count_ones() > 4 { !(code as u8) } else { code as u8 };
        polygons(inside).iter().flat_map(|polygon| largest_triangulation(polygon)).collect()
    })
});

/// The area, or in an image the length, for each of [`super::bitmap::Bitmap::surfels`]' codes.
pub fn surfel_sizes([x, y, z]: [f64; 3], is_volume: bool) -> [f64; 256] {
    if is_volume {
        let area = |normal: &Vector| length([normal[0] * y * z, normal[1] * x * z, normal[2] * x * y]);
        return std::array::from_fn(|code| NORMALS[code].iter().map(area).sum());
    }
    let corner_cut = x.hypot(z) / 2.0;
    std::array::from_fn(|code| match (code & 3, code >> 4 & 3) {
        (0, 0) | (3, 3) => 0.0,
        (0, 3) | (3, 0) => x,
        (1, 1) | (2, 2) => z,
        (1, 2) | (2, 1) => 2.0 * corner_cut,
        _ => corner_cut,
    })
}

/// The closed paths through the midpoints of the edges that leave the corners in `inside`.
fn polygons(inside: u8) -> Vec<Vec<Vector>> {
    let is_inside = |corner: u8| inside >> corner & 1 == 1;
    let axes = [1, 2, 4];
    let mut unvisited: Vec<Edge> = (0..8)
        .flat_map(|corner| axes.map(|axis| (corner, corner ^ axis)))
        .filter(|&(from, to)| is_inside(from) && !is_inside(to))
        .collect();
    let next_on_face = |(from, to): Edge, axis: u8| match (is_inside(from ^ axis), is_inside(to ^ axis)) {
        (false, _) => (from, from ^ axis),
        (true, false) => (from ^ axis, to ^ axis),
        (true, true) => (to ^ axis, to),
    };
    let mut polygons = Vec::new();
    while let Some(mut edge) = unvisited.pop() {
        let mut polygon = vec![midpoint(edge)];
        while let Some(index) = unvisited
            .iter()
            .position(|&next| axes.iter().any(|&axis| axis != edge.0 ^ edge.1 && next_on_face(edge, axis) == next))
        {
            edge = unvisited.swap_remove(index);
            polygon.push(midpoint(edge));
        }
        polygons.push(polygon);
    }
    polygons
}

fn midpoint((from, to): Edge) -> Vector {
    std::array::from_fn(|axis| f64::from((from >> axis & 1) + (to >> axis & 1)) / 2.0)
}

/// A bent polygon's area depends on how it is cut up. The largest is the one that DeepMind's surface-distance uses.
fn largest_triangulation(polygon: &[Vector]) -> Vec<Vector> {
    let area = |normals: &Vec<Vector>| normals.iter().copied().map(length).sum::<f64>();
    let last = polygon.len() - 1;
    (1..last)
        .map(|apex| {
            let own = vec![normal(polygon[0], polygon[apex], polygon[last])];
            [own, largest_triangulation(&polygon[..=apex]), largest_triangulation(&polygon[apex..])].concat()
        })
        .max_by(|a, b| area(a).total_cmp(&area(b)))
        .unwrap_or_default()
}

fn normal(a: Vector, b: Vector, c: Vector) -> Vector {
    std::array::from_fn(|axis| {
        let (i, j) = ((axis + 1) % 3, (axis + 2) % 3);
        ((b[i] - a[i]) * (c[j] - a[j]) - (b[j] - a[j]) * (c[i] - a[i])) / 2.0
    })
}

fn length([x, y, z]: Vector) -> f64 {
    (x * x + y * y + z * z).sqrt()
}
