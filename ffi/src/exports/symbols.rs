//! Which function serves each NVTX call: as a real symbol, and in a slot of a hook table.

use crate::exports::payloads;
use crate::foreign::text::{Narrow, Wide};
use crate::nvtx::extension::{counters, schema, timing};
use crate::nvtx::{inert, naming, ranges};
use crate::platform::export;

/// Defines a function that gives a module's call for a callback id.
macro_rules! table {
    ($table:ident: $($id:literal => $function:path,)*) => {
        #[cfg(unix)]
        pub fn $table(id: usize) -> Option<*const ()> {
            match id {
                $($id => Some($function as *const ()),)*
                _ => None,
            }
        }
    };
}

/// The calls that libnvToolsExt has too. The self-starter passes them on when it does not record.
/// Those after the semicolon are as in `accept`.
macro_rules! version_2 {
    ($($table:ident { $($id:literal $name:ident => $function:path,)* })*; $($accepted:ident)*) => {
        $(table! { $table: $($id => $function,)* })*

        #[cfg(not(all(feature = "starter", not(feature = "strict"))))]
        export! { $($($name => $function,)*)* $($accepted => inert::nothing,)* }

        /// Gives a macro of the self-starter the calls whose symbols it must define.
        #[cfg(all(feature = "starter", not(feature = "strict")))]
        #[macro_export]
        macro_rules! calls_to_route {
            ($define:ident) => {
                $define! { $($($name => $function,)*)* $($accepted => inert::nothing,)* }
            };
        }

        /// Beside the strict library, the symbols are plain jumps.
        #[cfg(all(feature = "starter", feature = "strict"))]
        #[macro_export]
        macro_rules! calls_to_route {
            ($define:ident) => {  };
        }
    };
}

version_2! {
    core {
        1 nvtxMarkEx => ranges::mark_described,
        2 nvtxMarkA => ranges::mark_narrow,
        3 nvtxMarkW => ranges::mark_wide,
        4 nvtxRangeStartEx => ranges::start_described,
        5 nvtxRangeStartA => ranges::start_narrow,
        6 nvtxRangeStartW => ranges::start_wide,
        7 nvtxRangeEnd => ranges::end,
        8 nvtxRangePushEx => ranges::push_described,
        9 nvtxRangePushA => ranges::push_narrow,
        10 nvtxRangePushW => ranges::push_wide,
        11 nvtxRangePop => ranges::default_pop,
        12 nvtxNameCategoryA => naming::name_category::<Narrow>,
        13 nvtxNameCategoryW => naming::name_category::<Wide>,
        14 nvtxNameOsThreadA => naming::name_thread::<Narrow>,
        15 nvtxNameOsThreadW => naming::name_thread::<Wide>,
    }
    domains {
        1 nvtxDomainMarkEx => ranges::domain_mark,
        2 nvtxDomainRangeStartEx => ranges::domain_start,
        3 nvtxDomainRangeEnd => ranges::domain_end,
        4 nvtxDomainRangePushEx => ranges::domain_push,
        5 nvtxDomainRangePop => ranges::domain_pop,
        6 nvtxDomainResourceCreate => inert::handle,
        8 nvtxDomainNameCategoryA => naming::domain_name_category::<Narrow>,
        9 nvtxDomainNameCategoryW => naming::domain_name_category::<Wide>,
        10 nvtxDomainRegisterStringA => naming::register_string::<Narrow>,
        11 nvtxDomainRegisterStringW => naming::register_string::<Wide>,
        12 nvtxDomainCreateA => naming::create_domain::<Narrow>,
        13 nvtxDomainCreateW => naming::create_domain::<Wide>,
    }
    synchronisation {
        1 nvtxDomainSyncUserCreate => inert::handle,
    };

    nvtxInitialize nvtxDomainDestroy nvtxDomainResourceDestroy

    nvtxNameCuDeviceA nvtxNameCuDeviceW nvtxNameCuContextA nvtxNameCuContextW
    nvtxNameCuStreamA nvtxNameCuStreamW nvtxNameCuEventA nvtxNameCuEventW
    nvtxNameCudaDeviceA nvtxNameCudaDeviceW nvtxNameCudaStreamA nvtxNameCudaStreamW
    nvtxNameCudaEventA nvtxNameCudaEventW

    nvtxNameClDeviceA nvtxNameClDeviceW nvtxNameClContextA nvtxNameClContextW
    nvtxNameClCommandQueueA nvtxNameClCommandQueueW nvtxNameClMemObjectA nvtxNameClMemObjectW
    nvtxNameClSamplerA nvtxNameClSamplerW nvtxNameClProgramA nvtxNameClProgramW
    nvtxNameClEventA nvtxNameClEventW

    nvtxDomainSyncUserDestroy nvtxDomainSyncUserAcquireStart nvtxDomainSyncUserAcquireFailed
    nvtxDomainSyncUserAcquireSuccess nvtxDomainSyncUserReleasing
}

/// An extension's calls.
macro_rules! module {
    ($table:ident: $($id:literal $name:ident => $function:path,)*) => {
        table! { $table: $($id => $function,)* }
        export! { $($name => $function,)* }
    };
}

module! { memory:
    0 nvtxMemHeapRegister => inert::handle,
    3 nvtxMemRegionsRegister => inert::register_regions,
    8 nvtxMemPermissionsCreate => inert::handle,
    13 nvtxMemCudaGetProcessWidePermissions => inert::handle,
    14 nvtxMemCudaGetDeviceWidePermissions => inert::handle,
}

module! { payloads:
    0 nvtxPayloadSchemaRegister => schema::register,
    1 nvtxPayloadEnumRegister => schema::register_enum,
    2 nvtxMarkPayload => payloads::mark,
    3 nvtxRangePushPayload => payloads::push,
    4 nvtxRangePopPayload => payloads::pop,
    5 nvtxRangeStartPayload => payloads::start,
    6 nvtxRangeEndPayload => payloads::end,
    7 nvtxDomainIsEnabled => inert::domain_is_enabled,
    8 nvtxTimestampGet => timing::timestamp,
    9 nvtxTimeDomainRegister => timing::register_time_domain,
    12 nvtxScopeRegister => timing::register_scope,
    16 nvtxEventSubmit => timing::submit_deferred,
    17 nvtxEventBatchSubmit => timing::submit_deferred,
}

module! { counter_calls:
    0 nvtxCounterRegister => counters::register,
    1 nvtxCounterSampleInt64 => counters::sample_integer,
    2 nvtxCounterSampleFloat64 => counters::sample_float,
    3 nvtxCounterSample => payloads::sample,
    4 nvtxCounterSampleNoValue => counters::sample_no_value,
    5 nvtxCounterBatchSubmit => counters::submit_batch,
}

/// Calls without a result or anything to record. NVIDIA's headers skip a slot that we leave empty,
/// so these need only their symbols.
macro_rules! accept {
    ($($name:ident)*) => { export! { $($name => inert::nothing,)* } };
}

accept! {
    nvtxMemHeapUnregister nvtxMemHeapReset nvtxMemRegionsResize nvtxMemRegionsUnregister
    nvtxMemRegionsName nvtxMemPermissionsAssign nvtxMemPermissionsDestroy nvtxMemPermissionsReset
    nvtxMemPermissionsBind nvtxMemPermissionsUnbind nvtxMemCudaSetPeerAccess
    nvtxMemCudaMarkInitialized

    nvtxTimerSource nvtxTimerSourceWithData nvtxTimeSyncPoint nvtxTimeSyncPointTable
    nvtxTimestampConversionFactor
}
