//! Has the model write an object one field at a time, and puts the reply together.
//!
//! A small model that has written `null` twice goes on writing it, and by a late key it has lost what the key means.
//! So each field that stands alone is written as if it were the first, with its description inside its key.

use crate::engine::ReplyPrefix;
use crate::{LocalModel, PendingReply};
use llm_runtime::evidence::Token;
use llm_runtime::model::{ModelError, Output, Reply, Request, Sink, Stop};
use serde_json::{Value, json};

/// Each field is a call of its own to the engine.
const MAX_FIELDS: usize = 64;
/// A longer description is cut short in the key. The prompt still has all of it.
const MAX_DESCRIPTION_BYTES: usize = 160;

pub struct Field {
    name: String,
    /// What its value must be.
    output: Output,
    /// Its key as the model is shown it, if it stands alone.
    own_key: Option<String>,
}

/// The fields of the answer, if it is worth writing them one at a time.
pub fn of(request: &Request) -> Option<Vec<Field>> {
    let Output::Schema { schema, .. } = &request.output else { return None };
    if request.standalone_fields.is_empty() || request.adapter.is_some() {
        return None;
    }
    let root = Value::from(schema);
    let field = |(name, schema): (&String, &Value)| {
        let description = first_clause(schema["description"].as_str().unwrap_or_default());
        let shortened = &description[..description.floor_char_boundary(MAX_DESCRIPTION_BYTES)];
        let key = match shortened.trim_end_matches('.') {
            "" => name.clone(),
            description => format!("{name} ({description})"),
        };
        let mut schema = schema.as_object()?.clone();
        schema.extend(root.get("$defs").map(|definitions| ("$defs".into(), definitions.clone())));
        let schema = serde_json::from_value(schema.into()).ok()?;
        let output = Output::Schema { name: String::new(), schema, strict: false };
        Some(Field {
            name: name.clone(),
            output,
            own_key: request.standalone_fields.contains(name).then_some(key),
        })
    };
    let properties = root["properties"].as_object().filter(|all| (2..=MAX_FIELDS).contains(&all.len()))?;
    properties.iter().map(field).collect()
}

/// What follows is mostly examples, or what the value is not. Right before the value, a small model takes that for it.
fn first_clause(description: &str) -> &str {
    let ends = ["\n", ", ", ". ", "; ", "，", "。", "；"].iter().filter_map(|mark| description.find(mark));
    &description[..ends.min().unwrap_or(description.len())]
}

pub async fn complete(
    model: &LocalModel,
    request: &Request,
    fields: &[Field],
    sink: Option<Sink<'_>>,
) -> Result<Reply, ModelError> {
    let ask = |field: &Field, reply_prefix: ReplyPrefix| {
        let mut request = request.clone();
        request.output = field.output.clone();
        model.ask(request, Some(reply_prefix), None)
    };
    let ask_alone = |field: &Field| {
        let text = format!("{{{}:", json!(field.own_key.as_ref()?));
        Some(ask(field, ReplyPrefix { text, plain: Some(format!("{{{}:", json!(field.name))) }))
    };
    // These are decoded together. In order, a field must wait for those before it.
    let alone: Vec<Option<PendingReply>> = fields.iter().map(ask_alone).collect();
    let mut object = ObjectWriter { reply: Reply::default(), shown: 0, sink };
    for (at, (field, alone)) in fields.iter().zip(alone).enumerate() {
        object.reply.text += &format!("{}{}:", if at == 0 { "{" } else { ", " }, json!(field.name));
        let start = object.reply.text.len();
        let in_order = || ask(field, ReplyPrefix { text: object.reply.text.clone(), plain: None });
        let part = alone.unwrap_or_else(in_order).wait(|piece| object.write(piece)).await?;
        object.add_usage(&part);
        object.end_value(start, part);
        if object.reply.stop != Stop::End {
            return Ok(object.finish(""));
        }
    }
    Ok(object.finish("}"))
}

/// The reply for the whole object, as it is put together.
struct ObjectWriter<'s> {
    reply: Reply,
    sink: Option<Sink<'s>>,
    /// How many bytes of its text the sink has had.
    shown: usize,
}

impl ObjectWriter<'_> {
    /// Adds the cost of one field's reply. The prompt is read once for them all, by whichever comes first.
    fn add_usage(&mut self, part: &Reply) {
        let usage = &mut self.reply.usage;
        let uncached =
            usage.input_tokens - usage.cached_tokens + part.usage.input_tokens - part.usage.cached_tokens;
        if usage.input_tokens == 0 || part.usage.cached_tokens < usage.cached_tokens {
            usage.cached_tokens = part.usage.cached_tokens;
        }
        usage.input_tokens = usage.cached_tokens + uncached;
        usage.output_tokens += part.usage.output_tokens;
    }

    /// The last character is held back, since it may be the mark that ends a value.
    fn write(&mut self, piece: &str) {
        self.reply.text += piece;
        self.show(self.reply.text.floor_char_boundary(self.reply.text.len() - 1));
    }

    /// Takes over the rest of one field's reply, whose text is already there from `start` on.
    fn end_value(&mut self, start: usize, part: Reply) {
        let Reply { text, tokens, stop, .. } = &mut self.reply;
        // The next mark goes in its place.
        if part.stop == Stop::End && text.ends_with([',', '}']) {
            text.pop();
        }
        let moved =
            |Token { bytes, logprob }| Token { bytes: start + bytes.start..start + bytes.end, logprob };
        tokens.extend(part.tokens.into_iter().map(moved));
        *stop = part.stop;
    }

    fn finish(mut self, end: &str) -> Reply {
        self.reply.text += end;
        self.show(self.reply.text.len());
        self.reply
    }

    fn show(&mut self, end: usize) {
        self.sink.iter_mut().for_each(|sink| sink(&self.reply.text[self.shown..end]));
        self.shown = end;
    }
}
