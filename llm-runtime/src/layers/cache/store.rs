use std::sync::Arc;
use std::time::Duration;

/// moka refuses a longer one.
const MAX_TTL: Duration = Duration::from_secs(100 * 365 * 24 * 3600);
/// What an entry takes besides its text.
const OVERHEAD: usize = 256;

/// Where entries are kept. An error is the reason, for [`CacheUse::Failed`](crate::CacheUse::Failed).
#[derive(Clone)]
pub enum Store {
    Memory(moka::future::Cache<String, Arc<str>>),
    #[cfg(feature = "redis")]
    Redis(Arc<super::redis::Redis>),
}

impl Store {
    pub fn memory(max_bytes: u64, ttl: Duration) -> Self {
        let weigh = |_: &String, entry: &Arc<str>| u32::try_from(entry.len() + OVERHEAD).unwrap_or(u32::MAX);
        Self::Memory(
            moka::future::Cache::builder()
                .max_capacity(max_bytes)
                .weigher(weigh)
                .time_to_live(ttl.min(MAX_TTL))
                .build(),
        )
    }

    pub async fn get(&self, key: &str) -> Result<Option<Arc<str>>, String> {
        match self {
            Self::Memory(entries) => Ok(entries.get(key).await),
            #[cfg(feature = "redis")]
            Self::Redis(redis) => redis.get(key).await,
        }
    }

    pub async fn put(&self, key: &str, entry: String) -> Result<(), String> {
        match self {
            Self::Memory(entries) => entries.insert(key.into(), entry.into()).await,
            #[cfg(feature = "redis")]
            Self::Redis(redis) => redis.put(key, entry).await?,
        }
        Ok(())
    }
}
