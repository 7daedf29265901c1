//! An egui persona editor and mind viewer for Resonant Minds.
