use segfair::internal::formats::write;
use segfair::internal::intake::Choices;
use segfair::internal::mask::Resize;
use segfair::internal::metrics::Unit;

use crate::scenario::*;

const SIZE: [usize; 3] = [6, 5, 4];
const SPACING_MM: [f32; 3] = [0.5, 1.5, 5.0];

/// A NIfTI-1 file of bytes. `axes[i]` is the step in millimetres along its axis `i`.
fn nifti(size: [usize; 3], axes: [[f32; 3]; 3], origin_mm: [f32; 3], label: impl Fn([usize; 3]) -> u8) -> Vec<u8> {
    let mut bytes = vec![0; 352];
    let mut put = |at: usize, field: &[u8]| bytes[at..at + field.len()].copy_from_slice(field);
    put(0, &348_i32.to_le_bytes());
    put(40, [3, size[0], size[1], size[2], 1, 1, 1, 1].map(|side| (side as i16).to_le_bytes()).as_flattened());
    put(70, &[2, 0, 8, 0]);
    put(80, axes.map(|step| step.iter().map(|mm| mm * mm).sum::<f32>().sqrt().to_le_bytes()).as_flattened());
    put(108, &352_f32.to_le_bytes());
    put(123, &[2]);
    put(254, &[1, 0]);
    for world in 0..3 {
        put(
            280 + 16 * world,
            [axes[0][world], axes[1][world], axes[2][world], origin_mm[world]].map(f32::to_le_bytes).as_flattened(),
        );
    }
    put(344, b"n+1\0");
    bytes.extend(
        (0..size.iter().product())
            .map(|at: usize| label([at % size[0], at / size[0] % size[1], at / size[0] / size[1]])),
    );
    bytes
}

fn step(axis: usize, sign: f32) -> [f32; 3] {
    std::array::from_fn(|world| if world == axis { sign * SPACING_MM[axis] } else { 0.0 })
}

fn upright(origin_mm: [f32; 3], label: impl Fn([usize; 3]) -> u8) -> (&'static str, Vec<u8>) {
    ("nii", nifti(SIZE, [0, 1, 2].map(|axis| step(axis, 1.0)), origin_mm, label))
}

/// Unlike itself under any flip or exchange of axes.
fn lopsided([x, y, z]: [usize; 3]) -> u8 {
    u8::from((x * x + 3 * y + 7 * z * z + x * y) % 5 < 2)
}

#[test]
fn spacing_lies_on_the_right_axes() {
    for (axis, expected_mm) in SPACING_MM.into_iter().enumerate() {
        let moved: [usize; 3] = std::array::from_fn(|other| 1 + usize::from(other == axis));
        let (truth, pred) =
            (upright([0.0; 3], |at| u8::from(at == [1; 3])), upright([0.0; 3], |at| u8::from(at == moved)));
        let study = Scenario::pair(&format!("spacing-{axis}"), truth, pred).scored("");
        assert_eq!((study.unit, study.scores.get(0).measures().hd), (Some(Unit::Mm), Some(expected_mm.into())));
    }
}

#[test]
fn every_flip_and_order_of_axes_is_the_same_volume() {
    let orders = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
    let files = orders.into_iter().flat_map(|order| (0..8).map(move |flips| (order, flips))).zip(0..).flat_map(
        |((order, flips), case)| {
            let is_flipped = |world: usize| flips >> world & 1 == 1;
            let origin_mm =
                std::array::from_fn(
                    |world| if is_flipped(world) { (SIZE[world] - 1) as f32 * SPACING_MM[world] } else { 0.0 },
                );
            let axes = order.map(|world| step(world, if is_flipped(world) { -1.0 } else { 1.0 }));
            let pred = nifti(order.map(|world| SIZE[world]), axes, origin_mm, |stored| {
                let mut at = [0; 3];
                order.iter().zip(stored).for_each(|(&world, index)| {
                    at[world] = if is_flipped(world) { SIZE[world] - 1 - index } else { index }
                });
                lopsided(at)
            });
            [(format!("truth/v{case}.nii"), upright([0.0; 3], lopsided).1), (format!("pred/v{case}.nii"), pred)]
        },
    );
    assert_eq!(dice_values(&Scenario::new("orientations", files).scored("")), [1.0; 48]);
}

