#include "core/study/templates/demo.hpp"

#include "core/base/files.hpp"
#include "core/base/random.hpp"
#include "core/store/outputs.hpp"

#include <fmt/format.h>

#include <array>
#include <set>

namespace eigenscope::resources {
extern const char* const demo_study;
}

namespace eigenscope::study {
namespace {

/// Two ways of saying one thing.
using Synonyms = std::array<std::string_view, 2>;

constexpr auto people = std::to_array<Synonyms>(
    {{"doctor", "physician"},  {"lawyer", "attorney"},   {"teacher", "instructor"}, {"author", "writer"},
     {"student", "pupil"},     {"cook", "chef"},         {"singer", "vocalist"},    {"manager", "boss"},
     {"child", "kid"},         {"pilot", "aviator"},     {"guest", "visitor"},      {"reporter", "journalist"},
     {"buyer", "customer"},    {"thief", "burglar"},     {"sailor", "seaman"},      {"scientist", "researcher"},
     {"tourist", "traveller"}, {"officer", "policeman"}, {"mother", "mom"},         {"painter", "artist"}});

constexpr auto actions = std::to_array<Synonyms>({{"helped", "assisted"},
                                                  {"called", "phoned"},
                                                  {"saw", "spotted"},
                                                  {"praised", "complimented"},
                                                  {"hired", "employed"},
                                                  {"followed", "trailed"},
                                                  {"scared", "frightened"},
                                                  {"chose", "selected"},
                                                  {"warned", "cautioned"},
                                                  {"greeted", "welcomed"},
                                                  {"annoyed", "irritated"},
                                                  {"tricked", "fooled"}});

constexpr auto settings = std::to_array<std::string_view>(
    {"", "", " yesterday", " today", " twice", " again", " outside", " at noon", " in town", " on Monday"});

struct Scene {
    Synonyms agent;
    Synonyms patient;
    Synonyms bystander;
    Synonyms stranger;
    Synonyms action;
    Synonyms other_action;
};

/// How a hypothesis comes from its premise.
enum class Pattern { repeated, paraphrased, unrelated, swapped, misattributed };

constexpr auto pattern_names =
    std::to_array<std::string_view>({"repeated", "paraphrased", "unrelated", "swapped", "misattributed"});

class PairMaker {
public:
    /// Returns a TSV line with a sentence pair that has not been generated before.
    std::string line(Pattern pattern) {
        while (true) {
            const auto scene = draw_scene();
            const auto pair = premise(scene, pattern == Pattern::misattributed) + '\t' + hypothesis(scene, pattern);
            if (made_.insert(pair).second) {
                const bool entailed = pattern == Pattern::repeated || pattern == Pattern::paraphrased;
                return fmt::format("{}\t{}\t{}\n", pair, entailed ? "entailment" : "not_entailment",
                                   pattern_names[static_cast<std::size_t>(pattern)]);
            }
        }
    }

    /// Alternates the two labels. In `misleading_share` of the rows, word overlap points to the wrong one.
    std::string table(int rows, double misleading_share) {
        std::string text = "sentence1\tsentence2\tlabel\tpattern\n";
        for (int row = 0; row < rows; ++row) {
            const bool misleads = random_.uniform() < misleading_share;
            const auto same_words = random_.below(2) == 0 ? Pattern::swapped : Pattern::misattributed;
            text += line(row % 2 == 0 ? (misleads ? Pattern::paraphrased : Pattern::repeated)
                                      : (misleads ? same_words : Pattern::unrelated));
        }
        return text;
    }

private:
    Scene draw_scene() {
        const auto cast = random_.permutation(people.size());
        const auto deeds = random_.permutation(actions.size());
        const auto either_way = [this](Synonyms words) {
            return random_.below(2) == 0 ? words : Synonyms{words[1], words[0]};
        };
        return {either_way(people[cast[0]]), either_way(people[cast[1]]),   either_way(people[cast[2]]),
                either_way(people[cast[3]]), either_way(actions[deeds[0]]), either_way(actions[deeds[1]])};
    }

    std::string premise(const Scene& scene, bool needs_bystander) {
        const auto setting = settings[random_.below(settings.size())];
        const auto beside =
            needs_bystander || random_.below(3) == 0
                ? fmt::format(" {} the {}", random_.below(2) == 0 ? "near" : "behind", scene.bystander[0])
                : "";
        return fmt::format("The {}{} {} the {}{}.", scene.agent[0], beside, scene.action[0], scene.patient[0], setting);
    }

    static std::string hypothesis(const Scene& scene, Pattern pattern) {
        const auto sentence = [](std::string_view agent, std::string_view action, std::string_view patient) {
            return fmt::format("The {} {} the {}.", agent, action, patient);
        };
        switch (pattern) {
        case Pattern::repeated:
            return sentence(scene.agent[0], scene.action[0], scene.patient[0]);
        case Pattern::paraphrased:
            return sentence(scene.agent[1], scene.action[1], scene.patient[1]);
        case Pattern::unrelated:
            return sentence(scene.agent[0], scene.other_action[0], scene.stranger[0]);
        case Pattern::swapped:
            return sentence(scene.patient[0], scene.action[0], scene.agent[0]);
        case Pattern::misattributed:
            break;
        }
        return sentence(scene.bystander[0], scene.action[0], scene.patient[0]);
    }

    Random random_{derive_seed(0, "demo")};
    std::set<std::string> made_;
};

} // namespace

std::filesystem::path write_demo(const std::filesystem::path& folder) {
    PairMaker maker;
    store::OutputFolder out(folder, "demo");
    out.add({}, "synthetic-train.tsv", maker.table(400, 0.1));
    out.add({}, "synthetic-eval.tsv", maker.table(200, 0.1));
    out.add({}, "synthetic-challenge.tsv", maker.table(120, 1));
    out.add({}, "demo.toml", std::string(resources::demo_study));
    // A file that the user has edited is kept, so the demo runs with those edits.
    out.write([](const std::string& /*study*/) { return true; });
    return folder / "demo.toml";
}

} // namespace eigenscope::study
