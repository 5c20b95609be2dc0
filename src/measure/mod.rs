//! How often a real model follows a planted instruction.
