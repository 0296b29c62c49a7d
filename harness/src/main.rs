//! The `jeeflow-tck` command.

fn main() -> std::process::ExitCode {
    jeeflow_tck::cli::main()
}
