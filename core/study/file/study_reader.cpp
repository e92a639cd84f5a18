#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/strings.hpp"
#include "core/hub/model.hpp"
#include "core/spec/bias.hpp"
#include "core/spec/methods.hpp"
#include "core/spec/storage.hpp"
#include "core/spec/training.hpp"
#include "core/study/file/key_advice.hpp"
#include "core/study/file/study_keys.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>

namespace eigenscope::study {

namespace fs = std::filesystem;

namespace {

/// Reads one table's keys into fields, and remembers which it was asked for so that the rest can be refused.
class TableReader {
public:
    TableReader(const toml::table& table, fs::path file) : table_(table), file_(std::move(file)) {}

    template <typename Field>
    void key(const std::string& name, Field& field) {
        if (const auto* node = find(name)) {
            convert(name, *node, field);
        }
    }

    void flag(const std::string& name, bool& field, bool /*default_value*/) { key(name, field); }

    void path(const std::string& name, std::string& field) {
        key(name, field);
        field = field.empty() ? field : resolved(field);
    }

    void model(const std::string& name, std::string& field) {
        key(name, field);
        resolve_if_folder(field);
    }

    void model(const std::string& name, std::vector<std::string>& field) {
        key(name, field);
        std::ranges::for_each(field, [this](std::string& model) { resolve_if_folder(model); });
    }

    void grid(const std::vector<spec::Parameter>& parameters, Grid& grid) {
        for (const auto& parameter : parameters) {
            if (const auto* node = find(parameter.name)) {
                convert(parameter.name, *node, grid[parameter.name]);
            }
        }
    }

    void values(const std::vector<spec::Parameter>& parameters, spec::Values& values) {
        for (const auto& parameter : parameters) {
            if (const auto* node = find(parameter.name)) {
                convert(parameter.name, *node, values[parameter.name]);
            }
        }
    }

    /// Reads the table under `name`, if there is one, and refuses the keys that `read` did not ask for.
    void table(const std::string& name, const std::function<void(TableReader&)>& read) {
        if (const auto* node = find(name)) {
            read_table(name, *node, read);
        }
    }

    /// Like `table`, for each [[name]]. A single [name] is taken as a list of one.
    void tables(const std::string& name, const std::function<void(TableReader&)>& read) {
        if (const auto* node = find(name); node != nullptr && node->is_array()) {
            for (const auto& item : *node->as_array()) {
                read_table(name, item, read);
            }
        } else if (node != nullptr) {
            read_table(name, *node, read);
        }
    }

    /// Like `tables`, but a bare "x" is short for { name = "x" }.
    void named_tables(const std::string& name, const std::function<void(TableReader&)>& read) {
        const auto read_item = [&](const toml::node& item) {
            if (!item.is_string()) {
                read_table(name, item, read);
                return;
            }
            const toml::table spelt_out{{"name", item.value_or("")}};
            TableReader inner(spelt_out, file_);
            inner.origin_ = &item;
            read(inner);
        };
        if (const auto* node = find(name); node != nullptr && node->is_array()) {
            std::ranges::for_each(*node->as_array(), read_item);
        } else if (node != nullptr) {
            read_item(*node);
        }
    }

    std::vector<std::string> names() const {
        std::vector<std::string> names;
        for (const auto& [name, node] : table_) {
            names.emplace_back(name.str());
        }
        return names;
    }

    void refuse_unknown_keys() const {
        for (const auto& [name, node] : table_) {
            if (std::ranges::find(known_, name.str()) == known_.end()) {
                fail(node, unknown_key_message(std::string(name.str()), known_));
            }
        }
    }

    [[noreturn]] void fail(const std::string& message) const { fail(*origin_, message); }

private:
    const toml::node* find(const std::string& name) {
        known_.push_back(name);
        return table_.get(name);
    }

    [[noreturn]] void fail(const toml::node& node, const std::string& message) const {
        throw InputError("{}:{}: {}", file_.string(), node.source().begin.line, message);
    }

    [[noreturn]] void fail_type(const std::string& name, const toml::node& node, std::string_view expected) const {
        std::ostringstream type;
        type << node.type();
        fail(node,
             fmt::format("{} must be {}, but its value is of type {}{}", name, expected, type.str(),
                         name == "label" && node.is_array() ? "; for one column a label, use label_columns" : ""));
    }

    void read_table(const std::string& name, const toml::node& node, const std::function<void(TableReader&)>& read) {
        if (!node.is_table()) {
            fail_type(name, node, "a table");
        }
        TableReader inner(*node.as_table(), file_);
        read(inner);
        inner.refuse_unknown_keys();
    }

    std::string resolved(const std::string& path) const {
        const char* home = std::getenv("HOME");
        if (path.starts_with("~/") && home != nullptr) {
            return (fs::path(home) / path.substr(2)).lexically_normal();
        }
        return (fs::weakly_canonical(fs::absolute(file_).parent_path()) / path).lexically_normal();
    }

    void resolve_if_folder(std::string& model) const {
        if (!model.empty() && (!hub::is_hub_id(model) || fs::is_directory(resolved(model)))) {
            model = resolved(model);
        }
    }

    template <typename Type>
    Type exactly(const std::string& name, const toml::node& node, std::string_view expected) const {
        if (!node.is<Type>()) {
            fail_type(name, node, expected);
        }
        return *node.value_exact<Type>();
    }

    void convert(const std::string& name, const toml::node& node, bool& field) const {
        field = exactly<bool>(name, node, "true or false");
    }

    void convert(const std::string& name, const toml::node& node, std::int64_t& field) const {
        // toml++ gives a float as an integer only where nothing is lost.
        const auto whole = node.is_floating_point() ? node.value<std::int64_t>() : std::nullopt;
        field = whole ? *whole : exactly<std::int64_t>(name, node, "a whole number");
        if (field < 0) {
            fail(node, fmt::format("{} = {} is negative; use 0 or more", name, field));
        }
    }

