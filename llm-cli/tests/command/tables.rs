//! CSV and XLSX, as people save them.

use crate::desk::{Desk, Ended, RUN, outcomes, records};
use serde_json::{Value, json};
use std::io::{Cursor, Write};
use zip::write::{SimpleFileOptions, ZipWriter};

fn run(name: &str, content: impl AsRef<[u8]>, more: &[&str]) -> Ended {
    let desk = Desk::new();
    desk.write(name, content);
    desk.call(&[RUN, &[name], more])
}

#[test]
fn a_table_gives_the_same_rows_however_it_was_saved() {
    let plain = "id,text\n007,\"Hello, \"\"you\"\"; bye\"\n8,\"两行\nof text\"\n";
    let semicolons = "id;text\n007;\"Hello, \"\"you\"\"; bye\"\n8;\"两行\nof text\"";
    let tabs = "\u{feff}id\ttext\r\n007\tHello, \"you\"; bye\r\n8\t\"两行\r\nof text\"\r\n";
    let variants: [Vec<u8>; 10] = [
        plain.into(),
        semicolons.into(),
        format!("\u{feff}{}", plain.replace('\n', "\r\n")).into(),
        tabs.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        tabs.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        format!("\n,\n{}\n,\n\n", plain.replace("\n8", "\n\n , \n8")).into(),
        format!("Tickets, March;\nText;\n;\n{semicolons}").into(),
        format!("sep=;\n{semicolons}").into(),
        plain.replace("id,text", " ID , Text ,").into(),
        plain.replace("\n8", "\nid,text\n8").into(),
    ];
    for variant in variants {
        let rows = outcomes(&run("in.csv", &variant, &[]).says(0, "").out);
        let shown = String::from_utf8_lossy(&variant);
        assert_eq!(rows, json!([["007", "Hello, \"you\"; bye"], ["8", "两行\nof text"]]), "{shown}");
    }
}

#[test]
fn in_a_table_of_one_column_a_comma_is_text_and_rows_are_named_by_line() {
    let ended = run(
        "in.csv",
        "Comment\r\n\"two\r\nlines\"\r\n\r\nlate, and broken\r\n",
        &["--text-column", "comment"],
    );
    assert_eq!(outcomes(&ended.out), json!([["in.csv:2", "two\nlines"], ["in.csv:5", "late, and broken"]]));
}

#[test]
fn a_row_that_would_be_misread_fails_and_says_why() {
    for (row, words) in [
        (&b"2,late, and broken\n"[..], "line 3: it has more cells than the header"),
        (b"2,\"open\n3,\"next\"\n", "line 3: a quote is left open"),
        (b"2,\"cut o", "line 3: a quote is left open"),
        (b"2,\n", "line 3: `text` is empty"),
    ] {
        let ended = run("in.csv", [b"id,text\n1,fine\n", row].concat(), &[]).says(2, words);
        assert_eq!(outcomes(&ended.out), json!([["1", "fine"], ["2", "malformed_row"]]));
    }
    run("in.csv", "id,text\n".to_owned() + &"a,".repeat(20_000), &[]).says(2, "limit of 16384 columns");
    run("in.csv", "text,text\na,b\n", &[]).says(1, "`text` twice");
    run("in.csv", "id,text\na,b\n", &["--id-column", "key"]).says(1, "it has no `key`");
}

