//! Compresses a GIF's frame in pieces, so that a budget can stop even a vast one.

use std::io;

use weezl::encode::Encoder;
use weezl::{BitOrder, LzwStatus};

use super::theme::Ink;
use crate::base::{Meter, Result};

/// The pixels between two looks at the budget.
const BATCH: usize = 1 << 16;

/// The bits of an ink, and then the codes.
pub(super) fn compress(inks: &[Ink], meter: &mut Meter<'_>) -> Result<Vec<u8>> {
    // The format allows no fewer than two bits.
    let bits = inks.iter().fold(3, |all, ink| all | ink).ilog2() as u8 + 1;
    let (mut encoder, mut codes) = (Encoder::new(BitOrder::Lsb, bits), vec![bits]);
    let (mut rest, mut piece) = (inks, [0; 1 << 12]);
    loop {
        let batch = &rest[..rest.len().min(BATCH)];
        if batch.len() == rest.len() {
            encoder.finish();
        }
        let step = encoder.encode_bytes(batch, &mut piece);
        meter.spend(8 * (step.consumed_in + step.consumed_out) as u64)?;
        codes.extend(&piece[..step.consumed_out]);
        rest = &rest[step.consumed_in..];
        if matches!(step.status.map_err(io::Error::other)?, LzwStatus::Done) {
            return Ok(codes);
        }
    }
}
