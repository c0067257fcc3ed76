//! Reading a model's words in place. `docs/model-format.md` has the layout.

/// The words not yet read.
#[derive(Clone, Copy, Debug)]
pub struct Words<'a>(pub &'a [i32]);

impl<'a> Words<'a> {
    pub fn take(&mut self, len: usize) -> Option<&'a [i32]> {
        self.0.split_off(..len)
    }

    pub fn count(&mut self) -> Option<usize> {
        usize::try_from(*self.0.split_off_first()?).ok()
    }

    pub fn records<const N: usize>(&mut self, count: usize) -> Option<&'a [[i32; N]]> {
        let records = self.0.as_chunks().0.get(..count)?;
        self.take(N * count).map(|_| records)
    }
}

/// One of several runs of equal length, or nothing past the last.
pub fn nth_run(words: &[i32], index: usize, len: usize) -> &[i32] {
    words.get(index * len..(index + 1) * len).unwrap_or_default()
}
