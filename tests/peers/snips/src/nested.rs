//! Whether the lite form helps on a type five objects deep. The sentences are made from templates,
//! so their labels are exact.

use crate::score::estimate;
use llm_runtime::model::Mode;
use llm_runtime::regression::{Outcome, Report, Sample};
use llm_runtime::{Client, LlmOutput};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::time::Duration;

macro_rules! records {
    ($($name:ident $fields:tt)*) => {$(#[derive(Deserialize, Serialize, LlmOutput)] struct $name $fields)*};
}

records! {
    Shipment { order: Order, carrier: String }
    Order { customer: Customer, item: Item }
    Customer { name: String, contact: Contact }
    Contact { address: Address, phone: String }
    Address { street: String, city: String }
    Item { product: String, quantity: u32 }
}

const FIELDS: f64 = 7.0;

fn sample(random: &mut fastrand::Rng) -> Sample {
    let mut pick = |options: &[&'static str]| options[random.usize(..options.len())];
    let name = format!(
        "{} {}",
        pick(&["Ana", "Tom", "Mei", "Omar", "Lena", "Raj"]),
        pick(&["Silva", "Berg", "Chen", "Haddad", "Novak", "Patel"])
    );
    let street = format!(
        "{} {}",
        pick(&["4", "17", "52", "108"]),
        pick(&["Oak Street", "Mill Road", "Park Lane", "King Avenue"])
    );
    let (city, product) = (
        pick(&["Leeds", "Denver", "Porto", "Osaka", "Perth"]),
        pick(&["chairs", "lamps", "kettles", "helmets", "printers"]),
    );
    let carrier = pick(&["DHL", "UPS", "FedEx"]);
    let (phone, quantity) = (format!("555-01{:02}", random.u8(..100)), random.u32(2..40));
    let input = match random.u8(..3) {
        0 => format!(
            "{name} ordered {quantity} {product}. Send them with {carrier} to {street} in {city}, and call {phone} on arrival."
        ),
        1 => format!(
            "{carrier} will take {quantity} {product} to {city}. The buyer is {name} of {street}, phone {phone}."
        ),
        _ => format!(
            "Phone {phone}: {name}, who lives at {street}, {city}, wants {quantity} {product} by {carrier}."
        ),
    };
    let customer =
        json!({"name": name, "contact": {"address": {"street": street, "city": city}, "phone": phone}});
    Sample {
        input,
        expected: Some(
            json!({"order": {"customer": customer, "item": {"product": product, "quantity": quantity}}, "carrier": carrier}),
        ),
    }
}

/// One sentence's report. Case does not count.
async fn score(client: &Client, Sample { input, expected }: Sample) -> Report {
    let lower = |value: Value| serde_json::from_str(&value.to_string().to_lowercase()).unwrap_or_default();
    let mut outcome = Outcome::new(&client.extract::<Shipment>(input).await, Duration::ZERO);
    outcome.value = outcome.value.map(lower);
    let mut report = Report::default();
    report.add(expected.map(lower).as_ref(), &outcome);
    report
}

fn percent_right(report: &Report) -> f64 {
    100.0 * report.fields.values().map(|field| field.right as f64).sum::<f64>() / FIELDS
}

pub async fn compare(client: Client, mode: Mode, records: usize, seed: u64) {
    println!(
        "| Mode | Form | Fields right % | Gain over nested | Failed % | Tokens |\n|---|---|---|---|---|---|"
    );
    let mut nested = Vec::new();
    for (form, lite) in [("nested", false), ("lite", true)] {
        let (client, mut random) = (client.clone().mode(mode).lite(lite), fastrand::Rng::with_seed(seed));
        let mut reports = Vec::new();
        for _ in 0..records {
            reports.push(score(&client, sample(&mut random)).await);
        }
        let gains: Vec<f64> = reports
            .iter()
            .zip(&nested)
            .map(|(lite, nested)| percent_right(lite) - percent_right(nested))
            .collect();
        let cells = [
            estimate(&reports, 0, |report| (percent_right(report), 1.0)),
            if lite { estimate(&gains, 0, |gain| (*gain, 1.0)) } else { String::new() },
            estimate(&reports, 0, |report| (100.0 * report.failure_rate(), 1.0)),
            estimate(&reports, 0, |report| {
                ((report.usage.input_tokens + report.usage.output_tokens) as f64, 1.0)
            }),
        ];
        println!("| {mode:?} | {form} | {} |", cells.join(" | "));
        nested = reports;
    }
}
