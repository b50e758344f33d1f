//! The files in `tests/fixtures`.

use llm_document::Format;
use std::fs;
use std::path::{Path, PathBuf};

pub fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

/// Each file of a folder, with its text.
fn cases(folder: &str) -> Vec<(PathBuf, String)> {
    let expected = fs::read_to_string(path(folder).join("expected.txt")).unwrap();
    let case = |case: &str| {
        let (name, text) = case.split_once('\n').unwrap();
        (path(folder).join(name), text.trim_end().to_owned())
    };
    expected.split("=== ").skip(1).map(case).collect()
}

pub fn assert_read_as_expected(folder: &str) {
    let cases = cases(folder);
    assert!(!cases.is_empty());
    for (path, expected) in cases {
        assert_eq!(llm_document::open(&path).unwrap().text, expected, "{path:?}");
    }
}

#[test]
fn each_file_reads_as_a_person_sees_it() {
    assert_read_as_expected("");
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    for (path, _) in cases("") {
        let format = Format::from_path(&path).unwrap();
        let bytes = fs::read(&path).unwrap();
        // A page and a mail have no end that could be missed.
        if matches!(format, Format::Office | Format::Pdf) {
            assert!(llm_document::from_bytes(&bytes[..bytes.len() / 2], format).is_err(), "{path:?}");
        }
    }
}

#[test]
fn after_any_damage_the_places_of_a_document_are_in_its_text() {
    let mut random = fastrand::Rng::with_seed(0);
    for (path, _) in cases("") {
        let whole = fs::read(&path).unwrap();
        for _ in 0..5 {
            let mut damaged = whole.clone();
            damaged[random.usize(..whole.len())] = random.u8(..);
            let Ok(document) = llm_document::from_bytes(&damaged, Format::from_path(&path).unwrap()) else {
                continue;
            };
            let cells = document.tables.iter().flat_map(|table| table.rows.concat());
            let mut spans = cells.chain(document.headings.iter().map(|heading| heading.span.clone()));
            assert!(spans.all(|span| document.text.get(span).is_some()), "{path:?}");
        }
    }
}

#[test]
fn the_content_of_a_file_overrules_its_name() {
    let pdf = fs::read(path("pdf-actual-text.pdf")).unwrap();
    assert!(crate::text(pdf, Format::Office).contains("CN-4082"));
    assert_eq!(crate::text("<table><td>a<td>1</table>", Format::Office), "| a | 1 |\n|---|---|");
}
