//! The CRC-32 of gzip and zip, fast without a carry-less multiply.
//!
//! WebAssembly has no such instruction, and a table-driven CRC there costs several times what inflating a mask does.
//! Masks are mostly zeros, and a stretch of zeros of any length is one multiplication of the CRC's state.

use crc32fast::Hasher;

use crate::mask::common_prefix_len;

/// Below this, a stretch of zeros is quicker to hash than to skip.
const BLOCK_BYTES: usize = if cfg!(target_arch = "wasm32") { 1 << 10 } else { 1 << 14 };

/// The CRC of the bytes that gave `crc`, followed by `bytes`.
pub fn extend(mut crc: u32, mut bytes: &[u8]) -> u32 {
    let is_zero = |block: &[u8]| block[0] == 0 && common_prefix_len(&block[1..], block) == BLOCK_BYTES - 1;
    while !bytes.is_empty() {
        let zeros = BLOCK_BYTES * bytes.chunks(BLOCK_BYTES).take_while(|block| is_zero(block)).count();
        // `combine` shifts its left side by the length of its right. The state is the CRC's complement.
        let mut state = Hasher::new_with_initial(!crc);
        state.combine(&Hasher::new_with_initial_len(0, zeros as u64));
        bytes = &bytes[zeros..];

        let others = bytes.chunks(BLOCK_BYTES).take_while(|block| !is_zero(block)).map(<[u8]>::len).sum();
        let mut hasher = Hasher::new_with_initial(!state.finalize());
        hasher.update(&bytes[..others]);
        (crc, bytes) = (hasher.finalize(), &bytes[others..]);
    }
    crc
}
