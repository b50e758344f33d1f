//! Files that would take too much time or memory are refused, with the limit.

use crate::assert_refused;
use crate::make::{pdf, word};
use llm_document::Format;

#[test]
fn a_file_over_the_limit_is_refused_unread() {
    let large = tempfile::NamedTempFile::new().unwrap();
    large.as_file().set_len(1 << 30).unwrap();
    assert_eq!(llm_document::open(large.path()).unwrap_err().to_string(), "it passes the limit of 256 MiB");
}

#[test]
fn an_archive_that_unpacks_past_the_limit_or_past_what_it_declares_is_refused() {
    for (size, why) in [(300_u32 << 20, "256 MiB unpacked"), (20, "damaged")] {
        let mut bytes = word("<w:p><w:r><w:t>Words</w:t></w:r></w:p>");
        // The unpacked size of the part, in its own header and in the archive's directory.
        let entry = bytes.windows(4).position(|sign| sign == b"PK\x01\x02").unwrap();
        for at in [22, entry + 24] {
            bytes[at..at + 4].copy_from_slice(&size.to_le_bytes());
        }
        assert_refused(bytes, Format::Office, why);
    }
}

#[test]
fn deep_nesting_is_refused() {
    assert_refused("<div>".repeat(50_000), Format::Html, "512 elements inside each other");
    assert_refused(
        word(&["<w:p>".repeat(300), "</w:p>".repeat(300)].concat()),
        Format::Office,
        "256 elements",
    );
    let forwarded = "Subject: Again\nContent-Type: message/rfc822\n\n".repeat(12) + "Subject: First\n\nHello";
    assert_refused(forwarded, Format::Mail, "8 files inside each other");
}

#[test]
fn a_few_bytes_cannot_declare_millions_of_cells() {
    let wide = format!("<table><tr>{}{}</table>", "<td colspan=1000>a".repeat(10), "<tr><td>b".repeat(500));
    assert_refused(wide, Format::Html, "4000000 cells");
}

#[test]
fn a_pdf_whose_drawing_holds_itself_comes_to_an_end() {
    assert_refused(pdf(&["/X Do"], ""), Format::Pdf, "steps to draw one page");
}

#[test]
fn a_picture_with_too_many_pixels_is_refused_before_it_is_decoded() {
    let mut jpeg =
        llm_document::Pages::open(crate::fixtures::path("scans/picture.png")).unwrap().jpeg(1, 50).unwrap();
    // The height and the width, in the header of the frame.
    let frame = jpeg.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
    jpeg[frame + 5..frame + 9].copy_from_slice(&[0x3e, 0x80, 0x3e, 0x80]);
    assert_refused(jpeg, Format::Picture, "100 megapixels");
}
