//! Bytes as a model file needs them.

use bytemuck::{cast_slice, cast_slice_mut, pod_collect_to_vec};

const HEADER_LEN: usize = 24;

/// Bytes on an 8-byte boundary.
#[derive(Default)]
pub struct Buffer {
    words: Vec<u64>,
    len: usize,
}

impl Buffer {
    /// A copy.
    pub fn new(bytes: &[u8]) -> Self {
        Self { words: pod_collect_to_vec(bytes), len: bytes.len() }
    }

    /// A copy in whole words, with the length and the checksum that the specification asks for.
    pub fn mended(bytes: &[u8]) -> Self {
        let mut buffer = Self::new(bytes);
        buffer.len = bytes.len().next_multiple_of(8);
        if buffer.len >= HEADER_LEN {
            buffer.words[2] = buffer.len as u64;
            let checksum = crc32fast::hash(&buffer.bytes()[12..]);
            cast_slice_mut(&mut buffer.words)[2] = checksum;
        }
        buffer
    }

    /// Its bytes.
    pub fn bytes(&self) -> &[u8] {
        &cast_slice(&self.words)[..self.len]
    }
}
