#pragma once

#include "core/spec/pooling.hpp"

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace eigenscope::spec {

enum class Activation { gelu, gelu_tanh, relu, silu, tanh };

struct DropoutRates {
    /// The rate before each residual sum.
    double hidden = 0.1;
    double attention = 0.1;
    /// The rate after the feed-forward activation.
    double activation = 0;
    /// The rates before the head's first and second linear layers.
    double head_input = 0;
    double head_output = 0.1;
    /// The rate after the embeddings, if it differs from `hidden`.
    std::optional<double> embeddings;
};

/// Rotary position embeddings, which rotate each pair of a head's dimensions by an angle proportional to the position.
struct Rotary {
    /// The base of the wavelengths (`rope_theta`), or 0 without rotary embeddings.
    double base = 0;
    /// Llama 3 makes the wavelengths above `slowed_above` this many times longer, and blends that in from `kept_below`.
    double slowing = 1;
    double kept_below = 0;
    double slowed_above = 0;
};

/// The attention settings that may differ from block to block.
struct LayerAttention {
    /// A token attends only to tokens fewer than this many positions away. 0 means no limit.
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
    /// The number of key and value heads in grouped-query attention. 0 means as many as there are query heads.
    int key_heads = 0;
    /// 0 means the hidden size divided by the number of heads.
    int head_size = 0;
    /// One entry for each block, or empty for the defaults.
    std::vector<LayerAttention> attention;
};

/// BART's decoder.
struct DecoderConfig {
    int layers = 0;
    int heads = 0;
    int feed_forward_size = 0;
    int start_id = 2;
    int end_id = 2;
};

/// The settings of DeBERTa's disentangled attention to relative positions.
struct RelativePositions {
    /// Half the number of relative position embeddings, or 0 if there are none.
    int span = 0;
    /// If positive, long distances share logarithmic buckets, up to this distance.
    int bucketed_reach = 0;
    bool content_to_position = false;
    bool position_to_content = false;
    /// Whether those embeddings pass through a layer norm, and whether they use the tokens' own query and key
    /// projections.
    bool normalised = false;
    bool shares_projections = false;
};

/// DeBERTa v2's convolution beside the first block.
struct ConvolutionConfig {
    /// The kernel size in tokens, or 0 without a convolution.
    int width = 0;
    int groups = 1;
    Activation activation = Activation::tanh;
};

/// What a checkpoint's config.json says, under one set of names for all families. The defaults are BERT-base's.
struct ModelConfig {
    /// config.json's `model_type`.
    std::string family = "bert";
    int hidden_size = 768;
    /// The number of blocks, a decoder's included. Layer 0 is the embeddings' output.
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
    /// The token whose embedding gets no gradient, or -1 for none.
    int pad_id = 0;
    bool absolute_positions = true;
    /// The first token's row in the position embeddings.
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

    /// The pooling that feeds the head. It comes from the checkpoint, and a caller may change it before building the
    /// model.
    Pooling head_pooling = Pooling::cls;
    /// The pooling by which the checkpoint compares texts. A study sets it from the files of sentence-transformers.
    Pooling search_pooling = Pooling::mean;
    /// The number of tokens that those files cut a text to.
    int sentence_length = 0;
    /// Whether the model is fine-tuned to embed texts, with no head. Some defaults then differ.
    bool embeds = false;
    /// The `problem_type` of the checkpoint's head, such as "regression"; empty if none is stated.
    std::string problem_type;
    /// Whether the head's first and last layers have a bias.
    bool head_dense_bias = true;
    bool head_output_bias = true;
    /// Whether a padding token, even one written in the text, takes the position `pad_id` and is not counted.
    bool positions_skip_padding = false;
    /// The token id that pads rows in a model without a `pad_id`.
    int filler_id = 0;
    BlockOptions blocks;
    /// Whether the head reads a row's last token, as a decoder's does, rather than its first.
    bool reads_last = false;
    /// With `reads_last`, the head reads the last token that does not have this id. -1 skips no token.
    int skipped_id = -1;
    /// The numbers of virtual tokens in a `peft` adapter.
    int prompt_tokens = 0;
    int prefix_tokens = 0;

    int head_size() const { return blocks.head_size > 0 ? blocks.head_size : hidden_size / heads; }
    int key_heads() const { return blocks.key_heads > 0 ? blocks.key_heads : heads; }
};

/// Reads <folder>/config.json. Throws InputError for a missing file or a family that is not supported.
ModelConfig read_model_config(const std::filesystem::path& folder);

/// Like `read_model_config`, for a model that the user names. It also refuses, by name, each key that would change a
/// result in `transformers` and is not implemented.
ModelConfig read_checked_config(const std::filesystem::path& folder);

/// The model as a task that is scored from vectors uses it.
ModelConfig as_embedding_model(ModelConfig config);

/// Makes a decoder causal, with a head that reads the very last token, whatever its config.json says.
ModelConfig as_plain_decoder(ModelConfig config);
bool is_plain_decoder_or_encoder(const ModelConfig& config);

} // namespace eigenscope::spec
