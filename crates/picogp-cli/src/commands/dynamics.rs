//! `picogp dynamics`.

#[derive(clap::Args)]
pub struct Dynamics {}

impl Dynamics {
    pub fn run(self) -> anyhow::Result<()> {
        anyhow::bail!("`dynamics` is not built yet")
    }
}
