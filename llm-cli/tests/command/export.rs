//! `export`, to CSV and to a workbook.

use crate::desk::{Desk, RUN};
use crate::reports::{lines, result};
use calamine::{Data, Reader, Xlsx};
use serde_json::{Value, json};
use std::io::Read;

const EXPORT: &[&str] = &["export", "out.jsonl"];

fn invoice(id: Value, value: Value) -> Value {
    let line = json!({"properties": {"item": {"type": "string"}, "amount": {"type": "number"}}});
    let properties = json!({
        "number": {"type": "string"},
        "date": {"type": "string", "format": "date"},
        "lines": {"type": "array", "items": {"$ref": "#/definitions/line"}},
        "total": {"type": "number", "x-equals": "sum(lines.amount)"},
    });
    let mut record = result(id.clone(), value);
    record["text"] = format!("text of {}", id.as_str().unwrap_or("a row")).into();
    record["schema"] = json!({"properties": properties, "definitions": {"line": line}});
    record
}

/// One with two lines, one with none, and one that failed.
fn invoices() -> Vec<Value> {
    let lines = json!([{"item": "=tea", "amount": 2.5}, {"item": "茶", "amount": -1}]);
    let mut first =
        invoice(json!("a"), json!({"number": "007", "date": "2027-03-15", "lines": lines, "total": 1.5}));
    first["evidence"] = json!([
        {"path": "total", "support": "quoted", "confidence": 0.99},
        {"path": "lines[1].amount", "support": "quoted", "confidence": 0.4},
    ]);
    let mut second = invoice(json!("b"), json!({"date": "1850-01-02", "lines": []}));
    second["withheld"] = json!([{"path": "number", "value": "X", "reason": "not_in_input"}]);
    let mut third = invoice(json!("c"), Value::Null);
    third.as_object_mut().unwrap().remove("value");
    third["error"] = json!({"kind": "invalid", "message": "lines[0].amount: no", "rest": {"number": "9"}});
    vec![first, second, third]
}

/// Each sheet's name and rows. A date is `{"date": "…"}`.
pub fn sheets(desk: &Desk, name: &str) -> Value {
    let mut workbook: Xlsx<_> = calamine::open_workbook(desk.path(name)).unwrap();
    let cell = |cell: &Data| match cell {
        Data::Empty => Value::Null,
        Data::String(text) => json!(text),
        Data::Bool(boolean) => json!(boolean),
        Data::Float(number) if number.fract() == 0.0 => json!(*number as i64),
        Data::Float(number) => json!(number),
        Data::DateTime(moment) => json!({"date": moment.as_f64()}),
        other => panic!("{other:?}"),
    };
    let rows = |range: calamine::Range<Data>| {
        Value::from_iter(range.rows().map(|row| Value::from_iter(row.iter().map(cell))))
    };
    workbook.worksheets().into_iter().map(|(name, range)| (name, rows(range))).collect()
}

