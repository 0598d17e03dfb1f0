//! Scopes. A counter's scope is its row's category, so counters of one name stay apart.

use super::layout::Scope;
use super::registry::{Item, Namespace};
use crate::foreign::text::Narrow;
use crate::nvtx::handle::Handle;
use crate::nvtx::naming::is_on;
use crate::nvtx::rows::{copied, text_of};
use crate::state::RECORDER;
use rangekeeper_core::bound::at_most;
use rangekeeper_core::limits::NAME_BYTES;
use rangekeeper_core::model::{DomainId, Health, Name, StringId};

const NONE: u64 = 0;
const ROOT: u64 = 1;
const ROOT_NAME: &[u8] = b"(root)";

/// `nvtxScopeAttr_t`.
#[repr(C)]
pub struct Attributes {
    size: usize,
    path: Option<Narrow>,
    parent: u64,
    id: u64,
}

impl Scope {
    /// From `NVTX_SCOPE_*` or a registered id. Any other is counted, and is no scope, as NVTX says.
    ///
    /// @relation(DATA-20, scope=function)
    #[inline(never)]
    pub fn of(domain: DomainId, id: u64) -> Self {
        // These stay the same for a whole run. Parentheses keep them apart from registered paths.
        let name: &[u8] = match id {
            NONE => return Self::NONE,
            ROOT => ROOT_NAME,
            2 => b"(machine)",
            16 => b"(hypervisor)",
            17 => b"(vm)",
            18 => b"(kernel)",
            19 => b"(container)",
            20 => b"(os)",
            21 => b"(process)",
            22 | 31 => return Self::THREAD,
            // A socket or core. Asking which one runs the caller can take a system call.
            3..=5 | 15 => return Self::UNKNOWN,
            _ => {
                if let Some(Item::Scope(scope)) = Item::find(Namespace::Scopes, domain, id) {
                    return *scope;
                }
                RECORDER.health.count(Health::BadArguments);
                return Self::NONE;
            }
        };
        Self::named(name, &[])
    }

    #[inline(never)]
    fn named(first: &[u8], rest: &[u8]) -> Self {
        let name =
            if rest.is_empty() { Name::whole(first) } else { Name::joined(first, b'/', rest) };
        Self::of_name(&name)
    }

    pub fn of_thread(id: u32) -> Self {
        Self::of_name(&Name::numbered(b"thread ", id))
    }

    fn of_name(name: &Name) -> Self {
        Self(RECORDER.names.add_scope_string(name, &RECORDER.health).0)
    }

    pub fn or(self, other: Self) -> Self {
        if self == Self::NONE { other } else { self }
    }

    /// The category of its rows, if it is known and the same for every sample.
    pub fn category(self) -> Option<StringId> {
        (self.0 < Self::UNKNOWN.0).then_some(StringId(self.0))
    }
}

/// @relation(DATA-20, scope=function)
pub extern "C" fn register(domain: Handle, attributes: Option<&Attributes>) -> u64 {
    let Some(attributes) = attributes.filter(|_| is_on()) else { return NONE };
    let (domain, own) = (domain.domain(), copied(attributes.path));
    RECORDER.health.add(Health::NamesCut, own.is_cut().into());
    let slashes = at_most!(NAME_BYTES, own.bytes()).take_while(|it| **it == b'/').count();
    let path = own.bytes().get(slashes..).unwrap_or_default();
    let parent =
        Scope::of(domain, if attributes.parent == ROOT { NONE } else { attributes.parent });
    let scope = match parent {
        Scope::NONE => Scope::named(if path.is_empty() { ROOT_NAME } else { path }, &[]),
        _ => text_of(StringId(parent.0)).map_or(Scope::UNKNOWN, |above| Scope::named(above, path)),
    };
    Item::Scope(scope).register(Namespace::Scopes, domain, attributes.id, false)
}
