#include "core/study/file/key_advice.hpp"

#include "core/base/strings.hpp"
#include "core/spec/bias.hpp"
#include "core/spec/methods.hpp"
#include "core/spec/storage.hpp"
#include "core/spec/training.hpp"
#include "core/study/file/study_keys.hpp"

#include <fmt/format.h>

#include <array>

namespace eigenscope::study {
namespace {

/// Stands in for a table, to learn whether it has a key.
struct KeyFinder {
    const std::string& wanted;
    bool found = false;

    void key(const std::string& name, const auto& /*field*/) { found = found || name == wanted; }
    void path(const std::string& name, const auto& field) { key(name, field); }
    void model(const std::string& name, const auto& field) { key(name, field); }
    void flag(const std::string& name, bool field, bool /*default_value*/) { key(name, field); }
};

/// Returns each place in a study file that accepts the key.
std::vector<std::string> tables_with_key(const std::string& key) {
    std::vector<std::string> homes;
    const auto look = [&]<typename Entry>(const char* home, void (*list)(KeyFinder&, Entry&)) {
        KeyFinder finder{key};
        Entry entry;
        list(finder, entry);
        if (finder.found) {
            homes.emplace_back(home);
        }
    };
    const auto among = [&](const std::vector<spec::Parameter>& parameters) {
        return std::ranges::count(parameters, key, &spec::Parameter::name) > 0;
    };
    look("at the top of the file, above the first table", top_level_keys<KeyFinder, StudyFile>);
    look("under [[task]]", task_keys<KeyFinder, TaskEntry>);
    look("under [[method]]", method_keys<KeyFinder, MethodEntry>);
    look("under [task.splits.NAME]", split_keys<KeyFinder, SplitEntry>);
    look("under [[import]]", import_keys<KeyFinder, ImportEntry>);
    look("under [storage]", storage_keys<KeyFinder, StudyFile>);
    look("under [slurm]", slurm_keys<KeyFinder, SlurmSettings>);
    if (among(spec::training_parameters({}))) {
        homes.emplace_back("under [training]");
    } else if (among(spec::bias_parameters())) {
        homes.emplace_back("under [bias]");
    } else if (among(spec::storage_parameters())) {
        homes.emplace_back("under [storage]");
    }
    std::vector<std::string> methods;
    for (const auto& method : spec::methods()) {
        if (among(method.parameters({}))) {
            methods.push_back(method.name);
        }
    }
    if (!methods.empty()) {
        homes.push_back("under a [[method]] named " + join(methods, " or "));
    }
    return homes;
}

/// Translates the names that `Trainer`, its example scripts and common habit use. Only exact equivalents are listed.
std::string canonical_key(const std::string& key) {
    static const std::map<std::string, std::string> names = {{"lr", "learning_rate"},
                                                             {"num_train_epochs", "epochs"},
                                                             {"num_epochs", "epochs"},
                                                             {"n_epochs", "epochs"},
                                                             {"max_epochs", "epochs"},
                                                             {"per_device_train_batch_size", "batch_size"},
                                                             {"train_batch_size", "batch_size"},
                                                             {"bs", "batch_size"},
                                                             {"max_seq_length", "max_length"},
                                                             {"max_seq_len", "max_length"},
                                                             {"max_len", "max_length"},
                                                             {"wd", "weight_decay"},
                                                             {"warmup", "warmup_ratio"},
                                                             {"clip", "max_grad_norm"},
                                                             {"seed", "seeds"},
                                                             {"model_name", "model"},
                                                             {"model_name_or_path", "model"},
                                                             {"models", "model"},
                                                             {"train_file", "train"},
                                                             {"validation_file", "eval"},
                                                             {"validation", "eval"},
                                                             {"dev", "eval"},
                                                             {"test_size", "eval_fraction"},
                                                             {"text_column", "text"},
                                                             {"label_column", "label"},
                                                             {"sheet_name", "sheet"},
                                                             {"na_values", "missing_label"}};
    auto name = ascii_lower(key);
    std::ranges::replace(name, '-', '_');
    return names.contains(name) ? names.at(name) : name;
}

} // namespace

std::string unknown_key_message(const std::string& key, const std::vector<std::string>& known) {
    const auto name = canonical_key(key);
    if (name == "defaults") {
        return "unknown key 'defaults'; delete that line, since a stored study keeps its own settings";
    }
    if (std::ranges::count(known, name) > 0) {
        return fmt::format("unknown key '{}'; did you mean '{}'? Known: {}", key, name, join(known));
    }
    if (const auto homes = tables_with_key(name); !homes.empty()) {
        return name == key ? fmt::format("the key '{}' belongs {}; move it there", key, join(homes, ", or "))
                           : fmt::format("unknown key '{}'; did you mean '{}'? That belongs {}", key, name,
                                         join(homes, ", or "));
    }
    return unknown_name_message("key", key, known);
}

std::string typography_advice(std::string_view line) {
    constexpr auto lookalikes = std::to_array<std::pair<std::string_view, std::string_view>>({
        {"“”„‘’", R"(curly quotes; type straight ones, as in "text")"},
        {"–—−", "a long dash; type a hyphen"},
        {"\u202F\u200B\u3000", "an unusual space; type a plain one"},
    });
    for (const auto& [characters, advice] : lookalikes) {
        // Each of these characters takes three bytes in UTF-8.
        for (std::size_t at = 0; at < characters.size(); at += 3) {
            if (line.find(characters.substr(at, 3)) != std::string_view::npos) {
                return fmt::format("the line has {}", advice);
            }
        }
    }
    return line.find("\u00A0") != std::string_view::npos ? "the line has a no-break space; type a plain one" : "";
}

} // namespace eigenscope::study
