use futures_util::{StreamExt, TryStreamExt};
use llm_runtime::model::Scripted;
use llm_runtime::{Client, Event, LlmOutput};
use runtime_tests::{LI_LEI, Person};
use serde_json::{Value, json};

#[derive(Debug, serde::Deserialize, LlmOutput)]
#[expect(dead_code)]
struct Order {
    note: String,
    plan: Plan,
    total: f64,
    sizes: Vec<i64>,
}

#[derive(Debug, serde::Deserialize, LlmOutput)]
enum Plan {
    Pro,
    ProPlus,
}

#[tokio::test]
async fn a_snapshot_never_shows_half_a_number_a_label_or_an_escape() {
    for padding in 0..4 {
        let reply = format!(
            r#"{}<think>{{"total": 1}}</think>{{"note": "a\n\ud83d\ude00 b", "plan": "ProPlus", "total": "12,345.50", "sizes": [1234, -5678]}}"#,
            " ".repeat(padding)
        );
        let events: Vec<_> = Client::new(Scripted::new([reply]))
            .extract::<Order>("a 😀 b, 12345.50, 1234 and -5678")
            .stream()
            .try_collect()
            .await
            .unwrap();
        let snapshots: Vec<&Value> = events
            .iter()
            .filter_map(|event| if let Event::Partial(snapshot) = event { Some(snapshot) } else { None })
            .collect();
        assert!(snapshots.len() >= 6 && matches!(events.last(), Some(Event::Done(_))));
        for snapshot in snapshots {
            assert!("a\n😀 b".starts_with(snapshot["note"].as_str().unwrap()), "{snapshot}");
            assert!(
                snapshot.get("plan").is_none_or(|plan| plan == "ProPlus")
                    && snapshot.get("total").is_none_or(|total| total == 12345.5),
                "{snapshot}"
            );
            assert!(
                snapshot
                    .get("sizes")
                    .is_none_or(|sizes| [json!([]), json!([1234]), json!([1234, -5678])].contains(sizes)),
                "{snapshot}"
            );
        }
    }
}

/// Each item as itself, a restart as `-`, and the end as the whole list.
async fn items(replies: &[&str]) -> String {
    let events = Client::new(Scripted::new(replies.iter().copied()))
        .extract::<Vec<u32>>("100000 or 1, 2, 3 or 4")
        .stream_items();
    let words = events.map(|event| match event.unwrap() {
        Event::Partial(item) => item.to_string(),
        Event::Restart => "-".into(),
        Event::Done(done) => format!("{:?}", done.value),
    });
    words.collect::<Vec<_>>().await.join(" ")
}

#[tokio::test]
async fn items_come_once_each_and_a_re_ask_is_announced() {
    assert_eq!(items(&[r#"{"items": [100000, "2", 3]}"#]).await, "100000 2 3 [100000, 2, 3]");
    assert_eq!(items(&["```json\n[1, 2,]\n```"]).await, "1 2 [1, 2]");
    assert_eq!(items(&["- 1\n- 2"]).await, "1 2 [1, 2]");
    assert_eq!(items(&[r#"[1, "x", 3]"#, "[4]"]).await, "1 - 4 [4]");
    assert_eq!(items(&["[1, 2]? No.</think>[3]"]).await, "1 2 - 3 [3]");
}

#[tokio::test]
async fn an_item_comes_before_the_reply_ends() {
    // The reply is cut off, so whatever comes must have come on the way.
    let model = Scripted::new([format!("[{LI_LEI}, {LI_LEI}, {{\"name\": \"a")]);
    let events: Vec<_> =
        Client::new(model).re_asks(0).extract::<Vec<Person>>("text").stream_items().collect().await;
    assert!(matches!(events.as_slice(), [Ok(Event::Partial(_)), Ok(Event::Partial(_)), Err(_)]));
}

#[tokio::test]
async fn the_snapshots_of_a_long_reply_add_up_to_a_fixed_multiple_of_it() {
    let reply = json!({"note": "x".repeat(200_000)}).to_string();
    let events = Client::new(Scripted::new([&reply]))
        .extract::<std::collections::BTreeMap<String, String>>("x".repeat(200_000))
        .stream();
    let shown = events
        .fold(0, async |all, event| {
            all + if let Ok(Event::Partial(snapshot)) = event {
                snapshot["note"].as_str().unwrap().len()
            } else {
                0
            }
        })
        .await;
    assert!((reply.len()..70 * reply.len()).contains(&shown), "{shown}");
}
