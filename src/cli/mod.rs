//! The command line: arguments and the terminal, around the jobs of `native`.

mod analysis;
mod check;
mod compare;
mod example;
mod io;
mod outputs;
mod quality;
mod remedy;
mod reporting;
mod sample;
mod score;
mod train;

use std::ffi::OsString;

use clap::{Parser, Subcommand};

use self::remedy::message;

/// The exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    /// A checked table has findings, or a criterion is not met.
    Findings = 1,
    Failed = 2,
}

#[derive(Parser)]
#[command(version, about)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Score predicted masks against true ones, by group
    Score(Box<score::ScoreArguments>),
    /// Write a synthetic cohort to try `score` on
    Example(example::ExampleArguments),
    /// Compare groups and methods from tables of per-case scores
    Compare(Box<compare::CompareArguments>),
    /// Say which numbers of a published table can be reconciled
    Check(check::Arguments),
    /// Compare a generated set of images, masks, clouds or features with a real one
    Quality(Box<quality::Arguments>),
    /// Train a diffusion model on optic cup and disc masks
    Train(train::Arguments),
    /// Generate synthetic cup and disc masks
    Sample(sample::Arguments),
}

fn run(command: Command) -> anyhow::Result<Exit> {
    match command {
        Command::Score(arguments) => score::run(&arguments),
        Command::Example(arguments) => example::run(&arguments).map(|()| Exit::Done),
        Command::Compare(arguments) => compare::run(&arguments),
        Command::Check(arguments) => check::run(arguments),
        Command::Quality(arguments) => quality::run(&arguments),
        Command::Train(arguments) => train::run(arguments),
        Command::Sample(arguments) => sample::run(arguments),
    }
}

/// The first argument is the program's name.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> Exit {
    let outcome = match Arguments::try_parse_from(arguments) {
        Ok(arguments) => run(arguments.command),
        Err(help) if !help.use_stderr() => help.exit(),
        // It repeats the argument at fault, which may be a file's name.
        Err(error) => {
            error.to_string().lines().for_each(io::tell);
            return Exit::Failed;
        }
    };
    outcome.unwrap_or_else(|error| {
        io::tell(&format!("segfair: {}", message(&error)));
        Exit::Failed
    })
}
