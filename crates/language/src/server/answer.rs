//! Reading what a server's model wrote.

use serde_json::{Deserializer, Map, Value};

/// The JSON object in `content`, past any reasoning or code fence. One that is still being written,
/// or was cut off by the token cap, is closed.
pub(super) fn object(content: &str) -> Option<Map<String, Value>> {
    let content = match content.rsplit_once("</think>") {
        Some((_, after)) => after,
        None if content.contains("<think>") => return None,
        None => content,
    };
    let json = &content[content.find('{')?..];
    let first_value = |closing| {
        Deserializer::from_str(&format!("{json}{closing}"))
            .into_iter()
            .next()?
            .ok()
    };
    ["}", "\"}"].into_iter().find_map(first_value)
}

pub(super) fn text(value: Option<&Value>) -> String {
    value.and_then(Value::as_str).unwrap_or_default().into()
}

/// A score out of 10, as a fraction. One that is unreadable or out of range is 0, so it cannot win.
pub(super) fn score(value: Option<&Value>) -> f32 {
    let written = || {
        let text = value?.as_str()?;
        let (score, out_of) = text.split_once('/').unwrap_or((text, "10"));
        Some(score.trim().parse::<f64>().ok()? / out_of.trim().parse::<f64>().ok()?)
    };
    let fraction = value
        .and_then(Value::as_f64)
        .map(|score| score / 10.)
        .or_else(written);
    fraction
        .filter(|fraction| (0.0..=1.0).contains(fraction))
        .unwrap_or(0.) as f32
}

/// The message in an error body.
pub(super) fn complaint(body: &Value) -> String {
    let message = [&body["error"]["message"], &body["error"], &body["message"]]
        .into_iter()
        .find_map(Value::as_str);
    message.map_or_else(|| body.to_string(), Into::into)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_cut_of_a_stream_gives_the_start_of_the_line_and_no_reasoning() {
        let line = "Café? \"Fine\", {then}.";
        let content = format!(
            "<think>{{\"line\": \"plot\"}}</think>\n```json\n{}\n```",
            json!({ "line": line })
        );
        for (cut, _) in content.char_indices() {
            let so_far = object(&content[..cut])
                .map(|object| text(object.get("line")))
                .unwrap_or_default();
            assert!(line.starts_with(&so_far), "{so_far:?}");
        }
        assert_eq!(text(object(&content).unwrap().get("line")), line);
    }

    #[test]
    fn readable_scores_are_read_and_wild_ones_are_zero() {
        let scores = json!([7, "7/10", " 7 ", 85, -1, "NaN", "1/0", null, [9]]);
        let read: Vec<_> = scores
            .as_array()
            .unwrap()
            .iter()
            .map(Some)
            .map(score)
            .collect();
        assert_eq!(read, [0.7, 0.7, 0.7, 0., 0., 0., 0., 0., 0.]);
    }
}
