#pragma once

#include "core/spec/model_config.hpp"

#include <string_view>
#include <vector>

namespace eigenscope::spec {

class ConfigFile;

/// The layers' names in the state dict of a family's sequence classifier. An empty name means that there is no such
/// layer.
struct WeightNames {
    std::string_view body;

    // These names are relative to `body`.
    std::string_view words;
    std::string_view positions;
    std::string_view types;
    /// In a pre-norm model, this also serves as the first block's attention norm.
    std::string_view embedding_norm;
    /// The projection from narrower embeddings to the hidden size.
    std::string_view widening;
    /// The relative position bias for each head and bucket of distances, which every block adds to its attention
    /// scores.
    std::string_view distance_bias;
    std::string_view blocks;
    std::string_view final_norm;

    // These names are relative to a block.
    /// One matrix for queries, keys and values, in place of the next three.
    std::string_view joint_projection;
    std::string_view query;
    std::string_view key;
    std::string_view value;
    /// The norms of each head's queries and keys, applied before the rotary embedding.
    std::string_view query_norm;
    std::string_view key_norm;
    std::string_view attention_output;
    std::string_view attention_norm;
    /// The projection that feeds the activation. In a gated block without `gated_up`, its second half serves as
    /// `gated_up`.
    std::string_view up;
    /// The projection by whose output a gated block multiplies its activations.
    std::string_view gated_up;
    std::string_view down;
    std::string_view feed_forward_norm;

    // These are full names.
    std::string_view head_dense;
    std::string_view head_norm;
    std::string_view head_output;

    /// Whether files hold the blocks' matrices as in × out.
    bool transposed = false;
};

/// The number of rows in a `distance_bias` table.
inline constexpr int distance_buckets = 32;

/// The places where a family has dropout, besides the attention probabilities. Overriding the rates adds no dropout
/// elsewhere.
struct DropoutPlaces {
    bool embeddings = true;
    bool attention_output = true;
    bool activation = false;
    bool feed_forward_output = true;
    bool head_input = true;
    bool head_output = true;
};

/// Every structure other than `stack` is implemented in core/model/structures.
enum class Structure { stack, encoder_decoder, deberta, deberta_v2 };

/// Everything that distinguishes one model family from another. Each family is declared by a file in families/.
struct Family {
    std::string_view model_type;
    /// The prefix of the family's class names in `transformers`.
    std::string_view class_prefix;
    /// Reads the sizes and options from a config.json.
    ModelConfig (*read)(const ConfigFile&) = nullptr;
    WeightNames names;
    DropoutPlaces dropout;
    Structure structure = Structure::stack;
    /// Whether the head's first layer is pre-trained with the body.
    bool has_pooler = false;
    /// Whether the family's classifier in `transformers` can pool by the mean, as `classifier_pooling` selects.
    bool has_mean_head = false;
    /// Whether that classifier takes extra keys and values, as a `peft` prefix needs.
    bool takes_prefix = false;
};

const std::vector<Family>& families();
/// Returns the family of a configuration that came from `read_model_config`.
const Family& family_of(const ModelConfig& config);

/// Prefixes of the `model_type` of an export that ships a custom class. The first is for a mean-pooled head in a family
/// that has no such classifier, and the second is for any other decoder head with a bias.
inline constexpr std::string_view mean_pooled_prefix = "mean-pooled-";
inline constexpr std::string_view offset_head_prefix = "offset-head-";

/// Returns `model_type` without either of those prefixes.
std::string_view family_type(std::string_view model_type);

} // namespace eigenscope::spec
