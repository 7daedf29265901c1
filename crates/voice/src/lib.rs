//! Text to speech with timed visemes for Resonant Minds.
