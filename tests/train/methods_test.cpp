#include "core/base/files.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/train/harness.hpp"

#include <gmock/gmock.h>

#include <cmath>

namespace eigenscope::train {
namespace {

using namespace test;

/// Training as users have it: the model's own dropout, and shuffled rows.
const spec::Values with_randomness = {{"dropout", {}}, {"shuffle", true}};

class TinyRun : public DeviceTest {
protected:
    ReferenceCase reference = training_case(case_name());
};

TEST_P(TinyRun, MatchesPyTorchInLossesGradientsAndResult) {
    const auto setup = reference_setup(reference, device(), "fp32");
    Trainer trainer(setup, {});
    start_as_reference(trainer, setup, reference);
    EXPECT_EQ(trainer.trainable_parameters(), reference["trainable"]);
    expect_reference_updates(update_to_end(trainer), reference, 1e-4);

    // Adam's first moments are a weighted sum of every update's clipped gradient.
    const auto state = resume_state_of(trainer);
    const auto moments = reference.arrays("moments");
    const std::string prefix = "resume/first_moment.";
    EXPECT_EQ(std::ranges::count_if(state.names(), [&](const auto& name) { return name.starts_with(prefix); }),
              moments.size());
    for (const auto& [name, values] : moments) {
        // The task's gradient for a key's bias is 0, so rounding errors decide which way WC first pulls it.
        if (setup.method != "wc" || !name.ends_with("key.bias")) {
            EXPECT_TRUE(all_close(state.arrays.at(prefix + name), values, 1e-7, 1e-3)) << name;
        }
    }

    trainer.finish();
    const auto weights = weights_of(trainer);
    const LoadedModel reloaded(setup.model_folder,
                               {&weights, setup.classes, setup.method, setup.parameters, setup.with}, device(), "fp32");
    const auto rows = reference.rows("unseen_rows");
    const auto logits = trainer.model().encode(rows, {}, {}).logits;
    EXPECT_TRUE(all_close(logits.values, reference.arrays("expected").at("logits"), 1e-4));
    EXPECT_EQ(reloaded.encode(rows, {}, {}).logits, logits);
}

TEST_P(TinyRun, ResumesBitForBit) {
    const FixedOrder fixed_order(device());
    const auto setup = setup_of(reference, device(), with_randomness);
    Trainer whole(setup, {});
    whole.start({});
    std::vector<Update> updates;
    while (whole.step() < whole.total_steps()) {
        updates.push_back(whole.update());
    }

    // Each update is made by a new trainer, and evaluating the model or measuring its gradients must change nothing.
    MemoryCheckpoint checkpoint;
    for (const auto& expected : updates) {
        Trainer piece(setup, {});
        expected.step == 1 ? piece.start({}) : piece.resume(checkpoint, expected.step - 1, {});
        piece.model().encode(setup.texts, {}, {});
        EXPECT_EQ(piece.update().loss, expected.loss);
        piece.gradient_sizes();
        checkpoint = resume_state_of(piece);
    }
    EXPECT_TRUE(checkpoint.arrays == resume_state_of(whole).arrays);
}

ON_EVERY_DEVICE(TinyRun, "std", "std_decay_unclipped", "std_accumulated", "repina_i", "repina_i_top_mean",
                "repina_i_bart_encoder", "repina_i_bart_decoder", "repina_mlp_linear", "repina_mlp_accumulated", "wc",
                "r3f", "r3f_bart", "r4f", "da", "reinit", "reinit_bart", "scl", "scl_centres", "reweight",
                "reweight_da", "poe_repina", "head_only", "head_only_top", "lora_bert", "lora_roberta", "lora_electra",
                "lora_distilbert", "lora_deberta", "lora_deberta_v3", "lora_bart", "prefix_bert", "prefix_roberta",
                "prefix_electra_narrow", "prompt_bert", "prompt_roberta", "prompt_electra_narrow", "prompt_distilbert",
                "prompt_deberta", "prompt_deberta_v3", "repina_mlp_identity", "repina_mlp_identity_tokens",
                "repina_mlp_scaled", "repina_i_strength", "repina_i_pooler", "repina_i_tokens", "repina_with_lora",
                "repina_with_reinit", "repina_with_prompt", "scl_with_repina_and_r3f", "rates_bert", "rates_bart",
                "lp_ft", "lp_ft_roberta", "mixout", "mixout_deberta", "wise_ft", "std_mpnet", "std_gpt2",
                "rates_modernbert", "rates_qwen3", "repina_i_modernbert", "repina_i_modernbert_cls",
                "repina_i_modernbert_pooler", "repina_i_llama", "repina_mlp_modernbert", "repina_mlp_llama",
                "r3f_llama", "mixout_llama", "reinit_modernbert", "reinit_qwen3", "head_only_llama", "lp_ft_modernbert",
                "lp_ft_llama", "lora_mpnet", "lora_modernbert", "lora_gpt2", "lora_llama", "prefix_xlm_roberta",
                "prefix_gpt2", "prefix_llama", "prefix_qwen2", "prompt_mpnet", "prompt_modernbert", "prompt_gpt2",
                "prompt_llama");

class Penalised : public TinyRun {};

TEST_P(Penalised, GivesEachTermsGradientAsPyTorchDoes) {
    const auto setup = setup_of(reference, device());
    Trainer trainer(setup, {});
    start_as_reference(trainer, setup, reference);
    update_to_end(trainer);
    const auto sizes = trainer.gradient_sizes().value();
    EXPECT_NEAR(sizes.task / reference["term_sizes"][0].get<double>(), 1, 1e-3);
    EXPECT_NEAR(sizes.penalties.at(setup.method) / reference["term_sizes"][1].get<double>(), 1, 1e-3);
}

ON_EVERY_DEVICE(Penalised, "repina_i", "repina_i_tokens", "repina_mlp_identity", "repina_mlp_accumulated", "wc", "scl");

TEST(RepinaMlp, FromTheIdentityHasRepinaIsFirstPenaltyAndThenDeparts) {
    auto setup = setup_of(training_case("repina_mlp_identity"), "cpu", with_randomness);
    Trainer mapped(setup, {});
    setup.method = "repina-i";
    Trainer identical(setup, {});
    mapped.start({});
    identical.start({});
    const auto with_mlp = finish(mapped);
    const auto without = finish(identical);
    EXPECT_GT(with_mlp.front().penalty, 0);
    EXPECT_EQ(with_mlp.front().loss, without.front().loss);
    EXPECT_NE(with_mlp.back().penalty, without.back().penalty);
}

TEST(WiseFt, WalksFromTheKeptWeightsToEveryOtherMix) {
    const auto reference = training_case("wise_ft");
    const auto setup = setup_of(reference, "cpu");
    Trainer trainer(setup, {});
    trainer.start({});
    finish(trainer);
    const auto weights = weights_of(trainer);
    LoadedModel kept(setup.model_folder, {&weights, setup.classes, setup.method, setup.parameters}, "cpu", "fp32");
    std::vector<double> shares;
    kept.walk_from(Trainer(setup, {}).model(), 0.25, 3, [&](double share) {
        shares.push_back(share);
        EXPECT_TRUE(all_close(kept.encode(reference.rows("unseen_rows"), {}, {}).logits.values,
                              reference.arrays("expected").at(fmt::format("mixed.{}", share)), 1e-4))
            << share;
    });
    EXPECT_THAT(shares, testing::ElementsAre(1, 0.5, 0));
}

class Regulariser : public TinyRun {};

TEST_P(Regulariser, EqualsStdAtWeightZeroWithDropoutOn) {
    const FixedOrder fixed_order(device());
    auto setup = setup_of(reference, device(), with_randomness, {{"lambda", 0.0}});
    Trainer regularised(setup, {});
    setup.method = "std";
    Trainer plain(setup, {});
    regularised.start({});
    plain.start({});
    for (const auto& update : finish(regularised)) {
        EXPECT_EQ(update.loss, plain.update().loss);
        EXPECT_TRUE(update.step < regularised.total_steps() || update.penalty != 0);
    }
    EXPECT_TRUE(weights_of(regularised).arrays == weights_of(plain).arrays);
}

ON_EVERY_DEVICE(Regulariser, "repina_i", "repina_i_top_mean", "repina_mlp_linear", "repina_mlp_accumulated", "wc",
                "r3f", "da", "scl", "scl_centres");

class RealRun : public TinyRun {};

TEST_P(RealRun, MatchesPyTorchAtEachOfTwentyUpdates) {
    const auto setup = setup_of(reference, device());
    Trainer trainer(setup, {});
    ASSERT_EQ(trainer.total_steps(), 20);
    start_as_reference(trainer, setup, reference);
    expect_reference_updates(finish(trainer), reference, 1e-3);
}

ON_EVERY_DEVICE(RealRun, "real_std", "real_repina_i", "real_repina_mlp", "real_repina_mlp_identity");

class Bfloat16Run : public TinyRun {};

TEST_P(Bfloat16Run, StaysWithinTwoPerCentOfFloat32) {
    const auto setup = reference_setup(reference, device(), "bf16");
    Trainer trainer(setup, {});
    EXPECT_EQ(trainer.model().runtime().precision, "bf16");
    start_as_reference(trainer, setup, reference);
    for (const auto& update : finish(trainer)) {
        const double expected = reference["updates"].at(update.step - 1)["loss"];
        EXPECT_NEAR(update.loss, expected, 0.02 * expected) << "update " << update.step;
    }
}

ON_EVERY_DEVICE(Bfloat16Run, "std", "repina_i", "repina_mlp_linear", "r3f_bart", "lora_deberta_v3", "prefix_bert",
                "prompt_electra_narrow", "repina_mlp_modernbert", "repina_i_llama", "prefix_llama");

TEST(Export, GivesTheSameLogitsInTransformersAndPeft) {
    const ScratchFolder scratch;
    const std::vector<std::string> labels = {"против", "neither", "for"};
    std::map<std::string, Matrix> logits;
    for (const auto* name : {"std",
                             "r4f",
                             "r3f",
                             "da",
                             "repina_i_top_mean",
                             "repina_mlp_linear",
                             "std_accumulated",
                             "lora_bert",
                             "lora_deberta",
                             "lora_deberta_v3",
                             "lora_bart",
                             "prefix_bert",
                             "prefix_roberta",
                             "prefix_electra_narrow",
                             "prompt_roberta",
                             "prompt_electra_narrow",
                             "prompt_distilbert",
                             "prompt_deberta_v3",
                             "repina_with_lora",
                             "repina_with_prompt",
                             "mixout",
                             "wise_ft",
                             "rates_qwen3",
                             "lora_mpnet",
                             "lora_modernbert",
                             "lora_gpt2",
                             "lora_llama",
                             "prefix_xlm_roberta",
                             "prefix_gpt2",
                             "prefix_llama",
                             "prompt_modernbert",
                             "prompt_llama"}) {
        const auto reference = training_case(name);
        auto setup = setup_of(reference, "cpu", {{"learning_rate", 0.02}});
        setup.keep_head = false;
        Trainer trainer(setup, {});
        trainer.start({});
        finish(trainer);
        logits[name] = trainer.model().encode(setup.texts, {}, {}).logits;
        const auto weights = weights_of(trainer);
        LoadedModel(setup.model_folder, {&weights, setup.classes, setup.method, setup.parameters, setup.with}, "cpu",
                    "fp32")
            .export_to(scratch / name, labels);
        const nlohmann::json request = {{"rows", reference["rows"]}, {"original", reference["model"]}};
        write_file(scratch / name / "request.json", request.dump());
    }
    // Each case uses the pooling that its checkpoint does not have.
    for (const std::string name :
         {"std", "lora_deberta", "lora_bart", "std_gpt2", "repina_i_llama", "rates_modernbert"}) {
        const auto reference = training_case(name);
        const auto pooling = name == "rates_modernbert" ? spec::Pooling::cls : spec::Pooling::mean;
        const LoadedModel model(reference.model(), "cpu", "fp32", pooling);
        const auto folder = scratch / ("repooled_" + name);
        logits[folder.filename()] = model.encode(reference.rows(), {}, {}).logits;
        model.export_to(folder, labels, "multi_label_classification");
        write_file(folder / "request.json", nlohmann::json{{"rows", reference["rows"]}, {"original", ""}}.dump());
        const LoadedModel imported(folder, "cpu", "fp32");
        EXPECT_EQ(imported.head_pooling(), pooling) << name;
        EXPECT_EQ(imported.encode(reference.rows(), {}, {}).logits, logits[folder.filename()]) << name;
    }
    ASSERT_TRUE(run_reference_script("load_exports.py", {scratch.path()}));
    for (const auto& [name, expected] : logits) {
        const auto result = nlohmann::json::parse(read_file(scratch / name / "result.json"));
        ASSERT_FALSE(result["logits"].empty());
        for (const auto& [way, values] : result["logits"].items()) {
            EXPECT_TRUE(all_close(values.get<std::vector<float>>(), expected.values, 1e-5)) << name << ", " << way;
        }
        EXPECT_EQ(result["labels"], labels) << name;
        EXPECT_EQ(result["problem"],
                  name.starts_with("repooled") ? "multi_label_classification" : "single_label_classification");
    }
    EXPECT_EQ(spec::read_model_config(scratch / "std").head_labels, labels);
}

} // namespace
} // namespace eigenscope::train
