// A small coverage-guided fuzzer, as libFuzzer does not work with GCC.
//   NAME_fuzz [--seconds N | --runs N] [--seed N]   searches, and leaves a failing input in ./fuzz-finding
//   NAME_fuzz FILE                                  replays one
#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/strings.hpp"
#include "tests/fuzz/mutation.hpp"
#include "tests/fuzz/target.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <limits>

namespace {

using namespace eigenscope;

constexpr unsigned hang_seconds = 20;

/// The jumps between basic blocks that any input has taken, indexed by their hash.
std::array<bool, 1 << 20> edge_seen;
std::size_t edge_count = 0;
std::uintptr_t previous_block = 0;
std::string current_input;

void save_finding(int signal_number) {
    const int file = ::open("fuzz-finding", O_WRONLY | O_CREAT | O_TRUNC, 0666);
    constexpr std::string_view message = "the input is in ./fuzz-finding\n";
    if (::write(file, current_input.data(), current_input.size()) >= 0) {
        std::ignore = ::write(STDERR_FILENO, message.data(), message.size());
    }
    std::signal(signal_number, SIG_DFL);
    std::raise(signal_number);
}

/// Returns whether the parser accepted the input.
bool try_input(std::string bytes) {
    current_input = std::move(bytes);
    previous_block = 0;
    ::alarm(hang_seconds);
    try {
        fuzz::consume(current_input);
        return true;
    } catch (const InputError&) {
        return false;
    } catch (const std::exception& error) {
        fmt::print(stderr, "an exception other than InputError: {}\n", error.what());
        std::abort();
    }
}

struct Budget {
    std::int64_t runs = std::numeric_limits<std::int64_t>::max();
    std::int64_t seconds = 60;
    std::int64_t seed = 1;
};

void search(const Budget& budget) {
    auto corpus = fuzz::seeds();
    for (std::size_t index = 0; index < corpus.size(); ++index) {
        if (!try_input(corpus[index])) {
            throw InputError("the parser rejects seed {}, so the search would not get far", index);
        }
    }
    Random random(budget.seed);
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(budget.seconds);
    std::int64_t runs = 0;
    std::int64_t accepted = 0;
    for (; runs < budget.runs && std::chrono::steady_clock::now() < deadline; ++runs) {
        const auto edges_before = edge_count;
        accepted += try_input(fuzz::mutant_of(corpus, random)) ? 1 : 0;
        if (edge_count > edges_before) {
            corpus.push_back(current_input);
        }
    }
    fmt::print("{} inputs, {} accepted, {} edges, a corpus of {}, no findings\n", runs, accepted, edge_count,
               corpus.size());
}

Budget parse_budget(const std::vector<std::string>& arguments) {
    Budget budget;
    for (std::size_t index = 0; index < arguments.size(); index += 2) {
        const auto& flag = arguments[index];
        const auto value = index + 1 < arguments.size() ? parse_integer(arguments[index + 1]) : std::nullopt;
        if (!value || (flag != "--runs" && flag != "--seconds" && flag != "--seed")) {
            throw InputError("give --seconds N, --runs N or --seed N, or one file to replay");
        }
        (flag == "--runs" ? budget.runs : flag == "--seconds" ? budget.seconds : budget.seed) = *value;
    }
    return budget;
}

} // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the compiler's and sanitizers' hooks.
extern "C" __attribute__((no_sanitize("address", "undefined"))) void __sanitizer_cov_trace_pc() {
    const auto block = reinterpret_cast<std::uintptr_t>(__builtin_return_address(0));
    auto& seen = edge_seen[(block ^ (previous_block * 31)) % edge_seen.size()];
    edge_count += seen ? 0 : 1;
    seen = true;
    previous_block = block;
}

extern "C" const char* __asan_default_options() {
    return "abort_on_error=1:max_allocation_size_mb=4096";
}

extern "C" const char* __ubsan_default_options() {
    return "abort_on_error=1:print_stacktrace=1";
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

int main(int argument_count, char** arguments) try {
    if (argument_count == 2) {
        fuzz::consume(read_file(arguments[1]));
        return 0;
    }
    std::signal(SIGABRT, save_finding);
    std::signal(SIGALRM, save_finding);
#ifndef __SANITIZE_ADDRESS__
    std::signal(SIGSEGV, save_finding);
#endif
    search(parse_budget({arguments + 1, arguments + argument_count}));
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
