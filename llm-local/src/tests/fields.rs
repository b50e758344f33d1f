use super::tiny::{Tiny, request};
use llm_runtime::model::{Model, Request, Stop};
use serde_json::{Map, Value, json};

const TEXT: &str = "abbab babba";

fn asking(keys: &[&str], standalone: &[&str]) -> Request {
    let field = |key: &str| match key {
        "void" => json!({"type": "null"}),
        "inner" => json!({"$ref": "#/$defs/Inner"}),
        "list" => json!({"type": "array", "items": {"enum": [1, 2]}, "minItems": 2, "maxItems": 2}),
        _ => {
            json!({"type": "string", "pattern": "^[a,}一]{9}$", "description": "Some \"text\".\nMore."})
        }
    };
    let inner = json!({"type": "object", "properties": {"n": {"enum": [1, 2]}}, "required": ["n"], "additionalProperties": false});
    let properties: Map<_, _> = keys.iter().map(|key| (key.to_string(), field(key))).collect();
    let schema = json!({"type": "object", "properties": properties, "required": keys, "additionalProperties": false, "$defs": {"Inner": inner}});
    let mut request = request("Extract.", TEXT, Some(schema));
    request.standalone_fields = standalone.iter().map(|key| key.to_string()).collect();
    request
}

#[tokio::test]
async fn fields_come_together_as_one_streamed_object_in_their_order() {
    let keys = ["one", "void", "inner", "list", "two"];
    let mut shown = String::new();
    let request = asking(&keys, &["one", "void", "two"]);
    let reply = Tiny::llama().model().complete(&request, Some(&mut |piece| shown += piece)).await.unwrap();

    let value: Map<String, Value> = serde_json::from_str(&reply.text).unwrap();
    assert_eq!((&shown, &reply.stop), (&reply.text, &Stop::End));
    assert!(value.keys().eq(keys) && value["void"].is_null() && value["inner"]["n"].is_u64());
    assert_eq!(value["two"].as_str().unwrap().chars().count(), 9);
    assert!(reply.tokens.is_sorted_by(|one, next| one.bytes.end <= next.bytes.start));
    assert!(reply.tokens.last().unwrap().bytes.end <= reply.text.len());
}

#[tokio::test]
async fn a_field_that_stands_alone_does_not_depend_on_those_before_it() {
    let model = Tiny::llama().model();
    let logprob = async |keys: &[&str], standalone: &[&str]| {
        let reply = model.complete(&asking(keys, standalone), None).await.unwrap();
        let start = reply.text.find("\"two\":").unwrap() + "\"two\":".len();
        reply.tokens.iter().filter(|token| token.bytes.start >= start).map(|token| token.logprob).sum::<f32>()
    };
    assert_eq!(logprob(&["one", "two"], &["two"]).await, logprob(&["list", "two"], &["two"]).await);
    assert_ne!(logprob(&["one", "two"], &["one"]).await, logprob(&["list", "two"], &["list"]).await);
}

#[tokio::test]
async fn the_text_is_read_once_for_all_fields() {
    let keys = ["one", "two", "three", "four"];
    for standalone in [&keys[..], &keys[1..]] {
        let mut request = asking(&keys, standalone);
        request.system = "a ".repeat(500);
        let usage = Tiny::llama().model().complete(&request, None).await.unwrap().usage;
        assert!((1000..1400).contains(&usage.input_tokens) && usage.cached_tokens == 0, "{usage:?}");
    }
}

#[tokio::test]
async fn a_field_that_reaches_the_limit_cuts_the_reply_off() {
    let mut request = asking(&["void", "one", "two"], &["void", "one", "two"]);
    request.max_tokens = Some(4);
    let reply = Tiny::llama().model().complete(&request, None).await.unwrap();
    assert!(reply.stop == Stop::Length && reply.text.starts_with("{\"void\": null, \"one\": \""));
    assert!(!reply.text.contains("two"));
}
