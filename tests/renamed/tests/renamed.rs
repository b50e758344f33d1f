use serde::Deserialize;
use typed_llm::LlmOutput;

#[derive(Debug, PartialEq, Deserialize, LlmOutput)]
#[llm(max_depth = 2)]
struct Page<T> {
    #[llm(length(max = 1))]
    items: Vec<T>,
}

#[derive(Debug, PartialEq, Deserialize, LlmOutput)]
struct Blank;

#[test]
fn the_derive_finds_the_crate_under_its_new_name() {
    assert_eq!(Page::<Blank>::parse_repair("{items: [null]}").unwrap().value, Page { items: vec![Blank] });
    assert!(Page::<u8>::parse_repair("{items: [1, 2]}").is_err());
}
