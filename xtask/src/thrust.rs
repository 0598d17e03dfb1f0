//! A program whose every NVTX call is Thrust's own.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::{WARNINGS, cxx, dist, headers, root, run};

/// Builds the program in `folder`, for the CPU and with `-lrangekeeper`, and returns its path.
pub fn build(folder: &Path) -> Result<PathBuf> {
    let program = folder.join("thrust");
    let mut compile = cxx();
    compile.args(WARNINGS).args(["-std=c++17", "-DTHRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP"]);
    for wheel in [headers::CCCL, headers::CUDA_13] {
        compile.arg("-isystem").arg(wheel.include()?);
    }
    compile.arg(root().join("tests/programs/thrust.cpp")).arg("-o").arg(&program);
    compile.arg("-L").arg(dist::libraries()?.join("lib"));
    run(compile.args(["-lrangekeeper", "-pthread", "-ldl"]))?;
    Ok(program)
}
