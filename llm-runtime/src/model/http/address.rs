//! A server's address, and the URL of each of its routes.

use super::providers::Profile;
use crate::model::{ModelError, Protocol};
use reqwest::Url;

pub fn parse(text: &str, profile: &Profile) -> Result<Url, ModelError> {
    let text = text.trim();
    let is_bare = profile.protocol == Protocol::Ollama && !text.contains("://");
    // `OLLAMA_HOST` also tells the server where to listen, so it can be `0.0.0.0` or `:11434`.
    let prefix = if text.starts_with(':') { "http://127.0.0.1" } else { "http://" };
    let url = format!("{}{text}", if is_bare { prefix } else { "" }).parse::<Url>().ok();
    let Some(mut url) = url.filter(|url| matches!(url.scheme(), "http" | "https")) else {
        return Err(ModelError::config("the address must be a URL that starts with http:// or https://"));
    };
    if is_bare && url.host_str() == Some("ollama.com") {
        // That is the cloud service, whose key must not travel in the clear.
        let _ = url.set_scheme("https");
    } else if is_bare && url.port().is_none() && !text.ends_with(":80") {
        let _ = url.set_port(Some(11434));
    }
    if matches!(url.host_str(), Some("0.0.0.0")) {
        let _ = url.set_host(Some("127.0.0.1"));
    }
    Ok(url)
}

pub fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse::<std::net::IpAddr>().is_ok_and(|address| address.is_loopback())
}

pub fn endpoint(base: &Url, profile: &Profile, protocol: Protocol, model: &str, stream: bool) -> Url {
    let verb = if stream { "streamGenerateContent" } else { "generateContent" };
    let method = format!("{}:{verb}", model.trim_start_matches("models/"));
    let (prefix, route) = match protocol {
        Protocol::Chat => (profile.openai_prefix, vec!["chat", "completions"]),
        Protocol::Responses => (profile.openai_prefix, vec!["responses"]),
        Protocol::Messages => ("v1", vec!["messages"]),
        Protocol::Gemini => ("v1beta", vec!["models", &method]),
        Protocol::Ollama => ("api", vec!["chat"]),
    };
    let mut base = base.clone();
    if protocol == Protocol::Ollama {
        // The address may end in the prefix of its other routes.
        let path = base.path().trim_end_matches('/').trim_end_matches("/v1").to_owned();
        base.set_path(&path);
    }
    let mut url = join(&base, prefix, &route);
    if protocol == Protocol::Gemini && stream {
        url.query_pairs_mut().append_pair("alt", "sse");
    }
    url
}

/// The address, the prefix unless the address already ends in it, and the route.
pub fn join(base: &Url, prefix: &str, route: &[&str]) -> Url {
    let path = base.path().trim_end_matches('/');
    let mut url = base.clone();
    url.set_path(path.strip_suffix(&format!("/{prefix}")).unwrap_or(path));
    if let Ok(mut segments) = url.path_segments_mut() {
        segments.pop_if_empty().extend(prefix.split_terminator('/')).extend(route);
    }
    url
}
