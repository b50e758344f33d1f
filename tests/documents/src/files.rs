//! Writes a title and a table, whose first row is its header, in each format. No text needs escaping.

use anyhow::Result;
use std::io::{Cursor, Write};
use zip::write::SimpleFileOptions;

const ROWS_PER_PAGE: usize = 45;
/// Where each column starts on a page, in points.
const COLUMNS: [usize; 4] = [50, 140, 340, 450];

pub fn html(title: &str, rows: &[[String; 4]]) -> Vec<u8> {
    let rows: String =
        rows.iter().map(|row| format!("<tr><td>{}</td></tr>\n", row.join("</td><td>"))).collect();
    format!("<!doctype html><p>{title}</p><table>{rows}</table>").into()
}

pub fn docx(title: &str, rows: &[[String; 4]]) -> Result<Vec<u8>> {
    const SCHEMAS: &str = "http://schemas.openxmlformats.org";
    const MAIN: &str = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml";
    let paragraph = |text: &str| format!("<w:p><w:r><w:t>{text}</w:t></w:r></w:p>");
    let cells =
        |row: &[String; 4]| row.each_ref().map(|cell| format!("<w:tc>{}</w:tc>", paragraph(cell))).concat();
    let table: String = rows.iter().map(|row| format!("<w:tr>{}</w:tr>", cells(row))).collect();
    let body = format!("<w:body>{}<w:tbl>{table}</w:tbl></w:body>", paragraph(title));
    let content_type = format!(r#"<Override PartName="/word/document.xml" ContentType="{MAIN}"/>"#);
    let kind = format!("{SCHEMAS}/officeDocument/2006/relationships/officeDocument");
    let link = format!(r#"<Relationship Id="main" Type="{kind}" Target="word/document.xml"/>"#);
    let parts = [
        (
            "[Content_Types].xml",
            format!(r#"<Types xmlns="{SCHEMAS}/package/2006/content-types">{content_type}</Types>"#),
        ),
        (
            "_rels/.rels",
            format!(r#"<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{link}</Relationships>"#),
        ),
        (
            "word/document.xml",
            format!(r#"<w:document xmlns:w="{SCHEMAS}/wordprocessingml/2006/main">{body}</w:document>"#),
        ),
    ];
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in parts {
        archive.start_file(name, SimpleFileOptions::default())?;
        archive.write_all(xml.as_bytes())?;
    }
    Ok(archive.finish()?.into_inner())
}

/// Each page has the title, the header and a footer, and no ruled lines.
pub fn pdf(title: &str, rows: &[[String; 4]]) -> Vec<u8> {
    let pages = rows[1..].chunks(ROWS_PER_PAGE);
    let count = pages.len();
    let kids: String = (0..count).map(|page| format!("{} 0 R ", 4 + 2 * page)).collect();
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        format!("<< /Type /Pages /Count {count} /Kids [{kids}] /MediaBox [0 0 595 842] >>"),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>".to_owned(),
    ];
    let show = |x: usize, y: usize, text: &str| format!("BT /F 10 Tf {x} {y} Td ({text}) Tj ET\n");
    for (number, page) in (1..).zip(pages) {
        let mut content = show(50, 800, title) + &show(260, 30, &format!("Page {number} of {count}"));
        for (line, row) in rows[..1].iter().chain(page).enumerate() {
            content.extend(COLUMNS.iter().zip(row).map(|(x, cell)| show(*x, 760 - 15 * line, cell)));
        }
        let stream = objects.len() + 2;
        objects.push(format!(
            "<< /Type /Page /Parent 2 0 R /Resources << /Font << /F 3 0 R >> >> /Contents {stream} 0 R >>"
        ));
        objects.push(format!("<< /Length {} >>\nstream\n{content}\nendstream", content.len()));
    }
    let mut file = String::from("%PDF-1.4\n");
    let size = objects.len() + 1;
    let mut offsets = format!("xref\n0 {size}\n0000000000 65535 f \n");
    for (number, object) in (1..).zip(&objects) {
        offsets += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    format!("{file}{offsets}trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{}\n%%EOF\n", file.len())
        .into()
}
