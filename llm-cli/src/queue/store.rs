//! What a queue keeps in Redis. `docs/formats.md` lists the keys.
//!
//! Each change is one script, so neither a kill nor a restart of Redis leaves half of it.

use super::Address;
use super::job::Job;
use crate::results::{Record, id_text};
use crate::task::Task;
use anyhow::{Context, Result, ensure};
use apalis_redis::{Config, RedisStorage};
use redis::aio::{ConnectionManager, ConnectionManagerConfig};
use redis::{AsyncCommands, Script};
use std::collections::HashSet;
use std::time::{Duration, UNIX_EPOCH};

#[derive(Clone)]
pub struct Store {
    pub redis: ConnectionManager,
    queue: String,
    /// It names apalis's keys.
    config: Config,
}

pub enum Submitted {
    Now,
    /// It has a value, or a job that has not ended.
    Before,
    WithAnotherText,
}

impl Store {
    pub async fn connect(Address { redis, queue }: Address) -> Result<Self> {
        let timing = ConnectionManagerConfig::new()
            .set_number_of_retries(3)
            .set_response_timeout(Some(Duration::from_secs(30)));
        let client = redis::Client::open(redis).context("the address of Redis is not valid")?;
        let redis = ConnectionManager::new_with_config(client, timing).await.context("cannot reach Redis")?;
        // To lock a job, apalis searches the whole list of those that wait.
        let config =
            Config::default().queue(&queue).emit_events(false).lock_tasks(false).missed_heartbeats(4);
        Ok(Self { redis, queue, config })
    }

    /// The jobs as bytes, since apalis ends a worker that meets one which it cannot decode.
    pub fn jobs(&self, batch_size: usize, heartbeat: Duration) -> RedisStorage<Vec<u8>> {
        let config = self.config.clone().batch_size(batch_size).heartbeat_interval(heartbeat);
        RedisStorage::new(self.redis.clone()).with_config(config)
    }

    /// The settings of the queue's task, as JSON.
    pub async fn task(&mut self) -> Result<Option<String>> {
        Ok(self.redis.get(self.key("task")).await?)
    }

    /// Whether the queue has these settings. If so, it notes their fingerprint for [`has_task`](Self::has_task).
    pub async fn confirm_task(&mut self, settings: &str, fingerprint: &str) -> Result<bool> {
        const CONFIRM: &str = "
            local task, noted = unpack(KEYS)
            local settings, fingerprint = unpack(ARGV)
            if redis.call('get', task) ~= settings then return 0 end
            redis.call('set', noted, fingerprint)
            return 1";
        let keys = ["task", "fingerprint"].map(|name| self.key(name));
        Ok(Script::new(CONFIRM)
            .key(&keys)
            .arg(&[settings, fingerprint])
            .invoke_async(&mut self.redis)
            .await?)
    }

    /// Whether the queue still has a task that was confirmed. Its settings, which may hold a lesson, stay in Redis.
    pub async fn has_task(&mut self, task: &Task) -> Result<bool> {
        let noted: Option<String> = self.redis.get(self.key("fingerprint")).await?;
        Ok(noted.as_ref() == Some(&task.fingerprint))
    }

    /// Fails if the queue has another.
    pub async fn set_task(&mut self, task: &Task) -> Result<()> {
        let settings = serde_json::to_string(&task.settings)?;
        let () = self.redis.set_nx(self.key("task"), &settings).await?;
        ensure!(
            self.confirm_task(&settings, &task.fingerprint).await?,
            "the queue `{}` has another schema or other settings: name a new one with --queue",
            self.queue
        );
        Ok(())
    }

    /// Noting the id and queueing the job must be one step, so this writes apalis's keys itself.
    pub async fn submit(&mut self, job: &Job) -> Result<Submitted> {
        const SUBMIT: &str = "
            local inputs, results, failures, pending, data, meta, active = unpack(KEYS)
            local id, text, job_id, job = unpack(ARGV)
            local known = redis.call('hget', inputs, id)
            if known and known ~= text and redis.call('hexists', failures, id) == 0 then return 2 end
            if redis.call('hexists', results, id) == 1 or redis.call('hexists', pending, id) == 1 then return 1 end
            redis.call('hset', inputs, id, text)
            redis.call('hdel', failures, id)
            redis.call('hset', pending, id, job_id)
            redis.call('hset', data, job_id, job)
            redis.call('hset', meta, 'attempts', 0, 'max_attempts', 25, 'status', 'Pending', 'input_id', id)
            redis.call('rpush', active, job_id)
            return 0";
        let job_id = uuid::Uuid::new_v4().to_string();
        let answer = Script::new(SUBMIT)
            .key(&["inputs", "results", "failures", "pending"].map(|name| self.key(name)))
            .key(&[self.config.job_data_hash(), self.meta(&job_id), self.config.active_jobs_list()])
            .arg(&[&id_text(&job.id), &job.text, &job_id, &serde_json::to_string(job)?])
            .invoke_async(&mut self.redis)
            .await?;
        Ok(match answer {
            0 => Submitted::Now,
            1 => Submitted::Before,
            _ => Submitted::WithAnotherText,
        })
    }

