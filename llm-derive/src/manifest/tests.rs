use super::{new_name, toml};

const WORKSPACE: &str = r#"
[workspace.dependencies]
unused = { package = "llm-runtime", version = "0.1" }
shared = { package = "llm-runtime", version = "0.2" }
"#;

/// Text that looks like a renamed dependency, and values that could throw a reader off.
const DECOYS: &str = r#"
[package] # [dependencies] no = { package = "llm-runtime" }
description = """
[dependencies]
no = { package = "llm-runtime" } \""" "quoted""""
readme = 'C:\'
metadata = { ratio = 1.5, at = 1979-05-27 07:32:00.5, lists = [[1, "]"], { 名 = "}" }] }
[[bin]]
name = "it's"
[patch.crates-io]
no = { package = "llm-runtime", path = "." }
"#;

fn name_in(manifest: &str) -> Option<String> {
    new_name(&toml::entries(&format!("{DECOYS}{manifest}")), || toml::entries(WORKSPACE))
}

#[test]
fn each_spelling_of_a_new_name_is_found() {
    for manifest in [
        "[dependencies]\nserde = '1'\nllm = { features = ['a', 'b'], package = \"llm-runtime\" }",
        "[dependencies]\r\nllm.version = '1'\r\n\"llm\" . package = 'llm-runtime'\r\n",
        "[dependencies]\nllm = {\n  version = '1', # why\n  package = 'llm-runtime',\n}",
        "[ dev-dependencies.llm ]\npackage='llm-runtime'#why",
        "[target.'cfg(target_os = \"linux\")'.dependencies]\nllm = { package = 'llm-runtime' }",
        "[target.\"cfg(target_os = \\\"linux\\\")\".dependencies.llm]\npackage = 'llm-runtime'",
    ] {
        assert_eq!(name_in(manifest).as_deref(), Some("llm"), "{manifest}");
    }
}

#[test]
fn a_name_is_inherited_from_the_workspace() {
    assert_eq!(name_in("[dependencies]\nshared.workspace = true").as_deref(), Some("shared"));
    assert_eq!(name_in("[dependencies]\nshared = '1'"), None);
}

#[test]
fn the_package_keeps_its_name_otherwise() {
    assert_eq!(name_in("[dependencies]\nllm-runtime = '1'"), None);
    for end in (0..DECOYS.len()).filter(|end| DECOYS.is_char_boundary(*end)) {
        assert_eq!(new_name(&toml::entries(&DECOYS[..end]), Vec::new), None);
    }
}
