#include "core/base/strings.hpp"
#include "core/study/file/study_keys.hpp"

#include <fmt/format.h>

#include <algorithm>

// This does not use toml++, which sorts keys and prints 2e-5 with 17 digits, because people read these files.
namespace eigenscope::study {

namespace fs = std::filesystem;

namespace {

std::string literal(const std::string& text) {
    std::string quoted = "\"";
    for (const char letter : text) {
        if (letter == '"' || letter == '\\') {
            quoted += {'\\', letter};
        } else if (static_cast<unsigned char>(letter) < 0x20 || letter == 0x7f) {
            quoted += fmt::format("\\u{:04x}", static_cast<int>(letter));
        } else {
            quoted += letter;
        }
    }
    return quoted + '"';
}

std::string literal(const spec::Value& value) {
    if (const auto* text = std::get_if<std::string>(&value)) {
        return literal(*text);
    }
    const auto text = spec::value_text(value);
    const bool looks_whole = text.find_first_not_of("-0123456789") == std::string::npos;
    return std::holds_alternative<double>(value) && looks_whole ? text + ".0" : text;
}

std::string key_text(const std::string& name) {
    const bool bare = !name.empty() && ascii_lower(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") ==
                                           std::string::npos;
    return bare ? name : literal(name);
}

template <typename Item>
std::string list_literal(const std::vector<Item>& items) {
    std::vector<std::string> literals;
    literals.reserve(items.size());
    for (const auto& item : items) {
        literals.push_back(literal(item));
    }
    return '[' + join(literals) + ']';
}

/// Writes the keys that are set, in the order that they are listed.
class TableWriter {
public:
    explicit TableWriter(fs::path folder) : folder_(std::move(folder)) {}

    void heading(const std::string& heading) { text_ += '\n' + heading + '\n'; }

    void key(const std::string& name, const std::string& text) {
        if (!text.empty()) {
            line(name, literal(text));
        }
    }

    void key(const std::string& name, const std::map<std::string, std::string>& mapping) {
        std::vector<std::string> pairs;
        pairs.reserve(mapping.size());
        for (const auto& [from, to] : mapping) {
            pairs.push_back(key_text(from) + " = " + literal(to));
        }
        if (!pairs.empty()) {
            line(name, "{ " + join(pairs) + " }");
        }
    }

    template <typename Item>
    void key(const std::string& name, const std::vector<Item>& items) {
        if (!items.empty()) {
            line(name, items.size() == 1 && !name.ends_with("seeds") ? literal(items.front()) : list_literal(items));
        }
    }

    template <typename Item>
    void key(const std::string& name, const std::optional<Item>& item) {
        if (item) {
            line(name, literal(*item));
        }
    }

    void key(const std::string& name, const std::optional<std::vector<std::string>>& items) {
        if (items) {
            line(name, list_literal(*items));
        }
    }

    void flag(const std::string& name, bool value, bool default_value) {
        if (value != default_value) {
            line(name, literal(value));
        }
    }

    void path(const std::string& name, const std::string& path) { key(name, relative(path, "")); }

    /// "./" keeps a folder from reading as a hub id.
    void model(const std::string& name, const std::string& model) { key(name, relative(model, "./")); }

    void model(const std::string& name, std::vector<std::string> models) {
        std::ranges::for_each(models, [this](std::string& model) { model = relative(model, "./"); });
        key(name, models);
    }

    void grid(const Grid& grid) {
        for (const auto& [name, values] : grid) {
            key(name, values);
        }
    }

    void with(const std::map<std::string, Grid>& methods) {
        std::vector<std::string> tables;
        for (const auto& [method, grid] : methods) {
            std::vector<std::string> pairs = {"name = " + literal(method)};
            for (const auto& [name, values] : grid) {
                pairs.push_back(name + " = " + (values.size() == 1 ? literal(values.front()) : list_literal(values)));
            }
            tables.push_back("{ " + join(pairs) + " }");
        }
        if (!tables.empty()) {
            line("with", '[' + join(tables) + ']');
        }
    }

    void values(const spec::Values& values) {
        for (const auto& [name, value] : values) {
            line(name, literal(value));
        }
    }

    void grid_table(const std::string& table_heading, const Grid& values) {
        if (!values.empty()) {
            heading(table_heading);
            grid(values);
        }
    }

    const std::string& text() const { return text_; }

private:
    void line(const std::string& name, const std::string& value) { text_ += name + " = " + value + '\n'; }

    std::string relative(const std::string& path, const std::string& prefix) const {
        const auto inside = folder_.empty() ? fs::path() : fs::path(path).lexically_relative(folder_);
        return inside.empty() || *inside.begin() == ".." ? path : prefix + inside.string();
    }

    fs::path folder_;
    std::string text_;
};

} // namespace

std::string study_file_text(const StudyFile& study, const fs::path& folder) {
    TableWriter writer(folder.empty() ? folder : fs::weakly_canonical(folder));
    top_level_keys(writer, study);
    for (const auto& task : study.tasks) {
        writer.heading("[[task]]");
        task_keys(writer, task);
        writer.grid_table("[task.training]", task.training);
        for (const auto& [name, split] : task.splits) {
            writer.heading("[task.splits." + key_text(name) + ']');
            split_keys(writer, split);
        }
    }
    writer.grid_table("[training]", study.training);
    for (const auto& method : study.methods) {
        writer.heading("[[method]]");
        method_keys(writer, method);
        writer.grid(method.values);
        writer.with(method.with);
    }
    for (const auto& entry : study.imports) {
        writer.heading("[[import]]");
        import_keys(writer, entry);
    }
    if (!study.bias.empty()) {
        writer.heading("[bias]");
        writer.values(study.bias);
    }
    if (!study.storage.empty() || !study.stored_layers.empty() || !study.scratch.empty()) {
        writer.heading("[storage]");
        writer.values(study.storage);
        storage_keys(writer, study);
    }
    if (study.slurm != SlurmSettings()) {
        writer.heading("[slurm]");
        slurm_keys(writer, study.slurm);
    }
    return writer.text();
}

} // namespace eigenscope::study
