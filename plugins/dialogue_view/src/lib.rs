//! A ready, replaceable dialogue scene for Resonant Minds.
