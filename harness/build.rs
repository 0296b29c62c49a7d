//! Rebuilds the kit when a file that it embeds is added or removed.

fn main() {
    for folder in ["cases", "flows"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
