//! What a model's tokens cost. Prices change often, so only the user can know them.

use anyhow::{Context, Error, Result, bail, ensure};
use llm_runtime::model::Usage;
use std::str::FromStr;

/// For a million tokens, in any currency.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prices {
    input: f64,
    output: f64,
    cached: f64,
    cache_write: f64,
}

impl Prices {
    pub fn of(&self, usage: Usage) -> f64 {
        let plain =
            usage.input_tokens.saturating_sub(usage.cached_tokens).saturating_sub(usage.cache_write_tokens);
        let parts = [
            (plain, self.input),
            (usage.cached_tokens, self.cached),
            (usage.cache_write_tokens, self.cache_write),
            (usage.output_tokens, self.output),
        ];
        parts.iter().map(|(tokens, price)| *tokens as f64 * price / 1e6).sum()
    }

    /// The most that so many tokens can cost, whatever the cache does.
    pub fn at_most(&self, input: u64, output: u64) -> f64 {
        let dearest = self.input.max(self.cached).max(self.cache_write);
        (input as f64 * dearest + output as f64 * self.output) / 1e6
    }

    /// What both batch APIs charge.
    pub fn halved(self) -> Self {
        let [input, output, cached, cache_write] =
            [self.input, self.output, self.cached, self.cache_write].map(|price| price / 2.0);
        Self { input, output, cached, cache_write }
    }
}

/// From such as `input=3,output=15,cached=0.3`.
impl FromStr for Prices {
    type Err = Error;

    fn from_str(list: &str) -> Result<Self> {
        const NAMES: [&str; 4] = ["input", "output", "cached", "cache-write"];
        let mut prices = [None; 4];
        for item in list.split(',').filter(|item| !item.trim().is_empty()) {
            let (name, price) = item.split_once('=').unwrap_or((item, ""));
            let name = name.trim().to_lowercase().replace('_', "-");
            let Some(at) = NAMES.iter().position(|known| *known == name) else {
                bail!("`{name}` is none of {}: write such as input=3,output=15,cached=0.3", NAMES.join(", "));
            };
            ensure!(prices[at].replace(amount(price)?).is_none(), "`{name}` is given twice");
        }
        let [Some(input), Some(output), cached, cache_write] = prices else {
            bail!("give at least input and output, such as input=3,output=15");
        };
        // Without the other two, the sum errs on the high side. Providers that count writes charge a quarter more.
        Ok(Self {
            input,
            output,
            cached: cached.unwrap_or(input),
            cache_write: cache_write.unwrap_or(1.25 * input),
        })
    }
}

pub fn amount(text: &str) -> Result<f64> {
    let number = text.trim().parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0);
    number.with_context(|| format!("`{}` is no amount: write such as 2.5, without a currency", text.trim()))
}

#[test]
fn prices_are_named_and_those_of_the_cache_have_defaults() {
    let expected = Prices { input: 2.0, output: 8.0, cached: 2.0, cache_write: 2.5 };
    assert_eq!("Output=8, input = 2,".parse::<Prices>().unwrap(), expected);
    for (list, complaint) in [
        ("2,8", "none of input"),
        ("input=2,5,output=8", "`5` is none"),
        ("input=2", "at least"),
        ("input=$2,output=8", "no amount"),
        ("input=-2,output=8", "no amount"),
        ("input=2,output=NaN", "no amount"),
        ("input=2,output=8,input=3", "twice"),
    ] {
        assert!(list.parse::<Prices>().unwrap_err().to_string().contains(complaint), "{list}");
    }
}
