use ndarray::{Array, ArrayD, Axis, IxDyn, array, aview0};
use proptest::prelude::*;
use segfair::internal::formats::{Axes, FormatError, MaskOptions, read_array, read_image, write};
use segfair::internal::mask::Values;

use crate::{assert_refused, fixture, npy_with_header, read, read_with, support, values};

fn npy(array: &ArrayD<f32>, fortran: bool) -> Vec<u8> {
    let stored = if fortran { array.t() } else { array.view() };
    let data: Vec<u8> = stored.iter().flat_map(|value| value.to_le_bytes()).collect();
    npy_with_header("<f4", fortran, array.shape(), &data)
}

/// Arrays of a few values, in runs.
fn arrays(rank: std::ops::RangeInclusive<usize>, shortest: usize) -> impl Strategy<Value = ArrayD<f32>> {
    let runs = prop::collection::vec((-3i8..4, 1usize..12), 1..40);
    (prop::collection::vec(shortest..6, rank), runs).prop_map(|(shape, runs)| {
        let values = runs.iter().cycle().flat_map(|&(value, count)| std::iter::repeat_n(f32::from(value), count));
        Array::from_shape_vec(IxDyn(&shape), values.take(shape.iter().product()).collect()).unwrap()
    })
}

proptest! {
    #![proptest_config(support::seeded(300))]

    #[test]
    fn either_order_gives_the_same_values(array in arrays(2..=3, 1), fortran: bool) {
        let bytes = npy(&array, fortran);
        prop_assert_eq!(values(&bytes, "volume"), array.iter().copied().collect::<Vec<_>>());
        let runs = read(&bytes, "volume").unwrap().masks.remove(0).runs;
        prop_assert!(runs.windows(2).all(|pair| pair[0].value != pair[1].value && pair[0].end < pair[1].end));
        prop_assert_eq!(read_array::<f32>(&bytes).unwrap(), array);
    }

    #[test]
    fn a_stack_gives_a_mask_per_case(array in arrays(3..=4, 2), fortran: bool) {
        let masks = read(&npy(&array, fortran), "stack").unwrap().masks;
        prop_assert_eq!(masks.len(), array.shape()[0]);
        for (mask, case) in masks.iter().zip(array.outer_iter()) {
            prop_assert_eq!(mask.size[0] as usize, *case.shape().last().unwrap());
            prop_assert_eq!(mask.to_dense(|value| value), case.iter().copied().collect::<Vec<_>>());
        }
    }

    #[test]
    fn logits_give_the_largest_channel(array in arrays(4..=4, 2), fortran: bool, stack: bool, last: bool) {
        let logits = array * 2.0 - 1.0;
        prop_assume!(logits.iter().any(|&value| value != 1.0));
        let axis = Axis(if last { 3 } else { usize::from(stack) });
        let axes = |kind| format!("{}{kind}-{}", if stack { "stack+" } else { "" }, if last { "last" } else { "first" });
        let largest = logits.map_axis(axis, |lane| lane.iter().position(|a| lane.iter().all(|b| a >= b)).unwrap() as f32);
        prop_assert_eq!(values(&npy(&logits, fortran), &axes("classes")), largest.iter().copied().collect::<Vec<_>>());

        let bit = |(channel, &logit): (usize, &f32)| if logit > 0.0 { (1 << channel) as f32 } else { 0.0 };
        let bits = logits.map_axis(axis, |lane| lane.iter().enumerate().map(bit).sum::<f32>());
        prop_assert_eq!(values(&npy(&logits, fortran), &axes("structure-logits")), bits.iter().copied().collect::<Vec<_>>());
    }
}

#[test]
fn an_extra_axis_is_asked_about_with_the_likeliest_reading() {
    for (shape, expected) in [
        (&[128, 256, 256][..], "volume"),
        (&[17, 512, 512], "volume"),
        (&[3, 664, 798], "classes-first"),
        (&[1, 664, 798, 2], "classes-last"),
        (&[14, 96, 96, 96], "classes-first"),
        (&[100, 3, 256, 256], "stack+classes-first"),
        (&[100, 256, 256, 3], "stack+classes-last"),
    ] {
        let Err(FormatError::AmbiguousAxes { proposal, alternatives, .. }) =
            read(&npy_with_header("<f4", false, shape, &[]), "")
        else {
            panic!("{shape:?} is ambiguous")
        };
        assert_eq!(proposal.to_string(), expected, "{shape:?}");
        assert!(!alternatives.is_empty() && !alternatives.contains(&proposal));
    }
}

#[test]
fn axes_survive_text_and_json() {
    for axes in Axes::all() {
        assert_eq!(axes.to_string().parse(), Ok(axes));
        assert_eq!(serde_json::from_str::<Axes>(&format!("\"{axes}\"")).unwrap(), axes);
    }
    assert_refused("sideways".parse::<Axes>(), "classes-first");
}

