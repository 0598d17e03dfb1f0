//! The probes. Each figure is a median, so that neither a first call nor a pre-emption decides it.

use super::gpu::{Direction, FLOP_PER_ROUND, Gpu};
use super::{Device, Figure, Probes};
use anyhow::Result;
use std::time::Instant;

const SHORT_SAMPLES: usize = 201;
const LONG_SAMPLES: usize = 7;
/// Calls in a row. The driver's queue takes this many without waiting.
const BATCH: u32 = 100;
/// The documentation of `cuEventElapsedTime` says "around 0.5 microseconds".
const DOCUMENTED_RESOLUTION_NS: f64 = 500.0;
const THREADS_PER_BLOCK: u32 = 256;
/// Several times what is resident at once, so that the last blocks' tail counts for little.
const BLOCKS_PER_MULTIPROCESSOR: u32 = 48;
/// Long enough for the clocks to rise, and far below a display's watchdog.
const FMA_KERNEL_NS: f64 = 30e6;
const MOST_ROUNDS: u32 = 1 << 16;

pub fn all(gpu: &Gpu, device: &Device) -> Result<Probes> {
    let figure = |measured: f64, nominal| Figure { measured: Some(measured), nominal };
    // This comes first, to wake the GPU for the others.
    let fp32 = flop_per_second(gpu, device.multiprocessors)?;
    let link = device.link_bytes_per_second;
    Ok(Probes {
        fp32_flop_per_second: Figure { measured: fp32, nominal: device.flop_per_second() },
        device_memory_bytes_per_second: Figure {
            // Each byte is read and written.
            measured: bytes_per_second(gpu, Direction::DeviceToDevice)?.map(|rate| 2.0 * rate),
            nominal: device.memory_bytes_per_second(),
        },
        host_to_device_bytes_per_second: Figure {
            measured: bytes_per_second(gpu, Direction::HostToDevice)?,
            nominal: link,
        },
        device_to_host_bytes_per_second: Figure {
            measured: bytes_per_second(gpu, Direction::DeviceToHost)?,
            nominal: link,
        },
        launch_call_ns: figure(call_ns(gpu, Gpu::launch_empty)?, None),
        launch_latency_ns: figure(latency_ns(gpu)?, None),
        event_record_ns: figure(call_ns(gpu, Gpu::record_event)?, None),
        empty_kernel_ns: figure(
            median(SHORT_SAMPLES, || gpu.time_ns(|| gpu.launch_empty()))?,
            None,
        ),
        event_resolution_ns: Figure {
            measured: resolution_ns(gpu)?,
            nominal: Some(DOCUMENTED_RESOLUTION_NS),
        },
    })
}

/// The calling thread's time for one call that does not wait.
fn call_ns(gpu: &Gpu, call: fn(&Gpu) -> Result<()>) -> Result<f64> {
    median(3 * LONG_SAMPLES, || {
        let batch_ns = host_ns(|| (0..BATCH).try_for_each(|_| call(gpu)))?;
        gpu.wait()?;
        Ok(batch_ns / f64::from(BATCH))
    })
}

/// From the launch of an empty kernel until the host knows that it is done.
fn latency_ns(gpu: &Gpu) -> Result<f64> {
    median(SHORT_SAMPLES, || host_ns(|| gpu.launch_empty().and_then(|()| gpu.wait())))
}

/// Times kernels of slowly rising length, whose times can differ only by whole ticks.
fn resolution_ns(gpu: &Gpu) -> Result<Option<f64>> {
    let times = (1..=256).map(|rounds| gpu.time_ns(|| gpu.launch_fma(1, 1, rounds)));
    Ok(smallest_step(times.collect::<Result<_>>()?))
}

fn bytes_per_second(gpu: &Gpu, direction: Direction) -> Result<Option<f64>> {
    let nanos = median(LONG_SAMPLES, || gpu.time_ns(|| gpu.copy(direction)))?;
    Ok(rate(gpu.bytes_of(direction) as f64, nanos))
}

fn flop_per_second(gpu: &Gpu, multiprocessors: u32) -> Result<Option<f64>> {
    let blocks = multiprocessors.saturating_mul(BLOCKS_PER_MULTIPROCESSOR);
    let time_ns = |rounds| gpu.time_ns(|| gpu.launch_fma(blocks, THREADS_PER_BLOCK, rounds));
    // A first launch may load the kernel, and would end the search below too soon.
    time_ns(1)?;
    let mut rounds = 64;
    while rounds < MOST_ROUNDS && time_ns(rounds)? < FMA_KERNEL_NS {
        rounds *= 2;
    }
    let flop = [blocks, THREADS_PER_BLOCK, rounds, FLOP_PER_ROUND].map(f64::from).iter().product();
    Ok(rate(flop, median(LONG_SAMPLES, || time_ns(rounds))?))
}

fn host_ns(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    work()?;
    Ok(start.elapsed().as_nanos() as f64)
}

fn median(samples: usize, mut sample: impl FnMut() -> Result<f64>) -> Result<f64> {
    let mut all = (0..samples).map(|_| sample()).collect::<Result<Vec<_>>>()?;
    all.sort_by(f64::total_cmp);
    Ok(all[samples / 2])
}

fn rate(amount: f64, nanos: f64) -> Option<f64> {
    (nanos > 0.0).then(|| amount * 1e9 / nanos)
}

/// Steps of a nanosecond come of rounding the driver's `f32`.
fn smallest_step(mut times_ns: Vec<f64>) -> Option<f64> {
    times_ns.sort_by(f64::total_cmp);
    let steps = times_ns.windows(2).map(|pair| pair[1] - pair[0]);
    steps.filter(|&step| step > 1.0).min_by(f64::total_cmp)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_resolution_is_the_smallest_step_beyond_rounding() {
        assert_eq!(smallest_step(vec![4128.0, 4096.0, 5120.0, 4096.0, 5121.0]), Some(32.0));
        assert_eq!(smallest_step(vec![1024.0; 3]), None);
    }

    #[test]
    fn an_outlier_does_not_move_the_median() {
        let mut samples = [9e9, 3.0, 1.0, 2.0, 4.0].into_iter();
        assert_eq!(median(5, || Ok(samples.next().unwrap())).unwrap(), 3.0);
    }

    #[test]
    fn work_that_took_no_time_has_no_rate() {
        assert_eq!((rate(8e6, 1e6), rate(8e6, 0.0)), (Some(8e9), None));
    }
}
