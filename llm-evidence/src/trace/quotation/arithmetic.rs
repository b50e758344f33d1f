//! The steps that lead from some numbers to another.

/// With more numbers, nearly any result could be made of two of them.
const MAX_FOR_PAIRS: usize = 4;

/// A number, and whether it is a percentage.
pub type Term = (f64, bool);

/// What comes of all the numbers. These results are exact, up to a cent.
pub fn of_all(terms: &[Term]) -> Vec<f64> {
    let values = Vec::from_iter(terms.iter().map(|(value, _)| *value));
    let [first, rest @ ..] = &values[..] else { return Vec::new() };
    if rest.is_empty() {
        return Vec::new();
    }
    let mut results = vec![values.iter().sum(), values.iter().product(), first - rest.iter().sum::<f64>()];
    // Quantities and their prices, and then a fee or a discount.
    let (pairs, odd) = values.as_chunks::<2>();
    let lines: f64 = pairs.iter().map(|[quantity, price]| quantity * price).sum();
    let odd = odd.iter().sum::<f64>();
    results.extend([lines + odd, lines - odd]);
    if let [fee, quantity, price] = values[..] {
        results.push(fee + quantity * price);
    }
    // A tax or a discount on all the rest.
    if let Some(((rate, true), others)) = terms.split_last()
        && others.iter().all(|(_, is_rate)| !is_rate)
    {
        results.extend(of_all(others).into_iter().flat_map(|base| with_rate(base, *rate)));
    }
    results
}

/// What comes of any two of a few numbers: first the exact results, and then the quotients, which are rounded.
pub fn of_pairs(terms: &[Term]) -> [Vec<f64>; 2] {
    let mut exact = Vec::new();
    let mut rounded = Vec::new();
    for (at, &(one, _)) in terms.iter().enumerate().filter(|_| terms.len() <= MAX_FOR_PAIRS) {
        for (_, &(other, is_rate)) in terms.iter().enumerate().filter(|(other, _)| *other != at) {
            if is_rate {
                exact.extend(with_rate(one, other));
                exact.extend([one / (1.0 + other / 100.0), one - one / (1.0 + other / 100.0)]);
            }
            exact.extend([one + other, one - other, one * other]);
            rounded.push(one / other);
            // A share, a change and a mean.
            if terms.len() == 2 {
                rounded.extend([100.0 * one / other, 100.0 * (one - other) / other, (one + other) / 2.0]);
            }
        }
    }
    [exact, rounded]
}

fn with_rate(base: f64, rate: f64) -> [f64; 3] {
    let part = base * rate / 100.0;
    [part, base + part, base - part]
}
