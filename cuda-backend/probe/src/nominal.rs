//! What a device says of itself, and the peak rates that follow from it.

use super::gpu::Gpu;
use anyhow::Result;
use cudarc::driver::sys::CUdevice_attribute::*;
use serde::Serialize;
use std::fs;

#[derive(Default, Serialize)]
pub struct Device {
    pub ordinal: u16,
    pub name: String,
    pub compute_capability: String,
    pub multiprocessors: u32,
    /// Whether it shares the host's memory.
    pub integrated: bool,
    /// The latest version of CUDA that the driver supports.
    pub driver_cuda_version: String,
    pub clock_khz: Option<u32>,
    pub memory_clock_khz: Option<u32>,
    pub memory_bus_bits: Option<u32>,
    #[serde(skip)]
    pub(super) link_bytes_per_second: Option<f64>,
}

impl Device {
    pub(super) fn read(gpu: &Gpu, ordinal: u16) -> Result<Self> {
        let optional = |which| gpu.attribute(which).ok().filter(|&value| value > 0);
        let major = gpu.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
        let minor = gpu.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
        let integrated = optional(CU_DEVICE_ATTRIBUTE_INTEGRATED).is_some();
        let version = gpu.driver_version()?;
        Ok(Self {
            ordinal,
            name: gpu.name()?,
            compute_capability: format!("{major}.{minor}"),
            multiprocessors: gpu.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
            integrated,
            driver_cuda_version: format!("{}.{}", version / 1000, version % 1000 / 10),
            clock_khz: optional(CU_DEVICE_ATTRIBUTE_CLOCK_RATE),
            memory_clock_khz: optional(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE),
            memory_bus_bits: optional(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH),
            link_bytes_per_second: if integrated { None } else { read_link(gpu) },
        })
    }

    /// Each lane does one fused multiply-add in a cycle. The driver does not tell how many there are.
    pub(super) fn flop_per_second(&self) -> Option<f64> {
        let lanes = match self.compute_capability.as_str() {
            "6.0" | "7.0" | "7.2" | "7.5" | "8.0" => 64.0,
            "5.0" | "5.2" | "5.3" | "6.1" | "6.2" | "8.6" | "8.7" | "8.9" | "9.0" => 128.0,
            "10.0" | "10.1" | "10.3" | "11.0" | "12.0" | "12.1" => 128.0,
            _ => return None,
        };
        Some(2.0 * lanes * f64::from(self.multiprocessors) * f64::from(self.clock_khz?) * 1e3)
    }

    /// Two transfers in a cycle. An integrated GPU's attributes need not describe the shared memory.
    pub(super) fn memory_bytes_per_second(&self) -> Option<f64> {
        let (hertz, bits) = (f64::from(self.memory_clock_khz?) * 1e3, self.memory_bus_bits?);
        (!self.integrated).then_some(2.0 * hertz * f64::from(bits) / 8.0)
    }
}

/// The best link that the device can have. Its slot may give less.
fn read_link(gpu: &Gpu) -> Option<f64> {
    let address = gpu.pci_address().ok()?.to_lowercase();
    let read = |file| fs::read_to_string(format!("/sys/bus/pci/devices/{address}/{file}")).ok();
    link_bytes_per_second(&read("max_link_speed")?, &read("max_link_width")?)
}

/// In one direction, less the line code: 8b/10b up to 5 GT/s, 128b/130b up to 32, and then none.
fn link_bytes_per_second(speed: &str, width: &str) -> Option<f64> {
    let gigatransfers: f64 = speed.split_once(" GT/s")?.0.parse().ok()?;
    let lanes: u8 = width.trim().parse().ok().filter(|lanes| (1..=32).contains(lanes))?;
    let payload = match gigatransfers {
        ..=5.0 => 0.8,
        ..=32.0 => 128.0 / 130.0,
        _ => 1.0,
    };
    Some(gigatransfers * 1e9 * payload * f64::from(lanes) / 8.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn a100() -> Device {
        Device {
            compute_capability: "8.0".into(),
            multiprocessors: 108,
            clock_khz: Some(1_410_000),
            memory_clock_khz: Some(1_215_000),
            memory_bus_bits: Some(5120),
            ..Device::default()
        }
    }

    fn in_units(rate: Option<f64>, unit: f64) -> Option<f64> {
        rate.map(|rate| (rate / unit).round())
    }

    #[test]
    fn an_a100_has_the_19_5_tflops_and_1555_gb_per_second_that_it_is_sold_with() {
        assert_eq!(in_units(a100().flop_per_second(), 1e11), Some(195.0));
        assert_eq!(in_units(a100().memory_bytes_per_second(), 1e9), Some(1555.0));
    }

    #[test]
    fn what_is_not_known_has_no_nominal_figure() {
        assert_eq!(Device { compute_capability: "99.0".into(), ..a100() }.flop_per_second(), None);
        assert_eq!(Device { clock_khz: None, ..a100() }.flop_per_second(), None);
        assert_eq!(Device { integrated: true, ..a100() }.memory_bytes_per_second(), None);
        assert_eq!(link_bytes_per_second("Unknown\n", "16\n"), None);
        assert_eq!(link_bytes_per_second("8.0 GT/s PCIe\n", "255\n"), None);
    }

    #[test]
    fn a_link_has_the_rate_of_its_pcie_generation() {
        assert_eq!(link_bytes_per_second("5 GT/s\n", "4\n"), Some(2e9));
        assert_eq!(in_units(link_bytes_per_second("16.0 GT/s PCIe\n", "16\n"), 1e8), Some(315.0));
    }
}
