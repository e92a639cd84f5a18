#include "widgets/pages/options.hpp"

#include "core/spec/splits.hpp"

#include <algorithm>

namespace eigenscope::widgets {

std::vector<Option> run_options(const results::Contents& contents, const results::RunSelection& selection) {
    std::vector<Option> options;
    if (contents.find_study(selection.study) != nullptr) {
        const auto [study, condition] = results::locate(contents, selection);
        for (const store::StudyRun& run : study.runs) {
            if (run.condition == condition) {
                options.push_back({run.id, results::run_label(contents, selection, run.id)});
            }
        }
    }
    return options;
}

std::vector<Option> run_options(const ViewState& state) {
    return run_options(state.contents(), state.source().selection);
}

std::vector<Option> method_options(const ViewState& state, const std::string& preferred) {
    std::vector<Option> options;
    for (auto group = state.groups().begin();
         const std::string& run : results::leading_runs(state.contents(), state.source().selection)) {
        options.push_back(
            {std::ranges::count(group->runs, preferred) > 0 ? preferred : run, group->key.label, group->key.label});
        ++group;
    }
    return options;
}

std::vector<Option> split_options(const ViewState& state) {
    std::vector<Option> options{{spec::eval_split, spec::eval_split}};
    if (const store::RunRecord* run = state.first_run()) {
        for (const auto& [name, split] : run->configuration.task.splits) {
            if (name != spec::eval_split) {
                options.push_back({name, name});
            }
        }
    }
    return options;
}

std::vector<Option> pooling_options() {
    return {{"cls", "[CLS]", "The hidden state of the first token, or of the last token in a decoder"},
            {"mean", "[MEAN]", "The mean of all tokens' hidden states, without padding"}};
}

std::vector<Option> layer_options(const ViewState& state) {
    std::vector<Option> options{{std::to_string(results::top_layer), "Top layer"}};
    const store::RunRecord* run = state.first_run();
    for (int layer = run != nullptr ? run->configuration.model.layers - 1 : -1; layer >= 0; --layer) {
        const bool stored = std::ranges::count(run->configuration.stored_layers, layer) > 0;
        options.push_back({std::to_string(layer), fmt::format("Layer {}{}", layer, stored ? "" : " (not stored)")});
    }
    return options;
}

std::vector<Option> measure_options() {
    std::vector<Option> options;
    for (const analysis::Measure& measure : analysis::measures()) {
        options.push_back({measure.name, measure.title, measure.reading()});
    }
    return options;
}

} // namespace eigenscope::widgets
