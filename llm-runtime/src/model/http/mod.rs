//! Models behind HTTP.

mod address;
mod call;
mod classify;
mod route;
mod rows;
mod transport;

use super::{Info, ModelError, Protocol};
use reqwest::Url;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use rows::{ROWS, Row};
use secrecy::SecretString;
use serde_json::{Map, Value};
use std::sync::OnceLock;
use std::time::Duration;

/// A model on a server. [`Client::from_env`](crate::Client::from_env) makes one; build it yourself
/// to change its settings.
///
/// ```
/// use llm_runtime::{Client, model::Provider};
///
/// let provider = Provider::new("compatible:my-model")?.base_url("http://127.0.0.1:1234/v1")?.body_field("seed", 7);
/// let client = Client::new(provider);
/// # Ok::<(), llm_runtime::model::ModelError>(())
/// ```
#[derive(Clone)]
pub struct Provider {
    row: &'static Row,
    info: Info,
    protocol: Protocol,
    base: Option<Url>,
    /// With the name of its header.
    key: Option<(&'static str, SecretString)>,
    headers: HeaderMap,
    body: Map<String, Value>,
    own_client: Option<reqwest::Client>,
    stall_timeout: Duration,
    max_response_bytes: usize,
    /// Worked out from the rest at the first request.
    route: OnceLock<Result<route::Route, ModelError>>,
}

impl Provider {
    /// From `"provider:model"`, at the provider's usual address and with no key.
    pub fn new(name: &str) -> Result<Self, ModelError> {
        let (provider, model) = name.trim().split_once(':').unwrap_or_default();
        let row = ROWS
            .iter()
            .find(|row| row.name.eq_ignore_ascii_case(&provider.replace('.', "")))
            .filter(|_| !model.is_empty())
            .ok_or_else(|| {
                let names: Vec<&str> = ROWS.iter().map(|row| row.name).collect();
                ModelError::config(format!(
                    "name a model as \"provider:model\", where the provider is one of {}",
                    names.join(", ")
                ))
            })?;
        let Row { mode, dialect, shows_schema, tools_with_schema, logprobs, .. } = *row;
        // Hosted reasoning models refuse a temperature.
        let temperature = (!row.hosted).then_some(0.0);
        let provider = Self {
            row,
            info: Info {
                mode,
                dialect,
                shows_schema,
                tools_with_schema,
                logprobs,
                temperature,
                ..Info::new(row.name, model)
            },
            protocol: row.protocol,
            base: row.url.parse().ok(),
            key: None,
            headers: HeaderMap::new(),
            body: serde_json::from_str(row.body).unwrap_or_default(),
            own_client: None,
            stall_timeout: Duration::from_secs(300),
            max_response_bytes: 32 << 20,
            route: OnceLock::new(),
        };
        Ok(provider.protocol(row.protocol))
    }

    /// As [`new`](Self::new), with the address and the key from the provider's own environment variables.
    pub fn from_env(name: &str) -> Result<Self, ModelError> {
        let variable = |name| {
            std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
        };
        let mut provider = Self::new(name)?;
        let row = provider.row;
        provider.key = row.keys.iter().find_map(|&(name, header)| Some((header, variable(name)?.into())));
        match variable(row.url_variable) {
            Some(url) => provider
                .base_url(&url)
                .map_err(|error| ModelError::config(format!("{}: {}", row.url_variable, error.message))),
            None if provider.base.is_none() => {
                Err(ModelError::config(format!("set {} to the server's address", row.url_variable)))
            }
            None if row.hosted && provider.key.is_none() => {
                Err(ModelError::config(format!("set {} to your key", row.keys[0].0)))
            }
            None => Ok(provider),
        }
    }

    /// The server's address, as the provider's own SDK takes it. The key goes there and nowhere else.
    pub fn base_url(self, url: &str) -> Result<Self, ModelError> {
        let base = address::parse(url, self.row)?;
        Ok(self.with(|provider| provider.base = Some(base)))
    }

    /// States what the model can do, where it differs from the provider's usual models.
    ///
    /// ```
    /// # use llm_runtime::model::Provider;
    /// let provider = Provider::new("gemini:gemini-3-pro")?.abilities(|info| info.tools_with_schema = true);
    /// # Ok::<(), llm_runtime::model::ModelError>(())
    /// ```
    pub fn abilities(self, edit: impl FnOnce(&mut Info)) -> Self {
        self.with(|provider| edit(&mut provider.info))
    }

    /// The key.
    pub fn api_key(self, key: impl AsRef<str>) -> Self {
        self.with(|provider| provider.key = Some((provider.row.keys[0].1, key.as_ref().trim().into())))
    }

    /// Another of the server's routes than its usual one.
    pub fn protocol(self, protocol: Protocol) -> Self {
        self.with(|provider| {
            provider.protocol = protocol;
            provider.info.max_tokens = (protocol == Protocol::Messages).then_some(4096);
        })
    }

    /// A header for every request. Its value is kept as secret as the key.
    pub fn header(self, name: &str, value: &str) -> Result<Self, ModelError> {
        let (Ok(name), Ok(mut value)) = (HeaderName::try_from(name), HeaderValue::try_from(value)) else {
            return Err(ModelError::config(format!(
                "the header {name:?} has a character that HTTP does not allow"
            )));
        };
        value.set_sensitive(true);
        Ok(self.with(|provider| drop(provider.headers.insert(name, value))))
    }

    /// A field for every request's body. An object is merged into one of the same name.
    pub fn body_field(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        match (self.body.entry(name).or_insert(Value::Null), value.into()) {
            (Value::Object(old), Value::Object(new)) => old.extend(new),
            (old, new) => *old = new,
        }
        self
    }

    /// Your own HTTP client. Build it with `redirect(Policy::none())`: reqwest would carry most key
    /// headers across a redirect, so requests that have one fail with any other policy.
    pub fn http_client(self, client: reqwest::Client) -> Self {
        self.with(|provider| provider.own_client = Some(client))
    }

    /// How long the server may send nothing: 5 minutes by default.
    pub fn stall_timeout(self, stall_timeout: Duration) -> Self {
        Self { stall_timeout, ..self }
    }

    /// The largest response, streamed or not: 32 MiB by default.
    pub fn max_response_bytes(self, max_response_bytes: usize) -> Self {
        Self { max_response_bytes, ..self }
    }

    fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self.info.server = self
            .base
            .as_ref()
            .and_then(|base| Some((base.host_str()?.into(), base.port_or_known_default()?)));
        Self { route: OnceLock::new(), ..self }
    }
}

impl std::fmt::Debug for Provider {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let origin = self.base.as_ref().map(|base| base.origin().ascii_serialization());
        f.debug_struct("Provider")
            .field("info", &self.info)
            .field("protocol", &self.protocol)
            .field("origin", &origin)
            .finish_non_exhaustive()
    }
}
