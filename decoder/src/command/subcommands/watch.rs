//! `rangekeeper watch`.

use super::{signals, warn};
use crate::command::select::Patterns;
use crate::command::udp::listening_address;
use crate::command::watch::{Key, Live, server, source, terminal};
use crate::report::{GroupKey, Grouping};
use anyhow::{Result, ensure};
use clap::Args;
use signal_hook::consts::{SIGINT, SIGTERM};
use std::io::{self, IsTerminal};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

#[derive(Args)]
pub struct Arguments {
    /// A log or a folder that grows, a FIFO, or udp://[ADDRESS:]PORT; - is standard input
    #[arg(value_name = "SOURCE", default_value = "-")]
    source: PathBuf,
    /// Serve the figures at /metrics. A port alone is on loopback; 0.0.0.0:PORT serves any host
    #[arg(long, value_name = "ADDRESS:PORT", value_parser = listening_address)]
    prometheus: Option<SocketAddr>,
    /// The column to order rows by at first
    #[arg(long, value_enum, default_value_t, value_name = "KEY")]
    sort: Key,
    /// Merge only runs that are alike in these: run, process (the executable), label:KEY
    #[arg(long, value_name = "KEYS", value_delimiter = ',')]
    group_by: Vec<GroupKey>,
    #[command(flatten)]
    rows: Patterns,
}

pub fn main(Arguments { source, prometheus, sort, group_by, rows }: Arguments) -> Result<()> {
    let is_terminal = io::stdout().is_terminal();
    ensure!(
        is_terminal || prometheus.is_some(),
        "standard output is no terminal: use `report` for a script, or --prometheus to serve without one"
    );
    let live = Arc::new(Live::new(Grouping { keys: group_by, ..Grouping::default() }, rows));
    let mut title = source::start(&source, &live)?;
    if let Some(address) = prometheus {
        title += &format!(", served at http://{}/metrics", server::serve(address, &live)?);
    }
    // Not SIGHUP: without its terminal, the process should just end.
    let is_stopped = signals::flag_on(&[SIGINT, SIGTERM])?;
    if is_terminal {
        return terminal::run(&title, &live, sort, || is_stopped.load(Ordering::Relaxed));
    }
    warn(format_args!("watching {title}; Ctrl-C stops"));
    let mut said = None;
    while !is_stopped.load(Ordering::Relaxed) {
        let remark = live.check()?;
        if let Some(new) = remark.as_ref().filter(|_| remark != said) {
            warn(new);
        }
        said = remark;
        std::thread::sleep(Duration::from_millis(100));
    }
    Ok(())
}
