//! Where values are found in an input, with no client.

use chrono::{DateTime, NaiveDate, NaiveTime, Utc};
use llm_runtime::evidence::{self, Support};
use llm_runtime::{LlmOutput, ParseOptions};
use rust_decimal::Decimal;
use serde::Deserialize;
use serde_json::{Value, json};

/// The support and the words of a value, unless it is withheld.
fn find<T: LlmOutput>(value: impl Into<Value>, input: &str) -> Option<(Support, &str)> {
    let done = evidence::read::<Vec<T>>(&json!([value.into()]).to_string(), input).unwrap();
    done.evidence.first().map(|evidence| {
        (evidence.support, evidence.span.as_ref().map_or("", |span| &input[span.bytes.clone()]))
    })
}

#[derive(Debug, Deserialize, LlmOutput)]
struct Verbatim(#[llm(verbatim)] String);

fn verbatim(text: &str, input: &str) -> Option<String> {
    let options = ParseOptions { source: Some(input), ..ParseOptions::default() };
    Verbatim::parse_repair_with(&json!(text).to_string(), &options).ok().map(|parsed| parsed.value.0)
}

#[test]
fn verbatim_takes_whole_words_and_numbers_in_any_form() {
    for (text, input) in [
        ("368.82", "$1,368.82"),
        ("368.82", "RM1,368.82"),
        ("1", "$1,368.82"),
        ("5", "about 4,5 kg"),
        ("45.00", "-45.00"),
        ("Иван", "Иванова"),
        ("", "any"),
        ("300,55", "1 300,55 €"),
        ("twenty", "twenty-three"),
        ("二十", "二十八岁"),
        ("395", "T0395"),
        ("lopez@example.com", "maria.lopez@example.com"),
        ("cafe", "cafe\u{301}"),
        ("01234", "1234"),
    ] {
        assert_eq!(verbatim(text, input), None, "{text} in {input}");
    }
    assert_eq!(verbatim("P0", "code,count\nP0,0").as_deref(), Some("P0"));
    for (text, input) in [
        ("it's", "it’s"),
        ("Café", "Cafe\u{301}"),
        ("office", "oﬃce"),
        ("杭州市", "地址是杭\r\n州市。"),
        ("a \"b\"", "a\n  “b”"),
        ("108.50", "RM108.50"),
        ("Tom", "Tom's"),
        ("서울", "서울에서"),
        ("28", "２８岁"),
        ("-45.00", "= −45.00"),
    ] {
        assert_eq!(verbatim(text, input).as_deref(), Some(text), "{text} in {input}");
    }
    assert_eq!(verbatim("Müller", "Herr MÜLLER").as_deref(), Some("MÜLLER"));
    assert_eq!(verbatim("Straße", "STRASSE 5").as_deref(), Some("STRASSE"));
}

#[test]
fn dates_and_times_are_found_as_people_write_them() {
    for day in ["2025-02-04", "2025-04-02"] {
        assert_eq!(find::<NaiveDate>(day, "am 04.02.2025."), Some((Support::Converted, "04.02.2025")));
    }
    assert_eq!(
        find::<NaiveDate>("2027-03-15", "在2027年3月15日"),
        Some((Support::Converted, "2027年3月15日"))
    );
    assert_eq!(
        find::<NaiveDate>("2027-03-15", "Plan for 2027: March 15"),
        Some((Support::Converted, "March 15"))
    );
    assert_eq!(find::<NaiveDate>("2027-03-15", "on March 15"), None, "the year is made up");
    assert_eq!(find::<NaiveTime>("15:30:00", "at 3:30 PM"), Some((Support::Converted, "3:30 PM")));
    assert_eq!(find::<NaiveTime>("03:30:00", "at 3:30 PM"), None);
    let instant = |input| find::<DateTime<Utc>>("2027-03-15T10:00:00Z", input).map(|(support, _)| support);
    let inputs =
        ["Mar 15, 2027 at 10:00 UTC", "Mar 15, 2027 at 10:00", "2027-03-15 10:00+08:00", "Mar 15, 2027"];
    assert_eq!(inputs.map(instant), [Some(Support::Converted), Some(Support::Inferred), None, None]);
}

#[test]
fn a_paraphrase_changes_no_word_or_number() {
    let input =
        "Berg, Tom of Acme, Inc. wrote that the parcel with 3 lamps arrived badly damaged at 12 Oak Street.";
    for text in ["Tom Berg", "Acme Inc", "The parcel, with 3 lamps, arrived"] {
        assert_eq!(
            find::<String>(text, input).map(|(support, _)| support),
            Some(Support::Paraphrased),
            "{text}"
        );
    }
    for text in [
        "Tom Berger",
        "Tom Oak",
        "The parcel with 3 lamps was badly damaged",
        "12 Oak Avenue",
        "The parcel with 4 lamps arrived badly damaged",
        "-3",
        "The customer wants a refund for it",
    ] {
        assert_eq!(find::<String>(text, input), None, "{text}");
    }
}

#[test]
fn repeats_get_successive_places_and_a_rows_values_stay_together() {
    let starts = |evidence: &[evidence::Evidence]| {
        evidence.iter().map(|one| one.span.as_ref().unwrap().bytes.start).collect::<Vec<_>>()
    };
    assert_eq!(
        starts(
            &evidence::read::<Vec<String>>(r#"["tea", "rice", "tea"]"#, "tea, rice, tea").unwrap().evidence
        ),
        [0, 5, 11]
    );
    #[derive(Deserialize, LlmOutput)]
    #[expect(dead_code)]
    struct Row {
        qty: u8,
        name: String,
    }
    let rows = r#"[{"qty": 2, "name": "bolt"}, {"qty": 2, "name": "nut"}]"#;
    assert_eq!(
        starts(&evidence::read::<Vec<Row>>(rows, "Page 2\nbolt   x 2\nnut   x 2").unwrap().evidence),
        [16, 7, 26, 18]
    );
}

#[test]
fn labels_and_tags_are_judgements_and_a_variants_own_fields_are_checked() {
    #[derive(Debug, PartialEq, Deserialize, LlmOutput)]
    #[serde(tag = "kind")]
    enum Ask {
        Refund {
            note: Option<String>,
            urgent: bool,
        },
        Other {
            #[llm(inferred)]
            note: String,
        },
    }
    let reply =
        r#"[{"kind": "Refund", "note": "broken", "urgent": true}, {"kind": "Other", "note": "broken"}]"#;
    let done = evidence::read::<Vec<Ask>>(reply, "Hello").unwrap();
    assert_eq!(done.value, [Ask::Refund { note: None, urgent: true }, Ask::Other { note: "broken".into() }]);
    assert!(
        done.evidence.len() == 4
            && done.evidence.iter().all(|evidence| evidence.support == Support::Inferred)
    );
}

const PIECES: &[&str] = &[
    "a",
    "Müller",
    "ß",
    "İ",
    "ﬁ",
    "e\u{301}",
    "杭州",
    "二十八",
    "两万五",
    " ",
    "\r\n",
    "\u{200b}",
    "\u{1}",
    "\0",
    "…",
    "-",
    ".",
    ",",
    "’",
    "$",
    "1",
    "047",
    "３",
    "😀",
    "twenty",
    "May",
    "3:30",
    "/",
    "서울",
    "½",
];

fn noise(random: &mut fastrand::Rng, most: usize) -> String {
    (0..random.usize(..=most)).map(|_| PIECES[random.usize(..PIECES.len())]).collect()
}

#[test]
fn a_span_always_slices_the_input_as_it_was_given() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut spans = 0;
    for _ in 0..400 {
        let input = noise(&mut random, 30);
        let reply =
            json!((0..random.usize(..24)).map(|_| noise(&mut random, 3)).collect::<Vec<_>>()).to_string();
        let Ok(done) = evidence::read::<Vec<String>>(&reply, &input) else { continue };
        assert_eq!(done.value.len(), done.evidence.len());
        for evidence in done.evidence {
            let words = evidence
                .span
                .map(|span| input.get(span.bytes).unwrap_or_else(|| panic!("{reply} in {input:?}")));
            assert!(
                evidence.support == Support::Inferred || words.is_some_and(|words| !words.is_empty()),
                "{reply} in {input:?}"
            );
            spans += usize::from(words.is_some());
        }
    }
    assert!(spans > 200, "{spans}");
}

#[test]
fn a_planted_value_is_found_in_each_spelling_and_part_of_it_never_is() {
    let mut random = fastrand::Rng::with_seed(2);
    let around =
        [("Total: ", " due"), ("合计", "，请付"), ("(", " net)"), ("\u{feff}", "\r\n"), ("naïve 😀 ", ".")];
    for _ in 0..200 {
        let (before, after) = around[random.usize(..around.len())];
        let thousands = random.u32(1..1000);
        let rest = random.u32(100..1000);
        let cents = random.u32(11..100);
        let sign = ["", "-"][random.usize(..2)];
        for (group, point, currency) in
            [(",", ".", "$"), (".", ",", "€"), (" ", ",", ""), ("'", ".", ""), ("", ".", "¥")]
        {
            let input = format!("{before}{sign}{currency}{thousands}{group}{rest}{point}{cents}{after}");
            assert!(find::<Decimal>(format!("{sign}{thousands}{rest}.{cents}"), &input).is_some(), "{input}");
            let opposite = format!("{}{thousands}{rest}.{cents}", if sign.is_empty() { "-" } else { "" });
            for part in [format!("{rest}.{cents}"), format!("{sign}{thousands}"), cents.to_string(), opposite]
            {
                assert_eq!(
                    find::<Decimal>(&*part, &input).or(find::<String>(&*part, &input)),
                    None,
                    "{part} in {input}"
                );
            }
        }
        let year = random.i32(1950..2050);
        let month = random.u32(1..=12);
        let day = random.u32(1..=28);
        let name = "January February March April May June July August September October November December"
            .split(' ')
            .nth(month as usize - 1)
            .unwrap();
        for written in [
            format!("{month}/{day}/{year}"),
            format!("{day:02}.{month:02}.{year}"),
            format!("{name} {day}, {year}"),
            format!("{day} {} {year}", &name[..3]),
            format!("{year}年{month}月{day}日"),
        ] {
            let input = format!("{before}{written}{after}");
            assert_eq!(
                find::<NaiveDate>(format!("{year}-{month:02}-{day:02}"), &input),
                Some((Support::Converted, &*written))
            );
        }
        let word: String =
            (0..random.usize(3..9)).map(|_| ['a', 'ü', 'ж', 'k', 'é'][random.usize(..5)]).collect();
        let input = format!("{before}{}{after}", word.to_uppercase());
        assert_eq!(find::<String>(&*word, &input), Some((Support::Quoted, &*word.to_uppercase())));
        let shorter: [String; 2] =
            [word.chars().skip(1).collect(), word.chars().take(word.chars().count() - 1).collect()];
        assert!(shorter.iter().all(|part| find::<String>(&**part, &input).is_none()), "{input}");
    }
    for (number, input) in [(23, "twenty-three of us"), (28, "今年二十八岁"), (25_000, "月薪两万五")]
    {
        assert_eq!(find::<u32>(number, input).map(|(support, _)| support), Some(Support::Converted));
        assert_eq!(find::<u32>(20, input).or(find::<u32>(5, input)), None);
    }
}

#[test]
fn a_map_with_numbers_for_keys_is_read_as_json_too() {
    let ty = llm_runtime::DynamicType::of::<std::collections::BTreeMap<u8, String>>();
    let done = evidence::read_as(ty, r#"{"1": "tea", "2": "milk"}"#, "tea").unwrap();
    assert_eq!((done.value, done.withheld[0].path.pattern()), (json!({"1": "tea"}), "*".into()));
}

#[test]
fn long_names_that_start_alike_keep_their_own_paths() {
    let names = ["开户银行", "收款单位"].map(|end| format!("本合同项下买方应当向卖方支付的全部款项的{end}"));
    let schema = json!({"type": "object", "properties": {&names[0]: {"type": "string"}, &names[1]: {"type": "string"}}});
    let reply = json!({&names[0]: "东湖支行", &names[1]: "北风公司"}).to_string();
    let done = evidence::read_as(&schema.to_string().parse().unwrap(), &reply, "北风公司，东湖支行").unwrap();
    assert_eq!(Vec::from_iter(done.evidence.iter().map(|one| one.path.to_string())), names);
}

#[test]
fn a_number_that_a_float_would_change_is_never_given_as_quoted() {
    let read = |required: &[&str], number: &str| {
        let schema =
            json!({"type": "object", "properties": {"total": {"type": "number"}}, "required": required});
        evidence::read_as(&schema.to_string().parse().unwrap(), &format!(r#"{{"total": {number}}}"#), number)
    };
    let withheld = read(&[], "1234567890123456.78").unwrap().withheld.remove(0);
    assert_eq!(
        (withheld.value, withheld.reason),
        ("1234567890123456.78".into(), evidence::Reason::TooPrecise)
    );
    let error = read(&["total"], "1234567890123456.78").unwrap_err().to_string();
    assert!(error.contains("cannot hold all the digits of `total`"), "{error}");
    for exact in ["1234567890123456", "0.30000000000000004", "12345678901234.5"] {
        assert_eq!(read(&["total"], exact).unwrap().value["total"].to_string(), exact);
    }
}
