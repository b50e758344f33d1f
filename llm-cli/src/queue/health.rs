//! What a queue needs of Redis and of the machines' clocks, and would otherwise lack in silence.
//!
//! A managed Redis may forbid these commands. Then nothing is known, and nothing is said.

use redis::InfoDict;
use redis::aio::ConnectionManager;
use std::time::{Duration, UNIX_EPOCH};

/// apalis needs `ZADD GT`.
const OLDEST_REDIS: (u32, u32) = (6, 2);

/// Warns of each setting with which Redis may lose jobs and results.
pub async fn check_server(redis: &mut ConnectionManager) {
    let Ok(info) = redis::cmd("INFO").query_async::<InfoDict>(redis).await else { return };
    let setting = |name| info.get::<String>(name).unwrap_or_default();
    if setting("aof_enabled") == "0" {
        eprintln!("warning: if Redis crashes, it forgets recent jobs and results: set `appendonly yes`");
    }
    if setting("maxmemory_policy").starts_with("allkeys") {
        eprintln!("warning: if Redis is full, it may drop the queue: set `maxmemory-policy noeviction`");
    }
    let version = setting("redis_version");
    let mut numbers = version.split('.').map_while(|number| number.parse::<u32>().ok());
    if numbers.next().zip(numbers.next()).is_some_and(|found| found < OLDEST_REDIS) {
        eprintln!("warning: workers need Redis 6.2 or later, and this is {version}");
    }
}

/// Warns if this machine's clock is more than a heartbeat from that of Redis.
///
/// apalis takes a worker for dead when its last sign of life, by its own clock, is four heartbeats old by another's.
pub async fn check_clock(redis: &mut ConnectionManager, heartbeat: Duration) {
    let now = || UNIX_EPOCH.elapsed().unwrap_or_default();
    let asked = now();
    let Ok((seconds, micros)) = redis::cmd("TIME").query_async::<(u64, u64)>(redis).await else { return };
    let theirs = Duration::from_secs(seconds).saturating_add(Duration::from_micros(micros));
    // A slow answer is no sign of a wrong clock.
    let apart = asked.saturating_sub(theirs).max(theirs.saturating_sub(now()));
    if apart > heartbeat {
        eprintln!(
            "warning: this machine's clock is {:.0} s from that of Redis, so workers may take each other's jobs \
             and pay for them twice: set the clocks, or raise --heartbeat",
            apart.as_secs_f64()
        );
    }
}
