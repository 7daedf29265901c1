//! The Big Five as a radar chart.

use std::{array, f32::consts::TAU};

use bevy_egui::egui::{Align2, FontId, Mesh, Sense, Shape, Stroke, Ui, Vec2, vec2};

const SIZE: Vec2 = vec2(170., 146.);
const RADIUS: f32 = 58.;

pub(super) fn show(ui: &mut Ui, traits: [(&str, f32); 5]) {
    let (response, painter) = ui.allocate_painter(SIZE, Sense::hover());
    let centre = response.rect.center() + vec2(0., 6.);
    let at = |axis: usize, level: f32| {
        centre + Vec2::angled(TAU * (axis as f32 / 5. - 0.25)) * RADIUS * level
    };
    let (visuals, grid) = (ui.visuals(), ui.visuals().widgets.noninteractive.bg_stroke);
    for level in [0.5, 1.] {
        let ring = (0..5).map(|axis| at(axis, level)).collect();
        painter.add(Shape::closed_line(ring, grid));
    }

    let corners: [_; 5] = array::from_fn(|axis| at(axis, traits[axis].1.clamp(0., 1.)));
    // The outline need not be convex, so it is filled as a fan.
    let (mut fan, fill) = (
        Mesh::default(),
        visuals.selection.bg_fill.gamma_multiply(0.7),
    );
    for point in corners.into_iter().chain([centre]) {
        fan.colored_vertex(point, fill);
    }
    for (axis, (name, _)) in traits.into_iter().enumerate() {
        fan.add_triangle(5, axis as u32, (axis as u32 + 1) % 5);
        painter.line_segment([centre, at(axis, 1.)], grid);
        let (initial, font) = (name[..1].to_uppercase(), FontId::proportional(12.));
        let colour = visuals.text_color();
        painter.text(at(axis, 1.18), Align2::CENTER_CENTER, initial, font, colour);
    }
    painter.add(fan);
    let outline = Stroke::new(1.5, visuals.selection.stroke.color);
    for axis in 0..5 {
        painter.line_segment([corners[axis], corners[(axis + 1) % 5]], outline);
    }
}
