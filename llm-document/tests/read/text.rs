//! Text, HTML and mail.

use crate::{assert_refused, text};
use llm_document::{Encoding, Format, Reader};

#[test]
fn text_is_the_same_however_it_was_saved() {
    for (format, plain) in [(Format::Text, "Café\n李雷 is 28\n"), (Format::Html, "<pre>é\n李</pre>")] {
        let windows = format!("\u{feff}{}", plain.replace('\n', "\r\n"));
        let utf16 = |order: fn(u16) -> [u8; 2]| Vec::from_iter(windows.encode_utf16().flat_map(order));
        let old_mac = plain.replace('\n', "\r");
        for bytes in
            [windows.clone().into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), old_mac.into()]
        {
            assert_eq!(text(bytes, format), text(plain, format));
        }
    }
    assert_refused(b"a\0b\0", Format::Text, "not text");
    assert_refused(" \n", Format::Text, "no text");
}

#[test]
fn an_older_encoding_is_detected_declared_or_named() {
    assert_eq!(text(b"Caf\xe9 cr\xe8me for 3 \x80", Format::Text), "Café crème for 3 €");
    let declared = b"<meta http-equiv=Content-Type content='text/html; charset=gb2312'>\xc0\xee\xc0\xd7";
    assert_eq!(text(declared, Format::Html), "李雷");
    // These four bytes are valid UTF-8 too.
    let reader = Reader::new().encoding(Encoding::for_label(b"gbk").unwrap());
    assert_eq!(reader.read(b"\xc3\xa9\xcc\xa8", Format::Text).unwrap().text, "茅台");
}

#[test]
fn markdown_is_kept_as_it_is_and_its_cells_are_found() {
    let source = "## Stock\n\nPart | Qty\n--|--\nhex bolt | 5\n";
    let document = llm_document::from_bytes(source.as_bytes(), Format::Text).unwrap();
    assert_eq!(document.text, source);
    assert_eq!(&source[document.headings[0].span.clone()], "Stock");
    assert_eq!(document.cells(&document.tables[0]), [["Part", "Qty"], ["hex bolt", "5"]]);
}

#[test]
fn html_gives_what_a_browser_shows() {
    let page = r#"<!doctype html><title>Bill</title><style>.old { display: none }</style><script>if (a<b) x("</p>")</script>
        <h2>For <a href="/x">A_B &amp; Co*</a></h2><p>Due&nbsp;on
        <b>1</b>5 May<br>10<sup>2</sup> m, on the 4<sup>th</sup><div class=old><div>old</div>older</div>
        <ol start=3><li>one<li>two</ol><!-- a note -->"#;
    let shown = "Bill\n\n## For A_B & Co*\n\nDue on 15 May\n10^2 m, on the 4th\n\n3. one\n4. two";
    assert_eq!(text(page, Format::Html), shown);
}

#[test]
fn a_table_that_only_lays_a_page_out_gives_its_content() {
    let nested = "<table><tr><td>Menu<td><h1>Bill</h1><table><tr><td>a<td>1</table></table>";
    assert_eq!(text(nested, Format::Html), "Menu\n\n# Bill\n\n| a | 1 |\n|---|---|");
}

#[test]
fn a_mail_fails_with_its_attachment_and_names_one_that_is_not_read() {
    let mail = |name: &str| {
        format!(
            "Subject: Bill\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\nSee below.\n--b\n\
             Content-Type: application/octet-stream\nContent-Disposition: attachment; filename={name}\n\nxyz\n--b--\n"
        )
    };
    assert_refused(mail("bill.pdf"), Format::Mail, r#"its attachment "bill.pdf" cannot be read"#);
    assert!(
        text(mail("bill.dwg"), Format::Mail).ends_with("bill.dwg\n\n[It is of a kind that is not read.]")
    );
}
