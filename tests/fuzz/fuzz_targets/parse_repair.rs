//! The first byte picks the type and the dialect, and the rest is the reply.

#![no_main]

use llm_runtime::{Dialect, LlmOutput, ParseOptions};

fn add<T: LlmOutput>(parsers: &mut Vec<fn(&str, &ParseOptions<'_>)>) {
    parsers.push(|reply, options| {
        drop(T::parse_repair_with(reply, options).map(|parsed| parsed.repairs.iter().count()))
    });
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&choice, reply)) = data.split_first() else { return };
    let (reply, mut parsers) = (String::from_utf8_lossy(reply), Vec::new());
    derive_tests::for_each_type!(add(&mut parsers));
    let dialect =
        [Dialect::Standard, Dialect::Standard, Dialect::LocalLite, Dialect::OpenAi][usize::from(choice >> 6)];
    let (options, index) = (ParseOptions { dialect, ..ParseOptions::default() }, usize::from(choice & 63));
    match repair_tests::TYPES.get(index) {
        Some(ty) => {
            drop(repair_tests::parse(ty, &reply, &options).map(|parsed| parsed.repairs.iter().count()))
        }
        None => parsers[(index - repair_tests::TYPES.len()) % parsers.len()](&reply, &options),
    }
});
