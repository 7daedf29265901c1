use llama_cpp_2::{llama_backend::LlamaBackend, model::LlamaModel, token::LlamaToken};
use resonant_mind::{Author, Call, Draft, Error, Field, Stream, Wording, derive_seed};

use super::{
    cache::{Cache, MAX_BRANCHES},
    chat::Chat,
    options::Options,
    pool::shared,
    queue::{Halt, Shift},
    vocabulary::{Novelty, Vocabulary},
    writer::{Writer, lead_in},
};
use crate::EmbeddedModel;

/// About what a turn adds to a log: the line that was heard, an estimate, and three replies.
const ROOM_FOR_A_TURN: usize = 256;

/// Answers calls, with every alternative of a call in one batch.
pub(super) struct Engine<'m> {
    vocabulary: Vocabulary<'m>,
    chat: Chat<'m>,
    cache: Cache<'m>,
}

impl<'m> Engine<'m> {
    pub fn new(
        backend: &LlamaBackend,
        model: &'m LlamaModel,
        settings: &EmbeddedModel,
    ) -> Result<Self, Error> {
        Ok(Self {
            vocabulary: Vocabulary::new(model),
            chat: Chat::new(model)?,
            cache: Cache::new(backend, model, settings)?,
        })
    }

    /// A writer for each draft, at the end of its first stem.
    pub fn writers(
        &self,
        call: &Call,
        drafts: &[Draft],
        novelty: Novelty,
    ) -> Result<Vec<Writer>, Error> {
        let asked = call.prompt.clone().with(Author::User, call.request.clone());
        let writers = drafts.iter().enumerate().map(|(index, draft)| {
            let stem = draft.first().map(lead_in);
            let prompt = self.chat.tokens(&asked, &stem.unwrap_or_default())?;
            let seed = derive_seed(call.seed, index) as u32;
            let sampler = self.vocabulary.sampler(call.temperature, seed, novelty);
            Ok(Writer::new(draft.clone(), prompt, sampler))
        });
        writers.collect()
    }

    /// Takes the writers to their ends.
    pub fn write(
        &mut self,
        writers: &mut [Writer],
        stream: Option<&Stream>,
        shift: &mut Shift,
    ) -> Result<(), Halt> {
        let mut unfinished = Vec::from_iter(writers.iter_mut().enumerate());
        unfinished.retain(|(_, writer)| !writer.is_done());
        for writers in unfinished.chunks_mut(MAX_BRANCHES) {
            let prompts = Vec::from_iter(writers.iter().map(|(_, writer)| writer.tokens()));
            let growth = writers.iter().map(|(_, it)| it.room(&self.vocabulary));
            let log = self.log(shift.call, &prompts)?;
            let (branches, mut steps) = self.cache.open(&log, &prompts, growth.sum(), shift)?;
            while !steps.is_empty() {
                self.cache.run(&steps, shift, |sequence, logits| {
                    let mut all = branches.iter().zip(writers.iter_mut());
                    if let Some((_, (index, writer))) = all.find(|(it, _)| **it == sequence) {
                        let (field, value) = writer.advance(&self.vocabulary, logits);
                        stream.iter().for_each(|it| it(*index, field, value));
                    }
                })?;
                let going = branches.iter().zip(writers.iter());
                let going = going.filter(|(_, (_, writer))| !writer.is_done());
                steps = (self.cache).plan(going.map(|(&it, (_, w))| (it, w.tokens(), true)));
            }
        }
        Ok(())
    }

