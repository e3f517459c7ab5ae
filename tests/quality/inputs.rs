use ndarray::{Array2, Array3, Axis, array};
use segfair::internal::files::{self, GivenFile};
use segfair::internal::formats::write;
use segfair::internal::intake::SideChoice;
use segfair::internal::quality::intake::saved::Packed;
use segfair::internal::quality::intake::{Extractor, SetPlan, read_set};
use segfair::internal::quality::{Comparison, FeatureOrigin, QualityError, QualityOptions, SampleSet};

use crate::features::picture;
use crate::{assert_close, compare, uniform};

pub fn read(files: &[(&str, &[u8])], extractor: &Extractor) -> Result<SampleSet, QualityError> {
    let given = (0..).zip(files).map(|(handle, (path, bytes))| GivenFile {
        handle,
        path: path.to_string(),
        size_bytes: Some(bytes.len() as u64),
    });
    let store: Vec<Vec<u8>> = files.iter().map(|(_, bytes)| bytes.to_vec()).collect();
    read_set(
        &SetPlan::new("set", files::list(&given.collect::<Vec<_>>(), &store), SideChoice::default())?,
        extractor,
        &store,
        &mut |_, _| {},
    )
}

pub fn read_one(path: &str, bytes: impl AsRef<[u8]>) -> Result<SampleSet, QualityError> {
    read(&[(path, bytes.as_ref())], &Extractor::Pixels)
}

fn rows(set: &SampleSet) -> Vec<Vec<f64>> {
    set.samples().iter().map(|sample| sample.to_vec()).collect()
}

fn comparison(real: SampleSet, generated: SampleSet) -> Result<Comparison, QualityError> {
    Comparison::new([real.into(), generated.into()], QualityOptions::default(), &mut |_, _, _| {})
}

#[test]
fn a_matrix_reads_the_same_however_it_was_saved() {
    let texts = [
        "0.5,2,-3.25\n4.5,5,6.5\n",
        "5.0e-01 2.0e+00 -3.25e+00\n4.5e+00 5.0e+00 6.5e+00\n",
        "# a b c\n0.5\t2\t-3.25\r\n\r\n4.5\t5\t6.5",
        "0,1,2\n0.5,2,-3.25\n4.5,5,6.5\n",
        ",0,1,2\n0,0.5,2,-3.25\n1,4.5,5,6.5\n",
        "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",0.5,2,-3.25\n\"2\",4.5,5,6.5\n",
        "\u{feff}id;a;b;c\n7;0,5;2;-3,25\n8;4,5;5;6,5\n",
        "file,0,1,2\na.png,0.5,2,-3.25\nb.png,4.5,5,6.5\n",
        "a.png,0.5,2,-3.25,\nb.png,4.5,5,6.5,\n",
        "Features of the test set\n\nid,a,b,c\nx,0.5,2,-3.25\ny,4.5,5,6.5\nTotal,5,7,3.25\n",
        "Features of the test set\n0.5,2,-3.25\n4.5,5,6.5\n",
        "id,a,b,c\n,mm,mm,mm\nx,0.5,2,-3.25\nid,a,b,c\ny,4.5,5,6.5\n",
    ];
    let expected = [[0.5, 2.0, -3.25], [4.5, 5.0, 6.5]];
    for text in texts {
        assert_eq!(rows(&read_one("f.csv", text).unwrap()), expected, "{text}");
    }
    assert_eq!(read_one("f.csv", texts[7]).unwrap().names(), ["a.png", "b.png"]);
    assert_eq!(rows(&read_one("f.csv", "0\n2\n").unwrap()), [[0.0], [2.0]]);
    assert_eq!(rows(&read_one("f.csv", "0,1\n1,0\n").unwrap()), [[0.0, 1.0], [1.0, 0.0]]);
    assert_eq!(rows(&read_one("f.csv", "3,1\n3,1\n2,2\n").unwrap()), [[3.0, 1.0], [3.0, 1.0], [2.0, 2.0]]);

    let matrix = Array2::from(expected.to_vec());
    let pooled = matrix.mapv(|value| value as f32).insert_axis(Axis(2)).insert_axis(Axis(3));
    for bytes in [write::npy(matrix.view()), write::npy(pooled.view())] {
        assert_eq!(rows(&read_one("f.npy", &bytes).unwrap()), expected);
        assert_eq!(rows(&read_one("f.npz", write::npz([("arr_0", bytes)])).unwrap()), expected);
    }
    let [first, second] = [0, 1].map(|row| write::npy(matrix.row(row)));
    assert_eq!(rows(&read(&[("b.npy", &second), ("a.npy", &first)], &Extractor::Pixels).unwrap()), expected);
}

