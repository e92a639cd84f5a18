#include "core/study/file/slurm_settings.hpp"

#include "core/base/concerning.hpp"
#include "core/base/strings.hpp"
#include "core/study/file/destination.hpp"

#include <algorithm>
#include <array>

namespace eigenscope::study {
namespace {

constexpr std::int64_t usual_warning_seconds = 120;
/// The largest value that Slurm's --signal accepts.
constexpr std::int64_t longest_warning_seconds = 65535;

constexpr std::array<std::string_view, 14> reserved_options = {
    "--array",  "--clusters", "--dependency", "--error",     "--job-name", "--no-requeue", "--open-mode",
    "--output", "--quiet",    "--signal",     "--test-only", "--cluster",  "--wait",       "--wrap"};

void check_range(std::string_view key, std::optional<std::int64_t> value, std::int64_t least, std::int64_t most) {
    if (value && (*value < least || *value > most)) {
        throw InputError("{} = {} is out of range; use {} to {}", key, *value, least, most);
    }
}

void check_option(const std::string& option) {
    const auto name = option.substr(0, option.find('='));
    if (!name.starts_with("--") || name.size() < 3 || name.find_first_of(" \t\n") != std::string::npos) {
        throw InputError("the option '{}' must be one long option with its value, such as --account=NAME", option);
    }
    if (std::ranges::count(reserved_options, name) > 0) {
        throw InputError("the option {} would keep Eigenscope from following its jobs; leave it out", name);
    }
}

} // namespace

std::int64_t seconds_of(const std::string& time) {
    const auto dash = time.find('-');
    auto parts = split(dash == std::string::npos ? time : time.substr(dash + 1), ':');
    if (dash != std::string::npos) {
        parts.resize(std::max<std::size_t>(parts.size(), 3), "0");
        parts.insert(parts.begin(), time.substr(0, dash));
    } else if (parts.size() == 1) {
        parts.emplace_back("0");
    }
    constexpr std::array<std::int64_t, 4> units = {1, 60, 3600, 86400};
    std::int64_t seconds = 0;
    for (std::size_t place = 0; place < parts.size(); ++place) {
        const auto number = parse_integer(parts[parts.size() - 1 - place]);
        if (!number || *number < 0 || *number > 1'000'000 || place >= (dash == std::string::npos ? 3U : 4U)) {
            throw InputError("time = \"{}\" is no time limit; write minutes, H:MM:SS or D-HH:MM", time);
        }
        seconds += *number * units[place];
    }
    return seconds;
}

std::int64_t gpu_count_of(const std::string& gpus) {
    const auto count = gpus.empty() ? 0 : parse_integer(split(gpus, ':').back());
    if (!count || *count < 0) {
        throw InputError(R"(gpus = "{}" is neither a count nor a type with one, such as "a100:1")", gpus);
    }
    return *count;
}

void check_table(const SlurmSettings& settings) {
    constexpr std::int64_t most_jobs = 1'000'000;
    check_range("cpus", settings.cpus, 1, 4096);
    check_range("concurrency", settings.concurrency, 1, most_jobs);
    check_range("max_submitted", settings.max_submitted, 3, most_jobs);
    check_range("checkpoint_seconds", settings.checkpoint_seconds, 1, longest_warning_seconds);
    gpu_count_of(settings.gpus);
    if (!settings.time.empty() && seconds_of(settings.time) <= settings.checkpoint_seconds.value_or(0)) {
        throw InputError("time = \"{}\" leaves no time to train before the checkpoint; raise it", settings.time);
    }
    std::ranges::for_each(settings.options, check_option);
}

void check_settings(const StudyFile& study) {
    concerning("on", [&] { read_destination(study.on); });
    concerning("[slurm]", [&] { check_table(study.slurm); });
}

std::vector<std::string> resource_arguments(const SlurmSettings& settings) {
    auto arguments = settings.options;
    const auto add = [&](std::string_view option, const std::string& value) {
        if (!value.empty()) {
            arguments.push_back(std::string(option) + value);
        }
    };
    add("--partition=", settings.partition);
    add("--gres=gpu:", gpu_count_of(settings.gpus) > 0 ? settings.gpus : "");
    add("--cpus-per-task=", settings.cpus ? std::to_string(*settings.cpus) : "");
    add("--mem=", settings.memory);
    add("--time=", settings.time);
    const auto warning = settings.time.empty()
                             ? usual_warning_seconds
                             : std::clamp<std::int64_t>(seconds_of(settings.time) / 4, 1, usual_warning_seconds);
    add("--signal=B:USR1@", std::to_string(settings.checkpoint_seconds.value_or(warning)));
    return arguments;
}

} // namespace eigenscope::study
