use anyhow::Result;
use clap::Parser;

/// Rangekeeper's build and check commands.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Print the include folder of NVIDIA's NVTX headers, fetching them if need be.
    Headers,
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Headers => println!("{}", xtask::headers::current()?.display()),
    }
    Ok(())
}
