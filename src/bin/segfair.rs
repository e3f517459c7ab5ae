//! The `segfair` command. Its code is in the library, so that the Python package can install it too.

use std::process::ExitCode;

fn main() -> ExitCode {
    ExitCode::from(segfair::internal::cli::main(std::env::args_os()) as u8)
}
