//! Writes files as a user has them, and scores them on the command line and as the page does.
//!
//! Each scenario that is scored stays in `target/tmp/scenarios` with its per-case scores, where a browser test drops
//! it on the real page.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use ndarray::{ArrayD, IxDyn};
use segfair::internal::files::{GivenFile, list};
use segfair::internal::formats::table::read_table;
use segfair::internal::formats::write::{self, NpyNumber};
use segfair::internal::intake::{Choices, Cohort, Plan};
use segfair::internal::metrics::{Hd95Variant, Measures, Status};
use segfair::internal::scoring::{Session, score_job};
use segfair::internal::study::{Sheet, Study, per_case_csv, pool};

pub const WIDTH: u32 = 64;
pub const HEIGHT: u32 = 48;

/// A disc with a cup, moved to the right by `shift`: 0 background, 1 rim, 2 cup.
pub fn eye(shift: i32) -> Vec<u8> {
    let squared = |at: i32| (at % WIDTH as i32 - 30 - shift).pow(2) + (at / WIDTH as i32 - 24).pow(2);
    (0..(WIDTH * HEIGHT) as i32).map(|at| u8::from(squared(at) < 18 * 18) + u8::from(squared(at) < 9 * 9)).collect()
}

pub fn recoded<T: Copy>(labels: &[u8], values: &[T]) -> Vec<T> {
    labels.iter().map(|&label| values[usize::from(label)]).collect()
}

/// An eye as a grey PNG, with these values for background, rim and cup.
pub fn eye_png(shift: i32, values: [u8; 3]) -> Vec<u8> {
    write::grey_png(WIDTH, HEIGHT, &recoded(&eye(shift), &values))
}

/// A disc alone, whose Dice against another tells how far apart they are.
pub fn disc(shift: i32) -> Vec<u8> {
    eye_png(shift, [0, 1, 1])
}

/// Counted pixel by pixel.
pub fn dice_between(shifts: [i32; 2], labels: &[u8]) -> f64 {
    let [a, b] = shifts.map(|shift| eye(shift).iter().map(|label| labels.contains(label)).collect::<Vec<_>>());
    let shared = a.iter().zip(&b).filter(|(a, b)| **a && **b).count();
    2.0 * shared as f64 / a.iter().chain(&b).filter(|&&inside| inside).count() as f64
}

pub fn npy<T: NpyNumber>(shape: &[usize], values: Vec<T>) -> Vec<u8> {
    write::npy(ArrayD::from_shape_vec(IxDyn(shape), values).unwrap().view())
}

pub fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/scoring/fixtures").join(name)).unwrap()
}

pub fn read_scores(path: &Path) -> Study {
    let table = read_table("scores.csv", &std::fs::read(path).unwrap()).unwrap();
    pool(vec![Sheet::read("scores.csv", &table).unwrap()], &[], &Default::default(), false).outcome.unwrap().study
}

/// The first method's.
pub fn score_of(study: &Study, id: &str, structure: &str) -> (Status, Measures) {
    let index = |names: &[String], name: &str| {
        names.iter().position(|other| other == name).unwrap_or_else(|| panic!("no {name} in {names:?}"))
    };
    let score = study.score(0, index(&study.case_ids, id), index(&study.structures, structure));
    (score.status(), score.measures())
}

pub fn dice_values(study: &Study) -> Vec<f64> {
    study.scores.iter().filter_map(|score| score.measures().dice).collect()
}

pub fn has_note(study: &Study, text: &str) -> bool {
    study.notes.iter().any(|note| note.contains(text))
}

pub struct Scenario {
    root: PathBuf,
    files: Vec<(String, Vec<u8>)>,
}

