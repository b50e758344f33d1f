//! A process of its own, because subscribers and recorders are global.

use llm_runtime::Client;
use llm_runtime::model::{Reply, Scripted, Usage};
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
    let (log, metrics) =
        (Log::default(), metrics_exporter_prometheus::PrometheusBuilder::new().install_recorder().unwrap());
    let writer = log.clone();
    tracing_subscriber::fmt()
        .with_max_level(tracing::Level::TRACE)
        .with_span_events(FmtSpan::CLOSE)
        .with_ansi(false)
        .with_writer(move || writer.clone())
        .init();

    let reply = |text: &str| Reply { usage: Usage::new(10, 5), ..text.into() };
    let model = Scripted::new([reply(r#"{"private": ["private"]}"#), reply(r#"{"private": ["7"]}"#)]);
    Client::new(model).extract::<BTreeMap<String, Vec<u8>>>("private 7").await.unwrap();

    let all = String::from_utf8(log.0.lock().unwrap().clone()).unwrap() + &metrics.render();
    for part in [
        r#"gen_ai.operation.name="chat""#,
        r#"gen_ai.request.model="scripted""#,
        "gen_ai.usage.input_tokens=10",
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
