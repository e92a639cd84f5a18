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

    // Below `body`.
    std::string_view words;
    std::string_view positions;
    std::string_view types;
    /// Where blocks have their norms first, this one serves as the first block's too.
    std::string_view embedding_norm;
    /// From narrower embeddings to the blocks' width.
    std::string_view widening;
    /// A term for each head and bucket of distances, which every block adds to its attention scores.
    std::string_view distance_bias;
    std::string_view blocks;
    std::string_view final_norm;

    // Below each block.
    /// One matrix for queries, keys and values, in place of the next three.
    std::string_view joint_projection;
    std::string_view query;
    std::string_view key;
    std::string_view value;
    /// Within each head, before it is turned.
    std::string_view query_norm;
    std::string_view key_norm;
    std::string_view attention_output;
    std::string_view attention_norm;
    /// What is activated. In a gated block without `gated_up`, its second half stands for that.
    std::string_view up;
    /// What the activations multiply.
    std::string_view gated_up;
    std::string_view down;
    std::string_view feed_forward_norm;

    // In full.
    std::string_view head_dense;
    std::string_view head_norm;
    std::string_view head_output;

    /// Whether files hold the blocks' matrices as in × out.
    bool transposed = false;
};

/// The rows of a `distance_bias`.
inline constexpr int distance_buckets = 32;

/// Where a family has dropout, besides on the attention's shares. Overriding the rates adds none elsewhere.
struct DropoutPlaces {
    bool embeddings = true;
    bool attention_output = true;
    bool activation = false;
    bool feed_forward_output = true;
    bool head_input = true;
    bool head_output = true;
};

/// Anything but one stack of blocks has code of its own, in core/model/structures.
enum class Structure { stack, encoder_decoder, deberta, deberta_v2 };

/// All that tells one kind of checkpoint from another. Each is declared by a file in families/.
struct Family {
    std::string_view model_type;
    /// How its class names start in `transformers`.
    std::string_view class_prefix;
    /// Its sizes and options.
    ModelConfig (*read)(const ConfigFile&) = nullptr;
    WeightNames names;
    DropoutPlaces dropout;
    Structure structure = Structure::stack;
    /// Whether the head's first layer is pre-trained with the body.
    bool has_pooler = false;
    /// Whether its classifier in `transformers` reads the mean where `classifier_pooling` says so.
    bool has_mean_head = false;
    /// Whether that classifier takes extra keys and values, as a `peft` prefix needs.
    bool takes_prefix = false;
};

const std::vector<Family>& families();
/// Of a configuration that `read_model_config` gave.
const Family& family_of(const ModelConfig& config);

/// These start the `model_type` of an export that brings its own class: for a head that reads the mean in a family that
/// has no such classifier, and otherwise for a decoder's head with a bias.
inline constexpr std::string_view mean_pooled_prefix = "mean-pooled-";
inline constexpr std::string_view offset_head_prefix = "offset-head-";

/// A `model_type` without such a prefix.
std::string_view family_type(std::string_view model_type);

} // namespace eigenscope::spec
