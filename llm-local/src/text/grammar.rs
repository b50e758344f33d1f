//! What a reply may be, as a grammar for llguidance.

use super::vocabulary::Piece;
use super::{CallFormat, Vocabulary};
use llguidance::Matcher;
use llguidance::api::TopLevelGrammar;
use llm_runtime::model::{Output, Request, ToolChoice};
use serde_json::{Value, json};

/// A small model can repeat a call without end.
const MAX_CALLS_IN_A_TURN: usize = 8;

/// `format` is given if the model may call tools.
pub fn grammar(request: &Request, format: Option<&CallFormat>, vocabulary: &Vocabulary) -> TopLevelGrammar {
    let answer = match &request.output {
        // Even free text must be UTF-8, and have no control tokens.
        Output::Text => "/(?s:.*)/".into(),
        Output::Json => json_rule(json!({"type": "object"})),
        Output::Schema { schema, .. } => json_rule(schema.into()),
    };
    let must_call = matches!(request.tool_choice, ToolChoice::Answer(_));
    let Some(format) = format.filter(|format| format.is_marked || must_call) else {
        return TopLevelGrammar::from_lark(format!("start: {answer}"));
    };

    let literal = |text: &str| {
        let pieces = vocabulary.pieces(text).into_iter().map(|piece| match piece {
            Piece::Text(text) => format!("{} ", json!(text)),
            Piece::Control(token) => format!("<[{token}]> "),
        });
        pieces.collect::<String>()
    };
    let calls = request.tools.iter().map(|tool| {
        let opening = literal(&format!("{}{}{}", format.before, tool.name, format.between));
        format!("{opening}{} {}", json_rule((&tool.parameters).into()), literal(&format.after))
    });
    let calls = calls.collect::<Vec<_>>().join(" | ");
    let more_calls =
        |separator: &String| format!("({} call){{0,{}}}", literal(separator), MAX_CALLS_IN_A_TURN - 1);
    let more = format.separator.as_ref().map(more_calls).unwrap_or_default();
    let or_answer = if must_call { String::new() } else { format!("| {answer}") };
    TopLevelGrammar::from_lark(format!("start: call {more} {or_answer}\ncall: {calls}"))
}

/// One value inside an object. Either mark may follow it, or the model would be kept from ending it as it likes.
pub fn after_key(schema: Value) -> TopLevelGrammar {
    TopLevelGrammar::from_lark(format!("start: \" \" {} (\",\" | \"}}\")", json_rule(schema)))
}

/// The tokens that the grammar leaves no choice about. It moves past them.
pub fn consume_forced_tokens(grammar: &mut Matcher) -> Vec<u32> {
    if grammar.is_stopped() { Vec::new() } else { grammar.consume_ff_tokens() }
}

fn json_rule(mut schema: Value) -> String {
    if let Some(schema) = schema.as_object_mut() {
        // With one way to space JSON, all that lies between two values is forced.
        // A keyword that the grammar cannot enforce is left to the client, which checks them all.
        let options = json!({
            "item_separator": ", ",
            "key_separator": ": ",
            "whitespace_flexible": false,
            "lenient": true,
        });
        schema.insert("x-guidance".into(), options);
    }
    format!("%json {schema}")
}
