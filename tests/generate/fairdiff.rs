//! Against the outputs of FairDiff's own code, and against files that only pretend to be its checkpoints.

use proptest::prelude::*;
use safetensors::SafeTensors;
use segfair::internal::files::GivenFile;
use segfair::internal::formats::write;
use segfair::internal::generate::fairdiff::{Encoder, TorchFile};
use segfair::internal::generate::{MAX_MODEL_BYTES, Model, SampleSettings, Sampler, Start, Step};

use crate::support::{data, seeded};

const TOLERANCE: f32 = 5e-5;

fn reference(name: &str) -> Vec<u8> {
    std::fs::read(data("fairdiff-checkpoint").join(name)).unwrap()
}

fn given(files: &[Vec<u8>]) -> Vec<GivenFile> {
    let file = |(handle, bytes): (u32, &Vec<u8>)| GivenFile {
        handle,
        path: format!("file{handle}"),
        size_bytes: Some(bytes.len() as u64),
    };
    (0..).zip(files).map(file).collect()
}

pub fn open(files: Vec<Vec<u8>>) -> Result<Model, String> {
    Model::open(&given(&files), &files).map_err(|problem| problem.to_string())
}

/// The values of one of the two reference clouds.
fn expected(name: &str, cloud: usize) -> Vec<f32> {
    let bytes = reference("expected.safetensors");
    let tensor = SafeTensors::deserialize(&bytes).unwrap().tensor(name).unwrap();
    let values: Vec<_> = tensor.data().as_chunks().0.iter().map(|&value| f32::from_le_bytes(value)).collect();
    let length = values.len() / 2 / if name == "noise" { 99 } else { 1 };
    values.chunks(length).skip(cloud).step_by(2).flatten().copied().collect()
}

fn assert_matches(actual: &[f32], name: &str, cloud: usize) {
    let expected = expected(name, cloud);
    assert_eq!(actual.len(), expected.len());
    let worst = actual.iter().zip(expected).map(|(a, b)| (a - b).abs()).max_by(f32::total_cmp).unwrap();
    println!("{name}: {worst:e}");
    assert!(worst <= TOLERANCE, "{name} is off by {worst}");
}

#[test]
#[ignore = "needs SEGFAIR_DATA"]
fn the_prior_and_the_encoder_match() {
    let files = vec![reference("checkpoint.pt")];
    let Ok(TorchFile::Checkpoint(checkpoint)) = TorchFile::read(&given(&files)[0], &files) else { panic!("not read") };
    let encoder = Encoder::read(&given(&files)[0], &files).unwrap();
    for cloud in 0..2 {
        assert_matches(&checkpoint.flow.latent(expected("w", cloud)), "z", cloud);
        let [mean, log_variance] = encoder.encode(expected("cloud", cloud).as_chunks().0);
        assert_matches(&mean, "encoder_mean", cloud);
        assert_matches(&log_variance, "encoder_logvar", cloud);
    }
}

#[test]
#[ignore = "needs SEGFAIR_DATA"]
fn the_denoiser_and_both_chains_match() {
    let model = open(vec![reference("stats_Female.pt"), reference("checkpoint.pt")]).unwrap();
    let whole =
        |sampler| model.sampling(SampleSettings { sampler: Some(sampler), ..Default::default() }).unwrap().chain;
    let chains = [
        ("eps_at_T", model.chain(vec![Step::predicting_noise(model.schedule())])),
        ("x_0_flexibility_0", whole(Sampler::Posterior)),
        ("x_0_flexibility_1", whole(Sampler::Ancestral)),
    ];
    for (name, chain) in chains {
        for cloud in 0..2 {
            let noise = if name == "eps_at_T" { Vec::new() } else { expected("noise", cloud) };
            let start = Start::given(&chain, expected("z", cloud), &expected("x_T", cloud), noise).unwrap();
            assert_matches(chain.run_on_cpu(start)[0].as_flattened(), name, cloud);
        }
    }
    // As PyTorch reads the stats file.
    let canvas = &model.info().canvas;
    assert!((canvas.origin_px[1] - 400.2867).abs() < 1e-3 && (canvas.unit_px[0] - 181.0691).abs() < 1e-3);
}

#[test]
#[ignore = "needs SEGFAIR_DATA"]
fn a_truncated_altered_or_lone_checkpoint_is_refused() {
    let (checkpoint, stats) = (reference("checkpoint.pt"), reference("stats_Female.pt"));
    for length in [10, 5000, checkpoint.len() / 2, checkpoint.len() - 1] {
        let message = open(vec![checkpoint[..length].to_vec(), stats.clone()]).unwrap_err();
        assert!(message.starts_with("file0: it is cut short or damaged"), "{message}");
    }
    let mut altered = checkpoint.clone();
    altered[checkpoint.len() * 3 / 4] ^= 1;
    assert!(open(vec![altered, stats]).unwrap_err().contains("damaged"));
    assert!(open(vec![checkpoint]).unwrap_err().contains("stats_<group>.pt"));
}

fn torch_file(pickle: &[u8]) -> Vec<u8> {
    write::zip([("archive/data.pkl", pickle)])
}

#[test]
fn a_pickle_that_calls_a_function_is_refused_and_not_run() {
    let folder = tempfile::tempdir().unwrap();
    let target = folder.path().join("made").display().to_string();
    let pickle =
        [b"\x80\x02cos\nmkdir\nX", &(target.len() as u32).to_le_bytes()[..], target.as_bytes(), b"\x85R."].concat();
    assert!(open(vec![torch_file(&pickle)]).unwrap_err().contains("neither a segfair model nor a FairDiff"));
    assert!(!std::path::Path::new(&target).exists());
}

#[test]
fn foreign_and_oversized_files_are_refused() {
    let other_network = torch_file(b"\x80\x02}X\x0a\0\0\0state_dict}s.");
    for foreign in [Vec::new(), b"id,age\n1,50\n".to_vec(), write::zip([("a.png", b"")]), other_network] {
        assert!(open(vec![foreign]).unwrap_err().contains("neither a segfair model"));
    }
    assert!(open(vec![torch_file(&vec![b'N'; 3 << 20])]).unwrap_err().contains("larger than any model"));
    // The store is empty, so this is refused before any of it is read.
    let huge = GivenFile { handle: 0, path: "huge.pt".into(), size_bytes: Some(MAX_MODEL_BYTES + 1) };
    assert!(Model::open(&[huge], &Vec::new()).unwrap_err().cause.contains("larger than any model"));
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn any_pickle_is_refused_without_a_panic(opcodes in prop::collection::vec(prop::sample::select(&b"(qhaesubN\x88K)]\x85\x86t}R\x81Q\0\x01."[..]), 0..60)) {
        let pickle = [&b"\x80\x02}X\x03\0\0\0std"[..], &opcodes, b"s."].concat();
        prop_assert!(open(vec![torch_file(&pickle)]).is_err());
    }
}
