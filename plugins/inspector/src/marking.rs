//! The window in which an artist clicks on a picture's eyes and mouth.

use std::path::{Path, PathBuf};

use bevy_egui::egui::{
    self, Button, Color32, ColorImage, Context, Pos2, Rect, Scene, Sense, Stroke, TextureHandle,
    Ui, Window, vec2,
};
use bevy_resonant_minds::mind::{Error, ErrorKind};
use resonant_authoring::{OpenFile, Saving};
use resonant_face::{Artwork, Corrections, FacePoint, decode_picture};

use crate::{chore::Chore, shelf::DraftId};

const POINTS: [(FacePoint, &str); 5] = [
    (
        FacePoint::LeftEyeOuter,
        "the outer corner of the eye on your left",
    ),
    (
        FacePoint::RightEyeOuter,
        "the outer corner of the eye on your right",
    ),
    (FacePoint::MouthLeft, "the mouth's corner on your left"),
    (FacePoint::MouthRight, "the mouth's corner on your right"),
    (
        FacePoint::LeftEyeTop,
        "the top of the lashes of the eye on your left",
    ),
];
const NEEDED: usize = 4;
/// A larger picture is shown with fewer pixels.
const LARGEST_TEXTURE: u32 = 2048;

pub(crate) struct Marking {
    pub draft: DraftId,
    picture: PathBuf,
    loading: Chore<ColorImage>,
    saving: Chore<()>,
    texture: Option<(TextureHandle, Rect)>,
    view: Rect,
    clicks: Vec<Pos2>,
}

pub(crate) enum Outcome {
    Saved,
    Closed,
}

impl Marking {
    pub fn new(draft: DraftId, picture: PathBuf) -> Self {
        let path = picture.clone();
        Self {
            draft,
            picture,
            loading: Chore::start(move || load(&path)),
            saving: Chore::default(),
            texture: None,
            view: Rect::ZERO,
            clicks: Vec::new(),
        }
    }

    pub fn has_clicks(&self) -> bool {
        !self.clicks.is_empty()
    }

    pub fn tend(&mut self, context: &Context) -> Result<Option<Outcome>, Error> {
        if let Some(image) = self.loading.poll().transpose()? {
            self.view = Rect::from_min_size(Pos2::ZERO, image.source_size);
            let texture = context.load_texture("marking", image, Default::default());
            self.texture = Some((texture, self.view));
        }
        if self.saving.poll().transpose()?.is_some() {
            return Ok(Some(Outcome::Saved));
        }
        let mut is_open = true;
        let window = Window::new("Mark the face")
            .order(egui::Order::Foreground)
            .open(&mut is_open)
            .collapsible(false);
        window
            .default_size([560., 620.])
            .show(context, |ui| self.show(ui));
        Ok((!is_open && !self.saving.is_busy()).then_some(Outcome::Closed))
    }

    fn show(&mut self, ui: &mut Ui) {
        ui.strong(match POINTS.get(self.clicks.len()) {
            Some((_, place)) => format!("Click {place}."),
            None => "That is all five.".into(),
        });
        ui.horizontal(|ui| {
            let is_ready = self.clicks.len() >= NEEDED && !self.saving.is_busy();
            if ui
                .add_enabled(is_ready, Button::new("Save the points"))
                .clicked()
            {
                let (picture, clicks) = (self.picture.clone(), self.clicks.clone());
                self.saving = Chore::start(move || save(&picture, &clicks));
            }
            if ui.button("Take one back").clicked() {
                self.clicks.pop();
            }
            ui.weak("Ctrl and the wheel zoom. Drag to pan.");
        });
        let Some((texture, whole)) = &self.texture else {
            return drop(ui.spinner());
        };
        let dot = self.view.width() / 140.;
        Scene::new()
            .zoom_range(0.02..=40.)
            .show(ui, &mut self.view, |ui| {
                let image = egui::Image::new((texture.id(), whole.size())).sense(Sense::click());
                let picture = ui.put(*whole, image.bg_fill(Color32::GRAY).alt_text("The picture"));
                if picture.clicked() && self.clicks.len() < POINTS.len() {
                    self.clicks.extend(picture.interact_pointer_pos());
                }
                for &click in &self.clicks {
                    (ui.painter()).circle(
                        click,
                        dot,
                        Color32::GREEN,
                        Stroke::new(dot / 3., Color32::BLACK),
                    );
                }
            });
    }
}

fn load(path: &Path) -> Result<ColorImage, Error> {
    let artwork = Artwork::read(path);
    let folder = || ErrorKind::BadInput.about(path.display())("a folder of stills needs no points");
    let frame = decode_picture(artwork.picture().ok_or_else(folder)??)?;
    let (width, height) = (frame.width() as usize, frame.height() as usize);
    let step = frame.width().max(frame.height()).div_ceil(LARGEST_TEXTURE) as usize;
    let rows = frame
        .pixels()
        .as_chunks::<4>()
        .0
        .chunks(width)
        .step_by(step);
    let bytes = Vec::from_iter(
        rows.flat_map(|row| row.iter().step_by(step))
            .flatten()
            .copied(),
    );
    let image =
        ColorImage::from_rgba_unmultiplied([width, height].map(|it| it.div_ceil(step)), &bytes);
    Ok(image.with_source_size(vec2(width as f32, height as f32)))
}

/// Whatever else the file holds is kept.
fn save(picture: &Path, clicks: &[Pos2]) -> Result<(), Error> {
    let path = Corrections::path_beside(picture);
    let marked = |mut corrections: Corrections| {
        let places = clicks.iter().map(|it| [it.x.round(), it.y.round()]);
        (corrections.points).extend(POINTS.iter().map(|it| it.0).zip(places));
        corrections
    };
    if !path.exists() {
        return OpenFile::create(&path, &marked(Corrections::default())).map(drop);
    }
    let mut file = OpenFile::<Corrections>::open(&path)?.value;
    match file.save(&marked(file.saved().clone()))? {
        Saving::Saved => Ok(()),
        _ => Err(ErrorKind::Io.about(path.display())(
            "it changed while it was being saved",
        )),
    }
}
