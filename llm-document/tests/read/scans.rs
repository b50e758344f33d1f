//! Scans and pictures, and pictures of pages.

use crate::fixtures::{assert_read_as_expected, path};
use crate::make::{Statement, at, pdf};
use crate::{assert_refused, text};
use image::{DynamicImage, ImageFormat};
use llm_document::{Error, Format, Pages, Reader};

fn picture(pages: &Pages, page: usize, max_side: u32) -> DynamicImage {
    image::load_from_memory(&pages.jpeg(page, max_side).unwrap()).unwrap()
}

fn png(picture: &DynamicImage) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    picture.write_to(&mut bytes, ImageFormat::Png).unwrap();
    bytes.into_inner()
}

#[test]
fn each_page_of_a_pdf_or_a_picture_can_be_shown() {
    for (name, count) in [("pdf-columns.pdf", 1), ("scans/picture-pages.tiff", 2)] {
        let pages = Pages::open(path(name)).unwrap();
        assert_eq!(pages.count(), count);
        let last = picture(&pages, count, 400).into_luma8();
        assert!((399..=400).contains(&last.width().max(last.height())));
        assert!(last.iter().any(|brightness| *brightness < 200), "{name} is blank");
        assert!(matches!(pages.jpeg(count + 1, 400), Err(Error::NoPage(_))));
    }
    assert_eq!(Pages::open(path("html-hidden.html")).unwrap().count(), 0);
}

#[test]
#[ignore = "needs Tesseract"]
fn scans_are_read() {
    assert_read_as_expected("scans");
}

#[test]
#[ignore = "needs Tesseract"]
fn a_page_is_read_whichever_way_it_is_turned() {
    let upright = image::open(path("scans/picture.png")).unwrap();
    let expected = text(png(&upright), Format::Picture);
    for turned in [upright.rotate90(), upright.rotate180(), upright.rotate270()] {
        assert_eq!(text(png(&turned), Format::Picture), expected);
    }
}

#[test]
#[ignore = "needs Tesseract"]
fn a_scanned_table_has_its_cells_with_or_without_ruled_lines() {
    let statement = Statement::of(6);
    let grid: String = (0..8).map(|row| format!("36 {0} m 553 {0} l S ", 781 - 14 * row)).collect();
    let borders = [36, 117, 300, 383, 463, 553].map(|x| format!("{x} 781 m {x} 683 l S ")).concat();
    for rules in [String::new(), grid + &borders] {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, pdf(&[statement.pages().concat() + &rules], "")).unwrap();
        let scan = Pages::open(&file).unwrap().jpeg(1, 2_400).unwrap();
        let document = llm_document::from_bytes(&scan, Format::Picture).unwrap();
        assert_eq!(document.cells(&document.tables[0]), statement.0);
    }
}

#[test]
#[ignore = "needs Tesseract"]
fn a_language_that_is_missing_and_a_stamped_picture_with_no_words_say_so() {
    let missing = Reader::new().ocr_languages(["eng", "xyz"]).open(path("scans/picture.png"));
    assert!(matches!(missing, Err(Error::NoLanguage(language)) if language == "xyz"));
    let dark = "q 600 0 0 400 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID ! EI Q ".to_owned();
    assert_refused(pdf(&[dark + &at(50.0, 700.0, "Received")], ""), Format::Pdf, "no legible text");
}
