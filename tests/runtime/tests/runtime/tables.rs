use futures_util::StreamExt;
use llm_runtime::evidence::{Reason, Support, Token};
use llm_runtime::lesson::Sample;
use llm_runtime::model::{ModelError, ModelErrorKind, Recorder, Replay, Reply, Scripted, Stop};
use llm_runtime::{
    Cache, CacheUse, Cause, Client, Document, DynamicType, Event, Extraction, LlmOutput, Table,
};
use runtime_tests::ledger::{after, shown};
use runtime_tests::statement::{Statement, Transaction, cells, read, reader};
use serde::Deserialize;
use serde_json::{Value, json};
use std::time::Duration;

fn model(answer: impl Fn(&str) -> Value + Send + Sync + 'static) -> Scripted {
    Scripted::from_fn(move |request| Ok(answer(shown(request)).to_string().into()))
}

/// A list of objects with these fields, each of a JSON type or `date`. A name that ends in `?` is optional.
fn list_of(fields: &[(&str, &str)]) -> DynamicType {
    let schema = |kind: &str| {
        if kind == "date" { json!({"type": "string", "format": "date"}) } else { json!({"type": kind}) }
    };
    let properties: Value =
        fields.iter().map(|(name, kind)| (name.trim_end_matches('?'), schema(kind))).collect();
    let required = Vec::from_iter(fields.iter().map(|(name, _)| name).filter(|name| !name.ends_with('?')));
    let item = json!({"type": "object", "properties": properties, "required": required});
    DynamicType::from_json_schema(&json!({"type": "array", "items": item})).unwrap()
}

/// Has a model read a table whose rows are known: it gives the item of each line that it is shown, if that has one.
async fn extract(ty: &DynamicType, lines: &[(String, Value)]) -> Extraction<Value> {
    let text: String = lines.iter().map(|(line, _)| format!("{line}\n")).collect();
    let known = std::collections::HashMap::<String, Value>::from_iter(lines.iter().cloned());
    let model = model(move |text| {
        text.lines().filter_map(|line| known.get(line)).filter(|item| !item.is_null()).cloned().collect()
    });
    let done = Client::new(model).extract_as(ty, text).in_pieces().await.unwrap();
    let items = lines.iter().map(|(_, item)| item).filter(|item| !item.is_null());
    assert_eq!(done.value.as_array().unwrap().len(), items.clone().count());
    for (got, wanted) in done.value.as_array().unwrap().iter().zip(items) {
        assert_eq!(got, wanted);
    }
    done
}

fn no_item(line: &str) -> (String, Value) {
    (line.into(), Value::Null)
}

/// How many items the model wrote.
fn copied<T>(done: &Extraction<T>) -> usize {
    done.reply.matches("},{").count() + done.attempts.len()
}

/// A text of letters that no other number has.
fn name(number: usize) -> String {
    format!("Item {}", String::from_iter(number.to_string().bytes().map(|digit| char::from(digit + 49))))
}

#[tokio::test]
async fn a_long_statement_is_one_call_and_each_cell_has_its_span() {
    let statement = Statement::new(2_000, 0);
    let text = statement.text(40);
    let model = reader();
    let done = Client::new(model.clone()).extract::<Statement>(&text).await.unwrap();
    assert_eq!(done.value, statement);
    assert_eq!((done.attempts.len(), done.withheld.len()), (1, 0));
    assert!(shown(&model.requests()[0]).lines().count() < 40, "{}", shown(&model.requests()[0]));

    let spans: Vec<_> = done.evidence[1..].iter().map(|one| one.span.clone().unwrap().bytes).collect();
    assert!(spans.is_sorted_by(|one, next| one.end < next.start));
    let cells = statement.rows().into_iter().flat_map(|cells| cells.into_iter().take(3));
    assert!(cells.eq(spans.into_iter().map(|bytes| &text[bytes])));
}

#[tokio::test]
async fn statements_of_any_length_come_back_exact() {
    for seed in 0..30 {
        let statement = Statement::new(1 + seed * seed / 3, seed as u64);
        let done = Client::new(reader()).extract::<Statement>(statement.text(1 + 3 * seed)).await.unwrap();
        assert_eq!(done.value, statement, "seed {seed}");
    }
}

