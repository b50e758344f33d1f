//! Documents, scans, and the pictures of their pages.

use crate::desk::{Desk, records};
use serde_json::{Value, json};

const RUN: &[&str] =
    &["run", "--fields", "summary, topic: other | bug, urgent: boolean", "--model", "compatible:any"];

pub fn fixture(name: &str) -> String {
    format!("{}/../llm-document/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn evidence_of_summary(results: &str) -> Value {
    records(results)[0]["evidence"]
        .as_array()
        .unwrap()
        .iter()
        .find(|one| one["path"] == "summary")
        .unwrap()
        .clone()
}

#[test]
fn a_value_from_a_pdf_has_its_page() {
    let ended = Desk::new().call(&[RUN, &[&fixture("pdf-unseen-text.pdf")]]).says(0, "");
    assert_eq!(evidence_of_summary(&ended.out)["page"], 1);
}

#[test]
fn pages_are_sent_only_if_asked_and_the_text_is_still_the_evidence() {
    let desk = Desk::new();
    let pdf = fixture("pdf-unseen-text.pdf");
    let has_picture =
        || desk.model.last_request.lock().unwrap().to_string().contains("data:image/jpeg;base64,/9j/");
    desk.call(&[RUN, &[&pdf]]).says(0, "");
    assert!(!has_picture());
    let ended = desk.call(&[RUN, &[&pdf, "--send-pages"]]).says(0, "");
    assert!(has_picture());
    assert_eq!(evidence_of_summary(&ended.out)["support"], "quoted");
}

#[test]
fn without_tesseract_a_scan_fails_and_says_what_to_install() {
    let desk = Desk::new();
    let output =
        desk.command(&[RUN, &[&fixture("scans/picture.png")]]).env("PATH", desk.path("")).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("apt install tesseract-ocr"));
}

#[test]
#[ignore = "needs Tesseract"]
fn a_scan_is_read_in_the_languages_that_are_named() {
    let desk = Desk::new();
    let scan = fixture("scans/picture-pages.tiff");
    let ended = desk.call(&[RUN, &[&scan, "--ocr-languages", "eng"]]).says(0, "");
    assert_eq!(
        json!(records(&ended.out)[0]["text"].as_str().unwrap().lines().last()),
        "Total with delivery: 2,957.80"
    );
    desk.call(&[RUN, &[&scan, "--ocr-languages", "eng,xyz"]]).says(2, "lacks the language `xyz`");
}
