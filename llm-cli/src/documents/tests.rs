use super::{Document, docx, pdf, read};
use std::io::Write;

fn file(name: &str, bytes: impl AsRef<[u8]>) -> anyhow::Result<Document> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join(name), bytes)?;
    read(&folder.path().join(name))
}

fn text(name: &str, bytes: impl AsRef<[u8]>) -> String {
    file(name, bytes).unwrap().text
}

#[track_caller]
fn assert_refused(result: anyhow::Result<Document>, why: &str) {
    let error = result.map(|document| document.text).unwrap_err().to_string();
    assert!(error.contains(why), "{error}");
}

#[test]
fn text_is_the_same_however_it_was_saved() {
    for (name, plain) in
        [("a.txt", "Café\n李雷 is 28\n"), ("a.MD", "# A\n\n- é\n"), ("a.html", "<pre>é\n李</pre>")]
    {
        let windows = format!("\u{feff}{}", plain.replace('\n', "\r\n"));
        let utf16 = |order: fn(u16) -> [u8; 2]| Vec::from_iter(windows.encode_utf16().flat_map(order));
        for bytes in [
            windows.clone().into(),
            utf16(u16::to_le_bytes),
            utf16(u16::to_be_bytes),
            plain.replace('\n', "\r").into(),
        ] {
            assert_eq!(text(name, bytes), text(name, plain));
        }
    }
    assert_refused(file("a.txt", b"Caf\xe9"), "save it as UTF-8");
    assert_refused(file("a.txt", b"a\0b\0"), "not text");
    assert_refused(file("a.md", " \n"), "no text");
}

#[test]
fn a_file_over_the_limit_is_refused_unread() {
    let large = tempfile::NamedTempFile::new().unwrap();
    large.as_file().set_len(1 << 30).unwrap();
    assert_refused(read(large.path()), "limit of 256 MiB");
}

#[test]
fn html_gives_what_a_browser_shows() {
    let page = r#"<!doctype html><title>Bill</title><style>p { color: red }</style><script>if (a<b) x("</p>")</script>
        <h2>For <a href="/x">A_B &amp; Co*</a></h2><p>Due&nbsp;on
        <b>1</b>5 May<br>10<sup>2</sup> m, on the 4<sup>th</sup><div hidden><div>old</div>older</div>
        <ol start=3><li>one<li><p>two</ol><!-- a note -->
        <table><tr><th>City<th>Part<th>Qty<tr><td rowspan=2>Oslo<td>bolt<td>5<tr><td>nut<td>7<tr><td colspan=2>All<td>12</table>"#;
    let table = "| City | Part | Qty |\n|---|---|---|\n| Oslo | bolt | 5 |\n|  | nut | 7 |\n| All |  | 12 |";
    let before = "Bill\n\n## For A_B & Co*\n\nDue on 15 May\n10^2 m, on the 4th\n\n3. one\n\n4. two";
    assert_eq!(text("a.htm", page), format!("{before}\n\n{table}"));
}

#[test]
fn html_may_declare_its_encoding_and_be_laid_out_by_tables() {
    assert_eq!(
        text("a.html", b"<meta http-equiv=Content-Type content='text/html; charset=gb2312'>\xc0\xee\xc0\xd7"),
        "李雷"
    );
    let nested = "<table><tr><td>Menu<td><h1>Bill</h1><table><tr><td>a<td>1</table></table>";
    assert_eq!(text("a.html", nested), "Menu\n\n# Bill\n\n| a | 1 |\n|---|---|");
    assert_eq!(text("a.html", "<div>".repeat(50_000) + "deep"), "deep");
    assert_refused(file("a.html", "<table><td>".repeat(100)), "nested more than 64");
}

