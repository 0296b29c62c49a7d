//! The `jeeflow-tck` command.

// A run is mostly small JSON values, and the system allocator took a fifth of its time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    jeeflow_tck::cli::main()
}
