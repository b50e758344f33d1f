//! Has the model write an object one field at a time, and puts the reply together.
//!
//! A small model that has written `null` twice goes on writing it, and by a late key it has lost what the key means.
//! So each field that stands alone is also written as if it were the first, with its description inside its key.
//! That alone would harm a model that needs the earlier fields to tell them apart, so the likelier value stands.

use crate::engine::Lead;
use crate::{Answer, LocalModel};
use llm_runtime::evidence::Token;
use llm_runtime::model::{ModelError, Output, Reply, Request, Sink, Stop};
use serde_json::{Value, json};

/// Each is a call of its own to the engine.
const MAX_FIELDS: usize = 64;
/// The prompt has the whole of a longer one.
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
    let (Output::Schema { schema, .. }, false) = (&request.output, request.standalone_fields.is_empty())
    else {
        return None;
    };
    let root = Value::from(schema);
    let field = |(name, schema): (&String, &Value)| {
        let description =
            schema["description"].as_str().and_then(|all| all.lines().next()).unwrap_or_default();
        let key = match description[..description.floor_char_boundary(MAX_DESCRIPTION_BYTES)]
            .trim_end_matches('.')
        {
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

pub async fn complete(
    model: &LocalModel,
    request: &Request,
    fields: &[Field],
    sink: Option<Sink<'_>>,
) -> Result<Reply, ModelError> {
    let ask = |field: &Field, lead: Lead| {
        let mut request = request.clone();
        request.output = field.output.clone();
        request.logprobs = true;
        model.ask(request, Some(lead))
    };
    let ask_alone = |field: &Field| {
        Some(ask(field, Lead { text: format!("{{{}:", json!(field.own_key.as_ref()?)), stands_alone: true }))
    };
    // These are decoded together. In order, a field must wait for those before it.
    let alone: Vec<Option<Answer>> = fields.iter().map(ask_alone).collect();
    let mut whole = Whole { reply: Reply::default(), shown: 0, sink };
    for (at, (field, alone)) in fields.iter().zip(alone).enumerate() {
        whole.reply.text += &format!("{}{}:", if at == 0 { "{" } else { ", " }, json!(field.name));
        let start = whole.reply.text.len();
        let mut in_order = ask(field, Lead { text: whole.reply.text.clone(), stands_alone: false });
        let alone = match alone {
            Some(mut alone) => Some(whole.count(alone.wait(|_| {}).await?)).filter(has_value),
            None => None,
        };
        let chosen = match alone {
            Some(alone) => {
                let in_order = whole.count(in_order.wait(|_| {}).await?);
                let is_likelier = has_value(&in_order) && logprob(&in_order) >= logprob(&alone);
                let chosen = if is_likelier { in_order } else { alone };
                whole.write(&chosen.text);
                chosen
            }
            None => {
                let in_order = in_order.wait(|piece| whole.write(piece)).await?;
                whole.count(in_order)
            }
        };
        whole.end_value(start, chosen, request.logprobs);
        if whole.reply.stop != Stop::End {
            return Ok(whole.finish(""));
        }
    }
    Ok(whole.finish("}"))
}

fn has_value(one: &Reply) -> bool {
    one.stop == Stop::End && !matches!(one.text.trim_matches([' ', ',', '}']), "null" | "\"\"")
}

fn logprob(one: &Reply) -> f32 {
    one.tokens.iter().map(|token| token.logprob).sum()
}

struct Whole<'s> {
    reply: Reply,
    sink: Option<Sink<'s>>,
    /// How many bytes of its text the sink has had.
    shown: usize,
}

impl Whole<'_> {
    /// Adds the cost of one field's reply. The prompt is read once for them all, by whichever comes first.
    fn count(&mut self, one: Reply) -> Reply {
        let usage = &mut self.reply.usage;
        let read =
            usage.input_tokens - usage.cached_tokens + one.usage.input_tokens - one.usage.cached_tokens;
        if usage.input_tokens == 0 || one.usage.cached_tokens < usage.cached_tokens {
            usage.cached_tokens = one.usage.cached_tokens;
        }
        usage.input_tokens = usage.cached_tokens + read;
        usage.output_tokens += one.usage.output_tokens;
        one
    }

    /// The last character is held back, since it may be the mark that ends a value.
    fn write(&mut self, piece: &str) {
        self.reply.text += piece;
        self.show(self.reply.text.floor_char_boundary(self.reply.text.len() - 1));
    }

    /// Takes over the rest of one field's reply, whose text is already there from `start` on.
    fn end_value(&mut self, start: usize, one: Reply, keeps_tokens: bool) {
        let Reply { text, tokens, stop, .. } = &mut self.reply;
        // The next mark goes in its place.
        if one.stop == Stop::End && text.ends_with([',', '}']) {
            text.pop();
        }
        let moved =
            |Token { bytes, logprob }| Token { bytes: start + bytes.start..start + bytes.end, logprob };
        tokens.extend(one.tokens.into_iter().filter(|_| keeps_tokens).map(moved));
        *stop = one.stop;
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
