//! `picogp limit`.

#[derive(clap::Args)]
pub struct Limit {}

impl Limit {
    pub fn run(self) -> anyhow::Result<()> {
        anyhow::bail!("`limit` is not built yet")
    }
}
