//! The LoRA that words an agent's lines. Every other call gets the model as its publisher made it.

use std::io::Write;

use llama_cpp_2::{
    context::LlamaContext,
    model::{LlamaLoraAdapter, LlamaModel},
};
use resonant_mind::{Error, ErrorKind, Stage};
use tempfile::NamedTempFile;

pub(super) struct Actor(LlamaLoraAdapter);

impl Actor {
    pub fn new(model: &mut LlamaModel, gguf: &[u8]) -> Result<Self, Error> {
        // llama.cpp loads an adapter only from a file, and a bundle's folder may be read-only.
        let file = NamedTempFile::new().and_then(|mut it| it.write_all(gguf).map(|()| it));
        let file = file.map_err(ErrorKind::Io.about("cannot write a temporary file"))?;
        let adapter = model.lora_adapter_init(file.path());
        Ok(Self(adapter.map_err(
            ErrorKind::ModelCorrupt.about("the actor's weights"),
        )?))
    }

    /// Takes part in the stages that share the agent's own log, whose cache it has written.
    pub fn cue(&mut self, context: &mut LlamaContext, stage: Stage) -> Result<(), Error> {
        use Stage::*;
        let is_on = matches!(stage, Candidates | Judges | Deed | Reaction);
        (context.lora_adapter_set(&mut self.0, f32::from(is_on)))
            .map_err(ErrorKind::ModelFailed.about("llama.cpp"))
    }
}
