//! Rebuilds the kit when a file that it embeds is added or removed.

fn main() {
    for folder in ["cases", "flows", "drivers/python/jeeflow_tck_driver"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
