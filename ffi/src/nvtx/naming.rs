//! Domains, registered strings, and the names of categories and threads. Each function serves the
//! narrow and the wide call.

use super::handle::Handle;
use crate::lane::Call;
use crate::state::{RECORDER, Refusal};
use crate::{entry, platform, process};
use rangekeeper_core::model::{DomainId, Health, Name};
use rangekeeper_core::names::{Source, UNNAMED};
use rangekeeper_core::record::Text;

/// Whether names should be kept. The tables need no lane and no guard against signal handlers, so
/// a handle is valid even where preparing the process was refused.
///
/// @relation(DATA-12, scope=function)
pub fn is_on() -> bool {
    process::prepare() != Err(Refusal::Off)
}

/// A null pointer is counted.
fn given_name(text: Option<impl Text>) -> Option<Name> {
    RECORDER.health.add(Health::BadArguments, text.is_none().into());
    text.map(Text::to_name)
}

/// For things that need a handle, with or without a name.
///
/// @relation(DATA-12, scope=function)
pub fn name_of(text: Option<impl Text>) -> Name {
    given_name(text).unwrap_or_else(|| Name::whole(UNNAMED))
}

/// @relation(DATA-12, scope=function)
pub extern "C" fn create_domain<T: Text>(text: Option<T>) -> Handle {
    let add = || RECORDER.names.create_domain(&name_of(text), &RECORDER.health);
    if is_on() { Handle::of(add()) } else { Handle::NULL }
}

/// A string's handle is valid in every domain.
///
/// @relation(DATA-12, scope=function)
pub extern "C" fn register_string<T: Text>(domain: Handle, text: Option<T>) -> Handle {
    let domain = || {
        domain
            .known_domain()
            .or_else(|| RECORDER.names.domain_by_hash(domain.number()))
            .unwrap_or(DomainId::OTHER)
    };
    let add = || RECORDER.names.register_string(domain(), &name_of(text), &RECORDER.health);
    if is_on() { Handle::of(add()) } else { Handle::NULL }
}

/// @relation(DATA-12, scope=function)
pub extern "C" fn name_category<T: Text>(category: u32, text: Option<T>) {
    domain_name_category(Handle::NULL, category, text);
}

/// @relation(DATA-12, scope=function)
pub extern "C" fn domain_name_category<T: Text>(domain: Handle, category: u32, text: Option<T>) {
    if is_on()
        && let Some(name) = given_name(text)
    {
        RECORDER.names.name_category(domain.domain(), category, &name, &RECORDER.health);
    }
}

/// It takes no lane. The caller usually names itself, and its exit then frees the name's place.
///
/// @relation(DATA-5, scope=function)
pub extern "C" fn name_thread<T: Text>(id: u32, text: Option<T>) {
    let Some(name) = is_on().then(|| given_name(text)).flatten() else { return };
    let own = Call::if_attached().map(|call| call.thread.id()).unwrap_or_else(|| {
        platform::unnoticed(entry::report_exit);
        platform::thread_id()
    });
    let id = if id == platform::pthread_id() { own } else { id };
    RECORDER.names.name_thread(id, &name, Source::Program, &RECORDER.health);
}
