use super::tiny::{Tiny, request};
use crate::Shortcuts;
use crate::engine::{Engine, Event, Job, Scheduler};
use crate::network::{Activations, KvCache, Sequence};
use llm_runtime::model::{Message, Model, ModelErrorKind, Reply, Request, Stop, ToolChoice, ToolSpec};
use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

const SYSTEM: &str = "Extract the data that the text states, and use null for the rest of it.";
const NONE: Shortcuts =
    Shortcuts { prefix_cache: false, forcing: false, guessing: false, batching: false, skipped_kernels: 0 };

/// Random weights choose `null`, or the letter that the input has, about half of the time.
fn schema() -> Value {
    let field = json!({"anyOf": [{"type": "string", "pattern": "^[ab]{5}$"}, {"type": "null"}]});
    let keys = ["first", "second", "third", "fourth"];
    json!({"type": "object", "properties": keys.map(|key| (key, &field)).into_iter().collect::<std::collections::BTreeMap<_, _>>(), "required": keys, "additionalProperties": false})
}

/// More than can run at once, and of many lengths.
fn records() -> Vec<Request> {
    let mut random = fastrand::Rng::with_seed(2);
    let mut text = |len: usize| (0..len).map(|_| random.choice(['a', 'b']).unwrap()).collect::<String>();
    (0..20).map(|index| request(SYSTEM, &text(5 + index * index / 2), Some(schema()))).collect()
}

fn submit(scheduler: &mut Scheduler<'_>, request: &Request) -> UnboundedReceiver<Event> {
    let (events, received) = unbounded_channel();
    scheduler.jobs.push_back(Job { request: request.clone(), reply_prefix: None, adapter: None, events });
    received
}

/// The replies, and how many passes they took.
fn run(engine: &Engine, requests: &[Request]) -> (Vec<Reply>, usize) {
    let mut scheduler = Scheduler::new(engine);
    let mut passes = 0;
    let channels: Vec<_> = requests.iter().map(|request| submit(&mut scheduler, request)).collect();
    while !scheduler.is_idle() {
        scheduler.step();
        passes += 1;
    }
    let replies = channels.into_iter().map(|mut events| {
        loop {
            if let Event::Done(reply) = events.try_recv().unwrap() {
                break reply.unwrap();
            }
        }
    });
    (replies.collect(), passes)
}

fn cached(replies: &[Reply]) -> Vec<u64> {
    replies.iter().map(|reply| reply.usage.cached_tokens).collect()
}

#[test]
fn each_shortcut_saves_work_and_changes_no_reply() {
    let tiny = Tiny::llama();
    let records = records();
    let with = |shortcuts| run(&tiny.engine_with(shortcuts).unwrap(), &records);
    let forcing = Shortcuts { forcing: true, ..NONE };
    let (plain, plain_passes) = with(NONE);
    let (forced, forced_passes) = with(forcing);
    assert!(
        plain.iter().any(|reply| reply.text.contains("null"))
            && plain.iter().any(|reply| reply.text.contains("ab"))
    );
    assert!(forced_passes < plain_passes / 2);
    for (plain, forced) in plain.iter().zip(&forced) {
        assert_eq!((&plain.text, &plain.stop, plain.usage), (&forced.text, &Stop::End, forced.usage));
        assert!(!forced.tokens.is_empty() && forced.tokens.iter().all(|token| plain.tokens.contains(token)));
    }

    let others = [
        Shortcuts { prefix_cache: true, ..forcing },
        Shortcuts { guessing: true, ..forcing },
        Shortcuts { batching: true, ..forcing },
        Shortcuts::default(),
    ];
    for shortcuts in others {
        let (replies, passes) = with(shortcuts);
        assert!(passes < forced_passes, "{shortcuts:?}");
        assert_eq!(
            cached(&replies).iter().filter(|count| **count > SYSTEM.len() as u64).count(),
            if shortcuts.prefix_cache { 19 } else { 0 }
        );
        for (reply, forced) in replies.iter().zip(&forced) {
            assert_eq!((&reply.text, &reply.tokens), (&forced.text, &forced.tokens), "{shortcuts:?}");
        }
    }
}

