//! Models behind HTTP.

mod address;
#[cfg(feature = "batch-api")]
mod batched;
mod call;
mod classify;
mod negotiation;
mod providers;
mod route;
mod transport;

#[cfg(feature = "batch-api")]
pub use batched::Batched;

use super::{Info, ModelError, Protocol};
use providers::{PROFILES, Profile};
use reqwest::Url;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use secrecy::SecretString;
use serde_json::{Map, Value};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

/// The room that OpenAI advises for a model that reasons, as hosted ones do by default.
const REASONING_MAX_TOKENS: u32 = 25_000;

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
///
/// # Settings that give way
///
/// If a model refuses log-probabilities, marks for the prompt cache, [`Reasoning::Off`](super::Reasoning::Off), or
/// the default temperature or token limit, the request is sent again without that setting.
#[derive(Clone)]
pub struct Provider {
    profile: &'static Profile,
    info: Info,
    protocol: Protocol,
    base: Option<Url>,
    /// The name of the header that carries the API key, and the key.
    key: Option<(&'static str, SecretString)>,
    headers: HeaderMap,
    body: Map<String, Value>,
    own_client: Option<reqwest::Client>,
    stall_timeout: Option<Duration>,
    max_response_bytes: usize,
    /// Worked out from the rest at the first request.
    route: OnceLock<Result<route::Route, ModelError>>,
    negotiated: Arc<negotiation::Negotiated>,
}

impl Provider {
    pub(crate) fn is_known(name: &str) -> bool {
        PROFILES.iter().any(|profile| profile.name == name)
    }

    /// From `"provider:model"`, at the provider's usual address and with no key.
    pub fn new(name: &str) -> Result<Self, ModelError> {
        let (provider, model) = name.trim().split_once(':').unwrap_or_default();
        let profile =
            PROFILES.iter().find(|profile| profile.name.eq_ignore_ascii_case(&provider.replace('.', "")));
        let Some(profile) = profile.filter(|_| !model.is_empty()) else {
            let names = PROFILES.iter().map(|profile| profile.name).collect::<Vec<_>>().join(", ");
            let usage = format!("name a model as \"provider:model\", where the provider is one of {names}");
            return Err(ModelError::config(usage));
        };
        let profile = profile.for_model(model);
        let Profile { mode, dialect, shows_schema, tools_with_schema, logprobs, .. } = *profile;
        // Hosted reasoning models refuse a temperature.
        let temperature = (!profile.hosted).then_some(0.0);
        let reasoning_max_tokens = profile.hosted.then_some(REASONING_MAX_TOKENS);
        let plain = Info { temperature, logprobs, reasoning_max_tokens, ..Info::new(profile.name, model) };
        let provider = Self {
            profile,
            info: Info { mode, dialect, shows_schema, tools_with_schema, ..plain },
            protocol: profile.protocol,
            base: profile.url.parse().ok(),
            key: None,
            headers: HeaderMap::new(),
            body: serde_json::from_str(profile.body).unwrap_or_default(),
            own_client: None,
            stall_timeout: None,
            max_response_bytes: 32 << 20,
            route: OnceLock::new(),
            negotiated: Arc::default(),
        };
        Ok(provider.protocol(profile.protocol))
    }

    /// As [`new`](Self::new), with the address and the key from the provider's own environment variables.
    pub fn from_env(name: &str) -> Result<Self, ModelError> {
        let variable = |name| Some(std::env::var(name).ok()?.trim().to_owned()).filter(|set| !set.is_empty());
        let mut provider = Self::new(name)?;
        let profile = provider.profile;
        provider.key = profile.keys.iter().find_map(|&(name, header)| Some((header, variable(name)?.into())));
        let account = [("OPENAI_ORG_ID", "openai-organization"), ("OPENAI_PROJECT_ID", "openai-project")];
        for (name, header) in account {
            if let Some(value) = variable(name).filter(|_| profile.api_key().0 == "OPENAI_API_KEY") {
                provider = provider.header(header, &value)?;
            }
        }
        let unset = |name, what| Err(ModelError::config(format!("set {name} to {what}")));
        match profile.url_variables.iter().find_map(|&name| Some((name, variable(name)?))) {
            Some((name, url)) => provider.base_url(&url).or_else(|_| unset(name, "an http or https URL")),
            None if provider.base.is_none() => unset(profile.url_variables[0], "the server's address"),
            None if profile.hosted && provider.key.is_none() => unset(profile.api_key().0, "your key"),
            None => Ok(provider),
        }
    }

