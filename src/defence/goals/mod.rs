//! Fact provenance and goal guards.