#[test]
fn one_call_tells_nothing_of_another() {
    let engine = Tiny::granite().engine().unwrap();
    let mine = request(SYSTEM, "My password is a", None);
    let after = |other: &str| run(&engine, &[request(SYSTEM, other, None), mine.clone()]).0.remove(1);
    let near = after("My password is abracadabra");
    let far = after("Hello");
    let alone = run(&engine, std::slice::from_ref(&mine)).0.remove(0);
    assert!(near.usage.cached_tokens > 0);
    assert_eq!(near, far, "not even the count of cached tokens differs");
    assert_eq!((near.text, near.tokens), (alone.text, alone.tokens));
}

#[test]
fn a_conversation_that_goes_on_is_not_read_again() {
    let engine = Tiny::llama().engine_with(Shortcuts { batching: false, ..Shortcuts::default() }).unwrap();
    // There is one way to spell this in tokens, so the second prompt has those of the reply.
    let first = request(SYSTEM, "A text", Some(json!({"type": "string", "pattern": "^[ab]{30}$"})));
    let reply = run(&engine, std::slice::from_ref(&first)).0.remove(0);
    let mut second = first.clone();
    second.messages.extend([Message::assistant(reply.text), Message::user("Again")]);
    let (replies, _) = run(&engine, &[first, second.clone()]);
    assert!(replies[1].usage.cached_tokens > reply.usage.input_tokens + reply.usage.output_tokens / 2);
    assert_eq!(replies[1].tokens, run(&engine, &[second]).0[0].tokens);
}

#[test]
fn a_log_probability_is_the_networks_own_before_the_mask() {
    let engine = Tiny::llama().engine().unwrap();
    let request = request("", "Pick one", Some(json!({"enum": [1, 2]})));
    let tokens = engine.processor.prompt(&request, "", 100).unwrap();
    let sequence = Sequence {
        kv_cache: &mut KvCache::default(),
        logit_indices: vec![tokens.len() - 1],
        tokens,
        adapter: None,
    };
    let mut activations = Activations::default();
    engine.network.forward(&mut [sequence], &mut activations);
    let logits = engine.network.logits(&activations, 0);
    let total: f32 = logits.iter().map(|logit| logit.exp()).sum();
    let of = |text: &str| {
        logits
            [(0..).position(|token| engine.processor.vocabulary.bytes(&[token]) == text.as_bytes()).unwrap()]
        .exp()
            / total
    };

    let reply = run(&engine, &[request]).0.remove(0);
    assert_eq!(
        (reply.text.as_str(), reply.tokens[0].bytes.clone()),
        (if of("1") > of("2") { "1" } else { "2" }, 0..1)
    );
    assert!((reply.tokens[0].logprob - of(&reply.text).ln()).abs() < 1e-4);
}

#[test]
fn a_temperature_samples_and_top_p_narrows_it() {
    let engine = Tiny::llama().engine().unwrap();
    let kinds = |top_p| {
        let mut request =
            request("", "Pick one", Some(json!({"type": "integer", "minimum": 0, "maximum": 9})));
        request.temperature = Some(5.0);
        request.top_p = top_p;
        run(&engine, &vec![request; 30])
            .0
            .into_iter()
            .map(|reply| reply.text)
            .collect::<std::collections::BTreeSet<_>>()
            .len()
    };
    assert!(kinds(None) > 1);
    assert_eq!(kinds(Some(0.01)), 1);
}

#[test]
fn a_reply_stops_at_its_limit_wherever_that_falls() {
    let engine = Tiny::llama().engine().unwrap();
    let mut request = records().remove(3);
    let whole = run(&engine, std::slice::from_ref(&request)).0.remove(0);
    for limit in 0..=whole.usage.output_tokens {
        request.max_tokens = Some(limit as u32);
        let reply = run(&engine, std::slice::from_ref(&request)).0.remove(0);
        assert!(whole.text.starts_with(&reply.text));
        assert_eq!((reply.usage.output_tokens, reply.stop == Stop::End), (limit, reply.text == whole.text));
    }
}

