//! Reads, checks and writes Resonant Minds personas and scenarios.
