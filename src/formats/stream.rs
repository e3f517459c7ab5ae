//! Plain or compressed bytes, lent out piece by piece from a buffer that stays in the processor's cache.

use std::io::Read;
use std::ops::Range;

use bzip2::bufread::MultiBzDecoder;
use sirocco::Format;
use sirocco::inflate::{Decoder, MIN_BUFFER_LEN};

use super::{FormatError, checksum, limits};

const BUFFER_BYTES: usize = 192 << 10;
const GZIP_MAGIC: &[u8] = b"\x1f\x8b\x08";

/// How far past the data a stream is followed to reach its checksum.
const MAX_TRAILING_BYTES: usize = 16 << 20;

pub struct Stream<'a> {
    source: Source<'a>,
    /// The part of the source's bytes that has not been lent yet.
    unread: Range<usize>,
    /// Joins a piece that straddles two fills of the buffer.
    joined: Vec<u8>,
}

enum Source<'a> {
    Plain(&'a [u8]),
    Deflate(Box<Inflater<'a>>),
    Bzip2(Box<MultiBzDecoder<&'a [u8]>>, Vec<u8>),
}

/// What vouches for inflated bytes.
#[derive(Clone, Copy, PartialEq)]
enum Check {
    /// The decoder, or the caller.
    Elsewhere,
    GzipTrailer,
    Crc(u32),
}

impl<'a> Stream<'a> {
    pub fn plain(bytes: &'a [u8]) -> Self {
        Self { source: Source::Plain(bytes), unread: 0..bytes.len(), joined: Vec::new() }
    }

    /// Gzip if it starts as gzip does, and plain if not.
    pub fn maybe_gzip(bytes: &'a [u8]) -> Result<Self, FormatError> {
        if bytes.starts_with(GZIP_MAGIC) { Self::zlib_or_gzip(bytes) } else { Ok(Self::plain(bytes)) }
    }

    pub fn zlib_or_gzip(bytes: &'a [u8]) -> Result<Self, FormatError> {
        if !bytes.starts_with(GZIP_MAGIC) {
            return Ok(Self::inflating(Format::Zlib, bytes, Check::Elsewhere, u64::MAX));
        }
        let body = gzip_body(bytes).ok_or_else(FormatError::cut_short)?;
        Ok(Self::inflating(Format::Deflate, body, Check::GzipTrailer, u64::MAX))
    }

    /// Deflate with no checksum, of about `size_bytes` once inflated.
    pub fn deflate(bytes: &'a [u8], size_bytes: u64) -> Self {
        Self::inflating(Format::Deflate, bytes, Check::Elsewhere, size_bytes)
    }

    pub fn bzip2(bytes: &'a [u8]) -> Self {
        let source = Source::Bzip2(Box::new(MultiBzDecoder::new(bytes)), vec![0; BUFFER_BYTES]);
        Self { source, unread: 0..0, joined: Vec::new() }
    }

    pub fn zip_member(packed: &'a [u8], method: u16, crc32: u32, size_bytes: u64) -> Result<Self, FormatError> {
        match method {
            _ if size_bytes / limits::MAX_DEFLATE_RATIO > packed.len() as u64 && method <= 8 => {
                Err(FormatError::cut_short())
            }
            0 if checksum::extend(0, packed) == crc32 => Ok(Self::plain(packed)),
            0 => Err(wrong_checksum()),
            8 => Ok(Self::inflating(Format::Deflate, packed, Check::Crc(crc32), size_bytes)),
            _ => Err(FormatError::Unsupported(format!(
                "it is zipped with method {method}, not with Deflate. Unpack it first, or zip it again"
            ))),
        }
    }

    fn inflating(format: Format, input: &'a [u8], check: Check, size_bytes: u64) -> Self {
        let buffer = vec![0; (size_bytes.min(BUFFER_BYTES as u64) as usize + 1024).max(MIN_BUFFER_LEN + 1024)];
        let inflater = Inflater { decoder: Decoder::new(format), input, buffer, end: 0, done: false, check, crc: 0 };
        Self { source: Source::Deflate(Box::new(inflater)), unread: 0..0, joined: Vec::new() }
    }

    /// The next `length` bytes, which the caller has limited.
    #[inline]
    pub fn take(&mut self, length: usize) -> Result<&[u8], FormatError> {
        if self.unread.len() >= length {
            self.unread.start += length;
            return Ok(&self.source.bytes()[self.unread.start - length..self.unread.start]);
        }
        let mut joined = std::mem::take(&mut self.joined);
        joined.clear();
        self.for_each(length as u64, 1, &mut |piece| {
            joined.extend_from_slice(piece);
            Ok(())
        })?;
        self.joined = joined;
        Ok(&self.joined)
    }

    /// Lends the next `count` items of `width` bytes, in pieces of whole items.
    pub fn for_each(
        &mut self,
        mut count: u64,
        width: usize,
        visit: &mut dyn FnMut(&[u8]) -> Result<(), FormatError>,
    ) -> Result<(), FormatError> {
        while count > 0 {
            if self.unread.is_empty() {
                self.unread = self.source.fill()?.ok_or_else(FormatError::cut_short)?;
                continue;
            }
            let items = count.min((self.unread.len().min(BUFFER_BYTES) / width).max(1) as u64);
            visit(self.take(items as usize * width)?)?;
            count -= items;
        }
        Ok(())
    }

    pub fn skip(&mut self, length: u64) -> Result<(), FormatError> {
        if length > limits::MAX_BUFFER_BYTES {
            return Err(FormatError::damaged(format!("its data is said to start at byte {length}")));
        }
        self.for_each(length, 1, &mut |_| Ok(()))
    }

    /// All of a stream that should have `length` bytes.
    pub fn into_vec(mut self, length: u64) -> Result<Vec<u8>, FormatError> {
        let mut bytes = limits::buffer(length)?;
        self.for_each(length, 1, &mut |piece| {
            bytes.extend_from_slice(piece);
            Ok(())
        })?;
        if self.finish()? > 0 { Err(too_long()) } else { Ok(bytes) }
    }

    /// Verifies the checksum, and gives the number of bytes left over.
    pub fn finish(mut self) -> Result<usize, FormatError> {
        let mut left = self.unread.len();
        while let Some(filled) = self.source.fill()? {
            left += filled.len();
            if left > MAX_TRAILING_BYTES {
                return Err(too_long());
            }
        }
        Ok(left)
    }
}

impl Source<'_> {
    #[inline]
    fn bytes(&self) -> &[u8] {
        match self {
            Self::Plain(bytes) => bytes,
            Self::Deflate(inflater) => &inflater.buffer,
            Self::Bzip2(_, buffer) => buffer,
        }
    }

    /// Where in [`Self::bytes`] the next bytes are, or nothing at the end.
    fn fill(&mut self) -> Result<Option<Range<usize>>, FormatError> {
        match self {
            Self::Plain(_) => Ok(None),
            Self::Deflate(inflater) => inflater.fill(),
            Self::Bzip2(decoder, buffer) => {
                let length = decoder.read(buffer).map_err(FormatError::damaged)?;
                Ok((length > 0).then_some(0..length))
            }
        }
    }
}

struct Inflater<'a> {
    decoder: Decoder,
    input: &'a [u8],
    buffer: Vec<u8>,
    /// Where the decoder's output so far ends in `buffer`.
    end: usize,
    done: bool,
    check: Check,
    crc: u32,
}

