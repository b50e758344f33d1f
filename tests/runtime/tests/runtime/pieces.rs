use futures_util::{StreamExt, stream};
use llm_runtime::evidence::{Reason, Source};
use llm_runtime::model::{
    Info, Media, Message, ModelError, ModelErrorKind, Output, Reply, Request, Scripted, Stop,
};
use llm_runtime::{Cache, CacheUse, Cause, Client, DynamicType, Event, Extraction, LlmOutput, batch};
use runtime_tests::ledger::{Ledger, Planted, Row, after, read, reader, shown};
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

const SIZE: usize = 100;
/// Under instructions the model copies each row of a table, and code reads none.
const COPY: &str = "List the rows.";

/// The parts, with more than a piece of prose between each two.
fn apart(parts: &[&str]) -> String {
    parts.join(&format!("\n{}", "Nothing of note is said here at all.\n".repeat(20)))
}

fn model(answer: impl Fn(&str) -> Value + Send + Sync + 'static) -> Scripted {
    Scripted::from_fn(move |request| Ok(answer(shown(request)).to_string().into()))
}

fn span<'t, T>(done: &Extraction<T>, path: &str, text: &'t str) -> (usize, &'t str) {
    let evidence = done.evidence.iter().find(|evidence| evidence.path == path).unwrap();
    let bytes = evidence.span.clone().unwrap().bytes;
    (bytes.start, &text[bytes])
}

fn schema(request: &Request) -> Value {
    let Output::Schema { schema, .. } = &request.output else { panic!("no schema is enforced") };
    serde_json::to_value(schema).unwrap()
}

#[tokio::test]
async fn a_thousand_rows_in_three_hundred_pages_come_back_once_each_in_order() {
    let planted = Planted::new(300, 1_000, 0);
    let done = Client::new(reader()).extract::<Ledger>(&planted.text).in_pieces().await.unwrap();
    planted.check(&done);
    let seen: usize = done.attempts.iter().map(|attempt| attempt.reply.matches("part").count()).sum();
    assert!(done.attempts.len() > 100 && seen > 1_050, "some rows are in an overlap: {seen}");
}

#[tokio::test]
async fn rows_survive_wherever_the_cuts_fall() {
    for seed in 0..40 {
        let planted = Planted::new(2, 20 + 3 * seed, seed as u64);
        let call = Client::new(reader()).extract::<Ledger>(&planted.text).in_pieces_of(40 + 17 * seed);
        planted.check(&call.await.unwrap());
    }
}

#[tokio::test]
async fn a_run_of_equal_rows_keeps_its_length() {
    let text = format!("Owner: Ada\n{}", "Shipped bolt x 5\n".repeat(200));
    let done = Client::new(reader()).extract::<Ledger>(&text).in_pieces_of(SIZE).await.unwrap();
    assert_eq!(done.value.rows.len(), 200);
}

