//! The look-up tool, over made-up sample figures.

use llm_runtime::{LlmOutput, Tool};
use serde::{Deserialize, Serialize};
use std::sync::LazyLock;

static SALES: LazyLock<Vec<Sales>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../data/sales.json")).expect("the bundled file is valid")
});

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, LlmOutput)]
#[serde(rename_all = "lowercase")]
pub enum Region {
    North,
    South,
    East,
    West,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Sales {
    region: Region,
    month: String,
    pub revenue: u64,
    pub orders: u64,
}

#[derive(Deserialize, LlmOutput)]
pub struct Query {
    region: Region,
    /// As YYYY-MM.
    #[llm(pattern = "^[0-9]{4}-(0[1-9]|1[0-2])$")]
    month: String,
}

#[derive(Deserialize, Serialize)]
pub struct Found {
    pub title: String,
    /// A path on this service.
    pub url: String,
    #[serde(flatten)]
    pub sales: Sales,
}

pub fn look_up(Query { region, month }: Query) -> Result<Found, String> {
    let months = || SALES.iter().map(|sales| sales.month.as_str());
    let Some(sales) = SALES.iter().find(|sales| sales.region == region && sales.month == month) else {
        return Err(format!(
            "there are figures only from {} to {}",
            months().min().unwrap_or_default(),
            months().max().unwrap_or_default()
        ));
    };
    Ok(Found {
        title: format!("{region:?} sales, {month}"),
        url: format!("/sales/{region:?}/{month}").to_lowercase(),
        sales: sales.clone(),
    })
}

pub fn tool() -> Tool {
    Tool::new(
        "look_up_sales",
        "Gives the revenue and the orders of one region in one month.",
        async |query| look_up(query),
    )
}
