//! Rows of bits, counted from the lowest bit of the first word.

use std::ops::Range;

#[inline]
pub fn set_bits(words: &mut [u64], range: Range<usize>) {
    if range.is_empty() {
        return;
    }
    let last = range.end - 1;
    let mut bits = u64::MAX << (range.start % 64);
    for word in &mut words[range.start / 64..last / 64] {
        *word |= std::mem::replace(&mut bits, u64::MAX);
    }
    words[last / 64] |= bits & (u64::MAX >> (63 - last % 64));
}

#[inline(always)]
pub fn for_each_bit(mut word: u64, mut visit: impl FnMut(usize)) {
    while word != 0 {
        visit(word.trailing_zeros() as usize);
        word &= word - 1;
    }
}
