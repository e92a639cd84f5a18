#include "core/data/catalogue.hpp"

#include "core/data/column_names.hpp"

#include <toml++/toml.h>

#include <algorithm>

namespace eigenscope::resources {
extern const char* const catalogue;
}

namespace eigenscope::data {

namespace {

using Node = toml::node_view<const toml::node>;

/// Returns an empty list if the node is absent.
template <typename Parse>
auto list_of(Node list, Parse parse) {
    std::vector<decltype(parse(list))> items;
    for (std::size_t index = 0; list[index]; ++index) {
        items.push_back(parse(list[index]));
    }
    return items;
}

std::string string_of(Node node) {
    return node.value_or("");
}

std::map<std::string, std::string> parse_aliases(Node node) {
    std::map<std::string, std::string> aliases;
    if (const auto* table = node.as_table()) {
        for (const auto& [spelling, name] : *table) {
            aliases[std::string(spelling)] = name.value_or("");
        }
    }
    return aliases;
}

ReadOptions parse_layout(Node node) {
    return {.text = list_of(node["text"], string_of), .label = string_of(node["label"])};
}

CatalogueSplit parse_split(Node node) {
    return {.download = {.url = string_of(node["url"]),
                         .size = node["size"].value_or(std::uint64_t{0}),
                         .checksum = string_of(node["sha256"])},
            .member = string_of(node["member"]),
            .local_names = list_of(node["local"], string_of)};
}

CatalogueTask parse_task(Node node) {
    auto labels = list_of(node["labels"], string_of);
    std::ranges::sort(labels);
    std::map<std::string, CatalogueSplit, std::less<>> splits;
    for (const char* name : {"train", "eval"}) {
        if (node[name]) {
            splits[name] = parse_split(node[name]);
        }
    }
    return {.name = string_of(node["name"]),
            .title = string_of(node["title"]),
            .credit = string_of(node["credit"]),
            .kind = string_of(node["kind"]),
            .layouts = list_of(node["layouts"], parse_layout),
            .ragged = node["ragged"].value_or(false),
            .labels = std::move(labels),
            .label_aliases = parse_aliases(node["aliases"]),
            .other_label_aliases = parse_aliases(node["other_aliases"]),
            .metric = string_of(node["metric"]),
            .positive = node["positive"].value<std::string>(),
            .breakdown = list_of(node["breakdown"], string_of),
            .train_size = node["train_size"].value<std::size_t>(),
            .eval_size = node["eval_size"].value<std::size_t>(),
            .splits = std::move(splits)};
}

} // namespace

const std::vector<CatalogueTask>& catalogue() {
    static const auto tasks = [] {
        const toml::table file = toml::parse(resources::catalogue);
        return list_of(file["task"], parse_task);
    }();
    return tasks;
}

const CatalogueTask* find_task(std::string_view name) {
    const auto found =
        std::ranges::find(catalogue(), name_key(name), [](const auto& task) { return name_key(task.name); });
    return found != catalogue().end() ? &*found : nullptr;
}

} // namespace eigenscope::data
