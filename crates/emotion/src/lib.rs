//! Turns an emotion in words into eight weights.
