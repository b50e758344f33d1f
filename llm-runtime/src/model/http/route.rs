//! Where requests go and with which secrets, which go nowhere else.

use super::providers::BEARER;
use super::{Provider, address};
use crate::model::ModelError;
use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderValue};
use reqwest::{Client, ClientBuilder, Url};
use secrecy::ExposeSecret;
use std::time::Duration;

const ESCAPED_IN_URLS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
/// A secret of fewer bytes, such as the user name `me`, is taken out only as a whole word.
const SHORT_SECRET: usize = 6;

#[derive(Clone)]
pub struct Route {
    pub client: Client,
    pub base: Url,
    /// For a plain request, and for a stream.
    pub urls: [Url; 2],
    pub headers: HeaderMap,
}

/// reqwest would carry every key header but `Authorization` across a redirect.
pub fn client(builder: ClientBuilder) -> Result<Client, ModelError> {
    let client = builder.redirect(reqwest::redirect::Policy::none()).build();
    client.map_err(|error| ModelError::config(format!("cannot make an HTTP client: {error}")))
}

impl Provider {
    pub(super) fn route(&self) -> Result<&Route, ModelError> {
        self.route.get_or_init(|| self.new_route()).as_ref().map_err(Clone::clone)
    }

    fn new_route(&self) -> Result<Route, ModelError> {
        let base = self.base.clone().ok_or_else(|| ModelError::config("this provider needs `base_url`"))?;
        let mut headers = HeaderMap::new();
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        if let Some((header, key)) = &self.key {
            let scheme = if *header == BEARER { "Bearer " } else { "" };
            let value = format!("{scheme}{}", key.expose_secret());
            let mut value = HeaderValue::try_from(value)
                .map_err(|_| ModelError::config("the key has a character that HTTP does not allow"))?;
            value.set_sensitive(true);
            headers.insert(*header, value);
        }
        headers.extend(self.headers.clone());
        let builder = Client::builder().connect_timeout(Duration::from_secs(10));
        let builder = if address::is_loopback(&base) { builder.no_proxy() } else { builder };
        let client = self.own_client.clone().map_or_else(|| client(builder), Ok)?;
        // reqwest moves a user name and password in the address into a header.
        let bare = client.post(base).build();
        let bare = bare.map_err(|error| ModelError::config(error.without_url().to_string()))?;
        if bare.headers().contains_key(BEARER) && headers.contains_key(BEARER) {
            let clash = "the key and the user name in the address both need `Authorization`: give only one";
            return Err(ModelError::config(clash));
        }
        headers.extend(bare.headers().clone());
        let base = bare.url().clone();
        let url = |stream| address::endpoint(&base, self.profile, self.protocol, &self.info.model, stream);
        Ok(Route { client, urls: [false, true].map(url), base, headers })
    }

    /// Servers quote the credentials that they refuse, as they were sent or as they read them.
    pub(super) fn redact(&self, mut error: ModelError) -> ModelError {
        let encodings = |secret: String| {
            let json = serde_json::Value::from(secret.as_str()).to_string()[1..].replace('/', "\\/");
            let json = json.strip_suffix('"').unwrap_or_default();
            let escaped = utf8_percent_encode(&secret, ESCAPED_IN_URLS).to_string();
            [json.replace("\\/", "/"), json.into(), escaped, secret]
        };
        let mut secrets: Vec<String> = self.secrets().into_iter().flat_map(encodings).collect();
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        for secret in secrets.iter().filter(|secret| !secret.is_empty()) {
            let text = &error.message;
            let mut kept = String::new();
            let mut from = 0;
            let is_in_word = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_alphanumeric);
            for (at, _) in text.match_indices(secret) {
                let end = at + secret.len();
                if secret.len() >= SHORT_SECRET || !(is_in_word(at.wrapping_sub(1)) || is_in_word(end)) {
                    kept.extend([&text[from..at], "[redacted]"]);
                    from = end;
                }
            }
            error.message = kept + &text[from..];
        }
        error.message = error.message.split_whitespace().collect::<Vec<_>>().join(" ");
        error.message.truncate(error.message.floor_char_boundary(1_000));
        error
    }

    fn secrets(&self) -> Vec<String> {
        let mut secrets: Vec<String> = self.key.iter().map(|(_, key)| key.expose_secret().into()).collect();
        for value in self.headers.values().map(|value| String::from_utf8_lossy(value.as_bytes())) {
            let (scheme, token) = value.split_once(' ').unwrap_or_default();
            if scheme.eq_ignore_ascii_case("basic") {
                let pair = BASE64_STANDARD.decode(token).unwrap_or_default();
                secrets.extend(String::from_utf8_lossy(&pair).splitn(2, ':').map(String::from));
            }
            secrets.extend([token.into(), value.to_string()]);
        }
        let Some(base) = &self.base else { return secrets };
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let user = base.username();
        let password = base.password().unwrap_or_default();
        secrets.push(BASE64_STANDARD.encode(format!("{}:{}", decoded(user), decoded(password))));
        let query = base.query().unwrap_or_default().split('&');
        let values = query.map(|pair| pair.split_once('=').map_or(pair, |(_, value)| value));
        secrets.extend(values.chain([user, password]).flat_map(|text| [text.into(), decoded(text)]));
        secrets.extend(base.query_pairs().map(|(_, value)| value.into()));
        secrets
    }
}
