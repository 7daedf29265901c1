//! The commands that express an emotion: as weights, as a still, or as a clip.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use bevy_resonant_minds::{Recording, prelude::*};
use clap::Args;
use image::{ExtendedColorType, ImageEncoder, codecs::png::PngEncoder};
use resonant_authoring::{check_file_writable, replace_file};
use resonant_emotion::TextAdapter;
use resonant_face::{Animated, Artwork, Landmarker, Pose, RigSettings, stock_portrait};
use resonant_mind::{EmotionAdapter, Frame};
use resonant_remote::protocol::Blob;
use resonant_store::Store;

use crate::{harness, print_json};

#[derive(Args)]
pub struct Weights {
    /// Emotions in words. The weights are contempt, sadness, happiness, surprise, anger, disgust, fear and neutral
    #[arg(required = true)]
    text: Vec<String>,
}

impl Weights {
    pub fn run(self) -> Result<()> {
        let adapter = TextAdapter::load(&Store::default())?;
        self.text
            .iter()
            .try_for_each(|text| print_json(&adapter.weights(text)?))
    }
}

#[derive(Args)]
pub struct Still {
    /// stock:P001 to stock:P010, a picture, or a folder of stills
    #[arg(long)]
    portrait: String,
    /// The emotion, in words
    #[arg(long, value_name = "TEXT")]
    emotion: String,
    /// The .png to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

impl Still {
    pub fn run(self) -> Result<()> {
        ensure!(
            has_extension(&self.out, "png"),
            "{}: the name must end in .png",
            self.out.display()
        );
        check_file_writable(&self.out)?;
        let store = Store::default();
        let (settings, landmarker) = (RigSettings::default(), || Landmarker::load(&store));
        let face = match self.portrait.strip_prefix("stock:") {
            Some(id) => Animated::rig(&stock_portrait(&store, id)?, &settings, landmarker)?,
            None => Animated::new(
                &Artwork::read(self.portrait.as_ref()),
                settings.resolution,
                landmarker,
            )?,
        };
        face.fault.map_or(Ok(()), Err)?;
        (face.notes.iter()).for_each(|note| eprintln!("warning: {note}"));
        let mut frame = Frame::default();
        face.source.draw(
            0.,
            &Pose::feeling(TextAdapter::load(&store)?.weights(&self.emotion)?),
            &mut frame,
        );

        let mut png = Vec::new();
        PngEncoder::new(&mut png).write_image(
            frame.pixels(),
            frame.width(),
            frame.height(),
            ExtendedColorType::Rgba8,
        )?;
        Ok(replace_file(&self.out, &png)?)
    }
}

#[derive(Args)]
pub struct Say {
    /// The words
    #[arg(long, allow_hyphen_values = true)]
    text: String,
    /// The emotion, in words
    #[arg(long, value_name = "TEXT", default_value = "")]
    emotion: String,
    /// stock:P001 to stock:P010, a picture, or a folder of stills
    #[arg(long)]
    portrait: Option<String>,
    /// A voice's name
    #[arg(long)]
    voice: Option<String>,
    /// Whose portrait, voice and pronunciations to use, where those two are not given
    #[arg(long, value_name = "FILE")]
    persona: Option<PathBuf>,
    /// The .wav or .mp4 to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    services: harness::ServiceOptions,
}

impl Say {
    pub fn run(self) -> Result<()> {
        let video = has_extension(&self.out, "mp4");
        if !video && !has_extension(&self.out, "wav") {
            bail!("{}: the name must end in .wav or .mp4", self.out.display());
        }
        ensure!(!self.text.trim().is_empty(), "--text is empty");
        check_file_writable(&self.out)?;
        if video {
            Recording::check_encoder()?;
        }
        let mut persona = match &self.persona {
            Some(path) => crate::warned(resonant_authoring::read_persona(path)?),
            None => Persona::named("Speaker"),
        };
        persona.portrait = self.portrait.or(persona.portrait);
        persona.voice = self.voice.or(persona.voice);

        let mut app = harness::app(self.services.models()?);
        let scene = app
            .world_mut()
            .spawn((Conversation::new(""), Recording::default()))
            .id();
        let agent = app.spawn_agent(persona, InConversation(scene));
        let mut agent = app.world_mut().entity_mut(agent);
        if video {
            agent.insert(TalkingHead::default());
        }
        agent.say(Line::new(self.text).with_emotion(self.emotion));
        harness::run_to_rest_or_fault(&mut app)?;

        let recording = app.world().entity(scene).components::<&Recording>();
        match video {
            true => Ok(recording.save_video(&self.out)?),
            false => Ok(replace_file(&self.out, &Blob::wav(&recording.audio()).0)?),
        }
    }
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|own| own.eq_ignore_ascii_case(extension))
}
