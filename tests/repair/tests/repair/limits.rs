use llm_runtime::{LlmOutput, ParseErrorKind, ParseOptions};
use repair_tests::types::{Count, Text};
use serde::Deserialize;
use serde_json::Value;

#[derive(Debug, Deserialize, LlmOutput)]
struct Chain {
    #[serde(rename = "a")]
    _next: Option<Box<Chain>>,
    #[serde(rename = "n")]
    _count: Option<u8>,
}

#[derive(Debug, Deserialize, LlmOutput)]
#[serde(untagged)]
#[expect(dead_code)]
enum Either {
    Leaf(u8),
    One { a: Option<Box<Either>> },
    Many(Vec<Either>),
}

#[derive(Debug, Deserialize, LlmOutput)]
#[serde(tag = "t")]
#[expect(dead_code)]
enum Tagged {
    A { a: Vec<Tagged> },
}

fn nested(open: &str, middle: &str, close: &str, levels: usize) -> String {
    open.repeat(levels) + middle + &close.repeat(levels)
}

fn kind<T: LlmOutput>(reply: &str) -> Option<ParseErrorKind> {
    T::parse_repair(reply).err().map(|error| error.kind)
}

#[test]
fn a_reply_over_the_size_limit_is_refused() {
    let note = |len: usize| format!(r#"{{"note": "{}"}}"#, "x".repeat(len - 12));
    assert_eq!(
        (kind::<Text>(&note(16 << 20)), kind::<Text>(&note((16 << 20) + 1))),
        (None, Some(ParseErrorKind::Limit))
    );
    assert!(
        Count::parse_repair_with(r#"{"n": 5}"#, &ParseOptions { max_bytes: 7, ..ParseOptions::default() })
            .is_err()
    );
}

#[test]
fn nesting_up_to_the_limit_fits_a_small_stack_and_more_is_refused() {
    let check = || {
        for (levels, expected) in
            [(128, None), (129, Some(ParseErrorKind::Limit)), (100_000, Some(ParseErrorKind::Limit))]
        {
            assert_eq!(kind::<Value>(&nested("[", "", "]", levels)), expected);
            assert_eq!(kind::<Value>(&nested("{a: ", "1", "}", levels)), expected);
            assert_eq!(kind::<Chain>(&nested("{N: '1', A: ", "null", "}", levels)), expected);
            assert_eq!(kind::<Either>(&nested("{\"a\": ", "1", "}", levels)), expected);
            assert_eq!(kind::<Either>(&nested("[", "'1'", "]", levels)), expected);
            assert_eq!(kind::<Tagged>(&nested("{t: 'a', a: ", "{t: 'a', a: []}", "}", levels - 2)), expected);
        }
        // Depth that the brackets do not show.
        assert_eq!(
            kind::<Chain>(&format!(r#"{{"{}n": 1}}"#, "a.".repeat(10_000))),
            Some(ParseErrorKind::Invalid)
        );
        assert_eq!(
            kind::<Chain>(&(0..2_000).map(|level| " ".repeat(level) + "a:\n").collect::<String>()),
            Some(ParseErrorKind::Limit)
        );
        assert_eq!(kind::<Count>(&"{".repeat(100_000)), Some(ParseErrorKind::Limit));
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(check).unwrap().join().unwrap();
}

#[test]
fn trying_variants_ends_even_where_each_level_doubles_the_work() {
    #[derive(Debug, Deserialize, LlmOutput)]
    #[serde(untagged)]
    #[expect(dead_code)]
    enum Fork {
        Left { a: Box<Fork>, left: Option<bool> },
        Right { a: Box<Fork>, right: Option<bool> },
    }
    assert_eq!(kind::<Fork>(&nested("{a: ", "'bad'", "}", 100)), Some(ParseErrorKind::Limit));
}
