//! Micro-probes of a GPU, for `rangekeeper gpu-probe`. Field names are those of its JSON format.
//!
//! **Internal.** This crate serves the `rangekeeper` command, which pins its version.

#![deny(unsafe_code)]

mod driver;
mod gpu;
mod measure;
mod nominal;
mod roofline;

pub use nominal::Device;
pub use roofline::{Resource, Roofline, Workload};

use anyhow::Result;
use serde::Serialize;

#[derive(Serialize)]
pub struct Findings {
    pub device: Device,
    pub probes: Probes,
    #[serde(flatten)]
    pub roofline: Roofline,
}

#[derive(Serialize)]
pub struct Probes {
    pub launch_call_ns: Figure,
    pub launch_latency_ns: Figure,
    pub event_record_ns: Figure,
    pub empty_kernel_ns: Figure,
    pub event_resolution_ns: Figure,
    pub host_to_device_bytes_per_second: Figure,
    pub device_to_host_bytes_per_second: Figure,
    pub device_memory_bytes_per_second: Figure,
    pub fp32_flop_per_second: Figure,
}

#[derive(Clone, Copy, Serialize)]
pub struct Figure {
    pub measured: Option<f64>,
    pub nominal: Option<f64>,
}

pub fn run(ordinal: u16, workload: Workload) -> Result<Findings> {
    let gpu = gpu::Gpu::open(ordinal)?;
    let device = Device::read(&gpu, ordinal)?;
    let probes = measure::all(&gpu, &device)?;
    let roofline = Roofline::new(workload, &probes)?;
    Ok(Findings { device, probes, roofline })
}
