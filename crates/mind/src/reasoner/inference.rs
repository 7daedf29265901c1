//! Theory of Mind, and the listener's own feeling.

use minijinja::context;

use super::{EMOTION_TOKENS, ENDS_OF_AN_EMOTION, Reasoner, log::Log};
use crate::{Bdie, Error, History, Recollection, Shape, Stage, Thinking, View, text};

const FACET_TOKENS: usize = 18;
const ENDS_OF_A_FACET: &str = ";\"\n";

impl Reasoner {
    /// Estimates the partner's mind from the scene, the history and what was observed.
    pub async fn infer(&self, view: &View) -> Result<Bdie, Error> {
        if self.thinking == Thinking::Paper {
            return self.infer_as_paper(view).await;
        }
        let context = view.public_context();
        let facets = Bdie::default().facets().map(|(name, _)| {
            let field = self.field("theory_of_mind", name, &context, FACET_TOKENS)?;
            Ok(field.ending_at(ENDS_OF_A_FACET).brief())
        });
        let fields = facets.into_iter().collect::<Result<Vec<_>, Error>>()?;
        let request = self.prompts.render("theory_of_mind.request", &context)?;
        let values = self
            .ask((Stage::TheoryOfMind, view, Log::Public), request, |call| {
                self.model.fill(call, fields.clone())
            })
            .await?;

        let facets = fields.iter().zip(values).map(|(field, value)| {
            let sentence = text::sentences(&value).first().copied().unwrap_or_default();
            // A model that was only told the stem, and not made to continue it, may repeat it.
            let stem = field.stem.to_string();
            let mut echoes = [&stem, stem.rsplit(", ").next().unwrap_or(&stem)].into_iter();
            let rest = echoes.find_map(|echo| sentence.strip_prefix(echo));
            let rest = rest.unwrap_or(sentence).trim();
            if !rest.contains(char::is_alphanumeric) {
                return String::new();
            }
            format!("{stem} {}", text::closed(rest))
        });
        Ok(Bdie::from_facets(facets))
    }

    /// The index of the likeliest end for "The partner wants", such as "more water". It reads the
    /// partner's own lines alone, because a small model loses track of who asked for what.
    pub async fn infer_desire(
        &self,
        view: &View,
        choices: &[&str],
    ) -> Result<Option<usize>, Error> {
        let mut theirs = view.clone();
        theirs.history = History::default();
        for line in view.history.recollections() {
            if let Recollection::Heard {
                speaker,
                observation,
                ..
            } = line
                && view.partner() == Some(speaker)
            {
                theirs.history.hear(speaker.clone(), observation.clone());
            }
        }
        let context = view.public_context();
        let shape = Shape::OneOf(choices.iter().map(|&it| it.into()).collect());
        let field = self.field("theory_of_mind", "desire", &context, FACET_TOKENS)?;
        let fields = vec![field.shaped(shape)];
        let request = self.prompts.render("theory_of_mind.guessing", &context)?;
        let values = self
            .ask(
                (Stage::TheoryOfMind, &theirs, Log::Public),
                request,
                |mut call| {
                    call.temperature = 0.;
                    self.model.fill(call, fields.clone())
                },
            )
            .await?;
        Ok(choices.iter().position(|&it| it == values.concat().trim()))
    }

    /// How well each guess at the partner's thoughts fits what was said and seen, from 0 to 1. A guess
    /// is in the partner's own voice, such as "I want to leave."
    pub async fn rate_guesses(&self, view: &View, guesses: &[&str]) -> Result<Vec<f32>, Error> {
        let context = view.public_context();
        let texts = guesses.iter().map(|&text| {
            self.wording(
                "theory_of_mind.guess",
                &context! { text, ..context.clone() },
            )
        });
        let texts = texts.collect::<Result<Vec<_>, Error>>()?;
        let question = self.wording("theory_of_mind.is_right", &context)?;
        let request = self.prompts.render("theory_of_mind.guessing", &context)?;
        let ratings = self
            .ask((Stage::TheoryOfMind, view, Log::Public), request, |call| {
                (self.model).judge(call, texts.clone(), vec![question.clone()])
            })
            .await?;
        Ok(ratings.concat())
    }

    /// Names what the agent feels about the latest line in `view`, which may be half spoken. It
    /// extends the same prompt as a reply does, so the reply will not read that line again.
    pub async fn react(&self, view: &View) -> Result<String, Error> {
        let mut view = view.clone();
        if self.thinking == Thinking::Quick {
            view.history.infer(view.estimate.clone(), true);
        }
        let context = view.private_context();
        let field = self.field("reaction", "emotion", &context, EMOTION_TOKENS)?;
        let fields = vec![field.ending_at(ENDS_OF_AN_EMOTION)];
        let request = self.prompts.render("reaction.request", &context)?;
        let values = self
            .ask((Stage::Reaction, &view, Log::Private), request, |call| {
                self.model.fill(call, fields.clone())
            })
            .await?;
        let emotion = values.concat().trim().to_lowercase();
        Ok(match self.may_show(&view, "", &emotion).await? {
            true => emotion,
            false => String::new(),
        })
    }
}
