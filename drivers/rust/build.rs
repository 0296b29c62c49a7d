//! Makes the source of the stack's memory repository available to `src/memory.rs`.

use std::{env, error::Error, fs, path::Path, process::Command};

use serde_json::Value;

fn main() -> Result<(), Box<dyn Error>> {
    let metadata = Command::new(env::var("CARGO")?)
        .args(["metadata", "--format-version=1", "--filter-platform", &env::var("TARGET")?])
        .output()?;
    if !metadata.status.success() {
        return Err(String::from_utf8_lossy(&metadata.stderr).into());
    }
    let metadata: Value = serde_json::from_slice(&metadata.stdout)?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let core =
        packages.find(|package| package["name"] == "jeeflow-core").ok_or("no jeeflow-core")?;
    let manifest = core["manifest_path"].as_str().ok_or("jeeflow-core has no manifest")?;
    let source = fs::read_to_string(Path::new(manifest).with_file_name("src/memory.rs"))?;

    // `include!` takes no module comment, and the file's own tests are not the driver's to run.
    let code = source.lines().skip_while(|line| line.starts_with("//!"));
    let code: Vec<&str> = code.take_while(|line| *line != "#[cfg(test)]").collect();
    fs::write(Path::new(&env::var("OUT_DIR")?).join("memory.rs"), code.join("\n"))?;

    println!("cargo::rustc-env=STACK_VERSION={}", core["version"].as_str().unwrap_or_default());
    println!("cargo::rerun-if-changed=Cargo.lock");
    Ok(())
}
