use super::decimal::{Decimal, Tie};

fn decimal(units: i128, places: usize) -> Decimal {
    Decimal::read(&format!("{units}e-{places}")).unwrap()
}

#[test]
fn arithmetic_agrees_with_integers() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5_000 {
        let bound = 10_i128.pow(random.u32(0..12));
        let left = random.i128(-bound..=bound);
        let right = random.i128(-1_000_000..=1_000_000);
        let sum = decimal(left, 2).plus(&decimal(right, 4)).unwrap();
        assert_eq!(sum.to_string(), decimal(left * 100 + right, 4).to_string());
        let product = decimal(left, 2).times(&decimal(right, 4)).unwrap();
        assert_eq!(product.to_string(), decimal(left * right, 6).to_string());
        let rounded = decimal(left, 4).rounded(2, Tie::AwayFromZero);
        assert_eq!(rounded.to_string(), decimal((left + 50 * left.signum()) / 100, 2).to_string());
    }
}

#[test]
fn a_tie_goes_either_way() {
    for (number, away, even) in
        [("0.125", "0.13", "0.12"), ("-9.995", "-10.00", "-10.00"), ("0.005", "0.01", "0.00")]
    {
        let number = Decimal::read(number).unwrap();
        assert_eq!(number.rounded(2, Tie::AwayFromZero).to_string(), away);
        assert_eq!(number.rounded(2, Tie::ToEven).to_string(), even);
    }
}
