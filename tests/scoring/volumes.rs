//! Small volumes in the formats that the tests dress them in.

pub type Size = [usize; 3];

/// How a volume is stored: a box of the world's lattice, with its axes in some order and direction.
#[derive(Clone, Copy, Debug)]
pub struct Storage {
    pub start: Size,
    /// Along the world's axes.
    pub size: Size,
    /// The world's axis for each stored one.
    pub order: [usize; 3],
    pub flips: [bool; 3],
}

pub const WORLD: Size = [20, 18, 16];
pub const SPACING_MM: [f32; 3] = [0.5, 1.5, 5.0];
const ORIGIN_MM: [f32; 3] = [-31.25, 12.5, 7.0];
pub const WHOLE: Storage = Storage { start: [0; 3], size: WORLD, order: [0, 1, 2], flips: [false; 3] };

/// A box from `start` with these sides.
pub fn is_in(at: Size, start: Size, sides: Size) -> bool {
    (0..3).all(|axis| (start[axis]..start[axis] + sides[axis]).contains(&at[axis]))
}

impl Storage {
    fn stored_size(&self) -> Size {
        self.order.map(|world| self.size[world])
    }

    fn world(&self, stored: Size) -> Size {
        let mut at = self.start;
        for (world, index) in self.order.into_iter().zip(stored) {
            at[world] += if self.flips[world] { self.size[world] - 1 - index } else { index };
        }
        at
    }

    /// The steps along the stored axes, and then the origin, in RAS.
    fn affine(&self) -> [[f32; 3]; 4] {
        let step = |own: usize| {
            std::array::from_fn(|world| {
                f32::from(world == own) * SPACING_MM[own] * if self.flips[own] { -1.0 } else { 1.0 }
            })
        };
        let [first, second, third] = self.order.map(step);
        [
            first,
            second,
            third,
            std::array::from_fn(|world| ORIGIN_MM[world] + self.world([0; 3])[world] as f32 * SPACING_MM[world]),
        ]
    }

    fn voxels(&self, value: impl Fn(Size) -> i16) -> Vec<u8> {
        let [width, height, depth] = self.stored_size();
        let stored = |at: usize| [at % width, at / width % height, at / width / height];
        (0..width * height * depth).flat_map(|at| value(self.world(stored(at))).to_le_bytes()).collect()
    }

    /// With `names`, it has a label table as TotalSegmentator writes it.
    pub fn nifti(&self, names: &[(&str, i16)], value: impl Fn(Size) -> i16) -> Vec<u8> {
        let labels: String =
            names.iter().map(|(name, key)| format!("<Label Key=\"{key}\"><![CDATA[{name}]]></Label>\n")).collect();
        let mut extension =
            format!("12345678<CaretExtension><LabelTable>\n{labels}</LabelTable></CaretExtension>").into_bytes();
        extension.resize(if names.is_empty() { 0 } else { extension.len().next_multiple_of(16) }, 0);
        let (mut bytes, [width, height, depth]) = (vec![0; 352], self.stored_size());
        let mut put = |at: usize, field: &[u8]| bytes[at..at + field.len()].copy_from_slice(field);
        put(0, &348_i32.to_le_bytes());
        put(40, [3, width, height, depth, 1, 1, 1, 1].map(|side| (side as i16).to_le_bytes()).as_flattened());
        put(70, &[4, 0, 16, 0]);
        put(80, self.order.map(|world| SPACING_MM[world].to_le_bytes()).as_flattened());
        put(108, &((352 + extension.len()) as f32).to_le_bytes());
        put(254, &[1, 0]);
        (0..3).for_each(|world| {
            put(280 + 16 * world, self.affine().map(|column| column[world].to_le_bytes()).as_flattened())
        });
        put(344, b"n+1\0");
        [bytes, extension, self.voxels(value)].concat()
    }

    /// With `names`, it is a 3D Slicer segmentation.
    pub fn nrrd(&self, names: &[(&str, i16)], value: impl Fn(Size) -> i16) -> Vec<u8> {
        let ([width, height, depth], [a, b, c, origin]) =
            (self.stored_size(), self.affine().map(|[x, y, z]| format!("({},{},{z})", -x, -y)));
        let mut header = format!(
            "NRRD0004\ntype: short\nendian: little\ndimension: 3\nsizes: {width} {height} {depth}\nspace: left-posterior-superior\n\
             space directions: {a} {b} {c}\nspace origin: {origin}\nencoding: raw\n"
        );
        for (n, (name, value)) in names.iter().enumerate() {
            header += &format!(
                "Segment{n}_ID:=S{n}\nSegment{n}_Name:={name}\nSegment{n}_Layer:=0\nSegment{n}_LabelValue:={value}\n"
            );
        }
        [(header + "\n").into_bytes(), self.voxels(value)].concat()
    }
}

/// Noise over the range of a CT scan.
pub fn scan([x, y, z]: Size) -> i16 {
    ((x * 7919 + y * 104_729 + z * 1_299_709 + x * y * z) % 2000) as i16 - 1000
}
