use derive_tests::for_each_type;
use llm_runtime::LlmOutput;
use llm_runtime::schema::Impact::{self, Breaking, Compatible, Wording};
use llm_runtime::schema::{Diff, Registry, Snapshot, VersionError, check_snapshot};
use serde::Deserialize;

/// `order!(Name "version" { fields })` is one version of a type that is called `Order` on the wire.
macro_rules! order {
    ($name:ident $version:tt $fields:tt) => {
        #[derive(Deserialize, LlmOutput)]
        #[serde(rename = "Order")]
        #[llm(version = $version)]
        #[allow(dead_code)]
        struct $name $fields
    };
}

macro_rules! impact {
    ($old:tt => $new:tt) => {{
        order!(Old "1.0.0" $old);
        order!(New "1.0.0" $new);
        Diff::between(&Snapshot::of::<Old>().unwrap(), &Snapshot::of::<New>().unwrap()).impact()
    }};
}

macro_rules! choices {
    ($($(#[$attribute:meta])* $name:ident $variants:tt)*) => {$(#[derive(Deserialize, LlmOutput)] $(#[$attribute])* #[allow(dead_code)] enum $name $variants)*};
}

choices! {
    Two { A, B }
    Three { A, B, C }
    #[serde(tag = "type")] Before { Pay { amount: u8 }, Stop }
    #[serde(tag = "type")] After { Go, Stop, Pay { amount: u16 } }
    Keyed { Pay(u8), Send(String) }
    Rekeyed { Send(String), Wait(u8), Pay(u8) }
}

#[test]
fn each_change_is_classed() {
    let cases: [(Option<Impact>, Option<Impact>); 21] = [
        (impact!({ a: u8, b: bool } => { b: bool, a: u8 }), None),
        (impact!({ a: u8 } => { /** New words. */ a: u8 }), Some(Wording)),
        (impact!({ a: u8 } => { a: u8, b: Option<u8> }), Some(Compatible)),
        (impact!({ a: u8 } => { a: u8, b: u8 }), Some(Breaking)),
        (impact!({ a: u8, b: Option<u8> } => { a: u8 }), Some(Breaking)),
        (impact!({ a: u8 } => { a: Option<u8> }), Some(Compatible)),
        (impact!({ a: Option<u8> } => { a: u8 }), Some(Breaking)),
        (impact!({ a: u8 } => { a: i64 }), Some(Compatible)),
        (impact!({ a: i64 } => { a: u64 }), Some(Breaking)),
        (impact!({ a: i32 } => { a: f64 }), Some(Compatible)),
        (impact!({ a: Vec<f64> } => { a: Vec<i32> }), Some(Breaking)),
        (
            impact!({ #[llm(length(max = 5))] a: String } => { #[llm(length(max = 4))] a: String }),
            Some(Breaking),
        ),
        (impact!({ #[llm(pattern = "a")] a: String } => { #[llm(pattern = "b")] a: String }), Some(Breaking)),
        (impact!({ a: Two } => { a: Three }), Some(Compatible)),
        (impact!({ a: Three } => { a: Two }), Some(Breaking)),
        (impact!({ a: Two } => { a: String }), Some(Compatible)),
        (impact!({ a: Before } => { a: After }), Some(Compatible)),
        (impact!({ a: After } => { a: Before }), Some(Breaking)),
        (impact!({ a: Keyed } => { a: Rekeyed }), Some(Compatible)),
        (impact!({ a: Vec<Self> } => { a: Vec<Self>, b: u8 }), Some(Breaking)),
        (impact!({ a: Two } => { a: Two, b: Option<Two> }), Some(Compatible)),
    ];
    for (index, (found, expected)) in cases.into_iter().enumerate() {
        assert_eq!(found, expected, "case {index}");
    }
}

#[test]
fn no_type_differs_from_itself() {
    fn same<T: LlmOutput>() {
        #[derive(Deserialize, LlmOutput)]
        #[llm(version = "1.0.0")]
        struct Versioned<T>(T);
        let snapshot = Snapshot::of::<Versioned<T>>().unwrap();
        let stored: Snapshot = serde_json::from_str(&serde_json::to_string(&snapshot).unwrap()).unwrap();
        assert_eq!((Diff::between(&stored, &snapshot).changes, &stored), (vec![], &snapshot));
    }
    for_each_type!(same());
}

order!(V1 "1.9.0" { id: u32, note: String });
order!(SameVersion "1.9.0" { id: u32, note: Option<String> });
order!(Minor "1.10.0" { id: u32, note: Option<String> });
order!(TooSmall "1.10.0" { id: String, note: Option<String> });
order!(Lower "0.1.0" { id: u32, note: String });

#[test]
fn a_bump_that_is_too_small_fails_with_a_migration_report() {
    let folder = tempfile::tempdir().unwrap();
    assert!(matches!(check_snapshot::<V1>(&folder), Err(VersionError::Missing(_))));
    Snapshot::of::<V1>().unwrap().save(&folder).unwrap();
    check_snapshot::<V1>(&folder).unwrap();
    assert!(matches!(check_snapshot::<SameVersion>(&folder), Err(VersionError::BumpTooSmall(_))));
    assert!(matches!(check_snapshot::<Lower>(&folder), Err(VersionError::BumpTooSmall(_))));
    assert!(matches!(check_snapshot::<Minor>(&folder), Err(VersionError::Missing(_))));
    assert!(matches!(check_snapshot::<u8>(&folder), Err(VersionError::Unversioned(_))));
    insta::assert_snapshot!("migration", check_snapshot::<TooSmall>(&folder).unwrap_err());
    // Writing the snapshot by hand does not get a breaking change through.
    Snapshot::of::<TooSmall>().unwrap().save(&folder).unwrap();
    assert!(check_snapshot::<TooSmall>(&folder).is_err());
}

#[test]
fn the_registry_orders_by_semver() {
    let mut registry = Registry::default();
    for snapshot in [Snapshot::of::<Minor>(), Snapshot::of::<V1>()] {
        registry.add(snapshot.unwrap()).unwrap();
    }
    assert_eq!(registry.latest("Order").unwrap().lite_schema, Minor::lite_schema());
    assert_eq!(registry.get("Order", "1.9.0").unwrap().schema, V1::json_schema());
    assert!(registry.get("Order", "2.0.0").is_none());
    assert!(registry.add(Snapshot::of::<SameVersion>().unwrap()).is_err());
}

#[test]
fn a_snapshot_of_format_1_opens_however_an_editor_saved_it() {
    let stored = include_str!("../../fixtures/Order-1.9.0.json");
    for text in [stored.to_owned(), format!("\u{feff}\r\n{}\r\n", stored.replace('\n', "\r\n"))] {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("Order-1.9.0.json"), text).unwrap();
        check_snapshot::<V1>(&folder).unwrap();
        std::fs::write(folder.path().join("later.json"), r#"{"format": 2}"#).unwrap();
        assert!(Registry::load(&folder).unwrap_err().to_string().contains("later.json: snapshot format 2"));
    }
}
