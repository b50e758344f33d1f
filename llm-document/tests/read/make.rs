//! Writes small files, and a long statement in several formats.

use std::io::Write;

pub fn archive(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, text) in parts {
        archive
            .start_file(*name, zip::write::SimpleFileOptions::default().compression_level(Some(1)))
            .unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn word(body: &str) -> Vec<u8> {
    let namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main";
    let document = format!(r#"<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>"#);
    archive(&[("word/document.xml", &document)])
}

fn stream(keys: &str, content: &str) -> Vec<u8> {
    let mut packer = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(content.as_bytes()).unwrap();
    let packed = packer.finish().unwrap();
    let start = format!("<<{keys}/Filter/FlateDecode/Length {}>>\nstream\n", packed.len());
    [start.as_bytes(), &packed, b"\nendstream"].concat()
}

/// A PDF whose font `/F` is Helvetica and `/C` a Chinese one, and whose `/X` is a form that draws itself twice.
pub fn pdf(pages: &[impl AsRef<str>], trailer: &str) -> Vec<u8> {
    let kids: String = (0..pages.len()).map(|at| format!("{} 0 R ", 4 + 2 * at)).collect();
    let chinese = "/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[<</Type/Font\
        /Subtype/CIDFontType0/BaseFont/STSong-Light/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>\
        /FontDescriptor<</FontName/STSong-Light/Flags 6>>>>]";
    let fonts = format!("/F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>/C<</Type/Font{chinese}>>");
    let resources = format!("/Resources<</Font<<{fonts}>>/XObject<</X 3 0 R>>>>");
    let mut objects: Vec<Vec<u8>> = vec![
        "<</Type/Catalog/Pages 2 0 R>>".into(),
        format!("<</Type/Pages/Kids[{kids}]/Count {}/MediaBox[0 0 600 800]{resources}>>", pages.len()).into(),
        stream("/Subtype/Form/BBox[0 0 9 9]", "/X Do /X Do"),
    ];
    for page in pages {
        objects.push(format!("<</Type/Page/Parent 2 0 R/Contents {} 0 R>>", objects.len() + 2).into());
        objects.push(stream("", page.as_ref()));
    }
    let size = objects.len() + 1;
    let mut pdf = b"%PDF-1.4\n".to_vec();
    let mut table = format!("xref\n0 {size}\n0000000000 65535 f \n");
    for (number, object) in (1..).zip(&objects) {
        table += &format!("{:010} 00000 n \n", pdf.len());
        pdf.extend([format!("{number} 0 obj\n").as_bytes(), object, b"\nendobj\n"].concat());
    }
    let end =
        format!("{table}trailer\n<</Root 1 0 R/Size {size}{trailer}>>\nstartxref\n{}\n%%EOF\n", pdf.len());
    [pdf, end.into()].concat()
}

/// Draws words in a size of 10, from the point `x`, on the baseline `y`, which grows up the page.
pub fn at(x: f64, y: f64, words: &str) -> String {
    format!("BT /F 10 Tf {x} {y} Td ({words}) Tj ET\n")
}

/// Draws a number so that it ends at the point `x`.
pub fn flush_right(x: f64, y: f64, number: &str) -> String {
    let width: f64 = number.chars().map(|char| if char.is_ascii_digit() { 5.56 } else { 2.78 }).sum();
    at(x - width, y, number)
}

pub const ROWS_A_PAGE: usize = 50;

/// A bank statement, with its header first. Each row leaves one of two amounts empty.
pub struct Statement(pub Vec<[String; 5]>);

impl Statement {
    pub fn of(rows: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(1);
        let mut all = vec![["Date", "Details", "Paid out", "Paid in", "Balance"].map(String::from)];
        for number in 0..rows {
            let payee = ["Corner Cafe", "Rent", "Northern Gas and Power", "Salary"][random.usize(..4)];
            let [amount, balance] =
                [(); 2].map(|()| format!("{}.{:02}", random.u32(1..9_999), random.u8(..100)));
            let [out, into] =
                if payee == "Salary" { [String::new(), amount] } else { [amount, String::new()] };
            all.push([
                format!("2026-01-{:02}", number % 28 + 1),
                format!("{payee} {number}"),
                out,
                into,
                balance,
            ]);
        }
        Self(all)
    }

    fn written(&self, row: [&str; 2], cell: [&str; 2]) -> String {
        let cells = |cells: &[String; 5]| cells.iter().map(|text| cell.join(text)).collect::<String>();
        self.0.iter().map(|one| row.join(&cells(one))).collect()
    }

    pub fn html(&self) -> Vec<u8> {
        format!("<table>{}</table>", self.written(["<tr>", "</tr>"], ["<td>", "</td>"])).into()
    }

    pub fn docx(&self) -> Vec<u8> {
        let start =
            r#"<w:tc><w:tcPr><w:tcW w:w="1800"/></w:tcPr><w:p><w:pPr><w:jc w:val="left"/></w:pPr><w:r><w:t>"#;
        word(&format!(
            "<w:tbl>{}</w:tbl>",
            self.written(["<w:tr>", "</w:tr>"], [start, "</w:t></w:r></w:p></w:tc>"])
        ))
    }

    pub fn pdf(&self) -> Vec<u8> {
        pdf(&self.pages(), "")
    }

    /// They have no ruled lines, and only the first has the header.
    pub fn pages(&self) -> Vec<String> {
        let line = |(position, [date, details, out, into, balance]): (usize, &[String; 5])| {
            let y = 770.0 - 14.0 * position as f64;
            let amounts = [(380.0, out), (460.0, into), (550.0, balance)].map(|(x, amount)| {
                match amount.starts_with(char::is_alphabetic) {
                    true => at(x - 50.0, y, amount),
                    false => flush_right(x, y, amount),
                }
            });
            at(40.0, y, date) + &at(120.0, y, details) + &amounts.concat()
        };
        let pages =
            self.0.chunks(ROWS_A_PAGE).map(|rows| rows.iter().enumerate().map(line).collect::<String>());
        pages.collect()
    }
}
