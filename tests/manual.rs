//! Runs every `sh` block of the manual, in order, in an empty folder for each page.
#![cfg(unix)]

use std::path::Path;
use std::process::Command;

#[test]
fn the_manuals_commands_run() {
    let program_folder = Path::new(env!("CARGO_BIN_EXE_segfair")).parent().unwrap();
    let search_path = format!("{}:{}", program_folder.display(), std::env::var("PATH").unwrap());
    let mut block_count = 0;
    for page in
        Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").read_dir().unwrap().map(|found| found.unwrap().path())
    {
        if page.extension().unwrap() != "md" {
            continue;
        }
        let (text, folder) = (std::fs::read_to_string(&page).unwrap(), tempfile::tempdir().unwrap());
        for block in text.split("```sh\n").skip(1).map(|rest| rest.split_once("```").unwrap().0) {
            let output = Command::new("sh")
                .args(["-ec", block])
                .env("PATH", &search_path)
                .current_dir(&folder)
                .output()
                .unwrap();
            assert!(
                output.status.success(),
                "{}:\n{block}\n{}",
                page.display(),
                String::from_utf8_lossy(&output.stderr)
            );
            block_count += 1;
        }
    }
    assert!(block_count >= 5, "only {block_count} blocks were found");
}