fn word(body: &str) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let parts = [
        ("document", format!("<w:document><w:body>{body}</w:body></w:document>")),
        (
            "styles",
            r#"<w:styles><w:style w:styleId="2"><w:name w:val="heading 2"/></w:style></w:styles>"#.into(),
        ),
        ("header1", "<w:hdr><w:p><w:r><w:t>Acme</w:t></w:r></w:p></w:hdr>".into()),
    ];
    for (name, xml) in parts {
        archive.start_file(format!("word/{name}.xml"), zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(xml.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn a_word_document_keeps_its_structure_and_takes_tracked_changes() {
    let run = |text: &str| format!("<w:r><w:t>{text}</w:t></w:r>");
    let cell = |text| format!("<w:tc><w:p>{}</w:p></w:tc>", run(text));
    let body = [
        format!(r#"<w:p><w:pPr><w:pStyle w:val="2"/><w:tabs><w:tab/></w:tabs></w:pPr>{}</w:p>"#, run("合同")),
        format!("<w:p>{}<w:del>{}</w:del><w:ins>{}</w:ins>", run("R&amp;D pays "), run("90"), run("80")),
        "<w:r><w:rPr><w:vanish/></w:rPr><w:t>secret</w:t></w:r><w:r><w:tab/><w:t>&#8364;</w:t></w:r></w:p>"
            .into(),
        format!(r#"<w:p><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr>{}</w:p>"#, run("first")),
        format!(
            "<w:tbl><w:tr>{}{}</w:tr><w:tr>{}{}</w:tr></w:tbl>",
            cell("Part"),
            cell("Qty"),
            cell("bolt"),
            cell("5")
        ),
    ];
    let expected = "Acme\n\n## 合同\n\nR&D pays 80\t€\n\n- first\n\n| Part | Qty |\n|---|---|\n| bolt | 5 |";
    assert_eq!(text("a.docx", word(&body.concat())), expected);
}

#[test]
fn a_word_document_that_cannot_be_read_says_why() {
    let whole = word("<w:p><w:r><w:t>Some text</w:t></w:r></w:p>");
    assert_refused(file("a.docx", &whole[..whole.len() / 2]), "damaged");
    assert_refused(file("a.docx", word("<w:p>")), "damaged");
    assert_refused(file("a.docx", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"), "locked with a password");
    let large = docx::read(&word(&" ".repeat(2 << 20)), 1 << 20).unwrap_err();
    assert_eq!(large.to_string(), "the file unpacks to more than the limit of 1 MiB");
}

/// A PDF with these pages, whose font `/F` is Helvetica, `/C` a Chinese one, and whose `/X` is a form that draws itself twice.
fn pdf_of(pages: &[&str], trailer: &str) -> Vec<u8> {
    let stream = |keys: &str, content: &str| {
        let mut packer = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
        packer.write_all(content.as_bytes()).unwrap();
        let packed = packer.finish().unwrap();
        [
            format!("<<{keys}/Filter/FlateDecode/Length {}>>\nstream\n", packed.len()).as_bytes(),
            &packed,
            b"\nendstream",
        ]
        .concat()
    };
    let kids: String = (0..pages.len()).map(|at| format!("{} 0 R ", 4 + 2 * at)).collect();
    let chinese = "/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[<</Type/Font/Subtype/CIDFontType0\
        /BaseFont/STSong-Light/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>/FontDescriptor<</FontName/STSong-Light/Flags 6>>>>]";
    let resources = format!(
        "/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>/C<</Type/Font{chinese}>>>>/XObject<</X 3 0 R>>"
    );
    let mut objects: Vec<Vec<u8>> = vec![
        "<</Type/Catalog/Pages 2 0 R>>".into(),
        format!(
            "<</Type/Pages/Kids[{kids}]/Count {}/MediaBox[0 0 600 800]/Resources<<{resources}>>>>",
            pages.len()
        )
        .into(),
        stream("/Subtype/Form/BBox[0 0 9 9]", "/X Do /X Do"),
    ];
    for page in pages {
        objects.push(format!("<</Type/Page/Parent 2 0 R/Contents {} 0 R>>", objects.len() + 2).into());
        objects.push(stream("", page));
    }
    let mut pdf = b"%PDF-1.4\n".to_vec();
    let mut table = format!("xref\n0 {}\n0000000000 65535 f \n", objects.len() + 1);
    for (number, object) in (1..).zip(&objects) {
        table += &format!("{:010} 00000 n \n", pdf.len());
        pdf.extend([format!("{number} 0 obj\n").as_bytes(), object, b"\nendobj\n"].concat());
    }
    let end = format!(
        "{table}trailer\n<</Root 1 0 R/Size {}{trailer}>>\nstartxref\n{}\n%%EOF\n",
        objects.len() + 1,
        pdf.len()
    );
    [pdf, end.into()].concat()
}

fn at(x: usize, y: usize, words: &str) -> String {
    format!("BT /F 10 Tf {x} {y} Td ({words}) Tj ET\n")
}

const PICTURE: &str = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q";

#[test]
fn a_pdf_gives_its_text_with_the_start_of_each_page() {
    let by_columns =
        [at(50, 700, "Part"), at(50, 688, "hex bolt"), at(200, 700, "Qty"), at(200, 688, "5")].concat();
    let turned = "BT /F 10 Tf 0 1 -1 0 100 100 Tm [(Ke) 30 (rned) -300 (words)] TJ 0 -12 Td (below) Tj ET";
    let chinese = "BT /C 10 Tf 50 700 Td <674E96F7> Tj ET";
    let Document { text, page_starts } =
        file("a.PDF", pdf_of(&[&by_columns, PICTURE, turned, chinese], "")).unwrap();
    let pages =
        ["Part  Qty\nhex bolt  5", "[Page 2 is a picture, and has no text.]", "Kerned words\nbelow", "李雷"];
    assert_eq!(text, pages.join("\n\n"));
    assert_eq!(page_starts, pages.map(|page| text.find(page).unwrap()));
}

#[test]
fn text_that_is_drawn_twice_for_bold_is_read_once() {
    let stroked = "BT 2 Tr /F 10 Tf 50 700 Td (4) Tj (4) Tj (.01 ill) Tj ET";
    let shifted = "BT 0 Tr /F 10 Tf 50 688 Td (Total 1100) Tj 0.3 0 Td (Total 1100) Tj ET";
    assert_eq!(text("a.pdf", pdf_of(&[&format!("{stroked} {shifted}")], "")), "44.01 ill\nTotal 1100");
}

#[test]
fn columns_of_prose_are_read_one_after_the_other() {
    let line = |number| format!("This is line {number} of a long and wordy article");
    let page: String =
        (0..12).map(|number| at(50 + number / 6 * 250, 700 - number % 6 * 12, &line(number))).collect();
    let text = text("a.pdf", pdf_of(&[&page], ""));
    assert_eq!(
        Vec::from_iter(text.lines().filter(|line| !line.is_empty())),
        Vec::from_iter((0..12).map(line))
    );
}

#[test]
fn a_pdf_that_cannot_be_read_says_why() {
    let page = at(50, 700, "Some words that make the stream long enough to damage");
    assert_refused(file("a.pdf", pdf_of(&[PICTURE, PICTURE, &page], "")), "is a scan");
    assert_refused(file("a.pdf", pdf_of(&[""], "")), "no text");
    assert_refused(file("a.pdf", "Plain words"), "not a PDF");
    let hash = "ab".repeat(32);
    let lock =
        format!("/ID[<00><00>]/Encrypt<</Filter/Standard/V 2/R 3/Length 128/P -4/O<{hash}>/U<{hash}>>>");
    assert_refused(file("a.pdf", pdf_of(&[&page], &lock)), "locked with a password");

    let mut whole = pdf_of(&[&page, &page], "");
    assert_refused(file("a.pdf", &whole[..whole.len() - 300]), "its end is missing");
    let inside = memchr::memmem::rfind(&whole, b"endstream").unwrap() - 20;
    whole[inside] ^= 0x55;
    assert_refused(file("a.pdf", whole), "damaged");
    assert_refused(pdf::read(pdf_of(&[&" ".repeat(2 << 20)], ""), 1 << 20), "unpacks to more than the limit");
}

#[test]
fn a_pdf_whose_drawing_holds_itself_comes_to_an_end() {
    assert_refused(file("a.pdf", pdf_of(&["/X Do"], "")), "draws too much");
}

#[test]
fn no_damage_makes_a_reader_fail_without_an_error() {
    let mut random = fastrand::Rng::with_seed(0);
    for (name, whole) in [
        ("a.pdf", pdf_of(&[&at(50, 700, "Words")], "")),
        ("a.docx", word("<w:p><w:r><w:t>Words</w:t></w:r></w:p>")),
    ] {
        for _ in 0..100 {
            let mut damaged = whole.clone();
            damaged[random.usize(..whole.len())] = random.u8(..);
            if let Ok(document) = file(name, damaged) {
                assert!(document.text.ends_with("Words"), "{name}: {}", document.text);
            }
        }
    }
}
