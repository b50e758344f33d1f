//! Against a real Ollama with SmolLM2-135M and Granite. These assert validity, not accuracy.

use crate::{finish, model_error};
use llm_runtime::model::{ModelErrorKind, Protocol, Provider};
use llm_runtime::{Cause, Client, Tool};
use runtime_tests::{Person, li_lei};

const ROUTES: [Protocol; 4] = [Protocol::Ollama, Protocol::Chat, Protocol::Responses, Protocol::Messages];
const TEXT: &str = "Maria Lopez is 34. Her email is maria@example.com.";

fn client(name: &str, protocol: Protocol, path: &str) -> Client {
    let url = test_support::server("TEST_OLLAMA_URL") + path;
    Client::new(
        Provider::new(&format!("{name}:smollm2-135m")).unwrap().base_url(&url).unwrap().protocol(protocol),
    )
    .temperature(0.0)
    .max_tokens(128, 128)
}

#[tokio::test]
#[ignore = "needs Ollama"]
async fn each_route_gives_a_valid_value_plain_and_streamed() {
    for (protocol, streamed) in ROUTES.into_iter().flat_map(|protocol| [(protocol, false), (protocol, true)])
    {
        // The Messages route ignores the schema, and so small a model then needs an example.
        let call = client("ollama", protocol, "").extract::<Person>(TEXT).example("李雷 is 28.", &li_lei());
        let done = finish(call, streamed).await.unwrap_or_else(|error| panic!("{protocol:?}: {error:#?}"));
        assert!(done.usage.input_tokens > 0 && done.usage.output_tokens > 0, "{protocol:?}");
    }
}

#[tokio::test]
#[ignore = "needs Ollama"]
async fn input_that_is_too_long_is_an_error_on_every_route() {
    let long = "Maria Lopez is 34. ".repeat(1_000);
    let own = ROUTES
        .into_iter()
        .flat_map(|protocol| [false, true].map(|streamed| ("ollama", protocol, "", streamed)));
    for (name, protocol, path, streamed) in own.chain([("compatible", Protocol::Chat, "/v1", true)]) {
        let call = client(name, protocol, path).max_tokens(1, 1).extract::<Person>(&long);
        let error = finish(call, streamed).await.unwrap_err();
        assert_eq!(model_error(&error), ModelErrorKind::InputTooLong, "{name} {protocol:?}: {error}");
    }
}

#[tokio::test]
#[ignore = "needs Ollama"]
async fn a_cut_off_reply_and_missing_tool_support_are_named_on_every_route() {
    for protocol in ROUTES {
        let error =
            client("ollama", protocol, "").max_tokens(3, 3).extract::<Person>(TEXT).await.unwrap_err();
        assert!(matches!(error.cause, Cause::CutOff(_)), "{protocol:?}: {error}");
        let tool = Tool::new("echo", "Echoes.", async |person: Person| Ok::<_, String>(person));
        assert_eq!(
            model_error(
                &client("ollama", protocol, "").extract::<Person>(TEXT).tool(tool).await.unwrap_err()
            ),
            ModelErrorKind::Unsupported
        );
    }
}

#[tokio::test]
#[ignore = "needs Ollama with Granite"]
async fn tokens_line_up() {
    let granite = Provider::new("ollama:granite").unwrap().base_url(&test_support::server("TEST_OLLAMA_URL"));
    for protocol in [Protocol::Ollama, Protocol::Chat] {
        crate::logprobs::check_on_a_real_server(granite.clone().unwrap().protocol(protocol)).await;
    }
}