#[test]
fn a_faulty_matrix_names_its_row() {
    let message = |text: &str| read_one("f.csv", text).unwrap_err().to_string();
    assert!(message("1,2,3\n4,nan,6\n").starts_with("f.csv, row 2: value 2 is NaN"));
    assert!(message("1,NA,3\n4,5,6\n").starts_with("f.csv, row 1: column 2 holds \"NA\""));
    assert!(message("1,NA\n4,5\n7,8\n").starts_with("f.csv, row 1: column 2 holds \"NA\""));
    assert!(message("1,2,3\n4,5\n").starts_with("f.csv, row 2: column 3 holds \"\""));
    assert!(message("1\n4,5,6\n7,8,9\n").starts_with("f.csv, row 1: column 2 holds \"\""));
    assert!(message("nan,2\nnan,5\n").contains("NaN"));
    assert!(message("a,b\nc,d\n").contains("no column of numbers"));
    assert!(read_one("notes.pdf", "").unwrap_err().to_string().starts_with("set: there are no images"));
}

#[test]
fn an_unreadable_image_is_listed_and_a_stack_reads_as_its_images() {
    let levels = Array3::from_shape_fn((2, 20, 30), |(image, y, x)| (image * 50 + x * y) as u8);
    let [a, b] = [0, 1].map(|image| write::grey_png(30, 20, levels.index_axis(Axis(0), image).as_slice().unwrap()));
    let files: [(&str, &[u8]); 4] = [("a.png", &a), ("b.png", &b), ("cut.png", &a[..60]), (".DS_Store", b"")];
    let set = read(&files, &Extractor::Pixels).unwrap();
    assert_eq!((set.names().len(), set.left_out[0].path.as_str()), (2, "cut.png"));
    assert_eq!(rows(&read_one("stack.npy", write::npy(levels.view())).unwrap()), rows(&set));
    assert_eq!(read_one("kept.zip", Packed::new(&set).zip()).unwrap(), set);
}

#[test]
fn grey_images_among_colour_ones_count_in_each_plane() {
    let pngs = |colour: u32| {
        let grey =
            |seed| write::grey_png(9, 9, uniform(seed, (9, 9)).mapv(|v| (v * 250.0 + 128.0) as u8).as_slice().unwrap());
        let last = if colour > 0 { write::png(&picture(colour, 40)) } else { grey(3) };
        read(
            &[("a.png", &grey(colour.into())), ("b.png", &grey(u64::from(colour) + 1)), ("c.png", &last)],
            &Extractor::Pixels,
        )
        .unwrap()
    };
    let (real, generated) = (pngs(0), pngs(50));
    let planes = |set: &SampleSet| Array2::from_shape_fn((3, 12288), |(row, at)| rows_at(set, row, at));
    fn rows_at(set: &SampleSet, row: usize, at: usize) -> f64 {
        let segfair::internal::quality::SampleValues::Single(values) = &set.samples()[row] else { panic!() };
        values[at % values.len()].into()
    }
    let expected = compare(&planes(&real), &planes(&generated)).summary().scores;
    assert_eq!(comparison(real, generated).unwrap().summary().scores, expected);
}

