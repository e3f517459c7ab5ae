use segfair::internal::example::example_files;
use serde_json::Value;

use crate::scenario::*;
use crate::support::segfair;

#[test]
fn threads_do_not_change_a_number() {
    let scenario = Scenario::new("threads", example_files(12, 5));
    let with_threads =
        |count: u32| scenario.on_command_line(&format!("--pred baseline rebalanced --labels optic --threads {count}"));
    assert_eq!(with_threads(1), with_threads(3));
    assert!(with_threads(1).synthetic);
}

#[test]
fn saved_settings_replay_a_run_and_notice_other_files() {
    let scenario = Scenario::pair("settings", ("png", eye_png(0, [0, 1, 2])), ("png", eye_png(3, [0, 7, 9])));
    let first = scenario.command("--truth-labels optic --pred-labels rim=7,cup=9 --spacing 2,3 --hd95 surfel --json --save-settings ../saved.json");
    let replay = scenario.command("--settings ../saved.json --json");
    assert!(replay.status.success() && serde_json::from_slice::<Value>(&replay.stdout).is_ok());
    assert_eq!(first.stdout, replay.stdout);

    std::fs::write(scenario.path("files/pred/a1.png"), eye_png(4, [0, 7, 9])).unwrap();
    assert!(scenario.refusal("--settings ../saved.json").contains("These inputs differ: pred"));
    let saved = std::fs::read_to_string(scenario.path("saved.json")).unwrap();
    std::fs::write(scenario.path("saved.json"), saved.replace("\"format_version\": 1", "\"format_version\": 2"))
        .unwrap();
    assert!(scenario.refusal("--settings ../saved.json").contains("Update segfair"));
}

#[test]
fn settings_of_format_version_1_still_open() {
    let scenario = Scenario::pair("settings-1", ("png", eye_png(0, [0, 1, 2])), ("png", eye_png(3, [0, 7, 9])));
    let settings = segfair::internal::settings::Settings::from_json(&fixture("settings-1.json")).unwrap();
    assert_eq!(scenario.with_choices(&settings.reading).scores.get(0).measures().hd, Some(6.0));
}

#[test]
fn an_error_is_one_line_with_status_2() {
    let output = segfair(["score", "--truth", "no such folder", "--pred", "nor this"]);
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), stderr.lines().count()), (Some(2), 1));
    assert!(stderr.contains("no such folder") && output.stdout.is_empty());
}
