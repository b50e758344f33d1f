//! CPU time and peak memory at 200 KB and at 2 MB, on honest and on hostile replies.

use cpu_time::ThreadTime;
use llm_runtime::LlmOutput;
use repair_bench::{Order, replies};
use serde_json::Value;
use std::collections::BTreeMap;

#[global_allocator]
static HEAP: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

/// Prints the time at each size, and the peak of the heap, the value included, over the reply's size.
fn measure<T: LlmOutput>(name: &str, reply: impl Fn(usize) -> String) {
    let [(small, _), (large, memory)] = [200_000, 2_000_000].map(|size| {
        let reply = reply(size);
        let run = || {
            let before = HEAP.current_usage();
            let started = ThreadTime::now();
            HEAP.reset_peak_usage();
            let _result = T::parse_repair(&reply);
            (started.elapsed(), (HEAP.peak_usage() - before) as f64 / reply.len() as f64)
        };
        (0..2).map(|_| run()).min_by_key(|(time, _)| *time).unwrap()
    });
    println!(
        "| {name} | {small:.1?} | {large:.1?} | {:.1} | {memory:.1} |",
        large.as_secs_f64() / small.as_secs_f64()
    );
}

fn run<T: LlmOutput>(head: &str, unit: &str, tail: &str) {
    let name = format!("`{head}` + `{unit}`… + `{tail}`")
        .replace("`` + ", "")
        .replace(" + ``", "")
        .replace('\n', "\\n");
    measure::<T>(&name, |size| format!("{head}{}{tail}", unit.repeat(size / unit.len())));
}

fn main() {
    println!("| Reply | 200 KB | 2 MB | Ratio | Peak memory / reply |\n|---|---|---|---|---|");
    for (at, reply) in replies(1).iter().enumerate() {
        measure::<Order>(reply.kind, |size| replies(size as u32 / 90).swap_remove(at).text);
    }
    for unit in [
        "{",
        "[",
        "}",
        "\"",
        "'",
        "“",
        "{\"",
        "{'a",
        "{“",
        "[\"",
        "[x ",
        "{x} ",
        "[1] ",
        "{}",
        "```",
        "```json\n",
        "```json\n{\n",
        "/*",
        "{/*",
        "{//",
        "<",
        "<think>",
        "</think>",
        "<think></think>",
        "{\"a\n</think>\n",
        "{\"a\": 1}",
        "rows: ",
        "note: a\n",
        "note: 'a', ",
        "{\"rows\": []} ",
        "{a: \"b\n\n",
        "[\n1,\nA ",
    ] {
        run::<Order>("", unit, "");
    }
    for unit in
        ["a", "\" ", "\"a\" ", " \"a\"", "\\", "\\d", "\" /*", "\" //", "5\", ", "{\"a\"", "\"     ", "“a” "]
    {
        run::<Order>("{\"customer\": \"", unit, "");
    }
    for unit in ["/* a */", "// a\n", "/*", " ", ",", "\u{200b}", "\"a\": 1,", "note: null,"] {
        run::<Order>("{\"rows\": [],", unit, "}");
    }
    for unit in ["1,", "a ", "a:", "#", "/", "，"] {
        run::<Order>("{\"customer\": ", unit, "}");
    }
    run::<Order>("{\"rows\": [", "{},", "]}");
    run::<Order>("{\"rows\": [", "{name:'a',qty:1,price:1,in_stock:1,x:1},", "]}");
    for unit in ["1,", "1\n", "\"1\",", "'1',", "x,"] {
        run::<Vec<i64>>("[", unit, "1]");
    }
    run::<Vec<i64>>("", "- 1\n", "");
    run::<Vec<String>>("[", "'a',", "]");
    run::<Value>("[", "[],", "[]]");
    measure::<BTreeMap<String, u8>>("a map with distinct keys", |size| {
        format!("{{{}}}", (0..size / 10).map(|key| format!("k{key}:1,")).collect::<String>())
    });
}
