//! Reads MakeHuman's base mesh, shapes and masks. Its unit is the decimetre.

use std::{collections::HashMap, fs, io, path::Path};

use bevy::prelude::*;
use bevy_resonant_minds::{face::ARKIT_NAMES, mind::Error, prelude::ErrorKind};
use flate2::read::GzDecoder;

pub struct Figure {
    /// The vertices of the sexless, ageless mesh. Places on the face are given in its space.
    pub base: Vec<Vec3>,
    /// The same vertices for one person, at rest.
    pub rest: Vec<Vec3>,
    /// And in each of the `ARKIT_NAMES`.
    pub shapes: Vec<Vec<Vec3>>,
    /// The quads of the body, and of the helpers that stand for eyes, teeth, clothes and joints.
    pub groups: HashMap<String, Vec<[usize; 4]>>,
    /// For each vertex, how far it is ear, eyelid, lip and inside of the mouth.
    pub masks: [Vec<f32>; 4],
}

impl Figure {
    pub fn read(folder: &Path) -> Result<Self, Error> {
        Self::parse(folder).map_err(ErrorKind::ModelCorrupt.about("MakeHuman's data"))
    }

    fn parse(folder: &Path) -> Result<Self> {
        let (mut base, mut uvs, mut corners) = (Vec::new(), Vec::new(), Vec::new());
        let (mut groups, mut group) = (HashMap::<_, Vec<_>>::new(), String::new());
        for line in fs::read_to_string(folder.join("base.obj"))?.lines() {
            match Vec::from_iter(line.split([' ', '/']))[..] {
                ["v", x, y, z] => base.push(Vec3::new(x.parse()?, y.parse()?, z.parse()?)),
                ["vt", u, v] => uvs.push(Vec2::new(u.parse()?, 1. - v.parse::<f32>()?)),
                ["g", name] => group = name.into(),
                ["f", ref indices @ ..] if indices.len() == 8 => {
                    let indices = indices.iter().map(|index| Ok(index.parse::<usize>()? - 1));
                    let indices = indices.collect::<Result<Vec<_>>>()?;
                    corners.extend(indices.chunks(2).map(|pair| (pair[0], uvs[pair[1]])));
                    groups
                        .entry(group.clone())
                        .or_default()
                        .push([0, 2, 4, 6].map(|i| indices[i]));
                }
                _ => {}
            }
        }

        let person = GzDecoder::new(fs::File::open(folder.join("person.target.gz"))?);
        let rest = moved(&base, &io::read_to_string(person)?, 1.)?;
        let shape = |name: &str| {
            // These are subtler than the ARKit shapes of the same names.
            let faint = ["mouthSmile", "mouthFrown", "brow"]
                .iter()
                .any(|stem| name.starts_with(stem));
            let target = fs::read_to_string(folder.join(format!("{name}.target")))?;
            moved(&rest, &target, if faint { 1.25 } else { 1. })
        };
        let mask = |name| -> Result<Vec<f32>> {
            let picture = image::open(folder.join(format!("{name}.jpg")))?.into_luma8();
            let mut mask = vec![0_f32; base.len()];
            for &(vertex, uv) in &corners {
                let at = (uv.saturate() * (picture.width() - 1) as f32).as_uvec2();
                mask[vertex] = mask[vertex].max(f32::from(picture.get_pixel(at.x, at.y)[0]) / 255.);
            }
            Ok(mask)
        };
        Ok(Self {
            shapes: ARKIT_NAMES.into_iter().map(shape).collect::<Result<_>>()?,
            masks: [
                mask("ears")?,
                mask("eyelids")?,
                mask("lips")?,
                mask("inside-mouth")?,
            ],
            base,
            rest,
            groups,
        })
    }

    pub fn vertices_of(&self, group: &str) -> impl Iterator<Item = usize> {
        self.groups[group].iter().flatten().copied()
    }

    /// The vertex of `group` that is furthest in `direction`.
    pub fn tip(&self, group: &str, direction: Vec3) -> usize {
        let reach = |vertex: &usize| self.base[*vertex].dot(direction);
        (self
            .vertices_of(group)
            .max_by(|a, b| reach(a).total_cmp(&reach(b))))
        .expect("a group has a face")
    }

    /// The middle of the box around `group`.
    pub fn middle(&self, group: &str, vertices: &[Vec3]) -> Vec3 {
        let places = || self.vertices_of(group).map(|vertex| vertices[vertex]);
        places()
            .fold(Vec3::MAX, Vec3::min)
            .midpoint(places().fold(Vec3::MIN, Vec3::max))
    }
}

/// Each line of a target is a vertex and its offset.
fn moved(vertices: &[Vec3], target: &str, gain: f32) -> Result<Vec<Vec3>> {
    let mut vertices = vertices.to_vec();
    for line in target.lines().filter(|line| !line.starts_with('#')) {
        if let [index, x, y, z] = Vec::from_iter(line.split(' '))[..] {
            vertices[index.parse::<usize>()?] +=
                gain * Vec3::new(x.parse()?, y.parse()?, z.parse()?);
        }
    }
    Ok(vertices)
}