#[test]
fn overlapping_channels_are_not_taken_for_classes() {
    let disc_and_cup = write::npy(array![[[0.1f32, 0.9], [0.9, 0.2]], [[0.0, 0.1], [0.8, 0.0]]].view());
    let Err(FormatError::WrongAxes { options, .. }) = read(&disc_and_cup, "classes-first") else {
        panic!("it was read")
    };
    assert_eq!(options, ["structures-first".parse().unwrap()]);
    assert_eq!(values(&disc_and_cup, "structures-first"), [0.0, 1.0, 3.0, 0.0]);

    let no_background = write::npy(array![[[0u8, 1], [0, 0]], [[0, 0], [0, 0]]].view());
    assert_refused(read(&no_background, "classes-first"), "no background");
    let one_hot = write::npy(array![[[1u8, 0], [1, 1]], [[0, 1], [0, 0]]].view());
    assert_eq!(values(&one_hot, "classes-first"), [0.0, 1.0, 0.0, 0.0]);
}

#[test]
fn colour_channels_give_one_label_per_colour() {
    let bytes = write::npy(array![[[255u8, 0, 0], [0, 0, 255]], [[9, 9, 9], [9, 9, 9]]].view());
    assert_eq!(read(&bytes, "rgb-last").unwrap().masks[0].values, Values::Colours);
    assert_eq!(values(&bytes, "rgb-last"), [0xFF0000, 0xFF, 0x090909, 0x090909].map(|colour| colour as f32));
}

#[test]
fn values_that_are_no_labels_are_refused() {
    assert_refused(read(&write::npy(array![[0.0, f32::NAN]].view()), ""), "NaN");
    assert_refused(read(&write::npy(array![[0.0, f64::INFINITY]].view()), ""), "inf");
    assert_refused(read(&write::npy(array![[0, 16_777_217]].view()), ""), "labels end at 16777216");
    assert_refused(read(&npy_with_header("|O", false, &[2, 2], b"pickle"), ""), "never unpickled");
    assert_refused(read(&write::npy(array![1u8, 2].view()), ""), "is no mask");
    assert_refused(read(&fixture("i8.npy").repeat(2), ""), "more data");
}

#[test]
fn an_npz_of_several_arrays_asks_for_the_key() {
    let npz =
        write::npz([("image", write::npy(array![[9u8, 9]].view())), ("pred", write::npy(array![[0u8, 1]].view()))]);
    assert_eq!(read(&npz, ""), Err(FormatError::AmbiguousKey { keys: vec!["image".into(), "pred".into()] }));
    let with_key = |key: &str| read_with(&npz, &MaskOptions { key: Some(key.into()), axes: None });
    assert_eq!(with_key("pred").unwrap().masks[0].to_dense(|value| value), [0.0, 1.0]);
    assert_eq!(
        with_key("mask").unwrap_err(),
        FormatError::WrongKey { key: "mask".into(), keys: vec!["image".into(), "pred".into()] }
    );
}

#[test]
fn both_fairseg_releases_give_words_and_years() {
    let attributes = |name| {
        let pairs = read(&fixture(name), "").unwrap().attributes;
        pairs.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(" ")
    };
    let rest = "language=Spanish maritalstatus=unknown";
    assert_eq!(attributes("fairseg.npz"), format!("race=White gender=Female ethnicity=Hispanic {rest} age=61.5"));
    assert_eq!(
        attributes("fairseg-older.npz"),
        format!("race=Asian gender=Female ethnicity=Non-Hispanic {rest} age=60")
    );
    assert_eq!(attributes("one.npz"), "");

    let image = read_image("eye.npz", &fixture("fairseg.npz")).unwrap();
    let expected: Vec<u8> = values(&fixture("fairseg.npz"), "").iter().map(|label| (-100.0 * label) as u8).collect();
    assert_eq!((image.width, image.height, image.channels, image.pixels), (9, 7, 1, expected));
}

#[test]
fn only_the_needed_arrays_of_an_npz_are_inflated() {
    let mask = write::npy(array![[0i8, -2]].view());
    let npz = write::npz([
        ("slo_fundus", b"not an array".to_vec()),
        ("disc_cup_mask", mask),
        ("race", write::npy(aview0(&1i64))),
    ]);
    assert_eq!(read(&npz, "").unwrap().attributes, [("race".into(), "Black".into())]);
}

#[test]
fn written_arrays_have_numpys_bytes() {
    let original = fixture("i64.npy");
    let written = write::npy(read_array::<f64>(&original).unwrap().mapv(|value| value as i64).view());
    let without_spacing = |bytes: &[u8]| String::from_utf8_lossy(&bytes[..128]).replace([' ', ','], "");
    assert_eq!(without_spacing(&written), without_spacing(&original));
    assert_eq!(written[128..], original[128..]);
}
