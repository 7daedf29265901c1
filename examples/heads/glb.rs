//! Writes the bust as a binary glTF: one mesh with ARKit's morph targets, on two bones.

use std::{fs, path::Path};

use bevy::prelude::*;
use bevy_resonant_minds::{face::ARKIT_NAMES, mind::Error, prelude::ErrorKind};
use serde_json::{Value, json};

use crate::{
    bust::{self, Part},
    makehuman::Figure,
};

const METRES: f32 = 0.1;
const FLOAT: u32 = 5126;
const UNSIGNED_BYTE: u32 = 5121;
const UNSIGNED_INT: u32 = 5125;

pub fn write(figure: &Figure, path: &Path) -> Result<(), Error> {
    // With both bones at the origin, the skin needs no bind matrices.
    let pivot = figure.middle("joint-head", &figure.rest);
    let parts = bust::parts(figure, &figure.rest);
    let shapes = Vec::from_iter(figure.shapes.iter().map(|at| bust::parts(figure, at)));

    let mut buffer = Buffer::default();
    let primitives = Vec::from_iter(parts.iter().enumerate().map(|(index, part)| {
        buffer.primitive(part, shapes.iter().map(|shape| &shape[index]), pivot, index)
    }));
    let materials = parts.map(|part| {
        json!({
            "doubleSided": true,
            "pbrMetallicRoughness": { "metallicFactor": 0, "roughnessFactor": part.roughness },
        })
    });
    let mut json = json!({
        "asset": { "version": "2.0", "copyright": "MakeHuman and Mika Suominen, CC0" },
        "scene": 0,
        "scenes": [{ "nodes": [0, 1] }],
        "nodes": [
            { "name": "Bust", "mesh": 0, "skin": 0 },
            { "name": "Chest", "children": [2] },
            { "name": "Head" },
        ],
        "skins": [{ "joints": [1, 2] }],
        "meshes": [{ "primitives": primitives, "extras": { "targetNames": ARKIT_NAMES[..] } }],
        "materials": materials,
        "accessors": buffer.accessors,
        "bufferViews": buffer.views,
        "buffers": [{ "byteLength": buffer.bytes.len() }],
    })
    .to_string()
    .into_bytes();
    json.resize(json.len().next_multiple_of(4), b' ');

    let word = |number: usize| (number as u32).to_le_bytes();
    let header = [
        *b"glTF",
        word(2),
        word(28 + json.len() + buffer.bytes.len()),
    ]
    .concat();
    let chunk = |kind: &[u8], bytes: &[u8]| [&word(bytes.len()), kind, bytes].concat();
    let file = [
        header,
        chunk(b"JSON", &json),
        chunk(b"BIN\0", &buffer.bytes),
    ]
    .concat();
    fs::write(path, file).map_err(ErrorKind::Io.about(path.display()))
}

#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Buffer {
    fn primitive<'a>(
        &mut self,
        part: &Part,
        shapes: impl Iterator<Item = &'a Part>,
        pivot: Vec3,
        material: usize,
    ) -> Value {
        let (normals, count) = (part.normals(), part.positions.len());
        let targets = Vec::from_iter(shapes.map(|shape| {
            let moves = shape
                .positions
                .iter()
                .zip(&part.positions)
                .map(|(to, from)| (to - from) * METRES);
            let turns = shape
                .normals()
                .into_iter()
                .zip(&normals)
                .map(|(to, from)| to - from);
            json!({ "POSITION": self.vectors(moves), "NORMAL": self.vectors(turns) })
        }));
        let weights = part
            .head_shares
            .iter()
            .flat_map(|&share| [1. - share, share, 0., 0.]);
        let indices = part
            .triangles
            .iter()
            .flatten()
            .map(|&index| (index as u32).to_le_bytes());
        json!({
            "attributes": {
                "POSITION": self.vectors(part.positions.iter().map(|at| (at - pivot) * METRES)),
                "NORMAL": self.vectors(normals.into_iter()),
                "COLOR_0": self.vectors(part.colours.iter().copied()),
                "JOINTS_0": self.add("VEC4", UNSIGNED_BYTE, count, (0..count).map(|_| [0, 1, 0, 0])),
                "WEIGHTS_0": self.add("VEC4", FLOAT, count, weights.map(f32::to_le_bytes)),
            },
            "indices": self.add("SCALAR", UNSIGNED_INT, 3 * part.triangles.len(), indices),
            "targets": targets,
            "material": material,
        })
    }

    fn vectors(&mut self, vectors: impl Iterator<Item = Vec3>) -> usize {
        let vectors = Vec::from_iter(vectors);
        let words = vectors
            .iter()
            .flat_map(Vec3::to_array)
            .map(f32::to_le_bytes);
        let index = self.add("VEC3", FLOAT, vectors.len(), words);
        let bound = |pick: fn(Vec3, Vec3) -> Vec3| {
            json!(vectors.iter().copied().reduce(pick).map(<[f32; 3]>::from))
        };
        self.accessors[index]["min"] = bound(Vec3::min);
        self.accessors[index]["max"] = bound(Vec3::max);
        index
    }

    /// Gives the accessor's index.
    fn add(
        &mut self,
        shape: &str,
        component: u32,
        count: usize,
        words: impl Iterator<Item = [u8; 4]>,
    ) -> usize {
        let (start, index) = (self.bytes.len(), self.views.len());
        words.for_each(|word| self.bytes.extend_from_slice(&word));
        self.views.push(
            json!({ "buffer": 0, "byteOffset": start, "byteLength": self.bytes.len() - start }),
        );
        self.accessors.push(json!({ "bufferView": index, "componentType": component, "count": count, "type": shape }));
        index
    }
}
