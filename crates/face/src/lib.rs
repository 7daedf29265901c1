//! Animates a portrait into a talking face.
