//! Token limits, and models that do not stop.

use crate::{finish, model_error};
use llm_runtime::model::{ModelError, ModelErrorKind, Reply, Scripted, Stop};
use llm_runtime::{Cause, Client};

fn cut(text: &str) -> Reply {
    Reply { stop: Stop::Length, ..text.into() }
}

fn limits(model: &Scripted) -> Vec<Option<u32>> {
    model.requests().iter().map(|request| request.max_tokens).collect()
}

#[tokio::test]
async fn a_model_that_loops_is_stopped_and_gets_no_higher_limit() {
    let long_input = String::from_iter((0..3000).map(|number| format!("word{number} ")));
    let contract = format!("{long_input} Acme Health Ltd pays Acme Health Ltd");
    let loops = [
        (&*contract, format!("[{}", r#""Acme Health Ltd", "#.repeat(900))),
        ("Ann is 28.", format!("[{}", r#"{"name": "Ann", "age": 28}, "#.repeat(900))),
        ("Ann and Bo", format!("[{}", r#""Ann", "Bo", "#.repeat(2000))),
        ("李雷二十八岁", format!(r#"["{}"#, "李雷今年".repeat(2000))),
        (&long_input, format!(r#"["It says {}"#, "that it says ".repeat(2000))),
        (&long_input, format!("[1,{}", " \n\t\n  ".repeat(4000))),
        ("Ann", "\n".repeat(20_000)),
    ];
    for (input, reply) in loops {
        for streamed in [false, true] {
            let model = Scripted::new([cut(&reply)]);
            let call = Client::new(model.clone()).extract::<Vec<serde_json::Value>>(input);
            let error = finish(call, streamed).await.unwrap_err();
            assert_eq!((error.cause, limits(&model)), (Cause::Looped, vec![Some(4096)]), "{reply:.40}");
            assert_eq!(error.attempts[0].reply.len() < 1500, streamed, "{reply:.40}");
        }
    }
}

#[tokio::test]
async fn many_equal_rows_are_no_loop_if_the_input_has_them() {
    let rows = |row: &str| format!("[{}]", [row; 300].join(", "));
    let lists = [
        ("bolt 1\n".repeat(300), rows(r#"{"item": "bolt", "count": 1}"#)),
        ("hex bolt\n".repeat(300), rows(r#""hex bolt""#)),
        ("螺栓".repeat(300), rows(r#""螺栓""#)),
        ("A row for each of 300 bolts".into(), rows(r#""bolts""#)),
        (String::from_iter((0..300).map(|number| format!("review{number}x "))), rows("true")),
        ("la di ".repeat(300), format!(r#"["{}"]"#, "la di ".repeat(300))),
        ("Some numbers".into(), format!("{:?}", Vec::from_iter(0..900))),
    ];
    for (input, whole) in lists {
        for streamed in [false, true] {
            let model =
                Scripted::new([cut(&whole[..whole.floor_char_boundary(whole.len() - 40)]), (&whole).into()]);
            let call =
                Client::new(model.clone()).extract::<Vec<serde_json::Value>>(&input).instructions("List.");
            assert_eq!(finish(call, streamed).await.unwrap().reply, whole);
            assert_eq!(limits(&model), [Some(4096), Some(16_384)]);
        }
    }
}

#[tokio::test]
async fn a_whole_answer_before_endless_blanks_is_taken() {
    let model = Scripted::new([cut(&format!("[7]{}", " ".repeat(9000)))]);
    let done = finish(Client::new(model).extract::<Vec<u8>>("7"), true).await.unwrap();
    assert!(done.value == [7] && done.reply.len() < 500);
}

#[tokio::test]
async fn the_default_limit_gives_way_to_a_lower_one_of_the_server() {
    for (kind, message) in [
        (ModelErrorKind::BadRequest, "Range of max_tokens should be [1, 2048]"),
        (
            ModelErrorKind::InputTooLong,
            "you requested 4200 tokens (104 in the messages, 4096 in the completion)",
        ),
        (
            ModelErrorKind::InputTooLong,
            "However, you requested 4096 output tokens and your prompt contains 104",
        ),
        (
            ModelErrorKind::InputTooLong,
            "you requested about 4200 tokens (104 of text input, 4096 in the output)",
        ),
    ] {
        let model = Scripted::from_fn(move |request| match request.max_tokens {
            Some(_) => Err(ModelError::new(kind, message)),
            None => Ok("7".into()),
        });
        let client = Client::new(model.clone());
        client.extract::<u8>("7").await.unwrap();
        assert_eq!(model_error(&client.max_tokens(4096, 4096).extract::<u8>("7").await.unwrap_err()), kind);
        assert_eq!(limits(&model), [Some(4096), None, Some(4096)]);
    }
}