#[tokio::test]
async fn plain_tables_are_read_however_their_cells_are_parted() {
    let ty = list_of(&[("name", "string"), ("note?", "string"), ("qty", "integer")]);
    let layouts: [fn(&str, &str, &str) -> String; 6] = [
        |name, note, qty| format!("{name}\t{note}\t{qty}"),
        |name, note, qty| format!("{name};{note};{qty}"),
        |name, note, qty| format!("\"{name}\",\"{note}\",{qty}"),
        |name, note, qty| format!("{name} | {note} | {qty}"),
        |name, note, qty| format!("|{name}|{note}|{qty}|"),
        |name, note, qty| format!("{name:12}{note:14}{qty:>6}"),
    ];
    for layout in layouts {
        for header in [Some(no_item(&layout("Name", "Note", "Qty"))), None] {
            let rows = (0..300).map(|at| match at % 3 {
                1 => (layout(&name(at), "", &at.to_string()), json!({"name": name(at), "qty": at})),
                _ => (
                    layout(&name(at), "red, dry", &at.to_string()),
                    json!({"name": name(at), "note": "red, dry", "qty": at}),
                ),
            });
            let done = extract(&ty, &Vec::from_iter(header.into_iter().chain(rows))).await;
            assert!(copied(&done) < 25, "{}", layout("a", "b", "c"));
        }
    }
}

#[tokio::test]
async fn a_documents_own_cells_count_and_bad_ones_do_no_harm() {
    let statement = Statement::new(200, 1);
    let mut document = Document::from("Holder: Ada Berg\n");
    let mut table = Table::default();
    for row in statement.rows() {
        let spans = row.map(|cell| {
            document.text.extend([&cell, " "]);
            document.text.len() - cell.len() - 1..document.text.len() - 1
        });
        table.rows.push(spans.into());
        document.text.push('\n');
    }
    document.page_starts = vec![0, table.rows[100][0].start];
    document.tables = vec![table];
    let with_bars = |line: &str| {
        line.replacen(' ', "|", 3).replacen('|', " ", 2).replacen(' ', "|", 1).replace(" \n", "")
    };
    let client = Client::new(model(move |text| {
        let rows =
            text.lines().skip(1).map(|line| with_bars(line.trim_end().rsplit_once(' ').unwrap().0) + "\n");
        read(&format!("Holder: Ada Berg\n{}", String::from_iter(rows)))
    }));
    let done = client.extract::<Statement>(&document).await.unwrap();
    assert_eq!((&done.value, copied(&done) < 25), (&statement, true));
    assert_eq!([300, 301].map(|at| done.evidence[at].span.as_ref().unwrap().page), [Some(1), Some(2)]);

    document.tables[0].rows[7][1] = 5..usize::MAX;
    assert_eq!(client.extract::<Statement>(&document).await.unwrap().value, statement);
}

#[tokio::test]
async fn the_other_cells_of_a_column_settle_numbers_and_dates() {
    let ty = list_of(&[("day", "date"), ("name", "string"), ("amount", "number")]);
    let rows = (0..280).map(|at| {
        let (day, month) = (1 + at % 28, 1 + at / 28);
        let (written, amount) = match at % 4 {
            0 => (format!("{}.{at:03} €", 1 + at % 9), json!((1 + at % 9) * 1_000 + at)),
            1 => (format!("{at},5 €"), json!(at as f64 + 0.5)),
            2 => (format!("({at},25)"), json!(-(at as f64) - 0.25)),
            _ => (format!("1.{at:03},75-"), json!(-1_000.75 - at as f64)),
        };
        let item = json!({"day": format!("2026-{month:02}-{day:02}"), "name": name(at), "amount": amount});
        (format!("{day:02}/{month:02}/2026;{};{written}", name(at)), item)
    });
    let done = extract(&ty, &Vec::from_iter([no_item("Tag;Name;Betrag")].into_iter().chain(rows))).await;
    assert!(copied(&done) < 25);
}

#[tokio::test]
async fn what_no_cell_settles_is_read_as_the_model_read_it() {
    let ty = list_of(&[("day", "date"), ("amount", "number")]);
    for is_german in [true, false] {
        let rows = (0..144).map(|at| {
            let (first, second) = (1 + at % 12, 1 + at / 12);
            let (day, month) = if is_german { (first, second) } else { (second, first) };
            let amount = if is_german { json!(2_001 + at) } else { json!((2_001 + at) as f64 / 1_000.0) };
            let item = json!({"day": format!("2026-{month:02}-{day:02}"), "amount": amount});
            (format!("{first:02}/{second:02}/2026;2.{:03}", at + 1), item)
        });
        assert!(copied(&extract(&ty, &Vec::from_iter(rows)).await) < 25);
    }
}

