//! The command as a user runs it, against a mock model on loopback.

mod confirm;
mod cost;
mod desk;
mod documents;
mod export;
mod inputs;
mod learn;
mod options;
mod outputs;
mod queue;
mod queue_health;
mod reports;
mod resume;
mod review;
mod run;
mod tables;
