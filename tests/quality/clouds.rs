use proptest::prelude::*;
use segfair::internal::quality::chamfer::{self, SortedCloud};
use segfair::internal::quality::{Comparison, FeatureOrigin, QualityOptions, SampleSet, SampleValues};

fn brute_force(a: &[[f32; 3]], b: &[[f32; 3]]) -> f64 {
    let squared = |p: &[f32; 3], q: &[f32; 3]| (0..3).map(|i| (p[i] as f64 - q[i] as f64).powi(2)).sum::<f64>();
    let directed = |from: &[[f32; 3]], to: &[[f32; 3]]| {
        from.iter().map(|p| to.iter().map(|q| squared(p, q)).fold(f64::MAX, f64::min)).sum::<f64>() / from.len() as f64
    };
    directed(a, b) + directed(b, a)
}

#[test]
fn chamfer_adds_the_two_mean_squared_distances() {
    let a = SortedCloud::new(&[[0.0, 0.0, 0.0], [2.0, 0.0, 0.0]]);
    let b = SortedCloud::new(&[[0.0, 1.0, 0.0]]);
    assert_eq!(chamfer::distance(&a, &b), (1.0 + 5.0) / 2.0 + 1.0);
    assert_eq!(chamfer::distance(&a, &a), 0.0);
}

#[test]
fn one_nna_is_one_for_separate_sets_zero_for_a_copy_and_half_for_ties() {
    let accuracy = |places: [f32; 4]| {
        let set = |places: &[f32]| {
            let mut set = SampleSet::default();
            for &x in places {
                set.push(&FeatureOrigin::Clouds, x.to_string(), SampleValues::Single(vec![x, 0.0, 0.0])).unwrap();
            }
            set.into()
        };
        let comparison =
            Comparison::new([set(&places[..2]), set(&places[2..])], QualityOptions::default(), &mut |_, _, _| {});
        comparison.unwrap().summary().scores.one_nna.unwrap()
    };
    assert_eq!(accuracy([0.0, 1.0, 10.0, 11.0]), 1.0);
    assert_eq!(accuracy([0.0, 1.0, 0.0, 1.0]), 0.0);
    assert_eq!(accuracy([3.0; 4]), 0.5);
}

proptest! {
    #![proptest_config(crate::support::seeded(60))]

    #[test]
    fn chamfer_matches_brute_force(
        a in prop::collection::vec([-50f32..50.0, -50f32..50.0, -1f32..1.0], 1..600),
        b in prop::collection::vec([0f32..90.0, -5f32..5.0, -9f32..9.0], 1..600),
    ) {
        let distance = chamfer::distance(&SortedCloud::new(&a), &SortedCloud::new(&b));
        prop_assert!((distance / brute_force(&a, &b) - 1.0).abs() < 1e-6);
    }
}
