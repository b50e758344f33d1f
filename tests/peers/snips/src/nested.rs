//! Whether the lite form helps on a type five objects deep. The sentences are made from templates,
//! so their labels are exact.

use crate::score::estimate;
use llm_runtime::model::Mode;
use llm_runtime::regression::{self, Sample};
use llm_runtime::{Client, LlmOutput};
use serde::{Deserialize, Serialize};
use serde_json::json;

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

pub async fn compare(client: Client, records: usize, seed: u64) -> anyhow::Result<()> {
    println!(
        "| Mode | Form | Fields right % | Wholly right % | Failed % | Tokens |\n|---|---|---|---|---|---|"
    );
    for (mode, lite) in
        [(Mode::Schema, false), (Mode::Schema, true), (Mode::Prompt, false), (Mode::Prompt, true)]
    {
        let (client, mut random, mut reports) =
            (client.clone().mode(mode).lite(lite), fastrand::Rng::with_seed(seed), Vec::new());
        for _ in 0..records {
            reports.push(
                regression::run([sample(&mut random)], 1, |input| client.extract::<Shipment>(input)).await,
            );
        }
        let cells = [
            estimate(&reports, 0, |report| {
                (100.0 * report.fields.values().map(|field| field.right as f64).sum::<f64>(), 7.0)
            }),
            estimate(&reports, 0, |report| (100.0 * report.wholly_right as f64, 1.0)),
            estimate(&reports, 0, |report| (100.0 * report.failure_rate(), 1.0)),
            estimate(&reports, 0, |report| {
                ((report.usage.input_tokens + report.usage.output_tokens) as f64, 1.0)
            }),
        ];
        println!("| {mode:?} | {} | {} |", if lite { "lite" } else { "nested" }, cells.join(" | "));
    }
    Ok(())
}
