//! An application on Holoscan, whose NVTX calls are all in NVIDIA's prebuilt libraries.

use std::ffi::OsString;
use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::symlink;
use std::path::Path;

use anyhow::{Context, Result};

use crate::{pip, root};

const VERSION: &str = "4.6.0";

/// Each has three operators, which end in its number.
pub const LANES: u64 = 32;
pub const STAGES: [&str; 3] = ["camera", "detect", "plan"];
/// Of each operator.
pub const TICKS: u64 = 20;

pub struct Application {
    /// The program and its arguments. `--track` and `--greedy` may follow.
    pub words: Vec<OsString>,
    pub variables: Vec<(&'static str, OsString)>,
}

/// The first call fetches Holoscan, without the gigabytes that only a GPU needs.
pub fn application() -> Result<Application> {
    let holoscan = format!("holoscan-cu12=={VERSION}");
    let others = ["nvidia-cuda-runtime-cu12==12.9.79", "cloudpickle==3.1.3", "numpy==2.4.6"];
    let arguments = [&["--no-deps", &holoscan][..], &others].concat();
    let tree = pip::install(&format!("holoscan-{VERSION}"), &arguments)?;
    make_links(&tree)?;
    let script = root().join("tests/programs/prebuilt/holoscan_lanes.py");
    let numbers = [LANES, TICKS].map(|number| number.to_string().into());
    Ok(Application {
        words: [["python3".into(), script.into()], numbers].concat(),
        variables: vec![
            ("LD_LIBRARY_PATH", tree.join("nvidia/cuda_runtime/lib").into()),
            ("PYTHONPATH", tree.into()),
            ("HOLOSCAN_ENABLE_PROFILE", "1".into()),
        ],
    })
}

/// A wheel cannot hold links, so this one lists them. Its own way to make them needs a site folder.
fn make_links(tree: &Path) -> Result<()> {
    let list = tree.join(format!("holoscan_cu12-{VERSION}.dist-info/symlinks.txt"));
    for line in fs::read_to_string(list)?.lines() {
        let mut columns = line.split(',');
        let link = columns.next().and_then(|path| path.split("/purelib/").last());
        let (link, to) = link.zip(columns.next()).with_context(|| format!("no link: {line}"))?;
        match symlink(to, tree.join(link)) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            made => made.with_context(|| format!("cannot make {link}"))?,
        }
    }
    Ok(())
}
