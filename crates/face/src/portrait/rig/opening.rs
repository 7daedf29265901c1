//! The outlines of the mouth and eyes within the mesh.

use glam::Vec2;

use crate::{
    curve::{mix, smoothstep},
    portrait::{
        basis::BASIS,
        topology::{EYES, LOWER_LIP, UPPER_LIP},
    },
};

/// Vertices for each span between landmarks.
const STEPS: usize = 4;
const COLUMNS: usize = 96;

/// A ring of vertices: along the upper edge, and back along the lower.
#[derive(Clone, Copy)]
pub(super) struct Opening {
    first: usize,
    /// The landmarks of the upper and lower edge.
    rows: [&'static [usize]; 2],
}

pub(super) const MOUTH: Opening = Opening {
    first: 0,
    rows: [&UPPER_LIP[0], &LOWER_LIP[0]],
};
pub(super) const EYE_OPENINGS: [Opening; 2] = [
    Opening {
        first: 80,
        rows: [&EYES[0].upper[0], &EYES[0].lower[0]],
    },
    Opening {
        first: 144,
        rows: [&EYES[1].upper[0], &EYES[1].lower[0]],
    },
];

/// A vertex that moves with one place on an opening's edge.
pub(super) struct Follower {
    pub vertex: usize,
    pub place: usize,
    pub is_lower: bool,
    pub share: f32,
}

impl Opening {
    /// Places on an edge run from 0 to this. The edges share both ends.
    pub fn last(self) -> usize {
        (self.rows[0].len() - 1) * STEPS
    }

    /// The upper and lower vertex at `place`.
    pub fn pair(self, place: usize) -> [usize; 2] {
        let ring = 2 * self.last();
        [place, (ring - place) % ring].map(|step| self.first + step)
    }

    pub fn gap(self, vertices: &[Vec2], place: usize) -> f32 {
        let [upper, lower] = self.pair(place);
        vertices[lower].y - vertices[upper].y
    }

    pub fn corners(self, vertices: &[Vec2]) -> [Vec2; 2] {
        [0, self.last()].map(|place| vertices[self.first + place])
    }

    /// Lays the ring on Catmull-Rom splines through its landmarks.
    pub fn trace(self, landmarks: &[Vec2], vertices: &mut [Vec2]) {
        for (edge, row) in self.rows.into_iter().enumerate() {
            for place in 0..=self.last() {
                let span = (place / STEPS).min(row.len() - 2);
                let t = (place - span * STEPS) as f32 / STEPS as f32;
                let (b, c) = (landmarks[row[span]], landmarks[row[span + 1]]);
                let a = span
                    .checked_sub(1)
                    .map_or(2. * b - c, |i| landmarks[row[i]]);
                let d = row.get(span + 2).map_or(2. * c - b, |&i| landmarks[i]);
                let bend = 2. * a - 5. * b + 4. * c - d + t * (3. * (b - c) + d - a);
                vertices[self.pair(place)[edge]] = b + 0.5 * t * (c - a + t * bend);
            }
        }
    }

    /// The vertices within `reach` of the upper and lower edge.
    pub fn followers(self, reach: [f32; 2]) -> Vec<Follower> {
        let layout = &BASIS.vertices;
        let mut followers = Vec::new();
        for (vertex, at) in layout.iter().enumerate() {
            // Distance across counts for more, so that a vertex follows the edge above or below it.
            let distance = |other: usize| ((layout[other] - *at) * Vec2::new(2., 1.)).length();
            let edges = (0..=self.last()).flat_map(|place| [(place, 0), (place, 1)]);
            let nearest = edges
                .map(|(place, edge)| (distance(self.pair(place)[edge]), place, edge))
                .min_by(|a, b| a.0.total_cmp(&b.0));
            if let Some((distance, place, edge)) = nearest.filter(|n| n.0 < reach[n.2]) {
                followers.push(Follower {
                    vertex,
                    place,
                    is_lower: edge == 1,
                    share: smoothstep(reach[edge], 0., distance),
                });
            }
        }
        followers
    }

    pub fn outline(self, vertices: &[Vec2]) -> Outline {
        let [a, b] = self.corners(vertices);
        let (left, width) = (a.x.min(b.x), (a.x - b.x).abs().max(1.));
        let mut edges = [Vec2::ZERO; COLUMNS + 1];
        for edge in 0..2 {
            let point =
                |step| vertices[self.pair(if a.x < b.x { step } else { self.last() - step })[edge]];
            let mut step = 0;
            for (column, ys) in edges.iter_mut().enumerate() {
                let x = left + width * column as f32 / COLUMNS as f32;
                while step + 1 < self.last() && point(step + 1).x < x {
                    step += 1;
                }
                let (from, to) = (point(step), point(step + 1));
                let along = (x - from.x) / (to.x - from.x).max(1e-3);
                ys[edge] = mix(from.y, to.y, along.clamp(0., 1.));
            }
        }
        Outline { left, width, edges }
    }
}

/// An opening as the heights of its edges in each column.
pub(super) struct Outline {
    pub left: f32,
    pub width: f32,
    edges: [Vec2; COLUMNS + 1],
}

impl Outline {
    /// From 0 at the left corner to 1 at the right.
    #[inline]
    pub fn across(&self, x: f32) -> f32 {
        (x - self.left) * self.width.recip()
    }

    /// The y of the upper and lower edge.
    #[inline]
    pub fn edges(&self, across: f32) -> [f32; 2] {
        let place = across.clamp(0., 0.9999) * COLUMNS as f32;
        let column = (place as i32 as usize).min(COLUMNS - 1);
        let ys = mix(
            self.edges[column],
            self.edges[column + 1],
            place - column as i32 as f32,
        );
        ys.into()
    }

    /// How much of a soft spot of radius `softness` lies inside.
    #[inline]
    pub fn coverage(&self, at: Vec2, softness: f32) -> f32 {
        let [top, bottom] = self.edges(self.across(at.x));
        let below = |edge: f32| smoothstep(-softness, softness, at.y - edge);
        (below(top) - below(bottom)).max(0.)
    }

    /// The corners of a box around it, `margin` away.
    pub fn bounds(&self, margin: f32) -> [Vec2; 2] {
        let top = self.edges.iter().fold(f32::MAX, |top, ys| top.min(ys.x));
        let bottom = self.edges.iter().fold(top, |bottom, ys| bottom.max(ys.y));
        let right = self.left + self.width;
        [
            Vec2::new(self.left, top) - margin,
            Vec2::new(right, bottom) + margin,
        ]
    }
}