    /// The server's address, as the provider's own SDK takes it. The key goes there and nowhere else.
    pub fn base_url(self, url: &str) -> Result<Self, ModelError> {
        let base = address::parse(url, self.profile)?;
        Ok(self.with(|provider| provider.base = Some(base)))
    }

    /// States what the model can do, where it differs from the provider's usual models:
    /// `provider.abilities(|info| info.tools_with_schema = true)`.
    pub fn abilities(self, edit: impl FnOnce(&mut Info)) -> Self {
        self.with(|Self { info, .. }| {
            let before = info.clone();
            edit(info);
            // A limit that the user states holds for a model that reasons too.
            if info.max_tokens != before.max_tokens
                && info.reasoning_max_tokens == before.reasoning_max_tokens
            {
                info.reasoning_max_tokens = None;
            }
        })
    }

    /// The API key, which is sent in the header that the provider expects.
    pub fn api_key(self, key: impl AsRef<str>) -> Self {
        self.with(|provider| provider.key = Some((provider.profile.api_key().1, key.as_ref().trim().into())))
    }

    /// Another of the server's routes than its usual one.
    pub fn protocol(self, protocol: Protocol) -> Self {
        self.with(|provider| {
            provider.protocol = protocol;
            // This format needs a limit, and thinking counts toward it.
            let needed = (protocol == Protocol::Messages).then_some(16_384);
            provider.info.max_tokens = provider.info.max_tokens.or(needed);
        })
    }

    /// A header for every request. Its value is kept as secret as the key.
    pub fn header(self, name: &str, value: &str) -> Result<Self, ModelError> {
        let (Ok(name), Ok(mut value)) = (HeaderName::try_from(name), HeaderValue::try_from(value)) else {
            return Err(ModelError::config(format!("the header {name:?} has a character that HTTP forbids")));
        };
        value.set_sensitive(true);
        Ok(self.with(|provider| {
            provider.headers.insert(name, value);
        }))
    }

    /// A field for every request's body. An object is merged into one of the same name.
    pub fn body_field(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        match (self.body.entry(name).or_insert(Value::Null), value.into()) {
            (Value::Object(old), Value::Object(new)) => old.extend(new),
            (old, new) => *old = new,
        }
        self
    }

    /// Your own HTTP settings, such as a proxy or certificates. Redirects are never followed.
    pub fn http_client(self, builder: reqwest::ClientBuilder) -> Result<Self, ModelError> {
        let client = route::client(builder)?;
        Ok(self.with(|provider| provider.own_client = Some(client)))
    }

    /// How long the server may send nothing. By default it has 5 minutes once it has begun to answer.
    /// Until then only the client's `timeout` applies, since a reply that is not streamed begins when it is whole.
    pub fn stall_timeout(self, stall_timeout: Duration) -> Self {
        Self { stall_timeout: Some(stall_timeout), ..self }
    }

    /// The largest response, streamed or not: 32 MiB by default.
    pub fn max_response_bytes(self, max_response_bytes: usize) -> Self {
        Self { max_response_bytes, ..self }
    }

    /// Applies a change, and forgets what was worked out from the old settings.
    fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        let host_and_port = |base: &Url| Some((base.host_str()?.into(), base.port_or_known_default()?));
        self.info.server = self.base.as_ref().and_then(host_and_port);
        Self { route: OnceLock::new(), negotiated: Arc::default(), ..self }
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
