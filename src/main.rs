//! The `framebreak` command.

fn main() -> std::process::ExitCode {
    framebreak::cli::main()
}
