//! The files by which CMake and pkg-config find the prefix, wherever it has been moved.

use std::fs;

use anyhow::Result;

use super::VERSION;
use super::prefix::Prefix;
use crate::root;
use crate::target::Target;

pub fn install(target: &Target, prefix: &Prefix) -> Result<()> {
    for name in ["rangekeeper-config.cmake", "rangekeeper-config-version.cmake"] {
        let text = fs::read_to_string(root().join("ffi/cmake").join(name))?
            .replace("@VERSION@", VERSION)
            .replace("@PROCESSOR@", target.processor());
        prefix.write(format!("lib/cmake/rangekeeper/{name}"), text)?;
    }

    let module = |name: &str, description: &str, cflags: &str, libs: &str| {
        let text = format!(
            "prefix=${{pcfiledir}}/../..\nlibdir=${{prefix}}/lib\nincludedir=${{prefix}}/include\n\n\
             Name: {name}\nDescription: {description}\nVersion: {VERSION}\n\
             Cflags: -I${{includedir}}{cflags}\nLibs: -L${{libdir}} {libs}\n"
        );
        prefix.write(format!("lib/pkgconfig/{name}.pc"), text)
    };
    let strict = "NVTX timing statistics that the application polls";
    module("rangekeeper-strict", strict, " -DNVTX_NO_IMPL", "-lrangekeeper_strict")?;
    if target.is_linux() {
        module("rangekeeper", "NVTX timing statistics that start themselves", "", "-lrangekeeper")?;
        module(
            "rangekeeper-shared",
            "NVTX timing statistics for plugins",
            "",
            "-lrangekeeper_shared",
        )?;
    }
    if target.has_gpu() {
        // Spelled out, because pkg-config would not move a response file's path into a sysroot.
        let wraps = crate::wrappers::link_flags()?.replace('\n', " ");
        let libs = format!("{wraps}-lrangekeeper_cuda");
        module("rangekeeper-cuda", "GPU times, beside another Rangekeeper module", "", &libs)?;
    }
    Ok(())
}
