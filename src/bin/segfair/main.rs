//! The command line: arguments, files and threads around the library.

mod analysis;
mod compare;
mod disk;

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
    /// Compare groups and methods from tables of per-case scores
    Compare(Box<compare::CompareArguments>),
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Compare(arguments) => compare::run(&arguments).map(|()| ExitCode::SUCCESS),
    }
}

fn main() -> ExitCode {
    run(Arguments::parse().command).unwrap_or_else(|error| {
        eprintln!("segfair: {error:#}");
        ExitCode::from(2)
    })
}