/// Reads lines such as `Corner Cafe 2.50 2026-01-01`, and gives their fields in another order.
async fn check_payments(lines: impl Iterator<Item = (&'static str, usize, usize)>, mark: &'static str) {
    #[derive(Debug, Deserialize, LlmOutput)]
    struct Payment {
        date: chrono::NaiveDate,
        payee: String,
        amount: f64,
    }
    let text: String =
        lines.map(|(payee, units, day)| format!("{payee}{mark}{units}.50{mark}2026-01-{day:02}\n")).collect();
    let model = model(move |text| {
        let cells = text.lines().map(|line| Vec::from_iter(line.rsplitn(3, mark)));
        cells.map(|cells| json!({"date": cells[0], "payee": cells[2], "amount": cells[1]})).collect()
    });
    for size in [SIZE, 1_500] {
        let call = Client::new(model.clone()).extract::<Vec<Payment>>(&text).instructions(COPY);
        let done = call.in_pieces_of(size).await.unwrap();
        let line = |one: &Payment| format!("{}{mark}{:.2}{mark}{}\n", one.payee, one.amount, one.date);
        assert_eq!(done.value.len(), 400, "parted by {mark:?}, in pieces of {size}");
        assert_eq!(String::from_iter(done.value.iter().map(line)), text);
        for (at, evidence) in done.evidence.iter().enumerate() {
            let start = evidence.span.as_ref().unwrap().bytes.start;
            assert_eq!(text[..start].matches('\n').count(), at / 3, "{}", evidence.path);
        }
    }
}

const PAYEES: [&str; 3] = ["Corner Cafe", "Maple Books", "Union Garage"];

#[tokio::test]
async fn rows_whose_fields_stand_in_another_order_count_once() {
    check_payments((0..400).map(|at| (PAYEES[at % 3], 2 + at % 7, 1 + at / 15)), " ").await;
}

#[tokio::test]
async fn rows_in_equal_pairs_count_twice() {
    for mark in [" ", ",", "  "] {
        check_payments((0..400).map(|at| (PAYEES[at / 2 % 3], 2 + at / 2 % 11, 1 + at / 16)), mark).await;
    }
}

#[tokio::test]
async fn equal_rows_all_count() {
    for mark in [" ", ",", "\t"] {
        check_payments(std::iter::repeat_n((PAYEES[0], 2, 1), 400), mark).await;
    }
}

#[tokio::test]
async fn a_table_with_no_header_does_not_repeat_its_first_row() {
    for mark in [",", " | ", "  "] {
        check_payments((0..400).map(|at| (PAYEES[at % 3], 2 + at % 5, 1 + at % 28)), mark).await;
    }
}

#[tokio::test]
async fn a_few_facts_are_read_from_the_whole_text_if_it_fits() {
    let text = format!("Law: Ohio\n{}Fee: 12", "Nothing of note is said here at all.\n".repeat(1_000));
    let attempts = async |context, most_bytes: usize| {
        let mut info = Info::new("openai", "large");
        info.context_tokens = context;
        let model = Scripted::from_fn(move |request| match shown(request) {
            text if text.len() > most_bytes => Err(ModelError::new(ModelErrorKind::InputTooLong, "no")),
            text => Ok(json!({"law": after("Law: ", text).next(), "fee": after("Fee: ", text).next()})
                .to_string()
                .into()),
        });
        let done = Client::new(model.posing_as(info)).extract::<Deal>(&text).in_pieces().await.unwrap();
        assert_eq!(done.value, Deal { law: "Ohio".into(), fee: Some(12) });
        Vec::from_iter(done.attempts.iter().map(|attempt| attempt.error.is_none()))
    };
    assert_eq!(attempts(None, usize::MAX).await, [true]);
    assert_eq!(attempts(Some(16_000), usize::MAX).await, [true]);
    assert_eq!(attempts(Some(8_000), usize::MAX).await, [true, true]);
    let after_a_refusal = attempts(None, 10_000).await;
    assert!(!after_a_refusal[0] && !after_a_refusal[1..].contains(&false));
}

#[tokio::test]
async fn pieces_cover_any_text_and_stay_within_their_size() {
    let bits = [
        "word ",
        "a,b,c\n",
        "| x |\n",
        "|--|\n",
        "# T\n",
        "\r\n",
        "\n",
        "句子。",
        "🙂",
        "1234",
        "\u{c}",
        ". ",
        "é",
    ];
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..200 {
        let kinds = random.choose_multiple(bits, 1 + random.clone().usize(..4));
        let text: String = (0..random.usize(..300)).map(|_| kinds[random.usize(..kinds.len())]).collect();
        let pieces = llm_evidence::split::split(&text, 40);
        assert_eq!((pieces[0].body.start, pieces[pieces.len() - 1].body.end), (0, text.len()));
        for [one, next] in pieces.array_windows() {
            assert!(one.body.start < next.body.start && next.body.start < one.body.end, "{text:?}");
        }
        assert!(pieces.iter().all(|piece| llm_evidence::split::tokens(&piece.text(&text)) <= 40));
    }
}

#[tokio::test]
async fn a_text_that_fits_is_a_plain_call() {
    let model = reader();
    let text = "Owner: Ada\nShipped bolt x 5";
    let client = Client::new(model.clone());
    let plain = client.extract::<Ledger>(text).await.unwrap();
    let whole = client.extract::<Ledger>(text).in_pieces().await.unwrap();
    assert_eq!((plain.value, plain.evidence), (whole.value, whole.evidence));
    assert_eq!(json!(model.requests()[0]), json!(model.requests()[1]));
}

#[tokio::test]
async fn each_piece_of_a_table_has_its_header_and_its_heading() {
    for (header, mark) in
        [("part | qty\n--- | ---", " | "), ("part,qty", ","), ("part\tqty", "\t"), ("part   qty", "   ")]
    {
        let rows = (0..150).map(|at| {
            format!("P{at}a{mark}{}\r\n{}", at % 7, if at % 40 == 39 { "\nPage end\n\n" } else { "" })
        });
        let text =
            format!("\u{feff}# Stock\n\n## Old\n\nGone.\n\n## Oslo\n\n{header}\n{}", String::from_iter(rows));
        let model = model(move |text| {
            let rows = text.lines().filter_map(|line| line.split_once(mark));
            rows.filter_map(|(part, qty)| Some(json!({"part": part, "qty": qty.parse::<u8>().ok()?})))
                .collect()
        });
        let call = Client::new(model.clone()).extract::<Vec<Row>>(&text).instructions(COPY);
        let done = call.in_pieces_of(SIZE).await.unwrap();
        assert_eq!(
            done.value,
            Vec::from_iter((0..150).map(|at| Row { part: format!("P{at}a"), qty: at % 7 }))
        );
        assert_eq!(span(&done, "[149].part", &text).1, "P149a");
        for request in &model.requests()[1..] {
            assert!(
                shown(request).starts_with(&format!("# Stock\n## Oslo\n{header}\n")),
                "{}",
                shown(request)
            );
        }
    }
}

#[tokio::test]
async fn chinese_is_cut_between_sentences() {
    let text: String = (0..120).map(|at| format!("仓库收到零件{at}号，数量是{}件。", at + 500)).collect();
    let model = model(|text| {
        assert!(
            text.starts_with("仓库") && text.ends_with('。') && text.chars().count() < 2 * SIZE,
            "{text}"
        );
        let rows = text.split("件。").filter_map(|row| row.strip_prefix("仓库收到")?.split_once("，数量是"));
        rows.map(|(part, qty)| json!({"part": part, "qty": qty})).collect()
    });
    let done = Client::new(model).extract::<Vec<Row>>(&text).in_pieces_of(SIZE).await.unwrap();
    assert_eq!(Vec::from_iter(done.value.iter().map(|row| row.qty)), Vec::from_iter(500..620));
    assert_eq!(span(&done, "[119].part", &text).1, "零件119号");
}

#[tokio::test]
async fn a_row_that_a_cut_divides_is_one_row() {
    let text: String = (0..80).map(|at| format!("part item{at}\nqty {}\n", at + 100)).collect();
    let model = model(|text| {
        let mut rows: Vec<Value> = Vec::new();
        for (key, value) in text.lines().filter_map(|line| line.split_once(' ')) {
            rows.extend((key == "part" || rows.is_empty()).then(|| json!({"part": null, "qty": null})));
            rows.last_mut().unwrap()[key] = value.into();
        }
        rows.into()
    });
    let mut halves = 0;
    for size in 50..70 {
        let done = Client::new(model.clone()).extract::<Vec<Row>>(&text).in_pieces_of(size).await.unwrap();
        assert_eq!(
            done.value,
            Vec::from_iter((0..80).map(|at| Row { part: format!("item{at}"), qty: at + 100 }))
        );
        halves += done.reply.matches("null").count();
    }
    assert!(halves > 20);
}

#[tokio::test]
async fn rows_that_only_share_words_between_them_stay_apart() {
    let model = model(|text| after("Qty ", text).map(|qty| json!({"part": "bolt", "qty": qty})).collect());
    let filler = "Nothing here.\n";
    let text = format!("Qty 5\n{}It is bolt.\n{}Qty 5\n", filler.repeat(22), filler.repeat(12));
    let done = Client::new(model.clone()).extract::<Vec<Row>>(&text).in_pieces_of(SIZE).await.unwrap();
    assert!(model.requests().iter().all(|request| shown(request).contains("bolt")));
    assert_eq!((done.attempts.len(), done.value.len()), (2, 2));
}

#[tokio::test]
async fn a_text_that_a_cut_shortens_is_taken_whole() {
    let words: Vec<_> = (0..300).map(|at| format!("w{at}")).collect();
    let text: String = words.chunks(3).map(|three| format!("< {} > ", three.join(" "))).collect();
    let model =
        model(|text| text.split(['<', '>']).map(str::trim).filter(|words| !words.is_empty()).collect());
    let done = Client::new(model).extract::<Vec<String>>(&text).in_pieces_of(SIZE).await.unwrap();
    assert_eq!(done.value, Vec::from_iter(words.chunks(3).map(|three| three.join(" "))));
}

#[tokio::test]
async fn a_list_inside_an_item_goes_on_across_pieces() {
    #[derive(Deserialize, LlmOutput)]
    struct Depot {
        city: String,
        #[llm(length(min = 40))]
        rows: Vec<Row>,
    }
    let rows = |from: u32| String::from_iter((from..from + 40).map(|at| format!("Shipped P{at} x {at}\n")));
    for heading in ["Depot ", "# Depot "] {
        let text = format!("{heading}Oslo\n{}{heading}Lima\n{}", rows(100), rows(200));
        let model = model(move |text| {
            let depots = text.split(heading).enumerate().filter(|(_, depot)| !depot.is_empty());
            depots.map(|(at, depot)| json!({"city": depot.lines().next().filter(|_| at > 0), "rows": read(depot)["rows"]})).collect()
        });
        let done = Client::new(model).extract::<Vec<Depot>>(&text).in_pieces_of(SIZE).await.unwrap();
        let depots = done
            .value
            .iter()
            .map(|depot| (&depot.city[..], Vec::from_iter(depot.rows.iter().map(|row| row.qty))));
        assert_eq!(
            Vec::from_iter(depots),
            [("Oslo", Vec::from_iter(100..140)), ("Lima", Vec::from_iter(200..240))]
        );
    }
}

#[tokio::test]
async fn a_name_counts_once_and_a_row_each_time() {
    let names = model(|text| ["Acme Corp", "Bolt"].into_iter().filter(|name| text.contains(name)).collect());
    let text = apart(&["Acme Corp agrees to this.", "- Bolt", "Signed for Acme Corp", "- Bolt"]);
    let client = Client::new(names);
    let done = client.extract::<Vec<String>>(&text).in_pieces_of(SIZE).await.unwrap();
    assert_eq!(done.value, ["Acme Corp", "Bolt", "Bolt"]);
    assert_eq!(span(&done, "[0]", &text), (0, "Acme Corp"));
    let set = client.extract::<BTreeSet<String>>(&text).in_pieces_of(SIZE).await.unwrap();
    assert_eq!((set.value.len(), set.evidence.len()), (2, 2));
}

#[tokio::test]
async fn a_model_that_lists_each_mention_keeps_its_repeats() {
    let colours =
        model(|text| text.split([' ', '.']).filter(|word| ["red", "blue"].contains(word)).collect());
    let text = apart(&["A red car, a blue car and a red van.", "Then came a red bus."]);
    let done = Client::new(colours).extract::<Vec<String>>(&text).in_pieces_of(SIZE).await.unwrap();
    assert_eq!(done.value, ["red", "blue", "red", "red"]);
}

#[derive(Debug, Deserialize, LlmOutput)]
struct Names {
    names: Vec<String>,
    date: Option<String>,
}

/// Lists those of some names that a piece has, and those of others when it is asked for the list alone.
fn namer(in_pieces: &'static [&str], afresh: &'static [&str]) -> Client {
    Client::new(Scripted::from_fn(move |request| {
        let names = if request.system.contains("date") { in_pieces } else { afresh };
        let listed = names.iter().filter(|name| shown(request).contains(**name));
        Ok(json!({"names": Vec::from_iter(listed.map(|name| name.trim_end_matches('!')))}).to_string().into())
    }))
}

#[tokio::test]
async fn a_list_of_names_on_which_pieces_disagree_is_decided_from_their_passages() {
    let text = apart(&["Between Acme and Tom Berg.", "Tom Berg signs, and the witness is Ada! So it ends."]);
    let ask = async |client: Client| client.extract::<Names>(&text).in_pieces_of(SIZE).await.unwrap();
    let agreed = ask(namer(&["Acme", "Tom Berg", "Ada"], &[])).await;
    assert_eq!(
        (agreed.value.names, agreed.value.date),
        (["Acme", "Tom Berg", "Ada"].map(String::from).into(), None)
    );

    let text = text.replace("Between Acme", "Between Ada's firm Acme");
    let client = namer(&["Acme", "Ada!"], &["Acme", "Tom Berg"]);
    let done = client.extract::<Names>(&text).in_pieces_of(2 * SIZE).await.unwrap();
    assert_eq!(done.value.names, ["Acme", "Tom Berg"]);
    assert_eq!(span(&done, "names[1]", &text), (text.find("Tom").unwrap(), "Tom Berg"));
    assert!(done.withheld[0].value == "Ada" && done.withheld[0].reason == Reason::Overruled);
}

#[tokio::test]
async fn a_short_form_is_no_further_name_unless_the_list_is_of_short_forms() {
    let text =
        apart(&["北风公司（以下简称“甲方”）and Bolt Ltd (the \"Seller\") agree.", "甲方 pays the Seller."]);
    let ask = async |names| {
        namer(names, names).extract::<Names>(&text).in_pieces_of(2 * SIZE).await.unwrap().value.names
    };
    assert_eq!(ask(&["北风公司", "甲方", "Bolt Ltd", "Seller"]).await, ["北风公司", "Bolt Ltd"]);
    assert_eq!(ask(&["甲方", "Seller"]).await, ["甲方", "Seller"]);
}

#[derive(Debug, PartialEq, Deserialize, LlmOutput)]
struct Deal {
    /// Whose law governs it.
    law: String,
    fee: Option<u32>,
}

/// Reads `law` from each piece, and settles a dispute with `decide`.
fn judge(decide: impl Fn(&str) -> Result<Value, ModelError> + Send + Sync + 'static) -> Scripted {
    Scripted::from_fn(move |request| {
        let text = shown(request);
        let reply = match schema(request)["properties"].get("fee") {
            Some(_) => json!({"law": after("Law: ", text).next(), "fee": after("Fee: ", text).next()}),
            None => json!({"law": decide(text)?}),
        };
        Ok(reply.to_string().into())
    })
}

#[tokio::test]
async fn the_model_decides_between_values_from_their_passages() {
    let text = apart(&["Law: Ohio", "Fee: 12", "As amended\nLaw: Texas", "Law: OHIO"]);
    let model = judge(|_| Ok("Texas".into()));
    let done = Client::new(model.clone())
        .extract::<Deal>(&text)
        .hint("Amendments hold.")
        .in_pieces_of(SIZE)
        .await
        .unwrap();
    assert_eq!(done.value, Deal { law: "Texas".into(), fee: Some(12) });
    assert_eq!(span(&done, "law", &text), (text.find("Texas").unwrap(), "Texas"));
    assert!(
        done.withheld[0].value == "Ohio" && done.withheld.iter().all(|one| one.reason == Reason::Overruled)
    );

    let asked = model.requests().pop().unwrap();
    assert!(
        shown(&asked).contains("Law: Ohio")
            && shown(&asked).contains("As amended")
            && !shown(&asked).contains("Fee")
    );
    assert!(asked.system.contains("Whose law governs it.") && asked.system.contains("Amendments hold."));
    assert_eq!(done.attempts.len(), model.requests().len());
}

#[tokio::test]
async fn one_number_in_two_spellings_is_no_dispute() {
    let model = model(
        |text| json!({"value": after("Fee: ", text).last().map(|fee| fee.replace(',', "").parse::<f64>().unwrap())}),
    );
    let client = Client::new(model);
    let ask = async |parts| client.extract::<f64>(apart(parts)).in_pieces_of(SIZE).await.unwrap();
    let same = ask(&["Fee: 1,200.50", "Fee: 1200.5"]).await;
    assert_eq!((same.value, same.withheld.len()), (1200.5, 0));
    let changed = ask(&["Fee: 1,200.50", "Fee: 90.25"]).await;
    assert_eq!((changed.value, &changed.withheld[0].value), (90.25, &json!(1200.5)));
}

#[tokio::test]
async fn many_values_are_decided_in_rounds() {
    let laws: Vec<_> = (0..30).map(|at| format!("Law: State{at:02}")).collect();
    let text = apart(&Vec::from_iter(laws.iter().map(String::as_str)));
    let nearest = |law: &&str| law[5..].parse::<u8>().unwrap().abs_diff(17);
    let model = judge(move |text| Ok(after("Law: ", text).min_by_key(nearest).into()));
    let done = Client::new(model).extract::<Deal>(&text).in_pieces_of(SIZE).await.unwrap();
    assert_eq!((&done.value.law[..], done.withheld.len()), ("State17", 29));
}

#[tokio::test]
async fn without_a_decision_the_first_does_not_win() {
    let text = apart(&["Law: Ohio", "Fee: 12", "Law: Texas"]);
    let ask = async |model| Client::new(model).extract::<Deal>(&text).in_pieces_of(SIZE).await.unwrap_err();

    let error = ask(judge(|_| Err(ModelError::new(ModelErrorKind::BadRequest, "no")))).await;
    assert!(error.to_string().starts_with("the pieces disagree on `law`"), "{error}");
    assert_eq!(error.rest.unwrap().value, json!({"law": null, "fee": 12}));

    for neither in [Value::Null, "Peru".into()] {
        let Cause::NotStated(lack) = ask(judge(move |_| Ok(neither.clone()))).await.cause else { panic!() };
        assert!(lack.fields[0] == "law" && lack.withheld.len() == 2);
    }
}

#[tokio::test]
async fn labels_and_booleans_are_decided_from_their_pieces() {
    #[derive(Debug, PartialEq, Deserialize, LlmOutput)]
    struct Terms {
        exclusive: bool,
        topics: Vec<String>,
    }
    let text = apart(&["About tax.", "It is exclusive. About rent.", "About tax again."]);
    let model = Scripted::from_fn(|request| {
        let text = shown(request);
        let is_piece = request.system.contains("topics");
        let topics = Vec::from_iter(["tax", "rent"].into_iter().filter(|topic| text.contains(topic)));
        let exclusive = text.contains("exclusive");
        let reply = if is_piece {
            json!({"exclusive": exclusive, "topics": topics})
        } else {
            json!({"exclusive": exclusive})
        };
        Ok(reply.to_string().into())
    });
    let call = Client::new(model).extract::<Terms>(&text).choices("topics", ["rent", "tax"]);
    let done = call.in_pieces_of(SIZE).await.unwrap();
    assert_eq!(done.value, Terms { exclusive: true, topics: vec!["tax".into(), "rent".into()] });
}

#[tokio::test]
async fn variants_are_never_mixed() {
    #[derive(Debug, PartialEq, Deserialize, LlmOutput)]
    #[serde(tag = "kind")]
    enum Paper {
        Order { rows: Vec<Row> },
        Return { rows: Vec<Row> },
    }
    let text = apart(&["Shipped A x 1", "Back\nShipped B x 2", "Shipped C x 3"]);
    let model = Scripted::from_fn(|request| {
        let text = shown(request);
        let reply = match schema(request).pointer("/properties/value").map(Value::to_string) {
            Some(labels) if labels.contains("'Order'") => {
                json!({"value": labels.split('"').find(|label| label.contains("'Order'"))})
            }
            _ if !text.contains("Shipped") => Value::Null,
            _ => {
                json!({"kind": if text.contains("Back") { "Return" } else { "Order" }, "rows": read(text)["rows"]})
            }
        };
        Ok(reply.to_string().into())
    });
    let done = Client::new(model).extract::<Paper>(&text).in_pieces_of(SIZE).await.unwrap();
    let rows = vec![Row { part: "A".into(), qty: 1 }, Row { part: "C".into(), qty: 3 }];
    assert_eq!(done.value, Paper::Order { rows });
    assert!(done.withheld.iter().any(|one| one.value == "B"));
}

#[tokio::test]
async fn an_optional_value_may_be_spread_over_pieces_or_absent() {
    #[derive(Debug, PartialEq, Deserialize, LlmOutput)]
    struct Trip {
        from: String,
        to: String,
        by: String,
    }
    let client = Client::new(model(|text| {
        let trip =
            BTreeMap::from(["from", "to", "by"].map(|key| (key, after(key, text).next().map(str::trim))));
        if trip.values().all(Option::is_none) { Value::Null } else { json!(trip) }
    }));
    let ask =
        async |parts| client.extract::<Option<Trip>>(apart(parts)).in_pieces_of(SIZE).await.unwrap().value;
    let trip = Trip { from: "Oslo".into(), to: "Lima".into(), by: "ship".into() };
    assert_eq!(ask(&["from Oslo", "to Lima", "by ship"]).await, Some(trip));
    assert_eq!(ask(&["One", "Two"]).await, None);
}

#[tokio::test]
async fn constraints_hold_for_the_merged_value_alone() {
    #[derive(Debug, Deserialize, LlmOutput)]
    #[llm(validate = adds_up)]
    struct Bill {
        #[llm(length(min = 2, max = 3))]
        rows: Vec<Row>,
        total: u32,
    }
    fn adds_up(bill: &Bill) -> Result<(), &'static str> {
        (bill.rows.iter().map(|row| row.qty).sum::<u32>() == bill.total)
            .then_some(())
            .ok_or("it does not add up")
    }
    let model = model(|text| json!({"rows": read(text)["rows"], "total": after("Total ", text).next()}));
    let client = Client::new(model.clone()).re_asks(0);
    let call = |parts| client.extract::<Bill>(apart(parts)).in_pieces_of(SIZE);
    let good = ["Shipped A x 1", "Shipped B x 2\nTotal 3"];
    assert_eq!(call(&good).await.unwrap().value.rows.len(), 2);
    assert!(!schema(&model.requests()[0]).to_string().contains("Items"));

    let error = call(&["Shipped A x 1", "Shipped B x 2\nTotal 4"]).await.unwrap_err();
    assert!(error.to_string().contains("it does not add up") && error.rest.unwrap().value["total"] == 4);
    let four = ["Shipped A x 1\nShipped B x 1", "Shipped C x 1\nShipped D x 1\nTotal 4"];
    assert!(call(&four).await.unwrap_err().to_string().contains("2 to 3 items"));
    let refused = call(&good).validate(|bill| Err(format!("{} rows", bill.rows.len()))).await;
    assert!(refused.unwrap_err().to_string().contains("2 rows"));
    let panicked = call(&good).validate(|_| -> Result<(), String> { panic!("oh") }).await;
    assert_eq!(panicked.unwrap_err().cause, Cause::Panicked("oh".into()));
}

