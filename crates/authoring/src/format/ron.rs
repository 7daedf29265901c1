use std::{ops::Range, sync::LazyLock};

use regex_lite::{Captures, Regex};
use ron::{Options, error::SpannedError, extensions::Extensions, ser::PrettyConfig};
use ron2::ast::{Expr, StructBody, StructField};
use serde::{
    Serialize,
    de::{DeserializeOwned, IgnoredAny},
};

use super::{MAX_DEPTH, too_deep};
use crate::outline::{Item, Node, Shape};

/// Writers should not have to type `Some(...)`.
fn options() -> Options {
    Options::default().with_default_extension(Extensions::IMPLICIT_SOME)
}

pub(super) fn parse<T: DeserializeOwned>(
    text: &str,
    on_unknown: impl FnMut(serde_ignored::Path),
) -> Result<T, String> {
    let placed = |SpannedError { code, span }| match code {
        ron::Error::ExceededRecursionLimit => too_deep(span.start.line),
        _ => {
            let (line, column) = (span.start.line, span.start.col);
            let row = text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
            let hint = match row.contains('\u{a0}') {
                true => "; that line has no-break spaces, which RON allows only inside quotes",
                false => "",
            };
            format!("{code} at line {line} column {column}{hint}")
        }
    };
    let mut ron = ron::Deserializer::from_str_with_options(text, &options()).map_err(placed)?;
    serde_ignored::deserialize(&mut ron, on_unknown)
        .and_then(|value| ron.end().map(|()| value))
        .map_err(|cause| placed(ron.span_error(cause)))
}

pub(super) fn outline(text: &str) -> Result<Option<Node>, String> {
    // ron2 would recurse until the stack ran out, so ron goes first. It counts some levels twice.
    let shallow = options().with_recursion_limit(2 * MAX_DEPTH + 2);
    match shallow.from_str::<IgnoredAny>(text) {
        Ok(_) => {
            let document = ron2::ast::parse_document(text).ok();
            Ok(document.and_then(|document| Some(node(&document.value?))))
        }
        Err(SpannedError {
            code: ron::Error::ExceededRecursionLimit,
            span,
        }) => Err(too_deep(span.start.line)),
        Err(_) => Ok(None),
    }
}

fn node(expr: &Expr) -> Node {
    let span = range(expr);
    let container = |shape, open, items| Node::container(shape, span.clone(), open, items);
    let fields = |open, fields: &[StructField]| {
        container(Shape::Fields, open, fields.iter().map(field).collect())
    };
    let list = |open, elements: Vec<&Expr>| {
        container(
            Shape::List,
            open,
            elements.into_iter().map(element).collect(),
        )
    };
    match expr {
        Expr::Option(option) => match &option.value {
            Some(some) => node(&some.expr),
            None => Node::leaf(span),
        },
        Expr::Unit(_) => fields(span.start, &[]),
        Expr::AnonStruct(it) => fields(span.start, &it.fields),
        Expr::Seq(it) => list(span.start, it.items.iter().map(|it| &it.expr).collect()),
        Expr::Tuple(it) => list(span.start, it.elements.iter().map(|it| &it.expr).collect()),
        Expr::Struct(named) => match &named.body {
            Some(StructBody::Fields(it)) => fields(it.open_brace.start_offset, &it.fields),
            Some(StructBody::Tuple(it)) if it.elements.is_empty() => {
                fields(it.open_paren.start_offset, &[])
            }
            Some(StructBody::Tuple(it)) => list(
                it.open_paren.start_offset,
                it.elements.iter().map(|it| &it.expr).collect(),
            ),
            None => Node::leaf(span),
        },
        Expr::Map(map) => {
            let entries = map.entries.iter().map(|it| entry(&it.key, &it.value));
            container(Shape::Fields, span.start, entries.collect())
        }
        _ => Node::leaf(span),
    }
}

fn range(expr: &Expr) -> Range<usize> {
    expr.span().start_offset..expr.span().end_offset
}

fn element(expr: &Expr) -> Item {
    Item {
        span: range(expr),
        key: None,
        value: node(expr),
    }
}

fn field(StructField { name, value, .. }: &StructField) -> Item {
    Item {
        span: name.span.start_offset..range(value).end,
        key: Some((name.name.to_string(), name.span.end_offset)),
        value: node(value),
    }
}

fn entry(key: &Expr, value: &Expr) -> Item {
    let name = match key {
        Expr::String(text) => text.value.clone(),
        Expr::Struct(variant) => variant.name.name.to_string(),
        Expr::Number(number) => number.raw.to_string(),
        _ => String::new(),
    };
    Item {
        span: range(key).start..range(value).end,
        key: Some((name, range(key).end)),
        value: node(value),
    }
}

pub(super) fn print(value: &impl Serialize, indent: &str) -> Result<String, String> {
    let config = (PrettyConfig::new().new_line("\n")).indentor(indent.to_owned());
    let text = options().to_string_pretty(value, config);
    Ok(readable(&text.map_err(|cause| cause.to_string())?))
}

/// `ron` escapes apostrophes and combining marks, which would make Hindi or Thai unreadable.
fn readable(text: &str) -> String {
    static ESCAPE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\\u\{(\w+)\}|\\.").expect("the pattern is valid"));
    let unescape = |escape: &Captures| {
        let code = (escape.get(1)).and_then(|hex| u32::from_str_radix(hex.as_str(), 16).ok());
        match code.and_then(char::from_u32) {
            Some(letter) if !letter.is_control() => letter.to_string(),
            _ if &escape[0] == r"\'" => "'".into(),
            _ => escape[0].into(),
        }
    };
    ESCAPE.replace_all(text, unescape).into()
}
