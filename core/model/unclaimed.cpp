#include "core/model/unclaimed.hpp"

namespace eigenscope::model {

UnclaimedTensors::UnclaimedTensors(const StoredTensors& tensors, std::string body_prefix)
    : body_prefix_(std::move(body_prefix)) {
    for (const auto& entry : tensors) {
        entries_.emplace(plain_name(entry.first), &entry);
    }
}

const StoredTensor* UnclaimedTensors::claim(const Weight& weight) {
    const auto* found = claim(weight.name);
    for (const auto& alias : weight.aliases) {
        const auto* tied = claim(alias);
        found = found != nullptr ? found : tied;
    }
    return found;
}

const StoredTensor* UnclaimedTensors::claim(const std::string& name) {
    const auto node = entries_.extract(plain_name(name));
    return node ? &node.mapped()->second : nullptr;
}

std::vector<std::string> UnclaimedTensors::names() const {
    std::vector<std::string> stored_names;
    for (const auto& [name, entry] : entries_) {
        stored_names.push_back(entry->first);
    }
    return stored_names;
}

std::string UnclaimedTensors::plain_name(std::string_view name) const {
    const auto drop = [&](std::string_view prefix) {
        const bool found = name.starts_with(prefix);
        name.remove_prefix(found ? prefix.size() : 0);
        return found;
    };
    drop("module.");
    drop("_orig_mod.");
    if (drop("base_model.")) {
        drop("model.");
    }
    drop(body_prefix_);
    std::string plain(name);
    if (constexpr std::string_view inner = ".base_layer"; plain.find(inner) != std::string::npos) {
        plain.erase(plain.find(inner), inner.size());
    }
    for (const auto& [old_end, new_end] :
         {std::pair<std::string_view, const char*>{".gamma", ".weight"}, {".beta", ".bias"}}) {
        if (plain.ends_with(old_end)) {
            return plain.substr(0, plain.size() - old_end.size()) + new_end;
        }
    }
    return plain;
}

} // namespace eigenscope::model
