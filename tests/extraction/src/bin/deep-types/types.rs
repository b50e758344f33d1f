//! Deep types, one for each thing that the lite form takes out. Their sentences are made from
//! templates, so the labels are exact.

use fastrand::Rng;
use llm_runtime::LlmOutput;
use serde::{Deserialize, Serialize};

pub trait Deep: LlmOutput + Serialize + Send {
    const NAME: &str;

    /// A sentence, and the value that it states.
    fn sample(random: &mut Rng) -> (String, Self);
}

macro_rules! types {
    ($($kind:ident $name:ident $body:tt)*) => {$(#[derive(Deserialize, Serialize, LlmOutput)] pub $kind $name $body)*};
}

types! {
    // Five objects deep.
    struct Shipment { order: Order, carrier: String }
    struct Order { customer: Customer, item: Item }
    struct Customer { name: String, contact: Contact }
    struct Contact { address: Address, phone: String }
    struct Address { street: String, city: String }
    struct Item { product: String, quantity: u32 }

    // The same objects in two places.
    struct Delivery { shipment: Consignment, carrier: String }
    struct Consignment { parties: Parties, parcel: Parcel }
    struct Parties { sender: Party, recipient: Party }
    struct Party { name: String, address: Address }
    struct Parcel { weight: u32, value: u32 }

    // An enum with data, and an optional object.
    struct Booking { trip: Trip, billing: Billing }
    struct Trip { traveller: Traveller, destination: Destination }
    struct Traveller { name: String, contact: Option<Phone> }
    struct Phone { phone: String }
    struct Destination { city: String, nights: u32 }
    struct Billing { payment: Payment, euros: u32 }
    enum Payment { Card { brand: String }, Transfer { bank: String }, Voucher { code: String } }
}

impl Deep for Shipment {
    const NAME: &str = "Shipment";

    fn sample(random: &mut Rng) -> (String, Self) {
        let [Party { name, address }, _] = parties(random);
        let Address { street, city } = &address;
        let product = pick(random, &["chairs", "lamps", "kettles", "helmets", "printers"]);
        let carrier = pick(random, CARRIERS);
        let phone = phone(random);
        let quantity = random.u32(2..40);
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
        let customer = Customer { name, contact: Contact { address, phone } };
        (input, Self { order: Order { customer, item: Item { product, quantity } }, carrier })
    }
}

impl Deep for Delivery {
    const NAME: &str = "Delivery";

    fn sample(random: &mut Rng) -> (String, Self) {
        let [sender, recipient] = parties(random);
        let [from, to] = [&sender, &recipient]
            .map(|Party { name, address }| format!("{name}, {} in {}", address.street, address.city));
        let carrier = pick(random, CARRIERS);
        let weight = random.u32(2..40);
        let value = random.u32(50..900);
        let input = match random.u8(..3) {
            0 => format!("{from}, sends a {weight} kg parcel worth {value} euros to {to}, by {carrier}."),
            1 => format!(
                "{carrier} will take {weight} kg to {to}. It is worth {value} euros and comes from {from}."
            ),
            _ => format!("From: {from}. To: {to}. Value {value} euros, weight {weight} kg, via {carrier}."),
        };
        let parties = Parties { sender, recipient };
        let parcel = Parcel { weight, value };
        (input, Self { shipment: Consignment { parties, parcel }, carrier })
    }
}

impl Deep for Booking {
    const NAME: &str = "Booking";

    fn sample(random: &mut Rng) -> (String, Self) {
        let [Party { name, address: Address { city, .. } }, _] = parties(random);
        let nights = random.u32(2..15);
        let euros = random.u32(50..900);
        let brand = pick(random, &["Visa", "Amex"]);
        let bank = pick(random, &["HSBC", "Barclays"]);
        let code = pick(random, &["SUMMER", "WELCOME"]);
        let (means, payment) = match random.u8(..3) {
            0 => (format!("by {brand} card"), Payment::Card { brand }),
            1 => (format!("by transfer from {bank}"), Payment::Transfer { bank }),
            _ => (format!("with the voucher {code}"), Payment::Voucher { code }),
        };
        let contact = random.bool().then(|| Phone { phone: phone(random) });
        let call = contact.as_ref().map_or(String::new(), |Phone { phone }| format!(" Call {phone}."));
        let input = match random.u8(..3) {
            0 => format!("{name} goes to {city} for {nights} nights and pays {euros} euros {means}.{call}"),
            1 => format!("We got {euros} euros {means} from {name}, for {nights} nights in {city}.{call}"),
            _ => format!("{city}, {nights} nights, for {name}.{call} Paid {means}: {euros} euros."),
        };
        let trip = Trip { traveller: Traveller { name, contact }, destination: Destination { city, nights } };
        (input, Self { trip, billing: Billing { payment, euros } })
    }
}

const CARRIERS: &[&str] = &["DHL", "UPS", "FedEx"];

fn pick(random: &mut Rng, options: &[&str]) -> String {
    options[random.usize(..options.len())].into()
}

fn phone(random: &mut Rng) -> String {
    format!("555-01{:02}", random.u8(..100))
}

/// Two that have nothing in common.
fn parties(random: &mut Rng) -> [Party; 2] {
    let [given, family, numbers, streets, cities] = [
        vec!["Ana", "Tom", "Mei", "Omar", "Lena", "Raj"],
        vec!["Silva", "Berg", "Chen", "Haddad", "Novak", "Patel"],
        vec!["4", "17", "52", "108"],
        vec!["Oak Street", "Mill Road", "Park Lane", "King Avenue"],
        vec!["Leeds", "Denver", "Porto", "Osaka", "Perth"],
    ]
    .map(|mut options| {
        random.shuffle(&mut options);
        options
    });
    [0, 1].map(|at| Party {
        name: format!("{} {}", given[at], family[at]),
        address: Address { street: format!("{} {}", numbers[at], streets[at]), city: cities[at].into() },
    })
}