/// The cells of a sheet that have a colour, such as `B2`.
fn marked(desk: &Desk, name: &str, sheet: usize) -> Vec<String> {
    let mut archive = zip::ZipArchive::new(std::fs::File::open(desk.path(name)).unwrap()).unwrap();
    let mut part = |name: &str| {
        let mut xml = String::new();
        archive.by_name(name).unwrap().read_to_string(&mut xml).unwrap();
        xml
    };
    let styles = part("xl/styles.xml");
    let styles = styles.split_once("<cellXfs").unwrap().1.split("<xf ").skip(1);
    let is_filled: Vec<bool> = styles.map(|style| !style.contains("fillId=\"0\"")).collect();
    let cells = regex::Regex::new(r#"<c r="(\w+)" s="(\d+)""#).unwrap();
    let xml = part(&format!("xl/worksheets/sheet{sheet}.xml"));
    let filled = cells.captures_iter(&xml).filter(|cell| is_filled[cell[2].parse::<usize>().unwrap()]);
    filled.map(|cell| cell[1].to_owned()).collect()
}

#[test]
fn an_export_has_a_column_for_each_field_and_no_formula() {
    let desk = Desk::new();
    let values = [
        (json!("=1+1"), json!({"id": -5, "who": {"name": " @SUM(A1)"}, "tags": ["-a", "b"], "=x": "a;=1"})),
        (json!(-2), json!({"who": {"name": "李雷, \"Lei\""}, "tags": [{"qty": 2}], "=x": "+1"})),
    ];
    desk.write("out.jsonl", lines(values.map(|(id, value)| result(id, value))));
    assert_eq!(
        desk.call(&[&["export", "out.jsonl"]]).says(0, "").out,
        "\u{feff}id,value.id,who.name,tags,'=x,error\n\
         '=1+1,-5,' @SUM(A1),'-a; b,a;'=1,\n\
         -2,,\"李雷, \"\"Lei\"\"\",\"[{\"\"qty\"\":2}]\",'+1,\n"
    );
}

#[test]
fn columns_follow_the_schema_through_references() {
    let desk = Desk::new();
    let mut record = result(json!(1), json!({"prices": {"tea": 2}, "boss": {"boss": {"name": "Li"}}}));
    let person = json!({"anyOf": [{"$ref": "#/$defs/Person"}, {"type": "null"}]});
    record["schema"] = json!({
        "properties": {"boss": person, "prices": {"additionalProperties": {"type": "number"}}},
        "$defs": {"Person": {"properties": {"name": {"type": "string"}, "boss": person}}},
    });
    desk.write("out.jsonl", lines([record]));
    assert_eq!(
        desk.call(&[&["export", "out.jsonl"]]).out,
        "\u{feff}id,boss.name,boss.boss,prices,error\n1,,\"{\"\"name\"\":\"\"Li\"\"}\",\"{\"\"tea\"\":2}\",\n"
    );
}

#[test]
fn a_run_into_a_table_keeps_the_order_of_the_input_and_resumes() {
    let desk = Desk::new();
    let arguments = [RUN, &["in.csv", "--out", "out.csv"]];
    desk.write("in.csv", "id,text\na,\nb,two\n");
    desk.call(&arguments).says(2, "1 failed");
    assert!(desk.read("out.csv").contains("\na,,,,malformed_row: `text` is empty\nb,"));
    desk.write("in.csv", "id,text\na,one\nb,two\n");
    desk.call(&arguments).says(0, "1 done before");
    assert_eq!(
        desk.read("out.csv"),
        "\u{feff}id,summary,topic,urgent,error\na,one,other,false,\nb,two,other,false,\n"
    );
}

#[test]
fn line_items_get_a_row_each_and_a_failed_record_keeps_what_was_found() {
    let desk = Desk::new();
    desk.write("out.jsonl", lines(invoices()));
    assert_eq!(
        desk.call(&[EXPORT]).says(0, "").out,
        "\u{feff}id,number,date,lines row,lines.item,lines.amount,total,error\n\
         a,007,2027-03-15,1,'=tea,2.5,1.5,\n\
         a,007,2027-03-15,2,茶,-1,1.5,\n\
         b,,1850-01-02,,,,,\n\
         c,9,,,,,,\"invalid: lines, row 1, amount: no\"\n"
    );
    let one_row = desk.call(&[EXPORT, &["--one-row"]]).out;
    assert!(
        one_row.starts_with("\u{feff}id,number,date,lines,total,error\na,007,2027-03-15,\"[{"),
        "{one_row}"
    );
    desk.call(&[EXPORT, &["--out", "out.tsv"]]).says(0, "");
    assert!(desk.read("out.tsv").contains("\nb\t\t1850-01-02\t"));
    desk.call(&[EXPORT, &["--out", "out.xls"]]).says(1, "name a .xlsx or a .csv file");
}

#[test]
fn of_several_lists_one_may_be_chosen_for_the_rows() {
    let desk = Desk::new();
    let values = [json!({"a": [], "b": []}), json!({"a": [{"x": 1}], "b": [{"y": 2}, {"y": 3}]})];
    desk.write("out.jsonl", lines((1..).zip(values).map(|(id, value)| result(json!(id), value))));
    assert!(desk.call(&[EXPORT]).out.starts_with("\u{feff}id,a,b,error\n"));
    assert_eq!(
        desk.call(&[EXPORT, &["--rows-of", "b"]]).out,
        "\u{feff}id,a,b row,b.y,error\n1,,,,\n2,\"[{\"\"x\"\":1}]\",1,2,\n2,\"[{\"\"x\"\":1}]\",2,3,\n"
    );
    desk.call(&[EXPORT, &["--rows-of", "c"]])
        .says(1, r#"`c` is no list of records. The results have ["a", "b"]"#);
}

#[test]
fn a_workbook_has_types_marks_and_a_sheet_for_each_list() {
    let desk = Desk::new();
    let mut records = invoices();
    records[0]["columns"] = json!({"branch": "Oslo", "total": "unknown"});
    desk.write("out.jsonl", lines(records));
    desk.call(&[EXPORT, &["--out", "out.XLSX"]]).says(0, "");
    assert_eq!(
        sheets(&desk, "out.XLSX"),
        json!({
            "Results": [
                ["id", "branch", "input.total", "number", "date", "lines count", "total", "error"],
                ["a", "Oslo", "unknown", "007", {"date": 46461.0}, 2, 1.5, null],
                ["b", null, null, null, "1850-01-02", 0, null, null],
                ["c", null, null, "9", null, null, null, "invalid: lines, row 1, amount: no"],
            ],
            "lines": [["id", "lines row", "item", "amount"], ["a", 1, "=tea", 2.5], ["a", 2, "茶", -1]],
        })
    );
    assert_eq!(marked(&desk, "out.XLSX", 1), ["F2", "D3"]);
    assert_eq!(marked(&desk, "out.XLSX", 2), ["D3"]);
    assert!(desk.call(&[EXPORT]).out.contains("\na,Oslo,unknown,007,"));
}

#[test]
fn what_excel_would_change_stays_text_or_is_refused() {
    let desk = Desk::new();
    let formatted = |format| json!({"type": "string", "format": format});
    let decimal = json!({"anyOf": [{"type": "number"}, {"type": "string"}]});
    let value = json!({"price": "-12.50", "code": "007", "big": 9_007_199_254_740_993_u64, "at": "06:00:00", "zoned": "06:00:00+02:00"});
    let mut record = result(json!(12_345_678_901_234_567_890_u64), value);
    record["schema"] = json!({"properties": {
        "price": decimal, "code": decimal, "big": {"type": "integer"}, "at": formatted("time"), "zoned": formatted("time"),
    }});
    desk.write("out.jsonl", lines([record]));
    desk.call(&[EXPORT, &["--out", "out.xlsx"]]).says(0, "");
    let row = json!(["12345678901234567890", -12.5, "007", "9007199254740993", {"date": 0.25}, "06:00:00+02:00", null]);
    assert_eq!(sheets(&desk, "out.xlsx")["Results"][1], row);

    desk.write("out.jsonl", lines([result(json!("long"), json!({"a": "x".repeat(40_000)}))]));
    desk.call(&[EXPORT, &["--out", "out.xlsx"]]).says(1, "the id \"long\": a cell holds 32767 characters");
    assert_eq!(sheets(&desk, "out.xlsx")["Results"][1], row);
}

#[test]
fn sheets_can_be_joined_when_lists_nest_and_ids_repeat() {
    let desk = Desk::new();
    let order = |part| json!({"results": [{"id": "x", "a/b": [{"part": part}]}]});
    desk.write("out.jsonl", lines(["nut", "bolt"].map(|part| result(json!(1), order(part)))));
    desk.call(&[EXPORT, &["--out", "out.xlsx"]]).says(0, "");
    assert_eq!(
        sheets(&desk, "out.xlsx"),
        json!({
            "Results": [["id", "results count", "error", "record number"], [1, 1, null, 1], [1, 1, null, 2]],
            "results 2": [
                ["id", "record number", "results row", "results.id", "a/b count"],
                [1, 1, 1, "x", 1],
                [1, 2, 1, "x", 1],
            ],
            "results.a_b": [
                ["id", "record number", "results row", "results.a/b row", "part"],
                [1, 1, 1, 1, "nut"],
                [1, 2, 1, 1, "bolt"],
            ],
        })
    );
}

#[test]
fn rows_that_do_not_fit_in_memory_at_once_are_in_the_order_of_the_input() {
    let desk = Desk::new();
    let mut numbers: Vec<u32> = (0..20_000).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut numbers);
    let record = |line| json!({"format": 2, "id": line, "line": line, "input": "", "value": {"n": line}});
    desk.write("out.jsonl", lines(numbers.into_iter().map(record)));
    let rows: String = (0..20_000).map(|line| format!("{line},{line},\n")).collect();
    assert!(desk.call(&[EXPORT]).out == format!("\u{feff}id,n,error\n{rows}"));
}

#[test]
fn corrections_replace_values_and_each_record_says_whether_it_is_confirmed() {
    let desk = Desk::new();
    desk.write("out.jsonl", lines(invoices()));
    let first = json!({"id": "a", "text": "text of a", "value": {"lines": [{"item": "tea", "amount": 4}], "total": 4}});
    desk.write("mine.jsonl", lines([first.clone()]));
    let exact = r#"{"id": "c", "value": {"number": "9", "total": 1234567890.123456789012345}}"#;
    desk.write("yours.jsonl", format!("\u{feff}{first}\r\n\r\n{exact}"));
    let corrections = &["--corrections", "mine.jsonl", "--corrections", "yours.jsonl"];
    assert_eq!(
        desk.call(&[EXPORT, corrections]).says(0, "").out,
        "\u{feff}id,number,date,lines row,lines.item,lines.amount,total,confirmed,error\n\
         a,,,1,tea,4,4,true,\n\
         b,,1850-01-02,,,,,false,\n\
         c,9,,,,,1234567890.123456789012345,true,\n"
    );
    desk.call(&[EXPORT, corrections, &["--out", "out.xlsx"]]).says(0, "");
    assert_eq!(sheets(&desk, "out.xlsx")["Results"][1], json!(["a", null, null, 1, 4, true, null]));
    assert_eq!(marked(&desk, "out.xlsx", 1), ["B3"]);

    desk.write("yours.jsonl", r#"{"id": "b", "value": {"date": "31 Jan 2024", "total": "1,200.50"}}"#);
    let respelt = desk.call(&[EXPORT, corrections]).says(0, "").out;
    assert!(respelt.contains("\nb,,2024-01-31,,,,1200.5,true,\n"), "{respelt}");

    for (sample, code, words) in [
        (json!({"id": "b", "value": {"total": 5, "note": "late"}}), 1, "no place for what is at `note`"),
        (
            json!({"id": "a", "value": {"total": 5}}),
            1,
            "mine.jsonl, line 1 and yours.jsonl, line 1 correct one",
        ),
        (
            json!({"id": "b", "value": {"lines": [{"amount": 1}], "total": 5}}),
            1,
            "sum(lines.amount), which is 1",
        ),
        (json!({"id": "b", "text": "another text", "value": {}}), 2, "yours.jsonl, line 1: no result has"),
        (
            json!({"id": "z", "text": "text of b", "value": {}}),
            2,
            "1 of the 2 corrections are not in the table",
        ),
    ] {
        desk.write("yours.jsonl", lines([sample]));
        let ended = desk.call(&[EXPORT, corrections]).says(code, words);
        assert_eq!(ended.out.contains("\nb,,1850-01-02,,,,,false,\n"), code == 2);
    }
}

#[test]
fn a_correction_follows_a_row_that_has_moved_and_no_other() {
    let desk = Desk::new();
    let sample = |id, text| json!({"id": id, "text": text, "value": {"summary": id, "topic": "fault", "urgent": true}});
    desk.write("samples.jsonl", lines([sample("in.csv:2", "moved"), sample("in.csv:5", "twice")]));
    desk.write("in.csv", "text\nnew\nmoved\ntwice\ntwice\n");
    desk.call(&[RUN, &["in.csv", "--out", "out.jsonl"]]).says(0, "");
    assert_eq!(
        desk.call(&[EXPORT, &["--corrections", "samples.jsonl"]]).says(0, "").out,
        "\u{feff}id,summary,topic,urgent,confirmed,error\n\
         in.csv:2,new,other,false,false,\n\
         in.csv:3,in.csv:2,fault,true,true,\n\
         in.csv:4,twice,other,false,false,\n\
         in.csv:5,in.csv:5,fault,true,true,\n"
    );
}

#[test]
fn a_run_writes_a_workbook_and_resumes_it() {
    let desk = Desk::new();
    let arguments = [RUN, &["in.csv", "--out", "out.xlsx"]];
    desk.write("in.csv", "id,text\na,one\n");
    desk.call(&arguments).says(0, "1 done now");
    desk.write("in.csv", "id,text\na,one\nb,two\n");
    desk.call(&arguments).says(0, "1 done before");
    assert_eq!(sheets(&desk, "out.xlsx")["Results"][2], json!(["b", "two", "other", false, null]));
}
