//! The embedded back end on its smallest real model, and the server one against a loopback mock.

mod embedded;

use resonant_mind::{Author, Call, Field, Prompt, Stage};

fn call(request: &'static str) -> Call {
    let prompt = Prompt::default().with(
        Author::System,
        "You answer questions briefly and truthfully.".into(),
    );
    Call::new(Stage::Candidates, prompt, request.into())
}

fn field(name: &'static str, stem: &'static str) -> Field {
    Field::new(name, "a word".into(), stem.into(), 12).ending_at(".,\n")
}
