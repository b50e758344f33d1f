use futures_util::future::join_all;
use llm_runtime::model::{Info, Media, Message, Mode, ModelError, ModelErrorKind, Reply, Scripted};
use llm_runtime::{Cache, CacheUse, Client, Tool};
use runtime_tests::Act::Say;
use runtime_tests::{ABOUT_LI_LEI, LI_LEI, Mock, PROTOCOLS, Person, li_lei};
use std::time::Duration;

const HOUR: Duration = Duration::from_secs(3600);

fn always() -> Scripted {
    Scripted::from_fn(|_| Ok(LI_LEI.into()))
}

#[tokio::test]
async fn the_key_covers_all_that_shapes_the_answer() {
    let cache = Cache::memory(1 << 20, HOUR);
    let client = Client::new(always()).cache(cache.clone());
    let mocks = [(); 2].map(|()| Mock::start(PROTOCOLS[0], vec![Say(LI_LEI); 3]));
    let served = [
        mocks[0].provider(),
        mocks[1].provider(),
        mocks[0].provider().body_field("seed", 1),
        mocks[0].provider().header("x-tenant", "a").unwrap(),
    ];
    for expected in [CacheUse::Miss, CacheUse::Hit] {
        let call = || client.extract::<Person>(ABOUT_LI_LEI);
        let clients = [
            client.clone().temperature(0.5),
            client.clone().top_p(0.5),
            client.clone().mode(Mode::Json),
            client.clone().lite(true),
            client.clone().max_tokens(9, 9),
        ];
        let clients = clients
            .into_iter()
            .chain([Client::new(always().posing_as(Info::new("scripted", "other")))])
            .chain(served.clone().map(Client::new));
        let calls = [
            call(),
            client.extract("李雷, 28"),
            call().instructions("a"),
            call().history([Message::user("a")]),
            call().example("a", &li_lei()),
        ];
        let media = ["a", "b"].map(|bytes| call().media(Media::pdf(bytes)));
        for (index, call) in calls
            .into_iter()
            .chain(media)
            .chain(clients.map(|client| client.cache(cache.clone()).extract(ABOUT_LI_LEI)))
            .enumerate()
        {
            let done = call.await.unwrap();
            assert_eq!(
                (done.cache, done.attempts.len()),
                (expected.clone(), usize::from(expected == CacheUse::Miss)),
                "call {index}"
            );
        }
    }
    assert_eq!(client.extract::<serde_json::Value>(ABOUT_LI_LEI).await.unwrap().cache, CacheUse::Miss);
}

#[tokio::test(start_paused = true)]
async fn identical_calls_in_flight_make_one_request_even_if_the_first_is_dropped() {
    let model = always().delay(Duration::from_secs(2));
    let client = Client::new(model.clone()).cache(Cache::memory(1 << 20, HOUR));
    assert!(
        join_all((0..50).map(|_| client.extract::<Person>("李雷 28 a").into_future()))
            .await
            .iter()
            .all(Result::is_ok)
    );
    assert_eq!(model.requests().len(), 1);
    let (dropped, others) = tokio::join!(biased; tokio::time::timeout(Duration::from_secs(1), client.extract::<Person>("李雷 28 b")), join_all((0..50).map(|_| client.extract::<Person>("李雷 28 b").into_future())));
    assert!(dropped.is_err() && others.iter().all(Result::is_ok));
    assert_eq!(model.requests().len(), 3);
}

