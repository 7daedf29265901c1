use resonant_mind::{Embedder, EmotionAdapter, EmotionWeights, Error};
use resonant_store::Store;

use crate::{
    Encoder, EncoderSettings,
    encoder::wording,
    header::Header,
    network::{self, Linear, Network},
};

const MINILM_WEIGHTS: &[u8] = include_bytes!("../weights/minilm.safetensors");
const MINILM_GATE: &[u8] = include_bytes!("../weights/minilm-gate.safetensors");

/// Turns an emotion in English words, such as "wary but polite", into weights.
///
/// Text with no letters or digits is neutral. Long text is cut to the encoder's window, and text
/// past [`Encoder::MAX_TEXT_BYTES`] is refused.
#[derive(Debug)]
pub struct TextAdapter {
    encoder: Encoder,
    network: Network,
    /// Tells speech that shows a feeling from plain speech. The network was trained on descriptions,
    /// and finds a feeling in anything.
    gate: Option<Linear>,
}

impl TextAdapter {
    /// MiniLM with the built-in weights. Blocks while `store` downloads whatever it lacks.
    pub fn load(store: &Store) -> Result<Self, Error> {
        let encoder = Encoder::load(store, EncoderSettings::minilm(store)?)?;
        Self::new(encoder, MINILM_WEIGHTS)?.with_gate(MINILM_GATE)
    }

    /// Any encoder, with the bytes of a weights file that was trained for it.
    pub fn new(encoder: Encoder, weights: &[u8]) -> Result<Self, Error> {
        let network = Header::new(&encoder)
            .check(weights)
            .and_then(|()| Network::read(weights, encoder.dimensions()))
            .map_err(|error| error.about("the emotion adapter's weights"))?;
        let gate = None;
        Ok(Self {
            encoder,
            network,
            gate,
        })
    }

    /// Adds the file that `train_emotion --gate` made for this encoder. Without one, all speech is taken
    /// to show a feeling.
    pub fn with_gate(mut self, weights: &[u8]) -> Result<Self, Error> {
        Header::new(&self.encoder).check(weights)?;
        let inputs = self.encoder.dimensions();
        self.gate = Some(Linear::read(&network::open(weights)?, "gate", inputs, 1)?);
        Ok(self)
    }
}

/// The same encoder finds what an agent knows about a line.
impl Embedder for TextAdapter {
    fn embed(&self, text: &str) -> Result<Vec<f32>, Error> {
        self.encoder.embed_as_it_is(text)
    }
}

impl EmotionAdapter for TextAdapter {
    fn weights(&self, description: &str) -> Result<EmotionWeights, Error> {
        if wording(description)?.is_empty() {
            return Ok(EmotionWeights::NEUTRAL);
        }
        Ok(self.network.forward(self.encoder.embed(description)?))
    }

    fn shows_feeling(&self, speech: &str) -> Result<bool, Error> {
        match &self.gate {
            Some(gate) => Ok(gate.forward(&self.encoder.embed(speech)?)[0] > 0.),
            None => Ok(true),
        }
    }
}
