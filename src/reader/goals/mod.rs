//! The reference model of provenance and goals.