#[test]
fn origins_may_differ_by_rounding_but_not_by_half_a_voxel() {
    let with_origin = |name: &str, x_mm: f64| {
        Scenario::pair(
            name,
            upright([-341.664_61_f64 as f32, 0.0, 0.0], lopsided),
            upright([x_mm as f32, 0.0, 0.0], lopsided),
        )
    };
    assert_eq!(dice_values(&with_origin("origin-rounded", -341.664_64).scored("")), [1.0]);
    for x_mm in [-341.914_61, -341.414_61] {
        let scenario = with_origin("origin-moved", x_mm);
        assert!(scenario.plan().obstacles[0].cause.contains("0.50 voxels"));
        assert!(scenario.refusal("").contains("pred/a1.nii: it lies 0.50 voxels"));
        assert_eq!(dice_values(&scenario.on_command_line("--ignore-geometry")), [1.0]);
    }
}

#[test]
fn an_array_saved_from_nibabel_matches_its_volume() {
    let x_first = |size: [usize; 3]| {
        npy(
            &size,
            (0..size.iter().product())
                .map(|at: usize| lopsided([at / size[2] / size[1], at / size[2] % size[1], at % size[2]]) * 7)
                .collect(),
        )
    };
    let volume = |size| ("nii", nifti(size, [0, 1, 2].map(|axis| step(axis, 1.0)), [0.0; 3], |at| lopsided(at) * 7));
    let study = Scenario::pair("nibabel-array", volume([9, 8, 7]), ("npy", x_first([9, 8, 7])))
        .on_command_line("--axes volume");
    assert_eq!((dice_values(&study), study.unit), (vec![1.0], Some(Unit::Mm)));
    let cube = Scenario::pair("nibabel-cube", volume([8; 3]), ("npy", x_first([8; 3])));
    assert!(cube.refusal("--axes volume").contains("--transpose"));
    assert_eq!(dice_values(&cube.on_command_line("--axes volume --transpose true")), [1.0]);
}

#[test]
fn detached_voxels_are_found_beside_their_header() {
    let header = format!(
        "ObjectType = Image\nNDims = 2\nDimSize = {WIDTH} {HEIGHT}\nElementType = MET_UCHAR\nElementDataFile = a1.raw\n"
    );
    let files =
        [("truth/a1.mhd", header.into_bytes()), ("truth/a1.raw", eye(0)), ("pred/a1.nrrd", fixture("labels.nrrd"))];
    let scenario = Scenario::new("detached", files);
    assert_eq!(dice_values(&scenario.scored("--labels optic")), [1.0; 3]);
    assert_eq!(dice_values(&scenario.on_command_line("--truth truth/a1.mhd --pred pred/a1.nrrd")), [1.0; 2]);
}

#[test]
fn a_smaller_prediction_is_enlarged_or_the_truth_cropped_only_when_asked() {
    let small = [0, 1, 0, 1, 1, 0];
    // Pillow's nearest-neighbour enlargement of `small` from 3 x 2 to 8 x 5.
    let enlarged = [[0, 0, 0, 1, 1, 0, 0, 0].repeat(2), [1, 1, 1, 1, 1, 0, 0, 0].repeat(3)].concat();
    let scenario =
        Scenario::pair("enlarge", ("png", write::grey_png(8, 5, &enlarged)), ("png", write::grey_png(3, 2, &small)));
    assert!(scenario.refusal("").contains("3 × 2 and the truth's is 8 × 5"));
    assert_eq!(dice_values(&scenario.scored_after_asking("--resize nearest")), [1.0]);

    // FairSeg's crop starts at 8 // 2 - 3 // 2 = 3 and 5 // 2 - 2 // 2 = 1.
    let mut framed = [1; 40];
    framed[11..14].copy_from_slice(&small[..3]);
    framed[19..22].copy_from_slice(&small[3..]);
    let scenario =
        Scenario::pair("crop", ("png", write::grey_png(8, 5, &framed)), ("png", write::grey_png(3, 2, &small)));
    assert_eq!(dice_values(&scenario.on_command_line("--resize crop")), [1.0]);
    assert_eq!(
        dice_values(&scenario.with_choices(&Choices { resize: Some(Resize::Crop), ..Choices::default() })),
        [1.0]
    );
}

#[test]
fn a_given_spacing_turns_pixels_into_millimetres() {
    let scenario = Scenario::pair("given-spacing", ("png", disc(0)), ("png", disc(3)));
    let study = scenario.on_command_line("--spacing 0.25,1");
    assert_eq!((study.unit, study.scores.get(0).measures().hd), (Some(Unit::Mm), Some(0.75)));
    assert!(scenario.refusal("--spacing 0,1").contains("above 0"));
}
