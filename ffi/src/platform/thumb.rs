//! Exported jumps. The firmware supplies the counter.

macro_rules! jump {
    ($name:ident) => {
        concat!(".balign 2\n.thumb_func\n", stringify!($name), ": b.w {}")
    };
}
pub(crate) use jump;
