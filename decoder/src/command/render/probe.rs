//! The table of `gpu-probe`.

use super::grid::{self, Column, Grid, Line};
use crate::command::units::{self, ABSENT, prefixed};
use crate::text;
use rangekeeper_probe::{Device, Figure, Findings, Probes, Resource, Roofline};

const COLUMNS: [Column; 3] =
    [Column::new("measured", 3), Column::new("nominal", 2), Column::new("of nominal", 1)];

pub fn table(findings: &Findings, columns: Option<usize>) -> String {
    let columns = columns.unwrap_or(usize::MAX);
    let prose = |text: String| grid::prose("", &text, columns);
    let grid = Grid { title: "Probe", columns: &COLUMNS, lines: lines(&findings.probes) };
    let (device, roofline) = (on_device(&findings.device), on_bottleneck(&findings.roofline));
    [prose(device), grid.render(columns).unwrap_or_default(), prose(roofline)].join("\n")
}

fn lines(probes: &Probes) -> Vec<Line> {
    let line = |name: &str, figures: [Option<String>; 3]| Line {
        indent: 0,
        name: name.into(),
        cells: figures.map(|figure| figure.unwrap_or(ABSENT.into())).into(),
    };
    let time = |name, Figure { measured, nominal }| {
        line(name, [measured.map(units::duration), nominal.map(units::duration), None])
    };
    let rate = |name, Figure { measured, nominal }, unit| {
        let share = measured.zip(nominal).map(|(it, all)| format!("{:.0}%", 100.0 * it / all));
        let [measured, nominal] = [measured, nominal].map(|it| Some(prefixed(it?, unit)));
        line(name, [measured, nominal, share])
    };
    vec![
        time("launch call", probes.launch_call_ns),
        time("launch latency", probes.launch_latency_ns),
        time("event record call", probes.event_record_ns),
        time("empty kernel between events", probes.empty_kernel_ns),
        time("event resolution", probes.event_resolution_ns),
        rate("host to device", probes.host_to_device_bytes_per_second, "B/s"),
        rate("device to host", probes.device_to_host_bytes_per_second, "B/s"),
        rate("device memory", probes.device_memory_bytes_per_second, "B/s"),
        rate("FP32", probes.fp32_flop_per_second, "FLOP/s"),
    ]
}

fn on_device(device: &Device) -> String {
    format!(
        "GPU {}: {}{}, compute capability {}, {}, driver for CUDA {}",
        device.ordinal,
        text::printable(&device.name),
        if device.integrated { " (integrated)" } else { "" },
        device.compute_capability,
        units::counted(device.multiprocessors.into(), "multiprocessor"),
        device.driver_cuda_version,
    )
}

fn on_bottleneck(roofline: &Roofline) -> String {
    let bottleneck = match roofline.bottleneck {
        Resource::Compute => "compute",
        Resource::Memory => "memory",
        Resource::Transfer => "transfer",
    };
    let work = roofline.workload;
    let [compute, memory, transfer] =
        [roofline.compute_ns, roofline.memory_ns, roofline.transfer_ns].map(units::duration);
    format!(
        "Likely bottleneck: {bottleneck}\n\
         That is for a cycle of {} ({compute}), {} of device memory traffic ({memory}) and {} of \
         transfers ({transfer}). Give your own with --flop, --memory-bytes and --transfer-bytes. \
         A kernel with under {:.1} FLOP for each byte is bound by memory.",
        prefixed(work.flop, "FLOP"),
        prefixed(work.memory_bytes, "B"),
        prefixed(work.transfer_bytes, "B"),
        roofline.balance_flop_per_byte,
    )
}
