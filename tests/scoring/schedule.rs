//! The run as a host with workers sees it.

use segfair::internal::intake::Choices;
use segfair::internal::scoring::{Step, score_job};

use crate::scenario::*;

#[test]
fn a_crash_is_blamed_on_the_file_that_causes_it() {
    let paths = (10..50).flat_map(|case| ["truth", "pred"].map(|side| format!("{side}/a{case}.png")));
    let (mut session, store) = Scenario::new("crashes", paths.map(|path| (path, disc(0)))).dropped();
    session.plan(&Choices::default(), &store);
    let fatal = ["files/pred/a12.png", "files/truth/a31.png"];
    let mut under_way = Vec::new();
    loop {
        match session.next_step(Some(1)).unwrap() {
            Step::Score { first_job, job_count } => under_way.push((first_job, job_count)),
            Step::Wait => {
                let (first, count) = under_way.pop().unwrap();
                let workload = &session.run().unwrap().workload;
                let jobs = &workload.jobs[first..][..count];
                if jobs.iter().flat_map(|job| job.entries()).any(|entry| fatal.contains(&entry.path.as_str())) {
                    session.record_crash(first, count, "out of memory").unwrap();
                } else {
                    let outcomes = jobs.iter().map(|job| score_job(&workload.recipe, job, &store)).collect();
                    session.record(first, outcomes).unwrap();
                }
            }
            Step::Reconsider => unreachable!("all files are alike"),
            Step::Done => break,
        }
    }
    let study = session.run().unwrap().study(None);
    let failed: Vec<_> = study.failed_cases.iter().map(|case| (case.cause.as_str(), case.scored_as_missed)).collect();
    assert_eq!(failed, [("files/pred/a12.png: out of memory", true), ("files/truth/a31.png: out of memory", false)]);
    assert_eq!((study.case_ids.len(), dice_values(&study).iter().sum::<f64>()), (39, 38.0));
}
