//! Random numbers from the operating system, for the server's secrets and the seeds of random
//! fills.

use std::io;

use crate::failure::Result;

/// Returns 64 cryptographically secure random bits.
pub(super) fn random_u64() -> Result<u64> {
    Ok(getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?)
}
