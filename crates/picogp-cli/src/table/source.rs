//! A file or a pipe as UTF-8 with Unix line ends, whose start can be read more than once.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

/// The bytes that are kept to look at, which is as far ahead as a pipe can be searched.
const HEAD: u64 = 4 << 20;

/// Follows the text, so that a last line with no end can be told. Old files end with it too.
pub const END: u8 = 0x1a;

/// How zip, gzip, zstd, xz and bzip2 files start.
const PACKED: [&[u8]; 5] = [b"PK\x03\x04", b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"\xfd7zXZ", b"BZh"];

pub type Text = Box<dyn Read>;

pub struct Source {
    /// Whole lines from the start.
    head: Rc<[u8]>,
    pub text: Text,
    /// A second reader of a file's text, or of as much of a pipe's as can be read again.
    pub again: Text,
    /// The size on disk, if it is known.
    pub len: Option<u64>,
}

impl Source {
    /// Opens a file, or standard input for `-`, which messages call by a `title`.
    pub fn open(path: &Path, encoding: Option<&'static Encoding>, title: &str) -> Result<Self> {
        let (is_piped, failure) = (path == Path::new("-"), || format!("cannot read {title}"));
        let open = || File::open(path).map(|file| decode(file, encoding)).with_context(failure);
        let mut rest =
            BufReader::new(if is_piped { decode(io::stdin(), encoding) } else { open()? });
        let mut head = Vec::new();
        rest.by_ref().take(HEAD).read_to_end(&mut head).with_context(failure)?;
        let is_packed = PACKED.iter().any(|start| head.starts_with(start));
        ensure!(
            !is_packed,
            "{title} is compressed; unpack it, or if it is a workbook save it as CSV"
        );
        let start = head.iter().skip_while(|&&byte| byte == 0).take(8);
        let is_text = start.filter(|&&byte| byte == 0).count() < 2;
        ensure!(is_text, "{title} is not text; save it as CSV, or pass `--encoding utf-16le`");
        rest.by_ref().take(HEAD).read_until(b'\n', &mut head).with_context(failure)?;

        // Opening /dev/stdin again may share its position.
        let plain = path.metadata().ok().filter(|it| it.is_file() && !path.starts_with("/dev"));
        let (head, len) = (Rc::from(head), plain.filter(|_| !is_piped).map(|file| file.len()));
        let start = Cursor::new(Rc::clone(&head));
        let again = if len.is_some() { open()? } else { Box::new(start.clone()) };
        Ok(Self { head, text: Box::new(start.chain(rest)), again, len })
    }

    pub fn head(&self) -> Text {
        Box::new(Cursor::new(self.head.clone()))
    }
}

fn decode(bytes: impl Read + 'static, encoding: Option<&'static Encoding>) -> Text {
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
