//! An order in each of the ways that a model writes it.

use llm_runtime::LlmOutput;
use serde::{Deserialize, Serialize};
use tryparse_derive::LlmDeserialize;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, LlmOutput, LlmDeserialize)]
pub struct Order {
    #[llm(length(min = 1))]
    customer: String,
    rows: Vec<Row>,
    note: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, LlmOutput, LlmDeserialize)]
struct Row {
    name: String,
    #[llm(range(min = 1))]
    qty: u32,
    price: f64,
    in_stock: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    unit: Option<Unit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, LlmOutput, LlmDeserialize)]
enum Unit {
    Piece,
    SmallBox,
}

/// One way to write an order.
pub struct Reply {
    pub kind: &'static str,
    pub text: String,
    pub order: Order,
}

const KEYS: [&str; 7] = ["customer", "rows", "note", "name", "qty", "price", "in_stock"];

fn order(rows: u32) -> Order {
    let row = |at: u32| Row {
        name: format!("hex bolt M{at}"),
        qty: at % 90 + 1,
        price: f64::from(at * 37 % 9_000) / 100.0,
        in_stock: at.is_multiple_of(3),
        unit: None,
    };
    Order {
        customer: "Example Tools".into(),
        rows: (0..rows).map(row).collect(),
        note: Some("Leave it at the door.".into()),
    }
}

/// An order of so many rows: clean, with damaged syntax, and with values that need a conversion.
pub fn replies(rows: u32) -> Vec<Reply> {
    let compact = serde_json::to_string(&order(rows)).unwrap();
    let pretty = serde_json::to_string_pretty(&order(rows)).unwrap();
    let fenced = format!("```json\n{pretty}\n```");
    let intro = "Here is the order that you asked for:";
    let bare = with_keys(&pretty, str::to_owned).replace('"', "'");
    let loose = bare.replace("\n    }", ",\n    }").replace("\n  ]", ",\n  ]").replace("\n}", ",\n}");
    let python = pretty.replace('"', "'").replace("true", "True").replace("false", "False");
    let texts = [
        ("clean, compact", compact),
        ("clean, indented", pretty.clone()),
        ("fenced", fenced.clone()),
        ("fenced, after a sentence", format!("{intro}\n\n{fenced}")),
        ("fenced, between sentences", format!("{intro}\n\n{fenced}\n\nLet me know if you need more.")),
        ("after reasoning", format!("<think>The user wants an order.</think>\n{pretty}")),
        ("bare keys, single quotes, trailing commas", loose),
        ("Python's literals", python),
        ("comments", pretty.replace(",\n      \"price\"", ", // pieces\n      \"price\"")),
        ("missing commas", pretty.replace("},\n", "}\n")),
        ("last brace missing", pretty.trim_end_matches('}').to_owned()),
        ("numbers in strings", with_quoted_values(&pretty, &["qty", "price"])),
        ("booleans in strings", with_quoted_values(&pretty, &["in_stock"])),
        ("keys in upper case", with_keys(&pretty, |key| format!("\"{}\"", key.to_uppercase()))),
        ("a key in camel case", pretty.replace("in_stock", "inStock")),
        ("in a wrapper", format!("{{\"data\": {pretty}}}")),
        ("in a tool call", format!("{{\"name\": \"Order\", \"arguments\": {pretty}}}")),
        ("in a list", format!("[{pretty}]")),
        ("stringified", serde_json::to_string(&pretty).unwrap()),
    ];
    let replies = texts.into_iter().map(|(kind, text)| Reply { kind, text, order: order(rows) });
    replies.chain([with_labels(rows)]).collect()
}

fn with_keys(json: &str, spell: fn(&str) -> String) -> String {
    KEYS.iter().fold(json.to_owned(), |text, key| text.replace(&format!("\"{key}\""), &spell(key)))
}

fn with_quoted_values(pretty: &str, keys: &[&str]) -> String {
    let quoted = |line: &str| match line.split_once(": ") {
        Some((key, rest)) if keys.contains(&key.trim_matches([' ', '"'])) => {
            let value = rest.trim_end_matches(',');
            format!("{key}: \"{value}\"{}", &rest[value.len()..])
        }
        _ => line.to_owned(),
    };
    pretty.lines().map(quoted).collect::<Vec<_>>().join("\n")
}

fn with_labels(rows: u32) -> Reply {
    let mut order = order(rows);
    for (row, unit) in order.rows.iter_mut().zip([Unit::Piece, Unit::SmallBox].into_iter().cycle()) {
        row.unit = Some(unit);
    }
    let pretty = serde_json::to_string_pretty(&order).unwrap();
    let text = pretty.replace("Piece", "PIECE").replace("SmallBox", "small_box");
    Reply { kind: "labels in another case", text, order }
}
