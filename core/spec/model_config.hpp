#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace eigenscope::spec {

enum class Activation { gelu, gelu_tanh, relu, silu, tanh };

struct DropoutRates {
    /// After the embeddings, and before each residual sum.
    double hidden = 0.1;
    double attention = 0.1;
    /// Inside the feed-forward part.
    double activation = 0;
    /// Before the head's first and second linear layers.
    double head_input = 0;
    double head_output = 0.1;
};

/// BART's second stack.
struct DecoderConfig {
    int layers = 0;
    int heads = 0;
    int feed_forward_size = 0;
    int start_id = 2;
    int end_id = 2;
};

/// DeBERTa's attention to distances.
struct RelativePositions {
    /// Half the rows of the table of distances; 0 if there is none.
    int span = 0;
    /// Where positive, long distances share logarithmic buckets that reach this far.
    int bucketed_reach = 0;
    bool content_to_position = false;
    bool position_to_content = false;
    /// Whether the table passes through a layer norm, and through the tokens' own query and key projections.
    bool normalised = false;
    bool shares_projections = false;
};

/// DeBERTa v2's convolution beside the first block.
struct ConvolutionConfig {
    /// In tokens; 0 if there is none.
    int width = 0;
    int groups = 1;
    Activation activation = Activation::tanh;
};

/// What a checkpoint's config.json says, under one set of names for all families. The defaults are BERT-base's.
struct ModelConfig {
    /// config.json's `model_type`.
    std::string family = "bert";
    int hidden_size = 768;
    /// Blocks from the embeddings to the state that the head reads, a decoder's included. Layer 0 is the embeddings'
    /// output.
    int layers = 12;
    int vocabulary_size = 30522;
    /// The longest row that the model takes, special tokens included.
    int max_tokens = 512;
    /// The names of the outputs of the checkpoint's own sequence-classification head; empty if it has none.
    std::vector<std::string> head_labels;

    int heads = 12;
    int feed_forward_size = 3072;
    int embedding_size = 768;
    int token_types = 2;
    int pad_id = 0;
    bool absolute_positions = true;
    /// The first token's row in the table of positions.
    int first_position = 0;
    double embedding_scale = 1;
    double norm_epsilon = 1e-12;
    /// The standard deviation of new weights.
    double initializer_range = 0.02;
    Activation activation = Activation::gelu;
    Activation head_activation = Activation::tanh;
    DropoutRates dropout;
    DecoderConfig decoder;
    RelativePositions relative;
    ConvolutionConfig convolution;
};

/// Reads <folder>/config.json. Throws InputError for a missing file or a family that is not supported.
ModelConfig read_model_config(const std::filesystem::path& folder);

} // namespace eigenscope::spec
