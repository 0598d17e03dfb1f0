//! The likely bottleneck: the resource that a workload keeps busy for longest, at the measured rates.

use super::{Figure, Probes};
use anyhow::{Context, Result};
use serde::Serialize;

/// One cycle of an application.
#[derive(Clone, Copy, Serialize)]
pub struct Workload {
    pub flop: f64,
    pub memory_bytes: f64,
    pub transfer_bytes: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Resource {
    Compute,
    Memory,
    Transfer,
}

#[derive(Serialize)]
pub struct Roofline {
    pub workload: Workload,
    pub compute_ns: f64,
    pub memory_ns: f64,
    pub transfer_ns: f64,
    pub bottleneck: Resource,
    /// A kernel that does fewer operations for each byte of device memory waits for that memory.
    pub balance_flop_per_byte: f64,
}

impl Roofline {
    pub(super) fn new(workload: Workload, probes: &Probes) -> Result<Self> {
        let rate = |figure: Figure| figure.measured.context("the GPU's events measured no time");
        let (up, down) =
            (probes.host_to_device_bytes_per_second, probes.device_to_host_bytes_per_second);
        let (compute, memory) =
            (probes.fp32_flop_per_second, probes.device_memory_bytes_per_second);
        Ok(Self::at_rates(workload, rate(compute)?, rate(memory)?, rate(up)?.min(rate(down)?)))
    }

    fn at_rates(workload: Workload, compute: f64, memory: f64, transfer: f64) -> Self {
        let compute_ns = workload.flop * 1e9 / compute;
        let memory_ns = workload.memory_bytes * 1e9 / memory;
        let transfer_ns = workload.transfer_bytes * 1e9 / transfer;
        let bottleneck = if transfer_ns > compute_ns.max(memory_ns) {
            Resource::Transfer
        } else if memory_ns > compute_ns {
            Resource::Memory
        } else {
            Resource::Compute
        };
        let balance_flop_per_byte = compute / memory;
        Self { workload, compute_ns, memory_ns, transfer_ns, bottleneck, balance_flop_per_byte }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// At 10 TFLOP/s, 500 GB/s and 10 GB/s.
    fn roofline(flop: f64, memory_bytes: f64, transfer_bytes: f64) -> Roofline {
        Roofline::at_rates(Workload { flop, memory_bytes, transfer_bytes }, 1e13, 5e11, 1e10)
    }

    #[test]
    fn each_resource_takes_its_amount_over_its_rate() {
        let it = roofline(1e10, 1e9, 3e7);
        assert_eq!([it.compute_ns, it.memory_ns, it.transfer_ns], [1e6, 2e6, 3e6]);
        assert_eq!(it.balance_flop_per_byte, 20.0);
    }

    #[test]
    fn the_bottleneck_is_what_takes_longest() {
        assert_eq!(roofline(4e10, 1e9, 3e7).bottleneck, Resource::Compute);
        assert_eq!(roofline(1e10, 2e9, 3e7).bottleneck, Resource::Memory);
        assert_eq!(roofline(1e10, 1e9, 3e7).bottleneck, Resource::Transfer);
        assert_eq!(roofline(21.0, 1.0, 0.0).bottleneck, Resource::Compute);
        assert_eq!(roofline(19.0, 1.0, 0.0).bottleneck, Resource::Memory);
    }
}