#[tokio::test]
async fn a_run_time_type_may_be_recursive_and_have_defaults_and_maps() {
    let ty = DynamicType::from_json_schema(&json!({
        "type": "object",
        "required": ["stock"],
        "properties": {
            "unit": {"type": "string", "default": "kg"},
            "note": {"type": "string", "default": "none"},
            "stock": {"type": "object", "additionalProperties": {"type": "integer"}, "minProperties": 2},
            "inner": {"type": "array", "items": {"$ref": "#"}, "maxItems": 1},
        },
    }))
    .unwrap();
    let model = model(|text| {
        let stock = BTreeMap::from_iter(after("Has ", text).filter_map(|line| line.split_once(' ')));
        json!({"unit": after("Unit ", text).next(), "stock": stock})
    });
    let text = apart(&["Has tin 4", "Unit tonnes", "Has zinc 9"]);
    let done = Client::new(model).extract_as(&ty, &text).in_pieces_of(SIZE).await.unwrap();
    assert_eq!(done.value, json!({"unit": "tonnes", "note": "none", "stock": {"tin": 4, "zinc": 9}}));
}

fn failing_on(word: &'static str, kind: ModelErrorKind) -> Scripted {
    Scripted::from_fn(move |request| match shown(request) {
        text if text.contains(word) => Err(ModelError::new(kind, "no")),
        text => Ok(read(text).to_string().into()),
    })
}

