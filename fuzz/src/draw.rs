//! Choices, numbers and kernel text from a fuzzer's bytes. When those run out, all are zero.

use arbitrary::{Arbitrary, Unstructured};

pub struct Draw<'a>(Unstructured<'a>);

impl<'a> Draw<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(Unstructured::new(bytes))
    }

    /// The first line as kernel text, with a drawn number for each `?`, and the rest to draw from.
    pub fn after_text(bytes: &'a [u8]) -> (String, Self) {
        let mut parts = bytes.splitn(2, |&byte| byte == b'\n');
        let line = String::from_utf8_lossy(parts.next().unwrap_or_default());
        let mut draw = Self::new(parts.next().unwrap_or_default());
        let fill = |c: char| if c == '?' { format!("{:e}", draw.wild().abs()) } else { c.into() };
        (line.chars().map(fill).collect(), draw)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn any<T: Arbitrary<'a> + Default>(&mut self) -> T {
        self.0.arbitrary().unwrap_or_default()
    }

    pub fn below(&mut self, limit: usize) -> usize {
        usize::from(self.any::<u8>()) % limit
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// From −4 to 4, in steps so coarse that repeats are common.
    pub fn tame(&mut self) -> f64 {
        f64::from(self.any::<i8>()) / 32.0
    }

    /// Mostly tame, but of any size, and maybe not finite.
    pub fn wild(&mut self) -> f64 {
        match self.any::<u8>() {
            0..224 => self.tame(),
            224..232 => self.tame().round(),
            232..240 => self.tame() * 2f64.powi(self.any::<i8>().into()),
            240..244 => 1.7e9 + self.tame(),
            244..250 => self.any::<f32>().into(),
            250.. => self.any(),
        }
    }

    pub fn rows(&mut self, count: usize, len: usize) -> Vec<Vec<f64>> {
        (0..count).map(|_| (0..len).map(|_| self.wild()).collect()).collect()
    }
}
