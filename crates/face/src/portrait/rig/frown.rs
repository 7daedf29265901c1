//! Hides the portrait's own frown lines under feelings that have none.

use glam::{Vec2, Vec4};

use super::{
    layer::{Canvas, with_alpha},
    mesh::{Mesh, Posed},
    survey::Survey,
};
use crate::{
    curve::smoothstep,
    portrait::{
        basis::BASIS,
        grid::{Grid, luma},
    },
};

/// The landmark between the brows.
const GLABELLA: usize = 9;
/// Half the size of the patch.
const REACH: Vec2 = Vec2::new(24., 32.);

pub(super) struct Frown {
    /// Smooth skin, premultiplied by how creased the portrait is there.
    patch: Grid<Vec4>,
    vertex: usize,
}

impl Frown {
    pub fn new(survey: &Survey, mesh: &Mesh) -> Self {
        let vertex = BASIS.vertex_at(GLABELLA);
        let corner = mesh.rest[vertex] - REACH;
        let size = (2. * REACH).as_usizevec2();
        let own = Grid::from_fn(size.x, size.y, |at| survey.face.sample(corner + at));
        let (smooth, fine) = (own.blur(Vec2::new(3.5, 2.)), own.blur(Vec2::new(0.6, 2.)));
        let creases =
            fine.map(|at, colour| (luma(colour) / (luma(smooth.nearest(at)) + 0.01) - 1.).abs());
        let creases = creases.blur(Vec2::splat(3.));
        let lit = own.map(|at, colour| {
            with_alpha(
                colour,
                smoothstep(0.8, 1.05, luma(colour) / (luma(smooth.nearest(at)) + 0.01)),
            )
        });
        let patch = lit.spread(Vec2::new(4., 2.)).map(|at, colour| {
            let inside = smoothstep(1., 0.6, (at / REACH - 1.).length());
            with_alpha(
                colour,
                0.85 * inside * smoothstep(0.05, 0.11, creases.nearest(at)),
            )
        });
        Self { patch, vertex }
    }

    pub fn bytes(&self) -> usize {
        self.patch.bytes()
    }

    pub fn draw(&self, canvas: &mut Canvas, posed: &Posed, amount: f32) {
        if amount > 0.01 {
            let corner = posed.vertices[self.vertex] - REACH;
            canvas.paint([corner, corner + 2. * REACH], |at| {
                (self.patch.nearest(at - corner).w > 0.)
                    .then(|| self.patch.sample(at - corner) * amount)
            });
        }
    }
}
