#pragma once

#include <dlfcn.h>

#include <string>

namespace eigenscope {

/// One of NVIDIA's libraries, loaded at run time, so that one binary builds and runs with and without them. It stays
/// loaded.
class SharedLibrary {
public:
    explicit SharedLibrary(const std::string& name) : handle_(::dlopen(name.c_str(), RTLD_LAZY)) {}

    explicit operator bool() const { return handle_ != nullptr; }

    /// Returns the function's error code, which is 0 for success, or −1 if there is no such function. Nothing checks
    /// the arguments' types.
    template <typename... Arguments>
    int call(const char* name, Arguments... arguments) const {
        void* const function = handle_ != nullptr ? ::dlsym(handle_, name) : nullptr;
        return function != nullptr ? reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) : -1;
    }

private:
    void* handle_;
};

} // namespace eigenscope
