//! What is kept in Redis beside apalis's own keys: three hashes by job id.

use anyhow::{Context, Result};
use apalis::prelude::TaskSink;
use apalis_redis::{Config, RedisStorage};
use redis::AsyncCommands;
use redis::aio::{ConnectionManager, ConnectionManagerConfig};
use rows::Record;
use serde::{Deserialize, Serialize};
use std::time::{Duration, UNIX_EPOCH};

#[derive(Clone, Deserialize, Serialize)]
pub struct Job {
    pub format: u32,
    pub id: String,
    pub text: String,
}

impl Job {
    pub const FORMAT: u32 = 1;
}

#[derive(Clone)]
pub struct Store {
    redis: ConnectionManager,
    queue: String,
}

impl Store {
    pub async fn connect(url: &str, queue: String) -> Result<Self> {
        let config = ConnectionManagerConfig::new()
            .set_number_of_retries(3)
            .set_response_timeout(Some(Duration::from_secs(30)));
        let redis = ConnectionManager::new_with_config(redis::Client::open(url)?, config)
            .await
            .context("cannot reach Redis")?;
        Ok(Self { redis, queue })
    }

    pub fn jobs(&self, config: Config) -> RedisStorage<Job> {
        RedisStorage::new(self.redis.clone()).with_config(config.queue(&self.queue).emit_events(false))
    }

    /// apalis-redis 1.0 parks each new job in a schedule, and its workers fail on a schedule of over
    /// 8,000 due jobs (Lua's limit on `unpack`). So due jobs are moved on to the queue here.
    pub async fn push(&mut self, jobs: &mut RedisStorage<Job>, job: Job) -> Result<()> {
        const PROMOTE: &str = "
            for _, id in ipairs(redis.call('zrangebyscore', KEYS[1], 0, ARGV[1], 'LIMIT', 0, 1000)) do
                redis.call('rpush', KEYS[2], id)
                redis.call('zrem', KEYS[1], id)
            end";
        jobs.push(job).await?;
        let keys = [jobs.get_config().scheduled_jobs_set(), jobs.get_config().active_jobs_list()];
        let now = UNIX_EPOCH.elapsed()?.as_secs();
        Ok(redis::cmd("EVAL").arg(PROMOTE).arg(2).arg(&keys).arg(now).exec_async(&mut self.redis).await?)
    }

    /// Stores a job's text under its id. False if the id already has another.
    pub async fn claim(&mut self, job: &Job) -> Result<bool> {
        let key = self.key("inputs");
        let (text,): (String,) = redis::pipe()
            .hset_nx(&key, &job.id, &job.text)
            .ignore()
            .hget(&key, &job.id)
            .query_async(&mut self.redis)
            .await?;
        Ok(text == job.text)
    }

    pub async fn has_result(&mut self, id: &str) -> Result<bool> {
        Ok(self.redis.hexists(self.key("results"), id).await?)
    }

    /// A job can run twice when its worker dies, so the first value stays, and no failure replaces it.
    pub async fn save(&mut self, id: &str, record: &Record) -> Result<()> {
        const SAVE: &str = "
            if ARGV[3] == 'value' then redis.call('hsetnx', KEYS[1], ARGV[1], ARGV[2]) end
            if redis.call('hexists', KEYS[1], ARGV[1]) == 1 then redis.call('hdel', KEYS[2], ARGV[1])
            else redis.call('hset', KEYS[2], ARGV[1], ARGV[2]) end";
        let (keys, outcome) = (
            [self.key("results"), self.key("failures")],
            if record.value.is_some() { "value" } else { "error" },
        );
        Ok(redis::cmd("EVAL")
            .arg(SAVE)
            .arg(2)
            .arg(&keys)
            .arg(id)
            .arg(serde_json::to_string(record)?)
            .arg(outcome)
            .exec_async(&mut self.redis)
            .await?)
    }

    /// Visits each record of `results` or `failures` once.
    pub async fn each(
        &mut self,
        hash: &str,
        mut visit: impl FnMut(String) -> std::io::Result<()>,
    ) -> Result<()> {
        // A scan can repeat a field while workers add others.
        let mut seen = std::collections::HashSet::new();
        let mut records = self.redis.hscan::<_, (String, String)>(self.key(hash)).await?;
        while let Some((id, record)) = records.next_item().await.transpose()? {
            if seen.insert(id) {
                visit(record)?;
            }
        }
        Ok(())
    }

    /// How many ids have been submitted, have a value, and have failed.
    pub async fn counts(&mut self) -> Result<(u64, u64, u64)> {
        let [inputs, results, failures] = ["inputs", "results", "failures"].map(|hash| self.key(hash));
        Ok(redis::pipe()
            .atomic()
            .hlen(inputs)
            .hlen(results)
            .hlen(failures)
            .query_async(&mut self.redis)
            .await?)
    }

    fn key(&self, hash: &str) -> String {
        format!("{}:{hash}", self.queue)
    }
}