    /// The id for which a job was submitted, which outlasts damage to the job.
    pub async fn input_id(&mut self, job_id: &str) -> Result<Option<String>> {
        Ok(self.redis.hget(self.meta(job_id), "input_id").await?)
    }

    /// False if the id has a value, or a later job.
    pub async fn is_wanted(&mut self, id: &str, job_id: &str) -> Result<bool> {
        let (has_value, latest): (bool, Option<String>) = redis::pipe()
            .atomic()
            .hexists(self.key("results"), id)
            .hget(self.key("pending"), id)
            .query_async(&mut self.redis)
            .await?;
        Ok(!has_value && latest.is_none_or(|latest| latest == job_id))
    }

    /// A job can run twice when its worker dies. So the first value stays, and a job whose text was mended since saves nothing.
    pub async fn save(&mut self, id: &str, job_id: &str, record: &Record) -> Result<()> {
        const SAVE: &str = "
            local inputs, results, failures, pending = unpack(KEYS)
            local id, job_id, text, outcome, record = unpack(ARGV)
            if (redis.call('hget', pending, id) or job_id) ~= job_id then return end
            if text ~= '' and (redis.call('hget', inputs, id) or text) ~= text then return end
            if outcome == 'value' then redis.call('hsetnx', results, id, record) end
            if redis.call('hexists', results, id) == 1 then redis.call('hdel', failures, id)
            else redis.call('hset', failures, id, record) end
            redis.call('hdel', pending, id)";
        let outcome = if record.value.is_some() { "value" } else { "error" };
        Ok(Script::new(SAVE)
            .key(&["inputs", "results", "failures", "pending"].map(|name| self.key(name)))
            .arg(&[
                id,
                job_id,
                record.text.as_deref().unwrap_or_default(),
                outcome,
                &serde_json::to_string(record)?,
            ])
            .invoke_async(&mut self.redis)
            .await?)
    }

    /// apalis gives no sign of life while a worker has its hands full, and others would then take its long jobs.
    pub async fn keep_alive(&mut self, worker: &str) -> Result<()> {
        let workers = self.config.workers_set();
        let now = UNIX_EPOCH.elapsed()?.as_secs();
        Ok(redis::cmd("ZADD").arg(workers).arg("XX").arg(now).arg(worker).exec_async(&mut self.redis).await?)
    }

    /// Puts the jobs that a worker holds back at the front of the queue.
    ///
    /// apalis cannot fetch a batch in which one job lacks its data or its counts, so those are mended on the way.
    pub async fn release(&mut self, worker: &str) -> Result<()> {
        const RELEASE: &str = "
            local held, workers, data, meta, active = unpack(KEYS)
            for _, job_id in ipairs(redis.call('smembers', held)) do
                redis.call('hsetnx', data, job_id, '')
                redis.call('hset', meta .. job_id, 'attempts', 0, 'max_attempts', 25, 'status', 'Pending')
                if job_id ~= '' then redis.call('lpush', active, job_id) end
            end
            redis.call('del', held, workers .. ':metadata:' .. ARGV[1])
            redis.call('zrem', workers, ARGV[1])";
        Ok(Script::new(RELEASE)
            .key(&[format!("{}:{worker}", self.config.inflight_jobs_set()), self.config.workers_set()])
            .key(&[self.config.job_data_hash(), self.meta(""), self.config.active_jobs_list()])
            .arg(worker)
            .invoke_async(&mut self.redis)
            .await?)
    }

    /// Visits the record of each id once: the values, and then the failures.
    pub async fn each_record(&mut self, mut visit: impl FnMut(String) -> std::io::Result<()>) -> Result<()> {
        // A scan can repeat a field while workers add others.
        let mut seen = HashSet::new();
        for hash in ["results", "failures"] {
            let mut records = self.redis.hscan::<_, (String, String)>(self.key(hash)).await?;
            while let Some((id, record)) = records.next_item().await.transpose()? {
                if seen.insert(id) {
                    visit(record)?;
                }
            }
        }
        Ok(())
    }

    /// How many ids have been submitted, have a value, and have failed.
    pub async fn counts(&mut self) -> Result<(u64, u64, u64)> {
        let [inputs, results, failures] = ["inputs", "results", "failures"].map(|name| self.key(name));
        Ok(redis::pipe()
            .atomic()
            .hlen(inputs)
            .hlen(results)
            .hlen(failures)
            .query_async(&mut self.redis)
            .await?)
    }

    fn key(&self, name: &str) -> String {
        format!("{}:{name}", self.queue)
    }

    fn meta(&self, job_id: &str) -> String {
        format!("{}:{job_id}", self.config.job_meta_hash())
    }
}