#[tokio::test]
async fn debits_take_their_sign_and_an_empty_date_repeats_the_one_above() {
    let ty = list_of(&[("day", "date"), ("name", "string"), ("amount", "number")]);
    let rows = (0..240).map(|at| {
        let day = format!("2026-{:02}-{:02}", 1 + at / 20, 1 + at % 20 / 2);
        let amount = at as f64 * 3.0 + 0.5;
        let (columns, amount) =
            if at % 3 == 0 { (format!(" | {amount}"), amount) } else { (format!("{amount} | "), -amount) };
        let line = format!("| {} | {} | {columns} |", if at % 2 == 0 { &day } else { "" }, name(at));
        (line, json!({"day": day, "name": name(at), "amount": amount}))
    });
    let done =
        extract(&ty, &Vec::from_iter([no_item("| Date | Text | Out | In |")].into_iter().chain(rows))).await;
    let support = |path| done.evidence.iter().find(|one| one.path == path).unwrap().support;
    assert_eq!([support("[99].amount"), support("[100].amount")], [Support::Quoted, Support::Inferred]);
    assert!(copied(&done) < 30);
}

#[tokio::test]
async fn a_cell_that_wraps_is_one_text() {
    let ty = list_of(&[("qty", "integer"), ("name", "string")]);
    let mut lines = vec![no_item("Qty   Name          Code")];
    for at in 100..400 {
        let rest = if at % 7 == 0 { " in oak" } else { "" };
        lines.push((format!("{at}   {:14}X", name(at)), json!({"qty": at, "name": name(at) + rest})));
        lines.extend((at % 7 == 0).then(|| no_item("      in oak")));
    }
    assert!(copied(&extract(&ty, &lines).await) < 25);
}

#[tokio::test]
async fn subtotals_are_no_items_and_a_row_that_has_their_sum_by_chance_is_one() {
    let ty = list_of(&[("name", "string"), ("amount", "integer")]);
    for code in ["", "X7;"] {
        let blank = if code.is_empty() { "" } else { ";" };
        let mut lines = vec![no_item(&format!("{}Name;Amount", code.replace("X7", "Code")))];
        let mut total = 0;
        for group in 0..12 {
            let amounts =
                [7, 9 + group, 16 + group].into_iter().chain((0..20).map(|at| 100 + 3 * at + group));
            for (at, amount) in amounts.clone().enumerate() {
                let name = name(group * 100 + at);
                lines.push((format!("{code}{name};{amount}"), json!({"name": name, "amount": amount})));
            }
            let sum: usize = amounts.sum();
            lines.push(no_item(&format!("{blank}Zwischensumme {};{sum}", name(group))));
            total += sum;
        }
        lines.extend(
            [format!("Summe;{total}"), "Steuer;55".into()].map(|line| no_item(&format!("{blank}{line}"))),
        );
        let done = extract(&ty, &lines).await;
        assert!(copied(&done) < 40, "{}", done.reply);
    }
}

#[tokio::test]
async fn a_row_that_code_cannot_read_goes_to_the_model() {
    let ty = list_of(&[("name", "string"), ("qty", "integer")]);
    let rows = (0..600).map(|at| match at % 15 {
        7 => (format!("{};{at} of {}", name(at), name(at)), json!({"name": name(at), "qty": at})),
        9 => (format!("{};{at} (was 9000)", name(at)), json!({"name": name(at), "qty": at})),
        _ => (format!("{};{at}", name(at)), json!({"name": name(at), "qty": at})),
    });
    let done = extract(&ty, &Vec::from_iter([no_item("Name;Qty")].into_iter().chain(rows))).await;
    assert!(done.attempts.len() == 2 && copied(&done) < 110, "{}", copied(&done));
}

#[tokio::test]
async fn a_list_that_takes_only_some_rows_is_left_to_the_model() {
    let ty = list_of(&[("name", "string"), ("amount", "integer")]);
    let filters: [fn(usize) -> bool; 4] =
        [|at| at % 50 != 17, |at| at % 50 == 17, |at| at * 37 % 200 > 20, |at| at < 100];
    for is_wanted in filters {
        let rows = (0..200).map(|at| {
            let line =
                format!("{};{};{}", name(at), at * 37 % 200, if at % 50 == 17 { "void" } else { "paid" });
            (
                line,
                if is_wanted(at) { json!({"name": name(at), "amount": at * 37 % 200}) } else { Value::Null },
            )
        });
        extract(&ty, &Vec::from_iter([no_item("Name;Amount;Status")].into_iter().chain(rows))).await;
    }
}

#[tokio::test]
async fn a_field_that_is_no_whole_cell_is_left_to_the_model() {
    let ty = list_of(&[("id", "integer"), ("size", "integer"), ("first_name", "string")]);
    let rows = (0..100).map(|at| {
        let first_name = name(at).replace(' ', "");
        (
            format!("{};{};{first_name} Berg", at + 500, at + 900),
            json!({"id": at + 500, "size": at + 900, "first_name": first_name}),
        )
    });
    extract(&ty, &Vec::from_iter(rows)).await;
}

