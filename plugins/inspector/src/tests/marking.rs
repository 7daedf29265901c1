use resonant_face::{Corrections, FacePoint};

use super::*;

const PICTURE: &[u8] = include_bytes!("../../../../assets/faces/ilse.png");

/// The picture is read and the points are written on threads of their own.
fn wait_for(studio: &mut Studio, is_done: impl Fn(&Studio) -> bool) {
    assert!((0..2000).any(|_| {
        thread::sleep(Duration::from_millis(5));
        studio.ui.step();
        is_done(studio)
    }));
}

#[test]
fn five_clicks_are_saved_beside_the_picture_with_what_was_there() {
    let said = "personas/ilse.png.face.json";
    let mut studio = Studio::with(&[
        (MARA, r#"(name: "Mara", portrait: "ilse.png")"#),
        (said, "{ \"style\": \"flat\" // Mine.\n}"),
    ]);
    let path = studio.path("personas/ilse.png");
    fs::write(&path, PICTURE).unwrap();
    studio.click("Mara");
    studio.click("Mark the face…");
    wait_for(&mut studio, |it| {
        it.ui.query_by_label("The picture").is_some()
    });
    studio.settle();

    let middle = studio.field("Mark the face").rect().center();
    for (x, y) in [(-60., 0.), (60., 0.), (-20., 70.), (20., 70.), (-40., -20.)] {
        let at = middle + egui::vec2(x, y);
        studio.ui.drag_at(at);
        studio.ui.drop_at(at);
        studio.ui.step();
    }
    studio.click("Save the points");
    wait_for(&mut studio, |it| it.read(said).contains("left_eye_top"));
    let points = Corrections::read_beside(&path).unwrap().points;
    let [left, right] = [FacePoint::LeftEyeOuter, FacePoint::RightEyeOuter].map(|it| points[&it]);
    assert!(
        (left[0] + right[0] - 512.).abs() < 12. && left[1] == right[1],
        "{points:?}"
    );
    assert!(points.len() == 5 && studio.read(said).contains("// Mine."));
}