#[test]
fn clouds_compare_by_chamfer_distance_and_only_with_clouds() {
    let real = read(&[("a.xyz", b"0 0 0\n2 0 0\n"), ("b.xyz", b"50 0 0\n")], &Extractor::Pixels).unwrap();
    let stack = array![[[0.0, 1.0, 0.0], [0.0, 1.0, 0.0]], [[50.0, 0.0, 3.0], [50.0, 0.0, 3.0]]];
    let generated = read_one("clouds.npy", write::npy::<f64, _>(stack.view())).unwrap();
    assert_eq!(read_one("kept.zip", Packed::new(&real).zip()).unwrap(), real);
    let summary = comparison(real.clone(), generated).unwrap().summary().clone();
    assert_close(summary.scores.mmd, (4.0 + 18.0) / 2.0, 1e-12);
    assert_eq!((summary.distance.as_str(), summary.scores.fid), ("Chamfer", None));
    let message = comparison(real, read_one("f.csv", "1,2,3\n4,5,6").unwrap()).err().unwrap().to_string();
    assert!(message.starts_with("the features differ in kind: a.xyz has point clouds"), "{message}");
}

#[test]
fn features_saved_by_the_first_release_open() {
    let description = br#"{"version":1,"origin":{"kind":"network","file_name":"n.onnx","digest":"CRC-32 0000002a",
        "preprocessing":"FID preprocessing at 299 x 299"},"names":["a.png","b.png"],"point_counts":null,"attributes":{},"left_out":[],"notes":[]}"#;
    let open = |array: Array2<f32>, description: &[u8]| {
        read(&[("features.npy", &write::npy(array.view())), ("segfair-features.json", description)], &Extractor::Pixels)
    };
    let set = open(array![[1.0, 2.0], [3.0, 4.0]], description).unwrap();
    assert!(matches!(set.origin(), FeatureOrigin::Network { .. }) && rows(&set) == [[1.0, 2.0], [3.0, 4.0]]);
    assert!(open(array![[1.0, 2.0]], description).unwrap_err().to_string().contains("damaged"));
    assert!(open(array![[1.0]], br#"{"version":2}"#).unwrap_err().to_string().contains("a later release"));
}

#[test]
fn outlines_are_the_same_in_any_encoding_and_place_and_an_empty_mask_is_listed() {
    let eye = |cup: f64, centre: usize, [outside, rim, inside]: [u8; 3]| {
        Array2::from_shape_fn((90, 90), |(y, x)| match (y.abs_diff(centre) as f64).hypot(x.abs_diff(45) as f64) {
            radius if radius < cup => inside,
            radius if radius < 25.0 => rim,
            _ => outside,
        })
    };
    let png = |mask: Array2<u8>| write::grey_png(90, 90, mask.as_slice().unwrap());
    let outlines = |centre, levels: [u8; 3]| {
        let [a, b, empty] =
            [eye(8.0, centre, levels), eye(15.0, centre, levels), Array2::from_elem((90, 90), levels[0])];
        read(&[("e1.png", &png(a)), ("e2.png", &png(b)), ("e3.png", &png(empty))], &Extractor::Outlines).unwrap()
    };
    let (optic, refuge) = (outlines(30, [0, 1, 2]), outlines(55, [255, 128, 0]));
    assert!(optic.left_out[0].to_string().starts_with("e3.png: it has no disc"));
    let stack = ndarray::stack![Axis(0), eye(8.0, 40, [0, 1, 2]), eye(15.0, 40, [0, 1, 2])];
    let files: [(&str, &[u8]); 1] = [("stack.npy", &write::npy(stack.insert_axis(Axis(1)).view()))];
    for other in [refuge, read(&files, &Extractor::Outlines).unwrap()] {
        let summary = comparison(optic.clone(), other).unwrap().summary().clone();
        assert!(summary.scores.mmd.unwrap() < 1e-9);
        // Half of each cloud's points lie on a cup, 7 pixels from the other cup.
        assert_close(Some(summary.findings.real_spacing), 49.0, 0.1);
    }
}
