//! Cases that need types of their own.

use llm_runtime::{LlmOutput, ParseErrorKind, ParseOptions, RepairKind};
use serde::{Deserialize, Serialize};
use serde_json::json;

/// The value as serde writes it, or the kind of error.
fn read<T: LlmOutput + Serialize>(text: &str) -> String {
    match T::parse_repair(&json!(text).to_string()) {
        Ok(parsed) => json!(parsed.value).as_str().unwrap().into(),
        Err(error) => error.kind.as_str().into(),
    }
}

fn check<Chrono: LlmOutput + Serialize, Jiff: LlmOutput + Serialize>(rows: &[(&str, &str)]) {
    for (text, expected) in rows {
        assert_eq!([read::<Chrono>(text), read::<Jiff>(text)], [*expected; 2], "{text}");
    }
}

#[test]
fn a_date_is_read_if_it_has_one_reading() {
    check::<chrono::NaiveDate, jiff::civil::Date>(&[
        ("Mar 15, 2027", "2027-03-15"),
        ("2027/03/15", "2027-03-15"),
        ("25.03.2027", "2027-03-25"),
        ("2027年3月15日", "2027-03-15"),
        ("15. März 2027", "2027-03-15"),
        ("Monday, March 15th, 2027", "2027-03-15"),
        ("Tuesday, March 15th, 2027", "invalid"),
        ("03/04/2027", "ambiguous"),
        ("25.03.27", "invalid"),
        ("March 15", "invalid"),
        ("2027-02-30", "invalid"),
        ("before Mar 15, 2027", "invalid"),
        ("Mar 15, 2027 10:00", "invalid"),
    ]);
}

#[test]
fn a_time_is_read_if_its_half_of_the_day_is_known() {
    check::<chrono::NaiveTime, jiff::civil::Time>(&[
        ("3:30 PM", "15:30:00"),
        ("12:05 am", "00:05:00"),
        ("下午三点半", "15:30:00"),
        ("half past three", "ambiguous"),
        ("3:30 PM UTC", "invalid"),
        ("13:30 AM", "invalid"),
    ]);
}

#[test]
fn a_zone_is_never_made_up_or_dropped() {
    check::<chrono::NaiveDateTime, jiff::civil::DateTime>(&[
        ("2027-03-03 10:00", "2027-03-03T10:00:00"),
        ("Mar 3, 2027 at 3:30 PM", "2027-03-03T15:30:00"),
        ("2027/03/03 10:00:05.125", "2027-03-03T10:00:05.125"),
        ("2027年3月3日下午3点", "2027-03-03T15:00:00"),
        ("2027-03-03 10:00 UTC", "invalid"),
        ("Mar 3, 2027 10:00 EST", "invalid"),
        ("2027-03-03", "invalid"),
    ]);
    check::<chrono::DateTime<chrono::Utc>, jiff::Timestamp>(&[
        ("2027-03-03 10:00 UTC", "2027-03-03T10:00:00Z"),
        ("Wed, 03 Mar 2027 10:00:00 -0500", "2027-03-03T15:00:00Z"),
        ("2027-03-03 10:00 GMT+8", "2027-03-03T02:00:00Z"),
        ("2027-03-03 10:00", "invalid"),
        ("Mar 3, 2027 10:00-11:00", "invalid"),
    ]);
}

#[test]
fn only_a_rewritten_date_is_a_repair_and_a_fault_gives_the_layout() {
    let kinds = |reply| -> Vec<_> {
        Vec::<chrono::NaiveDate>::parse_repair(reply)
            .unwrap()
            .repairs
            .iter()
            .map(|repair| repair.kind)
            .collect()
    };
    assert_eq!((kinds(r#"["2027-03-15"]"#), kinds(r#"["2027/03/15"]"#)), (vec![], vec![RepairKind::Date]));
    for reply in [r#""03/04/2027""#, r#""soon""#] {
        let error = chrono::NaiveDate::parse_repair(reply).unwrap_err().to_string();
        assert!(error.contains("YYYY-MM-DD") && !error.contains("[0-9]"), "{error}");
    }
}

#[test]
fn what_is_said_of_a_variant_is_not_dropped() {
    #[derive(Debug, PartialEq, Deserialize, LlmOutput)]
    #[serde(tag = "status")]
    enum Verdict {
        Approved,
        Rejected { reason: Option<String> },
    }
    for reply in [r#"{"approved": false}"#, r#"{"Approved": "nein"}"#, r#"{"rejected": false}"#] {
        assert!(Verdict::parse_repair(reply).is_err(), "{reply}");
    }
    assert_eq!(Verdict::parse_repair(r#"{"approved": {}}"#).unwrap().value, Verdict::Approved);
}

#[test]
fn a_record_beside_other_data_is_not_the_answer() {
    #[derive(Debug, Serialize, Deserialize, LlmOutput)]
    struct Person {
        name: String,
        age: u8,
    }
    let reply = r#"{"full_name": "Ann", "years": 30, "spouse": {"name": "Bob", "age": 40}}"#;
    assert_eq!(Person::parse_repair(reply).unwrap_err().kind, ParseErrorKind::Invalid);
}

#[test]
fn labels_match_in_any_unicode_form() {
    #[derive(Serialize, Deserialize, LlmOutput)]
    enum Label {
        Café,
        #[serde(rename = "Can't tell")]
        Unsure,
        #[serde(rename = "1-10")]
        Few,
        #[serde(rename = "1.10")]
        Version,
    }
    let found = ["Cafe\u{301}", "Can’t tell", "1–10", "110", "Cafe"].map(read::<Label>);
    assert_eq!(found, ["Café", "Can't tell", "1-10", "invalid", "invalid"]);
}

#[test]
fn the_spelling_of_a_key_does_not_change_its_value() {
    #[derive(Debug, Deserialize, LlmOutput)]
    struct Place {
        #[llm(verbatim)]
        postcode: Option<String>,
    }
    let options = ParseOptions { source: Some("Oslo 0150"), ..ParseOptions::default() };
    for text in ["", "N/A", "0150", "9999"] {
        let [exact, other] = ["postcode", "Postcode"].map(|key| {
            let parsed = Place::parse_repair_with(&json!({ key: text }).to_string(), &options);
            parsed.map(|parsed| parsed.value.postcode).map_err(|error| error.kind)
        });
        assert_eq!(exact, other, "{text}");
    }
}
