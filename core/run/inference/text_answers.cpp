#include "core/run/inference/text_answers.hpp"

#include "core/base/socket.hpp"
#include "core/run/inference/prediction.hpp"
#include "core/run/run_context.hpp"
#include "core/spec/training.hpp"
#include "core/train/devices.hpp"

#include <nlohmann/json.hpp>
#include <unistd.h>

#include <list>
#include <numeric>

namespace eigenscope::run {
namespace {

struct Reader {
    /// Identifies everything that the model and the tokeniser were loaded from.
    std::string key;
    std::unique_ptr<train::LoadedModel> model;
    text::Tokenizer tokenizer;
};

class TextAnswers {
public:
    explicit TextAnswers(store::Workspace workspace) : workspace_(std::move(workspace)) {}

    nlohmann::json answer(const nlohmann::json& question) {
        const auto run = workspace_.read_run(question.at("run"));
        const int step = question.at("step");
        data::Example text{question.at("text")};
        if (question.contains("text_pair")) {
            text.text_pair = question.at("text_pair").get<std::string>();
        }
        const auto& settings = run.configuration;
        if (const auto& embedding = settings.task.embedding) {
            text = {embedding->query_prompt + text.text};
        }
        const Reader& reader = reader_for(run, step);
        std::vector<int> layers(settings.model.layers);
        std::iota(layers.begin(), layers.end(), 0);
        const auto encoding =
            encode_layers(*reader.model, settings.model.layers,
                          reader.tokenizer.encode_all({&text, 1}, spec::integer_of(settings.training, "max_length")),
                          layers, {}, spec::padded_length(settings.training));
        nlohmann::json answer;
        for (const auto& [layer, vectors] : encoding.layers) {
            answer["cls"].push_back(vectors.cls.values);
            answer["mean"].push_back(vectors.mean.values);
        }
        if (step == run.total_steps && (run.is_compared() ? !settings.task.outputs.empty() : !run.scores.empty()) &&
            !settings.task.embedding) {
            const auto& kind = store::kind_of(settings.task);
            const auto& outputs = settings.task.outputs;
            answer["prediction"] = kind.words(predict_outputs(kind, outputs, encoding.logits), 0, outputs);
            answer["confidence"] = kind.confidences(encoding.logits).front();
        }
        return answer;
    }

private:
    const Reader& reader_for(const store::RunRecord& run, int step) {
        const auto& settings = run.configuration;
        // Runs share their pre-trained model.
        const auto key =
            step == 0 ? fmt::format("{} {} {} {}", settings.model.hash, settings.head_pooling,
                                    spec::follows_checkpoint(settings.training),
                                    spec::choice_of(settings.training, "precision"))
                      : fmt::format("{} {} {}", run.id, step, change_stamp(workspace_.run(run.id).record_path()));
        if (const auto known = std::ranges::find(readers_, key, &Reader::key); known != readers_.end()) {
            readers_.splice(readers_.begin(), readers_, known);
            return readers_.front();
        }
        // The model runs on the CPU, which is quick enough for one text, so that an open window holds no GPU memory.
        readers_.emplace_front(key, model_at_step(workspace_, run, step, "cpu"),
                               tokenizer_at_step(workspace_, settings, step));
        std::uint64_t bytes = 0;
        readers_.remove_if([&](const Reader& reader) {
            bytes += reader.model->weight_bytes();
            return &reader != &readers_.front() && bytes > train::host_memory() / 4;
        });
        return readers_.front();
    }

    store::Workspace workspace_;
    /// The most recently used reader comes first.
    std::list<Reader> readers_;
};

} // namespace

void answer_texts(const std::filesystem::path& workspace) {
    TextAnswers answers(store::Workspace::open(workspace));
    LineChannel channel(std::make_unique<Socket>(STDIN_FILENO));
    while (const auto line = channel.receive(std::chrono::minutes(10))) {
        nlohmann::json answer;
        try {
            answer = answers.answer(nlohmann::json::parse(*line));
        } catch (const std::exception& error) {
            const std::string_view message = error.what();
            answer = {{"problem", message.substr(0, message.find('\n'))}};
        }
        channel.send(answer.dump(-1, ' ', /*ensure_ascii=*/false, nlohmann::json::error_handler_t::replace));
    }
}

} // namespace eigenscope::run
