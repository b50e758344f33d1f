use crate::model::{ModelError, ModelErrorKind};
use redis::aio::{ConnectionManager, ConnectionManagerConfig};
use redis::{Cmd, FromRedisValue};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};
use tokio::sync::OnceCell;

/// A cache that is slower than this is not worth waiting for.
const TIMEOUT: Duration = Duration::from_secs(1);
/// After a failure, calls do not wait for Redis for this long.
const REST: Duration = Duration::from_secs(2);

pub struct Redis {
    client: redis::Client,
    connection: OnceCell<ConnectionManager>,
    ttl_milliseconds: u64,
    last_failure: Mutex<Option<(Instant, String)>>,
}

impl Redis {
    pub fn new(url: &str, ttl: Duration) -> Result<Self, ModelError> {
        // The URL may hold a password, so the error does not quote it.
        let client = redis::Client::open(url).map_err(|_| {
            ModelError::new(
                ModelErrorKind::Config,
                "the cache needs a URL like redis://host:6379, or rediss:// for TLS",
            )
        })?;
        let ttl_milliseconds = ttl.as_millis().clamp(1, 1 << 48) as u64;
        Ok(Self { client, connection: OnceCell::new(), ttl_milliseconds, last_failure: Mutex::new(None) })
    }

    pub async fn get(&self, key: &str) -> Result<Option<Arc<str>>, String> {
        let entry: Option<Vec<u8>> = self.query(redis::cmd("GET").arg(key)).await?;
        Ok(entry.and_then(|bytes| String::from_utf8(bytes).ok()).map(Into::into))
    }

    pub async fn put(&self, key: &str, entry: String) -> Result<(), String> {
        self.query(redis::cmd("SET").arg(key).arg(entry).arg("PX").arg(self.ttl_milliseconds)).await
    }

    async fn query<T: FromRedisValue>(&self, command: &Cmd) -> Result<T, String> {
        let last_failure = || self.last_failure.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, reason)) = last_failure().as_ref().filter(|(when, _)| when.elapsed() < REST) {
            return Err(reason.clone());
        }
        let query = async {
            let config =
                ConnectionManagerConfig::new().set_number_of_retries(0).set_response_timeout(Some(TIMEOUT));
            let connection = self
                .connection
                .get_or_try_init(|| ConnectionManager::new_with_config(self.client.clone(), config))
                .await?;
            command.query_async(&mut connection.clone()).await
        };
        let reason = match tokio::time::timeout(TIMEOUT, query).await {
            Ok(Ok(value)) => return Ok(value),
            // Redis's own words can quote the command, and so the reply.
            Ok(Err(error)) if error.is_io_error() => format!("Redis: {error}"),
            Ok(Err(error)) => format!("Redis: {}", error.code().unwrap_or(error.category())),
            Err(_) => format!("Redis did not answer within {TIMEOUT:?}"),
        };
        *last_failure() = Some((Instant::now(), reason.clone()));
        Err(reason)
    }
}
