//! The `gildehall` program.

fn main() -> std::process::ExitCode {
    gildehall::cli::main()
}
