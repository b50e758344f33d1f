//! A test program of its own, so that no other test's memory is counted.

use llm_runtime::{Dialect, DynamicType};
use serde_json::json;
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<std::alloc::System> = &INSTRUMENTED_SYSTEM;

fn live_bytes() -> usize {
    let stats = ALLOCATOR.stats();
    stats.bytes_allocated - stats.bytes_deallocated
}

fn use_a_recursive_type(round: usize) -> DynamicType {
    let schema = json!({"title": format!("Tree{round}"), "properties": {
        "name": {"type": "string"},
        "code": {"pattern": format!("^{round}")},
        "size": {"multipleOf": 2},
        "children": {"items": {"$ref": "#"}},
    }});
    let tree = DynamicType::from_json_schema(&schema).unwrap().with_choices("name", ["oak"]).unwrap();
    let deep = (0..20).fold(json!({"size": 2}), |child, _| json!({"name": "oak", "children": [child]}));
    assert_eq!(tree.parse_repair(&deep.to_string()).unwrap().value, deep);
    tree.schema_for(Dialect::Lite).unwrap();
    tree
}

#[test]
fn types_that_are_dropped_leave_nothing_behind() {
    use_a_recursive_type(0);
    let before = live_bytes();
    let kept: Vec<_> = (1..50).map(use_a_recursive_type).collect();
    assert!(live_bytes() > before + 50 * 1024);
    drop(kept);
    // The test harness may allocate a little on its own thread.
    assert!(live_bytes() < before + 49 * 16, "{before} bytes became {}", live_bytes());
}
