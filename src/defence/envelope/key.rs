//! The key of a nonce that depends on the message alone.

use std::fmt;

use hmac_sha256::HMAC;

use crate::defence::option::{InvalidOption, SHORTEST_KEY};

#[derive(Clone)]
pub struct Key([u8; 32]);

impl Key {
    pub fn new(key: &[u8]) -> Result<Self, InvalidOption> {
        if key.len() < SHORTEST_KEY {
            return Err(InvalidOption::ShortKey(key.len()));
        }
        // A key of its own, so that a nonce says nothing about a seal under the same key.
        Ok(Self(HMAC::mac("framebreak nonce 1", key)))
    }

    pub fn bits(&self, message: &str) -> u128 {
        let mac = HMAC::mac(message, self.0);
        u128::from_be_bytes(std::array::from_fn(|at| mac[at]))
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Key(..)")
    }
}
