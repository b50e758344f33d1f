use super::tiny::{Tiny, request};
use crate::LoadErrorKind::{self, Damaged, NotFound, Unsupported};
use llm_runtime::model::{Model, Reply};
use serde_json::json;
use std::fs;

#[track_caller]
fn assert_fails(tiny: &Tiny, kind: LoadErrorKind, words: &str) {
    let error = tiny.engine().err().expect("it loaded");
    assert!(error.kind == kind && error.to_string().contains(words), "{error:?}");
}

async fn reply(tiny: &Tiny) -> Reply {
    tiny.model().complete(&request("", "Hello", None), None).await.unwrap()
}

#[test]
fn a_config_that_cannot_run_is_refused_with_the_reason() {
    let tiny = Tiny::granite();
    for (key, value, kind, words) in [
        ("model_type", json!("qwen3_moe"), Unsupported, "qwen3_moe"),
        ("layer_types", json!(["attention", "mamba"]), Unsupported, "Mamba"),
        ("num_local_experts", json!(8), Unsupported, "experts"),
        ("position_embedding_type", json!("nope"), Unsupported, "rotary"),
        ("attention_bias", json!(true), Unsupported, "biases"),
        ("use_sliding_window", json!(true), Unsupported, "window"),
        ("final_logit_softcapping", json!(30), Unsupported, "caps"),
        ("hidden_act", json!("gelu"), Unsupported, "gelu"),
        ("quantization_config", json!({}), Unsupported, "quantised"),
        ("rope_scaling", json!({"type": "yarn"}), Unsupported, "yarn"),
        ("head_dim", json!(80), Unsupported, "80 wide"),
        ("num_key_value_heads", json!(0), Damaged, "sizes"),
        ("hidden_size", json!(u64::MAX), Damaged, "sizes"),
        ("hidden_size", json!(128), Damaged, "has the shape"),
        ("num_hidden_layers", json!(3), Damaged, "no tensor model.layers.2"),
        ("num_hidden_layers", json!(1), Damaged, "model.layers.1"),
        ("vocab_size", json!(100), Damaged, "more tokens"),
    ] {
        let mut config = tiny.config.clone();
        config[key] = value;
        tiny.write("config.json", config.to_string());
        assert_fails(&tiny, kind, words);
    }
}

#[test]
fn a_damaged_or_missing_file_is_named() {
    let mut tiny = Tiny::llama();
    for file in [
        "config.json",
        "tokenizer.json",
        "tokenizer_config.json",
        "model.safetensors.index.json",
        "model-1.safetensors",
    ] {
        let whole = fs::read(tiny.path(file)).unwrap();
        for damaged in [&whole[..whole.len() - 1], b"", b"version https://git-lfs.github.com/spec/v1"] {
            tiny.write(file, damaged);
            assert_fails(&tiny, Damaged, file);
        }
        if file != "tokenizer_config.json" {
            fs::remove_file(tiny.path(file)).unwrap();
            assert_fails(&tiny, NotFound, file);
        }
        tiny.write(file, whole);
    }
    tiny.tensors.get_mut("lm_head.weight").unwrap().1[9] = f32::NAN;
    tiny.write_weights(2);
    assert_fails(&tiny, Damaged, "finite");
    tiny.write("chat_template.jinja", "{% for %}");
    assert_fails(&tiny, Unsupported, "chat template");
    tiny.write("model.safetensors.index.json", json!({"weight_map": {"a": "../a"}}).to_string());
    assert_fails(&tiny, Damaged, "not the name of a file");
}

#[tokio::test]
async fn weights_are_converted_once_and_again_if_either_copy_changes() {
    let mut tiny = Tiny::granite();
    let first = reply(&tiny).await;
    let identity = tiny.model().identity();
    let kept = fs::read_dir(tiny.store.path()).unwrap().next().unwrap().unwrap().path();
    let whole = fs::read(&kept).unwrap();
    let written = kept.metadata().unwrap().modified().unwrap();
    assert_eq!((reply(&tiny).await, kept.metadata().unwrap().modified().unwrap()), (first.clone(), written));

    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 1;
    for damaged in [&flipped, &whole[..1000]] {
        fs::remove_file(&kept).unwrap();
        fs::write(&kept, damaged).unwrap();
        assert_eq!(reply(&tiny).await, first);
        assert!(fs::read(&kept).unwrap() == whole);
    }

    tiny.tensors.get_mut("model.norm.weight").unwrap().1.reverse();
    tiny.write_weights(1);
    assert!(reply(&tiny).await != first && tiny.model().identity() != identity);
}

#[tokio::test]
async fn files_from_an_editor_and_a_store_that_cannot_be_written_change_nothing() {
    let tiny = Tiny::granite();
    let first = reply(&tiny).await;
    tiny.write("config.json", format!("\u{feff}{:#}", tiny.config).replace('\n', "\r\n"));
    fs::remove_dir_all(tiny.store.path()).unwrap();
    fs::write(tiny.store.path(), "a file, not a folder").unwrap();
    assert_eq!(reply(&tiny).await, first);
    fs::remove_file(tiny.store.path()).unwrap();
}

#[test]
fn a_reply_also_ends_at_the_tokens_of_the_generation_config() {
    let tiny = Tiny::granite();
    assert!(!tiny.engine().unwrap().processor.vocabulary.is_end(264));
    tiny.write("generation_config.json", r#"{"eos_token_id": [264, 265]}"#);
    assert!(tiny.engine().unwrap().processor.vocabulary.is_end(264));
}
