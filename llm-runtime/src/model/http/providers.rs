//! The providers, as data.

use crate::Dialect;
use crate::model::wire::{Caching, Quirks};
use crate::model::{Mode, Protocol, Reasoning};
use serde_json::{Value, json};

pub struct Profile {
    pub name: &'static str,
    pub protocol: Protocol,
    /// Empty where only the user can know it.
    pub url: &'static str,
    pub url_variables: &'static [&'static str],
    /// What goes between the address and the routes that OpenAI defined.
    pub openai_prefix: &'static str,
    /// Environment variables with a key, each with the header that it goes in. The first that is set is used.
    pub keys: &'static [(&'static str, &'static str)],
    /// Whether the provider is a service that needs a key, at its own address.
    pub hosted: bool,
    pub mode: Mode,
    pub dialect: Dialect,
    pub shows_schema: bool,
    pub tools_with_schema: bool,
    pub logprobs: bool,
    pub quirks: Quirks,
    pub takes_pdf: bool,
    /// JSON to add to each body.
    pub body: &'static str,
}

impl Profile {
    /// OpenRouter passes a schema and cache marks on as they are, so they must suit the model's maker.
    pub fn for_model(&'static self, model: &str) -> &'static Self {
        match (self.name, model.trim_start_matches('~').split('/').next()) {
            ("openrouter", Some("anthropic")) => &OPENROUTER_ANTHROPIC,
            ("openrouter", Some("google")) => &OPENROUTER_GOOGLE,
            ("openrouter", Some("openai")) => &OPENROUTER_OPENAI,
            _ => self,
        }
    }

    /// The usual variable and header for a key.
    pub fn api_key(&self) -> (&'static str, &'static str) {
        *self.keys.iter().find(|(variable, _)| variable.ends_with("_API_KEY")).unwrap_or(&self.keys[0])
    }
}

pub const BEARER: &str = "authorization";

const PLAIN: Quirks = Quirks {
    max_tokens_key: "max_tokens",
    reasoning: |reasoning| json!({"reasoning_effort": reasoning.effort()}),
    thinks_only_in_streams: false,
    needs_reasoning_content: false,
    caching: Caching::Automatic,
    needs_developer_message: false,
    penalises_repeats: false,
    always_strict: false,
    unsupported_keywords: "",
    strict_limits: (usize::MAX, usize::MAX),
};

/// llama.cpp and vLLM leave reasoning to the model's chat template.
fn for_chat_template(reasoning: Reasoning) -> Value {
    json!({"chat_template_kwargs": match reasoning {
        Reasoning::Off => json!({"enable_thinking": false}),
        _ => json!({"enable_thinking": true, "reasoning_effort": reasoning.effort()}),
    }})
}

fn for_deepseek(reasoning: Reasoning) -> Value {
    match reasoning {
        Reasoning::Off => json!({"thinking": {"type": "disabled"}}),
        _ => json!({"reasoning_effort": if reasoning == Reasoning::Low { "low" } else { "high" }}),
    }
}

fn for_qwen(reasoning: Reasoning) -> Value {
    match reasoning {
        Reasoning::Low => json!({"enable_thinking": true, "thinking_budget": 1024}),
        Reasoning::Medium => json!({"enable_thinking": true, "thinking_budget": 8192}),
        _ => json!({"enable_thinking": reasoning == Reasoning::High}),
    }
}

const COMPATIBLE: Profile = Profile {
    name: "compatible",
    protocol: Protocol::Chat,
    url: "",
    url_variables: &["LLM_BASE_URL"],
    openai_prefix: "",
    keys: &[("LLM_API_KEY", BEARER)],
    hosted: false,
    mode: Mode::Schema,
    dialect: Dialect::Local,
    shows_schema: false,
    tools_with_schema: false,
    logprobs: true,
    quirks: PLAIN,
    takes_pdf: false,
    body: "{}",
};

const OPENAI: Profile = Profile {
    name: "openai",
    protocol: Protocol::Responses,
    url: "https://api.openai.com/v1",
    url_variables: &["OPENAI_BASE_URL"],
    keys: &[("OPENAI_API_KEY", BEARER)],
    hosted: true,
    dialect: Dialect::OpenAi,
    shows_schema: true,
    tools_with_schema: true,
    quirks: Quirks {
        max_tokens_key: "max_completion_tokens",
        caching: Caching::Breakpoints,
        needs_developer_message: true,
        ..PLAIN
    },
    takes_pdf: true,
    ..COMPATIBLE
};

const OPENROUTER: Profile = Profile {
    name: "openrouter",
    url: "https://openrouter.ai/api/v1",
    url_variables: &["OPENROUTER_BASE_URL"],
    keys: &[("OPENROUTER_API_KEY", BEARER)],
    protocol: Protocol::Chat,
    quirks: Quirks { reasoning: |reasoning| json!({"reasoning": {"effort": reasoning.effort()}}), ..PLAIN },
    // That depends on the upstream.
    shows_schema: false,
    tools_with_schema: false,
    // Asking would rule out the upstreams that have none.
    logprobs: false,
    // Otherwise it drops a schema that an upstream lacks, without a word.
    body: r#"{"provider": {"require_parameters": true}}"#,
    ..OPENAI
};

const OPENROUTER_ANTHROPIC: Profile = Profile {
    dialect: Dialect::Anthropic,
    quirks: Quirks {
        caching: Caching::Control,
        unsupported_keywords: "pattern",
        always_strict: true,
        ..OPENROUTER.quirks
    },
    ..OPENROUTER
};

const OPENROUTER_GOOGLE: Profile = Profile {
    dialect: Dialect::Gemini,
    quirks: Quirks { always_strict: true, ..OPENROUTER.quirks },
    ..OPENROUTER
};

const OPENROUTER_OPENAI: Profile =
    Profile { quirks: Quirks { caching: Caching::Breakpoints, ..OPENROUTER.quirks }, ..OPENROUTER };

pub const PROFILES: &[Profile] = &[
    OPENAI,
    Profile { name: "openai-chat", protocol: Protocol::Chat, ..OPENAI },
    Profile {
        name: "anthropic",
        protocol: Protocol::Messages,
        url: "https://api.anthropic.com",
        url_variables: &["ANTHROPIC_BASE_URL"],
        openai_prefix: "v1",
        keys: &[("ANTHROPIC_API_KEY", "x-api-key"), ("ANTHROPIC_AUTH_TOKEN", BEARER)],
        dialect: Dialect::Anthropic,
        // It refuses some patterns with nested repeats, and its own SDK sends none.
        quirks: Quirks { caching: Caching::Control, unsupported_keywords: "pattern", ..PLAIN },
        logprobs: false,
        ..OPENAI
    },
    Profile {
        name: "gemini",
        protocol: Protocol::Gemini,
        url: "https://generativelanguage.googleapis.com",
        url_variables: &["GOOGLE_GEMINI_BASE_URL"],
        keys: &[("GOOGLE_API_KEY", "x-goog-api-key"), ("GEMINI_API_KEY", "x-goog-api-key")],
        dialect: Dialect::Gemini,
        quirks: PLAIN,
        // Gemini 2.5 Flash and later refuse to give them.
        logprobs: false,
        // Only Gemini 3 and later take both.
        tools_with_schema: false,
        ..OPENAI
    },
    Profile {
        name: "ollama",
        protocol: Protocol::Ollama,
        url: "http://127.0.0.1:11434",
        url_variables: &["OLLAMA_HOST"],
        openai_prefix: "v1",
        keys: &[("OLLAMA_API_KEY", BEARER)],
        quirks: Quirks { penalises_repeats: true, ..PLAIN },
        ..COMPATIBLE
    },
    Profile {
        name: "deepseek",
        url: "https://api.deepseek.com",
        url_variables: &["DEEPSEEK_BASE_URL"],
        keys: &[("DEEPSEEK_API_KEY", BEARER)],
        hosted: true,
        quirks: Quirks { reasoning: for_deepseek, needs_reasoning_content: true, ..PLAIN },
        // It gives only 0 and -9999.
        logprobs: false,
        // It refuses `json_schema`, and forced tools while it thinks.
        mode: Mode::Json,
        ..COMPATIBLE
    },
    Profile {
        name: "qwen",
        url: "https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
        url_variables: &["DASHSCOPE_COMPATIBLE_BASE_URL", "DASHSCOPE_BASE_URL"],
        quirks: Quirks { reasoning: for_qwen, thinks_only_in_streams: true, ..PLAIN },
        keys: &[("DASHSCOPE_API_KEY", BEARER)],
        hosted: true,
        // `json_schema` depends on the model and the region.
        mode: Mode::Json,
        ..COMPATIBLE
    },
    OPENROUTER,
    Profile {
        name: "azure",
        url: "",
        url_variables: &["AZURE_OPENAI_ENDPOINT"],
        openai_prefix: "openai/v1",
        keys: &[("AZURE_OPENAI_AD_TOKEN", BEARER), ("AZURE_OPENAI_API_KEY", "api-key")],
        quirks: Quirks {
            unsupported_keywords: "pattern format minimum maximum exclusiveMinimum exclusiveMaximum minItems maxItems",
            strict_limits: (100, 5),
            ..OPENAI.quirks
        },
        protocol: Protocol::Chat,
        takes_pdf: false,
        ..OPENAI
    },
    Profile {
        name: "vllm",
        url: "http://127.0.0.1:8000/v1",
        url_variables: &["VLLM_BASE_URL"],
        openai_prefix: "v1",
        keys: &[("VLLM_API_KEY", BEARER)],
        quirks: Quirks { reasoning: for_chat_template, ..PLAIN },
        ..COMPATIBLE
    },
    Profile {
        name: "llamacpp",
        url: "http://127.0.0.1:9931/v1",
        url_variables: &["LLAMACPP_BASE_URL"],
        openai_prefix: "v1",
        keys: &[("LLAMACPP_API_KEY", BEARER)],
        quirks: Quirks { reasoning: for_chat_template, ..PLAIN },
        ..COMPATIBLE
    },
    COMPATIBLE,
];
