//! Damages every fixture in seeded ways. Whatever comes of it is an error or a sound result, and never a panic.
//!
//! `SEGFAIR_FUZZ_ROUNDS` sets how many times each file is damaged.

use std::panic::catch_unwind;
use std::path::Path;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use segfair::internal::formats::table::read_table;
use segfair::internal::formats::{Axes, MaskOptions, read_array, read_image, read_masks, write};
use segfair::internal::mask::voxel_count;

use crate::files::give;
use crate::{fixture, fixtures, npy_with_header, support};

const TOKENS: [&[u8]; 14] = [
    b"\0",
    b"\xFF",
    b"\xFF\xFF\xFF\x7F",
    b"\0\0\0\x80",
    b"\x01\0",
    b"\x02",
    b"\n",
    b"\"",
    b",",
    b";",
    b" 0",
    b" 3",
    b"-1",
    b"99999999999",
];

fn damage(original: &[u8], random: &mut ChaCha8Rng) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for _ in 0..random.random_range(1..5u32) {
        // Headers decide the most, and are at either end.
        let reach = (bytes.len() as u32).min(*[64, 400, u32::MAX].choose(random).unwrap());
        let offset = random.random_range(0..=reach) as usize;
        let at = if random.random_bool(0.8) { offset } else { bytes.len() - offset };
        let (token, byte) = (*TOKENS.choose(random).unwrap(), [random.random::<u8>()]);
        let (removed, added) = match random.random_range(0..10u32) {
            0..4 => (1, &byte[..]),
            4..7 => (token.len(), token),
            7 => (0, token),
            8 => (usize::from(byte[0] % 8), &[][..]),
            _ => (bytes.len() * usize::from(byte[0] % 2), &[][..]),
        };
        bytes.splice(at..bytes.len().min(at + removed), added.iter().copied());
    }
    bytes
}

/// Mends a PNG's checksums, so that the damage gets past them.
fn mend_png(bytes: &mut [u8]) -> Option<()> {
    let mut at = bytes.starts_with(b"\x89PNG").then_some(8)?;
    loop {
        let end = at + 8 + u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?) as usize;
        let crc = crc32fast::hash(bytes.get(at + 4..end)?);
        bytes.get_mut(end..end + 4)?.copy_from_slice(&crc.to_be_bytes());
        at = end + 4;
    }
}

/// Whether any reader accepted the bytes.
fn read_every_way(name: &str, bytes: &[u8], axes: Option<Axes>) -> bool {
    if name.ends_with(".zip") {
        let (listing, store) = give(vec![(name, bytes.to_vec())]);
        return listing.entries.iter().filter(|entry| entry.read(&store).is_ok()).count() > 0;
    }
    if name.ends_with(".csv") || name.ends_with(".xlsx") {
        let Ok(table) = read_table(name, bytes) else { return false };
        assert!(table.rows.iter().all(|row| row.len() == table.header.len()));
        return true;
    }
    if let Ok(image) = read_image(name, bytes) {
        assert_eq!(image.pixels.len(), image.width as usize * image.height as usize * image.channels);
    }
    let is_array = read_array::<f32>(bytes).is_ok();
    let sibling = |name: &str| std::fs::read(fixtures().join(name.replace('/', ""))).map_err(|error| error.to_string());
    let Ok(file) = read_masks(name, bytes, &sibling, &MaskOptions { axes, key: None }) else { return is_array };
    for mask in file.masks {
        assert_eq!(u64::from(mask.runs.last().unwrap().end), voxel_count(mask.size));
        assert!(mask.runs.windows(2).all(|pair| pair[0].end < pair[1].end && pair[0].value != pair[1].value));
        assert!(mask.runs.iter().all(|run| run.value.is_finite()));
        assert!(mask.spacing_mm.iter().flatten().all(|&step| step > 0.0 && step.is_finite()));
    }
    true
}

fn fuzz(files: &[(String, Vec<u8>)], rounds: u64, wrap: impl Fn(&str, Vec<u8>) -> (String, Vec<u8>)) {
    let rounds = std::env::var("SEGFAIR_FUZZ_ROUNDS").map_or(rounds, |rounds| rounds.parse().unwrap());
    let all_axes: Vec<_> = Axes::all().map(Some).chain([None; 8]).collect();
    let (mut panics, mut accepted) = (Vec::new(), 0);
    for (name, original) in files {
        for round in 0..rounds {
            let mut random = ChaCha8Rng::seed_from_u64(round << 32 | u64::from(crc32fast::hash(name.as_bytes())));
            let (file_name, mut bytes) = wrap(name, damage(original, &mut random));
            mend_png(&mut bytes);
            let axes = *all_axes.choose(&mut random).unwrap();
            match catch_unwind(|| read_every_way(&file_name, &bytes, axes)) {
                Ok(was_accepted) => accepted += u64::from(was_accepted),
                Err(_) => panics.push(format!("{name} in round {round}")),
            }
        }
    }
    assert!(panics.is_empty(), "{panics:?}");
    assert!(accepted > 0 && accepted < rounds * files.len() as u64, "the damage is neither harmless nor always fatal");
}

fn files_in(folder: &Path) -> Vec<(String, Vec<u8>)> {
    let paths = folder.read_dir().unwrap().map(|child| child.unwrap().path());
    paths.map(|path| (path.file_name().unwrap().to_str().unwrap().into(), std::fs::read(&path).unwrap())).collect()
}

#[test]
fn damaged_fixtures_never_panic() {
    let mut files = files_in(&fixtures());
    let channels: Vec<u8> = (0..180).map(|index| u8::from(index % 7 < 3)).collect();
    files.extend([
        ("cases.csv".into(), "Title\nid;site;age\n1;\"Zürich; \"\"old\"\"\";61,5\n\n2;York;1.234,5\n# end".into()),
        ("masks.zip".into(), write::zip([("a/1.png", fixture("grey.png")), ("a/2.npy", fixture("i64.npy"))])),
        ("channels.npy".into(), npy_with_header("|u1", false, &[3, 4, 5, 3], &channels)),
        ("channels-fortran.npy".into(), npy_with_header("|u1", true, &[3, 4, 5, 3], &channels)),
    ]);
    fuzz(&files, 400, |name, bytes| (name.into(), bytes));
}

#[test]
fn damage_inside_a_sound_zip_never_panics() {
    for archive in ["cases.xlsx", "fairseg.npz"] {
        let (listing, store) = give(vec![("a.zip", fixture(archive))]);
        let part = |entry: &segfair::internal::files::Entry| {
            (entry.path["a.zip/".len()..].to_string(), entry.read(&store).unwrap())
        };
        let mut parts: Vec<_> = listing.entries.iter().map(part).collect();
        if archive.ends_with(".xlsx") {
            // A listing leaves this one out as hidden.
            let target = "<Relationship Id=\"a\" Target=\"xl/workbook.xml\" \
                          Type=\"http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument\"/>";
            parts.push(("_rels/.rels".into(), format!("<Relationships>{target}</Relationships>").into()));
        }
        fuzz(&parts, 100, |damaged, bytes| {
            let parts = parts.iter().map(|(name, original)| (name, if name == damaged { &bytes } else { original }));
            (archive.into(), write::zip(parts))
        });
    }
}

#[test]
#[ignore = "needs SEGFAIR_DATA"]
fn damaged_public_test_suites_never_panic() {
    let mut files = ["bmp", "pngsuite", "tiff"].map(|suite| files_in(&support::data("formats").join(suite))).concat();
    files.retain(|(_, bytes)| bytes.len() < 10_000);
    fuzz(&files, 50, |name, bytes| (name.into(), bytes));
}
