//! The HTML report in headless Chromium.

use std::{env, fs, io::ErrorKind, process::Command};

use serde_json::json;

use crate::scripted::{HOSTILE, hostile_project};

#[test]
fn the_page_filters_searches_links_and_shows_hostile_text_as_text() {
    let project = hostile_project();
    let hostile = json!(HOSTILE).to_string().replace('<', "\\u003c");
    let checks = format!("const HOSTILE = {hostile};\n{}", include_str!("page_checks.js"));
    let page =
        project.text("out/report.html") + &format!("<script type=\"module\">{checks}</script>");
    fs::write(project.path("page.html"), page).unwrap();
    let address = url::Url::from_file_path(project.path("page.html")).unwrap();
    let ran = Command::new("chromium")
        // Its sandbox does not start as root, as in a container.
        .args(["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"])
        .arg(format!("--user-data-dir={}", project.path("profile").display()))
        .args(["--virtual-time-budget=10000", "--dump-dom"])
        .arg(format!("{address}#view=failures&case=t%2F2"))
        .output();
    if ran.as_ref().is_err_and(|cause| cause.kind() == ErrorKind::NotFound) {
        assert!(env::var_os("JEEFLOW_TCK_REQUIRE_SERVERS").is_none(), "no chromium is on PATH");
        return eprintln!("left out: no chromium is on PATH");
    }
    let output = ran.unwrap();
    let dom = String::from_utf8_lossy(&output.stdout);
    let outcome = dom.split_once("data-outcome=\"").and_then(|(_, rest)| rest.split('"').next());
    assert_eq!(outcome, Some("all hold"), "{}", String::from_utf8_lossy(&output.stderr));
}
