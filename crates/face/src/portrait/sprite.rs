//! An artist's own stills, with layers for the eyes and the mouth.

mod assembly;
mod layer;
mod names;

use std::fmt;

use resonant_mind::{Emotion, EmotionWeights, Frame, Viseme};

use self::{
    layer::Layer,
    names::{Lids, Mouth},
};
use super::picture::{is_pixel_art, pixels};
use crate::{FrameSource, Pose};

/// With less feeling than this, as in the mood that a line leaves, the face is neutral.
const LEAST_FEELING: f32 = 0.45;

pub(super) struct Sprite {
    /// There is at least one, and all are of one size.
    stills: Vec<Still>,
    is_pixel_art: bool,
}

struct Still {
    emotion: Emotion,
    picture: Frame,
    mouths: [Option<Layer>; 9],
    lids: [Option<Layer>; 3],
}

impl Sprite {
    fn of(stills: Vec<Still>) -> Self {
        let is_pixel_art = is_pixel_art(&stills[0].picture);
        Self {
            stills,
            is_pixel_art,
        }
    }

    /// Pixel art that has no layers. It rises by a pixel on open sounds.
    pub fn bobbing(picture: &Frame) -> Self {
        let (all, width) = (pixels(picture), picture.width() as usize);
        let raised = [&all[width..], &all[all.len() - width..]].concat();
        let mut still = Still::new(Emotion::Neutral, picture.clone());
        still.mouths[Mouth::C as usize] = Some(Layer::between(all, raised));
        Self::of(vec![still])
    }

    pub fn bytes(&self) -> usize {
        let of_still = |it: &Still| {
            let layers = it.mouths.iter().chain(&it.lids).flatten();
            it.picture.pixels().len() + layers.map(Layer::bytes).sum::<usize>()
        };
        self.stills.iter().map(of_still).sum()
    }

    fn still(&self, weights: EmotionWeights) -> &Still {
        use Emotion::*;
        let is_felt = 1. - weights[Neutral] >= LEAST_FEELING;
        let nearest: &[_] = match if is_felt { weights.leading() } else { Neutral } {
            Contempt => &[Contempt, Disgust, Anger],
            Disgust => &[Disgust, Contempt, Anger],
            Anger => &[Anger, Contempt, Disgust],
            Fear => &[Fear, Surprise, Sadness],
            Sadness => &[Sadness, Fear],
            Surprise => &[Surprise, Fear],
            Happiness => &[Happiness],
            Neutral => &[],
        };
        let mut wanted = nearest.iter().chain(&[Neutral, Happiness]);
        let found = wanted.find_map(|&it| self.stills.iter().find(|still| still.emotion == it));
        found.unwrap_or(&self.stills[0])
    }

    fn choose(&self, pose: &Pose) -> (&Still, Mouth, Lids) {
        let still = self.still(pose.easing_to.unwrap_or(pose.emotion));
        let has_mouth = |it: &&Mouth| still.mouths[**it as usize].is_some();
        let mouth = mouths_for(pose.viseme()).iter().find(has_mouth);
        let lids: &[_] = match pose.blink {
            0.75.. => &[Lids::Closed, Lids::Half],
            0.5.. => &[Lids::Half, Lids::Closed],
            0.25.. => &[Lids::Half],
            _ => &[],
        };
        let lids = lids.iter().find(|&&it| still.lids[it as usize].is_some());
        (
            still,
            *mouth.unwrap_or(&Mouth::X),
            *lids.unwrap_or(&Lids::Open),
        )
    }
}

impl Still {
    fn new(emotion: Emotion, picture: Frame) -> Self {
        Self {
            emotion,
            picture,
            mouths: Default::default(),
            lids: Default::default(),
        }
    }
}

/// The mouths that will do for a sound, the best first. With none, the mouth is at rest.
fn mouths_for(viseme: Viseme) -> &'static [Mouth] {
    use Mouth::*;
    match viseme {
        Viseme::Sil => &[],
        Viseme::Pp => &[A],
        Viseme::Ff => &[G, B, A],
        Viseme::Th | Viseme::Nn => &[H, B, A],
        Viseme::Dd | Viseme::Kk | Viseme::Ch | Viseme::Ss => &[B, A],
        Viseme::Ih => &[B, C, D, H, E, F],
        Viseme::E => &[C, D, H, B, E, F],
        Viseme::Aa => &[D, C, H, E, B, F],
        Viseme::Oh | Viseme::Rr => &[E, F, C, D, H, B],
        Viseme::Ou => &[F, E, B, C, D, H],
    }
}

impl FrameSource for Sprite {
    fn draw(&self, _time: f64, pose: &Pose, frame: &mut Frame) {
        let (still, mouth, lids) = self.choose(pose);
        let canvas = frame.canvas(still.picture.width(), still.picture.height());
        canvas.copy_from_slice(still.picture.pixels());
        let layers = [&still.lids[lids as usize], &still.mouths[mouth as usize]];
        (layers.into_iter().flatten()).for_each(|it| it.draw(canvas.as_chunks_mut().0));
    }

    fn picture_number(&self, pose: &Pose) -> Option<u64> {
        let (still, mouth, lids) = self.choose(pose);
        Some((still.emotion as u64) << 16 | (mouth as u64) << 8 | lids as u64)
    }

    fn shows(&self, emotion: EmotionWeights) -> Option<EmotionWeights> {
        Some(self.still(emotion).emotion.into())
    }

    fn is_pixel_art(&self) -> bool {
        self.is_pixel_art
    }
}

impl fmt::Debug for Sprite {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Sprite({} stills)", self.stills.len())
    }
}
