fn main() {
    // The folder that `cargo xtask dist` prints.
    let prefix = std::env::var("RANGEKEEPER_PREFIX").expect("RANGEKEEPER_PREFIX is not set");
    println!("cargo::rerun-if-env-changed=RANGEKEEPER_PREFIX");
    println!("cargo::rerun-if-changed={prefix}/lib");
    println!("cargo::rustc-link-search={prefix}/lib");
    println!("cargo::rustc-link-lib=rangekeeper_cuda");
    println!("cargo::rustc-link-lib=rangekeeper");
}
