use minijinja::{context, value::Serde};

use super::{EMOTION_TOKENS, ENDS_OF_A_QUOTE, ENDS_OF_AN_EMOTION, Reasoner, log::Log};
use crate::{Call, Error, Line, Stage, View, derive_seed, text};

const REMARK_TOKENS: usize = 32;
const TEMPERATURE: f32 = 0.8;
const TRIES: usize = 3;
/// The model is shown this many earlier remarks, and the rest are only checked.
const SHOWN: usize = 3;
/// A remark that shares more of its runs of words with earlier ones repeats them.
const ECHO: f32 = 0.5;

impl Reasoner {
    /// A remark on `event` that is none of `earlier`, if it can find one.
    pub async fn bark(
        &self,
        view: &View,
        event: &str,
        earlier: &[String],
    ) -> Result<Option<Line>, Error> {
        let shown = Serde(&earlier[earlier.len().saturating_sub(SHOWN)..]);
        let context = context! { event, earlier => shown, ..view.private_context() };
        let request = self.prompts.render("bark.request", &context)?;
        for draft in earlier.len()..earlier.len() + TRIES {
            let context = context! { draft, ..context.clone() };
            let emotion = self.field("bark", "emotion", &context, EMOTION_TOKENS)?;
            let mut remark = self.field("bark", "remark", &context, REMARK_TOKENS)?;
            remark.enough_tokens = REMARK_TOKENS / 6;
            let fields = vec![
                emotion.ending_at(ENDS_OF_AN_EMOTION),
                remark.ending_at(ENDS_OF_A_QUOTE),
            ];
            let generate = |mut call: Call| {
                (call.temperature, call.seed) = (TEMPERATURE, derive_seed(call.seed, draft));
                self.model.generate(call, vec![fields.clone()], None)
            };
            let place = (Stage::Bark, view, Log::Alone("bark"));
            let written = self.ask(place, request.clone(), generate).await?.concat();
            let [emotion, words] = &written[..] else {
                continue;
            };
            let words = text::spoken_part(words, &view.names(), self.longest_line);
            let emotion = emotion.trim().to_lowercase();
            let is_new = !earlier.iter().any(|it| text::has_phrase(it, &words))
                && text::echoed_share(&words, earlier) <= ECHO;
            if !words.is_empty() && is_new && self.may_show(view, &words, &emotion).await? {
                return Ok(Some(Line::new(words).with_emotion(emotion)));
            }
        }
        Ok(None)
    }
}
