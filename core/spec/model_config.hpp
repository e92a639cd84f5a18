#pragma once

#include "core/spec/pooling.hpp"

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace eigenscope::spec {

enum class Activation { gelu, gelu_tanh, relu, silu, tanh };

struct DropoutRates {
    /// Before each residual sum.
    double hidden = 0.1;
    double attention = 0.1;
    /// Inside the feed-forward part.
    double activation = 0;
    /// Before the head's first and second linear layers.
    double head_input = 0;
    double head_output = 0.1;
    /// After the embeddings, where that is not `hidden`.
    std::optional<double> embeddings;
};

/// Rotary positions: each pair of a head's dimensions turns by its own angle for each token.
struct Rotary {
    /// The slowest pair's wavelength, in tokens over 2π; 0 if nothing turns.
    double base = 0;
    /// Llama 3 makes the wavelengths above `slowed_above` this many times longer, and blends that in from `kept_below`.
    double slowing = 1;
    double kept_below = 0;
    double slowed_above = 0;
};

/// What may differ from one block's attention to the next.
struct LayerAttention {
    /// A token sees only those that are fewer than this many places away; 0 for all.
    int window = 0;
    Rotary rotary;
};

/// How the blocks are put together. The defaults are BERT's.
struct BlockOptions {
    /// Whether each branch starts with its norm, rather than the norm following the residual sum.
    bool norm_first = false;
    /// Whether norms divide by the root mean square, without centring.
    bool rms_norm = false;
    /// Whether the feed-forward part multiplies its activations by a second projection.
    bool gated = false;
    /// Whether a token sees only itself and earlier ones.
    bool causal = false;
    bool norm_bias = true;
    bool projection_bias = true;
    bool attention_output_bias = true;
    bool feed_forward_bias = true;
    /// Where groups of query heads share keys and values; 0 for as many as there are heads.
    int key_heads = 0;
    /// 0 for the model's width over its heads.
    int head_size = 0;
    /// One for each block, or empty for the defaults.
    std::vector<LayerAttention> attention;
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
    /// The token whose vector gets no gradient; -1 for none.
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

    /// What the head reads: the checkpoint's own choice, which a caller may change before the model is built.
    Pooling head_pooling = Pooling::cls;
    /// As the checkpoint's own head states it, such as "regression"; empty if it does not.
    std::string problem_type;
    /// Of the head's first layer, and of its last.
    bool head_dense_bias = true;
    bool head_output_bias = true;
    /// Whether a padding token, even one written in the text, takes the position `pad_id` and is not counted.
    bool positions_skip_padding = false;
    /// What fills a row that is padded, in a model without a `pad_id`.
    int filler_id = 0;
    BlockOptions blocks;
    /// Whether the head reads a row's last token, as a decoder's does, rather than its first.
    bool reads_last = false;
    /// That is the last token which does not have this id; -1 for none.
    int skipped_id = -1;
    /// The learned tokens of a `peft` adapter.
    int prompt_tokens = 0;
    int prefix_tokens = 0;

    int head_size() const { return blocks.head_size > 0 ? blocks.head_size : hidden_size / heads; }
    int key_heads() const { return blocks.key_heads > 0 ? blocks.key_heads : heads; }
};

/// Reads <folder>/config.json. Throws InputError for a missing file or a family that is not supported.
ModelConfig read_model_config(const std::filesystem::path& folder);

/// The same for a model that the user names. It also refuses, by name, each key that would change a result in
/// `transformers` and is not implemented.
ModelConfig read_checked_config(const std::filesystem::path& folder);

/// Makes a decoder causal, with a head that reads the very last token, whatever its config.json says.
ModelConfig as_plain_decoder(ModelConfig config);
bool is_plain_decoder_or_encoder(const ModelConfig& config);

} // namespace eigenscope::spec
