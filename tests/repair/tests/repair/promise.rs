//! The promise itself: a damaged reply gives the original value or an error, never another value.

use fastrand::Rng;
use llm_runtime::LlmOutput;
use repair_tests::types::*;
use serde::Serialize;
use serde_json::{Value, json};

const PUNCTUATION: &[char] = &['{', '}', '[', ']', ',', ':', '"'];

/// Other data around the reply, which `@` stands for. `#` is another value of the same type.
const FRAMES: &[&str] = &[
    "@",
    "@",
    "@",
    "Voilà :\n```json\n@\n```",
    r#"{"data": @}"#,
    r#"{"vorher": #, "nachher": @}"#,
    r#"{"previous": #, "current": @}"#,
    r#"{"result": @, "其他": #}"#,
    "@\n#",
    "<think>#</think>@",
];

fn word(random: &mut Rng) -> String {
    random.choice(["bolt", "hex nut", "螺栓", "Größe 4", "pin", "M8"]).unwrap().into()
}

fn list<T>(random: &mut Rng, item: fn(&mut Rng) -> T) -> Vec<T> {
    (0..random.usize(1..4)).map(|_| item(random)).collect()
}

fn row(random: &mut Rng) -> Row {
    Row { name: word(random), qty: random.u32(..1_000) }
}

/// The places between tokens, and those of punctuation that is not inside a text.
fn places(json: &str) -> (Vec<usize>, Vec<usize>) {
    let mut between = vec![json.len()];
    let mut marks = Vec::new();
    let mut in_text = false;
    for (at, char) in json.char_indices() {
        let is_mark = char == '"' || (!in_text && PUNCTUATION.contains(&char));
        if !in_text && (is_mark || json[..at].ends_with(PUNCTUATION)) {
            between.push(at);
        }
        marks.extend(is_mark.then_some(at));
        in_text ^= char == '"';
    }
    (between, marks)
}

/// Deletes, inserts or moves one mark.
fn damage(json: &str, random: &mut Rng) -> String {
    let (between, marks) = places(json);
    let from = random.choice(marks).unwrap();
    let to = random.choice(between).unwrap();
    let mut damaged = json.to_owned();
    match random.u8(..3) {
        0 => drop(damaged.remove(from)),
        1 => damaged.insert(to, *random.choice(PUNCTUATION).unwrap()),
        _ => {
            let mark = damaged.remove(from);
            damaged.insert(to - usize::from(to > from), mark);
        }
    }
    damaged
}

/// A quote that is added beside a text, or moved, changes that text's own content.
fn without_marks(value: &Value) -> Value {
    let bare =
        |text: &str| text.replace(|char: char| PUNCTUATION.contains(&char) || char.is_whitespace(), "");
    match value {
        Value::String(text) => bare(text).into(),
        Value::Array(items) => items.iter().map(without_marks).collect(),
        Value::Object(members) => {
            members.iter().map(|(key, value)| (bare(key), without_marks(value))).collect()
        }
        _ => value.clone(),
    }
}

fn check<T: LlmOutput + Serialize>(make: fn(&mut Rng) -> T) {
    let mut random = Rng::with_seed(5);
    let mut recovered = 0;
    let mut wrong = Vec::new();
    for _ in 0..3_000 {
        let [value, other] = [(); 2].map(|()| make(&mut random));
        let write =
            if random.bool() { serde_json::to_string::<T> } else { serde_json::to_string_pretty::<T> };
        let json = write(&value).unwrap();
        let other = write(&other).unwrap();
        let damaged = damage(&json, &mut random);
        let frame = random.choice(FRAMES).unwrap();

        // Two numbers with nothing left between them are one, as far as any reader can tell.
        let numbers = |json: &str| {
            json.split(|char: char| !char.is_ascii_digit()).filter(|run| !run.is_empty()).count()
        };
        if (serde_json::from_str::<T>(&damaged).is_ok() && damaged != json)
            || numbers(&damaged) < numbers(&json)
        {
            continue;
        }
        let reply = frame.replace('#', &other).replace('@', &damaged);
        let Ok(parsed) = T::parse_repair(&reply) else { continue };
        let got = json!(parsed.value);
        let original = json!(value);
        let texts = |json: &str| json.split('"').skip(1).step_by(2).map(String::from).collect::<Vec<_>>();
        let quotes_moved = texts(&damaged) != texts(&json);
        if got == original {
            recovered += 1;
        } else if !(quotes_moved && without_marks(&got) == without_marks(&original)) {
            wrong.push(format!("{reply:?}\n    gave {got}"));
        }
    }
    assert!(wrong.is_empty(), "{} wrong values:\n{}", wrong.len(), wrong[..wrong.len().min(6)].join("\n"));
    assert!(recovered > 150, "only {recovered} were recovered");
}

#[test]
fn for_a_record_with_a_list() {
    check(|random| Order { rows: list(random, row), note: random.bool().then(|| word(random)) });
}

#[test]
fn for_a_record_whose_inner_record_looks_like_it() {
    check(|random| Kit { name: word(random), row: random.bool().then(|| row(random)) });
}

#[test]
fn for_a_record_of_optional_fields() {
    check(|random| Loose { due_date: random.bool().then(|| word(random)), tags: list(random, word) });
}

#[test]
fn for_lists() {
    check(|random| list(random, row));
    check(|random| list(random, word));
    check(|random| list(random, |random| random.i64(-50..5_000)));
}

#[test]
fn for_a_map() {
    check(|random| Stock {
        counts: list(random, |random| (word(random), random.i64(..99) % 99)).into_iter().collect(),
    });
}
