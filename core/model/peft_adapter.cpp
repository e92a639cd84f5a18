#include "core/model/peft_adapter.hpp"

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/model/loading.hpp"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <regex>

namespace eigenscope::model {

std::unique_ptr<PeftAdapter> PeftAdapter::open(const std::filesystem::path& folder, const std::string& body_prefix) {
    for (const char* name : {"joined_adapter.safetensors", "joined_adapter.bin"}) {
        if (std::filesystem::exists(folder / name)) {
            return std::make_unique<PeftAdapter>(folder / name, body_prefix);
        }
    }
    return nullptr;
}

PeftAdapter::PeftAdapter(const std::filesystem::path& file, const std::string& body_prefix)
    : file_(std::filesystem::read_symlink(file)), checkpoint_(Checkpoint::of_file(file_)),
      unclaimed_(checkpoint_.tensors(), body_prefix) {
    try {
        const auto settings =
            nlohmann::ordered_json::parse(read_file(file.parent_path() / "config.json")).at("peft_adapter");
        alpha_ = settings.value("lora_alpha", 8.0);
        rank_stabilised_ = settings.value("use_rslora", false);
        const auto patterns = settings.value("alpha_pattern", nlohmann::ordered_json::object());
        for (const auto& [pattern, alpha] : patterns.items()) {
            alpha_patterns_.emplace_back(pattern, alpha.get<double>());
        }
    } catch (const nlohmann::json::exception& error) {
        throw InputError("in the adapter_config.json beside {}, lora_alpha, alpha_pattern or use_rslora has an "
                         "unexpected form ({})",
                         file_.string(), error.what());
    }
}

at::Tensor PeftAdapter::take(const std::string& name, const spec::Shape& shape) {
    const auto* stored = unclaimed_.claim(name);
    if (stored == nullptr) {
        return {};
    }
    const auto fits = [](auto size, auto wanted) { return size == wanted || (wanted < 0 && size > 0); };
    if (stored->type == ElementType::other || !std::ranges::equal(stored->shape, shape, fits)) {
        throw InputError("in {}, {} is not a float tensor of a shape that fits the base model; check "
                         "base_model_name_or_path",
                         file_.string(), name);
    }
    return to_tensor(*stored);
}

double PeftAdapter::scale_of(const std::string& module, std::int64_t rank) const {
    // An adapter of the bare body names its modules without the prefix.
    const auto matches = [&](const auto& entry) {
        try {
            const std::regex pattern(fmt::format(R"((.*\.)?({}))", entry.first));
            return std::regex_match(module, pattern) || std::regex_match(unclaimed_.plain_name(module), pattern);
        } catch (const std::regex_error&) {
            throw InputError("the alpha_pattern '{}' of {} is not supported", entry.first, file_.string());
        }
    };
    const auto own = std::ranges::find_if(alpha_patterns_, matches);
    const auto divisor = static_cast<double>(rank);
    return (own != alpha_patterns_.end() ? own->second : alpha_) / (rank_stabilised_ ? std::sqrt(divisor) : divisor);
}

at::Tensor PeftAdapter::merged(const Weight& weight) {
    const auto module = weight.name.substr(0, weight.name.rfind('.'));
    if (!weight.is_matrix()) {
        const bool is_updated = weight.name.ends_with(".bias") && scales_.contains(module);
        const auto bias = is_updated ? take(module + ".lora_B.bias", weight.shape) : at::Tensor();
        return bias.defined() ? weight.value.add(bias, scales_.at(module)) : weight.value;
    }
    // An embedding table is stored as in × out, unlike a linear layer's matrix.
    const auto matrix = weight.linear ? weight.value : weight.value.t();
    const auto name_of = [&](char factor) {
        return weight.linear ? fmt::format("{}.lora_{}.weight", module, factor)
                             : fmt::format("{}.lora_embedding_{}", module, factor);
    };
    const auto down = take(name_of('A'), {-1, matrix.size(1)});
    if (!down.defined()) {
        return weight.value;
    }
    const auto up = take(name_of('B'), {matrix.size(0), down.size(0)});
    if (!up.defined()) {
        throw InputError("{} lacks the tensor {}; save the adapter again", file_.string(), name_of('B'));
    }
    const double scale = scales_[module] = scale_of(module, down.size(0));
    auto sum = matrix.addmm(up, down, 1, scale);
    // DoRA learns each output's length apart from its direction.
    for (const char* ending : {".lora_magnitude_vector", ".lora_magnitude_vector.weight"}) {
        if (const auto lengths = take(module + ending, {matrix.size(0)}); lengths.defined()) {
            sum = sum.mul(lengths.div(sum.norm(2, 1)).unsqueeze(1));
        }
    }
    return (weight.linear ? sum : sum.t()).contiguous();
}

std::vector<std::string> PeftAdapter::ignored() const {
    constexpr auto heads =
        std::to_array<std::string_view>({"classification_head", "classifier", "cls", "decoder.weight", "decoder.bias",
                                         "head", "lm_head", "pooler", "pre_classifier", "qa_outputs", "score"});
    auto names = unclaimed_.names();
    for (const auto& name : names) {
        const auto plain = unclaimed_.plain_name(name);
        if (std::ranges::none_of(heads, [&](auto head) { return plain.starts_with(head); })) {
            throw InputError("{} has the tensor {}, which fits no part of the base model that can be adapted; check "
                             "base_model_name_or_path, or merge the adapter with merge_and_unload",
                             file_.string(), name);
        }
    }
    return names;
}

} // namespace eigenscope::model
