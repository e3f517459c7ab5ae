//! No output destroys anything, and no mistake in a flag costs a run.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use segfair::internal::example::example_files;
use segfair::internal::formats::write;
use tempfile::TempDir;

const SCORE: &str = "score --truth truth --pred baseline --cases cases.csv --labels optic";

fn cohort() -> TempDir {
    let folder = TempDir::new().unwrap();
    let zip = write::zip(example_files(12, 1).filter(|(path, _)| path.starts_with("truth/")));
    for (path, bytes) in
        example_files(12, 1).chain([("t.zip".into(), zip), ("truth/notes.csv".into(), "a\n1\n".into())])
    {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    folder
}

fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let files =
        walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap).filter(|found| found.file_type().is_file());
    files.map(|file| (file.path().into(), fs::read(file.path()).unwrap())).collect()
}

/// The exit status and standard error.
fn run(folder: &Path, arguments: &str) -> (Option<i32>, String) {
    let output =
        Command::new(env!("CARGO_BIN_EXE_segfair")).current_dir(folder).args(arguments.split(' ')).output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

/// Notes follow a run, so one line alone shows that there was none.
#[track_caller]
fn assert_refused_at_once(folder: &Path, arguments: &str, cause: &str) {
    let before = contents(folder);
    let (status, stderr) = run(folder, arguments);
    assert!(status == Some(2) && stderr.lines().count() == 1 && stderr.contains(cause), "{arguments}: {stderr}");
    assert!(contents(folder) == before, "{arguments} changed the files");
}

#[test]
fn an_output_is_never_an_input_or_another_output() {
    let folder = cohort();
    fs::hard_link(folder.path().join("cases.csv"), folder.path().join("linked.csv")).unwrap();
    for (arguments, cause) in [
        ("score --truth t.zip --pred baseline --per-case t.zip".into(), "among the inputs"),
        (format!("{SCORE} --per-case baseline/eye_00003.png"), "among the inputs"),
        (format!("{SCORE} --export baseline/../truth/notes.csv"), "among the inputs"),
        (format!("{SCORE} --per-case linked.csv"), "among the inputs"),
        (format!("{SCORE} --per-case a.csv --export ./a.csv"), "another output"),
        (format!("{SCORE} --export a.json --save-settings truth/../A.json"), "another output"),
        (format!("{SCORE} --per-case truth"), "a folder"),
        (format!("{SCORE} --save-settings nowhere/a.json"), "no folder"),
        ("train --masks truth --steps 1 --out truth/eye_00001.png".into(), "among the inputs"),
        ("train --masks truth --cases cases.csv --by sex --steps 1 --out cases.csv".into(), "among the inputs"),
    ] {
        assert_refused_at_once(folder.path(), &arguments, cause);
    }
    fs::copy(folder.path().join("t.zip"), folder.path().join("generated-features.zip")).unwrap();
    let quality = "quality --real generated-features.zip --generated baseline --save-features .";
    assert_refused_at_once(folder.path(), quality, "among the inputs");
}

#[test]
fn a_mistake_in_a_flag_is_found_before_the_run() {
    let folder = cohort();
    let protected = folder.path().join("protected.csv");
    fs::write(&protected, "kept").unwrap();
    let mut permissions = protected.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&protected, permissions).unwrap();
    for (flags, cause) in [
        ("--by sx", "no column \"sx\""),
        ("--bins aeg=50", "no column \"aeg\""),
        ("--bins sex=50", "no numbers"),
        ("--patient pid", "no column \"pid\""),
        ("--baseline unet", "no method \"unet\""),
        ("--merge site=A,Z", "no group \"Z\""),
        ("--patient sex --export report.html", "5 or more patients"),
        ("--per-case protected.csv", "can be written"),
    ] {
        assert_refused_at_once(folder.path(), &format!("{SCORE} --export out.json {flags}"), cause);
    }
    assert!(run(folder.path(), &format!("{SCORE} --bins age=62,5")).1.contains("decimal points"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_failed_write_keeps_the_earlier_file_and_the_other_outputs() {
    let folder = cohort();
    fs::write(folder.path().join("scores.csv"), "earlier").unwrap();
    // A limit on the size of files fails the write part of the way, as a full disk does.
    let script =
        format!("trap '' XFSZ; ulimit -f 8; exec \"$0\" {SCORE} --per-case scores.csv --save-settings saved.json");
    let output = Command::new("sh")
        .current_dir(folder.path())
        .args(["-c", &script, env!("CARGO_BIN_EXE_segfair")])
        .output()
        .unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.code() == Some(2) && stderr.lines().last().unwrap().contains("scores.csv"), "{stderr}");
    assert_eq!(fs::read_to_string(folder.path().join("scores.csv")).unwrap(), "earlier");
    assert!(stdout.contains("12 cases") && folder.path().join("saved.json").is_file());
    assert!(contents(folder.path()).keys().all(|path| !path.to_string_lossy().contains(".segfair-")));
}

#[cfg(unix)]
#[test]
fn a_link_is_written_through_and_a_name_cannot_command_the_terminal() {
    let folder = cohort();
    std::os::unix::fs::symlink("real.csv", folder.path().join("link.csv")).unwrap();
    assert_refused_at_once(folder.path(), &format!("{SCORE} --per-case link.csv --export real.csv"), "another output");
    assert_eq!(run(folder.path(), &format!("{SCORE} --per-case link.csv")).0, Some(0));
    assert!(folder.path().join("link.csv").is_symlink() && folder.path().join("real.csv").is_file());

    fs::write(folder.path().join("truth/eye_\x1b]0;x\x07.png"), "").unwrap();
    for arguments in [SCORE.into(), format!("{SCORE} --missing zero"), format!("{SCORE} --export \x07\x1b[2J.x")] {
        let stderr = run(folder.path(), &arguments).1;
        assert!(!stderr.is_empty() && !stderr.contains(['\x1b', '\x07']), "{stderr:?}");
    }
}