/// Each sheet is a list of rows, in which `"#N/A"` is an error, and a list is runs of text, each after its font.
fn workbook(sheets: &[(&str, Value)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, xml: String| {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(xml.as_bytes()).unwrap();
    };
    let link = |id: &str, kind: &str, target: &str| {
        let kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
        format!(r#"<Relationship Id="{id}" Type="{kinds}/{kind}" Target="{target}"/>"#)
    };
    let cell = |value: &Value| match value {
        Value::String(text) if text == "#N/A" => r#"<c t="e"><v>#N/A</v></c>"#.into(),
        Value::String(text) => format!(r#"<c t="inlineStr"><is><t>{text}</t></is></c>"#),
        Value::Array(runs) => {
            let run = |run: &Value| {
                format!("<r><rPr>{}</rPr><t>{}</t></r>", run[0].as_str().unwrap(), run[1].as_str().unwrap())
            };
            format!(r#"<c t="inlineStr"><is>{}</is></c>"#, runs.iter().map(run).collect::<String>())
        }
        number => format!("<c><v>{number}</v></c>"),
    };
    let mut list = String::new();
    let mut links = String::new();
    for (name, rows) in sheets {
        list += &format!(r#"<sheet name="{name}" r:id="{name}"/>"#);
        links += &link(name, "worksheet", &format!("worksheets/{name}.xml"));
        let row = |row: &Value| {
            format!("<row>{}</row>", row.as_array().unwrap().iter().map(cell).collect::<String>())
        };
        let rows: String = rows.as_array().unwrap().iter().map(row).collect();
        add(
            &format!("xl/worksheets/{name}.xml"),
            format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        );
    }
    add("xl/workbook.xml", format!("<workbook><sheets>{list}</sheets></workbook>"));
    add("xl/_rels/workbook.xml.rels", format!("<Relationships>{links}</Relationships>"));
    add(
        "_rels/.rels",
        format!("<Relationships>{}</Relationships>", link("a", "officeDocument", "xl/workbook.xml")),
    );
    zip.finish().unwrap().into_inner()
}

#[test]
fn the_sheet_with_the_text_is_read_and_ids_keep_their_type() {
    let tickets = json!([["Tickets"], [], ["ID", "Text"], [7, "one"], [], ["007", "两"], [9, "#N/A"]]);
    let ended = run("in.xlsx", workbook(&[("Cover", json!([["Hello"]])), ("March", tickets.clone())]), &[]);
    let ended = ended.says(2, "in.xlsx, line 7: a cell holds the error #N/A");
    assert_eq!(outcomes(&ended.out), json!([[7, "one"], ["007", "两"], [9, "malformed_row"]]));
    assert_eq!(records(&ended.out)[0]["line"], 4);

    let two = workbook(&[("March", tickets), ("April", json!([["text"], ["two"]]))]);
    run("in.xlsx", &two, &[]).says(1, "name one with --sheet");
    run("in.xlsx", &two, &["--sheet", "May"]).says(1, "no sheet `May`");
    assert_eq!(outcomes(&run("in.xlsx", &two, &["--sheet", "april"]).out), json!([["in.xlsx:2", "two"]]));
}

#[test]
fn a_workbook_that_unpacks_past_the_limit_or_past_what_it_declares_is_refused() {
    for (size, words) in [(600_u32 << 20, "unpacked, it passes the limit"), (20, "larger than its declared")]
    {
        let mut bytes = workbook(&[("March", json!([["text"], ["one"]]))]);
        // The unpacked size of the sheet, in its own header and in the archive's directory.
        let entry = bytes.windows(4).position(|sign| sign == b"PK\x01\x02").unwrap();
        for at in [22, entry + 24] {
            bytes[at..at + 4].copy_from_slice(&size.to_le_bytes());
        }
        run("in.xlsx", bytes, &[]).says(2, words);
    }
}

#[test]
fn neither_a_row_of_data_nor_a_title_is_taken_for_the_header() {
    for table in
        ["id,type,message\n1,text,Hello\n2,image,Bye", "type,message\nimage,Bye\ntext,Hello\nlink,See"]
    {
        run("in.csv", table, &[]).says(1, "no column `text`: name one with --text-column. Line 1");
    }
    for table in
        ["Notes\nauthor,notes\nAnn,x", "Notes,\nauthor,notes\nAnn,x", "Printed:,today\nauthor,notes\nAnn,x"]
    {
        let ended = run("in.csv", table, &["--text-column", "notes"]).says(0, "");
        assert_eq!(outcomes(&ended.out), json!([["in.csv:3", "x"]]), "{table}");
    }
    run("in.csv", "Notes,\nauthor,remark\nAnn,x\nLi,y", &["--text-column", "notes"]).says(1, "Line 2");
}

#[test]
fn a_table_is_decoded_as_a_whole_or_as_the_user_says() {
    let encoded = |label: &str, text: &str| {
        encoding_rs::Encoding::for_label(label.as_bytes()).unwrap().encode(text).0.into_owned()
    };
    // In GBK the first cell is also valid UTF-8.
    for (label, cells) in
        [("GBK", ["茅台", "请给我们发两箱白酒"]), ("windows-1252", ["Café crème", "Größe für 3 €"])]
    {
        let table = encoded(label, &format!("id,text\r\n1,{}\r\n2,{}\r\n", cells[0], cells[1]));
        let ended = run("in.csv", table, &[]).says(0, &format!("in.csv is read as {label}"));
        assert_eq!(outcomes(&ended.out), json!([["1", cells[0]], ["2", cells[1]]]));
    }
    let named = run("in.csv", encoded("gbk", "id,text\n1,茅台"), &["--encoding", "gbk"]);
    assert_eq!(outcomes(&named.out), json!([["1", "茅台"]]));
    for label in ["utf-8", "gbk"] {
        run("in.csv", b"id,text\n1,caf\xe9\n", &["--encoding", label]).says(2, "not in the file's encoding");
    }
    run("in.csv", "", &["--encoding", "ansi"]).says(1, "such as utf-8");
}

#[test]
fn several_columns_make_one_text_and_others_are_carried_into_the_export() {
    let options = &["--text-column", "subject", "--text-column", "body", "--keep-column", "Shop"][..];
    let csv = "id,Subject,Body,Shop\n1,Late,Still waiting,Oslo\n2,,No subject,\n";
    let lines = r#"{"id": "1", "subject": "Late", "body": "Still waiting", "shop": "Oslo"}
        {"id": "2", "subject": null, "body": "No subject"}"#;
    for (name, table) in [("in.csv", csv), ("in.jsonl", lines)] {
        let records = records(&run(name, table, options).says(0, "").out);
        let read: Vec<_> = records.iter().map(|record| json!([record["text"], record["columns"]])).collect();
        let first = json!(["subject: Late\nbody: Still waiting", {"Shop": "Oslo"}]);
        assert_eq!(read, [first, json!(["body: No subject", {"Shop": null}])]);
    }
    run("in.csv", "subject,body\na,b", options).says(1, "it has no `Shop`");

    // A column can be added to results that are already there.
    let desk = Desk::new();
    desk.write("in.csv", "id,text,shop\n1,Late,Oslo\n");
    desk.call(&[RUN, &["in.csv", "--out", "out.csv"]]).says(0, "");
    desk.call(&[RUN, &["in.csv", "--out", "out.csv", "--keep-column", "shop"]]).says(0, "1 done before");
    assert!(desk.read("out.csv").contains("Oslo"));
    assert!(!desk.model.last_request.lock().unwrap().to_string().contains("Oslo"));
}

#[test]
fn struck_text_is_left_out_of_a_row_and_raised_text_is_marked() {
    let price = json!([["", "Price:"], ["<strike/>", "2,900"], ["", "2,350"]]);
    let volume = json!([["", "10 m"], [r#"<vertAlign val="superscript"/>"#, "3"]]);
    let rows = json!([["id", "text"], [1, price], [2, volume]]);
    let ended = run("in.xlsx", workbook(&[("a", rows)]), &["--concurrency", "1"]);
    let texts = Vec::from_iter(records(&ended.out).iter().map(|record| record["text"].clone()));
    assert_eq!(texts, ["Price:2,350", "10 m^3"]);
}

#[test]
fn cells_are_read_as_they_are_shown_in_old_and_new_workbooks() {
    let texts = |name: &str, more: &[&str]| {
        let ended = Desk::new().call(&[RUN, &[&crate::documents::fixture(name)], more]);
        Value::from_iter(records(&ended.out).iter().take(4).map(|record| record["text"].clone()))
    };
    let values = ["--text-column", "value"];
    assert_eq!(texts("xlsx-hidden-and-struck.xlsx", &values), json!(["00042", "15%", "13:30", "2026-03-04"]));
    assert_eq!(texts("xls-number-formats.xls", &values), json!(["00042", "15%", "13:30:00", "2026-03-04"]));
}

#[test]
fn a_workbook_with_no_text_column_is_a_document_unless_one_is_named() {
    let offer = std::fs::read(crate::documents::fixture("xlsx-number-formats.xlsx")).unwrap();
    let ended = run("in.xlsx", &offer, &[]).says(0, "so it is one document");
    assert!(records(&ended.out)[0]["text"].as_str().unwrap().contains("| Branch code | 00420 |"));
    run("in.xlsx", &offer, &["--text-column", "remark"]).says(1, "no column `remark`");
}
