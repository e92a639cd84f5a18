#include "core/model/hardware.hpp"
#include "core/model/loading.hpp"
#include "core/model/model.hpp"
#include "tests/model/reference_case.hpp"
#include "tests/support/fixtures.hpp"

#include <ATen/core/grad_mode.h>
#include <ATen/ops/cross_entropy_loss.h>
#include <ATen/ops/ones.h>

#include <cstdlib>
#include <numeric>

namespace eigenscope::model {
namespace {

using test::all_close;

std::vector<float> floats_of(const at::Tensor& tensor) {
    const auto host = tensor.detach().cpu().contiguous();
    return {host.const_data_ptr<float>(), host.const_data_ptr<float>() + host.numel()};
}

std::unique_ptr<Model> open_model(const std::filesystem::path& folder, const Compute& compute,
                                  std::optional<spec::Pooling> pooling = {}) {
    auto config = spec::read_model_config(folder);
    config.head_pooling = pooling.value_or(config.head_pooling);
    auto model = std::make_unique<Model>(config, config.head_labels.size(), compute);
    load_pretrained(*model, folder, std::nullopt, {});
    return model;
}

/// The `relative` tolerance is a share of each token's largest value.
testing::AssertionResult tokens_close(const at::Tensor& states, std::span<const float> expected, double absolute,
                                      double relative) {
    const auto actual = floats_of(states);
    const auto width = static_cast<std::size_t>(states.size(1));
    auto result = testing::AssertionResult(actual.size() == expected.size());
    for (std::size_t start = 0; result && start < actual.size(); start += width) {
        result = all_close(std::span(actual).subspan(start, width), expected.subspan(start, width), absolute, relative);
    }
    return result;
}

void expect_reference_states(const Model& model, const test::ReferenceCase& reference, double tolerance,
                             double relative_below_top = 0) {
    const at::NoGradGuard no_gradients;
    const auto expected = reference.arrays("expected");
    std::vector<int> layers(model.config().layers + 1);
    std::iota(layers.begin(), layers.end(), 0);
    const auto output = model.forward(reference.rows(), {.layers = layers});
    for (const int layer : layers) {
        const auto name = fmt::format("states.{}", layer);
        const double relative = layer < model.config().layers ? relative_below_top : 0;
        EXPECT_TRUE(tokens_close(output.states.at(layer), expected.at(name), tolerance, relative)) << name;
    }
    ASSERT_EQ(output.logits.defined(), expected.contains("logits"));
    if (output.logits.defined()) {
        EXPECT_TRUE(all_close(floats_of(output.logits), expected.at("logits"), tolerance));
    }
}

class Family : public test::DeviceTest {
protected:
    /// Every way to compute on the device. On a CPU that includes the GPU's attention.
    static std::vector<Compute> back_ends(const std::string& precision) {
        const auto chosen = choose_compute(device(), precision);
        if (chosen.device.is_cuda()) {
            // The second back end stands for a card without bfloat16 or NVRTC.
            return {chosen,
                    {.device = chosen.device,
                     .precision = chosen.precision,
                     .widened_products = true,
                     .padded_attention = true}};
        }
        return {chosen,
                {.precision = chosen.precision},
                {.precision = chosen.precision, .tiled_products = !chosen.tiled_products, .fused = chosen.fused},
                {.precision = chosen.precision, .padded_attention = true}};
    }

    /// Each weight's gradient, computed by the path that training takes.
    test::FloatArrays gradients(const Compute& compute) const {
        const auto model = open_model(reference.model(), compute);
        for (const auto& weight : model->weights()) {
            weight.value.set_requires_grad(true);
        }
        const auto labels = compute.indices(reference["labels"].get<std::vector<std::int64_t>>());
        at::cross_entropy_loss(model->forward(reference.rows(), {}).logits, labels).backward();
        test::FloatArrays arrays;
        for (const auto& weight : model->weights()) {
            arrays[weight.name] = floats_of(weight.value.grad());
        }
        return arrays;
    }

