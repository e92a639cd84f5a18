#include "core/base/random.hpp"
#include "core/spec/methods.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/train/harness.hpp"

#include <ATen/Parallel.h>
#include <c10/util/ScopeExit.h>
#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

namespace eigenscope::train {
namespace {

using namespace test;
using testing::AllOf;
using testing::HasSubstr;

TrainingSetup tiny_setup(const std::string& name, const spec::Values& training = {}) {
    return setup_of(training_case(name), "cpu", training);
}

std::vector<Update> updates_of(const TrainingSetup& setup) {
    Trainer trainer(setup, {});
    trainer.start({});
    return finish(trainer);
}

std::string error_of(const TrainingSetup& setup) {
    return input_error_of([&] { Trainer(setup, {}).start({}); });
}

TEST(Encode, GivesEachLayersVectorsInRowOrderAcrossChunks) {
    const ReferenceCase reference(reference_folder("checkpoints") / "all-MiniLM-L6-v2");
    const auto expected = reference.arrays("expected");
    constexpr int copies = 16;
    std::vector<spec::Tokens> rows;
    for (int copy = 0; copy < copies; ++copy) {
        std::ranges::copy(reference.rows(), std::back_inserter(rows));
    }
    // Equal rows are computed once, so others must fill the first chunk.
    constexpr int others = 10;
    for (int other = 0; other < others; ++other) {
        rows.insert(rows.begin(), {std::vector(120, 1000 + other), std::vector<std::uint8_t>(120)});
    }
    std::vector<std::uint64_t> reported;
    const Progress progress{.on_advance = [&](auto, auto done, auto) { reported.push_back(done); }};
    const auto encoding = LoadedModel(reference.model(), "cpu", "fp32").encode(rows, {3, 0, 3}, progress);

    EXPECT_THAT(reported, testing::ElementsAre(0, testing::Lt(rows.size()), rows.size()));
    EXPECT_THAT(encoding.layers, testing::ElementsAre(testing::Key(0), testing::Key(3), testing::Key(6)));
    EXPECT_TRUE(encoding.logits.empty());
    for (const auto& [layer, vectors] : encoding.layers) {
        for (const auto& [pooling, matrix] : {std::pair{"cls", vectors.cls}, {"mean", vectors.mean}}) {
            const auto& once = expected.at(fmt::format("{}.{}", pooling, layer));
            ASSERT_EQ(matrix.rows, rows.size());
            for (int copy = 0; copy < copies; ++copy) {
                const auto first = others * matrix.columns + copy * once.size();
                EXPECT_TRUE(all_close({&matrix.values.at(first), once.size()}, once, 1e-4));
            }
        }
    }
}

TEST(Encode, GivesTheSameWhenThreadsTakeChunksSideBySide) {
    const auto restore = c10::make_scope_exit([threads = at::get_num_threads()] { at::set_num_threads(threads); });
    for (const auto* family : {"bert", "deberta_v3", "bart", "mpnet", "modernbert"}) {
        const auto folder = ReferenceCase(reference_folder("families") / family).model();
        Random random(1);
        std::vector<spec::Tokens> rows(500);
        for (std::size_t index = 0; auto& row : rows) {
            // Later rows are longer, so that the threads also make the tables of positions.
            row.ids.resize(3 + index++ / 12, 2);
            std::generate(row.ids.begin(), row.ids.end() - 1, [&] { return 3 + random.below(50); });
            row.type_ids.resize(row.ids.size());
        }
        at::set_num_threads(1);
        const auto expected = LoadedModel(folder, "cpu", "fp32").encode(rows, {1}, {});
        at::set_num_threads(3);
        const LoadedModel model(folder, "cpu", "fp32");
        const auto actual = model.encode(rows, {1}, {});
        EXPECT_TRUE(all_close(actual.logits.values, expected.logits.values, 1e-5)) << family;
        EXPECT_TRUE(all_close(actual.layers.at(1).mean.values, expected.layers.at(1).mean.values, 1e-5)) << family;
        EXPECT_EQ(model.encode(rows, {1}, {}).logits, actual.logits) << family;
        EXPECT_EQ(at::get_num_threads(), 3);

        const std::stop_source stop;
        const Progress halfway{.on_advance =
                                   [&](auto, auto done, auto) {
                                       if (done > 250) {
                                           stop.request_stop();
                                       }
                                   },
                               .stop = stop.get_token()};
        EXPECT_THROW(model.encode(rows, {}, halfway), Cancelled);
    }
}

TEST(Encode, GivesTheLogitsAloneAsTransformersDoesForRepeatedRows) {
    for (const auto* family : {"bert", "bart", "modernbert", "llama"}) {
        const ReferenceCase reference(reference_folder("families") / family);
        const auto once = reference.rows();
        const auto known = reference.arrays("expected").at("logits");
        std::vector<spec::Tokens> rows;
        std::vector<float> expected;
        for (const int row : {0, 1, 0, 2, 2, 1, 3}) {
            rows.push_back(once.at(row));
            std::ranges::copy(std::span(known).subspan(3 * row, 3), std::back_inserter(expected));
        }
        EXPECT_TRUE(all_close(LoadedModel(reference.model(), "cpu", "fp32").logits(rows, {}).values, expected, 2e-5))
            << family;
    }
}

TEST(Encode, RefusesAMissingLayerAndStopsWhenAsked) {
    const auto setup = tiny_setup("std");
    const LoadedModel model(setup.model_folder, "cpu", "fp32");
    EXPECT_THAT(input_error_of([&] { model.encode(setup.texts, {4}, {}); }), HasSubstr("no layer 4; use 0 to 3"));
    const std::stop_source stop;
    stop.request_stop();
    EXPECT_THROW(model.encode(setup.texts, {}, {.stop = stop.get_token()}), Cancelled);
}

TEST(Device, IsTheGpuOnlyWhereThereIsOne) {
    const auto folder = training_case("std").model();
    const auto runtime = LoadedModel(folder, "auto", "auto").runtime();
    EXPECT_EQ(runtime.device, gpu_count() > 0 ? "cuda" : "cpu");
    EXPECT_THAT(runtime.precision, testing::AnyOf("fp32", "bf16"));
    EXPECT_THAT(input_error_of([&] { LoadedModel(folder, "gpu", "auto"); }), HasSubstr("unknown device 'gpu'"));
    if (gpu_count() == 0) {
        EXPECT_THAT(input_error_of([&] { LoadedModel(folder, "cuda", "auto"); }), HasSubstr("finds no GPU"));
    }
}

TEST(NewHead, DependsOnTheSeedAloneAndIsReported) {
    const auto head_for = [](const std::string& name, std::uint64_t seed) {
        auto setup = tiny_setup(name);
        setup.keep_head = false;
        setup.classes = 50;
        setup.seed = seed;
        Trainer trainer(setup, {});
        EXPECT_THAT(trainer.model().load_report().initialised,
                    testing::ElementsAre("classifier.weight", "classifier.bias"));
        EXPECT_THAT(trainer.model().load_report().ignored, testing::Contains("classifier.weight"));
        trainer.start({});
        return weights_of(trainer).arrays.at("weights/classifier.weight");
    };
    const auto head = head_for("std", 1);
    EXPECT_EQ(head_for("lora_bert", 1), head);
    EXPECT_NE(head_for("std", 2), head);
    EXPECT_NEAR(std::sqrt(std::inner_product(head.begin(), head.end(), head.begin(), 0.0) / head.size()), 0.02, 0.002);
}

TEST(Batches, CoverEveryRowOnceAnEpochInAnOrderThatTheSeedSets) {
    // Every row has another length, so the counts of tokens name the rows.
    const auto order_for = [](const std::string& name, std::uint64_t seed) {
        auto setup = tiny_setup(name, {{"shuffle", true}, {"batch_size", 1}});
        setup.seed = seed;
        std::vector<std::int64_t> lengths;
        std::ranges::transform(updates_of(setup), std::back_inserter(lengths), &Update::tokens);
        return lengths;
    };
    const auto order = order_for("std", 1);
    const std::vector first(order.begin(), order.begin() + 11);
    const std::vector second(order.begin() + 11, order.end());
    EXPECT_THAT(first, testing::UnorderedElementsAre(9, 14, 3, 6, 20, 5, 11, 8, 4, 7, 12));
    EXPECT_THAT(second, AllOf(testing::UnorderedElementsAreArray(first), testing::Ne(first)));
    EXPECT_EQ(order_for("r4f", 1), order);
    EXPECT_NE(order_for("std", 2), order);
}

TEST(Updates, DrawNewDropoutMasksAndReportTheBatchsVectors) {
    const auto with_dropout = [](double rate) {
        return tiny_setup("std",
                          {{"dropout", rate}, {"learning_rate", 0.0}, {"batch_size", 11}, {"micro_batch_size", 4}});
    };
    const auto dropped = updates_of(with_dropout(0.1));
    EXPECT_NE(dropped.at(0).loss, dropped.at(1).loss);

    const auto setup = with_dropout(0);
    const auto encoding = LoadedModel(setup.model_folder, "cpu", "fp32").encode(setup.texts, {}, {});
    EXPECT_TRUE(all_close(updates_of(setup).front().cls.values, encoding.top().cls.values, 1e-5));
}

TEST(Targets, AreComputedOnceAndTheirCostIsSpreadOverTheUpdates) {
    struct Cache : TargetCache {
        std::map<std::string, Targets> entries;
        std::optional<Targets> find(const std::string& key) override {
            return entries.contains(key) ? std::optional(entries.at(key)) : std::nullopt;
        }
        void keep(const std::string& key, const Targets& targets) override {
            EXPECT_TRUE(entries.emplace(key, targets).second);
        }
    } cache;
    auto setup = tiny_setup("repina_i");
    setup.cache = &cache;
    const auto computed = updates_of(setup);
    ASSERT_EQ(cache.entries.size(), 1);
    EXPECT_GT(cache.entries.begin()->second.seconds, 0);

    cache.entries.begin()->second.seconds = 6e6;
    for (const auto& update : updates_of(setup)) {
        EXPECT_EQ(update.loss, computed.at(update.step - 1).loss);
        EXPECT_NEAR(update.seconds, 6e6 / computed.size(), 1e3);
    }
    setup.parameters["pooling"] = "mean";
    updates_of(setup);
    setup.parameters["layer"] = 1;
    updates_of(setup);
    EXPECT_EQ(cache.entries.size(), 3);
}

TEST(Updates, StopAtALossThatIsNotFiniteAndChangeNoWeight) {
    const auto setup = tiny_setup("std");
    Trainer trainer(setup, {});
    trainer.resume(spoilt_for_second_batch(setup), 0, {});
    trainer.update();

    const auto before = resume_state_of(trainer);
    EXPECT_THAT([&] { trainer.update(); }, testing::ThrowsMessage<std::runtime_error>(HasSubstr(
                                               "loss is not finite at update 2, on the training rows 4, 5, 6, 7")));
    EXPECT_EQ(trainer.step(), 1);
    EXPECT_TRUE(resume_state_of(trainer).arrays == before.arrays);
}

TEST(Jobs, NeedNoRowsAtZeroEpochsWithAnyMethod) {
    for (const auto& method : spec::methods()) {
        auto setup = tiny_setup("std", {{"epochs", 0}});
        setup.method = method.name;
        setup.settings.debias = method.debias.empty() ? "none" : method.debias;
        setup.parameters = spec::resolve_method(method, spec::read_model_config(setup.model_folder), {});
        setup.texts.clear();
        setup.labels.classes.clear();
        EXPECT_THAT(updates_of(setup), testing::IsEmpty()) << method.name;
    }
}

TEST(Jobs, AreRefusedForRowsThatTheModelCannotRead) {
    const auto error_with = [](const std::string& name, const spec::Tokens& row) {
        auto setup = tiny_setup(name);
        setup.texts.at(2) = row;
        return error_of(setup);
    };
    const auto of_length = [](std::size_t length) {
        return spec::Tokens{std::vector<std::int32_t>(length, 5), std::vector<std::uint8_t>(length)};
    };
    EXPECT_THAT(error_with("std", {}), HasSubstr("row 3 has 0 tokens"));
    EXPECT_THAT(error_with("std", of_length(49)), HasSubstr("row 3 has 49 tokens, but the model takes 1 to 48"));
    EXPECT_THAT(error_with("prefix_roberta", of_length(44)), HasSubstr("takes 1 to 43"));
    EXPECT_THAT(error_with("prompt_bert", of_length(46)), HasSubstr("takes 1 to 45"));
    EXPECT_THAT(error_with("std", {{60}, {0}}), HasSubstr("token id 60, outside"));
    EXPECT_THAT(error_with("std", {{5}, {2}}), HasSubstr("token type below 2"));
    EXPECT_THAT(error_with("lora_bart", of_length(4)), HasSubstr("does not end with the token 2"));
}

TEST(Jobs, AreRefusedForAClassOrAHeadThatIsMissing) {
    auto setup = tiny_setup("std");
    setup.labels.classes.back() = 3;
    EXPECT_THAT(error_of(setup), HasSubstr("row 11 has the class 3, but the head has 3 outputs"));
    setup = tiny_setup("real_std");
    setup.keep_head = true;
    EXPECT_THAT(error_of(setup), HasSubstr("no classification head to keep"));
}

TEST(Debiasing, NeedsLogProbabilitiesForEveryRow) {
    auto setup = tiny_setup("reweight");
    setup.bias_log_probabilities.values.back() = 0.5;
    EXPECT_THAT(error_of(setup), HasSubstr("not all finite log-probabilities"));
    setup.bias_log_probabilities = {};
    EXPECT_THAT(error_of(setup), HasSubstr("needs the bias-only model's output for 11 rows and 3 classes"));
    setup.settings.debias = "none";
    EXPECT_THAT(error_of(setup), HasSubstr("reweight needs debias = \"reweight\""));
}

TEST(Debiasing, LearnsNothingFromRowsThatTheBiasOnlyModelIsSureOf) {
    auto setup = tiny_setup("reweight");
    std::ranges::fill(setup.bias_log_probabilities.values, 0);
    const auto update = updates_of(setup).back();
    EXPECT_EQ(update.loss, 0);
    EXPECT_EQ(update.gradient_norm, 0);
}

TEST(Resume, RefusesAnotherRunsCheckpoint) {
    Trainer plain(tiny_setup("std"), {});
    plain.start({});
    const auto checkpoint = resume_state_of(plain);
    const auto error_for = [&](const TrainingSetup& setup, int step) {
        return input_error_of([&] { Trainer(setup, {}).resume(checkpoint, step, {}); });
    };
    EXPECT_THAT(error_for(tiny_setup("prefix_bert"), 0), HasSubstr("lacks the tensor weights/prefix"));
    EXPECT_THAT(error_for(tiny_setup("std"), 7), HasSubstr("from update 7, but this run has 6"));
    auto wider = tiny_setup("std");
    wider.keep_head = false;
    wider.classes = 4;
    EXPECT_THAT(error_for(wider, 0), HasSubstr("[3, 16] where [4, 16] is needed"));
}

} // namespace
} // namespace eigenscope::train
