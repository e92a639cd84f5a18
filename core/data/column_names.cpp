#include "core/data/column_names.hpp"

#include "core/base/strings.hpp"
#include "core/data/formats/encoding.hpp"

#include <algorithm>

namespace eigenscope::data {

std::string name_key(std::string_view name) {
    auto key = folded(name);
    std::erase_if(key, [](char byte) { return std::string_view(" _-#").find(byte) != std::string_view::npos; });
    return key;
}

const std::vector<std::array<std::string_view, 2>>& known_pairs() {
    static const std::vector<std::array<std::string_view, 2>> pairs = {
        {"sentence1", "sentence2"}, {"premise", "hypothesis"}, {"question1", "question2"}, {"question", "sentence"},
        {"text", "textpair"},       {"texta", "textb"},        {"text1", "text2"},         {"sentencea", "sentenceb"},
        {"1string", "2string"},     {"question", "passage"},   {"claim", "evidence"}};
    return pairs;
}

const std::vector<NameList>& known_text_names() {
    static const std::vector<NameList> tiers = {
        {"text", "sentence"},
        {"string", "review", "reviewtext", "content", "document", "tweet", "comment", "body", "message", "utterance"}};
    return tiers;
}

const std::vector<NameList>& known_label_names() {
    static const std::vector<NameList> tiers = {
        {"goldlabel"},
        {"label"},
        {"labels", "class", "target", "category", "sentiment", "polarity", "intent", "isduplicate"},
        {"quality", "topic", "stars", "rating", "score"}};
    return tiers;
}

bool is_known_name(std::string_view name) {
    constexpr std::size_t longest_name = 40;
    if (name.size() > longest_name) {
        return false;
    }
    const auto key = name_key(name);
    const auto has_key = [&](const auto& names) { return std::ranges::find(names, key) != names.end(); };
    return std::ranges::any_of(known_pairs(), has_key) || std::ranges::any_of(known_text_names(), has_key) ||
           std::ranges::any_of(known_label_names(), has_key);
}

bool is_identifier_name(std::string_view name) {
    name = name.substr(0, name.find_last_not_of("0123456789") + 1);
    const auto lower = ascii_lower(name);
    return lower == "id" || lower == "idx" || lower == "index" || lower == "qid" || lower == "row" ||
           lower.starts_with("unnamed:") || lower.ends_with("_id") || lower.ends_with(" id") || name.ends_with("ID") ||
           name.ends_with("Id");
}

bool is_split_column_name(std::string_view name) {
    static const NameList names = {"split",   "splits", "datasplit", "splitname", "splitset", "splitsetlabel",
                                   "fold",    "kfold",  "cvfold",    "partition", "istrain",  "istest",
                                   "isvalid", "isval",  "isdev",     "traintest"};
    return std::ranges::count(names, name_key(name)) > 0;
}

bool is_split_name(std::string_view value) {
    static const NameList names = {"train", "training", "trn",      "dev",        "development", "devtest",
                                   "val",   "valid",    "validate", "validation", "test",        "testing",
                                   "tst",   "trial",    "eval",     "evaluation", "holdout",     "heldout"};
    auto key = name_key(value);
    key.resize(key.size() - (key.ends_with("set") ? 3 : 0));
    return std::ranges::count(names, key.substr(0, key.find_last_not_of("0123456789") + 1)) > 0;
}

} // namespace eigenscope::data
