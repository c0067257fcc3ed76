//! The envelope of a model file: its header, its checksum and its run of sections.

use core::range::Range;

use bytemuck::{Pod, Zeroable, bytes_of, pod_read_unaligned};

use super::{FileError, Tag, VERSION};
use crate::num::{Precision, Real};

/// The high bit and the line break show a file that was treated as text.
const MAGIC: [u8; 8] = *b"\x89picogp\n";
const ALIGNMENT: usize = 8;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Header {
    magic: [u8; 8],
    /// Of every byte after it.
    checksum: u32,
    version: u16,
    float_size: u16,
    len: u64,
}

const CHECKED_FROM: usize = core::mem::offset_of!(Header, version);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SectionHeader {
    tag: Tag,
    reserved: u32,
    len: u64,
}

fn checksum(bytes: &[u8]) -> u32 {
    let checked = &bytes[CHECKED_FROM..];
    cfg_select! {
        feature = "std" => crc32fast::hash(checked),
        _ => {
            // Firmware needs the 16 KB that tables would take more than it needs their speed.
            static CRC: crc::Crc<u32, crc::NoTable> =
                crc::Crc::<u32, crc::NoTable>::new(&crc::CRC_32_ISO_HDLC);
            CRC.checksum(checked)
        }
    }
}

pub fn header(bytes: &[u8]) -> Result<Header, FileError> {
    if bytes.is_empty() || !bytes.iter().zip(MAGIC).all(|(&byte, magic)| byte == magic) {
        return Err(FileError::NotAModel);
    }
    let needed = size_of::<Header>();
    let too_short = FileError::TooShort { needed: needed as u64, available: bytes.len() };
    let header: Header = pod_read_unaligned(bytes.get(..needed).ok_or(too_short)?);
    if header.version == VERSION { Ok(header) } else { Err(FileError::Version(header.version)) }
}

/// The precision that a model file says it is in, which is the one to open it in.
/// One in fixed point is [`FileError::FixedPoint`].
pub fn precision_of(bytes: &[u8]) -> Result<Precision, FileError> {
    header(bytes)?.precision()?.ok_or(FileError::FixedPoint)
}

impl Header {
    /// `None` is fixed point.
    pub fn precision(self) -> Result<Option<Precision>, FileError> {
        match self.float_size {
            0 => Ok(None),
            4 => Ok(Some(Precision::F32)),
            8 => Ok(Some(Precision::F64)),
            _ => Err(FileError::NotAModel),
        }
    }
}

/// The file at the start of `bytes`, if it is whole, aligned and in precision `T`.
pub fn verify<T: Real>(bytes: &[u8]) -> Result<&[u8], FileError> {
    verify_as(bytes, Some(T::PRECISION))
}

/// The file at the start of `bytes`, if it is whole, aligned and in the `wanted` precision, where
/// `None` is fixed point.
pub fn verify_as(bytes: &[u8], wanted: Option<Precision>) -> Result<&[u8], FileError> {
    let header = header(bytes)?;
    let precision = header.precision()?;
    let file = usize::try_from(header.len).ok().and_then(|len| bytes.get(..len));
    let file = file.ok_or(FileError::TooShort { needed: header.len, available: bytes.len() })?;
    let well_sized = file.len() >= size_of::<Header>() && file.len() % ALIGNMENT == 0;
    if !well_sized || checksum(file) != header.checksum {
        Err(FileError::Checksum)
    } else if precision != wanted {
        Err(precision.map_or(FileError::FixedPoint, FileError::Precision))
    } else if file.as_ptr().addr() % ALIGNMENT != 0 {
        Err(FileError::Misaligned)
    } else {
        Ok(file)
    }
}

/// Shows `visit` each section of a verified file: its tag, and where its bytes are.
pub fn for_each_section(
    file: &[u8],
    mut visit: impl FnMut(Tag, Range<usize>) -> Result<(), FileError>,
) -> Result<(), FileError> {
    let mut next = size_of::<Header>();
    while next < file.len() {
        let start = next + size_of::<SectionHeader>();
        let header = file.get(next..start).ok_or(FileError::Section(*b"last"))?;
        let SectionHeader { tag, reserved, len } = pod_read_unaligned(header);
        if reserved != 0 || len > (file.len() - start) as u64 {
            return Err(FileError::Section(tag));
        }
        let end = start + len as usize;
        visit(tag, Range { start, end })?;
        next = end.next_multiple_of(ALIGNMENT);
    }
    Ok(())
}

/// The bytes in a file of these sections.
pub fn measure(sections: impl Fn(&mut Writer<'_>)) -> usize {
    let mut file = Writer::new(&mut []);
    sections(&mut file);
    file.len
}

/// Writes a file at the start of `buffer`, and returns its length. On an error the buffer is untouched.
pub fn write(
    precision: Option<Precision>,
    buffer: &mut [u8],
    sections: impl Fn(&mut Writer<'_>),
) -> Result<usize, FileError> {
    let len = measure(&sections);
    if len > buffer.len() {
        return Err(FileError::TooShort { needed: len as u64, available: buffer.len() });
    }
    let mut file = Writer::new(buffer);
    sections(&mut file);
    file.seal(precision);
    Ok(len)
}

#[cfg(feature = "alloc")]
pub fn to_vec(
    precision: Option<Precision>,
    sections: impl Fn(&mut Writer<'_>),
) -> alloc::vec::Vec<u8> {
    let mut bytes = alloc::vec![0; measure(&sections)];
    // It was just measured, so it fits.
    _ = write(precision, &mut bytes, sections);
    bytes
}

/// Writes what fits of a file and counts all of it, so that an empty buffer measures the file.
pub struct Writer<'a> {
    buffer: &'a mut [u8],
    len: usize,
}

impl<'a> Writer<'a> {
    fn new(buffer: &'a mut [u8]) -> Self {
        Self { buffer, len: size_of::<Header>() }
    }

    fn put(&mut self, at: usize, bytes: &[u8]) {
        if let Some(place) = self.buffer.get_mut(at..at + bytes.len()) {
            place.copy_from_slice(bytes);
        }
    }

    pub fn append(&mut self, bytes: &[u8]) {
        self.put(self.len, bytes);
        self.len += bytes.len();
    }

    /// Writes a section of whatever `body` appends.
    pub fn section_with(&mut self, tag: Tag, body: impl FnOnce(&mut Self)) {
        let at = self.len;
        self.len += size_of::<SectionHeader>();
        let start = self.len;
        body(self);
        self.put(at, bytes_of(&SectionHeader { tag, reserved: 0, len: (self.len - start) as u64 }));
        self.append(&[0; ALIGNMENT][..self.len.next_multiple_of(ALIGNMENT) - self.len]);
    }

    pub fn section(&mut self, tag: Tag, items: &[impl Pod]) {
        self.section_with(tag, |writer| writer.append(bytemuck::cast_slice(items)));
    }

    /// Writes the header of a file that fitted its buffer. A precision of `None` is fixed point.
    fn seal(mut self, precision: Option<Precision>) {
        let float_size = match precision {
            None => 0,
            Some(Precision::F32) => 4,
            Some(Precision::F64) => 8,
        };
        let len = self.len as u64;
        let mut header = Header { magic: MAGIC, checksum: 0, version: VERSION, float_size, len };
        self.put(0, bytes_of(&header));
        header.checksum = checksum(&self.buffer[..self.len]);
        self.put(0, bytes_of(&header));
    }
}

impl core::fmt::Write for Writer<'_> {
    fn write_str(&mut self, text: &str) -> core::fmt::Result {
        self.append(text.as_bytes());
        Ok(())
    }
}
