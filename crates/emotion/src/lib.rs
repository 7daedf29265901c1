//! Turns an emotion in words into eight weights.
//!
//! A frozen sentence [`Encoder`] feeds a small trained network. [`TextAdapter`] is the two together.
//!
//! ```
//! use resonant_emotion::TextAdapter;
//! use resonant_mind::{Emotion, EmotionAdapter};
//! use resonant_store::Store;
//!
//! let adapter = TextAdapter::load(&Store::default())?;
//! let weights = adapter.weights("scared, but trying not to show it")?;
//! assert_eq!(weights.strongest(), Emotion::Fear);
//! # Ok::<(), resonant_mind::Error>(())
//! ```
//!
//! # Method
//!
//! It follows the paper's section 3.4.1 and table A.1. The text follows the cue `the emotion is:` into
//! all-MiniLM-L6-v2, mean-pooled to a unit vector. Two hidden layers of 256, each with LayerNorm, ReLU and
//! dropout of 0.1, lead to a softmax over the eight emotions. It departs from the paper in using MiniLM for
//! CLIP, in the cue, in twelve times the data, and in noise on the embeddings during training. It knows only
//! English, and always answers, so words that name no feeling get a guess.
//!
//! A linear gate on the same embedding tells whether speech shows its speaker's own feeling.
//!
//! # Another encoder
//!
//! An encoder is a folder with `model.onnx` and `tokenizer.json`. The model takes `input_ids`, and may take
//! `attention_mask` and `token_type_ids`. For the paper's CLIP ViT-L/14, export its text tower, train
//! weights for it, and load both:
//!
//! ```sh
//! cargo run -p train_emotion -- --encoder clip --name clip-vit-l14 --pooling model --window 77 --out clip.safetensors
//! ```
//!
//! ```
//! # use resonant_emotion::*;
//! # fn on_clip(store: &resonant_store::Store, trained: &[u8]) -> Result<TextAdapter, resonant_mind::Error> {
//! let settings = EncoderSettings::new("clip-vit-l14", "clip", Pooling::Model).with_window(77);
//! TextAdapter::new(Encoder::load(store, settings)?, trained)
//! # }
//! ```
//!
//! CLIP has not been run, and neither has [`Pooling::Model`] on any real model. A weights file is
//! safetensors, whose `resonant_emotion` metadata gives the format's version and the encoder's name, pooling
//! and dimensions. If any differs from what is loaded, the error names both sides.

mod adapter;
mod encoder;
mod header;
mod network;
mod settings;

pub use adapter::TextAdapter;
pub use encoder::Encoder;
pub use settings::{EncoderSettings, Pooling};
