#include "core/model/own_class.hpp"

#include <fmt/format.h>

namespace eigenscope::model {
namespace {

/// The format arguments are the family's class prefix, the model type, and any helper functions.
constexpr auto module_start = R"("""{0}ForSequenceClassification, with the head that this model was trained with."""

import torch
import transformers


class {0}Config(transformers.{0}Config):
    model_type = "{1}"

{2}
class {0}ForSequenceClassification(transformers.{0}ForSequenceClassification):
    config_class = {0}Config

    def __init__(self, config):
        super().__init__(config)
)";

constexpr auto averaging = R"(
def average_tokens(body, arguments, keywords, output):
    states, mask = output.last_hidden_state, keywords.get("attention_mask")
    # An adapter's prefix lengthens the mask, but has no states.
    real = states.new_ones(states.shape[:2]) if mask is None else mask[:, -states.shape[1] :].to(states.dtype)
    mean = torch.sum(states * real[..., None], 1, keepdim=True) / real.sum(1)[:, None, None]
    output["last_hidden_state"] = mean.expand_as(states)
    if getattr(body, "pooler", None) is not None:
        output["pooler_output"] = body.pooler(mean)
    return output

)";

} // namespace

std::string OwnClass::model_type() const {
    const auto prefix = reads_mean ? spec::mean_pooled_prefix : has_bias ? spec::offset_head_prefix : "";
    return fmt::format("{}{}", prefix, family.model_type);
}

std::string OwnClass::source() const {
    auto text = fmt::format(module_start, family.class_prefix, model_type(), reads_mean ? averaging : "");
    if (reads_mean) {
        text += "        self.base_model.register_forward_hook(average_tokens, with_kwargs=True)\n";
    }
    if (has_bias) {
        text += "        self.score = torch.nn.Linear(config.hidden_size, config.num_labels, bias=True)\n";
    }
    return text;
}

} // namespace eigenscope::model