    /// Reads the odds of "Yes" against "No". It needs no decoding, and a small model that is asked
    /// for a digit gives every text the same one.
    pub fn judge(
        &mut self,
        texts: &[Wording],
        questions: &[Wording],
        shift: &mut Shift,
    ) -> Result<Vec<Vec<f32>>, Halt> {
        let call = shift.call;
        let asked = call.prompt.clone().with(Author::User, call.request.clone());
        let mut prompts = Vec::new();
        for text in texts {
            for question in questions {
                prompts.push(if question.stem.segments().is_empty() {
                    let prompt = (asked.clone().with(Author::User, text.description.clone()))
                        .with(Author::User, question.description.clone())
                        .with(Author::User, "Answer Yes or No.".into());
                    self.chat.tokens(&prompt, "")?
                } else {
                    (self.chat).tokens(&asked, &format!("{}{}", text.stem, question.stem))?
                });
            }
        }

        let mut scores = vec![0.; prompts.len()];
        for (prompts, scores) in (prompts.chunks(MAX_BRANCHES)).zip(scores.chunks_mut(MAX_BRANCHES))
        {
            let prompts = Vec::from_iter(prompts.iter().map(Vec::as_slice));
            let log = self.log(call, &prompts)?;
            let (branches, steps) = self.cache.open(&log, &prompts, 0, shift)?;
            self.cache.run(&steps, shift, |sequence, logits| {
                if let Some(index) = branches.iter().position(|&it| it == sequence) {
                    scores[index] = self.vocabulary.chance_of_yes(logits);
                }
            })?;
        }
        for (score, question) in scores.iter_mut().zip(questions.iter().cycle()) {
            if question.is_stem_opposite && !question.stem.segments().is_empty() {
                *score = 1. - *score;
            }
        }
        let mut scores = scores.into_iter();
        let row = |_| scores.by_ref().take(questions.len()).collect();
        Ok(texts.iter().map(row).collect())
    }

    /// Reads the odds of each field's options, with no decoding.
    pub fn weigh(&mut self, fields: &[Field], shift: &mut Shift) -> Result<Vec<Vec<f32>>, Halt> {
        let call = shift.call;
        let asked = call.prompt.clone().with(Author::User, call.request.clone());
        let (mut all, mut prompts) = (Vec::new(), Vec::new());
        for (index, field) in fields.iter().enumerate() {
            let options = Options::new(field.options(), &self.vocabulary);
            let stem = self.chat.tokens(&asked, &lead_in(field))?;
            let forks = options.forks().into_iter();
            prompts.extend(forks.map(|fork| (index, stem.len(), [&stem[..], fork].concat())));
            all.push(options);
        }
        for chunk in prompts.chunks(MAX_BRANCHES) {
            let prompts = Vec::from_iter(chunk.iter().map(|it| &it.2[..]));
            let log = self.log(call, &prompts)?;
            let (branches, steps) = self.cache.open(&log, &prompts, 0, shift)?;
            self.cache.run(&steps, shift, |sequence, logits| {
                if let Some(at) = branches.iter().position(|&it| it == sequence) {
                    let (field, stem, tokens) = &chunk[at];
                    all[*field].split(&tokens[*stem..], logits, &self.vocabulary);
                }
            })?;
        }
        Ok(all.into_iter().map(|it| it.odds).collect())
    }

    pub fn warm(&mut self, shift: &mut Shift) -> Result<(), Halt> {
        let log = self.log(shift.call, &[])?;
        let (_, steps) = self.cache.open(&log, &[], ROOM_FOR_A_TURN, shift)?;
        self.cache.run(&steps, shift, |_, _| ())
    }

    /// The tokens of the call's log that start all of `prompts`, and will start later ones.
    fn log(&self, call: &Call, prompts: &[&[LlamaToken]]) -> Result<Vec<LlamaToken>, Error> {
        let followed_by = |text: &'static str| {
            (self.chat).tokens(&call.prompt.clone().with(Author::User, text.into()), "")
        };
        let mut log = followed_by("a")?;
        let overlaps = prompts
            .iter()
            .map(|it| shared(&log, it).min(it.len().saturating_sub(1)));
        let length = match overlaps.min() {
            Some(length) => length,
            None => shared(&log, &followed_by("b")?),
        };
        log.truncate(length);
        Ok(log)
    }
}
