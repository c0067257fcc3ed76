//! `picogp spectrum`.

#[derive(clap::Args)]
pub struct Spectrum {}

impl Spectrum {
    pub fn run(self) -> anyhow::Result<()> {
        anyhow::bail!("`spectrum` is not built yet")
    }
}