impl Inflater<'_> {
    fn fill(&mut self) -> Result<Option<Range<usize>>, FormatError> {
        if self.done {
            return Ok(None);
        }
        if self.end > 0 {
            self.end -= self.decoder.make_room(&mut self.buffer);
        }
        let progress = self.decoder.decompress(self.input, &mut self.buffer, true).map_err(FormatError::damaged)?;
        let filled = self.end..self.end + progress.output.len();
        if self.check != Check::Elsewhere {
            self.crc = checksum::extend(self.crc, progress.output);
        }
        (self.input, self.end, self.done) = (&self.input[progress.consumed..], filled.end, progress.done);
        match self.check {
            Check::Crc(expected) if self.done && expected != self.crc => return Err(wrong_checksum()),
            Check::GzipTrailer if self.done => self.end_gzip_member()?,
            _ => {}
        }
        Ok(Some(filled))
    }

    /// Parallel compressors write several gzip members, one after the other.
    fn end_gzip_member(&mut self) -> Result<(), FormatError> {
        let (trailer, rest) = self.input.split_first_chunk::<8>().ok_or_else(FormatError::cut_short)?;
        if trailer[..4] != self.crc.to_le_bytes() {
            return Err(wrong_checksum());
        }
        if let Some(body) = gzip_body(rest) {
            (self.input, self.end, self.done, self.crc) = (body, 0, false, 0);
        }
        Ok(())
    }
}

/// What follows a gzip header (RFC 1952). The decoder could skip it, but would then use a slower CRC.
fn gzip_body(bytes: &[u8]) -> Option<&[u8]> {
    let flags = *bytes.strip_prefix(GZIP_MAGIC)?.first()?;
    let [header_crc, extra, name, comment] = [2, 4, 8, 16].map(|bit| flags & bit != 0);
    let mut rest = bytes.get(10..)?;
    if extra {
        rest = rest.get(2 + usize::from(u16::from_le_bytes(*rest.first_chunk()?))..)?;
    }
    for _ in 0..u8::from(name) + u8::from(comment) {
        rest = &rest[rest.iter().position(|&byte| byte == 0)? + 1..];
    }
    rest.get(if header_crc { 2 } else { 0 }..)
}

pub(super) fn wrong_checksum() -> FormatError {
    FormatError::damaged("its checksum is wrong")
}

pub(super) fn too_long() -> FormatError {
    FormatError::damaged("it holds more data than its header says")
}
