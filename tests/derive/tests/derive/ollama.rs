use crate::{Tested, name};
use derive_tests::for_each_type;
use llm_runtime::model::Provider;
use llm_runtime::{Cause, Client, Dialect};

async fn is_accepted<T: Tested>(client: &Client, dialect: Dialect) {
    let reply = match client.extract::<T>("Say hello.").await {
        Ok(extraction) => extraction.reply,
        Err(error)
            if matches!(
                error.cause,
                Cause::CutOff(_) | Cause::Looped | Cause::Parse(_) | Cause::NotStated(_)
            ) =>
        {
            error.attempts[0].reply.clone()
        }
        Err(error) => panic!("{}: {error}", name::<T>()),
    };
    // A lite root need not be an object, and a text there may be cut off.
    let schema = serde_json::Value::from(T::schema_for(dialect).unwrap());
    let is_valid = serde_json::from_str(&reply).map_or_else(
        |error| error.is_eof() && !reply.trim().is_empty(),
        |value| jsonschema::is_valid(&schema, &value),
    );
    let is_constrained = reply.starts_with('{') || (dialect == Dialect::LocalLite && is_valid);
    assert!(is_constrained, "{} was not constrained: {reply}", name::<T>());
}

#[tokio::test]
#[ignore = "needs Ollama"]
async fn ollama_accepts_the_local_dialects_of_every_type() {
    let provider = Provider::new("ollama:smollm2-135m")
        .unwrap()
        .base_url(&test_support::server("TEST_OLLAMA_URL"))
        .unwrap();
    let client = Client::new(provider).temperature(0.0).max_tokens(48, 48).retries(0).re_asks(0);
    for (client, dialect) in [(client.clone(), Dialect::Local), (client.lite(true), Dialect::LocalLite)] {
        for_each_type!(is_accepted(&client, dialect).await);
    }
}
