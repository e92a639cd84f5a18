#include "core/spec/combinations.hpp"
#include "core/spec/methods.hpp"
#include "core/spec/training.hpp"
#include "tests/support/fixtures.hpp"

#include <gmock/gmock.h>

namespace eigenscope::spec {
namespace {

using testing::HasSubstr;

std::vector<Value> paper_grid(const std::string& method, const std::string& parameter, const ModelConfig& model = {}) {
    return find_parameter(find_method(method).parameters(model), parameter).paper_grid;
}

void check_method(const std::string& name, const ModelConfig& model, const Values& parameters, const Values& training) {
    const auto& method = find_method(name);
    const auto resolved = resolve_method(method, model, parameters);
    if (method.check) {
        method.check(model, resolved, resolve(training_parameters(model), training));
    }
}

TEST(Declarations, HaveThePapersGrids) {
    using Grid = std::vector<Value>;
    for (const auto* method : {"repina-i", "repina-mlp", "wc"}) {
        EXPECT_EQ(paper_grid(method, "lambda"), (Grid{0.01, 0.05, 0.1, 0.5}));
    }
    EXPECT_EQ(paper_grid("da", "lambda"), (Grid{0.05, 0.1, 0.2, 0.4, 0.8}));
    EXPECT_EQ(paper_grid("r3f", "lambda"), (Grid{0.1, 0.5, 1.0, 5.0}));
    EXPECT_EQ(paper_grid("reinit", "layers"), (Grid{2, 4, 6}));
    EXPECT_EQ(paper_grid("repina-i", "layer", {.layers = 24}), (Grid{5, 10, 20}));
    EXPECT_EQ(paper_grid("repina-i", "layer", {.layers = 12}), (Grid{3, 5, 10}));
}

TEST(Declarations, SuitModelsOfAnyDepthAndShadowNoTrainingKey) {
    for (const int layers : {1, 2, 6, 24}) {
        const ModelConfig model{.layers = layers};
        const auto training = resolve(training_parameters(model), {});
        for (const auto& method : methods()) {
            EXPECT_NO_THROW(check_method(method.name, model, {}, {})) << method.name;
            for (auto parameter : method.parameters(model)) {
                EXPECT_FALSE(training.contains(parameter.name));
                auto values = parameter.paper_grid;
                // `checked_value` accepts a default without checking it, so the default is removed and checked like any
                // other value.
                values.push_back(std::exchange(parameter.default_value, {}));
                for (const auto& value : values) {
                    EXPECT_EQ(checked_value(parameter, value), value) << method.name << " " << parameter.name;
                }
            }
        }
    }
}

TEST(Declarations, RefuseWhatCannotWorkWithTheReason) {
    const auto refusal = [](const std::string& name, const ModelConfig& model, const Values& parameters = {},
                            const Values& training = {}) {
        return test::input_error_of([&] { check_method(name, model, parameters, training); });
    };
    for (const auto* family : {"deberta", "deberta-v2", "distilbert", "bart"}) {
        EXPECT_THAT(refusal("prefix", {.family = family}), HasSubstr("no extra keys and values"));
    }
    EXPECT_THAT(refusal("prompt", {.family = "bart", .decoder = {.layers = 6}}), HasSubstr("its decoder reads"));
    EXPECT_THAT(refusal("prompt", {}, {}, {{"max_length", 503}}), HasSubstr("exceed the model's 512 positions"));
    EXPECT_NO_THROW(check_method("prompt", {}, {}, {{"max_length", 502}}));
    EXPECT_THAT(refusal("scl", {}, {}, {{"micro_batch_size", 4}}), HasSubstr("cannot take them 4 at a time"));
    EXPECT_THAT(refusal("scl", {}, {}, {{"batch_size", 2}}), HasSubstr("nothing to contrast"));
    EXPECT_NO_THROW(check_method("scl", {}, {{"against", "centres"}}, {{"micro_batch_size", 1}}));
    EXPECT_THAT(refusal("repina-mlp", {.family = "roberta"}, {{"pooling", "pooler"}}),
                HasSubstr("no pre-trained pooler"));
    EXPECT_THAT(refusal("repina-i", {}, {{"pooling", "pooler"}, {"layer", 3}}), HasSubstr("reads the top layer"));
    EXPECT_THAT(refusal("reinit", {}, {{"layers", 13}}), HasSubstr("the model has 12 layers"));
    EXPECT_THAT(test::input_error_of([] { find_method("repina-l"); }), HasSubstr("did you mean 'repina-i'"));
}

TEST(Defaults, AnIdlePenaltyIsAdvisedTheTopLayer) {
    const ModelConfig model{.layers = 12};
    const auto& method = find_method("repina-i");
    const auto remedy = [&](const Values& given) {
        return method.remedy(model, resolve_method(method, model, given), Imbalance::idle);
    };
    EXPECT_EQ(remedy({{"lambda", 0.1}}), "set layer = 12, or raise lambda");
    EXPECT_EQ(remedy({}), "raise strength");
}

TEST(Defaults, AStatedLambdaKeepsThePapersUnitsAndLayer) {
    const auto settings = [](const Values& given) {
        const auto values = resolve_method(find_method("repina-i"), {}, given);
        return std::tuple(optional_number_of(values, "lambda"), optional_number_of(values, "strength").has_value(),
                          integer_of(values, "layer"));
    };
    using testing::FieldsAre;
    EXPECT_THAT(settings({}), FieldsAre(std::nullopt, true, 12));
    EXPECT_EQ(integer_of(resolve_method(find_method("repina-i"), {.layers = 6}, {}), "layer"), 6);
    EXPECT_THAT(settings({{"pooling", "pooler"}}), FieldsAre(std::nullopt, true, 12));
    EXPECT_THAT(settings({{"lambda", 0.1}}), FieldsAre(0.1, false, 3));
    EXPECT_THAT(settings({{"lambda", 0.1}, {"layer", 12}}), FieldsAre(0.1, false, 12));
    EXPECT_THAT(settings({{"lambda", 0.1}, {"pooling", "pooler"}}), FieldsAre(0.1, false, 12));
    EXPECT_THAT(test::input_error_of([&] { settings({{"lambda", 0.1}, {"strength", 1}}); }), HasSubstr("remove one"));
}

TEST(Defaults, RepinaHoldsWhatTextsAreComparedByButInThePapersFormWhatTheHeadReads) {
    const auto pooling = [](const ModelConfig& model, const Values& given) {
        return choice_of(resolve_method(find_method("repina-mlp"), model, given), "pooling");
    };
    EXPECT_EQ(pooling({}, {}), "mean");
    EXPECT_EQ(pooling({.search_pooling = Pooling::cls}, {}), "cls");
    EXPECT_EQ(pooling({}, {{"lambda", 0.1}}), "cls");
    EXPECT_EQ(pooling({}, {{"start", "glorot"}}), "cls");
    EXPECT_EQ(pooling({.head_pooling = Pooling::mean}, {{"lambda", 0.1}}), "mean");
    EXPECT_EQ(pooling({}, {{"lambda", 0.1}, {"pooling", "tokens"}}), "tokens");
}

TEST(Defaults, RepinaHoldsADecoderLessFirmly) {
    EXPECT_EQ(number_of(resolve_method(find_method("repina-i"), {}, {}), "strength"), 0.3);
    EXPECT_EQ(number_of(resolve_method(find_method("repina-i"), {.reads_last = true}, {}), "strength"), 0.03);
}

TEST(Defaults, TheMlpHoldsTheTopLayer) {
    const auto layer = [](const Values& given) {
        return integer_of(resolve_method(find_method("repina-mlp"), {.layers = 24}, given), "layer");
    };
    EXPECT_EQ(layer({}), 24);
    EXPECT_EQ(layer({{"lambda", 0.1}}), 24);
    EXPECT_EQ(layer({{"start", "glorot"}}), 24);
    EXPECT_EQ(layer({{"pooling", "pooler"}}), 24);
    EXPECT_EQ(layer({{"lambda", 0.1}, {"layer", 7}}), 7);
}

TEST(Combinations, AreRefusedEitherWayRoundWithTheReason) {
    const auto combine = [](const std::string& method, const Values& own, const std::string& other, const Values& its) {
        check_combination({}, method, resolve_method(find_method(method), {}, own),
                          {{other, resolve_method(find_method(other), {}, its)}});
    };
    for (const auto& [first, own, second, its, reason] :
         std::vector<std::tuple<std::string, Values, std::string, Values, std::string>>{
             {"wc", {}, "lora", {}, "lora freezes the pre-trained weights"},
             {"reinit", {}, "prefix", {}, "would freeze the blocks"},
             {"reinit", {}, "wise-ft", {}, "weights that reinit discards"},
             {"prefix", {}, "prompt", {}, "one kind of learned tokens"},
             {"repina-mlp", {}, "head-only", {}, "raise its layers"},
             {"repina-i", {{"layer", 10}}, "head-only", {{"layers", 2}}, "raise its layers"},
             {"repina-i", {{"pooling", "tokens"}}, "prompt", {}, "no pre-trained vectors"},
             {"wc", {}, "wc", {}, "applies once"}}) {
        EXPECT_THAT(test::input_error_of([&] { combine(first, own, second, its); }), HasSubstr(reason));
        EXPECT_THAT(test::input_error_of([&] { combine(second, its, first, own); }), HasSubstr(reason));
    }
    EXPECT_THAT(why_not_combined("lora", "poe"), HasSubstr(R"(debias = "poe")"));
    EXPECT_NO_THROW(combine("repina-i", {{"layer", 11}}, "head-only", {{"layers", 2}}));
    for (const auto* other :
         {"lora", "prefix", "prompt", "reinit", "wc", "r3f", "da", "scl", "lp-ft", "mixout", "wise-ft"}) {
        EXPECT_NO_THROW(combine("repina-mlp", {}, other, {})) << other;
    }
}

} // namespace
} // namespace eigenscope::spec
