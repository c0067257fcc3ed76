//! Where an output file goes. It is checked before the work starts, and written when that is done.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use atomic_write_file::AtomicWriteFile;
use same_file::Handle;
use serde_json::Value;

use crate::output::{report, report_to};

/// How long a named pipe may take to get a reader.
const PATIENCE: Duration = Duration::from_secs(5);

pub struct Destination {
    title: String,
    sink: Sink,
}

enum Sink {
    /// A regular file, which may not exist yet. It is replaced only by a complete one.
    File(PathBuf),
    /// A pipe, a device, or a descriptor from the shell, which is added to.
    Stream(File),
    StandardOutput,
}

impl Destination {
    /// Refuses a path that cannot be written, or that is one of the `inputs`. In both, `-` is the
    /// standard stream.
    pub fn new(path: &Path, inputs: &[&Path]) -> Result<Self> {
        let title = path.display().to_string();
        let sink = Sink::open(path, inputs).with_context(|| format!("cannot write {title}"))?;
        Ok(Self { title, sink })
    }

    /// The destination of a command that also prints a report.
    pub fn beside_report(path: &Path, inputs: &[&Path]) -> Result<Self> {
        ensure!(path != "-", "the report goes to standard output, so `-o` needs a file");
        Self::new(path, inputs)
    }

    pub fn is_standard_output(&self) -> bool {
        matches!(self.sink, Sink::StandardOutput)
    }

    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        let written = match &self.sink {
            Sink::File(path) => AtomicWriteFile::open(path)
                .and_then(|mut file| file.write_all(bytes).and_then(|()| file.commit())),
            Sink::Stream(stream) => { stream }.write_all(bytes),
            Sink::StandardOutput => {
                io::stdout().write_all(bytes).and_then(|()| io::stdout().flush())
            }
        };
        written.with_context(|| format!("cannot write {}", self.title))
    }

    /// Prints a report where it cannot mix with the file.
    pub fn report(&self, fields: &Value, json: bool) -> Result<()> {
        if self.is_standard_output() {
            report_to(&mut io::stderr().lock(), fields, json)
        } else {
            report(fields, json)
        }
    }
}

impl Sink {
    fn open(path: &Path, inputs: &[&Path]) -> Result<Self> {
        if path == "-" {
            return Ok(Self::StandardOutput);
        }
        let found = match fs::metadata(path) {
            Ok(found) => found,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Self::file(path),
            Err(error) => return Err(error.into()),
        };
        ensure!(!found.is_dir(), "it is a folder");
        ensure!(!found.permissions().readonly(), "it is read-only");
        // A socket cannot be opened by its name, even as standard output.
        if links(path).any(|link| link.ends_with("fd/1") && is_descriptor(&link)) {
            refuse_inputs(&Handle::stdout()?, inputs)?;
            return Ok(Self::StandardOutput);
        }

        let opened = Handle::from_file(open_to_append(path)?)?;
        refuse_inputs(&opened, inputs)?;
        if found.is_file() && Handle::stdout().is_ok_and(|stdout| stdout == opened) {
            Ok(Self::StandardOutput)
        } else if found.is_file() && !links(path).any(|link| is_descriptor(&link)) {
            Self::file(path)
        } else {
            Ok(Self::Stream(opened.as_file().try_clone()?))
        }
    }

    /// The file at the end of any links, which stay as they are.
    fn file(path: &Path) -> Result<Self> {
        let target = links(path).last().unwrap_or(path.into());
        let text = target.as_os_str().as_encoded_bytes();
        ensure!(!text.ends_with(b"/"), "it names a folder");
        AtomicWriteFile::open(&target)?.discard()?;
        Ok(Self::File(target))
    }
}

/// A path, and then each place that its links lead to. The system has already found no loop in them.
fn links(path: &Path) -> impl Iterator<Item = PathBuf> {
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), follow)
}

/// Whether it names a file that the shell has opened, perhaps to append to.
fn is_descriptor(path: &Path) -> bool {
    let folder = |path: &Path| path.canonicalize().ok();
    folder(Path::new("/dev/fd")).is_some_and(|own| path.parent().and_then(folder) == Some(own))
}

/// Opening a named pipe waits for its reader, so that is left to a thread.
fn open_to_append(path: &Path) -> Result<File> {
    let ((sender, receiver), path) = (mpsc::channel(), path.to_owned());
    std::thread::spawn(move || sender.send(File::options().append(true).open(path)));
    Ok(receiver.recv_timeout(PATIENCE).ok().context("it is a pipe that nothing reads from")??)
}

fn refuse_inputs(output: &Handle, inputs: &[&Path]) -> Result<()> {
    if !output.as_file().metadata()?.is_file() {
        return Ok(());
    }
    for &input in inputs {
        // Only a regular file can be opened a second time with no effect.
        let (handle, name) = match input {
            _ if input == "-" => (Handle::stdin(), "on standard input".into()),
            _ if input.is_file() => (Handle::from_path(input), input.display().to_string()),
            _ => continue,
        };
        if handle.is_ok_and(|handle| handle == *output) {
            bail!("the output would overwrite its data, {name}; choose another file");
        }
    }
    Ok(())
}
