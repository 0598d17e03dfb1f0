//! Where frames come from. Each source is read on a thread of its own, for as long as the process runs.

use super::Live;
use crate::command::chain;
use crate::command::udp::{Listener, listening_address};
use crate::input::{self, Between, Follower, Input, Scanner, Take};
use crate::text;
use anyhow::{Context, Result, anyhow};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

/// Between two looks at a file.
const PAUSE: Duration = Duration::from_millis(200);

/// Between two rounds of joining chains.
const JOINING_PAUSE: Duration = Duration::from_millis(500);

enum Source {
    Udp(Listener),
    Standard,
    /// A FIFO or a serial line.
    Device(PathBuf),
    Files(Follower),
}

/// Returns what the source is called.
pub fn start(path: &Path, live: &Arc<Live>) -> Result<String> {
    let (name, source) = match path.to_str().filter(|text| text.contains("://")) {
        Some(address) => {
            let address =
                listening_address(address).map_err(|advice| anyhow!("after udp://, {advice}"))?;
            let listener = Listener::bind(address)?;
            (format!("udp://{}", listener.address()?), Source::Udp(listener))
        }
        None if path == "-" => (Input::named(path)?.name, Source::Standard),
        None if path.exists() && !path.is_file() && !path.is_dir() => {
            (text::path(path), Source::Device(path.into()))
        }
        None => (text::path(path), Source::Files(Follower::new(path))),
    };
    live.set_catching_up(matches!(source, Source::Files(_)));
    start_joining(Arc::clone(live))?;
    let (live, shown) = (Arc::clone(live), name.clone());
    thread::Builder::new().spawn(move || {
        if let Err(error) = source.read(&name, &live) {
            live.fail(error);
        }
    })?;
    Ok(shown)
}

fn start_joining(live: Arc<Live>) -> io::Result<()> {
    let join = move || {
        let mut chains = chain::Live::default();
        loop {
            thread::sleep(JOINING_PAUSE);
            if let Err(error) = live.join(&mut chains) {
                return live.fail(error);
            }
        }
    };
    thread::Builder::new().spawn(join).map(drop)
}

impl Source {
    fn read(mut self, name: &str, live: &Live) -> Result<()> {
        let take: Take<'_> = &mut |frame| live.add(frame, Duration::ZERO);
        loop {
            match &mut self {
                Self::Udp(listener) => {
                    listener.receive(take)?;
                    continue;
                }
                Self::Standard => return input::read_stream(name, io::stdin(), take).map(drop),
                // A FIFO ends each time that its writer does.
                Self::Device(path) => {
                    let mut device = File::open(path).context(name.to_owned())?;
                    Scanner::default().scan(&mut device, Between::Carrier, take)?
                }
                Self::Files(files) => {
                    live.remark(files.catch_up(&mut |frame, age| live.add(frame, age))?);
                    live.set_catching_up(false);
                }
            }
            thread::sleep(PAUSE);
        }
    }
}
