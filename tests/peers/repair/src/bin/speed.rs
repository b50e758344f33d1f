//! Throughput of a typed parse, beside the peers. An argument picks the kinds of reply whose names hold it.

use cpu_time::ThreadTime;
use llm_runtime::LlmOutput;
use repair_bench::{Order, Reply, replies};
use std::hint::black_box;
use std::time::Duration;

type Parse = fn(&str) -> Option<Order>;

const CONTENDERS: [(&str, Parse); 6] = [
    ("parse_repair", |reply| Some(Order::parse_repair(reply).ok()?.value)),
    ("serde_json", |reply| serde_json::from_str(reply).ok()),
    ("jsonrepair", |reply| {
        serde_json::from_str(&jsonrepair::repair_json(reply, &Default::default()).ok()?).ok()
    }),
    ("llm_json", |reply| serde_json::from_str(&llm_json::repair_json(reply, &Default::default()).ok()?).ok()),
    ("tryparse", |reply| tryparse::parse(reply).ok()),
    ("tryparse, fuzzy", |reply| tryparse::parse_llm(reply).ok()),
];

/// The speed of each contender in MB a second of CPU time, if it reads the reply right.
/// The best of many short turns, taken in rotation, is steady on a busy machine.
fn speeds(reply: &Reply, repeats: u32) -> [Option<f64>; CONTENDERS.len()] {
    let reads = |parse: Parse| parse(&reply.text).as_ref() == Some(&reply.order);
    let mut best = CONTENDERS.map(|(_, parse)| reads(parse).then_some(Duration::MAX));
    let started = ThreadTime::now();
    while started.elapsed() < Duration::from_millis(500) {
        for ((_, parse), best) in CONTENDERS.iter().zip(&mut best) {
            let Some(best) = best else { continue };
            // Each gets as much time as the others, so a fast one takes more turns.
            let round = ThreadTime::now();
            while round.elapsed() < Duration::from_millis(5) {
                let turn = ThreadTime::now();
                (0..repeats).for_each(|_| drop(black_box(parse(black_box(&reply.text)))));
                *best = (turn.elapsed() / repeats).min(*best);
            }
        }
    }
    best.map(|best| Some(reply.text.len() as f64 / best?.as_secs_f64() / 1e6))
}

fn main() {
    let names = CONTENDERS.map(|(name, _)| name).join(" | ");
    println!("| MB/s | Rows | {names} | Times the best peer |");
    println!("{}|", "|---".repeat(CONTENDERS.len() + 3));
    let wanted = std::env::args().nth(1).unwrap_or_default();
    for rows in [5, 1_000] {
        for reply in replies(rows).into_iter().filter(|reply| reply.kind.contains(&wanted)) {
            let speeds = speeds(&reply, (200 / rows).max(1));
            let best_peer = speeds[1..].iter().flatten().copied().reduce(f64::max);
            let ratio = speeds[0].zip(best_peer).map(|(own, peer)| format!("{:.2}", own / peer));
            let cells = speeds.map(|speed| speed.map_or("fails".into(), |speed| format!("{speed:.0}")));
            println!("| {} | {rows} | {} | {} |", reply.kind, cells.join(" | "), ratio.unwrap_or_default());
        }
    }
}
