//! Reads speech and facial expression from sound and pictures.
