//! A file or a pipe as UTF-8 with Unix line ends, whose start can be read more than once.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

/// The bytes that are kept to look at, which is as far ahead as a pipe can be searched.
const HEAD: usize = 4 << 20;

/// Follows the text, so that a last line with no end can be told. Old files end with it too.
pub const END: u8 = 0x1a;

/// How zip, gzip, zstd, xz and bzip2 files start.
const PACKED: [&[u8]; 5] = [b"PK\x03\x04", b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"\xfd7zXZ", b"BZh"];

pub type Text = Box<dyn Read>;

pub struct Source {
    /// Whole lines from the start.
    head: Rc<[u8]>,
    /// A file that has more, and can be opened again.
    file: Option<PathBuf>,
    encoding: Option<&'static Encoding>,
    /// The size on disk, if it is known.
    pub len: Option<u64>,
}

impl Source {
    /// Opens a file, or standard input for `-`, and also returns all of its text.
    pub fn open(path: &Path, encoding: Option<&'static Encoding>) -> io::Result<(Self, Text)> {
        let (bytes, len): (Text, _) = if path == Path::new("-") {
            (Box::new(io::stdin()), None)
        } else {
            let file = File::open(path)?;
            let metadata = file.metadata()?;
            // Opening /dev/stdin again may share its position.
            let is_plain = metadata.is_file() && !path.starts_with("/dev");
            (Box::new(file), is_plain.then_some(metadata.len()))
        };
        let (mut rest, mut start) = (decode(bytes, encoding), Vec::new());
        let has_more = rest.by_ref().take(HEAD as u64).read_to_end(&mut start)? == HEAD;
        let whole_lines = start.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
        let broken_line = Cursor::new(start.split_off(whole_lines));
        let file = (has_more && len.is_some()).then(|| path.into());
        let source = Self { head: start.into(), file, encoding, len };
        let text = Box::new(source.head().chain(broken_line).chain(rest));
        Ok((source, text))
    }

    pub fn head(&self) -> Text {
        Box::new(Cursor::new(self.head.clone()))
    }

    /// As much of the text as can be read again.
    pub fn again(&self) -> io::Result<Text> {
        match &self.file {
            Some(path) => Ok(decode(Box::new(File::open(path)?), self.encoding)),
            None => Ok(self.head()),
        }
    }

    /// What is wrong with it, if it is no text.
    pub fn flaw(&self) -> Option<&'static str> {
        let is_packed = PACKED.iter().any(|start| self.head.starts_with(start));
        let start = self.head.iter().skip_while(|&&byte| byte == 0).take(8);
        let is_binary = start.filter(|&&byte| byte == 0).count() > 1;
        let flaw =
            is_packed.then_some("is compressed; unpack it, or if it is a workbook save it as CSV");
        flaw.or(is_binary.then_some("is not text; save it as CSV, or pass `--encoding utf-16le`"))
    }
}

fn decode(bytes: Text, encoding: Option<&'static Encoding>) -> Text {
    let text = DecodeReaderBytesBuilder::new().encoding(encoding).bom_override(true).build(bytes);
    Box::new(UnixLines { text: text.chain(&[END, b'\n'][..]), after_return: false })
}

/// Ends every line with one line feed, since that is what `csv` counts lines by.
struct UnixLines<R> {
    text: R,
    after_return: bool,
}

impl<R: Read> Read for UnixLines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let len = self.text.read(buffer)?;
            if len == 0 || !(self.after_return || buffer[..len].contains(&b'\r')) {
                return Ok(len);
            }
            let mut kept = 0;
            for at in 0..len {
                let byte = buffer[at];
                buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                kept += usize::from(!(self.after_return && byte == b'\n'));
                self.after_return = byte == b'\r';
            }
            if kept > 0 {
                return Ok(kept);
            }
        }
    }
}
