use fastrand::Rng;
use llm_runtime::{LlmOutput, ParseOptions};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;

#[derive(Debug, PartialEq, Serialize, Deserialize, LlmOutput)]
struct Invoice {
    customer_name: String,
    paid: bool,
    state: State,
    lines: Vec<Line>,
    totals: BTreeMap<String, i64>,
    tags: Vec<String>,
    note: Option<String>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize, LlmOutput)]
struct Line {
    label: String,
    count: u32,
    price: f64,
}

#[derive(Debug, PartialEq, Serialize, Deserialize, LlmOutput)]
enum State {
    InReview,
    Done,
}

/// Pieces that look like syntax.
const AWKWARD: &[&str] = &[
    "\"",
    "'",
    "\\",
    "{",
    "}",
    "[",
    "]",
    ",",
    ":",
    " ",
    "\n",
    "\t",
    "//",
    "/*",
    "# ",
    "```",
    "<think>",
    "</think>",
    "...",
    "“",
    "”",
    "，",
    "李",
    "😀",
    "null",
    "None",
    "1",
    "0.5",
    "-",
    "n",
    "note",
    "rows",
    "\"n\": ",
    "\"note\": ",
    "\"qty\":",
    "name",
    "\u{feff}",
    "\0",
    "\u{8}",
    "e9",
    "\\u",
    "- ",
    "true",
    "(",
    "｛",
    "$",
];

fn text(random: &mut Rng) -> String {
    (0..random.usize(..6)).map(|_| *random.choice(AWKWARD).unwrap()).collect()
}

fn invoice(random: &mut Rng) -> Invoice {
    let price = |random: &mut Rng| {
        if random.bool() {
            f64::from(random.i32(..)) / 100.0
        } else {
            f64::from_bits(random.u64(..0x7ff << 52))
        }
    };
    Invoice {
        customer_name: text(random),
        paid: random.bool(),
        state: if random.bool() { State::InReview } else { State::Done },
        lines: (0..random.usize(..3))
            .map(|_| Line {
                label: text(random),
                count: random.u32(..) >> random.u32(..32),
                price: price(random),
            })
            .collect(),
        totals: (0..random.usize(..3)).map(|_| (text(random), random.i64(..))).collect(),
        tags: (0..random.usize(..3)).map(|_| text(random)).collect(),
        note: random.bool().then(|| text(random)),
    }
}

/// Writes a value with faults that keep its meaning. The keys of a map are data, so they keep their spelling.
fn damaged(value: &Value, key: &str, random: &mut Rng) -> String {
    let quoted = |text: &str, random: &mut Rng| {
        let json = Value::from(text).to_string();
        let inside = &json[1..json.len() - 1];
        match random.u8(..4) {
            0 => format!("'{}'", inside.replace('\'', "\\'")),
            1 if !text.contains(['“', '”']) => format!("“{inside}”"),
            _ => json,
        }
    };
    let joined = |parts: Vec<String>, [open, close]: [char; 2], random: &mut Rng| {
        let comma =
            *random.choice(&[",", ", ", ",\n  ", " ,\u{a0}", "，", ", /* next */ ", ", // next\n"]).unwrap();
        format!(
            "{open}{}{}{close}",
            parts.join(comma),
            if !parts.is_empty() && random.bool() { "," } else { "" }
        )
    };
    match value {
        Value::Null => random.choice(["null", "None"]).unwrap().into(),
        Value::Bool(flag) => random
            .choice(if *flag { ["true", "True", "\"yes\""] } else { ["false", "False", "\"否\""] })
            .unwrap()
            .into(),
        Value::Number(number) if random.bool() => format!("\"{number}\""),
        Value::Number(number) => number.to_string(),
        Value::String(label) if key == "state" && random.bool() => {
            quoted(&label.replace("In", "in ").to_uppercase(), random)
        }
        Value::String(text) => quoted(text, random),
        Value::Array(items) => {
            joined(items.iter().map(|item| damaged(item, "", random)).collect(), ['[', ']'], random)
        }
        Value::Object(members) => {
            let mut parts: Vec<String> = Vec::new();
            for (name, member) in members {
                let written = match random.u8(..3) {
                    0 if key != "totals" => name.clone(),
                    1 if key != "totals" => quoted(&name.replace('_', " ").to_uppercase(), random),
                    _ => quoted(name, random),
                };
                parts.push(format!(
                    "{written}{}{}",
                    random.choice([":", ": ", "："]).unwrap(),
                    damaged(member, if key == "totals" { "" } else { name }, random)
                ));
            }
            random.shuffle(&mut parts);
            joined(parts, ['{', '}'], random)
        }
    }
}