#[tokio::test]
async fn a_failed_piece_is_an_error_that_keeps_the_rest() {
    let text = apart(&["Owner: Ada\nShipped A x 1", "Shipped poison x 2", "Shipped C x 3"]);
    let client = Client::new(failing_on("poison", ModelErrorKind::BadRequest));
    let error = client.extract::<Ledger>(&text).in_pieces_of(SIZE).await.unwrap_err();
    assert_eq!(crate::model_error(&error), ModelErrorKind::BadRequest);
    assert!(error.to_string().contains("not read"), "{error}");
    assert_eq!(
        json!(error)["rest"]["value"]["rows"],
        json!([{"part": "A", "qty": 1}, {"part": "C", "qty": 3}])
    );
    assert!(error.rest.unwrap().unread.into_iter().all(|bytes| text[bytes].contains("poison")));

    let done =
        client.fallback(Client::new(reader())).extract::<Ledger>(&text).in_pieces_of(SIZE).await.unwrap();
    assert_eq!(done.value.rows.len(), 3);
}

#[tokio::test]
async fn a_piece_that_is_too_much_for_the_model_is_cut_again() {
    let planted = Planted::new(30, 200, 5);
    let model = Scripted::from_fn(|request| {
        let text = shown(request);
        let mut reply = Reply::from(read(shown(request)).to_string());
        if text.len() > 3_000 && text.len().is_multiple_of(3) {
            return Err(ModelError::new(ModelErrorKind::InputTooLong, "no"));
        } else if text.len() > 3_000 && text.len() % 3 == 1 {
            reply.text = reply.text[..20].into();
            reply.stop = Stop::Length;
        }
        Ok(reply)
    });
    let done = Client::new(model).extract::<Ledger>(&planted.text).in_pieces().await.unwrap();
    planted.check(&done);
    let kinds =
        BTreeSet::from_iter(done.attempts.iter().filter_map(|attempt| Some(attempt.error.as_ref()?.kind())));
    assert_eq!(kinds, ["cut_off", "input_too_long"].into());
}

