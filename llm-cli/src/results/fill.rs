//! From what the library made of an input to its record.

use super::record::{Evidence, Failure, Record, Tokens, Trace, Withheld};
use llm_runtime::evidence::{self, Span};
use llm_runtime::{Cause, Error, Extraction};
use serde_json::Value;

impl Record {
    pub fn fill(&mut self, result: &Result<Extraction<Value>, Error>) {
        let usage = result.as_ref().map_or_else(|error| error.usage, |done| done.usage);
        self.tokens = Some(Tokens { input: usage.input_tokens, output: usage.output_tokens });
        match result {
            Ok(done) => {
                self.value = Some(done.value.clone());
                self.support(&done.evidence, &done.withheld);
            }
            Err(error) => {
                let replies = error.attempts.iter().map(|attempt| attempt.reply.clone());
                let mut failure = Failure::new(error.cause.kind(), error);
                failure.replies = replies.filter(|reply| !reply.is_empty()).collect();
                if let Cause::NotStated(lack) = &error.cause {
                    failure.message = not_stated(lack);
                    failure.rest = Some(lack.rest.clone());
                    self.support(&lack.evidence, &lack.withheld);
                }
                if let Some(rest) = &error.rest {
                    failure.rest = Some(rest.value.clone());
                    failure.unread = rest.unread.clone();
                    self.support(&rest.evidence, &rest.withheld);
                }
                self.error = Some(failure);
            }
        }
    }

    fn support(&mut self, evidence: &[evidence::Evidence], withheld: &[evidence::Withheld]) {
        let text = self.text.as_deref().unwrap_or_default();
        let trace = |span: &Option<Span>, confidence| {
            let page = span.as_ref().and_then(|span| span.page);
            let span = span.as_ref().map(|span| span.bytes.clone());
            let quote = span.clone().and_then(|span| text.get(span)).map(String::from);
            Trace { quote, span, page, confidence }
        };
        let evidence = evidence.iter().map(|one| Evidence {
            path: one.path.to_string(),
            support: serde_json::json!(one.support).as_str().unwrap_or_default().into(),
            tagged: one.tagged,
            trace: trace(&one.span, one.confidence),
        });
        let withheld = withheld.iter().map(|one| Withheld {
            path: one.path.to_string(),
            value: one.value.clone(),
            reason: one.reason.as_str().into(),
            trace: trace(&one.span, one.confidence),
        });
        self.evidence = evidence.collect();
        self.withheld = withheld.collect();
    }
}

/// The library's own advice is about Rust types.
fn not_stated(lack: &evidence::NotStated) -> String {
    let advice = "leave what may be absent out of `required`, or mark a judgement `\"x-inferred\": true`";
    lack.explain(|path| path.pattern(), advice)
}
