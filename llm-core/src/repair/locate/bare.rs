//! Answers without brackets: a lone scalar, or `key: value` lines.

use super::candidate::{Candidate, Outcome, Standing};
use super::keywords::Keywords;
use super::{Search, prose};
use crate::notation::is_blank;
use crate::repair::elision::{self, Phrase, phrase};
use crate::repair::syntax::{Context, Halt, Hint, Parser, classify, line_key, starts_quoted};
use crate::repair::{ParseErrorKind, names, trail::Trail};
use crate::shape::Kind;
use crate::tape::{Node, Tag, Value};
use std::ops::Range;

const MAX_BARE_SCALAR: usize = 256;
static INTRODUCES: Phrase = phrase!(
    r"\A\W*(the )?(final )?(answer|result|output|label|category|classification|value|答案|结果|分类|类别)( is|是|为)?[\s*]*[:：]?[\s*]*\z"
);

fn answer(span: Range<usize>, outcome: Outcome) -> Option<Candidate> {
    Some(Candidate {
        span,
        outcome,
        standing: Standing::Answer,
        is_record: false,
        keywords: Keywords::POSSIBLE,
    })
}

/// The text before the closing tag, or the model's stop token, that ends it.
fn before_end_mark(text: &str) -> Option<&str> {
    static END_MARK: Phrase = phrase!(
        r"\A(<[/|｜].*>|<.*[|｜]>|[<\[](/s|eo[dmst]|pad|end|stop|end[ _]?of[ _a-z]+|[a-z_]+_end|end_[a-z_]+)[>\]])\z"
    );
    let tail = &text[text.ceil_char_boundary(text.len().saturating_sub(40))..];
    let mark = &tail[tail.strip_suffix(['>', ']'])?.rfind(['<', '['])?..];
    END_MARK.is_in(mark).then(|| &text[..text.len() - mark.len()])
}

impl Search<'_, '_> {
    /// The reply after the reasoning, without a fence, tags or blanks around it.
    fn body(&self) -> Range<usize> {
        let mut body = &self.reply[self.start..];
        let mut end = self.reply.len();
        for _ in 0..4 {
            body = body.trim_start_matches(is_blank);
            let tag = body.starts_with('<').then(|| body.find('>').filter(|len| *len < 32)).flatten();
            body =
                &body[if body.starts_with("```") { body.find('\n') } else { tag }.map_or(0, |len| len + 1)..];
            body = body.strip_prefix("assistant\n").filter(|_| tag.is_some()).unwrap_or(body);
            let trimmed = body.trim_end_matches(is_blank);
            // Padding repeats its token.
            let unmarked = std::iter::successors(Some(trimmed), |text| before_end_mark(text)).last();
            let kept = trimmed.strip_suffix("```").or(unmarked).unwrap_or(trimmed);
            end -= body.len() - kept.len();
            body = kept;
        }
        end - body.len()..end
    }

    /// A reply that is one string. It is looked for first, since the string may hold brackets.
    pub(super) fn whole_string(&mut self, head: &str) -> Option<Candidate> {
        let is_plain = head.starts_with(|char: char| "{[".contains(char) || char.is_ascii_alphabetic());
        let body = (!is_plain && !head.starts_with("```json\n{")).then(|| self.body())?;
        let text = &self.reply[body.clone()];
        (starts_quoted(text) && !text.starts_with('`')).then(|| self.string(body))?
    }

    fn string(&mut self, span: Range<usize>) -> Option<Candidate> {
        let takes_text = matches!(self.shape.core().kind, Kind::String | Kind::Any | Kind::Enum(_));
        let span = span.start..span.start + self.reply[span].trim_end_matches(['.', '。']).len();
        let mut parser = Parser::new(self.text, span.clone(), Vec::new(), self.options);
        match (parser.value(Hint::guess(self.shape), Context::Root), parser.rest()) {
            (Ok(_), "") => {
                let Parser { nodes, trail, .. } = parser;
                let holds_json = self.text.of(Value::first(&nodes).node).contains(['{', '[']);
                let outcome = self.conform(nodes, trail, true);
                answer(span, outcome).filter(|found| found.outcome.is_ok() || takes_text || !holds_json)
            }
            (Err(halt @ Halt::Cut), _) | (Err(halt @ Halt::Ambiguous(_)), "") if takes_text => {
                answer(span, Err(parser.error(halt)))
            }
            _ => None,
        }
    }

    /// What is left when the reply has no answer in brackets.
    pub(super) fn without_brackets(&mut self) -> Option<Candidate> {
        self.scalar(self.body()).or_else(|| self.lines(self.body(), 1))
    }

