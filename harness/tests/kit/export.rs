//! `export` gives what the kit carries, and never destroys an edit.

use std::{fs, path::Path};

use jeeflow_tck::suite::Suite;
use serde_json::Value;
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::support::{kit, printed};

fn export(folder: &Path, code: i32) -> String {
    printed(kit(folder).args(["export", "."]).output().unwrap(), code)
}

#[test]
fn the_export_is_the_built_in_suite_and_the_repositorys_files() {
    let folder = TempDir::with_prefix("导出 folder").unwrap();
    export(folder.path(), 0);
    let exported = Suite::load(&[folder.path().join("cases")]).unwrap();
    assert_eq!(exported.digest, Suite::built_in().unwrap().digest);

    let roots = ["cases", "flows", "schema", "docs/schemas", "drivers/python/jeeflow_tck_driver"];
    for entry in roots.into_iter().flat_map(WalkDir::new) {
        let path = entry.unwrap().into_path();
        let texts = || [&path, &folder.path().join(&path)].map(|path| fs::read(path).unwrap());
        let is_same = match path.extension().and_then(|ending| ending.to_str()) {
            Some("json") => {
                let [ours, theirs] = texts().map(|text| serde_json::from_slice::<Value>(&text));
                ours.unwrap() == theirs.unwrap()
            }
            Some("sql" | "py") => matches!(texts(), [ours, theirs] if ours == theirs),
            _ => continue,
        };
        assert!(is_same, "{} differs", path.display());
    }
}

#[test]
fn a_second_export_fills_gaps_unless_a_file_was_edited() {
    let folder = TempDir::new().unwrap();
    let [edited, removed] =
        ["schema/mysql.sql", "flows/decision.json"].map(|name| folder.path().join(name));
    export(folder.path(), 0);
    fs::remove_file(&removed).unwrap();
    assert!(export(folder.path(), 0).contains(", 1 of them new"));

    fs::remove_file(&removed).unwrap();
    fs::write(&edited, "mine").unwrap();
    assert!(export(folder.path(), 2).contains("mysql.sql"));
    assert_eq!(fs::read_to_string(edited).unwrap(), "mine");
    assert!(!removed.exists());
}
