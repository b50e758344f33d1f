//! Throughput of a typed parse, beside the peers.

use llm_runtime::LlmOutput;
use repair_bench::{Order, order, replies};
use std::hint::black_box;
use std::time::{Duration, Instant};

type Parse = fn(&str) -> Option<Order>;

const CONTENDERS: [(&str, Parse); 5] = [
    ("parse_repair", |reply| Some(Order::parse_repair(reply).ok()?.value)),
    ("serde_json", |reply| serde_json::from_str(reply).ok()),
    ("jsonrepair", |reply| {
        serde_json::from_str(&jsonrepair::repair_json(reply, &Default::default()).ok()?).ok()
    }),
    ("llm_json", |reply| serde_json::from_str(&llm_json::repair_json(reply, &Default::default()).ok()?).ok()),
    ("tryparse", |reply| tryparse::parse(reply).ok()),
];

fn main() {
    println!(
        "| MB/s | {} |\n|---|{}",
        CONTENDERS.map(|(name, _)| name).join(" | "),
        "---|".repeat(CONTENDERS.len())
    );
    for rows in [5, 10, 1_000] {
        let order = order(rows);
        for (style, reply) in replies(&order) {
            // The best of many short turns, taken in rotation, is steady on a busy machine.
            let mut best = CONTENDERS
                .map(|(_, parse)| (parse(&reply).as_ref() == Some(&order)).then_some(Duration::MAX));
            let started = Instant::now();
            let repeats = 1_000 / rows;
            while started.elapsed() < Duration::from_secs(2) {
                for ((_, parse), best) in CONTENDERS.iter().zip(&mut best) {
                    for _ in 0..if *best < Some(Duration::from_micros(u64::from(rows))) { 20 } else { 1 } {
                        let Some(best) = best else { break };
                        let turn = Instant::now();
                        (0..repeats).for_each(|_| drop(black_box(parse(black_box(&reply)))));
                        *best = (turn.elapsed() / repeats).min(*best);
                    }
                }
            }
            let speeds = best.map(|best| {
                best.map_or("fails".into(), |best| {
                    format!("{:.0}", reply.len() as f64 / best.as_secs_f64() / 1e6)
                })
            });
            println!("| {rows} rows, {style} | {} |", speeds.join(" | "));
        }
    }
}
