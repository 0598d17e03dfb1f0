//! The table of driver functions. None of them waits for the GPU.
#![allow(unsafe_code)]

use core::ffi::{CStr, c_char, c_uint, c_void};
use core::ptr;
use core::sync::atomic::{AtomicBool, AtomicPtr, Ordering};

/// `CUresult`, as a number: a newer driver has codes that no enum of ours could list.
pub type Status = c_uint;

macro_rules! constants {
    ($($name:ident = $value:literal,)*) => {
        $(pub const $name: c_uint = $value;)*
        /// For the test that holds them against NVIDIA's headers.
        pub const CONSTANTS: &[(&str, c_uint)] = &[$((stringify!($name), $value)),*];
    };
}

constants! {
    CUDA_SUCCESS = 0,
    CUDA_ERROR_INVALID_VALUE = 1,
    CUDA_ERROR_NOT_INITIALIZED = 3,
    CUDA_ERROR_DEINITIALIZED = 4,
    CUDA_ERROR_INVALID_CONTEXT = 201,
    CUDA_ERROR_INVALID_HANDLE = 400,
    CUDA_ERROR_NOT_FOUND = 500,
    CUDA_ERROR_NOT_READY = 600,
    CUDA_ERROR_CONTEXT_IS_DESTROYED = 709,
    CUDA_ERROR_NOT_SUPPORTED = 801,
    CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED = 900,
    CUDA_ERROR_STREAM_CAPTURE_IMPLICIT = 906,
    CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD = 908,
    CUDA_ERROR_STREAM_DETACHED = 917,
    CU_EVENT_DEFAULT = 0,
    CU_STREAM_CAPTURE_STATUS_NONE = 0,
    CU_STREAM_CAPTURE_MODE_RELAXED = 2,
}

/// Whether an error on the application's stream is about that one call, and leaves the context sound.
pub(crate) fn is_passing(status: Status) -> bool {
    matches!(
        status,
        CUDA_ERROR_INVALID_VALUE
            | CUDA_ERROR_NOT_INITIALIZED
            | CUDA_ERROR_DEINITIALIZED
            | CUDA_ERROR_INVALID_CONTEXT
            | CUDA_ERROR_INVALID_HANDLE
            | CUDA_ERROR_CONTEXT_IS_DESTROYED
            | CUDA_ERROR_NOT_SUPPORTED
            | CUDA_ERROR_STREAM_DETACHED
            | CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED
            ..=CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD
    )
}

macro_rules! handles {
    ($($name:ident)*) => {$(
        /// A handle of the driver's, which is never read through.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(transparent)]
        pub struct $name(pub usize);
    )*};
}

handles!(Context Stream Event Function);

macro_rules! functions {
    ($($field:ident = $symbol:literal ($($argument:ident: $type:ty),*);)*) => {
        /// A new one is all zeros, and has no function.
        pub struct Driver {
            is_loaded: AtomicBool,
            $($field: AtomicPtr<c_void>,)*
        }

        /// Each symbol and its parameter types, for the test that holds them against NVIDIA's headers.
        pub const SIGNATURES: &[(&CStr, &[&str])] = &[$(($symbol, &[$(stringify!($type)),*])),*];

        impl Driver {
            #[allow(clippy::new_without_default, reason = "it is built in constants only")]
            pub const fn new() -> Self {
                Self { is_loaded: AtomicBool::new(false), $($field: AtomicPtr::new(ptr::null_mut()),)* }
            }

            /// Threads may do this at the same time: they store the same values.
            ///
            /// # Safety
            /// `find` gives null, or the driver's function of that name, which stays loaded.
            pub unsafe fn load(&self, find: impl Fn(&CStr) -> *mut c_void) {
                $(self.$field.store(find($symbol), Ordering::Relaxed);)*
                // Sync "driver": pairs with the Acquire in `is_loaded`.
                self.is_loaded.store(true, Ordering::Release);
            }

            $(
                #[inline(always)]
                fn $field(&self, $($argument: $type),*) -> Result<(), Status> {
                    // SAFETY: it is null or the function of this signature, which writes only through
                    // the references. The driver checks handles, or they are the application's own.
                    let status = unsafe {
                        let function: Option<unsafe extern "C" fn($($type),*) -> Status> =
                            core::mem::transmute(self.$field.load(Ordering::Relaxed));
                        function.ok_or(CUDA_ERROR_NOT_FOUND)?($($argument),*)
                    };
                    if status == CUDA_SUCCESS { Ok(()) } else { Err(status) }
                }
            )*
        }
    };
}

