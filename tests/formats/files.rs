use std::cell::Cell;

use segfair::internal::files::{Entry, GivenFile, Listing, Store, list};
use segfair::internal::formats::{FileKind, kind, read_masks, stem, write};

use crate::{assert_refused, options, patched, position, support};

pub fn give(files: Vec<(&str, Vec<u8>)>) -> (Listing, Vec<Vec<u8>>) {
    let given = files.iter().zip(0..).map(|((path, bytes), handle)| GivenFile {
        handle,
        path: path.to_string(),
        size_bytes: Some(bytes.len() as u64),
    });
    let given: Vec<_> = given.collect();
    let store: Vec<_> = files.into_iter().map(|(_, bytes)| bytes).collect();
    (list(&given, &store), store)
}

fn listed(paths: &[&str]) -> Vec<String> {
    give(paths.iter().map(|&path| (path, Vec::new())).collect()).0.entries.into_iter().map(|entry| entry.path).collect()
}

#[test]
fn the_ranges_to_read_ahead_hold_every_byte_that_reading_takes() {
    let noise =
        |seed: u32| (0..10_000u32).flat_map(move |at| crc32fast::hash(&(at ^ seed << 20).to_le_bytes()).to_le_bytes());
    let zip = write::zip((0..5).map(|seed| (format!("{seed}.bin"), noise(seed).collect::<Vec<u8>>())));
    let given = [GivenFile { handle: 0, path: "a.zip".into(), size_bytes: Some(zip.len() as u64) }];
    let entries = list(&given, &vec![zip.clone()]).entries;
    let wanted = [3, 0, 1].map(|index| &entries[index]);
    let ranges = segfair::internal::files::zipped_ranges(wanted.into_iter());
    assert_eq!(ranges.len(), 2, "neighbours are joined");
    let is_kept = |at: u64| ranges.iter().any(|range| (range.offset..range.offset + range.length).contains(&at));
    let only_ranges =
        vec![zip.iter().zip(0..).map(|(&byte, at)| if is_kept(at) { byte } else { 0 }).collect::<Vec<u8>>()];
    for (entry, seed) in wanted.into_iter().zip([3, 0, 1]) {
        assert_eq!(entry.read(&only_ranges).unwrap(), noise(seed).collect::<Vec<u8>>());
    }
    assert!(entries[2].read(&only_ranges).is_err());
}

#[test]
fn system_files_and_hidden_folders_are_left_out() {
    let clutter =
        ["a/.DS_Store", "a/._1.png", "a/__MACOSX/1.png", "a/THUMBS.DB", "a/.ipynb_checkpoints/1.png", "a/~$c.xlsx"];
    assert_eq!(
        listed(&[&clutter[..], &["a/1.png", "a/b.npz", "a/c.xlsx"]].concat()),
        ["a/1.png", "a/b.npz", "a/c.xlsx"]
    );
}

#[test]
fn the_users_own_path_may_have_dots() {
    assert_eq!(listed(&["./a/1.png", "../b/1.png"]), ["./a/1.png", "../b/1.png"]);
    assert_eq!(listed(&["/home/.cache/a/1.png", "/home/.cache/a/.git/x"]), ["/home/.cache/a/1.png"]);
}

#[test]
fn a_zip_is_a_folder_whose_entries_can_cross_to_a_worker() {
    let zip = write::zip([
        ("masks/e\u{301} 1.png", "one"),
        ("__MACOSX/masks/._1.png", ""),
        ("inner.zip", ""),
        ("empty.csv", ""),
    ]);
    let (listing, store) = give(vec![("out/Pred.ZIP", zip)]);
    let entries: Vec<Entry> = serde_json::from_str(&serde_json::to_string(&listing.entries).unwrap()).unwrap();
    let seen: Vec<_> = entries.iter().map(|entry| (&*entry.path, entry.name(), entry.read(&store).unwrap())).collect();
    assert_eq!(
        seen,
        [("out/Pred.ZIP/masks/é 1.png", "é 1.png", b"one".to_vec()), ("out/Pred.ZIP/empty.csv", "empty.csv", vec![])]
    );
    assert_eq!(listing.problems.len(), 1);
    assert_refused(Err::<(), _>(&listing.problems[0]), "out/Pred.ZIP/inner.zip: only zips that are not inside");
}

#[test]
fn a_bad_zip_is_named_and_the_rest_is_kept() {
    let zip = write::zip([("1.png", "one")]);
    let directory = position(&zip, b"PK\x01\x02");
    let locked = patched(zip.clone(), directory + 8, &[1]);
    let wrong_crc = patched(zip.clone(), directory + 16, &[0; 4]);
    let (listing, store) = give(vec![("cut.zip", zip[..40].to_vec()), ("locked.zip", locked), ("crc.zip", wrong_crc)]);
    assert_refused(Err::<(), _>(&listing.problems[0]), "cut.zip: the zip is damaged");
    assert_refused(Err::<(), _>(&listing.problems[1]), "password");
    assert_refused(listing.entries[0].read(&store), "crc.zip/1.png: the file is damaged (its checksum");
}

#[test]
fn listing_a_zip_reads_only_its_directory() {
    struct Counting(Vec<Vec<u8>>, Cell<u64>);
    impl Store for Counting {
        fn read(&self, handle: u32, offset: u64, length: u64) -> std::io::Result<Vec<u8>> {
            self.1.set(self.1.get() + length);
            self.0.read(handle, offset, length)
        }
    }
    let noise: Vec<u8> =
        (0..1_000_000u32).flat_map(|index| crc32fast::hash(&index.to_le_bytes()).to_le_bytes()).collect();
    let zip = write::zip([("big.npy", &noise[..]), ("small.png", b"small")]);
    let given = [GivenFile { handle: 0, path: "a.zip".into(), size_bytes: Some(zip.len() as u64) }];
    let store = Counting(vec![zip], Cell::new(0));
    assert_eq!(list(&given, &store).entries[1].read(&store).unwrap(), b"small");
    assert!(store.1.get() < given[0].size_bytes.unwrap() / 10);
}

#[test]
fn names_give_the_kind_and_the_stem() {
    for (path, expected) in [
        ("a.b/Case.01.NII.GZ", (FileKind::Mask, "Case.01")),
        ("liver.seg.nrrd", (FileKind::Mask, "liver")),
        ("é.Jpeg", (FileKind::Mask, "é")),
        ("cases.xlsx", (FileKind::Table, "cases")),
        ("1.raw.gz", (FileKind::DetachedData, "1")),
        ("model.pt", (FileKind::Other, "model.pt")),
    ] {
        assert_eq!((kind(path), stem(path)), expected);
    }
}

#[test]
#[ignore = "needs SEGFAIR_DATA"]
fn a_published_zip_of_predictions_reads() {
    let zip = std::fs::read(support::data("drishti/as-published/GS_test.zip")).unwrap();
    let (listing, store) = give(vec![("GS_test.zip", zip)]);
    assert_eq!((listing.entries.len(), listing.problems.len()), (51, 0));
    for entry in listing.entries {
        let file = read_masks(&entry.path, &entry.read(&store).unwrap(), &|_| unreachable!(), &options("")).unwrap();
        assert!(file.masks[0].runs.iter().all(|run| [0.0, 128.0, 255.0].contains(&run.value)), "{}", entry.path);
    }
}