    test::ReferenceCase reference{test::reference_folder("families") / case_name()};
};

TEST_P(Family, MatchesTransformersInStatesLogitsAndGradients) {
    const auto expected = reference.arrays("gradients");
    for (const auto& compute : back_ends("fp32")) {
        SCOPED_TRACE(fmt::format("fused {}, tiled {}, padded {}", compute.fused.has_value(), compute.tiled_products,
                                 compute.padded_attention));
        expect_reference_states(*open_model(reference.model(), compute), reference, 2e-5);
        const auto actual = gradients(compute);
        EXPECT_EQ(actual.size(), expected.size());
        for (const auto& [name, values] : expected) {
            EXPECT_TRUE(all_close(actual.at(name), values, 1e-6, 1e-4)) << name;
        }
    }
}

TEST_P(Family, GivesARowTheSameVectorsInAnyBatch) {
    const auto rows = reference.rows();
    for (const auto& compute : back_ends("fp32")) {
        const auto model = open_model(reference.model(), compute);
        const int top = model->config().layers;
        const auto together = model->forward(rows, {.layers = {top}});
        const auto means = together.packing.mean(together.states.at(top));
        EXPECT_TRUE(all_close(floats_of(means), reference.arrays("expected").at("mean"), 2e-5));
        for (std::int64_t row = 0; row < std::ssize(rows); ++row) {
            const auto alone = model->forward({&rows[row], 1}, {.layers = {top}});
            EXPECT_TRUE(all_close(floats_of(alone.cls), floats_of(together.cls[row]), 1e-5));
            EXPECT_TRUE(all_close(floats_of(alone.states.at(top).mean(0)), floats_of(means[row]), 1e-5));
        }
    }
}

TEST_P(Family, AveragesPaddingInAsTransformersDoesWhenAsked) {
    const at::NoGradGuard no_gradients;
    const auto expected = reference.arrays("expected");
    const auto model = open_model(reference.model(), choose_compute(device(), "fp32"));
    const int top = model->config().layers;
    const auto output = model->forward(reference.rows(), {.layers = {top}, .padded_length = 40});
    EXPECT_TRUE(all_close(floats_of(output.packing.mean(output.states.at(top))), expected.at("padded_mean"), 2e-5));
    EXPECT_TRUE(all_close(floats_of(output.logits), expected.at("logits"), 2e-5));
}

TEST_P(Family, GivesTheHeadTheMeanOfTheRealTokensWhenAsked) {
    const auto model = open_model(reference.model(), choose_compute(device(), "fp32"), spec::Pooling::mean);
    for (const int padded_length : {0, 40}) {
        const auto output = model->forward(reference.rows(), {.padded_length = padded_length});
        EXPECT_TRUE(all_close(floats_of(output.pooled), reference.arrays("expected").at("mean"), 2e-5));
    }
}

TEST_P(Family, KeepsTheGradientsDirectionInBfloat16) {
    const auto expected = reference.arrays("gradients");
    for (const auto& compute : back_ends("bf16")) {
        double error = 0;
        double size = 0;
        for (const auto& [name, values] : gradients(compute)) {
            for (std::size_t index = 0; index < values.size(); ++index) {
                error += std::pow(values[index] - expected.at(name)[index], 2);
                size += std::pow(expected.at(name)[index], 2);
            }
        }
        // Each rounding to 8 bits is off by up to 0.4%, and a gradient passes through a few dozen.
        EXPECT_LT(std::sqrt(error / size), 0.05);
        EXPECT_GT(std::sqrt(error / size), 1e-4) << "this is float32";
    }
}

TEST_P(Family, GivesTheSameBitsFromWeightsThatAreKeptOnlyRounded) {
    const at::NoGradGuard no_gradients;
    const auto whole = open_model(reference.model(), choose_compute(device(), "bf16"));
    Model rounded(whole->config(), static_cast<int>(whole->config().head_labels.size()), whole->compute());
    load_pretrained(rounded, reference.model(), std::nullopt, {}, WeightStorage::rounded);
    EXPECT_TRUE(rounded.forward(reference.rows(), {}).logits.equal(whole->forward(reference.rows(), {}).logits));
    EXPECT_EQ(bytes_of(rounded.weights()) < bytes_of(whole->weights()), whole->compute().device.is_cpu());
}

ON_EVERY_DEVICE(Family, "bert", "bert_one_block", "roberta", "electra", "electra_narrow", "distilbert", "deberta",
                "deberta_near", "deberta_absolute", "deberta_v2", "deberta_v2_one_term", "deberta_v3", "bart",
                "bart_distilled", "xlm_roberta", "camembert", "mpnet", "modernbert", "modernbert_biased", "gpt2",
                "llama", "llama3", "mistral", "qwen2", "qwen3");

// With relative attention the masks cannot agree: `transformers` draws one for the whole table of distances.
TEST(Dropout, IsWhereTransformersHasIt) {
    for (const auto* variant : {"bert", "roberta", "electra_narrow", "distilbert", "deberta_absolute", "bart", "mpnet",
                                "modernbert_biased", "gpt2", "llama"}) {
        const test::ReferenceCase reference(test::reference_folder("families") / variant);
        const auto model = open_model(reference.model(), choose_compute("cpu", "fp32"));
        const int layer = model->config().layers - 1;
        const auto seed = reference["dropout_seed"].get<std::uint64_t>();
        const auto output = model->forward({reference.rows().data(), 1}, {.dropout_seed = seed, .layers = {layer}});
        EXPECT_TRUE(all_close(floats_of(output.states.at(layer)), reference.arrays("expected").at("dropped"), 2e-5))
            << variant;
    }
}

TEST(Dropout, DropsItsShareAndKeepsTheMean) {
    Dropout dropout(1);
    const auto ones = at::ones({1000, 1001});
    const auto first = dropout(ones, 0.1);
    const auto second = dropout(ones, 0.1);
    // The tolerances are five standard errors.
    EXPECT_NEAR(first.eq(0).sum().item<double>() / ones.numel(), 0.1, 0.0015);
    EXPECT_NEAR(first.mean().item<double>(), 1, 0.0017);
    EXPECT_NEAR(first.add(second).eq(0).sum().item<double>() / ones.numel(), 0.01, 0.0005);
}

class SmallCheckpoint : public test::DeviceTest {};

TEST_P(SmallCheckpoint, MatchesTransformers) {
    const test::ReferenceCase reference(test::reference_folder("checkpoints") / case_name());
    expect_reference_states(*open_model(reference.model(), choose_compute(device(), "fp32")), reference, 1e-4);
}

ON_EVERY_DEVICE(SmallCheckpoint, "all-MiniLM-L6-v2");

class LargeCheckpoint : public test::DeviceTest {};

TEST_P(LargeCheckpoint, MatchesTransformers) {
    if (std::getenv("EIGENSCOPE_LARGE_MODELS") == nullptr) {
        GTEST_SKIP() << "set EIGENSCOPE_LARGE_MODELS=1 to download 6.3 GB of checkpoints";
    }
    const std::map<std::string, std::filesystem::path> hub_ids = {
        {"bert", "google-bert/bert-base-uncased"},
        {"roberta", "FacebookAI/roberta-base"},
        {"distilbert", "distilbert/distilbert-base-uncased-finetuned-sst-2-english"},
        {"bart", "facebook/bart-large-mnli"},
        {"xlm_roberta", "FacebookAI/xlm-roberta-base"},
        {"multilingual_minilm", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"},
        {"mpnet", "sentence-transformers/all-mpnet-base-v2"},
        {"modernbert", "answerdotai/ModernBERT-base"},
        {"gpt2", "distilbert/distilgpt2"},
        {"llama", "HuggingFaceTB/SmolLM2-135M"}};
    const auto& id = hub_ids.at(case_name());
    const test::ScratchFolder scratch;
    ASSERT_TRUE(test::run_reference_script("checkpoints.py", {scratch.path(), id}));
    const test::ReferenceCase reference(scratch / id.filename());
    const auto model = open_model(reference.model(), choose_compute(device(), "fp32"));
    // Where norms come first, states below the top reach 35,000. There `transformers` in float32 is itself up to 0.3,
    // or 3e-5 of a token's largest value, from its results in float64.
    expect_reference_states(*model, reference, 1e-3, model->config().blocks.norm_first ? 1e-4 : 0);
}

ON_EVERY_DEVICE(LargeCheckpoint, "bert", "roberta", "distilbert", "bart", "xlm_roberta", "multilingual_minilm", "mpnet",
                "modernbert", "gpt2", "llama");

} // namespace
} // namespace eigenscope::model