functions! {
    context_current = c"cuCtxGetCurrent"(context: &mut Context);
    context_push = c"cuCtxPushCurrent_v2"(context: Context);
    context_pop = c"cuCtxPopCurrent_v2"(context: &mut Context);
    context_version = c"cuCtxGetApiVersion"(context: Context, version: &mut c_uint);
    stream_context = c"cuStreamGetCtx"(stream: Stream, context: &mut Context);
    stream_capture = c"cuStreamIsCapturing"(stream: Stream, status: &mut c_uint);
    exchange_capture_mode = c"cuThreadExchangeStreamCaptureMode"(mode: &mut c_uint);
    event_create = c"cuEventCreate"(event: &mut Event, flags: c_uint);
    event_destroy = c"cuEventDestroy_v2"(event: Event);
    event_record = c"cuEventRecord"(event: Event, stream: Stream);
    event_query = c"cuEventQuery"(event: Event);
    event_elapsed = c"cuEventElapsedTime"(milliseconds: &mut f32, start: Event, end: Event);
    // Drivers before CUDA 12.0 lack the first of these, and before 12.3 the others.
    context_get_id = c"cuCtxGetId"(context: Context, id: &mut u64);
    function_name = c"cuFuncGetName"(name: &mut *const c_char, function: Function);
    kernel_name = c"cuKernelGetName"(name: &mut *const c_char, kernel: Function);
}

impl Driver {
    #[inline(always)]
    pub fn is_loaded(&self) -> bool {
        // Sync "driver": pairs with the Release in `load`.
        self.is_loaded.load(Ordering::Acquire)
    }

    pub(crate) fn current_context(&self) -> Option<Context> {
        let mut context = Context(0);
        self.context_current(&mut context).ok().map(|()| context).filter(|it| it.0 != 0)
    }

    /// `None` while the stream's work goes into a graph. An event recorded then would go there too.
    #[inline(always)]
    pub(crate) fn context_unless_captured(
        &self,
        stream: Stream,
    ) -> Result<Option<Context>, Status> {
        let (mut capture, mut context) = (CU_STREAM_CAPTURE_STATUS_NONE, Context(0));
        match self.stream_capture(stream, &mut capture) {
            Ok(()) if capture == CU_STREAM_CAPTURE_STATUS_NONE => {}
            Ok(()) | Err(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT) => return Ok(None),
            Err(status) => return Err(status),
        }
        self.stream_context(stream, &mut context)?;
        if context.0 == 0 { Err(CUDA_ERROR_INVALID_CONTEXT) } else { Ok(Some(context)) }
    }

    /// Tells a context from an earlier one with its handle. It is 0 where the driver cannot.
    #[inline(always)]
    pub(crate) fn context_id(&self, context: Context) -> Result<u64, Status> {
        let mut id = 0;
        match self.context_get_id(context, &mut id) {
            Ok(()) | Err(CUDA_ERROR_NOT_FOUND) => Ok(id),
            Err(status) => Err(status),
        }
    }

    pub(crate) fn is_gone(&self, context: Context, id: u64) -> bool {
        match self.context_version(context, &mut 0).and_then(|()| self.context_id(context)) {
            Ok(now) => now != id,
            Err(status) => matches!(
                status,
                CUDA_ERROR_INVALID_CONTEXT
                    | CUDA_ERROR_CONTEXT_IS_DESTROYED
                    | CUDA_ERROR_DEINITIALIZED
            ),
        }
    }

    /// Runs `work` with the context current, and in the mode whose calls break no thread's capture.
    pub(crate) fn inside<R>(
        &self,
        context: Context,
        work: impl FnOnce() -> Result<R, Status>,
    ) -> Result<R, Status> {
        let mut mode = CU_STREAM_CAPTURE_MODE_RELAXED;
        self.context_push(context)?;
        let result = self.exchange_capture_mode(&mut mode).and_then(|()| {
            let result = work();
            let restored = self.exchange_capture_mode(&mut mode);
            result.and_then(|value| restored.map(|()| value))
        });
        self.context_pop(&mut Context(0)).and(result)
    }

    pub(crate) fn create_event(&self) -> Result<Event, Status> {
        let mut event = Event(0);
        self.event_create(&mut event, CU_EVENT_DEFAULT).map(|()| event)
    }

    pub(crate) fn destroy_event(&self, event: Event) {
        // One that cannot be destroyed goes with its context.
        let _ = self.event_destroy(event);
    }

    #[inline(always)]
    pub(crate) fn record(&self, event: Event, stream: Stream) -> Result<(), Status> {
        self.event_record(event, stream)
    }

    /// `None` until the GPU has passed `end`.
    pub(crate) fn milliseconds(&self, start: Event, end: Event) -> Result<Option<f32>, Status> {
        let mut elapsed = 0.0;
        match self.event_query(end).and_then(|()| self.event_elapsed(&mut elapsed, start, end)) {
            Ok(()) => Ok(Some(elapsed)),
            Err(CUDA_ERROR_NOT_READY) => Ok(None),
            Err(status) => Err(status),
        }
    }

    pub(crate) fn knows_names(&self) -> bool {
        !self.function_name.load(Ordering::Relaxed).is_null()
    }

    /// Lends the name of what `cuLaunchKernel` takes, which may be a function or a kernel.
    pub(crate) fn with_name<R>(
        &self,
        function: Function,
        user: impl FnOnce(&[u8]) -> R,
    ) -> Option<R> {
        let mut name = ptr::null();
        self.function_name(&mut name, function)
            .or_else(|_| self.kernel_name(&mut name, function))
            .ok()?;
        // SAFETY: the driver keeps the string for as long as the function, which is being launched.
        (!name.is_null()).then(|| user(unsafe { CStr::from_ptr(name) }.to_bytes()))
    }
}
