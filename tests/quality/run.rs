use std::sync::Arc;

use segfair::internal::files::FileProblem;
use segfair::internal::quality::{CaseTable, GroupChoice, QualityError, QualityRun, QualityStep, QualityWork, SetSide};

use crate::inputs::read_one;

/// Computes until the run asks for something else, and names each step.
fn steps(run: &mut QualityRun) -> Vec<String> {
    let mut names = Vec::new();
    while let QualityWork::Compute { group } = run.next_work() {
        names.push(match run.compute(&mut |_, _, _| {}).unwrap() {
            QualityStep::Compared { .. } => "compared".into(),
            QualityStep::Grouped { .. } => "grouped".into(),
            QualityStep::Scored { .. } => group.unwrap_or("whole sets".into()),
        });
    }
    names
}

#[test]
fn a_run_reads_asks_and_scores_in_turn_and_a_new_choice_repeats_only_what_it_changes() {
    let mut set = read_one("f.csv", "1,2\n3,4\n5,6\n7,9\n").unwrap();
    let mut run = QualityRun::default();
    assert_eq!(run.next_work(), QualityWork::Read { side: SetSide::Real });
    run.record(SetSide::Real, Arc::new(set.clone()));
    assert_eq!(run.next_work(), QualityWork::Read { side: SetSide::Generated });
    set.left_out.push(FileProblem { path: "cut.png".into(), cause: "it is cut short".into() });
    run.record(SetSide::Generated, Arc::new(set.clone()));

    assert_eq!(run.next_work(), QualityWork::Confirm { left_out: set.left_out });
    assert_eq!(run.compute(&mut |_, _, _| {}).err(), Some(QualityError::OutOfTurn));
    run.leave_out_unreadable();
    assert_eq!(steps(&mut run), ["compared", "grouped", "whole sets"]);
    assert_eq!(run.finish().unwrap().summary.scores.mmd, Some(0.0));

    run.set_grouping([CaseTable::read("cases.csv", b"site\nA\nB\nA\nB\n").ok(), None], GroupChoice::default());
    assert_eq!(run.finish().err(), Some(QualityError::OutOfTurn));
    assert_eq!(steps(&mut run), ["grouped", "whole sets", "site, A", "site, B"]);
    run.set_options(Default::default()).unwrap();
    assert_eq!(steps(&mut run), ["compared", "grouped", "whole sets", "site, A", "site, B"]);
    assert_eq!(run.finish().unwrap().groups.len(), 3);
}
