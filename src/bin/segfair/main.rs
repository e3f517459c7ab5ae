//! The command line: arguments, files and threads around the library.

mod analysis;
mod check;
mod compare;
mod disk;
mod example;
mod io;
mod progress;
mod quality;
mod sample;
mod score;
mod score_tables;
mod train;
mod training_masks;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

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

fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Score(arguments) => score::run(&arguments).map(|()| ExitCode::SUCCESS),
        Command::Example(arguments) => example::run(&arguments).map(|()| ExitCode::SUCCESS),
        Command::Compare(arguments) => compare::run(&arguments).map(|()| ExitCode::SUCCESS),
        Command::Check(arguments) => check::run(arguments),
        Command::Quality(arguments) => quality::run(&arguments),
        Command::Train(arguments) => train::run(arguments),
        Command::Sample(arguments) => sample::run(arguments),
    }
}

fn main() -> ExitCode {
    run(Arguments::parse().command).unwrap_or_else(|error| {
        eprintln!("segfair: {error:#}");
        ExitCode::from(2)
    })
}
