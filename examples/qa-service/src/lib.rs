//! A question in, a typed answer out, by way of tools and the cache.

mod answer;
mod calculator;
mod error;
mod figures;
mod routes;
mod sales;

pub use routes::{Service, router};
