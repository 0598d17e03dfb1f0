//! `rangekeeper gpu-probe`.

use super::output::{self, Format, medium};
use crate::command::render::{self, json};
use anyhow::{Result, ensure};
use clap::Args;
use rangekeeper_probe::Workload;

/// The heading of three options, whose defaults are round figures for a small network on a camera frame.
const WORKLOAD: &str = "One cycle of the work to find the bottleneck of";

#[derive(Args)]
pub struct Arguments {
    /// How to write the result
    #[arg(short, long, value_enum, default_value_t = Format::Table)]
    format: Format,
    /// Which GPU, as CUDA numbers them
    #[arg(long, default_value_t = 0, value_name = "N")]
    device: u16,
    /// Its FP32 operations
    #[arg(long, default_value = "8e9", value_name = "N", help_heading = WORKLOAD)]
    flop: f64,
    /// The bytes of device memory that its kernels read and write
    #[arg(long, default_value = "200e6", value_name = "N", help_heading = WORKLOAD)]
    memory_bytes: f64,
    /// The bytes that it copies between host and device
    #[arg(long, default_value = "6e6", value_name = "N", help_heading = WORKLOAD)]
    transfer_bytes: f64,
}

pub fn main(arguments: &Arguments) -> Result<()> {
    let Arguments { format, device, flop, memory_bytes, transfer_bytes } = *arguments;
    let amounts = [flop, memory_bytes, transfer_bytes];
    ensure!(
        amounts.iter().all(|amount| (0.0..=1e24).contains(amount)) && amounts != [0.0; 3],
        "--flop, --memory-bytes and --transfer-bytes must be from 0 to 1e24, and not all 0"
    );
    let findings = rangekeeper_probe::run(device, Workload { flop, memory_bytes, transfer_bytes })?;
    let text = match format {
        Format::Table => render::probe::table(&findings, medium(None).columns),
        Format::Json => json::pretty(&findings)?,
    };
    output::write(None, text.as_bytes())
}
