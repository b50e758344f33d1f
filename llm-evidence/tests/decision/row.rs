//! Reads the rows of a table, and decides each.
//!
//! A row is a paragraph. Each line starts with what it gives:
//!
//! ```text
//! type     name: text, age?: integer, rows: [qty: integer], total: number = net + tax
//! input    the text, with ⏎ for a line break
//! hint     what the caller told the model
//! policy   instructed, or a minimum such as 0.8
//! reply    JSON. `"Oslo"@0.3` has that probability. A later reply answers a re-ask
//! quotes   JSON, in answer to the second look
//! gives    one value, with its support and the words that it rests on
//! holds    one withheld value, with the reason
//! asks     what is still worth asking
//! fails    why there is no result
//! ```

use llm_core::{DynamicType, ParseOptions, Path, Segment};
use llm_evidence::readers::{self, SecondLook};
use llm_evidence::{Candidates, Decision, Failure, Input, Job, Policy, Read, Token, decide};
use serde_json::{Value, json};
use std::collections::BTreeSet;

/// Decides each row, and fails with all those that come out otherwise.
pub fn check(table: &str) {
    let mut wrong = Vec::new();
    for row in table.split("\n\n").filter(|row| row.contains("reply ")) {
        let lines = row.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
        let lines = lines.map(|line| line.split_once(' ').map(|(word, rest)| (word, rest.trim())).unwrap());
        let (outcome, given): (Vec<_>, Vec<_>) =
            lines.partition(|(word, _)| ["gives", "holds", "asks", "fails"].contains(word));
        let actual = run(&given);
        let expected = BTreeSet::from_iter(outcome.iter().map(|(word, rest)| format!("{word} {rest}")));
        if BTreeSet::from_iter(actual.clone()) != expected {
            wrong.push(format!("{row}\ncomes out as\n    {}", actual.join("\n    ")));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

fn run(lines: &[(&str, &str)]) -> Vec<String> {
    let line = |wanted| lines.iter().find(|(word, _)| *word == wanted).map_or("", |(_, rest)| *rest);
    let ty = parse_type(line("type"));
    let text = line("input").replace('⏎', "\n");
    let mut input = Input::new(&text);
    input.hint(line("hint"));
    let job = if line("policy") == "instructed" { Job::Instructed } else { Job::Extract };
    let policy = Policy { job, ..Policy::default() }.at_least(line("policy").parse().ok());

    let mut candidates = Candidates::default();
    let mut decision: Option<Decision> = None;
    for (word, reply) in lines.iter().filter(|(word, _)| ["reply", "quotes"].contains(word)) {
        let (reply, tokens) = with_tokens(reply);
        let questions = decision.map(|decision| decision.questions).unwrap_or_default();
        if *word == "reply" {
            let answer = readers::reply(&ty, &reply, &tokens, &ParseOptions::default(), &input).unwrap();
            candidates.add_answer(answer, questions.re_ask);
        } else {
            let look = SecondLook::new(questions.second_look, &input);
            candidates.add_quotations(look.read(&reply, &tokens, &input));
        }
        decision = Some(decide(&ty, &input, Read::Whole(&candidates), &policy));
    }
    outcome(&decision.unwrap(), &text)
}

fn outcome(decision: &Decision, text: &str) -> Vec<String> {
    let value = decision.answer.root.to_json();
    let mut lines = Vec::new();
    for one in &decision.evidence {
        let words =
            one.span.as_ref().map(|span| format!(" «{}»", text[span.bytes.clone()].replace('\n', "⏎")));
        let own = at(&value, &one.path);
        lines.push(format!("gives {} {own} {:?}{}", one.path, one.support, words.unwrap_or_default()));
    }
    lines.extend(
        decision.withheld.iter().map(|one| format!("holds {} {} {:?}", one.path, one.value, one.reason)),
    );
    let faults = decision.questions.re_ask.iter().flat_map(|error| &error.faults);
    lines.extend(faults.map(|fault| format!("asks again for {}", fault.path)));
    lines.extend(
        decision.questions.second_look.iter().map(|one| format!("asks for the words of {}", one.path)),
    );
    lines.extend(decision.is_unrated.then(|| "fails for want of probabilities".into()));
    lines.extend(decision.failure().map(|failure| match failure {
        Failure::Invalid(error) => format!("fails as invalid: {}", error.faults[0]),
        Failure::NotStated(lack) => format!("fails as not stated: {}", lack.fields[0]),
    }));
    lines
}

pub fn at<'v>(value: &'v Value, path: &Path) -> &'v Value {
    path.segments().into_iter().fold(value, |value, segment| match segment {
        Segment::Index(index) => &value[index],
        Segment::Field(name) | Segment::Key(name) => &value[name],
    })
}

/// Takes each `@0.3` out of a reply, and makes it a token at the end of the value before it.
fn with_tokens(marked: &str) -> (String, Vec<Token>) {
    let mut pieces = marked.split("@0.");
    let mut reply = String::from(pieces.next().unwrap());
    let mut tokens = Vec::new();
    for piece in pieces {
        let (digits, rest) = piece.split_at(piece.find(|char: char| !char.is_ascii_digit()).unwrap());
        let probability: f32 = format!("0.{digits}").parse().unwrap();
        tokens.push(Token { bytes: reply.len() - 1..reply.len(), logprob: probability.ln() });
        reply += rest;
    }
    (reply, tokens)
}

pub fn parse_type(fields: &str) -> DynamicType {
    object(fields).to_string().parse().unwrap()
}

fn object(fields: &str) -> Value {
    let mut schema = json!({"type": "object", "properties": {}, "required": []});
    let mut depth = 0;
    let is_comma = |char: char| {
        depth += i32::from("[{".contains(char)) - i32::from("]}".contains(char));
        char == ',' && depth == 0
    };
    for (name, ty) in fields.split(is_comma).map(|field| field.trim().split_once(": ").unwrap()) {
        schema["properties"][name.trim_end_matches('?')] = form(ty);
        schema["required"].as_array_mut().unwrap().extend((!name.ends_with('?')).then(|| name.into()));
    }
    schema
}

fn form(ty: &str) -> Value {
    let with = |ty: &str, keyword: &str, value: Value| {
        let mut schema = form(ty);
        schema[keyword] = value;
        schema
    };
    match ty {
        "text" => json!({"type": "string"}),
        "verbatim" => json!({"type": "string", "x-verbatim": true}),
        "date" | "time" | "date-time" => json!({"type": "string", "format": ty}),
        _ if let Some(inner) = ty.strip_prefix('[') => {
            let inner = &inner[..inner.len() - 1];
            json!({"type": "array", "items": if inner.contains(':') { object(inner) } else { form(inner) }})
        }
        _ if let Some(inner) = ty.strip_prefix('{') => object(&inner[..inner.len() - 1]),
        _ if let Some((ty, description)) = ty.split_once(" // ") => {
            with(ty, "description", description.into())
        }
        _ if let Some((ty, formula)) = ty.split_once(" = ") => with(ty, "x-equals", formula.into()),
        _ if let Some((ty, most)) = ty.split_once(" <= ") => with(ty, "maximum", most.parse().unwrap()),
        _ if ty.contains('|') => json!({"enum": Vec::from_iter(ty.split('|'))}),
        _ => json!({"type": ty}),
    }
}