fn surrounded(json: &str, random: &mut Rng) -> String {
    let frames = [
        ("", ""),
        ("```json\n", "\n```"),
        ("Here's the {data} [1]:\n", "\nThat's all."),
        ("<think>{\"paid\": 1}</think>\n", ""),
        ("\u{feff}<answer>", "</answer>\r\n"),
    ];
    let (before, after) = random.choice(frames).unwrap();
    format!("{before}{json}{after}")
}

#[test]
fn serialised_values_come_back_with_no_repairs() {
    let mut random = Rng::with_seed(1);
    for _ in 0..3_000 {
        let value = invoice(&mut random);
        for reply in [serde_json::to_string(&value).unwrap(), serde_json::to_string_pretty(&value).unwrap()] {
            let parsed = Invoice::parse_repair(&reply).unwrap_or_else(|error| panic!("{reply}\n{error}"));
            assert!(parsed.value == value && parsed.repairs.is_empty(), "{reply}\n{parsed:?}");
            assert!(Value::parse_repair(&reply).is_ok_and(|parsed| parsed.repairs.is_empty()), "{reply}");
        }
        let reply = serde_json::to_string(&value.customer_name).unwrap();
        assert_eq!(
            String::parse_repair(&reply).map(|parsed| (parsed.value, parsed.repairs.len())),
            Ok((value.customer_name, 0)),
            "{reply}"
        );
    }
}

#[test]
fn damaged_values_come_back_equal() {
    let mut random = Rng::with_seed(2);
    for _ in 0..3_000 {
        let value = invoice(&mut random);
        let reply =
            surrounded(&damaged(&serde_json::to_value(&value).unwrap(), "", &mut random), &mut random);
        assert_eq!(
            Invoice::parse_repair(&reply).map(|parsed| parsed.value).map_err(|error| error.to_string()),
            Ok(value),
            "{reply}"
        );
    }
}

#[test]
fn every_prefix_gives_an_error_or_the_whole_value() {
    fn check<T: LlmOutput + Serialize + PartialEq + std::fmt::Debug>(value: &T, random: &mut Rng) {
        let json = if random.bool() {
            serde_json::to_string(value).unwrap()
        } else {
            damaged(&serde_json::to_value(value).unwrap(), "", random)
        };
        let reply = surrounded(&json, random);
        for prefix in reply.char_indices().map(|(end, _)| &reply[..end]) {
            assert!(
                T::parse_repair(prefix).ok().is_none_or(|parsed| parsed.value == *value),
                "{prefix}\nof\n{reply}"
            );
        }
    }
    let mut random = Rng::with_seed(3);
    for _ in 0..250 {
        let value = invoice(&mut random);
        check(&value, &mut random);
        check(&value.lines, &mut random);
        check(&value.tags, &mut random);
        value.lines.iter().for_each(|line| check(line, &mut random));
    }
}

#[test]
fn arbitrary_text_never_panics_and_a_value_reads_back_clean() {
    let mut random = Rng::with_seed(4);
    for _ in 0..4_000 {
        let reply: String = (0..random.usize(..8)).map(|_| text(&mut random)).collect();
        for ty in repair_tests::TYPES {
            if let Ok(parsed) = repair_tests::parse(ty, &reply, &ParseOptions::default()) {
                let again =
                    repair_tests::parse(ty, &parsed.value.to_string(), &ParseOptions::default()).unwrap();
                assert!(again.repairs.is_empty(), "{ty} {reply:?}");
            }
        }
    }
}