    /// `key: value` lines that have the next bracket in one of their values.
    pub(super) fn lines_around_bracket(&mut self) -> Option<Candidate> {
        // It takes two keys. The full-width colon starts with 0xef.
        memchr::memchr3_iter(b':', b'=', 0xef, &self.reply.as_bytes()[self.start..self.pos]).nth(1)?;
        self.lines(self.body(), 2).filter(|lines| lines.span.contains(&self.pos))
    }

    fn scalar(&mut self, body: Range<usize>) -> Option<Candidate> {
        let text = &self.reply[body.clone()];
        let leads = (1..text.len().min(41)).rev().filter_map(|len| text.get(..len));
        let lead = leads
            .filter(|lead| lead.ends_with([' ', '\n', ':', '：', '*', '是', '为']))
            .find(|lead| INTRODUCES.is_in(lead));
        let token = text[lead.map_or(0, str::len)..].trim_start_matches(['*', '`']);
        let start = body.end - token.len();
        let token = token.trim_end_matches(['*', '`']);
        let span = start..start + token.len();
        let tag = classify(token);
        let is_wanted = match self.shape.core().kind {
            _ if starts_quoted(token) => return self.string(span),
            Kind::Any => tag != Tag::Word,
            Kind::Enum(_) | Kind::Null | Kind::Bool => true,
            _ => tag == Tag::Null || Hint::guess(self.shape).is_number(),
        };
        if !is_wanted || token.is_empty() || token.len() > MAX_BARE_SCALAR || token.contains('\n') {
            return None;
        }
        let outcome = self.conform(vec![Node::new(tag, start, token.len())], Trail::default(), true);
        answer(span, outcome).filter(|found| found.outcome.is_ok() || !token.contains([' ', '{', '[', '，']))
    }

    fn lines(&mut self, body: Range<usize>, least_keys: usize) -> Option<Candidate> {
        let reply = self.reply;
        let shape = self.shape;
        let hint = Hint::guess(self.shape);
        let is_known = |key: &str| names::under_key(names::record_of(shape), key).is_some();
        let starts_block = |line: &str| match line_key(line) {
            _ if hint.is_list() => line.starts_with("- ") || line.starts_with("* "),
            Some((key, _)) if is_known(key) || line.starts_with('"') => true,
            found => found.is_some_and(|(key, value)| !value.trim().is_empty() && !key.contains(' ')),
        };
        let lines =
            reply[body.clone()].split_inclusive('\n').take_while(|line| !starts_block(line.trim_start()));
        let (intro, block) = reply[body.clone()].split_at(lines.map(str::len).sum());
        let intro = intro.trim_end();
        let start = body.end - block.trim_start().len();
        let is_fenced = intro.rsplit('\n').next().is_some_and(|line| line.starts_with("```"));
        // Bullets after a sentence are as likely to be its reasons as its answer.
        let may_follow_prose = intro.ends_with([':', '：']) && !hint.item().is_text();
        if start == body.end || !(intro.is_empty() || is_fenced || may_follow_prose || intro == "---") {
            return None;
        }
        let mut parser = Parser::new(self.text, start..body.end, Vec::new(), self.options);
        let failure = parser.lines(hint).err().map(|halt| parser.error(halt));
        let span = start..parser.pos;
        let rest = parser.rest();
        let Parser { mut nodes, trail, .. } = parser;

        // "Note: I found nothing" is prose, though `note` be a field.
        let keys = nodes.iter().filter(|node| node.tag == Tag::Key).map(|key| self.text.of(*key));
        let known: Vec<&str> = keys.filter(|key| is_known(key)).take(2).collect();
        let is_quoted = reply[start..].starts_with('"');
        let is_sure = |key: &&str| is_quoted || names::exact_field(shape, key).is_some();
        if known.len() < 2 && (least_keys > 1 || !(hint.is_list() || known.iter().any(is_sure))) {
            return None;
        }
        // Unquoted text may go on in the lines after it.
        let ends_in_text = nodes.last().is_some_and(|last| last.tag == Tag::Word);
        let is_over = matches!(rest.trim(), "" | "}")
            || rest.trim_start().starts_with("```")
            || (!ends_in_text && rest.starts_with("\n\n") && !self.mentions_key(rest));
        let goes_on = || (!is_over || elision::AFTER_ANSWER.is_in(rest)).then(|| prose::outside(rest));
        if let Some(error) = failure.or_else(goes_on) {
            return answer(span, Err(error)).filter(|_| !hint.is_list());
        }
        // JSON that lacks its opening brace is whole only with its closing one.
        nodes.first_mut()?.open = is_quoted && !reply[body].ends_with('}');
        let outcome = self.conform(nodes, trail, true);
        let is_invalid = matches!(&outcome, Err(error) if error.kind == ParseErrorKind::Invalid);
        answer(span, outcome).filter(|_| !(is_invalid && hint.is_list() && hint.item().is_container()))
    }
}
