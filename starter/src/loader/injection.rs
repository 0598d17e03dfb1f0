//! What NVIDIA's headers call in the library that `NVTX_INJECTION64_PATH` names. Only the shared
//! runtime is linked with these two symbols.
//!
//! The variable wins over every static hook. So that it only adds to what is recorded, a module's
//! calls go to the first of these:
//!
//! 1. Where its own hook leads, as without the variable.
//! 2. Where the executable's hook leads.
//! 3. The first self-starting runtime that was loaded, which is this one if there is no other.
//!
//! None of them is unloaded before the calling module: the loader sees to that for a hook's
//! runtime, and a self-starter that accepts calls has pinned itself.

use super::modules::{self, Module, OWNER, RUNTIME};
use super::pin;
use crate::settings;
use core::ffi::{c_int, c_void};
use core::ptr;
use rangekeeper_ffi::platform::{self, executable};

/// The types of notes in ffi/link/note.h.
const HOOK: u32 = 1;
const STRICT_HOOK: u32 = 3;
const SHARED_RUNTIME: u32 = 5;

type Inject = unsafe extern "C" fn(*const c_void) -> c_int;

#[derive(Clone, Copy)]
#[repr(C)]
struct Entries {
    core: Inject,
    extension: Inject,
}

/// `nvtxExtModuleInfo_t`, as far as it is used.
#[repr(C)]
struct Extension {
    versions: u64,
    segment_count: usize,
    first_segment: Option<&'static Segment>,
}

/// `nvtxExtModuleSegment_t`.
#[repr(C)]
struct Segment {
    id: usize,
    count: usize,
    slots: usize,
}

#[unsafe(export_name = "InitializeInjectionNvtx2")]
unsafe extern "C" fn inject(get_table: *const c_void) -> c_int {
    // SAFETY: it takes what NVIDIA's header gives.
    hand_over(get_table.addr(), |entries| unsafe { (entries.core)(get_table) })
}

#[unsafe(export_name = "InitializeInjectionNvtxExtension")]
unsafe extern "C" fn inject_extension(extension: Option<&Extension>) -> c_int {
    let Some(extension) = extension else { return 0 };
    let segment = extension.first_segment.filter(|_| extension.segment_count != 0);
    // SAFETY: it takes what NVIDIA's header gives.
    hand_over(segment.map_or(0, |segment| segment.slots), |entries| unsafe {
        (entries.extension)(ptr::from_ref(extension).cast())
    })
}

/// `caller` is an address in the module whose table is to be filled.
fn hand_over(caller: usize, inject: impl FnOnce(Entries) -> c_int) -> c_int {
    platform::unnoticed(|| {
        let hook = own_hook(caller).or_else(|| hook(|kind| executable::note(OWNER, kind)));
        if let Some(entries) = hook {
            return inject(entries);
        }
        let Some((entries, is_shared)) = first_runtime() else { return 0 };
        let accepted = inject(entries);
        if accepted != 0 && is_shared {
            // A relinked plugin that comes later then joins this run, and starts none of its own.
            pin::make_global(entries.core as *const c_void);
        }
        accepted
    })
}

fn own_hook(caller: usize) -> Option<Entries> {
    let of = |module: &Module<'_>| hook(|kind| module.note(kind));
    modules::find(|module| module.contains(caller).then(|| of(module))).flatten()
}

fn hook<'a>(note: impl Fn(u32) -> Option<&'a [u8]>) -> Option<Entries> {
    entries(note(HOOK).or_else(|| note(STRICT_HOOK))?)
}

/// The search ends at this module at the latest. So it meets none that another thread is loading.
fn first_runtime() -> Option<(Entries, bool)> {
    // A runtime that does not record is not pinned, and might be unloaded under our call.
    let is_wanted = settings::is_wanted();
    modules::find(|module| {
        if let Some(note) = module.note(SHARED_RUNTIME) {
            return Some((entries(note)?, true));
        }
        module.note(RUNTIME).filter(|_| is_wanted)?;
        let entries = entries(module.note(HOOK)?)?;
        module.contains(entries.core as usize).then_some((entries, false))
    })
}

/// `None` for a note from before they had a description.
fn entries(description: &[u8]) -> Option<Entries> {
    let distance = usize::from_ne_bytes(*description.first_chunk()?);
    let address = description.as_ptr().addr().wrapping_add(distance);
    // SAFETY: the note leads to two such functions, and its module has been relocated.
    Some(unsafe { *ptr::with_exposed_provenance(address) })
}
