//! What holds for any input.

use crate::row::at;
use crate::rules::decided;
use fastrand::Rng;
use llm_core::__private::{Digits, Quantity, mentions};
use serde_json::{Value, json};

const AROUND: [[&str; 2]; 4] =
    [["Reference: ", ", as agreed."], ["单号为", "，请查收。"], ["Betrag ", "\r\nDanke"], ["", ""]];

fn drawn(random: &mut Rng, alphabet: &str, count: usize) -> String {
    (0..count).map(|_| char::from(*random.choice(alphabet.as_bytes()).unwrap())).collect()
}

/// With one digit or letter changed into another.
fn slipped(random: &mut Rng, text: &str) -> String {
    loop {
        let at = random.usize(..text.len());
        let alphabet = match text.as_bytes()[at] {
            b'0'..=b'9' => "123456789",
            b'A'..=b'Z' => "ABCDEFGHJ",
            _ => continue,
        };
        let changed = [&text[..at], &drawn(random, alphabet, 1), &text[at + 1..]].concat();
        if changed != text {
            return changed;
        }
    }
}

/// Whatever the model then quotes, the result has what was planted or nothing.
fn assert_caught(random: &mut Rng, ty: &str, written: &str, planted: &Value, slip: &Value) {
    let [before, after] = *random.choice(&AROUND).unwrap();
    let text = format!("{before}{written}{after}");
    let echo = slip.as_str().map_or(slip.to_string(), String::from);
    for quotation in [written, &text, before, &echo] {
        let (decision, _) = decided(&format!("value?: {ty}"), &text, &json!({"value": slip}), quotation);
        let value = &decision.answer.root.to_json()["value"];
        let is_planted = value == planted || (value.is_number() && value.as_f64() == planted.as_f64());
        // A short quotation that is all but the code may come back whole.
        assert!(
            value.is_null() || is_planted || *value == quotation,
            "{value} for {slip} in {text:?} by {quotation:?}"
        );
        assert_ne!(value, slip, "in {text:?} by {quotation:?}");
    }
}

#[test]
fn one_changed_digit_or_letter_in_a_code_is_never_supported() {
    let mut random = Rng::with_seed(1);
    for _ in 0..100 {
        let letters = random.usize(1..4);
        let digits = random.usize(2..9);
        let joint = *random.choice(&["", "-", " ", "/"]).unwrap();
        let code =
            [drawn(&mut random, "KLMNPQ", letters), drawn(&mut random, "0123456789", digits)].join(joint);
        let slip = slipped(&mut random, &code);
        assert_caught(&mut random, "text", &code, &json!(code), &json!(slip));
    }
}

#[test]
fn one_changed_digit_or_sign_in_a_number_is_never_supported() {
    let mut random = Rng::with_seed(2);
    for _ in 0..100 {
        let sign = *random.choice(&["", "-"]).unwrap();
        let digits = random.usize(2..7);
        let cents = *random.choice(&["", ".25", ".07"]).unwrap();
        let size = drawn(&mut random, "123456789", digits) + cents;
        let written = format!("{sign}{}{size}", random.choice(&["", "$", "€"]).unwrap());
        let planted = format!("{sign}{size}");
        let opposite = if sign.is_empty() { format!("-{size}") } else { size };
        for slip in [slipped(&mut random, &planted), opposite] {
            assert_caught(&mut random, "number", &written, &planted.parse().unwrap(), &slip.parse().unwrap());
        }
    }
}

/// The readers here are the model, its second look and the sum. The last two propose only the input's own words.
#[test]
fn no_result_holds_a_value_that_no_reader_proposed() {
    const TYPE: &str = "name?: text, day?: date, net?: number, tax?: number, total?: number = net + tax";
    const NAMES: [&str; 6] = ["Wendholt", "Wendhold", "欧阳晓岚", "欧阳晓兰", "AB-123", "AB-132"];
    const DAYS: [&str; 5] = ["2027-03-04", "2027-03-05", "04/03/27", "25/03/2027", "0403-02-07"];
    const NUMBERS: [u32; 7] = [19, 91, 100, 119, 138, 200, 219];
    let mut random = Rng::with_seed(3);
    let mut from_other_readers = 0;
    for _ in 0..400 {
        let mut words = Vec::from_iter(NAMES.iter().chain(&DAYS).map(ToString::to_string));
        words.extend(NUMBERS.map(|number| number.to_string()));
        random.shuffle(&mut words);
        let text = words[..random.usize(1..10)].join("; ");
        let [net, tax, total] = [(); 3].map(|()| random.choice(NUMBERS));
        let reply = json!({"name": random.choice(NAMES), "day": random.choice(DAYS), "net": net, "tax": tax, "total": total});
        let (decision, _) = decided(TYPE, &text, &reply, &words[0]);
        let value = decision.answer.root.to_json();
        assert_eq!(value.as_object().unwrap().len(), decision.evidence.len());
        for one in decision.evidence.iter().filter(|one| at(&value, &one.path) != at(&reply, &one.path)) {
            let own = at(&value, &one.path);
            let stated = &text[one.span.clone().unwrap().bytes];
            let is_read = mentions(stated).into_iter().any(|mention| match mention.quantity {
                Quantity::Number(number) => Some(number) == Digits::of(&own.to_string()),
                Quantity::Date(date) => date.iso().as_deref() == own.as_str(),
                Quantity::Time(_) => false,
            });
            assert!(own == stated || is_read, "{own} for {reply} in {text}");
            from_other_readers += 1;
        }
    }
    assert!(from_other_readers > 40, "{from_other_readers}");
}
