//! `picogp replay`.

#[derive(clap::Args)]
pub struct Replay {}

impl Replay {
    pub fn run(self) -> anyhow::Result<()> {
        anyhow::bail!("`replay` is not built yet")
    }
}
