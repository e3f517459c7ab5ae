use std::fs;
use std::path::Path;

use segfair::internal::formats::{MaskOptions, read_image, read_masks, write};

use crate::real_masks::read_mask;
use crate::support::segfair;

/// Runs a command in which `@` stands for `folder`. Gives its messages, as an error on exit status 2.
fn run(folder: &Path, command: &str) -> Result<String, String> {
    let output = segfair(command.split(' ').map(|word| word.replace('@', &format!("{}/", folder.display()))));
    let messages = String::from_utf8(output.stderr).unwrap();
    match output.status.code() {
        Some(0) => Ok(messages),
        Some(2) => Err(messages),
        _ => panic!("{messages}"),
    }
}

#[test]
fn every_format_holds_the_same_mask_whatever_the_threads() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    run(folder, "sample --count 3 --seed 5 --group Glaucoma --threads 1 --out @a").unwrap();
    run(folder, "sample --count 4 --seed 5 --group glaucoma --threads 3 --out @b").unwrap();
    let path = |name: &str| folder.join(name.replace('#', "synthetic_s5_g0_000003"));
    let read = |name: &str| fs::read(path(name)).unwrap();
    assert_eq!(read("a/clouds/#.xyz"), read("b/clouds/#.xyz"));

    let labels = read_mask(&path("a/masks/#.png")).to_dense(|label| label as usize);
    assert_eq!((labels.len(), labels.iter().max()), (798 * 664, Some(&2)));
    assert_eq!(read_mask(&path("a/fairseg/#.npz")).to_dense(|label| -label as usize), labels);
    assert!(read("a/fairseg/#.npz").windows(13).any(|name| name == b"synthetic.npy"));
    let colours: Vec<u8> =
        labels.iter().flat_map(|&label| [[255, 255, 255], [255, 0, 0], [0, 0, 255]][label]).collect();
    assert_eq!(read_image("a.png", &read("a/fairdiff/#.png")).unwrap().pixels, colours);
    let table = String::from_utf8(read("a/samples.csv")).unwrap();
    assert!(
        table.starts_with("id,synthetic,phantom,status,") && table.matches(",true,glaucoma,ok,").count() == 3,
        "{table}"
    );

    assert!(run(folder, "sample --count 1 --out @a").unwrap_err().contains("already holds"));
    assert!(
        run(folder, "sample --count 1 --group x --out @c")
            .unwrap_err()
            .contains(r#"["glaucoma", "healthy", "tilted"]"#)
    );
    assert!(run(folder, "sample --count 100001 --out @c").unwrap_err().contains("from 1 to 100000"));
}

#[test]
fn training_reads_any_encoding_names_unusable_masks_and_tops_up_groups() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    run(folder, "sample --count 12 --out @real").unwrap();
    fs::write(folder.join("real/masks/blank.png"), write::grey_png(798, 664, &vec![0; 798 * 664])).unwrap();
    let rows =
        (1..=12).map(|number| format!("synthetic_s0_{number:06},{}\n", ["Male", " female", "Female "][number % 3]));
    fs::write(folder.join("cases.csv"), "id,Gender\n".to_owned() + &rows.collect::<String>()).unwrap();

    let train = |masks: &str| {
        let messages = run(
            folder,
            &format!("train --masks @real/{masks} --cases @cases.csv --by gender --steps 300 --out @model"),
        )
        .unwrap();
        (messages, fs::read(folder.join("model")).unwrap())
    };
    let (messages, model) = train("masks");
    for part in
        ["blank: it has no disc", "12 masks have a cup and a disc, and 1 are left out", "Male: 4 masks", "derives from"]
    {
        assert!(messages.contains(part), "{messages}");
    }
    assert!(train("fairdiff").1 == model && train("fairseg").1 == model);

    let messages = run(folder, "sample --model @model --equal-scale --masks @real/masks --out @extra").unwrap();
    assert!(messages.contains("of 4 samples copy a training mask"), "{messages}");
    let npz = fs::read(folder.join("extra/fairseg/synthetic_s0_g1_000004.npz")).unwrap();
    let attributes = read_masks("a.npz", &npz, &|_| Err(String::new()), &MaskOptions::default()).unwrap().attributes;
    assert!(attributes.contains(&("gender".into(), "Male".into())), "{attributes:?}");
    assert!(
        run(folder, "train --masks @real/masks --cases @cases.csv --by age --out @model")
            .unwrap_err()
            .contains(r#"["Gender"]"#)
    );
}

#[test]
fn each_sites_table_gives_the_groups_of_its_own_cases() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    run(folder, "sample --count 12 --formats masks --out @real").unwrap();
    fs::create_dir(folder.join("tables")).unwrap();
    for (site, numbers) in [("North", 1..=5), ("South", 6..=12)] {
        let rows = String::from_iter(numbers.map(|number| format!("synthetic_s0_{number:06},{site}\n")));
        fs::write(folder.join(format!("tables/{site}.csv")), format!("id,site\n{rows}")).unwrap();
    }
    let messages = run(folder, "train --masks @real/masks --cases @tables --by site --steps 1 --out @model").unwrap();
    assert!(messages.contains("North: 5 masks") && messages.contains("South: 7 masks"), "{messages}");
}

#[test]
fn tables_that_disagree_about_a_case_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    run(folder, "sample --count 12 --formats masks --out @real").unwrap();
    fs::create_dir(folder.join("tables")).unwrap();
    for (site, numbers) in [("North", 1..=6), ("South", 6..=12)] {
        let rows = String::from_iter(numbers.map(|number| format!("synthetic_s0_{number:06},{site}\n")));
        fs::write(folder.join(format!("tables/{site}.csv")), format!("id,site\n{rows}")).unwrap();
    }
    let message =
        run(folder, "train --masks @real/masks --cases @tables --by site --steps 1 --out @model").unwrap_err();
    assert!(message.contains(r#"another table gives the case "synthetic_s0_000006" another "site""#), "{message}");
}

#[test]
fn samples_are_cleared_only_against_the_models_own_masks() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    run(folder, "sample --count 12 --out @own").unwrap();
    run(folder, "sample --count 12 --seed 1 --formats masks --out @other").unwrap();
    run(folder, "train --masks @own/masks --steps 300 --out @model").unwrap();
    let sample = |out: &str, more: &str| {
        let messages = run(folder, &format!("sample --count 3 --formats masks --out @{out} {more}")).unwrap();
        let table = fs::read_to_string(folder.join(out).join("samples.csv")).unwrap();
        (messages, Vec::from_iter(table.lines().skip(1).map(|row| row.split(',').nth(7).unwrap().to_owned())))
    };
    for (out, more, cause) in [
        ("a", "--model @model --masks @other/masks", "not the set that the model was trained on"),
        ("b", "--model @model", "training masks were not given"),
        ("c", "--masks @own/masks", "trained on phantoms"),
    ] {
        let (messages, cells) = sample(out, more);
        assert!(messages.contains("not checked for copies") && messages.contains(cause), "{messages}");
        assert_eq!(cells, ["not checked"; 3]);
    }
    // The same masks, as colours and as negative numbers.
    for encoding in ["fairdiff", "fairseg"] {
        let (messages, cells) = sample(encoding, &format!("--model @model --masks @own/{encoding}"));
        assert!(messages.contains("of 3 samples copy a training mask"), "{messages}");
        assert!(cells.iter().all(|cell| cell.parse::<bool>().is_ok()), "{cells:?}");
    }
}
