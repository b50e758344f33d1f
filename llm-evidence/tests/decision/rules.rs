//! What each kind of value may rest on. Model-labelled.

use crate::row::parse_type;
use llm_core::ParseOptions;
use llm_evidence::readers::{self, SecondLook};
use llm_evidence::{Candidates, Decision, Input, Policy, Read, decide};
use serde_json::{Value, json};

/// The decision on a reply, after a second look if it asks for one, and whether it did.
pub fn decided(ty: &str, text: &str, reply: &Value, quotation: &str) -> (Decision, bool) {
    let ty = parse_type(ty);
    let input = Input::new(text);
    let mut candidates = Candidates::default();
    let answer = readers::reply(&ty, &reply.to_string(), &[], &ParseOptions::default(), &input);
    candidates.add_answer(answer.unwrap(), None);
    let first = decide(&ty, &input, Read::Whole(&candidates), &Policy::default());
    let asked = first.questions.second_look;
    let was_asked = !asked.is_empty();
    let quotations: Value = asked.iter().map(|one| (one.path.to_string(), quotation)).collect();
    candidates.add_quotations(SecondLook::new(asked, &input).read(&quotations.to_string(), &[], &input));
    (decide(&ty, &input, Read::Whole(&candidates), &Policy::default()), was_asked)
}

