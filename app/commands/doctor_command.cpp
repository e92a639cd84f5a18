#include "app/commands/doctor_command.hpp"

#include "app/terminal.hpp"
#include "core/train/devices.hpp"

#include <H5pubconf.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace eigenscope::app {
namespace {

using Versions = std::vector<std::pair<std::string, std::string>>;

struct Diagnosis {
    /// All but LibTorch's are the versions that the programs were built with.
    Versions versions = {{"Eigenscope", EIGENSCOPE_VERSION},
                         {"LibTorch", train::libtorch_version()},
                         {"Qt", EIGENSCOPE_QT_VERSION},
                         {"HDF5", H5_VERSION},
                         {"Compiler", EIGENSCOPE_COMPILER}};
    std::vector<train::DeviceReport> devices = train::check_devices();
    std::string why_no_gpu = train::why_no_gpu();
};

std::string diagnosis_text(const Diagnosis& diagnosis) {
    std::string text;
    for (const auto& [name, version] : diagnosis.versions) {
        text += fmt::format("{:<12}{}\n", name, version);
    }
    for (const auto& device : diagnosis.devices) {
        text +=
            fmt::format("\n{:<12}{}\n{:<12}{}\n{:<12}precision \"auto\" is {}\n", device.kind == "cpu" ? "CPU" : "GPU",
                        device.name, "", device.details, "", device.precision);
        for (const auto& check : device.checks) {
            const auto finding = check.failure.empty()
                                     ? fmt::format("differs by {:.1e} from plain float32 on the CPU (limit {:g})",
                                                   check.error, check.tolerance)
                                     : check.failure;
            text +=
                fmt::format("{:<12}{} {}: {}\n", "", check.precision, check.passed() ? "passed" : "FAILED", finding);
        }
    }
    return text + (diagnosis.why_no_gpu.empty() ? "\nRuns use the GPU.\n"
                                                : fmt::format("\nRuns use the CPU. {}\n", diagnosis.why_no_gpu));
}

std::string diagnosis_json(const Diagnosis& diagnosis) {
    using Json = nlohmann::ordered_json;
    const auto text_or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
    Json json;
    for (const auto& [name, version] : diagnosis.versions) {
        json["versions"][name] = version;
    }
    for (const auto& device : diagnosis.devices) {
        auto& entry = json["devices"].emplace_back(Json{{"kind", device.kind},
                                                        {"name", device.name},
                                                        {"details", device.details},
                                                        {"precision", device.precision}});
        for (const auto& check : device.checks) {
            entry["checks"].push_back({{"precision", check.precision},
                                       {"passed", check.passed()},
                                       {"error", check.error},
                                       {"failure", text_or_null(check.failure)}});
        }
    }
    json["why_no_gpu"] = text_or_null(diagnosis.why_no_gpu);
    return json.dump(2) + "\n";
}

} // namespace

void run_doctor(bool as_json) {
    const Diagnosis diagnosis;
    print(as_json ? diagnosis_json(diagnosis) : diagnosis_text(diagnosis));
    for (const auto& device : diagnosis.devices) {
        if (!std::ranges::all_of(device.checks, &train::DeviceCheck::passed)) {
            throw std::runtime_error(fmt::format("{} failed its check", device.name));
        }
    }
}

} // namespace eigenscope::app