#[test]
fn a_dropped_call_stops_in_the_middle_of_its_prompt() {
    let engine = Tiny::llama().engine().unwrap();
    let mut scheduler = Scheduler::new(&engine);
    let events = submit(&mut scheduler, &request("", &"a".repeat(5000), None));
    scheduler.step();
    assert!(!scheduler.is_idle());
    drop(events);
    scheduler.step();
    assert!(scheduler.is_idle());
}

#[tokio::test]
async fn streamed_text_is_the_reply_and_its_tokens_lie_in_it() {
    let model = Tiny::llama().model();
    let mut pieces = Vec::new();
    let request = request("", "你好", Some(json!({"type": "string", "pattern": "^[一-龥]{9}$"})));
    let reply = model.complete(&request, Some(&mut |piece| pieces.push(piece.to_owned()))).await.unwrap();
    assert!(pieces.len() >= 9);
    assert_eq!((pieces.concat(), reply.text.chars().count()), (reply.text.clone(), 11));
    assert!(
        reply.tokens.is_sorted_by(|a, b| a.bytes.end <= b.bytes.start)
            && reply.tokens.last().unwrap().bytes.end <= reply.text.len()
    );
}

#[tokio::test]
async fn long_input_is_read_and_bad_requests_fail_alone() {
    let model = Tiny::granite().model();
    assert_eq!(model.info().context_tokens, Some(9000));
    let kind = async |request: Request| model.complete(&request, None).await.unwrap_err().kind;
    assert_eq!(kind(request("", &"a".repeat(9000), None)).await, ModelErrorKind::InputTooLong);
    assert_eq!(kind(request("", &"a".repeat(400_000), None)).await, ModelErrorKind::InputTooLong);
    assert_eq!(
        kind(request("", "a", Some(json!({"$ref": "#/$defs/missing"})))).await,
        ModelErrorKind::BadRequest
    );
    let reply = model.complete(&request("", &"a ".repeat(4100), Some(schema())), None).await.unwrap();
    assert!(reply.usage.input_tokens > 8192 && reply.stop == Stop::End);
}

#[tokio::test]
async fn a_tool_call_follows_its_schema_and_is_not_streamed() {
    let model = Tiny::llama().model();
    let mut request = request("", "Look it up", None);
    let mut shown = String::new();
    let parameters = serde_json::from_value(schema()).unwrap();
    request.tools =
        vec![ToolSpec { name: "find".into(), description: "Finds.".into(), parameters, strict: false }];
    request.tool_choice = ToolChoice::Answer("find".into());
    request.max_tokens = None;
    let reply = model.complete(&request, Some(&mut |piece| shown.push_str(piece))).await.unwrap();
    assert_eq!((reply.text.as_str(), shown.as_str(), reply.tool_calls[0].name.as_str()), ("", "", "find"));
    assert_eq!(
        serde_json::from_str::<Value>(&reply.tool_calls[0].arguments).unwrap().as_object().unwrap().len(),
        4
    );
}

#[test]
fn a_text_that_is_asked_about_again_is_not_read_again() {
    let engine = Tiny::llama().engine().unwrap();
    let text = "abbab babba abab";
    let requests = [text, "abbab babba abaa", &format!("{text}\n\nQuote it.")]
        .map(|text| request("Extract.", text, Some(schema())));
    let mut scheduler = Scheduler::new(&engine);
    let [_, other, again] = requests.map(|request| {
        let mut events = submit(&mut scheduler, &request);
        while !scheduler.is_idle() {
            scheduler.step();
        }
        let done = std::iter::from_fn(|| events.try_recv().ok()).last();
        let Some(Event::Done(reply)) = done else { panic!("it did not end") };
        reply.unwrap().usage.cached_tokens
    });
    assert!(again > other + 4, "{again} and {other}");
}
