#include "core/study/templates/demo.hpp"

#include "core/store/outputs.hpp"

namespace eigenscope::resources {
extern const char* const demo_study;
extern const char* const demo_train;
extern const char* const demo_eval;
extern const char* const demo_sarcasm;
extern const char* const demo_search;
} // namespace eigenscope::resources

namespace eigenscope::study {

std::filesystem::path write_demo(const std::filesystem::path& folder) {
    const auto* const study_file = "messages.toml";
    store::OutputFolder out(folder, "demo");
    out.add({}, study_file, resources::demo_study);
    out.add({}, "messages-train.tsv", resources::demo_train);
    out.add({}, "messages-eval.tsv", resources::demo_eval);
    out.add({}, "messages-sarcasm.tsv", resources::demo_sarcasm);
    out.add({}, "help-search.tsv", resources::demo_search);
    out.write([](const std::string& /*study*/) { return true; });
    return folder / study_file;
}

} // namespace eigenscope::study
