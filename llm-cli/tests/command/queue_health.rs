//! Warnings about Redis, from a stand-in that reports the settings and the time that a test chooses.

use crate::desk::{Desk, TICKET, rows};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Stdio;
use std::time::UNIX_EPOCH;
use test_support::Process;

const SAFE: &str = "redis_version:7.0.15\r\naof_enabled:1\r\nmaxmemory_policy:noeviction\r\n";

/// It answers `INFO` and `TIME`, and refuses the rest.
fn redis(info: String, seconds_ahead: i64) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("redis://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let mut connection = BufReader::new(listener.accept().unwrap().0);
        while let Some(command) = command(&mut connection) {
            let now = UNIX_EPOCH.elapsed().unwrap().as_secs() as i64;
            let answer = match &command[0][..] {
                b"INFO" => format!("${}\r\n{info}\r\n", info.len()),
                b"TIME" => format!("*2\r\n:{}\r\n:0\r\n", now + seconds_ahead),
                _ => "-ERR not here\r\n".into(),
            };
            connection.get_mut().write_all(answer.as_bytes()).ok();
        }
    });
    url
}

fn command(connection: &mut BufReader<TcpStream>) -> Option<Vec<Vec<u8>>> {
    let length =
        |connection: &mut BufReader<TcpStream>| connection.lines().next()?.ok()?[1..].parse::<usize>().ok();
    let count = length(connection)?;
    let word = |_| {
        let mut word = vec![0; length(connection)? + 2];
        connection.read_exact(&mut word).ok()?;
        word.truncate(word.len() - 2);
        Some(word)
    };
    (0..count).map(word).collect()
}

#[test]
fn submit_warns_of_a_redis_that_may_lose_the_queue() {
    let desk = Desk::new();
    desk.write("in.jsonl", rows(1));
    let submit =
        |info| desk.call(&[&["submit", "in.jsonl", "--schema", TICKET, "--redis", &redis(info, 0)]]).errors;
    assert!(!submit(SAFE.into()).contains("warning"));
    for (safe, found, advice) in [
        ("aof_enabled:1", "aof_enabled:0", "appendonly yes"),
        ("noeviction", "allkeys-lru", "maxmemory-policy noeviction"),
        ("7.0.15", "6.0.16", "Redis 6.2"),
    ] {
        let said = submit(SAFE.replace(safe, found));
        assert!(said.contains(advice) && said.matches("warning").count() == 1, "{said}");
    }
}

#[test]
fn a_worker_warns_of_a_clock_that_is_wrong() {
    for seconds_ahead in [0, 60, -60] {
        let url = redis(SAFE.into(), seconds_ahead);
        let desk = Desk::new();
        let mut command = desk.command(&[&["work", "--model", "compatible:any", "--redis", &url]]);
        let mut worker = Process(command.stderr(Stdio::piped()).spawn().unwrap());
        let first = BufReader::new(worker.0.stderr.take().unwrap()).lines().next().unwrap().unwrap();
        assert_eq!(first.contains("clock"), seconds_ahead != 0, "{first}");
    }
}

/// The queue writes that crate's private keys, so any other version needs the tests on a real Redis.
#[test]
fn the_version_of_apalis_redis_is_exact() {
    assert!(include_str!("../../Cargo.toml").contains("apalis-redis = \"="));
}
