//! The schema, judged by the `jsonschema` crate, against serde and our own checks.

use crate::{Tested, name};
use derive_tests::{damage, for_each_type, sample};
use llm_runtime::{ParseOptions, RepairLevel};
use serde_json::Value;

fn agrees<T: Tested>() {
    let schema = Value::from(T::json_schema());
    jsonschema::draft202012::meta::validate(&schema).unwrap();
    let judge = jsonschema::options().should_validate_formats(true).build(&schema).unwrap();
    let exact = ParseOptions { level: RepairLevel::None, ..ParseOptions::default() };
    let mut random = fastrand::Rng::with_seed(1);
    let mut counts = [0, 0];
    for round in 0..1500 {
        let mut value = sample(&schema, &schema, &mut random, 0);
        let whole = value.clone();
        if round % 2 == 1 {
            damage(&mut value, &mut random);
        }
        // A time of day has no keyword in JSON Schema, so only a validator can refuse it.
        if value.get("time").is_some_and(|time| time.is_string() && *time != whole["time"]) {
            continue;
        }
        let is_valid = judge.is_valid(&value);
        let ours = T::parse_repair_with(&value.to_string(), &exact);
        // The schema lets unknown keys through, as serde does; dropping one is a repair to us.
        let ours = ours.or_else(|error| {
            match error.faults.iter().all(|fault| fault.found.ends_with("(extra key)")) {
                true => T::parse_repair(&value.to_string()),
                false => Err(error),
            }
        });
        assert_eq!(is_valid, ours.is_ok(), "{}: {value}\n{ours:?}\n{schema}", name::<T>());
        if let Ok(ours) = ours {
            assert_eq!(
                Ok(ours.value),
                serde_json::from_value::<T>(value.clone()).map_err(|error| error.to_string()),
                "{}: {value}",
                name::<T>()
            );
        }
        counts[usize::from(is_valid)] += 1;
    }
    assert!(
        counts.iter().all(|count| *count >= 10),
        "{} has too few cases of one kind: {counts:?}",
        name::<T>()
    );
}

#[test]
fn the_schema_and_serde_with_our_constraints_accept_the_same_values() {
    for_each_type!(agrees());
}

fn bounds_its_size<T: Tested>() {
    use llm_runtime::__private::{all_facts, checks::max_size};
    let too_small = T::json_schema().to_string().len() - 1;
    assert!(max_size(all_facts::<T>(), too_small).is_some(), "{}", name::<T>());
}

#[test]
fn the_size_known_at_compile_time_is_an_upper_bound() {
    for_each_type!(bounds_its_size());
}