#[tokio::test]
async fn a_wrong_key_is_not_tried_on_every_piece() {
    let client = Client::new(failing_on("", ModelErrorKind::Auth));
    let error = client.extract::<Ledger>(Planted::new(100, 10, 0).text).in_pieces().await.unwrap_err();
    assert!(
        crate::model_error(&error) == ModelErrorKind::Auth
            && error.attempts.len() < 16
            && error.rest.is_none()
    );
}

#[tokio::test]
async fn a_second_run_asks_only_for_what_the_cache_lacks() {
    let cache = Cache::memory(1 << 20, Duration::from_secs(60));
    let text = apart(&["Owner: Ada", "Shipped poison x 2", "."]);
    let run = |model| Client::new(model).cache(cache.clone()).extract::<Ledger>(&text).in_pieces_of(SIZE);
    let unread =
        run(failing_on("poison", ModelErrorKind::BadRequest)).await.unwrap_err().rest.unwrap().unread;
    let second = run(reader()).await.unwrap();
    assert_eq!((second.attempts.len(), second.cache), (unread.len(), CacheUse::Miss));
    let third = run(reader()).await.unwrap();
    assert_eq!((third.attempts.len(), third.cache, third.evidence), (0, CacheUse::Hit, second.evidence));
}

#[tokio::test(start_paused = true)]
async fn pieces_run_at_once_and_fit_the_smallest_context() {
    let mut info = Info::new("scripted", "small");
    info.context_tokens = Some(1_000);
    let model = model(|text| read(text)["rows"].take()).delay(Duration::from_secs(1));
    let planted = Planted::new(5, 20, 0);
    let client = Client::new(model.clone()).fallback(Client::new(reader().posing_as(info)));
    let started = tokio::time::Instant::now();
    let example = vec![Row { part: "Z".into(), qty: 1 }];
    let call = client.extract::<Vec<Row>>(&planted.text).example("Shipped Z x 1", &example);
    let done = call.in_pieces().await.unwrap();
    assert_eq!(done.value.len(), 20);
    assert_eq!(started.elapsed().as_secs() as usize, done.attempts.len().div_ceil(8));
    assert!(
        model.requests().iter().all(|request| shown(request).len() < 1_000 && request.messages.len() == 3)
    );
}

