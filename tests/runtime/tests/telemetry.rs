//! A process of its own, because subscribers and recorders are global.

use llm_runtime::model::{Info, Reply, Scripted, Usage};
use llm_runtime::{Cache, Client};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use tracing_subscriber::fmt::format::FmtSpan;

#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<u8>>>);

impl std::io::Write for Log {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

#[tokio::test]
async fn spans_and_metrics_tell_what_happened_and_hold_no_users_text() {
    let log = Log::default();
    let metrics = metrics_exporter_prometheus::PrometheusBuilder::new().install_recorder().unwrap();
    let writer = log.clone();
    tracing_subscriber::fmt()
        .with_max_level(tracing::Level::TRACE)
        .with_span_events(FmtSpan::CLOSE)
        .with_ansi(false)
        .with_writer(move || writer.clone())
        .init();

    let mut usage = Usage::new(10, 5);
    let mut info = Info::new("scripted", "scripted");
    usage.cached_tokens = 4;
    usage.cache_write_tokens = 2;
    usage.reasoning_tokens = 3;
    info.server = Some(("models.test".into(), 443));
    let reply = |text: &str| Reply {
        usage,
        model: Some("scripted-1".into()),
        id: Some("reply-1".into()),
        ..text.into()
    };
    let model = Scripted::new([reply(r#"{"private": ["private"]}"#), reply(r#"{"private": ["7"]}"#)]);
    let client = Client::new(model.posing_as(info));
    client.extract::<BTreeMap<String, Vec<u8>>>("private 7").await.unwrap();
    // This server of ours answers, but not as Redis does. The script has no more replies.
    let url = test_support::serve(axum::Router::new()).replace("http://", "redis://");
    let cache = Cache::redis(&url, std::time::Duration::from_secs(1)).unwrap();
    client.cache(cache).extract::<u8>("private 7").await.unwrap_err();

    let all = String::from_utf8(log.0.lock().unwrap().clone()).unwrap() + &metrics.render();
    // A lesson's examples are chosen when a conversation opens, so a stored answer that is refused must not open another.
    let client =
        Client::new(Scripted::new(["7", "8"])).cache(Cache::memory(1 << 20, std::time::Duration::MAX));
    client.extract::<u8>("7 or 8").await.unwrap();
    log.0.lock().unwrap().clear();
    let is_even = |number: &u8| if number.is_multiple_of(2) { Ok(()) } else { Err("it is odd") };
    assert_eq!(client.extract::<u8>("7 or 8").validate(is_even).await.unwrap().value, 8);
    assert_eq!(String::from_utf8_lossy(&log.0.lock().unwrap()).matches("conversation opened").count(), 1);

    for part in [
        r#"gen_ai.operation.name="chat""#,
        r#"gen_ai.request.model="scripted""#,
        "gen_ai.usage.input_tokens=10",
        r#"server.address="models.test" server.port=443"#,
        r#"gen_ai.response.model="scripted-1" gen_ai.response.id="reply-1""#,
        r#"gen_ai.response.finish_reasons=["stop"]"#,
        "gen_ai.usage.cache_read.input_tokens=4 gen_ai.usage.cache_creation.input_tokens=2",
        "gen_ai.usage.reasoning.output_tokens=3",
        r#"llm_cache_write_tokens_total{provider="scripted",model="scripted"} 4"#,
        r#"llm_cached_tokens_total{provider="scripted",model="scripted"} 8"#,
        r#"llm_reasoning_tokens_total{provider="scripted",model="scripted"} 6"#,
        r#"llm_cache_total{outcome="failed"} 1"#,
        r#"kind="number" path="*[0]""#,
        r#"outcome="invalid"} 1"#,
        r#"direction="output"} 10"#,
        r#"kind="number"} 1"#,
        "llm_request_duration_seconds_count",
    ] {
        assert!(all.contains(part), "{part} is not in:\n{all}");
    }
    assert!(!all.contains("private"), "{all}");
}
