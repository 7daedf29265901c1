use resonant_mind::{Embedder, EmotionAdapter, EmotionWeights, Error};
use resonant_store::Store;

use crate::{Encoder, EncoderSettings, encoder::wording, header::Header, network::Network};

const MINILM_WEIGHTS: &[u8] = include_bytes!("../weights/minilm.safetensors");

/// Turns an emotion in English words, such as "wary but polite", into weights.
///
/// Text with no letters or digits is neutral. Long text is cut to the encoder's window, and text
/// past [`Encoder::MAX_TEXT_BYTES`] is refused.
#[derive(Debug)]
pub struct TextAdapter {
    encoder: Encoder,
    network: Network,
}

impl TextAdapter {
    /// MiniLM with the built-in weights. Blocks while `store` downloads whatever it lacks.
    pub fn load(store: &Store) -> Result<Self, Error> {
        let encoder = Encoder::load(store, EncoderSettings::minilm(store)?)?;
        Self::new(encoder, MINILM_WEIGHTS)
    }

    /// Any encoder, with the bytes of a weights file that was trained for it.
    pub fn new(encoder: Encoder, weights: &[u8]) -> Result<Self, Error> {
        let network = Header::new(&encoder)
            .check(weights)
            .and_then(|()| Network::read(weights, encoder.dimensions()))
            .map_err(|error| error.about("the emotion adapter's weights"))?;
        Ok(Self { encoder, network })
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
}
