//! Personas, Theory of Mind and the model traits of Resonant Minds. Nothing here does I/O.
//!
//! In a turn, a model reads the partner's line into a [`Reading`], code decides on a [`Direction`],
//! and the model words and judges a [`Line`] for it.
//!
//! A game brings a model of its own by implementing [`LanguageModel`], [`Voice`], [`EmotionAdapter`],
//! [`Embedder`] or [`Senses`].
//!
//! In all of the project's crates, what the documentation hides is for the others, and may change in any
//! release.
//!
//! # A deliberate turn
//!
//! 1. **Read.** The model gives the partner's line a [`Reading`]. From the second turn it also estimates
//!    their belief, desire, intention and emotion. That prompt has only the scene, the history and what was
//!    observed: a model that sees the agent's private text credits the partner with knowing it.
//! 2. **Decide.** Rules turn the reading into a [`Direction`], and the model looks up any answer and
//!    chooses any deed. Nothing that is written afterwards can change either.
//! 3. **Word.** It drafts three replies, each led in differently. Reasoning, a speaker's label, stage
//!    directions, markup, another's turn and an unfinished last sentence are removed. The embedded model
//!    stops at the first full stop past a twentieth of the longest line, or past the length of a fact that
//!    it was handed, and drops its partner's name if any of its last three lines had it.
//! 4. **Check.** A draft is vetoed if it lacks the directed number, names another price, agrees where
//!    nothing was agreed, gives in to a threat, confesses where it was to cover, or recites a goal. If all
//!    are, the agent drafts once more, and then says an authored line. No draft is reworded.
//! 5. **Judge.** Empathy, strategy and coherence each score every reply from 0 to 1, and the best weighted
//!    sum wins. Coherence is marked down for runs of words that were said before, which a small judge
//!    likes. The speaker leaves if the model calls the line a goodbye both in the scene and on its own.
//!
//! ## Reading
//!
//! [`Thinking::Quick`] and [`Thinking::Deliberate`] read every line. The others read one only when the
//! agent has a limit, a secret or an action, or is asked what an old line may answer. `Plain` reads no
//! stance or manner.
//!
//! On the embedded model a reading's certainty is the odds of its move. A yes under 0.9, or with strings
//! attached, gets a question, to which 0.5 will do. A server gives no odds, so its readings count as
//! certain. Another agent's price is passed on as data, where perception is direct.
//!
//! The `default` and `fast` models each have a trained reader: linear heads on the model's logits, with
//! short prompts of their own in place of `reading.system` and `lookup.system`. `default` also has heads
//! for what a draft does, in place of `guard.system`, and for orders, terms and the content filter. The
//! judges have none: one that learnt from 700 drafts chose little better than chance.
//!
//! ## Questions
//!
//! An agent's notes are its persona's `knowledge`, if that has eight entries at most, and whatever else is
//! nearest to the question: two sentences from its background, facts, setting, lore and news, one that it
//! has heard, a secret's cover, and up to five things that the asker said before the summary. The model
//! picks a note (and in doubt the runner-up too), or says that no note holds the fact, or that the question
//! is small talk. So the agent answers, says that it does not know, or improvises.
//!
//! An agent with no knowledge, facts, lore or news improvises, and so does [`Thinking::Paper`]. A line with
//! no fact or price to hold is reminded of the persona's `personality`, if that has 200 bytes at most.
//!
//! ## What makes a turn short
//!
//! - **Logs only grow.** A prompt is the system text, then the persona, scene and goal, then the history
//!   with its observations and decisions, so all but the newest line is cached. Of a past estimate only the
//!   intention is kept, because every token of a log slows all later ones.
//! - **Warming.** When an agent gets company, and after each line, the model reads all that is known of its
//!   next prompts.
//! - **Branches.** The four facets are decoded in one batch, and so are the replies. A judge's question
//!   continues the reply where it lies in the cache, and the answer is one token's odds.
//! - **Early verdicts.** On a CPU the fewest judges who could decide go first, and the rest pass over
//!   replies that cannot win. Speech starts once the winner is certain.
//! - **Streaming.** A lone reply is spoken from its first whole sentence, unless it must be reviewed or
//!   checked whole. If the stream then breaks, the line ends with what was said.
//! - **Summaries.** After 16 lines, or sooner if the context is full, all but the last four are replaced in
//!   prompts by a summary, written between turns.
//!
//! # Glossary
//!
//! | Name | Is |
//! | --- | --- |
//! | Member | An agent or a player in a conversation |
//! | Partner | The member whom an agent is answering |
//! | Line | One turn's speech, with its emotion and whatever it does |
//! | Observation | What an agent heard and saw of a line |
//! | Reading | A line's move, price and ware, how certain those are, and the partner's stance and manner |
//! | Lookup | Finding the note, among what an agent knows, that answers a question |
//! | Estimate | A partner's belief, desire, intention and emotion, in words |
//! | Policy | A function from a reading and typed state to a direction |
//! | Direction | What the next line is to do |
//! | Ware, lot | What an agent sells or buys, and so many of one |
//! | Action, deed | What a game lets an agent do, and one doing of it |
//! | Plan | A turn that is decided and has no words yet |
//! | Draft, candidate | A reply as the model wrote it, and as speech that can be judged |
//! | Veto | A check that rules a candidate out, whole |
//! | Authored line | One from the prompts file or a deadline, for when no draft will do |
//! | Proposal | The chosen line, and all that led to it |
//! | Log | A prompt that only grows at its end |
//! | Stem | The words that lead a model into a value |
//! | Performance | A line's speech and poses |

mod backend;
mod character;
mod dialogue;
mod error;
mod policy;
mod prompt;
mod reasoner;
mod seed;
#[doc(hidden)]
pub mod text;

pub use self::{
    backend::*,
    character::*,
    dialogue::*,
    error::{Error, ErrorKind},
    prompt::*,
    reasoner::{ContentLevel, Offence, Thinking},
};
#[doc(hidden)]
pub use self::{
    policy::{Action, Goal, Limit},
    reasoner::{Filter, Menu, Plan, Reasoner, Recall, Thought, View},
    seed::derive_seed,
};