    void convert(const std::string& name, const toml::node& node, double& field) const {
        field = node.is_integer() ? node.value_or(0.0) : exactly<double>(name, node, "a number");
    }

    /// Labels and column positions are often written without quotes.
    void convert(const std::string& name, const toml::node& node, std::string& field) const {
        field = node.is_integer() ? std::to_string(node.as_integer()->get())
                                  : exactly<std::string>(name, node, "a text in quotes");
    }

    void convert(const std::string& name, const toml::node& node, spec::Value& field) const {
        if (node.is_boolean()) {
            field = node.as_boolean()->get();
        } else if (node.is_integer()) {
            field = node.as_integer()->get();
        } else if (node.is_floating_point()) {
            field = node.as_floating_point()->get();
        } else {
            field = exactly<std::string>(name, node, "a single value");
        }
    }

    void convert(const std::string& name, const toml::node& node, std::map<std::string, std::string>& field) const {
        if (!node.is_table()) {
            fail_type(name, node, R"(a table such as { a = "b" })");
        }
        for (const auto& [from, to] : *node.as_table()) {
            convert(name, to, field[std::string(from.str())]);
        }
    }

    template <typename Item>
    void convert(const std::string& name, const toml::node& node, std::vector<Item>& field) const {
        if (!node.is_array()) {
            convert(name, node, field.emplace_back());
            return;
        }
        if (node.as_array()->empty() && name != "select") {
            fail(node, name + " is an empty list; give it a value or leave it out");
        }
        for (const auto& item : *node.as_array()) {
            convert(name, item, field.emplace_back());
        }
    }

    template <typename Item>
    void convert(const std::string& name, const toml::node& node, std::optional<Item>& field) const {
        convert(name, node, field.emplace());
    }

    const toml::table& table_;
    /// The node whose line is reported for errors in the table as a whole.
    const toml::node* origin_ = &table_;
    fs::path file_;
    std::vector<std::string> known_;
};

/// Parameter names do not depend on the model, so any model serves for listing them.
const spec::ModelConfig any_model;

void read_training(TableReader& parent, Grid& training) {
    parent.table("training", [&](TableReader& table) { table.grid(spec::training_parameters(any_model), training); });
}

void read_task(TableReader& table, TaskEntry& task) {
    task_keys(table, task);
    read_training(table, task.training);
    table.table("splits", [&](TableReader& splits) {
        for (const auto& name : splits.names()) {
            splits.table(name, [&](TableReader& split) { split_keys(split, task.splits[name]); });
        }
    });
}

const spec::Method& named_method(const TableReader& table, const std::string& name) {
    try {
        return spec::find_method(name);
    } catch (const InputError& error) {
        table.fail(error.what());
    }
}

void read_companion(TableReader& table, MethodEntry& method) {
    std::string name;
    table.key("name", name);
    if (name.empty()) {
        table.fail(R"(each method in with needs a name, as in with = [{ name = "lora", rank = 8 }])");
    }
    const auto& declared = named_method(table, name);
    if (method.with.contains(name)) {
        table.fail(fmt::format("with names {} twice, and a method applies once", name));
    }
    table.grid(declared.parameters(any_model), method.with[name]);
    const auto written = table.names();
    for (const auto& parameter : spec::training_parameters(any_model)) {
        if (std::ranges::count(written, parameter.name) > 0) {
            table.fail(
                fmt::format("{} holds for the whole run; move it out of with, into the [[method]]", parameter.name));
        }
    }
}

void read_method(TableReader& table, MethodEntry& method) {
    method_keys(table, method);
    if (method.name.empty()) {
        table.fail(R"(a [[method]] needs a name, such as name = "std")");
    }
    table.grid(named_method(table, method.name).parameters(any_model), method.values);
    table.grid(spec::training_parameters(any_model), method.values);
    table.named_tables("with", [&](TableReader& companion) { read_companion(companion, method); });
}

} // namespace

StudyFile parse_study_file(const std::string& text, const fs::path& path) {
    if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
        throw InputError("{} is UTF-16, and TOML must be UTF-8; save it as UTF-8", path.string());
    }
    toml::table document;
    try {
        document = toml::parse(text);
    } catch (const toml::parse_error& error) {
        const auto line = error.source().begin.line;
        const auto lines = split(text, '\n');
        const auto advice = line >= 1 && line <= lines.size() ? typography_advice(lines[line - 1]) : "";
        throw InputError("{}:{}: not valid TOML: {}", path.string(), line,
                         advice.empty() ? error.description() : advice);
    }
    StudyFile study;
    TableReader top(document, path);
    top_level_keys(top, study);
    top.tables("task", [&](TableReader& table) { read_task(table, study.tasks.emplace_back()); });
    read_training(top, study.training);
    top.tables("method", [&](TableReader& table) { read_method(table, study.methods.emplace_back()); });
    top.tables("import", [&](TableReader& table) { import_keys(table, study.imports.emplace_back()); });
    top.table("bias", [&](TableReader& table) { table.values(spec::bias_parameters(), study.bias); });
    top.table("storage", [&](TableReader& table) {
        storage_keys(table, study);
        table.values(spec::storage_parameters(), study.storage);
    });
    top.table("slurm", [&](TableReader& table) { slurm_keys(table, study.slurm); });
    top.refuse_unknown_keys();
    if (study.name.empty()) {
        study.name = path.stem().string();
    }
    return study;
}

StudyFile read_study_file(const fs::path& path) {
    return parse_study_file(read_file(path), path);
}

} // namespace eigenscope::study