/// Each line is `field | input | value | outcome`, and the model would quote what is in «».
/// The outcome is `found` with no second look, `kept` after one, `withheld`, or the value that takes its place.
fn check(table: &str) {
    let mut wrong = Vec::new();
    for line in table.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let [field, marked, value, expected] = Vec::from_iter(line.split(" | "))[..] else {
            panic!("{line}")
        };
        let (name, ty) = field.split_once(": ").unwrap_or(("value", field));
        let marked = marked.replace('⏎', "\n");
        let quotation = marked.split(['«', '»']).nth(1).unwrap_or_default();
        let value = if ty.starts_with("number") || ty.starts_with("integer") {
            value.parse().unwrap()
        } else {
            json!(value)
        };
        let reply = json!({name: value});
        let (decision, was_asked) =
            decided(&format!("{name}?: {ty}"), &marked.replace(['«', '»'], ""), &reply, quotation);
        let actual = match &decision.answer.root.to_json()[name] {
            Value::Null => "withheld".into(),
            same if *same == value => if was_asked { "kept" } else { "found" }.into(),
            other => other.as_str().map_or(other.to_string(), String::from),
        };
        if actual != expected {
            wrong.push(format!("{line}   but is {actual}"));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn a_text_keeps_its_words_digits_and_signs() {
    check(
        "text | AlaCarteSushi 2 | AlaCarte Sushi | found
        text | Acme, Inc. wrote | Acme Inc | found
        text | van der Berg, Jan | Jan van der Berg | found
        text | call (555) 010-4477 | 5550104477 | found
        text | call +44 20 7946 0958 | +442079460958 | found
        text | call 5550104477 | 555-010-4477 | found
        text | three cherries | cherry | found
        text | 2 Cokes | Coke | found
        text | Mr «Roberts» | Robert | Roberts
        text | 去«海上» | 上海 | 海上
        text | pages «10-20» | 1020 | 10-20
        text | add «1 1/2» cups | 11/2 | 1 1/2
        text | pay «12345.67» | 1234567 | 12345.67
        text | group «A+» | A- | A+
        text | group «AB-», she said | AB | AB-
        text | take «50 µg» | 50 mcg | kept
        text | within «thirty days» | 30 days | kept
        text | «西»安临潼 | 陕西 | withheld
        text | she «got a B+ in maths» | B- | withheld
        text | The tenant «may not keep pets». | The tenant may keep pets | The tenant may not keep pets
        text | signed by «Jon Meyer» | John Meier | Jon Meyer
        text | «Signed by Li Na» | Li Ma | Li Na
        text | costs «€150» | $150 | €150
        text | «It costs €150 in all» | a fee of $150 | withheld
        text | «take 50 µg, once daily» | 50 g | withheld
        text | «take 50 µg, once daily» | a daily dose of 50 mg | withheld
        text | «The seller is not liable for delays» | is liable | is not liable
        text | The seller «is not liable» | is liable | is not liable
        text | «within thirty days of delivery» | payable in ninety days | withheld
        text | «within thirty days of delivery» | payable in 30 days | kept
        text | «signed by Wendholt today» | Wendhold | Wendholt
        text | «负责人为王晓岚。» | 王晓兰 | 王晓岚
        text | «负责人为欧阳晓岚。» | 欧阳岚 | 欧阳晓岚
        text | at «12 Main St» | 12 Main Street | kept
        text | «a flat in Los Angeles» | LA | kept
        text | «order 88213» | PO-88213 | withheld
        text | «write to Ann at Acme» | ann@acme.example | withheld
        text | «see our site» | www.acme.example | withheld
        text | «me and my wife» | 2 | withheld
        text | 浙江省«宁波北仑区» | 宁波市 | withheld
        text | 浙江省«宁波»北仑区 | 宁波市 | 宁波
        text | from «March 2019» | 2019-03 | kept
        text | from «March 2019» | 2019-04 | withheld",
    );
}

#[test]
fn a_currency_is_the_one_that_the_input_names() {
    check(
        "text | total -£12 | GBP | found
        text | total $12 | USD | found
        text | total «HK$12» | USD | withheld
        text | All in CAD. Total «$12» | USD | withheld
        text | a $5 fee | USD | found
        text | 合计 300 元 | CNY | found
        text | 合计«300美元» | CNY | withheld
        text | 3号楼二单元 | EUR | withheld
        text | paid in «Norwegian crowns» | NOK | kept",
    );
}

#[test]
fn a_number_follows_by_a_step_that_code_can_redo() {
    check(
        "rate: number | a fee of 7.5 percent | 0.075 | found
        fee_percent: number | a fee of «7.5%» | 0.075 | withheld
        priceCents: integer | costs $12.50 | 1250 | found
        price: number | costs «$12.50» | 1250 | withheld
        number // In thousands | sales of $2.4 million | 2400 | found
        number | (EUR millions)⏎Revenue 4.2 | 4200000 | found
        number | a million thanks⏎«Revenue 4.2» | 4200000 | withheld
        number | sales fell by 3.5% | -3.5 | found
        number | «sales rose by 3.5%» | -3.5 | withheld
        number | a loss of 20, and «then 35» | -35 | withheld
        number | «$80, less 15%» | 68 | kept
        number | «from 120 down to 95» | 25 | kept
        number | «2 at 4.50 and 3 at 1.25» | 12.75 | kept
        number | «3 nights at $120 plus $25 cleaning» | 385 | kept
        number | «$100 for 3 people» | 33.33 | kept
        number | «$180.00 and $37.50» | 218 | withheld
        integer | «room 10 has 34 beds on 2 floors» | 44 | withheld
        integer | there are «1286» | 1268 | 1286
        integer | about «45 Mann» | 46 | withheld
        height_cm: number | she is «5 ft 10 in» | 177.8 | kept
        height_cm: number | she is «5 ft 10 in» | 187.8 | withheld
        number // In Celsius | it is «70°F» | 21.1 | kept
        minutes: integer | wait «an hour» | 60 | kept
        minutes: integer | «1 hour 20 minutes» | 80 | kept
        months: integer | 保修«两年» | 24 | kept
        annual_rent: number | «$900 a month» | 10800 | kept
        weight: number | it weighs «2 lb» | 0.907 | withheld
        nights: integer | «from 28 March to 2 April» | 5 | kept
        integer | «two adults and a child» | 3 | kept
        integer | «we have 12, as agreed» | 13 | withheld
        number | bills you «$1,368.82» | 1 | 1368.82
        number | «Summe 1.300,55 €» | 1.3 | 1300.55
        number | Tea «15.000»⏎Rice 20.000 | 15.0 | 15000
        number | Tea 15.000⏎Rice 20.000 | 15000 | found
        number | weighs 15.000 kg | 15 | found
        integer | «me and my wife» | 2 | kept
        integer | Packed:⏎«hammer⏎saw⏎drill» | 3 | kept
        integer | She «is married, and lives in Leeds» | 2 | withheld
        integer | I need «a room» | 1 | kept
        integer | «we have no children» | 0 | kept
        integer | «Ana, Boris and Chidi» | 4 | withheld
        integer | Mira «is great» | 5 | withheld",
    );
}

#[test]
fn a_date_or_a_time_follows_from_a_stated_one() {
    check(
        "date | Sent 3 March 2027, due «in two weeks» | 2027-03-17 | kept
        date | Sent 3 March 2027, due «in two weeks» | 2027-03-18 | withheld
        date | Sent 5 March 2027, due «in 3 working days» | 2027-03-10 | kept
        date | «one year from 1 March 2027» | 2028-02-29 | kept
        date | «six months after 31 August 2026» | 2027-02-28 | kept
        date | On 3 March 2027 she wrote: «next Friday» | 2027-03-12 | kept
        date | On 3 March 2027 she wrote: «next Friday» | 2027-03-11 | withheld
        date | 2027年3月3日：«后天»发货 | 2027-03-05 | kept
        date | On 3 March 2027: «thank you» | 2027-03-05 | withheld
        date | 20 December 2026: see you on «5 January» | 2027-01-05 | kept
        date | Dated 10 June 2027, payable «within 14 days» | 2027-05-27 | withheld
        date | On 10 June 2027, or «14 days earlier» | 2027-05-27 | kept
        date | Dated 10 June 2027, «in room 12» | 2027-06-22 | withheld
        date | «2027. március 5.» | 2027-03-05 | kept
        date | until «June 2027» | 2027-06-30 | kept
        date | until «June 2027» | 2027-06-15 | withheld
        date | «14 października 2027» | 2027-10-15 | withheld
        date | ends «14 March 2027» | 2026-03-14 | 2027-03-14
        date | «am Tag nach dem 14. März 2027» | 2027-03-15 | withheld
        date | «Date: 03/14/2025» | 0314-05-25 | 2025-03-14
        date | «15/03/2570» | 2027-03-15 | withheld
        date | Born 28/02/18, in spring 2018 | 28/02/18 | 2018-02-28
        date | Plan for 2027: March 15 | March 15 | 2027-03-15
        date | before 3/4/27 | before 3/4/27 | withheld
        time | «two hours after 3pm» | 17:00:00 | kept
        time | «two hours after 3pm» | 18:00:00 | withheld
        time | at 9, or «in the evening» | 19:00:00 | withheld
        date-time | due on «3 March 2027» | 2027-03-03T00:00:00Z | kept
        date-time | due on «3 March 2027» | 2027-03-03T09:00:00Z | withheld
        date-time | «3 March 2027, 10:00+08:00» | 2027-03-03T02:00:00Z | kept",
    );
}

#[test]
fn a_row_is_one_of_its_thing_unless_the_text_counts_it() {
    let count = |ty: &str, text: &str| {
        let (decision, _) = decided(ty, text, &json!({"rows": [{"item": "fries", "qty": 1}]}), "");
        decision.answer.root.to_json()["rows"][0]["qty"] == 1
    };
    let texts = ["a small fries", "two cokes and fries", "two large fries", "fries x3"];
    assert_eq!(texts.map(|text| count("rows: [item: text, qty: integer]", text)), [true, true, false, false]);
    assert_eq!(
        texts.map(|text| count("rows: [item: text, qty?: integer]", text)),
        [true, false, false, false]
    );
}

#[test]
fn sums_mend_only_what_has_one_way_to_be_mended() {
    crate::row::check(
        r#"
    # Two terms have traded places.
    type   net: number, tax: number, total: number = net + tax
    input  200 38 238
    reply  {"net": 238, "tax": 38, "total": 200}
    gives  net 200 Quoted «200»
    gives  tax 38 Quoted «38»
    gives  total 238 Quoted «238»
    holds  net 238 Overruled
    holds  total 200 Overruled

    # Either the net amount or the total could be another number.
    type   net: number, tax: number, total: number = net + tax
    input  200; 38; 238; 276
    reply  {"net": 238, "tax": 38, "total": 238}
    gives  net 238 Quoted «238»
    gives  tax 38 Quoted «38»
    gives  total 238 Quoted «238»
    asks   again for total
    fails  as invalid: total: expected net + tax, which is 276, found 238

    # The sum does not say which term is wrong, so all that can go do.
    type   name: text, net?: number, tax?: number, total?: number = net + tax
    input  Acme 200 30 238
    reply  {"name": "Acme", "net": 200, "tax": 30, "total": 238}
    gives  name "Acme" Quoted «Acme»
    holds  net 200 Invalid
    holds  tax 30 Invalid
    holds  total 238 Invalid
    asks   again for total

    # A row's number comes from its own line.
    type   rows: [amount: number = qty * unit, name: text, qty: integer, unit: number]
    input  Tea 2 3 6⏎Rice 4 5 20
    reply  {"rows": [{"name": "Tea", "qty": 2, "unit": 3, "amount": 20}]}
    gives  rows[0].amount 6 Quoted «6»
    gives  rows[0].name "Tea" Quoted «Tea»
    gives  rows[0].qty 2 Quoted «2»
    gives  rows[0].unit 3 Quoted «3»
    holds  rows[0].amount 20 Overruled
    "#,
    );
}

#[test]
fn an_invalid_value_takes_with_it_only_what_cannot_do_without_it() {
    crate::row::check(
        r#"
    type   name: text, review?: {stars: integer <= 5, title: text}
    input  Ann: Great, 11 stars
    reply  {"name": "Ann", "review": {"stars": 11, "title": "Great"}}
    gives  name "Ann" Quoted «Ann»
    holds  review.stars 11 Invalid
    holds  review.title "Great" Invalid
    asks   again for review.stars

    type   tags: [red|blue]
    input  red and green
    reply  {"tags": ["red", "green"]}
    gives  tags[0] "red" Inferred
    holds  tags[1] "green" Invalid
    asks   again for tags[1]

    type   age?: integer
    input  Ann, 30 or 31
    reply  {"age": [30, 31]}
    holds  age "a list of 2" Invalid
    asks   again for age

    type   rows?: [name: text, stars: integer <= 5]
    input  Ann 11
    reply  {"rows": [{"name": "Ann", "stars": 11}]}
    gives  rows[0].name "Ann" Quoted «Ann»
    holds  rows[0].stars 11 Invalid
    asks   again for rows[0].stars
    fails  as invalid: rows[0].stars: expected an integer (at most 5), found 11
    "#,
    );
}
