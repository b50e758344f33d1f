//! The text of PDFs.

use crate::make::{at, pdf};
use crate::{assert_refused, text};
use llm_document::Format::Pdf;

#[test]
fn a_pdf_gives_its_text_with_the_start_of_each_page() {
    let turned = "BT /F 10 Tf 0 1 -1 0 100 100 Tm [(Ke) 30 (rned) -300 (words)] TJ 0 -12 Td (below) Tj ET";
    let chinese = "BT /C 10 Tf 50 700 Td <674E96F7> Tj ET";
    let document =
        llm_document::from_bytes(&pdf(&[&at(50.0, 700.0, "One"), turned, chinese], ""), Pdf).unwrap();
    let pages = ["One", "Kerned words\nbelow", "李雷"];
    assert_eq!(document.text, pages.join("\n\n"));
    assert_eq!(document.page_starts, pages.map(|page| document.text.find(page).unwrap()));
}

#[test]
fn text_that_is_drawn_twice_for_bold_is_read_once() {
    let stroked = "BT 2 Tr /F 10 Tf 50 700 Td (4) Tj (4) Tj (.01 ill) Tj ET";
    let shifted = "BT 0 Tr /F 10 Tf 50 688 Td (Total 1100) Tj 0.3 0 Td (Total 1100) Tj ET";
    assert_eq!(text(pdf(&[format!("{stroked} {shifted}")], ""), Pdf), "44.01 ill\nTotal 1100");
}

#[test]
fn text_that_is_struck_out_painted_over_or_white_is_left_out() {
    let struck = at(50.0, 700.0, "2900") + "50 703 m 72 703 l S " + &at(76.0, 700.0, "2350");
    let covered = at(50.0, 680.0, "old") + "1 g 45 675 40 20 re f " + &at(50.0, 660.0, "white");
    assert_eq!(text(pdf(&[struck + &covered], ""), Pdf), "2350");
}

#[test]
fn a_pdf_that_cannot_be_read_says_why() {
    let page = at(50.0, 700.0, "Some words that make the stream long enough to damage");
    assert_refused(pdf(&[""], ""), Pdf, "no text");
    assert_refused("Plain words", Pdf, "not a PDF");
    let hash = "ab".repeat(32);
    let lock =
        format!("/ID[<00><00>]/Encrypt<</Filter/Standard/V 2/R 3/Length 128/P -4/O<{hash}>/U<{hash}>>>");
    assert_refused(pdf(&[&page], &lock), Pdf, "locked with a password");

    let mut whole = pdf(&[&page, &page], "");
    assert_refused(&whole[..whole.len() - 300], Pdf, "its end is missing");
    let inside = whole.windows(9).rposition(|word| word == b"endstream").unwrap() - 20;
    whole[inside] ^= 0x55;
    assert_refused(whole, Pdf, "damaged");
}
