//! A model file, read into aligned memory.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use picogp::file::{ModelFile, precision_of};
use picogp::{Precision, Real};

pub struct StoredModel {
    path: PathBuf,
    words: Vec<u64>,
    len: usize,
}

impl StoredModel {
    pub fn read(path: &Path) -> Result<Self> {
        let read = || -> std::io::Result<Self> {
            let mut file = File::open(path)?;
            let len = usize::try_from(file.metadata()?.len()).map_err(std::io::Error::other)?;
            let mut words = vec![0; len.div_ceil(8)];
            file.read_exact(&mut bytemuck::cast_slice_mut(&mut words)[..len])?;
            Ok(Self { path: path.into(), words, len })
        };
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    fn bytes(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.words)[..self.len]
    }

    pub fn precision(&self) -> Result<Precision> {
        precision_of(self.bytes()).with_context(|| self.path.display().to_string())
    }

    pub fn open<T: Real>(&self) -> Result<ModelFile<'_, T>> {
        ModelFile::open(self.bytes()).with_context(|| self.path.display().to_string())
    }
}
