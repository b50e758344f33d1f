//! Against a real llama.cpp with Granite 4.0 350M. That build is slow, so the prompts are short.

use crate::finish;
use crate::logprobs::check_on_a_real_server;
use llm_runtime::model::{Mode, Protocol, Provider};
use llm_runtime::{Client, LlmOutput, Tool};
use serde::{Deserialize, Serialize};
use std::sync::atomic::{AtomicBool, Ordering};

const CASES: [(Protocol, bool); 4] = [
    (Protocol::Chat, false),
    (Protocol::Chat, true),
    (Protocol::Responses, false),
    (Protocol::Responses, true),
];

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, LlmOutput)]
struct Person {
    name: String,
    age: u8,
}

#[derive(Deserialize, LlmOutput)]
struct Named {
    name: String,
}

fn provider() -> Provider {
    Provider::new("llamacpp:granite").unwrap().base_url(&test_support::server("TEST_LLAMACPP_URL")).unwrap()
}

fn client(protocol: Protocol) -> Client {
    // The Responses route ignores a schema.
    let mode = if protocol == Protocol::Chat { Mode::Schema } else { Mode::Prompt };
    Client::new(provider().protocol(protocol)).mode(mode).temperature(0.0).max_tokens(64, 64)
}

#[tokio::test]
#[ignore = "needs llama.cpp"]
async fn both_routes_take_an_example_and_a_re_ask() {
    for (protocol, streamed) in CASES {
        let has_refused = AtomicBool::new(false);
        let call = client(protocol)
            .extract::<Person>("Maria is 34.")
            .example("Tom is 51.", &Person { name: "Tom".into(), age: 51 })
            .validate(move |_: &Person| match has_refused.swap(true, Ordering::Relaxed) {
                true => Ok(()),
                false => Err("check the answer once more"),
            });
        let done = finish(call, streamed).await.unwrap_or_else(|error| panic!("{protocol:?}: {error:#?}"));
        assert_eq!(done.value, Person { name: "Maria".into(), age: 34 }, "{protocol:?}");
        assert!(done.attempts.len() > 1 && done.usage.output_tokens > 0, "{protocol:?}");
    }
}

#[tokio::test]
#[ignore = "needs llama.cpp"]
async fn both_routes_call_a_tool_and_use_its_result() {
    for (protocol, streamed) in CASES {
        let age = async |Named { name }| if name == "Maria" { Ok(34) } else { Err("nobody has that name") };
        let call = client(protocol)
            .extract::<Person>("How old is Maria?")
            .instructions("Call get_age to find the age.")
            .tool(Tool::new("get_age", "Gives a person's age.", age));
        let done = finish(call, streamed).await.unwrap_or_else(|error| panic!("{protocol:?}: {error:#?}"));
        assert_eq!(
            done.value,
            Person { name: "Maria".into(), age: 34 },
            "{protocol:?}: {:#?}",
            done.attempts
        );
        assert!(done.tool_results[0].arguments.contains("Maria"), "{protocol:?}");
    }
}

#[tokio::test]
#[ignore = "needs llama.cpp"]
async fn tokens_line_up() {
    check_on_a_real_server(provider()).await;
}
