//! Language models for Resonant Minds: embedded llama.cpp and OpenAI-compatible servers.
