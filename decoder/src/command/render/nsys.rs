//! The `nsys-csv` format: the reports of `nsys stats -f csv` that a log can fill.

use super::csv::{inert, one_decimal};
use super::notes;
use crate::report::{Durations, GpuWork, Kind, Name, Report};
use anyhow::Result;
use clap::ValueEnum;

const FIGURES: &str =
    "Time (%),Total Time (ns),Instances,Avg (ns),Med (ns),Min (ns),Max (ns),StdDev (ns)";

const NO_KERNELS: &str = "No kernel was launched by code that is linked with the wrap flags of \
    -lrangekeeper_cuda, or the filters leave none.";

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
#[value(rename_all = "snake_case")]
pub enum NsysReport {
    /// Ranges
    #[default]
    NvtxSum,
    /// Kernels
    CudaGpuKernSum,
}

/// A row's figures, and the cells that follow them.
type CsvLine<'a> = (&'a Durations, Vec<Vec<u8>>);

impl NsysReport {
    pub(super) fn render(self, report: &Report, is_terminal: bool) -> Result<Vec<u8>> {
        let (headings, mut rows) = match self {
            Self::NvtxSum => ("Style,Range", range_rows(report, is_terminal)),
            Self::CudaGpuKernSum => ("Name", kernels(report).map(kernel_row).collect()),
        };
        rows.retain(|(all, _)| all.count > 0);
        let all_ns: f64 = rows.iter().map(|(all, _)| all.total_ns as f64).sum();
        let mut out = csv::Writer::from_writer(Vec::new());
        out.write_record(FIGURES.split(',').chain(headings.split(',')))?;
        for (all, names) in rows {
            let figures = [
                one_decimal(Some(100.0 * all.total_ns as f64 / all_ns.max(1.0))),
                all.total_ns.to_string(),
                all.count.to_string(),
                one_decimal(all.mean_ns),
                all.p50_ns.map_or_else(String::new, |median_ns| format!("{median_ns}.0")),
                all.min_ns.unwrap_or_default().to_string(),
                all.max_ns.unwrap_or_default().to_string(),
                one_decimal(all.stddev_ns),
            ];
            out.write_record(figures.map(String::into_bytes).iter().chain(&names))?;
        }
        Ok(out.into_inner()?)
    }

    pub(super) fn warnings(self, report: &Report) -> Vec<String> {
        match self {
            Self::NvtxSum => report.ranges.iter().flat_map(notes::on_range).collect(),
            Self::CudaGpuKernSum if kernels(report).next().is_none() => vec![NO_KERNELS.into()],
            Self::CudaGpuKernSum => kernels(report).flat_map(notes::on_gpu_work).collect(),
        }
    }
}

/// Names are kept byte for byte, except on a terminal, and for the sign before a formula.
fn range_rows(report: &Report, is_terminal: bool) -> Vec<CsvLine<'_>> {
    let bytes = |name: &Name| if is_terminal { name.printable().into() } else { name.bytes() };
    let rows = report.ranges.iter().map(|row| {
        let style = if row.id.kind == Kind::StartEnd { "StartEnd" } else { "PushPop" };
        let name = [&row.id.domain, &row.id.name].map(bytes).join(&b':');
        let is_formula = inert(row.id.domain.text()) != row.id.domain.text();
        (
            &row.durations,
            vec![style.into(), [if is_formula { &b"'"[..] } else { b"" }, &name].concat()],
        )
    });
    rows.collect()
}

fn kernels(report: &Report) -> impl Iterator<Item = &GpuWork> {
    report.gpu.iter().filter(|row| row.id.kind == Kind::Kernel)
}

/// Escaping changes no name that a compiler gives.
fn kernel_row(kernel: &GpuWork) -> CsvLine<'_> {
    (&kernel.durations, vec![inert(kernel.id.name.printable()).into()])
}
