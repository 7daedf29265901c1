use llama_cpp_2::{model::LlamaModel, token::LlamaToken};
use resonant_llama::Placement;
use resonant_mind::{Author, Call, Draft, Error, Field, Stage, Stream, Wording, derive_seed};

use super::{
    cache::Cache,
    chat::Chat,
    options::Options,
    pool::shared,
    queue::{Halt, Shift},
    reader::{self, Reader, Setup},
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
    reader: Option<Reader>,
}

impl<'m> Engine<'m> {
    pub fn new(
        model: &'m LlamaModel,
        placement: &Placement,
        settings: &EmbeddedModel,
        reader: Option<Reader>,
    ) -> Result<Self, Error> {
        Ok(Self {
            vocabulary: Vocabulary::new(model),
            chat: Chat::new(model)?,
            cache: Cache::new(model, placement, settings)?,
            reader,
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
        for writers in unfinished.chunks_mut(self.cache.branches) {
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
                        // That value is whole, which need not wait for the next one's stem to be read.
                        if let Some((next, value)) = writer.begun_after(field) {
                            stream.iter().for_each(|it| it(*index, next, value));
                        }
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
        let log = self.log(call, &prompts)?;
        self.cache.look(&log, &prompts, shift, |index, logits| {
            scores[index] = self.vocabulary.chance_of_yes(logits);
        })?;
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
        let reader = self.reader.as_ref();
        let reader = reader.filter(|it| fields.iter().any(|field| it.knows(field)));
        let (reader, setup) = reader.zip(Setup::of(call.stage)).unzip();
        let asked = call.prompt.clone().with(Author::User, call.request.clone());
        let tokens = |stem: &str| match setup {
            Some(it) => Ok(self.vocabulary.tokenize(&it.prompt(&call.request, stem))),
            None => self.chat.tokens(&asked, stem),
        };
        let (mut all, mut forks, mut prompts) = (Vec::new(), Vec::new(), Vec::new());
        for (index, field) in fields.iter().enumerate() {
            let options = Options::new(field.options(), &self.vocabulary);
            if !reader.is_some_and(|it| it.settles(field)) {
                let stem = tokens(&lead_in(field))?;
                for fork in options.forks() {
                    prompts.push([&stem[..], fork].concat());
                    forks.push((index, fork.to_vec()));
                }
            }
            all.push(options);
        }
        let log = match setup {
            Some(setup) => self.probes(setup, call, &mut prompts),
            None => self.log(call, &prompts)?,
        };

        let mut features = vec![Vec::new(); prompts.len() - forks.len()];
        self.cache.look(&log, &prompts, shift, |index, logits| {
            match forks.get(index) {
                Some((field, fork)) => all[*field].split(fork, logits, &self.vocabulary),
                None => features[index - forks.len()] = reader::features(logits),
            }
        })?;
        let features = features.concat();
        let odds = fields.iter().zip(all).map(|(field, own)| match reader {
            Some(reader) => reader.odds(field, &features, &own.odds),
            None => own.odds,
        });
        Ok(odds.collect())
    }

    /// What the reader's heads would see of the call's request.
    pub fn features(&mut self, shift: &mut Shift) -> Result<Vec<f32>, Halt> {
        let mut prompts = Vec::new();
        let log = Setup::of(shift.call.stage).map(|it| self.probes(it, shift.call, &mut prompts));
        let mut features = vec![Vec::new(); prompts.len()];
        (self.cache).look(
            &log.unwrap_or_default(),
            &prompts,
            shift,
            |index, logits| {
                features[index] = reader::features(logits);
            },
        )?;
        Ok(features.concat())
    }

    /// Adds the reader's probes to `prompts`, and gives the log that they all start with.
    fn probes(
        &self,
        setup: Setup,
        call: &Call,
        prompts: &mut Vec<Vec<LlamaToken>>,
    ) -> Vec<LlamaToken> {
        let tokens = |stem: &str| self.vocabulary.tokenize(&setup.prompt(&call.request, stem));
        prompts.extend(setup.probes.iter().map(|it| tokens(it)));
        common_start(tokens(""), prompts)
    }

    pub fn warm(&mut self, shift: &mut Shift) -> Result<(), Halt> {
        let call = shift.call;
        // Most of the guard's questions have no head, and theirs is the long prompt.
        let reader = self.reader.as_ref().filter(|_| call.stage != Stage::Guard);
        let log = match reader.and_then(|it| it.setup(call.stage)) {
            Some(setup) => self.vocabulary.tokenize(&setup.prompt(&call.request, "")),
            None => self.log(call, &[] as &[Vec<_>])?,
        };
        let (_, steps) = self.cache.open(&log, &[], ROOM_FOR_A_TURN, shift)?;
        self.cache.run(&steps, shift, |_, _| ())
    }

    /// The tokens of the call's log that start all of `prompts`, and will start later ones.
    fn log(
        &self,
        call: &Call,
        prompts: &[impl AsRef<[LlamaToken]>],
    ) -> Result<Vec<LlamaToken>, Error> {
        let followed_by = |text: &'static str| {
            (self.chat).tokens(&call.prompt.clone().with(Author::User, text.into()), "")
        };
        Ok(match prompts {
            [] => common_start(followed_by("a")?, &[followed_by("b")?]),
            _ => common_start(followed_by("a")?, prompts),
        })
    }
}

/// As much of `log` as starts all of `prompts`, and leaves each a token of its own.
fn common_start(mut log: Vec<LlamaToken>, prompts: &[impl AsRef<[LlamaToken]>]) -> Vec<LlamaToken> {
    for prompt in prompts.iter().map(AsRef::as_ref) {
        log.truncate(shared(&log, prompt).min(prompt.len().saturating_sub(1)));
    }
    log
}