#[tokio::test]
async fn labels_and_booleans_are_read_from_the_words_that_stand_for_them() {
    let ty = list_of(&[("name", "string"), ("paid", "boolean"), ("qty", "integer")]);
    let rows = (0..300).map(|at| {
        let line = format!("{};{};{at}", name(at), if at % 5 < 2 { "oui" } else { "non" });
        (line, json!({"name": name(at), "paid": at % 5 < 2, "qty": at}))
    });
    assert!(copied(&extract(&ty, &Vec::from_iter(rows)).await) < 25);
}

#[tokio::test]
async fn each_list_gets_the_rows_of_its_own_table() {
    #[derive(Debug, PartialEq, Deserialize, LlmOutput)]
    struct Account {
        number: u32,
        transactions: Vec<Transaction>,
    }
    let statements = [Statement::new(120, 1), Statement::new(3, 2), Statement::new(90, 3)];
    let text: String = (700..)
        .zip(&statements)
        .map(|(number, one)| format!("Account {number}\n{}", one.text(500)))
        .collect();
    let model = model(|text| {
        let account = |part: &str| json!({"number": part[..3], "transactions": read(part)["transactions"]});
        text.split("Account ").skip(1).map(account).collect()
    });
    let done = Client::new(model).extract::<Vec<Account>>(text).await.unwrap();
    let wanted =
        (700..).zip(statements).map(|(number, one)| Account { number, transactions: one.transactions });
    assert_eq!(done.value, Vec::from_iter(wanted));
    assert!(copied(&done) < 40);
}

#[derive(Debug, PartialEq, Deserialize, LlmOutput)]
struct Invoice {
    lines: Vec<Line>,
    #[llm(equals = sum(lines.amount))]
    net: f64,
}

#[derive(Debug, PartialEq, Deserialize, LlmOutput)]
struct Line {
    name: String,
    qty: Option<u32>,
    amount: f64,
}

const INVOICE: &str = "\
| Item | Qty | Price | Amount |
|---|---|---|---|
| Oak shelf | 2 | 40,00 | 80,00 |
| Brass hook | 10 | 1,50 | 15,00 |
| Wall plug | 20 | 0,10 | 2,00 |
| Glue | 3 | 4,00 | 12,00 |
| Sum | | | 109,00 |
| VAT | | | 20,71 |

| Tax | Base | Due |
|---|---|---|
| Standard rate | 109,00 | 20,71 |
";

fn lines(lines: &[(&str, Option<u32>, f64)]) -> String {
    let lines = lines.iter().map(|(name, qty, amount)| json!({"name": name, "qty": qty, "amount": amount}));
    json!({"lines": Vec::from_iter(lines), "net": 109}).to_string()
}

const RIGHT: [(&str, Option<u32>, f64); 4] = [
    ("Oak shelf", Some(2), 80.0),
    ("Brass hook", Some(10), 15.0),
    ("Wall plug", Some(20), 2.0),
    ("Glue", Some(3), 12.0),
];

async fn invoice(replies: &[String]) -> Extraction<Invoice> {
    let done = Client::new(Scripted::new(replies.iter().map(String::as_str)))
        .extract::<Invoice>(INVOICE)
        .await
        .unwrap();
    assert_eq!(
        Vec::from_iter(done.value.lines.iter().map(|line| (&line.name[..], line.qty, line.amount))),
        RIGHT
    );
    assert_eq!(done.attempts.len(), replies.len());
    done
}

#[tokio::test]
async fn a_right_answer_about_a_short_table_stands_as_it_is() {
    assert!(invoice(&[lines(&RIGHT)]).await.withheld.is_empty());
}

#[tokio::test]
async fn code_overrules_a_slip_a_total_and_a_row_of_another_table() {
    let mut given = RIGHT.to_vec();
    given[1].2 = 1.5;
    given.extend([("Sum", None, 109.0), ("VAT", None, 20.71), ("Standard rate", None, 20.71)]);
    let withheld = invoice(&[lines(&given)]).await.withheld;
    assert!(withheld.iter().all(|one| one.reason == Reason::Overruled));
    assert_eq!(
        json!(Vec::from_iter(withheld.iter().map(|one| &one.value))),
        json!([1.5, "Sum", 109.0, "VAT", 20.71, "Standard rate", 20.71])
    );
}