impl Scenario {
    pub fn new<P: Into<String>>(name: &str, files: impl IntoIterator<Item = (P, Vec<u8>)>) -> Self {
        let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("scenarios").join(name);
        _ = std::fs::remove_dir_all(&root);
        let files: Vec<(String, Vec<u8>)> = files.into_iter().map(|(path, bytes)| (path.into(), bytes)).collect();
        for (path, bytes) in &files {
            let path = root.join("files").join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, bytes).unwrap();
        }
        Self { root, files }
    }

    /// For a drop alone.
    pub fn in_memory(files: Vec<(String, Vec<u8>)>) -> Self {
        Self { root: PathBuf::new(), files }
    }

    pub fn pair(
        name: &str,
        (truth_extension, truth): (&str, Vec<u8>),
        (pred_extension, pred): (&str, Vec<u8>),
    ) -> Self {
        Self::new(name, [(format!("truth/a1.{truth_extension}"), truth), (format!("pred/a1.{pred_extension}"), pred)])
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    /// `segfair score` among the files. `--truth`, `--pred` and `--cases` go by their usual names unless given.
    pub fn command(&self, flags: &str) -> Output {
        let has_table = self.files.iter().any(|(path, _)| path == "cases.csv");
        let usual = [("--truth ", "truth"), ("--pred ", "pred"), ("--cases ", "cases.csv")];
        let usual = usual.into_iter().take(2 + usize::from(has_table)).filter(|(flag, _)| !flags.contains(flag));
        Command::new(env!("CARGO_BIN_EXE_segfair"))
            .current_dir(self.root.join("files"))
            .args(["score", "--resamples", "0", "--per-case", "../command.csv"])
            .args(usual.flat_map(|(flag, path)| [flag.trim(), path]))
            .args(flags.split_whitespace())
            .output()
            .unwrap()
    }

    pub fn on_command_line(&self, flags: &str) -> Study {
        let output = self.command(flags);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        read_scores(&self.path("command.csv"))
    }

    /// The command line's error, which is its last line.
    pub fn refusal(&self, flags: &str) -> String {
        let output = self.command(flags);
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(2), "{stderr}");
        stderr.lines().last().unwrap().into()
    }

    /// The flags that the refusal offers first.
    pub fn advice(&self, flags: &str) -> String {
        let refusal = self.refusal(flags);
        let words: Vec<&str> = refusal[refusal.find("--").expect(&refusal)..].split(' ').collect();
        let offered = words.chunks(2).take_while(|pair| pair[0].starts_with("--")).flatten();
        let text = offered.map(|word| word.trim_matches('\'')).collect::<Vec<_>>().join(" ");
        text.split(". ").next().unwrap().trim_end_matches(['.', ',']).into()
    }

    /// Drops everything, and accepts each proposal before and after the run. Also gives what was asked.
    pub fn accepting(&self, mut choices: Choices) -> (Choices, Study, Vec<String>) {
        let ((mut session, store), mut asked) = (self.dropped(), Vec::new());
        while asked.len() < 5 {
            let plan = session.plan(&choices, &store);
            assert_eq!(plan.obstacles, []);
            if let Some(question) = plan.questions.first() {
                asked.push(question.to_string());
                choices = plan.confirmed;
                continue;
            }
            session
                .finish(&store, |recipe, jobs| jobs.iter().map(|job| score_job(recipe, job, &store)).collect())
                .unwrap();
            let Some(doubt) = session.doubt() else { return (plan.choices, session.study(&choices).unwrap(), asked) };
            asked.push(doubt.problem.to_string());
            choices = doubt.proposal.expect(&doubt.problem.cause);
        }
        panic!("the questions do not end: {asked:?}")
    }

    pub fn dropped(&self) -> (Session, Vec<Vec<u8>>) {
        let given = |((path, bytes), handle): (&(String, Vec<u8>), u32)| GivenFile {
            handle,
            path: format!("files/{path}"),
            size_bytes: Some(bytes.len() as u64),
        };
        let store: Vec<Vec<u8>> = self.files.iter().map(|(_, bytes)| bytes.clone()).collect();
        (
            Session::new(Cohort::from_listing(list(
                &self.files.iter().zip(0..).map(given).collect::<Vec<_>>(),
                &store,
            ))),
            store,
        )
    }

    pub fn plan(&self) -> Plan {
        let (mut session, store) = self.dropped();
        session.plan(&Choices { expect_optic: true, ..Choices::default() }, &store)
    }

    pub fn with_choices(&self, choices: &Choices) -> Study {
        let (mut session, store) = self.dropped();
        assert_eq!(session.plan(choices, &store).first_problem(), None);
        session.finish(&store, |recipe, jobs| jobs.iter().map(|job| score_job(recipe, job, &store)).collect()).unwrap();
        session.study(choices).unwrap()
    }

    /// Drops everything and confirms the proposals.
    pub fn as_dropped(&self) -> Study {
        let study = self.with_choices(&self.plan().confirmed);
        std::fs::write(self.path("expected.csv"), per_case_csv(&study, Hd95Variant::Max)).unwrap();
        study
    }

    fn both(&self, flags: &str) -> Study {
        let (dropped, commanded) = (self.as_dropped(), self.on_command_line(flags));
        assert_eq!((&dropped.case_ids, &dropped.structures), (&commanded.case_ids, &commanded.structures));
        assert_eq!((&dropped.scores, &dropped.attributes), (&commanded.scores, &commanded.attributes));
        dropped
    }

    /// The page asks nothing, and the command line agrees with it.
    pub fn scored(&self, flags: &str) -> Study {
        let plan = self.plan();
        assert_eq!((plan.obstacles, plan.questions), (vec![], vec![]));
        self.both(flags)
    }

    /// The page asks, and the command line stops and names the first flag. With the flags it agrees with the page.
    pub fn scored_after_asking(&self, flags: &str) -> Study {
        assert!(!self.plan().questions.is_empty());
        let refusal = self.refusal("");
        assert!(refusal.contains(flags.split(' ').next().unwrap()), "{refusal}");
        self.both(flags)
    }
}
