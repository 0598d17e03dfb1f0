//! The top level of a configuration, and its selection of kernels.

use super::fields::{self, Fields};
use crate::command::units::MILLISECOND;
use rangekeeper_core::limits::NAME_BYTES;
use rangekeeper_core::model::Settings;
use toml::de::DeValue;

/// Every window costs a frame at least, so a slip of the unit would flood the log.
const SHORTEST_WINDOW_NS: u64 = MILLISECOND;

/// The settings, and the patterns that select kernels with commas between.
pub fn read(top: &Fields<'_>) -> (Settings, String) {
    let window_ns = top.duration("window");
    if window_ns.is_some_and(|nanos| nanos < SHORTEST_WINDOW_NS) {
        top.refuse("window", "so short a window would flood the log. Write \"1 ms\" or more.");
    }
    let settings = Settings {
        window_ns: window_ns.unwrap_or(0),
        startup_ns: top.duration("startup").unwrap_or(0),
        poll_gap_ns: top.duration("poll_gap").unwrap_or(0),
        hold_ns: top.duration("hold").unwrap_or(0),
        starts_off: top.flag("recording") == Some(false),
        ..Settings::default()
    };
    let tables = top.tables("kernels", &fields::KERNELS);
    if let Some(second) = tables.get(1) {
        top.problems.add(second.start, "there is one selection of kernels. Keep one [kernels].");
    }
    let Some(kernels) = tables.first() else { return (settings, String::new()) };
    let at_least_one = |key| {
        let count = kernels.count(key);
        if count == Some(0) {
            kernels.refuse(key, format!("`{key}` cannot be 0. Leave it out to time every launch."));
        }
        count.unwrap_or(0)
    };
    let settings = Settings {
        skip: kernels.count("skip").unwrap_or(0),
        one_in: at_least_one("one_in"),
        at_most: at_least_one("at_most"),
        waits_for_profiler: kernels.flag("wait_for_profiler_start") == Some(true),
        ..settings
    };
    (settings, kernels.get("names", kernel_names).unwrap_or_default())
}

fn kernel_names(value: &DeValue<'_>) -> Result<String, String> {
    let texts: Option<Vec<_>> = match value.as_array() {
        Some(list) => list.iter().map(|item| item.get_ref().as_str()).collect(),
        None => value.as_str().map(|text| vec![text]),
    };
    let texts = texts.ok_or("`names` is a list of texts. Write names = [\"gemm*\", \"scale\"].")?;
    let names: Vec<_> = texts.iter().flat_map(|text| text.split(',')).map(str::trim).collect();
    if names.is_empty() || names.contains(&"") {
        return Err("a name is missing. Leave `names` out to time every kernel.".into());
    }
    if let Some(name) = names.iter().find(|name| name.contains([':', '<', '(', ' ', '\0'])) {
        return Err(format!(
            "\"{name}\" can match no kernel. Write one identifier, such as \"gemm\" for \
             nn::gemm<float>, or the mangled symbol."
        ));
    }
    let list = names.join(",");
    match list.len() {
        ..=NAME_BYTES => Ok(list),
        length => Err(format!(
            "these names take {length} bytes, and the target holds {NAME_BYTES}. Shorten them with *."
        )),
    }
}