#[tokio::test]
async fn a_model_that_stops_early_is_asked_about_the_other_rows() {
    invoice(&[lines(&RIGHT[..2]), lines(&RIGHT[2..])]).await;
}

#[tokio::test]
async fn a_model_that_misreads_the_numbers_is_shown_some_rows_as_cards() {
    let without_commas = RIGHT.map(|(name, qty, amount)| (name, qty, amount * 100.0));
    let model = Scripted::from_fn(move |request| {
        Ok(if shown(request).contains('|') { lines(&without_commas) } else { lines(&RIGHT[..3]) }.into())
    });
    let done = Client::new(model.clone()).extract::<Invoice>(INVOICE).await.unwrap();
    assert_eq!(Vec::from_iter(done.value.lines.iter().map(|line| line.amount)), [80.0, 15.0, 2.0, 12.0]);
    let requests = model.requests();
    let cards = shown(requests.last().unwrap());
    assert!(cards.contains("\n\nItem: Brass hook\nQty: 10\nPrice: 1.5\nAmount (total): 15\n\n"), "{cards}");
}

#[tokio::test]
async fn a_value_that_two_columns_have_shows_neither() {
    let ty = list_of(&[("name", "string"), ("amount", "integer")]);
    let rows = (0..900).map(|at| {
        let amount = if at % 100 == 50 { 3 * at } else { at };
        (format!("{};{at};{amount}", name(at)), json!({"name": name(at), "amount": amount}))
    });
    assert!(copied(&extract(&ty, &Vec::from_iter(rows)).await) < 25);
}

