//! Planning and running a check.
