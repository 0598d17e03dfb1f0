// Contexts, and each thread's stack of them.
#include "model.h"

namespace sim {

handle current_or_null() {
    auto &stack = this_thread().contexts;
    return stack.empty() ? nullptr : stack.back();
}

void set_current(handle context) {
    auto &stack = this_thread().contexts;
    if (!stack.empty()) stack.pop_back();
    if (context) stack.push_back(context);
}

Context &usable(handle context) {
    Context &it = gpu().contexts[context];
    require(it.is_active, CONTEXT_IS_DESTROYED);
    require(it.sticky_error == SUCCESS, it.sticky_error);
    return it;
}

// A context may be destroyed while it is current on another thread, which then gets an error.
handle current() {
    handle context = current_or_null();
    require(context, INVALID_CONTEXT);
    require(gpu().contexts.find(context), CONTEXT_IS_DESTROYED);
    usable(context);
    return context;
}

handle create_context(int device) {
    require(device >= 0 && device < DEVICES, INVALID_DEVICE);
    handle context = gpu().contexts.add({device, false});
    activate(context);
    return context;
}

void destroy_context(handle context) {
    require(!gpu().contexts[context].is_primary, INVALID_CONTEXT);
    deactivate(context);
    gpu().contexts.remove(context);
    if (current_or_null() == context) set_current(nullptr);
}

handle create_green_context(int device) { return gpu().green_contexts.add(create_context(device)); }

handle context_of_green(handle green) { return gpu().green_contexts[green]; }

void destroy_green_context(handle green) {
    handle context = context_of_green(green);
    for (auto &[_, stream] : gpu().streams.live) stream.is_detached |= stream.context == context;
    gpu().contexts.remove(context);
    gpu().green_contexts.remove(green);
}

handle create_green_stream(handle green, unsigned flags) {
    require(flags == NON_BLOCKING_STREAM, INVALID_VALUE);
    return gpu().streams.add({context_of_green(green), false, 0, true});
}

handle primary_context(int device) {
    require(device >= 0 && device < DEVICES, INVALID_DEVICE);
    handle &context = gpu().primary[device];
    return context ? context : context = gpu().contexts.add({device, true});
}

void activate(handle context) {
    Context &it = gpu().contexts[context];
    if (it.is_active) return;
    it.is_active = true;
    it.id = ++gpu().contexts_made;
    it.legacy_stream = gpu().streams.add({context, false});
}

void deactivate(handle context) {
    auto is_its = [&](auto &object) { return object.context == context; };
    for (auto &[stream, it] : gpu().streams.live) {
        if (is_its(it)) gpu().captures.erase(stream);
    }
    gpu().events.remove_if(is_its);
    gpu().streams.remove_if(is_its);
    gpu().functions.remove_if(is_its);
    gpu().modules.remove_if(is_its);
    Context &it = gpu().contexts[context];
    it.is_active = false;
    it.sticky_error = SUCCESS;
    it.per_thread_streams.clear();
}

} // namespace sim
