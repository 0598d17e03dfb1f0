// Objects behind opaque handles. A handle is no address, so reading through one crashes.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace sim {

[[noreturn]] void fail_test(const std::string &why);

enum class Reuse { NEVER, AT_ONCE };

template <class T> class Handles {
public:
    Handles(const char *what, uintptr_t tag, Reuse reuse) : what(what), last(tag << 56), reuse(reuse) {}

    void *add(T object) {
        void *handle = freed.empty() ? reinterpret_cast<void *>(last += 64) : freed.back();
        if (!freed.empty()) freed.pop_back();
        live.emplace(handle, std::move(object));
        return handle;
    }

    T *find(const void *handle) {
        auto found = live.find(const_cast<void *>(handle));
        return found == live.end() ? nullptr : &found->second;
    }

    // The real driver's behaviour is undefined here.
    T &operator[](const void *handle) {
        if (T *object = find(handle)) return *object;
        fail_test(std::string("use of a destroyed or unknown ") + what);
    }

    void remove(void *handle) {
        (*this)[handle];
        live.erase(handle);
        if (reuse == Reuse::AT_ONCE) freed.push_back(handle);
    }

    template <class Test> void remove_if(Test is_meant) {
        for (auto next = live.begin(); next != live.end();) {
            auto &[handle, object] = *next++;
            if (is_meant(object)) remove(handle);
        }
    }

    std::map<void *, T> live;

private:
    const char *what;
    uintptr_t last;
    Reuse reuse;
    std::vector<void *> freed;
};

} // namespace sim
