//! The CRC-32 of gzip and zip.
//!
//! WebAssembly has no carry-less multiply, and a table-driven CRC there costs several times what inflating a mask
//! does. But the CRC's polynomial divides x^300 + x^155 + x^117 + x^89 + 1, and so any power of it. Reducing a message
//! by that multiple takes only vector XORs, and leaves a short remainder with the same CRC.

use crc32fast::Hasher;

/// How far ahead a byte is added when it is removed: 300 less each exponent, in 16-byte vectors.
const DISTANCES: [usize; 4] = [145 * 16, 183 * 16, 211 * 16, 300 * 16];
const BLOCK_BYTES: usize = DISTANCES[0];
const REMAINDER_BYTES: usize = DISTANCES[3];

/// The CRC of the bytes that gave `crc`, followed by `bytes`.
pub fn extend(crc: u32, bytes: &[u8]) -> u32 {
    if cfg!(target_arch = "wasm32") && bytes.len() > 2 * REMAINDER_BYTES {
        extend_by_folding(crc, bytes)
    } else {
        extend_directly(crc, bytes)
    }
}

fn extend_directly(crc: u32, bytes: &[u8]) -> u32 {
    let mut hasher = Hasher::new_with_initial(crc);
    hasher.update(bytes);
    hasher.finalize()
}

/// For `bytes` longer than the remainder.
fn extend_by_folding(crc: u32, bytes: &[u8]) -> u32 {
    let (head, tail) = bytes.split_at(bytes.len() - REMAINDER_BYTES);
    // The bytes removed most recently. The CRC's state, which is its complement, lands on the message's first four.
    let mut removed = [0; REMAINDER_BYTES + 8 * BLOCK_BYTES];
    removed[..4].copy_from_slice(&(!crc).to_le_bytes());
    let mut end = REMAINDER_BYTES;
    for block in head.chunks(BLOCK_BYTES) {
        let (history, free) = removed.split_at_mut(end);
        fold(history, block, free);
        end += block.len();
        if removed.len() - end < REMAINDER_BYTES {
            removed.copy_within(end - REMAINDER_BYTES..end, 0);
            end = REMAINDER_BYTES;
        }
    }
    // Nothing of the tail is removed.
    removed[end..].fill(0);
    let mut remainder = [0; REMAINDER_BYTES];
    for (index, (block, out)) in tail.chunks(BLOCK_BYTES).zip(remainder.chunks_mut(BLOCK_BYTES)).enumerate() {
        fold(&removed[..end + index * BLOCK_BYTES], block, out);
    }
    extend_directly(!0, &remainder)
}

/// Adds to `block` what the bytes removed before it carry forward.
fn fold(history: &[u8], block: &[u8], out: &mut [u8]) {
    let [a, b, c, d] = DISTANCES.map(|distance| &history[history.len() - distance..][..block.len()]);
    for (at, out) in out[..block.len()].iter_mut().enumerate() {
        *out = block[at] ^ a[at] ^ b[at] ^ c[at] ^ d[at];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folding_gives_the_same_crc() {
        let bytes: Vec<u8> =
            (0..20_000u32).flat_map(|index| crc32fast::hash(&index.to_le_bytes()).to_le_bytes()).collect();
        for length in (REMAINDER_BYTES + 1..bytes.len()).step_by(97) {
            let crc = crc32fast::hash(&length.to_le_bytes());
            assert_eq!(extend_by_folding(crc, &bytes[..length]), extend_directly(crc, &bytes[..length]), "{length}");
        }
    }
}
