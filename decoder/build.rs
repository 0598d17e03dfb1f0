//! Takes plotly.js out of the `plotly` crate, which offers it only together with MathJax.

fn main() {
    #[cfg(feature = "command")]
    {
        let scripts = plotly::Plot::offline_js_sources();
        let bodies =
            scripts.split("</script>").filter_map(|script| Some(script.split_once('>')?.1));
        let mut libraries = bodies.filter(|body| body.starts_with("/**\n* plotly.js"));
        let library = libraries.next().expect("the plotly crate has plotly.js");
        let folder = std::env::var_os("OUT_DIR").expect("cargo names a folder");
        let path = std::path::Path::new(&folder).join("plotly.js");
        std::fs::write(path, library).expect("the folder takes a file");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
