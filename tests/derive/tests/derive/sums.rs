#![allow(dead_code, reason = "most types are only parsed")]

use llm_runtime::schema::{Diff, Impact};
use llm_runtime::shape::{Field, Shape};
use llm_runtime::{Dialect, DynamicType, FaultKind, ImportErrorKind, LlmOutput, ParseError};
use rust_decimal::Decimal;
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Debug, Deserialize, LlmOutput)]
#[serde(rename_all = "camelCase")]
#[llm(max_size = 8192)]
struct Invoice {
    #[llm(length(min = 1))]
    vendor: Option<String>,
    line_items: Vec<Line>,
    #[llm(equals = sum(line_items.line_total))]
    net_amount: Decimal,
    #[serde(rename = "税 (19%)")]
    tax: Option<Money>,
    #[llm(equals = net_amount + tax)]
    total: Option<Money>,
}

#[derive(Debug, Deserialize, LlmOutput)]
#[serde(rename_all = "kebab-case")]
struct Line {
    r#type: u32,
    unit_price: f64,
    #[llm(equals = r#type * unit_price)]
    line_total: f64,
}

#[derive(Debug, Deserialize, LlmOutput)]
struct Money(Decimal);

fn invoice(amount: &str, net: &str, tax: &str, total: &str) -> String {
    let line = format!(r#"{{"type":2,"unit-price":50.20,"line-total":{amount}}}"#);
    format!(r#"{{"lineItems":[{line}],"netAmount":{net},"税 (19%)":{tax},"total":{total}}}"#)
}

/// The path and kind of each fault.
fn faults<T>(result: Result<T, ParseError>) -> Vec<String> {
    let faults = result.err().into_iter().flat_map(|error| error.faults);
    faults.map(|fault| format!("{} {:?}", fault.path, fault.kind)).collect()
}

/// `x` equals the formula. `a`, `b`, `c` and `list` are optional, and so is all in a row.
fn schema(formula: &str) -> Value {
    let number = json!({"type": ["number", "null"]});
    let row = json!({"properties": {"a": number, "b": number, "list": {"items": number}}});
    json!({"title": "Sum", "x-version": "1.0.0", "properties": {
        "a": number, "b": number, "c": number, "text": {"type": "string"},
        "list": {"items": number}, "rows": {"items": row}, "inner": row,
        "x": {"type": "number", "x-equals": formula},
    }})
}

fn with(formula: &str) -> DynamicType {
    DynamicType::from_json_schema(&schema(formula)).unwrap()
}

#[track_caller]
fn assert_verdicts(cases: &[(&str, &str, bool)]) {
    for (formula, members, passes) in cases {
        let expected: &[&str] = if *passes { &[] } else { &["x Sum"] };
        let found = faults(with(formula).parse_repair(&format!("{{{members}}}")));
        assert_eq!(found, expected, "{formula} on {members}");
    }
}

#[test]
fn a_fault_names_the_formula_and_both_figures() {
    assert!(Invoice::parse_repair(&invoice("100.40", "100.40", "19", "119.40")).unwrap().repairs.is_empty());
    let error = Invoice::parse_repair(&invoice("100.40", "100.40", "19", "100.40")).unwrap_err();
    assert_eq!(error.faults[0].kind, FaultKind::Sum);
    assert_eq!(
        error.to_string(),
        "the reply is invalid: total: expected netAmount + `税 (19%)`, which is 119.40, found 100.40"
    );
}

#[test]
fn every_failing_sum_is_listed_once_beside_other_faults() {
    let reply = invoice("1", "2", "3", "4").replacen('{', r#"{"vendor":"","#, 1);
    let all = ["vendor Constraint", "lineItems[0].line-total Sum", "netAmount Sum", "total Sum"];
    assert_eq!(faults(Invoice::parse_repair(&reply)), all);
    assert_eq!(faults(Invoice::parse_repair(&format!("Here: ```json\n{{\"invoice\": {reply}}}\n```"))), all);
    assert_eq!(faults(Invoice::parse_repair(&format!("[{reply}]"))), all);
    assert_eq!(faults(Invoice::parse_repair(&Value::from(reply).to_string())), all);
}

#[test]
fn a_reply_that_needs_no_repair_is_checked() {
    let rows = r#"[{"type":2,"unit-price":1.5,"line-total":3},{"type":2,"unit-price":1.5,"line-total":4}]"#;
    assert_eq!(faults(Vec::<Line>::parse_repair(rows)), ["[1].line-total Sum"]);
}

#[test]
fn an_invalid_operand_does_not_count_as_zero() {
    let found = faults(Invoice::parse_repair(&invoice("100.40", "100.40", "\"some\"", "119.40")));
    assert!(matches!(&found[..], [only] if only.ends_with("Mismatch")), "{found:?}");
    assert_eq!(faults(Invoice::parse_repair(&invoice("100.40", "null", "19", "5"))), ["netAmount Null"]);
    assert_eq!(
        faults(with("sum(rows.a)").parse_repair("{rows: [{a: 1}, {a: 'x'}], x: 3}")),
        ["rows[1].a Mismatch"]
    );
    assert!(!faults(with("a + b").parse_repair(r#"{"x": 3, "a": 1, "#)).contains(&"x Sum".into()));
}

#[test]
fn results_are_rounded_to_the_places_printed() {
    assert_verdicts(&[
        ("a + b", "a: 0.1, b: 0.2, x: 0.3", true),
        ("a + b", "a: 100.00, b: 19.00, x: 119", true),
        ("a + b", "a: 100.40, b: 19, x: 119.4", true),
        ("a + b", "a: 100.40, b: 19, x: 119", false),
        ("a + b", "a: 100.4, b: 19, x: 119.0", false),
        ("a + b", "a: 100.41, b: 19, x: 119.4", false),
        ("a + b", "a: 1.234, b: 1.112, x: 2.35", true),
        ("a + b", "a: 1.234, b: 1.112, x: 2.350", false),
        ("a - b", "a: 1, b: 3, x: 2", false),
        ("a - b", "a: 1, b: 3, x: -2", true),
        ("a * 0.1", "a: 1234, x: 123", true),
        ("a * b", "a: 1234.0, b: 1.1, x: 1357.0", true),
        ("a * 0.1", "a: 1234, x: 123.00", false),
        ("a * b", "a: 33.33, b: 0.19, x: 6.33", true),
        ("a * b", "a: 33.33, b: 0.19, x: 6.3", false),
        ("a * b", "a: 3, b: 33.40, x: 100", false),
        ("a * b", "a: 2.50, b: 0.05, x: 0.13", true),
        ("a * b", "a: 2.50, b: 0.05, x: 0.12", true),
        ("a * b", "a: 2.70, b: 0.05, x: 0.13", false),
        ("-(a - b) * (1 + c) * -1", "a: 30, b: 10, c: 0.5, x: 30", true),
        ("sum(rows.a * rows.b * c)", "rows: [{a: 2, b: 3}, {a: 1, b: 4}], c: 2, x: 20", true),
        ("a + b", "a: 1e300, b: 1e-300, x: 1e300", true),
        ("a * a * a", "a: 1e300, x: 1", false),
        ("a + b", "a: 12345678901234567.01, b: 0.01, x: 12345678901234567.03", false),
    ]);
}

#[test]
fn what_is_absent_is_zero_only_beside_what_is_present() {
    assert_verdicts(&[
        ("a + b", "a: 5, x: 5", true),
        ("a + b", "a: 5, b: null, x: 6", false),
        ("a - b", "a: 5, x: 6", false),
        ("a + inner.a", "a: 5, x: 6", false),
        ("a * (1 + b)", "a: 5, x: 6", false),
        ("sum(list)", "list: [], x: 6", false),
        ("sum(list)", "list: [], x: 0", true),
        ("sum(list)", "list: [1, null], x: 6", false),
        ("a + sum(list)", "a: 5, x: 6", false),
        // These are not checked.
        ("a + b", "a: 5", true),
        ("a + b + 1", "x: 6", true),
        ("a - b", "b: 5, x: 6", true),
        ("a + b * c", "a: 5, b: 2, x: 6", true),
        ("sum(list)", "x: 6", true),
        ("sum(rows.a)", "rows: [{b: 1}], x: 6", true),
    ]);
}

#[derive(Deserialize, LlmOutput)]
#[serde(tag = "kind", rename_all_fields = "UPPERCASE")]
enum Payment<T> {
    Split {
        parts: Vec<T>,
        #[llm(equals = sum(parts))]
        paid: T,
    },
    Free,
}

#[derive(Deserialize, LlmOutput)]
struct Account {
    #[serde(flatten)]
    own: Line,
    #[serde(default)]
    children: Vec<Account>,
    #[llm(equals = own.line_total + sum(children.total))]
    total: i64,
}

#[test]
fn sums_hold_in_variants_flattened_parts_and_recursive_types() {
    let good = "{kind: 'Split', PARTS: [1, 2], PAID: 3}";
    let bad = "{kind: 'Split', PARTS: [1, 2], PAID: 4}";
    let leaf = "type: 1, 'unit-price': 2.1, 'line-total': 2.1";
    let tree = |total| format!("{{{leaf}, children: [{{{leaf}, total: 2}}], total: {total}}}");
    let imported = |ty: &DynamicType| ty.json_schema().to_string().parse::<DynamicType>().unwrap();
    let payment = DynamicType::of::<Payment<u8>>();
    for ty in [payment, &imported(payment)] {
        assert!(ty.parse_repair(good).is_ok());
        assert_eq!(faults(ty.parse_repair(bad)), ["PAID Sum"]);
    }
    let account = DynamicType::of::<Account>();
    for ty in [account, &imported(account)] {
        assert!(ty.parse_repair(&tree(4)).is_ok());
        assert_eq!(faults(ty.parse_repair(&tree(5))), ["total Sum"]);
    }
}

#[test]
fn a_schema_has_the_keyword_and_a_provider_has_words() {
    let text = Invoice::json_schema().to_string();
    let imported: DynamicType = text.parse().unwrap();
    for schema in [Invoice::json_schema(), imported.json_schema()] {
        let schema = Value::from(&schema);
        assert_eq!(schema["properties"]["netAmount"]["x-equals"], "sum(lineItems.`line-total`)");
        assert_eq!(schema["properties"]["total"]["x-equals"], "netAmount + `税 (19%)`");
    }
    assert_eq!(faults(imported.parse_repair(&invoice("100.40", "100.40", "19", "119"))), ["total Sum"]);
    for dialect in [Dialect::OpenAi, Dialect::Anthropic, Dialect::Gemini, Dialect::Local, Dialect::Lite] {
        for text in [Invoice::schema_for(dialect).unwrap().to_string(), Invoice::type_listing(dialect)] {
            assert!(text.contains("equal to netAmount + ") && !text.contains("x-equals"), "{text}");
        }
    }
}

#[test]
fn a_formula_is_written_back_as_it_reads() {
    for (written, plain) in [
        (" a+ `b`*(c -1.50)", "a + b * (c - 1.50)"),
        ("a-(b-c)", "a - (b - c)"),
        ("-a*-2", "-a * (-2)"),
        ("((sum( rows . a )))", "sum(rows.a)"),
    ] {
        for formula in [written, plain] {
            assert_eq!(Value::from(&with(formula).json_schema())["properties"]["x"]["x-equals"], plain);
        }
    }
}

#[test]
fn a_bad_formula_is_refused_at_its_place() {
    for (formula, reason) in [
        ("a + tax", "there is no field `tax`"),
        ("inner.c", "there is no field `c`"),
        ("a + text", "`text` is not a number"),
        ("a + x", "`x` is in its own formula"),
        ("a / b", "expected `+`, `-` or `*` at \"/ b\""),
        ("a +", "at the end"),
        ("", "at the end"),
        ("(a", "or `)` at the end"),
        ("`a", "never closed"),
        ("1.2.3 * a", "`1.2.3` is not a number"),
        ("1 + 2", "it names no field"),
        ("max(a)", "the only function is `sum`"),
        ("sum(a)", "names no list"),
        ("rows.a", "write `sum(rows.a)`"),
        ("sum(rows.a * list)", "two lists"),
        ("sum(rows.list)", "two lists"),
        ("sum(sum(list))", "inside another"),
        (&"(".repeat(100_000), "levels of brackets"),
        (&"-".repeat(100_000), "levels of brackets"),
        (&"a + ".repeat(100_000), "more than 256"),
    ] {
        let error = DynamicType::from_json_schema(&schema(formula)).unwrap_err();
        assert_eq!((error.kind, &*error.place), (ImportErrorKind::Invalid, "#/properties/x/x-equals"));
        assert!(error.reason.contains(reason), "{error}");
    }
    let stray = DynamicType::from_json_schema(&json!({"items": {"type": "number", "x-equals": "a"}}));
    assert_eq!(stray.unwrap_err().place, "#/items/x-equals");
}

#[test]
fn no_formula_panics() {
    let words = ["a", "x", "rows", "list", "sum(", "(", ")", "+", "-", "*", ".", "`", "税", "1", "0.5", " "];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3_000 {
        let formula: String = (0..random.usize(1..7)).filter_map(|_| random.choice(words)).collect();
        if let Ok(ty) = DynamicType::from_json_schema(&schema(&formula)) {
            let _ = ty.parse_repair("{a: -1e308, list: [1e-308, 0], x: 0}");
            ty.json_schema().to_string().parse::<DynamicType>().unwrap();
        }
    }
}

#[test]
fn generators_spellings_are_read() {
    let decimal = json!({"anyOf": [{"type": "number"}, {"type": "string"}]});
    let total =
        json!({"anyOf": [{"type": "number", "x-equals": "净额 + `a``b`"}, {"type": "null"}], "default": 0});
    let schema = json!({"properties": {"净额": decimal, "a`b": decimal, "合计": total}});
    let ty = DynamicType::from_json_schema(&schema).unwrap();
    assert!(ty.parse_repair(r#"{"净额": "1.50", "a`b": 2}"#).is_ok());
    assert_eq!(faults(ty.parse_repair(r#"{"净额": "1.50", "a`b": 2, "合计": 4}"#)), ["合计 Sum"]);
}

#[derive(Deserialize)]
struct ByHand<const IS_RIGHT: bool> {}

impl<const IS_RIGHT: bool> LlmOutput for ByHand<IS_RIGHT> {
    fn shape() -> Shape {
        let record = Shape::record(["a", "b", "x"].map(|name| Field::new(name, u8::shape())));
        record.equals("x", "a + b").equals("x", if IS_RIGHT { "a * b" } else { "a * c" })
    }
}

#[test]
fn a_shape_declares_sums_by_hand() {
    let imported: DynamicType = ByHand::<true>::json_schema().to_string().parse().unwrap();
    for ty in [DynamicType::of::<ByHand<true>>(), &imported] {
        assert!(ty.parse_repair("{a: 2, b: 2, x: 4}").is_ok());
        assert_eq!(faults(ty.parse_repair("{a: 1, b: 2, x: 3}")), ["x Sum"]);
    }
    let error = ByHand::<false>::parse_repair("{a: 2, b: 2, x: 4}").err().unwrap();
    assert!(error.to_string().contains("there is no field `c`"), "{error}");
}

#[test]
fn a_new_sum_breaks_stored_values() {
    let impact = |old: &DynamicType, new: &DynamicType| {
        Diff::between(&old.snapshot().unwrap(), &new.snapshot().unwrap()).impact()
    };
    let mut plain = schema("");
    plain["properties"]["x"] = json!({"type": "number"});
    let plain = DynamicType::from_json_schema(&plain).unwrap();
    assert_eq!(impact(&plain, &with("a + b")), Some(Impact::Breaking));
    assert_eq!(impact(&with("a - b"), &with("a + b")), Some(Impact::Breaking));
    assert_eq!(impact(&with("a + b"), &plain), Some(Impact::Compatible));
    assert_eq!(impact(&with("a+b"), &with("a + b")), None);
}
