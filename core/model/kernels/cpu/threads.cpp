#include "core/model/kernels/cpu/threads.hpp"

#include <omp.h>

#include <exception>

namespace eigenscope::model::cpu {

void on_every_thread(const std::function<void()>& work) {
    std::exception_ptr failure;
#pragma omp parallel
    {
        // Kernels divide their work by this thread count. The setting lasts until the region ends.
        omp_set_num_threads(1);
        try {
            work();
        } catch (...) {
#pragma omp critical
            failure = std::current_exception();
        }
    }
    if (failure) {
        std::rethrow_exception(failure);
    }
}

} // namespace eigenscope::model::cpu
