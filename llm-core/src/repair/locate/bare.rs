//! Answers without brackets: a lone scalar, or `key: value` lines.

use super::candidate::{Candidate, Reader, Standing};
use crate::repair::elision::{Phrase, phrase};
use crate::repair::names::{self, is_blank};
use crate::repair::syntax::{Context, Hint, Parser, Stop, classify, line_key, starts_quoted};
use crate::repair::trail::Trail;
use crate::repair::{ParseErrorKind, elision};
use crate::shape::Kind;
use crate::tape::{Node, Tag, Value};
use std::ops::Range;

const MAX_BARE_SCALAR: usize = 256;
static INTRODUCES: Phrase = phrase!(
    r"\A\W*(the )?(final )?(answer|result|output|label|category|classification|value|答案|结果|分类|类别)( is|是|为)?[\s*]*[:：]?[\s*]*\z"
);

impl<'r> Reader<'r, '_> {
    /// The reply from `start` on, without a fence, tags or blanks around it.
    fn body(&self, start: usize) -> Range<usize> {
        let reply = self.text.reply;
        let (mut body, mut end) = (&reply[start..], reply.len());
        for _ in 0..4 {
            body = body.trim_start_matches(is_blank);
            let head = if body.starts_with("```") {
                body.find('\n')
            } else {
                body.find('>').filter(|len| body.starts_with('<') && *len < 32)
            };
            body = &body[head.map_or(0, |len| len + 1)..];
            let trimmed = body.trim_end_matches(is_blank);
            let tag = trimmed.rfind('<').filter(|at| {
                trimmed.ends_with('>') && trimmed.len() - at < 32 && trimmed[at + 1..].starts_with(['/', '|'])
            });
            let kept = trimmed.strip_suffix("```").unwrap_or(&trimmed[..tag.unwrap_or(trimmed.len())]);
            (end, body) = (end - (body.len() - kept.len()), kept);
        }
        end - body.len()..end
    }

    fn candidate(&mut self, span: Range<usize>, nodes: Vec<Node>, trail: Trail<'r>) -> Candidate {
        Candidate {
            span,
            outcome: self.conform(nodes, trail, true),
            standing: Standing::Answer,
            is_record: false,
        }
    }

    /// A reply that is one string. It is looked for first, since the string may hold brackets.
    pub fn whole_string(&mut self, start: usize) -> Option<Candidate> {
        let body = self.body(start);
        Some(body)
            .filter(|body| {
                starts_quoted(&self.text.reply[body.clone()])
                    && !self.text.reply[body.start..].starts_with('`')
            })
            .and_then(|body| self.string(body))
    }

    fn string(&mut self, span: Range<usize>) -> Option<Candidate> {
        let takes_text = matches!(self.shape.core().kind, Kind::String | Kind::Any | Kind::Enum(_));
        let span = span.start..span.start + self.text.reply[span].trim_end_matches(['.', '。']).len();
        let mut parser = Parser::new(self.text, span.clone(), Vec::new(), self.options);
        match parser.value(Hint::guess(self.shape), Context::Root) {
            Ok(_) if parser.rest().is_empty() => {
                let Parser { nodes, trail, .. } = parser;
                let holds_json = self.text.of(Value::first(&nodes).node).contains(['{', '[']);
                Some(self.candidate(span, nodes, trail))
                    .filter(|found| found.outcome.is_ok() || takes_text || !holds_json)
            }
            Err(stop @ (Stop::Cut | Stop::Ambiguous(_)))
                if takes_text && (stop == Stop::Cut || parser.rest().is_empty()) =>
            {
                Some(Candidate {
                    span,
                    outcome: Err(parser.error(stop)),
                    standing: Standing::Answer,
                    is_record: false,
                })
            }
            _ => None,
        }
    }

    /// What is left when the reply has no answer in brackets.
    pub fn without_brackets(&mut self, start: usize) -> Option<Candidate> {
        let body = self.body(start);
        self.scalar(body.clone()).or_else(|| self.lines(body))
    }

    fn scalar(&mut self, body: Range<usize>) -> Option<Candidate> {
        let text = &self.text.reply[body.clone()];
        let head = &text[..text.floor_char_boundary(40)];
        let lead = (1..=head.len()).rev().find(|len| {
            head.get(..*len).is_some_and(|lead| {
                INTRODUCES.is_in(lead)
                    && *len < text.len()
                    && lead.ends_with([' ', '\n', ':', '：', '*', '是', '为'])
            })
        });
        let token = text[lead.unwrap_or(0)..].trim_start_matches(['*', '`']);
        let start = body.end - token.len();
        let token = token.trim_end_matches(['*', '`']);
        if starts_quoted(token) {
            return self.string(start..start + token.len());
        }
        let tag = classify(token);
        let is_wanted = match self.shape.core().kind {
            _ if tag == Tag::Null => true,
            Kind::Any => tag != Tag::Word,
            Kind::Enum(_)
            | Kind::Null
            | Kind::Bool
            | Kind::Integer { .. }
            | Kind::Float { .. }
            | Kind::Decimal => true,
            _ => false,
        };
        if !is_wanted || token.is_empty() || token.len() > MAX_BARE_SCALAR || token.contains('\n') {
            return None;
        }
        let found = self.candidate(
            start..start + token.len(),
            vec![Node::new(tag, start, token.len())],
            Trail::default(),
        );
        Some(found).filter(|found| found.outcome.is_ok() || !token.contains([' ', '{', '[', '，']))
    }

    fn lines(&mut self, body: Range<usize>) -> Option<Candidate> {
        let (reply, shape, hint) = (self.text.reply, self.shape, Hint::guess(self.shape));
        let is_known = |key: &str| names::under_key(shape, key).is_some();
        let starts_block = |line: &str| match line_key(line) {
            _ if hint.is_list() => line.starts_with("- ") || line.starts_with("* "),
            Some((key, value)) => {
                is_known(key) || line.starts_with('"') || (!value.trim().is_empty() && !key.contains(' '))
            }
            None => false,
        };
        let mut start = body.start;
        for line in
            reply[body.clone()].split_inclusive('\n').take_while(|line| !starts_block(line.trim_start()))
        {
            start += line.len();
        }
        start = body.end - reply[start..body.end].trim_start().len();
        let intro = reply[body.start..start].trim_end();
        let is_fenced = intro.rsplit('\n').next().is_some_and(|line| line.starts_with("```"));
        // Bullets after a sentence are as likely to be its reasons as its answer.
        let may_follow_prose = intro.ends_with([':', '：']) && !hint.item().is_text();
        if start == body.end || !(intro.is_empty() || is_fenced || may_follow_prose || intro == "---") {
            return None;
        }
        let mut parser = Parser::new(self.text, start..body.end, Vec::new(), self.options);
        let failure = parser.lines(hint).err().map(|stop| parser.error(stop));
        let (span, rest) = (start..parser.pos, parser.rest());
        let Parser { mut nodes, trail, .. } = parser;

        // "Note: I found nothing" is prose, though `note` be a field.
        let known: Vec<&str> = nodes
            .iter()
            .filter(|node| node.tag == Tag::Key)
            .map(|key| self.text.of(*key))
            .filter(|key| is_known(key))
            .take(2)
            .collect();
        let is_exact = |key: &str| matches!(&shape.core().kind, Kind::Struct(s) if s.fields.iter().any(|field| field.name == key));
        let is_quoted = reply[start..].starts_with('"');
        if !(hint.is_list()
            || known.len() > 1
            || known.iter().any(|key| is_exact(key))
            || (is_quoted && !known.is_empty()))
        {
            return None;
        }
        // Unquoted text may go on in the lines after it.
        let ends_in_text = nodes.last().is_some_and(|last| last.tag == Tag::Word);
        let is_over = matches!(rest.trim(), "" | "}")
            || rest.trim_start().starts_with("```")
            || (!ends_in_text && rest.starts_with("\n\n") && !super::prose::mentions_key(shape, rest));
        if let Some(error) = failure
            .or_else(|| (!is_over || elision::AFTER_ANSWER.is_in(rest)).then(|| super::prose::outside(rest)))
        {
            return Some(Candidate {
                span,
                outcome: Err(error),
                standing: Standing::Answer,
                is_record: false,
            })
            .filter(|_| !hint.is_list());
        }
        // JSON that lacks its opening brace is whole only with its closing one.
        nodes.first_mut()?.open = is_quoted && !reply[body].ends_with('}');
        let found = self.candidate(span, nodes, trail);
        Some(found).filter(|found| !hint.is_list() || !matches!(&found.outcome, Err(error) if error.kind == ParseErrorKind::Invalid && hint.item().is_container()))
    }
}