#[tokio::test]
async fn a_model_that_loops_in_the_list_has_still_shown_the_table() {
    let line = r#"{"name": "Oak shelf", "qty": 2, "amount": 80},"#;
    let stray = r#"{"name": "Standard rate", "qty": 109, "amount": 20.71},"#;
    let reply = format!("{{\"lines\": [{line}{stray}{}", line.repeat(400));
    let looped = Reply { stop: Stop::Length, ..reply.into() };
    let replies =
        [looped.clone(), lines(&RIGHT[..3]).into(), lines(&RIGHT[3..]).into(), r#"{"net": 109}"#.into()];
    let done = Client::new(Scripted::new(replies)).extract::<Invoice>(INVOICE).await.unwrap();
    assert_eq!((done.value.lines.len(), done.value.net, done.attempts.len()), (4, 109.0, 4));

    let elsewhere = "Oak shelf: 2 for 80.\n\n| Tax | Due |\n|---|---|\n| Reduced | 15,20 |";
    let error = Client::new(Scripted::new([looped])).extract::<Invoice>(elsewhere).await.unwrap_err();
    assert_eq!(error.cause, Cause::Looped);
}

#[tokio::test]
async fn the_lines_under_the_items_of_a_receipt_cost_no_further_call() {
    for text in ["Tea  2.50\nTAX  0.25\nCASH  5.00", "Item  Price\nTea  2.50\nTOTAL  2.50\nCASH  5.00"] {
        let client = Client::new(Scripted::new([r#"[{"name": "Tea", "amount": 2.5}]"#]));
        let done = client.extract::<Vec<Line>>(text).await.unwrap();
        assert_eq!((done.value.len(), done.attempts.len()), (1, 1));
    }
}

#[tokio::test]
async fn code_does_not_overrule_a_reading_that_the_cell_allows() {
    let rows = [("Tea;7.50", "Tea", 7.5), ("Rice;8.25", "Rice", 8.25), ("Cake;19.500", "Cake", 19_500.0)];
    let text = rows.iter().fold("Item;Price".to_owned(), |text, row| text + "\n" + row.0);
    let reply = json!(rows.map(|(_, name, amount)| json!({"name": name, "amount": amount})));
    let done = Client::new(Scripted::new([reply.to_string()])).extract::<Vec<Line>>(text).await.unwrap();
    assert_eq!((done.value[2].amount, done.withheld.len()), (19_500.0, 0));
}

#[tokio::test]
async fn a_row_after_a_page_break_is_read_like_those_before() {
    let text = INVOICE.replace(
        "| Glue | 3 | 4,00 | 12,00 |\n",
        "\nPage 1\n\n| Glue No. 5 | 3 | 4,00 | 12,00 |\n|---|---|---|---|\n",
    );
    let mut given = RIGHT;
    given[3] = ("Glue No. 5", Some(3), 4.0);
    let done = Client::new(Scripted::new([lines(&given)])).extract::<Invoice>(text).await.unwrap();
    assert_eq!(done.value.lines[3].amount, 12.0);
}

#[tokio::test]
async fn an_item_is_in_the_row_that_has_its_values_and_not_in_a_note_about_it() {
    let text = INVOICE.replace(
        "| Wall plug |",
        "| Brass hook as agreed | | | |\n| 15 more to follow | | | |\n| Wall plug |",
    );
    let text = format!("Brass hook, Oak shelf and 10 others\n\n{text}");
    let done = Client::new(Scripted::new([lines(&RIGHT)])).extract::<Invoice>(text).await.unwrap();
    assert_eq!((done.value.lines.len(), done.withheld.len()), (4, 0));
}

#[tokio::test]
async fn a_required_cell_that_the_model_skips_is_read_by_code() {
    invoice(&[lines(&RIGHT).replace("\"Brass hook\"", "null")]).await;
}

#[tokio::test]
async fn a_sign_that_the_model_adds_in_a_column_with_signs_is_a_slip() {
    let statement = Statement::new(200, 9);
    let client = Client::new(model(|text| {
        let mut value = read(text);
        let amounts =
            value["transactions"].as_array_mut().into_iter().flatten().map(|row| &mut row["amount"]);
        for amount in amounts.filter(|amount| amount.as_f64() > Some(0.0)).take(1) {
            *amount = json!(-amount.as_f64().unwrap());
        }
        value
    }));
    assert_eq!(client.extract::<Statement>(statement.text(50)).await.unwrap().value, statement);
}

#[tokio::test]
async fn a_sum_catches_the_wrong_column() {
    let prices = [40.0, 1.5, 0.1, 4.0];
    let wrong = Vec::from_iter(RIGHT.iter().zip(prices).map(|(line, price)| (line.0, line.1, price)));
    invoice(&[lines(&wrong), lines(&wrong), lines(&RIGHT)]).await;
}

#[tokio::test]
async fn a_sum_checks_all_the_rows_of_a_long_table() {
    let rows: String = (1..=400).map(|at| format!("{};1;{at}\n", name(at))).collect();
    let client = Client::new(model(|text| {
        let rows = cells(text).into_iter().filter(|cells| cells.len() == 3);
        let lines = rows.map(|cells| json!({"name": cells[0], "qty": cells[1], "amount": cells[2]}));
        json!({"lines": Vec::from_iter(lines), "net": after("Net: ", text).next()})
    }));
    let call = |net| client.extract::<Invoice>(format!("{rows}\nNet: {net}"));
    assert_eq!(call(80_200).await.unwrap().value.lines.len(), 400);
    let error = call(80_201).await.unwrap_err();
    assert!(matches!(error.cause, Cause::Parse(_)) && error.to_string().contains("80200"), "{error}");
    assert_eq!(
        (error.attempts.len(), error.rest.unwrap().value["lines"][399]["amount"].as_u64()),
        (1, Some(400))
    );
}

#[tokio::test]
async fn an_item_outside_the_table_keeps_its_place() {
    let text = Statement::new(100, 4).text(500).replace("Page 1", "Then 2027-01-02|Late Fee|9.5");
    let done =
        Client::new(model(|text| read(&text.replace("Then ", "")))).extract::<Statement>(text).await.unwrap();
    assert_eq!((done.value.transactions.len(), &done.value.transactions[100].payee[..]), (101, "Late Fee"));
}

#[tokio::test]
async fn a_judgement_and_instructions_get_the_whole_table() {
    #[derive(Deserialize, LlmOutput)]
    struct Counted {
        #[llm(inferred)]
        count: usize,
        transactions: Vec<Transaction>,
    }
    let text = Statement::new(60, 5).text(500);
    let client = Client::new(model(|text| {
        let all = &read(text)["transactions"];
        json!({"count": all.as_array().unwrap().len(), "transactions": all})
    }));
    let counted = client.extract::<Counted>(&text).await.unwrap().value;
    assert_eq!((counted.count, counted.transactions.len()), (60, 60));
    let done = Client::new(reader()).extract::<Statement>(&text).instructions("Copy it.").await.unwrap();
    assert_eq!(copied(&done), 60);
}

#[tokio::test]
async fn it_works_with_the_cache_a_fallback_and_a_recording() {
    let statement = Statement::new(300, 6);
    let text = statement.text(50);
    let down = Scripted::from_fn(|_| Err(ModelError::new(ModelErrorKind::Auth, "no")));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("replies.jsonl");
    let cache = Cache::memory(1 << 20, Duration::from_secs(60));
    let client =
        Client::new(down).fallback(Client::new(Recorder::new(reader(), &path).unwrap()).cache(cache));
    for usage in [CacheUse::Miss, CacheUse::Hit] {
        let done = client.extract::<Statement>(&text).await.unwrap();
        assert_eq!((&done.value, done.cache), (&statement, usage));
    }
    let replayed = Client::new(Replay::open(&path).unwrap()).extract::<Statement>(&text).await.unwrap();
    assert_eq!(replayed.value, statement);
}

#[tokio::test]
async fn a_stream_gives_each_row_once() {
    for rows in [5, 300] {
        let statement = Statement::new(rows, 7);
        let client = Client::new(model(|text| read(text)["transactions"].take()));
        let mut events = client.extract::<Vec<Transaction>>(statement.text(50)).stream_items();
        let mut items = Vec::new();
        while let Event::Partial(item) = events.next().await.unwrap().unwrap() {
            items.push(item);
        }
        assert_eq!(items, statement.transactions);
    }
}

#[tokio::test]
async fn a_lesson_is_learned_from_tables_and_used_on_them() {
    let sample = |seed| {
        let statement = Statement::new(if seed < 10 { 3 } else { 60 }, seed);
        Sample { text: statement.text(50), value: json!(statement) }
    };
    let client = Client::new(reader());
    let lesson = client.learn::<Statement>((0..12).map(sample)).await.unwrap();
    let statement = Statement::new(300, 20);
    let done = client.extract::<Statement>(statement.text(50)).lesson(&lesson).await.unwrap();
    assert_eq!((done.attempts.len(), done.value), (1, statement));
}

#[tokio::test]
async fn no_text_makes_it_panic() {
    let bits = [
        "|", ";", ",", "\t", "  ", "\n", "\r\n", "\"", "--", "é", "句", "1", "2.50", "Tea", "\0", "\u{feff}",
        "\\",
    ];
    let ty = list_of(&[("name?", "string"), ("qty?", "number")]);
    let client = Client::new(model(|_| json!([{"name": "Tea", "qty": 2.5}, {"name": "Tea", "qty": 1}])));
    let mut random = fastrand::Rng::with_seed(8);
    for _ in 0..300 {
        let lines: Vec<String> = (0..3)
            .map(|_| (0..random.usize(..9)).map(|_| bits[random.usize(..bits.len())]).collect())
            .collect();
        let text: String = (0..random.usize(..60)).map(|_| lines[random.usize(..3)].clone() + "\n").collect();
        if let Err(error) = client.extract_as(&ty, &text).await {
            assert!(!matches!(error.cause, Cause::Panicked(_)), "{text:?}");
        }
    }
}

#[tokio::test]
async fn a_column_that_the_model_took_in_only_some_rows_has_less_confidence() {
    let text = "\
| Item | Price | Amount |
|---|---|---|
| Oak shelf | 40 | 80 |
| Brass hook | 2 | 16 |
| Glue | 4 | 12 |
| Nails | 3 | 9 |";
    let reply = json!([
        {"item": "Oak shelf", "amount": 80}, {"item": "Brass hook", "amount": 16},
        {"item": "Glue", "amount": 12}, {"item": "Nails", "amount": 3}
    ]);
    let reply = reply.to_string();
    let tokens = (0..reply.len()).map(|at| Token { bytes: at..at + 1, logprob: 0.0 }).collect();
    let client = Client::new(Scripted::new([Reply { tokens, ..reply.into() }]));
    let done = client.extract_as(&list_of(&[("item", "string"), ("amount", "integer")]), text).await.unwrap();
    assert_eq!(done.value[3]["amount"], 9);
    let confidences = Vec::from_iter(done.evidence.iter().filter_map(|one| one.confidence));
    // The cells that the model read itself keep its own confidence.
    assert_eq!(confidences, [1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 0.75]);
}

/// The amounts that come of a model's answers about the table, and about its rows as cards.
async fn amounts(name: &str, first: [Option<f64>; 4], on_cards: [f64; 4]) -> Vec<Value> {
    let name = name.to_owned();
    let ty = list_of(&[("name", "string"), (&format!("{name}?"), "number")]);
    let field = name.clone();
    let client = Client::new(model(move |text| {
        let amounts = if text.contains('|') { first } else { on_cards.map(Some) };
        let rows = RIGHT.iter().zip(amounts).filter(|(line, _)| text.contains(line.0));
        rows.map(|(line, amount)| json!({"name": line.0, &field: amount})).collect()
    }));
    let done = client.extract_as(&ty, INVOICE).await.unwrap();
    done.value.as_array().unwrap().iter().map(|line| line[&name].clone()).collect()
}

#[tokio::test]
async fn of_a_price_and_its_amount_a_total_has_the_amount_if_the_model_wavers() {
    let prices = [40.0, 1.5, 0.1, 4.0];
    let wavering = [80.0, 1.5, 0.1, 4.0].map(Some);
    assert_eq!(amounts("line_total", wavering, prices).await, [80.0, 15.0, 2.0, 12.0]);
    assert_eq!(amounts("unit_price", wavering, prices).await, prices);
    assert_eq!(amounts("line_total", prices.map(Some), prices).await, prices);
}

#[tokio::test]
async fn a_field_that_the_model_gives_on_cards_is_read_where_it_left_it_out() {
    let right = [80.0, 15.0, 2.0, 12.0];
    assert_eq!(amounts("amount", [Some(8_000.0), None, None, None], right).await, right);
}

#[tokio::test]
async fn nothing_outside_a_table_is_an_item_if_its_rows_add_up_to_the_total() {
    let table = "| Item | Amount |\n|---|---|\n| Oak shelf | 80.00 |\n| Glue | 12.00 |";
    let reply = json!([
        {"name": "Oak shelf", "amount": 80}, {"name": "Glue", "amount": 12}, {"name": "Delivery", "amount": 7.5}
    ]);
    for (below, count) in [("Subtotal: 92.00. Delivery is 7.50.", 2), ("Delivery is 7.50.", 3)] {
        let client = Client::new(Scripted::new([reply.to_string()]));
        assert_eq!(
            client.extract::<Vec<Line>>(format!("{table}\n\n{below}")).await.unwrap().value.len(),
            count
        );
    }
}

#[tokio::test]
async fn a_fault_that_re_asks_did_not_mend_is_not_asked_about_afresh() {
    let properties = json!({
        "lines": Value::from(list_of(&[("name", "string"), ("amount", "number")]).json_schema()),
        "net": {"type": "number", "maximum": 100},
    });
    let ty = json!({"type": "object", "properties": properties, "required": ["lines", "net"]});
    let reply = json!({"lines": Vec::from_iter(RIGHT.map(|line| json!({"name": line.0, "amount": line.2}))), "net": 109});
    let client = Client::new(model(move |_| reply.clone()));
    let error = client.extract_as(&DynamicType::from_json_schema(&ty).unwrap(), INVOICE).await.unwrap_err();
    assert!(matches!(error.cause, Cause::Parse(_)) && error.attempts.len() == 3, "{error}");
}

#[tokio::test]
async fn a_model_that_lists_the_letterhead_is_shown_the_items_and_may_still_refuse_them() {
    let ty = list_of(&[("name", "string"), ("amount?", "number")]);
    for (takes_items, names) in [(true, RIGHT.map(|line| line.0).to_vec()), (false, vec!["Phone", "Fax"])] {
        let client = Client::new(model(move |text| match text.contains("Fax") {
            true => json!([{"name": "Phone", "amount": null}, {"name": "Fax", "amount": null}]),
            false => {
                let lines = RIGHT.iter().filter(|line| takes_items && text.contains(line.0));
                lines.map(|line| json!({"name": line.0, "amount": line.2})).collect()
            }
        }));
        let done = client.extract_as(&ty, format!("Phone or Fax us.\n\n{INVOICE}")).await.unwrap();
        assert_eq!(Vec::from_iter(done.value.as_array().unwrap().iter().map(|line| &line["name"])), names);
    }
}

#[tokio::test]
async fn a_doubted_total_keeps_its_words_if_the_item_that_has_them_is_none() {
    let text =
        "| Item | Qty | Amount |\n|---|---|---|\n| Oak shelf | 2 | 80 |\n| Glue | 3 | 12 |\n| Sum | | 92 |";
    let lines = json!([{"name": "Oak shelf", "amount": 80}, {"name": "Glue", "amount": 12}, {"name": "Sum", "amount": 92}]);
    let properties = json!({
        "lines": Value::from(list_of(&[("name", "string"), ("amount", "number")]).json_schema()),
        "total": {"type": "number"},
    });
    let ty = json!({"type": "object", "properties": properties, "required": ["lines", "total"]});
    for (total, stands) in [(92, true), (12, false)] {
        let reply = format!(r#"{{"lines": {lines}, "total": {total}}}"#);
        let doubt = |at: usize| if at + 2 == reply.len() { -3.0 } else { 0.0 };
        let tokens = (0..reply.len()).map(|at| Token { bytes: at..at + 1, logprob: doubt(at) }).collect();
        let client = Client::new(Scripted::new([Reply { tokens, ..reply.into() }]));
        let done = client.extract_as(&DynamicType::from_json_schema(&ty).unwrap(), text).await;
        assert_eq!(done.is_ok(), stands, "{done:?}");
    }
}
