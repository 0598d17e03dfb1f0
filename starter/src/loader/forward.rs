//! Our `nvtx*` symbols come before those of libnvToolsExt. When we do not record, they lead on to
//! the definitions that they hide, so that a profiler still gets a prebuilt library's ranges.
//!
//! Every call of `dlsym` spoils the host's `dlerror`. So all symbols are looked up together: at our
//! start, and once more if NVIDIA's library is loaded later.

use super::modules::{self, Module, file_name};
use super::pin;
use crate::sys;
use core::ffi::{c_char, c_void};
use core::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, Ordering};
use core::{iter, mem, ptr};
use rangekeeper_core::limits::IS_STARTER;
use rangekeeper_ffi::platform::{self, executable};
use rangekeeper_ffi::process;
use rangekeeper_ffi::state::Refusal;

/// How their files' names begin. A Python wheel puts a hash after that.
const NVIDIAS: [&[u8]; 2] = [b"libnvToolsExt", b"libnvtx3interop"];

/// Not in a call that comes before the constructors, which may be inside an allocator.
static MAY_ENTER_THE_LOADER: AtomicBool = AtomicBool::new(false);

/// Stands for each of the calls: none has more arguments, and all pass them as integers.
type Call = unsafe extern "C" fn(usize, usize, usize) -> usize;

/// What `export_routed` lays down for each symbol.
#[repr(C)]
struct Route {
    /// The symbol jumps here.
    target: AtomicPtr<c_void>,
    /// The first target, which leads to `undecided_call`.
    undecided: *mut c_void,
    ours: *mut c_void,
    name: *const c_char,
}

impl Route {
    fn target(&self) -> *mut c_void {
        self.target.load(Ordering::Acquire)
    }

    fn lead_to(&self, target: *mut c_void) {
        self.target.store(target, Ordering::Release);
    }

    fn is_forwarded(&self) -> bool {
        ![self.undecided, self.ours].contains(&self.target())
    }
}

fn routes() -> impl Iterator<Item = &'static Route> {
    unsafe extern "C" {
        static rangekeeper_routes: [Route; 0];
    }
    // Built beside the strict library, the symbols are plain jumps, and there is no table.
    let first =
        if IS_STARTER { Some((&raw const rangekeeper_routes).cast::<Route>()) } else { None };
    let all = iter::successors(first, |route| Some(route.wrapping_add(1)));
    // SAFETY: the table holds routes up to a null word, and no route's target is null.
    all.map_while(|route| unsafe {
        (!(*route.cast::<AtomicPtr<c_void>>()).load(Ordering::Relaxed).is_null()).then(|| &*route)
    })
}

/// We are about to record.
pub fn keep_calls() {
    routes().for_each(|route| route.lead_to(route.ours));
}

/// We will never record.
pub fn pass_calls_on() {
    MAY_ENTER_THE_LOADER.store(true, Ordering::Relaxed);
    routes().for_each(|route| route.lead_to(route.undecided));
    forward_to(libc::RTLD_NEXT, |next| {
        // Another runtime does not record either. NVIDIA's library behind it is found by its name.
        let is_foreign = !modules::is_in_a_runtime(next.addr());
        // What was loaded with the executable stays anyway, and pinning hastens its constructors.
        if is_foreign && !executable::contains((pass_calls_on as *const ()).addr()) {
            pin::keep_loaded(next);
        }
        is_foreign
    });
    look_for_nvidias();
}

fn forward_to(library: *mut c_void, takes: impl Fn(*mut c_void) -> bool) {
    for route in routes().filter(|route| !route.is_forwarded()) {
        // SAFETY: the name is a C string, and the handle is one that `dlsym` takes.
        let next = unsafe { libc::dlsym(library, route.name) };
        if !next.is_null() && takes(next) {
            route.lead_to(next);
        }
    }
    // SAFETY: it only forgets the failures above.
    unsafe { libc::dlerror() };
}

/// A call that comes before our start, or the first of a symbol for which that found no other.
#[unsafe(export_name = "rangekeeper_library_undecided_call")]
unsafe extern "C" fn undecided_call(a: usize, b: usize, c: usize, route: &Route) -> usize {
    if process::prepare() == Err(Refusal::Off)
        && MAY_ENTER_THE_LOADER.load(Ordering::Relaxed)
        && route.target() == route.undecided
    {
        platform::unnoticed(|| decide(route));
    }
    let target = Some(route.target()).filter(|it| *it != route.undecided).unwrap_or(route.ours);
    // SAFETY: each target is a function of this symbol's signature.
    unsafe { mem::transmute::<*mut c_void, Call>(target)(a, b, c) }
}

fn decide(route: &Route) {
    // Under a profiler the library may still come, and that is worth a search in every call.
    if look_for_nvidias() || !has_profiler() {
        let (order, undecided) = (Ordering::Relaxed, route.undecided);
        let _ = route.target.compare_exchange(undecided, route.ours, order, order);
    }
}

/// Whether the routes lead there. It need not be in our scope: a plugin may have brought it.
fn look_for_nvidias() -> bool {
    static IS_FOUND: AtomicBool = AtomicBool::new(false);
    /// The loader allocates, and the host's allocator may have annotations.
    static IN_THE_LOADER: AtomicU32 = AtomicU32::new(0);
    let address_in = |module: &Module<'_>| {
        let name = file_name(module.path().to_bytes());
        module.address().filter(|_| NVIDIAS.iter().any(|start| name.starts_with(start)))
    };
    let thread = platform::thread_id();
    if !IS_FOUND.load(Ordering::Acquire)
        && let Some(address) = modules::find(address_in)
        && IN_THE_LOADER.swap(thread, Ordering::Relaxed) != thread
    {
        if let Some(library) = pin::keep_loaded(ptr::with_exposed_provenance(address)) {
            forward_to(library.as_ptr(), |_| true);
            IS_FOUND.store(true, Ordering::Release);
        }
        IN_THE_LOADER.store(0, Ordering::Relaxed);
    }
    IS_FOUND.load(Ordering::Acquire)
}

pub fn has_profiler() -> bool {
    sys::process::variable(c"NVTX_INJECTION64_PATH")
        .is_some_and(|path| !file_name(path).starts_with(b"librangekeeper"))
}
