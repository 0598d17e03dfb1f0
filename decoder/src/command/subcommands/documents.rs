//! `rangekeeper documents`: what a package has in `share`, made from the command's own help.

use anyhow::{Context, Result};
use clap::{Args, CommandFactory};
use clap_complete::Shell;
use std::fs;
use std::path::PathBuf;

#[derive(Args)]
pub struct Arguments {
    /// A folder such as ~/.local/share
    share: PathBuf,
}

pub fn main(arguments: &Arguments) -> Result<()> {
    let folder = |name| {
        let folder = arguments.share.join(name);
        fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
        anyhow::Ok(folder)
    };
    clap_mangen::generate_to(super::Command::command(), folder("man/man1")?)?;
    for (shell, place, name) in [
        (Shell::Bash, "bash-completion/completions", "rangekeeper"),
        (Shell::Fish, "fish/vendor_completions.d", "rangekeeper.fish"),
        (Shell::Zsh, "zsh/site-functions", "_rangekeeper"),
    ] {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut super::Command::command(), "rangekeeper", &mut script);
        fs::write(folder(place)?.join(name), script)?;
    }
    Ok(())
}