#[tokio::test]
async fn the_history_is_a_source_for_every_piece() {
    let model = model(|text| read(&format!("Owner: Ada\nShipped Old x 77\n{text}")));
    let call = Client::new(model).extract::<Ledger>(apart(&["Shipped A x 1", "Shipped B x 2"]));
    let done = call.history([Message::user("I am Ada, with Old x 77")]).in_pieces_of(SIZE).await.unwrap();
    let owner = done.evidence[0].span.clone().unwrap();
    assert_eq!((owner.source, owner.bytes, done.value.rows.len()), (Source::History(0), 5..8, 3));
}

#[tokio::test]
async fn batches_and_streams_give_the_merged_value_and_media_is_refused() {
    let client = Client::new(model(|text| read(text)["rows"].take()));
    let text = apart(&["Shipped A x 1", "Shipped B x 2"]);
    let call = || client.extract::<Vec<Row>>(&text).in_pieces_of(SIZE);
    let results: Vec<_> = batch(stream::iter([(0, call())]), 2).collect().await;
    assert_eq!(results[0].1.as_ref().unwrap().value, call().blocking().unwrap().value);
    let events: Vec<_> = call().stream_items().map(Result::unwrap).collect().await;
    assert!(
        matches!(&events[..], [Event::Partial(_), Event::Partial(_), Event::Done(done)] if done.value.len() == 2)
    );
    let refused = call().media(Media::pdf("%PDF")).await.unwrap_err();
    assert_eq!((crate::model_error(&refused), refused.attempts.len()), (ModelErrorKind::Config, 0));
}

#[tokio::test]
async fn input_too_long_names_the_call() {
    let error = Client::new(failing_on("", ModelErrorKind::InputTooLong))
        .extract::<Ledger>("Long")
        .await
        .unwrap_err();
    assert!(error.to_string().contains("`in_pieces()`"), "{error}");
}

#[tokio::test]
async fn a_piece_mentions_a_name_as_evidence_would_find_it() {
    let ask = async |second| {
        let text = apart(&["Between Acme and Tom.", second]);
        let done =
            namer(&["Acme", "Tom"], &["Acme"]).extract::<Names>(&text).in_pieces_of(SIZE).await.unwrap();
        done.value.names
    };
    // The second piece passes over a name in capitals, so the list is asked for afresh. Part of a word is no mention.
    assert_eq!(ask("Acme pays TOM.").await, ["Acme"]);
    assert_eq!(ask("Acme pays TOMÁS.").await, ["Acme", "Tom"]);
}
