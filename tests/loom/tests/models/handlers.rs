//! The application's handlers, while the process exits.

use rangekeeper_models::convention::OK;
use rangekeeper_models::handlers::stop_calling_the_application;
use rangekeeper_models::inside::deliver_to_handlers;
use rangekeeper_stand_ins::{Plain, model, race};
use std::ffi::c_int;

/// `rangekeeper_handlers`.
#[repr(C)]
struct Handlers {
    size: u32,
    on_alarm: usize,
    on_poll: extern "C" fn(usize, u32),
    context: usize,
}

unsafe extern "C" {
    safe fn rangekeeper_set_handlers(handlers: &Handlers) -> c_int;
}

#[test]
fn no_handler_runs_once_an_exit_may_destroy_what_it_uses() {
    static USES: Plain<u32> = Plain::new();
    extern "C" fn on_poll(_: usize, _: u32) {
        USES.set(USES.get() + 1);
    }
    model(Some(3), || {
        let handlers =
            Handlers { size: size_of::<Handlers>() as u32, on_alarm: 0, on_poll, context: 0 };
        assert_eq!(rangekeeper_set_handlers(&handlers), OK);
        deliver_to_handlers();
        let exit = || {
            stop_calling_the_application();
            USES.get()
        };
        let ((), at_exit) = race(deliver_to_handlers, exit);
        deliver_to_handlers();
        assert!(at_exit >= 1 && USES.get() == at_exit);
    });
}
