use llm_runtime::model::{Info, ModelError, ModelErrorKind, Output, Reply, Request, Scripted, Stop};
use llm_runtime::{Cause, Client, Dialect, DynamicType};
use runtime_tests::ledger::{after, shown};
use serde_json::{Value, json};

/// An object of numbers, from `f{from}` on, with long descriptions.
fn numbers(from: usize, count: usize) -> Value {
    let field =
        json!({"type": "integer", "description": "The number that the form gives under this very name."});
    json!({"type": "object", "properties": Value::from_iter((from..from + count).map(|at| (format!("f{at}"), field.clone())))})
}

fn values(from: usize, count: usize) -> Value {
    (from..from + count).map(|at| (format!("f{at}"), at * 3)).collect()
}

fn form(count: usize) -> String {
    (100..100 + count).map(|at| format!("f{at}: {}\n", at * 3)).collect()
}

/// Fills in just the fields that a schema has. Each paragraph of the text is an item of a list.
fn fill(schema: &Value, name: &str, text: &str) -> Value {
    let schema = schema["anyOf"].get(0).unwrap_or(schema);
    match (schema["properties"].as_object(), schema.get("items")) {
        (Some(fields), _) => fields.iter().map(|(name, field)| (name, fill(field, name, text))).collect(),
        (_, Some(item)) => text.split("\n\n").map(|paragraph| fill(item, name, paragraph)).collect(),
        _ => after(&format!("{name}: "), text).next().map(|number| number.parse::<u32>().unwrap()).into(),
    }
}

fn answer(request: &Request) -> Reply {
    let Output::Schema { schema, .. } = &request.output else { panic!("no schema is enforced") };
    fill(&json!(schema), "", shown(request)).to_string().into()
}

fn posing(change: impl FnOnce(&mut Info)) -> Scripted {
    let mut info = Info::new("scripted", "small");
    change(&mut info);
    Scripted::from_fn(|request| Ok(answer(request))).posing_as(info)
}

fn ty(schema: &Value) -> DynamicType {
    DynamicType::from_json_schema(schema).unwrap()
}

#[tokio::test]
async fn a_type_that_fills_the_context_is_asked_for_in_parts() {
    let schema = json!({"type": "object", "properties": {"a": numbers(100, 150), "b": numbers(250, 10)}});
    let model = posing(|info| info.context_tokens = Some(2_000));
    let text = form(160);
    let done = Client::new(model.clone()).extract_as(&ty(&schema), &text).await.unwrap();
    assert_eq!(done.value, json!({"a": values(100, 150), "b": values(250, 10)}));
    assert!(model.requests().iter().all(|request| request.system.len() < 3_000));
    assert!((5..20).contains(&done.attempts.len()), "{}", done.attempts.len());
    let last = done.evidence.iter().find(|one| one.path == "b.f259").unwrap();
    assert_eq!(&text[last.span.clone().unwrap().bytes], "777");
}

#[tokio::test]
async fn so_is_one_that_passes_a_providers_limits() {
    let ty = ty(&numbers(100, 90));
    assert!(ty.schema_for(Dialect::Anthropic).is_err());
    let done = Client::new(posing(|info| info.dialect = Dialect::Anthropic))
        .extract_as(&ty, form(90))
        .await
        .unwrap();
    assert_eq!((done.value, done.attempts.len()), (values(100, 90), 4));
}

#[tokio::test]
async fn so_is_one_that_a_server_finds_too_long_or_that_a_part_cannot_finish() {
    let model = Scripted::from_fn(|request| match request.system.len() {
        8_000.. => Err(ModelError::new(ModelErrorKind::InputTooLong, "no")),
        4_000.. => Ok(Reply { stop: Stop::Length, ..r#"{"f1"#.into() }),
        _ => Ok(answer(request)),
    });
    let done = Client::new(model).extract_as(&ty(&numbers(100, 120)), form(120)).await.unwrap();
    assert_eq!(done.value, values(100, 120));
}

#[tokio::test]
async fn each_part_reads_a_long_text_in_pieces() {
    let text = form(80).replace('\n', &format!("\n{}\n", "Nothing of note is said here at all. ".repeat(4)));
    let client = Client::new(posing(|info| info.context_tokens = Some(2_000)));
    let done = client.extract_as(&ty(&numbers(100, 80)), text).in_pieces().await.unwrap();
    assert_eq!(done.value, values(100, 80));
}

#[tokio::test]
async fn the_parts_of_a_large_item_are_joined_by_its_first_field() {
    let schema =
        json!({"type": "object", "properties": {"rows": {"type": "array", "items": numbers(100, 60)}}});
    let text = format!("{}\n{}", form(60), form(60).replace("f100: 300", "f100: 7"));
    let mut second = values(100, 60);
    second["f100"] = 7.into();
    let model = posing(|info| info.dialect = Dialect::Anthropic);
    let done = Client::new(model.clone()).extract_as(&ty(&schema), &text).await.unwrap();
    assert_eq!((done.value, done.attempts.len()), (json!({"rows": [values(100, 60), second]}), 2));

    let forgets_a_row = Scripted::from_fn(|request| {
        let mut reply: Value = serde_json::from_str(&answer(request).text).unwrap();
        let rows = reply["rows"].as_array_mut().unwrap();
        rows.drain(..usize::from(rows[0].get("f159").is_some()));
        Ok(reply.to_string().into())
    });
    let client = Client::new(forgets_a_row.posing_as(llm_runtime::model::Model::info(&model).clone()));
    let error = client.extract_as(&ty(&schema), &text).await.unwrap_err();
    assert!(error.to_string().contains("different items for `rows`"), "{error}");
}

#[tokio::test]
async fn the_whole_is_checked() {
    let client = Client::new(posing(|info| info.dialect = Dialect::Anthropic));
    let mut schema = numbers(100, 90);
    schema["required"] = json!(["f189"]);
    let Cause::NotStated(lack) = client.extract_as(&ty(&schema), form(89)).await.unwrap_err().cause else {
        panic!()
    };
    assert!(lack.fields[0] == "f189" && lack.rest["f100"] == 300);

    schema["properties"]["f189"]["x-equals"] = "f100 + f150".into();
    let error = client.extract_as(&ty(&schema), form(90)).await.unwrap_err();
    assert!(error.to_string().contains("f100 + f150, which is 750"), "{error}");

    let refused =
        client.extract_as(&ty(&numbers(100, 90)), form(90)).validate(|all| Err(all["f189"].to_string()));
    assert!(refused.await.unwrap_err().to_string().contains("567"));
}

#[tokio::test]
async fn a_failed_part_is_an_error_that_keeps_the_rest() {
    let mut info = Info::new("scripted", "small");
    info.context_tokens = Some(2_000);
    let model = Scripted::from_fn(|request| match request.system.contains("f179") {
        true => Err(ModelError::new(ModelErrorKind::BadRequest, "no")),
        false => Ok(answer(request)),
    });
    let error =
        Client::new(model.posing_as(info)).extract_as(&ty(&numbers(100, 80)), form(80)).await.unwrap_err();
    let rest = error.rest.unwrap().value;
    assert!(rest["f100"] == 300 && rest.get("f179").is_none());
}
