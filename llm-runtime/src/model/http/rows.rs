//! The providers, as data.

use crate::Dialect;
use crate::model::{Mode, Protocol};

pub struct Row {
    pub name: &'static str,
    pub protocol: Protocol,
    /// Empty where only the user can know it.
    pub url: &'static str,
    pub url_variable: &'static str,
    /// What goes between the address and the routes that OpenAI defined.
    pub openai_prefix: &'static str,
    /// Environment variables with a key, each with the header that it goes in. The first header is the usual one.
    pub keys: &'static [(&'static str, &'static str)],
    /// It is a service that needs a key, at its own address.
    pub hosted: bool,
    pub mode: Mode,
    pub dialect: Dialect,
    pub shows_schema: bool,
    pub tools_with_schema: bool,
    pub logprobs: bool,
    pub max_tokens_key: &'static str,
    pub takes_pdf: bool,
    /// JSON to add to each body.
    pub body: &'static str,
}

pub const BEARER: &str = "authorization";

const COMPATIBLE: Row = Row {
    name: "compatible",
    protocol: Protocol::Chat,
    url: "",
    url_variable: "LLM_BASE_URL",
    openai_prefix: "",
    keys: &[("LLM_API_KEY", BEARER)],
    hosted: false,
    mode: Mode::Schema,
    dialect: Dialect::Local,
    shows_schema: false,
    tools_with_schema: false,
    logprobs: true,
    max_tokens_key: "max_tokens",
    takes_pdf: false,
    body: "{}",
};

const OPENAI: Row = Row {
    name: "openai",
    protocol: Protocol::Responses,
    url: "https://api.openai.com/v1",
    url_variable: "OPENAI_BASE_URL",
    keys: &[("OPENAI_API_KEY", BEARER)],
    hosted: true,
    dialect: Dialect::OpenAi,
    shows_schema: true,
    tools_with_schema: true,
    max_tokens_key: "max_completion_tokens",
    takes_pdf: true,
    ..COMPATIBLE
};

pub const ROWS: &[Row] = &[
    OPENAI,
    Row { name: "openai-chat", protocol: Protocol::Chat, ..OPENAI },
    Row {
        name: "anthropic",
        protocol: Protocol::Messages,
        url: "https://api.anthropic.com",
        url_variable: "ANTHROPIC_BASE_URL",
        openai_prefix: "v1",
        keys: &[("ANTHROPIC_API_KEY", "x-api-key"), ("ANTHROPIC_AUTH_TOKEN", BEARER)],
        dialect: Dialect::Anthropic,
        logprobs: false,
        ..OPENAI
    },
    Row {
        name: "gemini",
        protocol: Protocol::Gemini,
        url: "https://generativelanguage.googleapis.com",
        url_variable: "GOOGLE_GEMINI_BASE_URL",
        keys: &[("GOOGLE_API_KEY", "x-goog-api-key"), ("GEMINI_API_KEY", "x-goog-api-key")],
        dialect: Dialect::Gemini,
        // Gemini 2.5 Flash and later refuse to give them.
        logprobs: false,
        // Only Gemini 3 and later take both.
        tools_with_schema: false,
        ..OPENAI
    },
    Row {
        name: "ollama",
        protocol: Protocol::Ollama,
        url: "http://127.0.0.1:11434",
        url_variable: "OLLAMA_HOST",
        openai_prefix: "v1",
        keys: &[("OLLAMA_API_KEY", BEARER)],
        ..COMPATIBLE
    },
    Row {
        name: "deepseek",
        url: "https://api.deepseek.com",
        url_variable: "DEEPSEEK_BASE_URL",
        keys: &[("DEEPSEEK_API_KEY", BEARER)],
        hosted: true,
        // It gives only 0 and -9999.
        logprobs: false,
        // It refuses `json_schema`, and forced tools while it thinks.
        mode: Mode::Json,
        ..COMPATIBLE
    },
    Row {
        name: "qwen",
        url: "https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
        url_variable: "DASHSCOPE_BASE_URL",
        keys: &[("DASHSCOPE_API_KEY", BEARER)],
        hosted: true,
        // `json_schema` depends on the model and the region.
        mode: Mode::Json,
        ..COMPATIBLE
    },
    Row {
        name: "openrouter",
        url: "https://openrouter.ai/api/v1",
        url_variable: "OPENROUTER_BASE_URL",
        keys: &[("OPENROUTER_API_KEY", BEARER)],
        protocol: Protocol::Chat,
        // That depends on the upstream.
        shows_schema: false,
        tools_with_schema: false,
        // Asking would rule out the upstreams that have none.
        logprobs: false,
        // Otherwise it drops a schema that an upstream lacks, without a word.
        body: r#"{"provider": {"require_parameters": true}}"#,
        ..OPENAI
    },
    Row {
        name: "azure",
        url: "",
        url_variable: "AZURE_OPENAI_ENDPOINT",
        openai_prefix: "openai/v1",
        keys: &[("AZURE_OPENAI_API_KEY", "api-key"), ("AZURE_OPENAI_AD_TOKEN", BEARER)],
        protocol: Protocol::Chat,
        takes_pdf: false,
        ..OPENAI
    },
    Row {
        name: "vllm",
        url: "http://127.0.0.1:8000/v1",
        url_variable: "VLLM_BASE_URL",
        openai_prefix: "v1",
        keys: &[("VLLM_API_KEY", BEARER)],
        ..COMPATIBLE
    },
    Row {
        name: "llamacpp",
        url: "http://127.0.0.1:9931/v1",
        url_variable: "LLAMACPP_BASE_URL",
        openai_prefix: "v1",
        keys: &[("LLAMACPP_API_KEY", BEARER)],
        ..COMPATIBLE
    },
    COMPATIBLE,
];
