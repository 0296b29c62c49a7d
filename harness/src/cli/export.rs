use std::{
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
    process::ExitCode,
};

use serde_json::json;

use crate::{
    Error, Result, baseline,
    database::{Kind, family_ddl},
    protocol,
    report::{Report, file::write_atomically, terminal::printable},
    suite::{self, built_in_case_files, built_in_flows},
    target::python,
};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The folder to write to. If a file there differs from the kit's, nothing is written
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub(super) fn main(Args { folder }: &Args) -> Result<ExitCode> {
    let files = files();
    let (mut absent, mut conflicts) = (Vec::new(), Vec::new());
    for (name, text) in &files {
        let path = folder.join(name);
        match fs::read(&path) {
            Ok(found) if found == text.as_bytes() => {}
            Ok(_) => conflicts.push(format!("\n  {}", path.display())),
            Err(cause) if cause.kind() == ErrorKind::NotFound => absent.push((path, text)),
            Err(cause) => return Err(Error::Input(format!("{}: {cause}", path.display()))),
        }
    }
    if !conflicts.is_empty() {
        return Err(Error::Input(format!(
            "nothing was written, because these files differ from the kit's; \
             remove them, or name another folder:{}",
            conflicts.concat()
        )));
    }
    absent.iter().try_for_each(|(path, text)| write_atomically(path, text))?;
    let (all, new) = (files.len(), absent.len());
    super::say(&printable(&format!("{}: {all} files, {new} of them new\n", folder.display())))?;
    Ok(ExitCode::SUCCESS)
}

/// Each file's text, under the path that it has in the kit's own repository.
fn files() -> Vec<(PathBuf, String)> {
    let cases = built_in_case_files().map(|(path, text)| (Path::new("cases").join(path), text));
    let flows =
        built_in_flows().map(|(name, text)| (PathBuf::from(format!("flows/{name}.json")), text));
    let tables = [Kind::Sqlite, Kind::Mysql, Kind::Postgres]
        .map(|kind| (PathBuf::from(format!("schema/{kind}.sql")), family_ddl(kind)));
    let package = Path::new("drivers/python").join(python::PACKAGE);
    let driver = python::SOURCES.iter().map(|(name, text)| (package.join(name), *text));
    let schemas = [
        ("baseline", json!(baseline::schema())),
        ("case", suite::schema()),
        ("protocol", protocol::json_schema()),
        ("report", json!(schemars::schema_for!(Report))),
    ]
    .map(|(name, schema)| {
        (PathBuf::from(format!("docs/schemas/{name}.schema.json")), format!("{schema:#}\n"))
    });
    let embedded = cases.chain(flows).chain(tables).chain(driver);
    embedded.map(|(path, text)| (path, text.to_owned())).chain(schemas).collect()
}
