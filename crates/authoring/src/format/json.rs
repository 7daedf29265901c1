use jsonc_parser::{
    CollectOptions, ParseOptions, Scanner, ScannerOptions, ast::Value, common::Ranged,
    parse_to_ast, tokens::Token,
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::ser::PrettyFormatter;

use super::{MAX_DEPTH, too_deep};
use crate::outline::{Item, Node, Shape, line_at};

pub(super) fn parse<T: DeserializeOwned>(
    text: &str,
    on_unknown: impl FnMut(serde_ignored::Path),
) -> Result<T, String> {
    let strict = strict(text)?;
    let mut json = serde_json::Deserializer::from_slice(&strict);
    serde_ignored::deserialize(&mut json, on_unknown)
        .and_then(|value| json.end().map(|()| value))
        .map_err(|cause| cause.to_string())
}

/// Turns comments and trailing commas into spaces, so that errors keep their line and column, and
/// enforces [`MAX_DEPTH`]. Whatever else is malformed is left for `serde_json` to name.
pub(crate) fn strict(text: &str) -> Result<Vec<u8>, String> {
    let mut bytes = text.as_bytes().to_vec();
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    let (mut depth, mut comma) = (0_usize, None);
    while let Ok(Some(token)) = scanner.scan() {
        let start = scanner.token_start();
        match token {
            Token::CommentLine(_) | Token::CommentBlock(_) => {
                let comment = bytes[start..scanner.token_end()].iter_mut();
                (comment.filter(|byte| **byte != b'\n')).for_each(|byte| *byte = b' ');
                continue;
            }
            Token::OpenBrace | Token::OpenBracket => depth += 1,
            Token::CloseBrace | Token::CloseBracket => {
                depth = depth.saturating_sub(1);
                if let Some(comma) = comma {
                    bytes[comma] = b' ';
                }
            }
            _ => {}
        }
        if depth > MAX_DEPTH {
            return Err(too_deep(line_at(text, start)));
        }
        comma = (token == Token::Comma).then_some(start);
    }
    Ok(bytes)
}

pub(super) fn outline(text: &str) -> Result<Option<Node>, String> {
    // The parser recurses, so the depth is checked first.
    strict(text)?;
    let parsed = parse_to_ast(text, &CollectOptions::default(), &ParseOptions::default());
    Ok(parsed.ok().and_then(|it| it.value).as_ref().map(node))
}

fn node(value: &Value) -> Node {
    let span = value.start()..value.end();
    let (shape, items) = match value {
        Value::Object(object) => {
            let fields = object.properties.iter().map(|field| Item {
                span: field.start()..field.value.end(),
                key: Some((field.name.as_str().into(), field.name.end())),
                value: node(&field.value),
            });
            (Shape::Fields, fields.collect())
        }
        Value::Array(array) => {
            let elements = array.elements.iter().map(|element| Item {
                span: element.start()..element.end(),
                key: None,
                value: node(element),
            });
            (Shape::List, elements.collect())
        }
        _ => return Node::leaf(span),
    };
    Node::container(shape, span, value.start(), items)
}

pub(super) fn print(value: &impl Serialize, indent: &str) -> Result<String, String> {
    let formatter = PrettyFormatter::with_indent(indent.as_bytes());
    let mut json = serde_json::Serializer::with_formatter(Vec::new(), formatter);
    value.serialize(&mut json).map_err(|it| it.to_string())?;
    String::from_utf8(json.into_inner()).map_err(|it| it.to_string())
}
