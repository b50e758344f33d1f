//! Record and replay.

use crate::logprobs::{complete, request};
use crate::{finish, last_text};
use futures_util::future::join_all;
use llm_runtime::Client;
use llm_runtime::model::{Info, Model, ModelError, ModelErrorKind, Recorder, Replay, Scripted, Stop};
use runtime_tests::Act::{Call, Say};
use runtime_tests::{ABOUT_LI_LEI, KEY, LI_LEI, Mock, PROTOCOLS, Person, li_lei};
use std::fs;
use std::time::Duration;

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/recording-1.jsonl");

async fn ask(model: &impl Model, text: &str) -> Result<String, ModelError> {
    Ok(complete(model, &request(text), false).await?.text)
}

#[tokio::test]
async fn a_replay_is_the_same_as_what_was_recorded() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mock = Mock::start(PROTOCOLS[0], [Say(LI_LEI), Call(&[("age", "{}")]), Say(LI_LEI)]);
    let recorder = Recorder::new(mock.provider(), &file).unwrap();
    let same = request("the same");
    let recorded = [complete(&recorder, &same, true).await, complete(&recorder, &same, false).await];
    Client::new(recorder).extract::<Person>(ABOUT_LI_LEI).await.unwrap();
    assert!(!fs::read_to_string(&file).unwrap().contains(KEY));

    let replay = Replay::open(&file).unwrap();
    assert_eq!([complete(&replay, &same, false).await, complete(&replay, &same, true).await], recorded);
    assert!(ask(&replay, "the same").await.unwrap_err().message.contains("more often"));
    assert!(ask(&replay, "another").await.unwrap_err().message.contains("no reply to this request"));
    assert_eq!(
        finish(Client::new(replay).extract::<Person>(ABOUT_LI_LEI), true).await.unwrap().value,
        li_lei()
    );
}

#[tokio::test]
async fn a_run_that_was_killed_at_any_byte_carries_on() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let texts = ["一", "二", "一"];
    let run = async || {
        let model = Scripted::from_fn(|request| Ok(last_text(request).into()));
        let recorder = Recorder::new(model.clone(), &file).unwrap();
        assert_eq!(join_all(texts.map(|text| ask(&recorder, text))).await, texts.map(|text| Ok(text.into())));
        model.requests().len()
    };
    assert_eq!(run().await, 3);
    let whole = fs::read(&file).unwrap();
    for length in 0..=whole.len() {
        fs::write(&file, &whole[..length]).unwrap();
        let lost = whole.iter().skip(length + 1).filter(|byte| **byte == b'\n').count().min(3);
        assert_eq!((run().await, fs::read(&file).unwrap()), (lost, whole.clone()), "cut at {length}");
    }
}

#[tokio::test]
async fn concurrent_calls_each_get_their_own_reply() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let model = Scripted::from_fn(|request| Ok(last_text(request).into())).delay(Duration::from_millis(1));
    let recorder = Recorder::new(model, &file).unwrap();
    let texts = Vec::from_iter((0..50).map(|n| n.to_string()));
    join_all(texts.iter().map(|text| ask(&recorder, text))).await;
    let replay = Replay::open(&file).unwrap();
    for text in texts.iter().rev() {
        assert_eq!(&ask(&replay, text).await.unwrap(), text);
    }
}

#[test]
fn another_models_recording_and_other_files_are_left_alone() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let fixture = fs::read_to_string(FIXTURE).unwrap();
    let cases = [
        (fixture.as_str(), "it is of"),
        ("notes\nwith no end", "format number"),
        ("{\"format\": 2}\n", "format 2"),
        (&fixture.replacen("\"reply\"", "\"what\"", 1), "line 2"),
    ];
    for (content, complaint) in cases {
        fs::write(&file, content).unwrap();
        let error = Recorder::new(Scripted::new([""]).posing_as(Info::new("a", "b")), &file).unwrap_err();
        assert!(error.message.contains(complaint), "{error}");
        assert_eq!(fs::read_to_string(&file).unwrap(), content);
    }
}

#[tokio::test]
async fn format_1_still_replays_however_it_was_saved() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let fixture = fs::read_to_string(FIXTURE).unwrap();
    for content in [fixture.clone(), format!("\u{FEFF}{}", fixture.replace('\n', "\r\n"))] {
        fs::write(&file, content).unwrap();
        let replay = Replay::open(&file).unwrap();
        assert_eq!((replay.info().provider.as_str(), replay.info().shows_schema), ("openai-chat", true));
        let reply = complete(&replay, &request("Who?"), false).await.unwrap();
        assert_eq!((reply.text.as_str(), reply.tokens.len(), reply.usage.cached_tokens), ("李雷", 6, 7));
        let reply = complete(&replay, &request("Who?"), false).await.unwrap();
        assert_eq!(
            (reply.tool_calls[0].name.as_str(), reply.stop, reply.echo.is_some()),
            ("age", Stop::End, true)
        );
        assert_eq!(ask(&replay, "Long").await.unwrap_err().kind, ModelErrorKind::InputTooLong);
    }
}

#[tokio::test]
async fn a_recording_of_format_1_goes_on_with_its_own_token_limits() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::copy(FIXTURE, &file).unwrap();
    let mock = Mock::start(PROTOCOLS[0], [Say(LI_LEI)]);
    let provider = mock.provider_of(&Replay::open(&file).unwrap().info().model);
    Client::new(Recorder::new(provider, &file).unwrap()).extract::<Person>(ABOUT_LI_LEI).await.unwrap();
    assert_eq!(mock.received()[0].body["max_completion_tokens"], 4_096);
    Client::new(Replay::open(&file).unwrap()).extract::<Person>(ABOUT_LI_LEI).await.unwrap();
}
