#include "core/base/error.hpp"
#include "core/text/steps.hpp"
#include "core/text/vocabulary_files.hpp"

#include <algorithm>

namespace eigenscope::text {

using nlohmann::json;

namespace {

std::vector<LayoutPart> template_parts(const json& processor, const char* key, int texts) {
    std::vector<LayoutPart> parts;
    for (const auto& piece : processor.at(key)) {
        const bool is_text = piece.contains("Sequence");
        const auto& fields = piece.at(is_text ? "Sequence" : "SpecialToken");
        auto& part = parts.emplace_back(LayoutPart{.type = fields.at("type_id").get<std::uint8_t>()});
        if (is_text) {
            part.text = fields.at("id") == "A" ? 0 : 1;
        } else {
            part.special_ids =
                processor.at("special_tokens").at(fields.at("id").get<std::string>()).at("ids").get<Ids>();
        }
    }
    if (std::ranges::count(parts, 0, &LayoutPart::text) != 1 ||
        std::ranges::count(parts, 1, &LayoutPart::text) != texts - 1) {
        throw InputError("the {} template of its post_processor does not hold each text once", key);
    }
    return parts;
}

/// ByteLevel changes only offsets.
bool changes_ids(const json& processor) {
    return !processor.is_null() && member(processor, "type") != "ByteLevel";
}

} // namespace

Layout make_layout(const json& post_processor) {
    if (!changes_ids(post_processor)) {
        return {};
    }
    const std::string type = post_processor.at("type");
    if (type == "BertProcessing" || type == "RobertaProcessing") {
        return bert_layout(post_processor.at("cls").at(1), post_processor.at("sep").at(1), type == "RobertaProcessing");
    }
    if (type == "TemplateProcessing") {
        return {template_parts(post_processor, "single", 1), template_parts(post_processor, "pair", 2)};
    }
    const auto& steps = member(post_processor, "processors");
    if (type != "Sequence" || std::count_if(steps.begin(), steps.end(), changes_ids) > 1) {
        throw InputError("the post_processor {} of its tokenizer.json is not supported", type);
    }
    const auto step = std::find_if(steps.begin(), steps.end(), changes_ids);
    return step == steps.end() ? Layout() : make_layout(*step);
}

Layout bert_layout(std::int32_t first_id, std::int32_t separator_id, bool doubled) {
    const LayoutPart first{.special_ids = {first_id}};
    const LayoutPart separator{.special_ids = {separator_id}};
    const std::uint8_t type = doubled ? 0 : 1;
    return {.single = {first, {.text = 0}, separator},
            .pair = {first,
                     {.text = 0},
                     {.special_ids = Ids(doubled ? 2 : 1, separator_id)},
                     {.text = 1, .type = type},
                     {.special_ids = {separator_id}, .type = type}}};
}

} // namespace eigenscope::text