#[tokio::test]
async fn failures_are_not_stored_and_hits_are_validated_again() {
    let client = Client::new(Scripted::new(["no", LI_LEI, r#"{"name": "韩梅梅", "age": 30}"#]))
        .re_asks(0)
        .cache(Cache::memory(1 << 20, HOUR));
    assert!(client.extract::<Person>("李雷 is 28 and 韩梅梅 30").await.is_err());
    assert_eq!(client.extract::<Person>("李雷 is 28 and 韩梅梅 30").await.unwrap().value.age, 28);
    let older = client
        .extract::<Person>("李雷 is 28 and 韩梅梅 30")
        .validate(|person| if person.age > 28 { Ok(()) } else { Err("too young") })
        .await
        .unwrap();
    assert_eq!((older.value.age, older.cache), (30, CacheUse::Miss));
}

#[tokio::test]
async fn entries_expire() {
    let client = Client::new(always()).cache(Cache::memory(1 << 20, Duration::from_millis(1)));
    client.extract::<Person>(ABOUT_LI_LEI).await.unwrap();
    tokio::time::sleep(Duration::from_millis(20)).await;
    assert_eq!(client.extract::<Person>(ABOUT_LI_LEI).await.unwrap().cache, CacheUse::Miss);
}

#[tokio::test]
async fn calls_go_on_while_redis_is_down() {
    // This server of ours answers, but not as Redis does.
    let url = Mock::start(PROTOCOLS[0], []).url.replace("http://", "redis://user:password@");
    let client = Client::new(always()).cache(Cache::redis(&url, HOUR).unwrap());
    for _ in 0..2 {
        let done = client.extract::<Person>(ABOUT_LI_LEI).await.unwrap();
        assert!(
            matches!(&done.cache, CacheUse::Failed(reason) if !reason.contains("password")),
            "{:?}",
            done.cache
        );
    }
}

#[tokio::test]
#[ignore = "needs Redis"]
async fn redis_shares_entries_with_an_expiry_and_opens_each_format() {
    let url = test_support::server("TEST_REDIS_URL") + "/1";
    let text = test_support::unique("李雷 is 28, and 韩梅梅 is older");
    let mut redis = redis::Client::open(url.as_str()).unwrap().get_connection().unwrap();
    let keys = |redis: &mut redis::Connection| {
        redis::cmd("KEYS").arg("llm-runtime:cache:*").query::<Vec<String>>(redis).unwrap()
    };
    let call = || Client::new(always()).cache(Cache::redis(&url, HOUR).unwrap()).extract::<Person>(&text);
    let before = keys(&mut redis);
    assert_eq!([call().await.unwrap().cache, call().await.unwrap().cache], [CacheUse::Miss, CacheUse::Hit]);
    let key = keys(&mut redis).into_iter().find(|key| !before.contains(key)).unwrap();
    assert!((1..=3600).contains(&redis::cmd("TTL").arg(&key).query::<i64>(&mut redis).unwrap()));

    for entry in
        [include_str!("../../fixtures/cache-entry-1.json"), include_str!("../../fixtures/cache-entry-2.json")]
    {
        redis::cmd("SET").arg(&key).arg(entry).exec(&mut redis).unwrap();
        let done = call().await.unwrap();
        assert_eq!((done.value.age, done.tool_results[0].content.as_str()), (30, "30"));
        assert_eq!(done.evidence[1].confidence.is_some(), entry.contains("logprob"));
    }
    redis::cmd("SET").arg(&key).arg(b"\xff junk").exec(&mut redis).unwrap();
    assert_eq!(call().await.unwrap().cache, CacheUse::Miss);
}

#[tokio::test(start_paused = true)]
async fn what_a_tool_returned_reaches_another_call_only_inside_a_scope() {
    #[derive(serde::Deserialize, llm_runtime::LlmOutput)]
    struct Nothing {}
    let model = Scripted::from_fn(|request| match request.messages.last() {
        Some(Message::ToolResults(results)) => Ok(results[0].content.as_str().into()),
        _ => Ok(Reply::tool_call("balance", "{}")),
    });
    let client = Client::new(model.delay(Duration::from_secs(1))).cache(Cache::memory(1 << 20, HOUR));
    let ask = |balance: u32| {
        let tool =
            Tool::new("balance", "Gives it.", move |Nothing {}| async move { Ok::<_, String>(balance) });
        client.extract::<u32>("What is my balance?").tool(tool)
    };
    let (first, second) = tokio::try_join!(ask(1), ask(2)).unwrap();
    assert_eq!([first.value, second.value, ask(3).await.unwrap().value], [1, 2, 3]);
    for (balance, scope, expected) in [(4, "a", 4), (5, "a", 4), (6, "b", 6)] {
        assert_eq!(ask(balance).cache_scope(scope).await.unwrap().value, expected);
    }
}

#[tokio::test]
async fn a_value_that_a_validator_steered_is_a_hit_only_for_the_same_validator() {
    let client = Client::new(Scripted::new(["1", "2", "1"])).cache(Cache::memory(1 << 20, HOUR));
    let even = || {
        client.extract::<u8>("1 or 2").validate(|number| if number % 2 == 0 { Ok(()) } else { Err("odd") })
    };
    for (call, expected) in [
        (even(), (2, CacheUse::Miss)),
        (even(), (2, CacheUse::Hit)),
        (client.extract("1 or 2"), (1, CacheUse::Miss)),
    ] {
        let done = call.await.unwrap();
        assert_eq!((done.value, done.cache), expected);
    }
}

#[tokio::test(start_paused = true)]
async fn one_callers_error_never_reaches_another() {
    let cache = Cache::memory(1 << 20, HOUR);
    let refused = Scripted::from_fn(|_| Err(ModelError::new(ModelErrorKind::Auth, "account 7")))
        .delay(Duration::from_secs(1));
    let [bad, good] = [refused, always()]
        .map(|model| Client::new(model).cache(cache.clone()).extract::<Person>(ABOUT_LI_LEI));
    let (bad, good) = tokio::join!(biased; bad, good);
    assert!(bad.is_err() && good.is_ok());
}

#[tokio::test]
async fn a_request_whose_fields_may_be_written_alone_has_a_key_of_its_own() {
    let model = Scripted::from_fn(|_| Ok(r#"{"name": "Ann"}"#.into()));
    let client = Client::new(model.clone()).cache(Cache::memory(1 << 20, Duration::from_secs(60)));
    for is_inferred in [false, true] {
        let name = serde_json::json!({"type": "string", "x-inferred": is_inferred});
        let schema = serde_json::json!({"type": "object", "properties": {"name": name}});
        let done = client.extract_as(&schema.to_string().parse().unwrap(), "Ann").await.unwrap();
        assert_eq!(done.cache, CacheUse::Miss);
    }
    let [first, second] = &model.requests()[..] else { panic!() };
    assert_eq!(serde_json::json!(first), serde_json::json!(second), "nothing else tells them apart");
}
