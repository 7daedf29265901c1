//! The server back end, against a loopback mock and a real `llama-server`.

mod answers;
mod dialects;
mod faults;
#[cfg(feature = "embedded")]
mod llama_server;
mod mock;
mod scheduling;
mod usage;

use std::sync::{Arc, Mutex};

use resonant_language::{ModelChoice, ServerModel};
use resonant_mind::{
    Author, Call, Error, Field, Identity, LanguageModel, MemberId, Persona, Prompt, Prompts,
    Proposal, Reasoner, Stage, Stream, View,
};
use resonant_store::Store;

type Model = Arc<dyn LanguageModel>;

fn load(settings: ServerModel) -> Model {
    ModelChoice::from(settings).load(&Store::default()).unwrap()
}

fn call() -> Call {
    let prompt = Prompt::default().with(Author::System, "You keep an inn.".into());
    Call::new(Stage::Candidates, prompt, "Speak.".into())
}

fn field(name: &str) -> Field {
    Field::new(name, "a few words".into(), "".into(), 12)
}

async fn line(model: &Model, call: Call) -> Result<String, Error> {
    Ok(model.fill(call, vec![field("line")]).await?.concat())
}

/// A line, and each value that was streamed on the way to it.
async fn streamed_line(model: &Model) -> (Result<String, Error>, Vec<String>) {
    let growth = Arc::new(Mutex::new(Vec::<String>::new()));
    let seen = growth.clone();
    let stream: Stream = Arc::new(move |_, _, text| seen.lock().unwrap().push(text.into()));
    let written = model.generate(call(), vec![vec![field("line")]], Some(stream));
    let written = written.await.map(|drafts| drafts.concat().concat());
    let growth = growth.lock().unwrap().clone();
    assert!(
        growth.is_sorted_by(|a, b| a != b && b.starts_with(a)),
        "{growth:?}"
    );
    (written, growth)
}

fn identity(name: &str) -> Identity {
    Identity::new(MemberId::new(name.to_lowercase()), name)
}

fn view(name: &str, partner: &str) -> View {
    let persona = Arc::new(Persona::named(name));
    View::new(persona, "An inn on a wet night.", vec![identity(partner)])
}

/// One deliberate turn.
async fn propose(model: &Model, view: View, candidates: usize) -> Result<Proposal, Error> {
    let mut reasoner = Reasoner::new(model.clone(), Prompts::default());
    reasoner.ensemble.candidates = candidates;
    reasoner.propose(view, drop).await
}
