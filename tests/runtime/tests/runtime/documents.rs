use llm_runtime::model::Message;
use llm_runtime::{Client, Document, Extraction};
use runtime_tests::ledger::{Ledger, Planted, reader};
use std::borrow::Cow;

fn pages<T>(done: &Extraction<T>) -> Vec<Option<usize>> {
    done.evidence.iter().map(|one| one.span.as_ref().unwrap().page).collect()
}

#[tokio::test]
async fn whatever_gives_a_string_is_a_text() {
    async fn owner(text: impl Into<String>) -> String {
        Client::new(reader()).extract::<Ledger>(text).await.unwrap().value.owner
    }
    let text = String::from("Owner: Ada");
    assert_eq!(owner(&text).await, "Ada");
    assert_eq!(owner(Cow::from(&text)).await, "Ada");
    assert_eq!(owner(text.into_boxed_str()).await, "Ada");
}

#[tokio::test]
async fn a_span_in_a_document_has_its_page() {
    let document = Document { page_starts: vec![0, 11], ..Document::from("Owner: Ada\nShipped bolt x 5") };
    let client = Client::new(reader());
    assert_eq!(pages(&client.extract::<Ledger>(&document).await.unwrap()), [Some(1), Some(2), Some(2)]);
    assert_eq!(pages(&client.extract::<Ledger>(&document.text).await.unwrap()), [None; 3]);
}

#[tokio::test]
async fn a_span_in_the_history_has_no_page() {
    let document = Document { page_starts: vec![0], ..Document::from("As I said.") };
    let client = Client::new(llm_runtime::model::Scripted::new([r#"{"owner": "Ada", "rows": []}"#]));
    let done = client.extract::<Ledger>(document).history([Message::user("I am Ada")]).await.unwrap();
    assert_eq!(pages(&done), [None]);
}

#[tokio::test]
async fn pages_hold_in_pieces() {
    let text = Planted::new(6, 6, 0).text;
    let page_starts = [0].into_iter().chain(text.match_indices('\u{c}').map(|(at, _)| at)).collect();
    let call = Client::new(reader()).extract::<Ledger>(Document { page_starts, ..text.into() });
    let done = call.in_pieces_of(300).await.unwrap();
    assert_eq!(pages(&done), [1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6].map(Some));
}
