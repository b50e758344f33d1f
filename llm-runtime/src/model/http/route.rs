//! Where requests go and with which secrets, which go nowhere else.

use super::rows::BEARER;
use super::{Provider, address};
use crate::model::ModelError;
use reqwest::Url;
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderValue};
use secrecy::ExposeSecret;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

#[derive(Clone)]
pub struct Route {
    pub client: reqwest::Client,
    pub base: Url,
    /// For a plain request, and for a stream.
    pub urls: [Url; 2],
    pub headers: HeaderMap,
    /// The server refused a request with log-probabilities, and took it without.
    pub refuses_logprobs: Arc<AtomicBool>,
}

impl Provider {
    pub(super) fn route(&self) -> Result<Route, ModelError> {
        let mut base =
            self.base.clone().ok_or_else(|| ModelError::config("this provider needs `base_url`"))?;
        let mut headers =
            HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static("application/json"))]);
        if let Some((header, key)) = &self.key {
            let value = format!("{}{}", if *header == BEARER { "Bearer " } else { "" }, key.expose_secret());
            let mut value = HeaderValue::try_from(value)
                .map_err(|_| ModelError::config("the key has a character that HTTP does not allow"))?;
            value.set_sensitive(true);
            headers.insert(*header, value);
        }
        headers.extend(self.headers.clone());
        let client = self.client(&base, headers.keys().any(|name| name != CONTENT_TYPE && name != BEARER))?;
        // reqwest moves a password in the address into a header.
        let bare =
            client.post(base).build().map_err(|error| ModelError::config(error.without_url().to_string()))?;
        base = bare.url().clone();
        headers.extend(bare.headers().clone());
        let urls = [false, true]
            .map(|stream| address::endpoint(&base, self.row, self.protocol, &self.info.model, stream));
        Ok(Route { client, base, urls, headers, refuses_logprobs: Arc::default() })
    }

    /// reqwest takes only `Authorization` off a request that it redirects to another host.
    fn client(&self, base: &Url, has_other_secrets: bool) -> Result<reqwest::Client, ModelError> {
        match &self.own_client {
            // A client shows its policy nowhere else.
            Some(client) if has_other_secrets && !format!("{client:?}").contains("Policy(None)") => {
                Err(ModelError::config(
                    "build your HTTP client with `redirect(reqwest::redirect::Policy::none())`, so that no redirect gets the key",
                ))
            }
            Some(client) => Ok(client.clone()),
            None => {
                let builder = reqwest::Client::builder()
                    .redirect(reqwest::redirect::Policy::none())
                    .connect_timeout(Duration::from_secs(10));
                let builder = if address::is_loopback(base) { builder.no_proxy() } else { builder };
                builder
                    .build()
                    .map_err(|error| ModelError::config(format!("cannot make an HTTP client: {error}")))
            }
        }
    }

    /// Servers quote the key that they refuse.
    pub(super) fn redact(&self, mut error: ModelError) -> ModelError {
        let headers = self
            .headers
            .values()
            .filter_map(|value| value.to_str().ok())
            .map(|value| value.trim_start_matches("Bearer "));
        let in_url = self.base.iter().flat_map(|base| {
            base.password()
                .into_iter()
                .chain(base.query().into_iter().flat_map(|query| query.split(['&', '='])))
        });
        let others = headers.chain(in_url).filter(|secret| secret.len() >= 6);
        for secret in
            self.key.iter().map(|(_, key)| key.expose_secret()).filter(|key| !key.is_empty()).chain(others)
        {
            error.message = error.message.replace(secret, "[redacted]");
        }
        error.message.truncate(error.message.floor_char_boundary(1_000));
        error
    }
}
