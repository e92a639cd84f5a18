#include "core/record/protocol.hpp"

#include "core/base/concerning.hpp"
#include "core/record/fields.hpp"
#include "core/record/recording.hpp"

#include <bit>

namespace eigenscope::record {
namespace {

static_assert(std::endian::native == std::endian::little, "matrices arrive as little-endian floats");

constexpr std::int64_t most_steps = std::numeric_limits<int>::max();
constexpr std::int64_t most_layers = 1000;
constexpr std::int64_t most_columns = 65'536;
constexpr std::int64_t most_retention_checks = 1000;

void read_row(Fields& fields, Start& start) {
    const auto split = fields.name("split");
    if (split != spec::train_split && split != spec::eval_split && split != "documents") {
        throw InputError("{}",
                         unknown_name_message("split", split, {spec::train_split, spec::eval_split, "documents"}));
    }
    HandedRows& handed = split == spec::train_split  ? start.train
                         : split == spec::eval_split ? start.eval
                                                     : start.documents;
    const auto text = fields.optional<std::string>("text");
    if (!text) {
        throw InputError("it needs 'text', which identifies the row");
    }
    store::Row row{.row = std::ssize(handed.rows),
                   .text = *text,
                   .text_pair = fields.optional<std::string>("text_pair"),
                   .label = fields.label("label"),
                   .negatives = fields.or_empty<std::vector<std::string>>("negatives")};
    if (const auto target = fields.optional<std::string>("target")) {
        row.columns["target"] = *target;
    }
    handed.rows.push_back(std::move(row));
    if (auto tokens = fields.optional<std::vector<std::int32_t>>("tokens")) {
        handed.tokens.push_back(std::move(*tokens));
    }
    fields.refuse_others();
}

void read_start(Fields& fields, Start& start) {
    constexpr std::int64_t exact_in_json = 1LL << 53;
    start.method = fields.name("method");
    start.model = fields.name("model");
    start.checkpoint = fields.optional<std::string>("checkpoint").value_or(start.model);
    start.revision = fields.or_empty<std::string>("revision");
    start.changed_weights = fields.or_empty<std::string>("changed_weights");
    start.task = fields.or_empty<std::string>("task");
    start.seed = fields.whole("seed", 0, exact_in_json);
    start.total_steps = fields.whole("total_steps", 1, most_steps);
    start.layers = fields.whole("layers", 0, most_layers);
    start.width = fields.whole("width", 1, most_columns);
    start.head_pooling = spec::pooling_named(fields.optional<std::string>("head_pooling").value_or("cls"));
    start.kind = &analysis::find_task_kind(fields.or_empty<std::string>("kind"));
    start.labels = fields.or_empty<std::vector<std::string>>("labels");
    if (!start.kind->single_output.empty()) {
        start.labels = {start.kind->single_output};
    }
    start.metric = fields.or_empty<std::string>("metric");
    start.positive = fields.or_empty<std::string>("positive");
    start.probe_rows = fields.optional<std::int64_t>("probe_rows");
    start.snapshots = fields.optional<std::int64_t>("snapshots");
    start.keep_layers = fields.or_empty<std::vector<int>>("keep_layers");
    start.embeds_texts = fields.or_empty<bool>("embeds_texts");
    start.retention = fields.optional<std::vector<std::string>>("retention");
    if (start.retention && !start.embeds_texts) {
        throw InputError("'retention' needs 'embeds_texts'");
    }
    if (const auto checks = fields.whole("retention_checks", 0, most_retention_checks, -1); checks >= 0) {
        start.retention_checks = checks;
    }
    start.parameters = fields.settings("parameters");
    start.training = fields.settings("training");
    start.resume_step = fields.whole("resume_step", 0, most_steps, 0);
    start.output_dir = fields.or_empty<std::string>("output_dir");
    start.trainable_parameters = fields.whole("trainable_parameters", 0, exact_in_json, 0);
    start.measures_training_rows = fields.or_empty<bool>("measures_training_rows");
    start.provenance = fields.or_empty<std::map<std::string, std::string>>("provenance");
    fields.refuse_others();
}

store::StepEvent read_step(Fields& fields) {
    const double loss = fields.number("loss");
    const store::StepEvent step{.step = static_cast<int>(fields.whole("step", 1, most_steps)),
                                .loss = loss,
                                .task_loss = fields.optional<double>("task_loss").value_or(loss),
                                .penalty = fields.number("penalty"),
                                .tokens = fields.whole("tokens", 0, most_steps, 0),
                                .seconds = fields.number("seconds"),
                                .learning_rate = fields.number("learning_rate"),
                                .gradient_norm = fields.number("gradient_norm")};
    fields.refuse_others();
    return step;
}

class Conversation {
public:
    Conversation(std::filesystem::path workspace, std::FILE* input, const std::function<void(std::string_view)>& answer)
        : workspace_(std::move(workspace)), input_(input), answer_(answer) {}

    void hold() {
        try {
            for (std::size_t number = 1; !over_ && read_line(); ++number) {
                if (!trimmed(line_).empty()) {
                    concerning(fmt::format("message {}", number), [&] { take(Fields(line_)); });
                }
            }
        } catch (const std::exception& error) {
            if (recording_) {
                recording_->try_to_end(store::Status::error, fmt::format("the recording failed: {}", error.what()));
            }
            throw;
        }
        if (!recording_) {
            throw InputError(R"(the input ended before a message of the type "start"; see docs/reference/python.md)");
        }
        if (!over_) {
            recording_->try_to_end(store::Status::interrupted);
        }
    }

private:
    /// Returns false at the end of the input, and for an incomplete last line from a program that was killed.
    bool read_line() {
        line_.clear();
        for (int letter = 0; (letter = ::getc_unlocked(input_)) != '\n'; line_ += static_cast<char>(letter)) {
            if (letter == EOF) {
                return Json::accept(line_);
            }
        }
        return true;
    }

    /// Returns an empty matrix if the input ends in the middle of it. `request` is given for embeddings.
    Matrix read_matrix(Fields& fields, std::optional<std::size_t> request = {}, spec::Side side = spec::Side::first) {
        const std::size_t rows = fields.whole("rows", 1, most_steps);
        const std::size_t columns = fields.whole("columns", 1, most_columns);
        fields.refuse_others();
        if (request) {
            recording_->embeddings().check_shape(*request, rows);
        } else {
            recording_->check_row_count(rows, side);
        }
        Matrix matrix(rows, columns);
        const auto count = matrix.values.size();
        return std::fread(matrix.values.data(), sizeof(float), count, input_) == count ? std::move(matrix) : Matrix();
    }

    void take(Fields fields) {
        static const std::vector<std::string> types{"row",    "start",    "step",       "vectors",
                                                    "logits", "snapshot", "embeddings", "retention",
                                                    "finish", "error",    "firsts",     "seconds"};
        const auto type = fields.name("type");
        if (std::ranges::count(types, type) == 0) {
            throw InputError("{}", unknown_name_message("type", type, types));
        }
        if ((type == "row" || type == "start") == recording_.has_value()) {
            throw InputError(R"("{}" cannot come {} "start")", type, recording_ ? "after" : "before");
        }
        if (type == "row") {
            read_row(fields, start_);
        } else if (type == "start") {
            read_start(fields, start_);
            send_reply(recording_.emplace(store::Workspace::create(workspace_), std::exchange(start_, {})).reply());
        } else if (type == "step") {
            recording_->add_step(read_step(fields));
        } else if (type == "vectors") {
            const int layer = fields.whole("layer", 0, recording_->run().configuration.model.layers);
            const auto pooling = spec::pooling_named(fields.name("pooling"));
            vectors_.states[{layer, pooling}] = read_matrix(fields);
        } else if (type == "logits") {
            vectors_.logits = read_matrix(fields);
        } else if (type == "firsts" || type == "seconds") {
            const auto side = type == "firsts" ? spec::Side::first : spec::Side::second;
            vectors_.sides[side] = read_matrix(fields, std::nullopt, side);
        } else if (type == "embeddings") {
            const std::size_t request = fields.whole("request", 0, most_steps);
            recording_->add_embeddings(request, read_matrix(fields, request));
        } else if (type == "retention") {
            const int step = fields.whole("step", 0, most_steps);
            fields.refuse_others();
            recording_->add_retention(step);
        } else if (type == "error") {
            recording_->try_to_end(store::Status::error, fields.name("text"));
            over_ = true;
        } else {
            take_snapshot(fields, type == "finish");
        }
    }

    void take_snapshot(Fields& fields, bool is_last) {
        const int step = fields.whole("step", is_last ? 1 : 0, most_steps);
        const auto chosen_on = is_last ? fields.or_empty<std::string>("chosen_on") : "";
        fields.refuse_others();
        if (!is_last) {
            recording_->add_snapshot(step, std::exchange(vectors_, {}));
            return;
        }
        recording_->finish(step, vectors_, chosen_on);
        over_ = true;
        answer_(Json{{"run", recording_->run().id}, {"status", "finished"}}.dump() + '\n');
    }

    void send_reply(const StartReply& reply) const {
        Json requests = Json::array();
        for (const TextRequest& request : reply.retention) {
            requests.push_back({{"task", request.set},
                                {"texts", request.texts},
                                {"text_pairs", request.text_pairs.empty() ? Json() : Json(request.text_pairs)},
                                {"pooling", spec::pooling_name(request.pooling)},
                                {"max_length", request.max_length},
                                {"steps", request.steps}});
        }
        const Json object{
            {"run", reply.run},         {"retention", requests},        {"probe", reply.probe},
            {"seconds", reply.seconds}, {"snapshots", reply.snapshots}, {"all_rows_at_start", reply.all_rows_at_start},
            {"studies", reply.studies}, {"notes", reply.notes}};
        answer_(object.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n');
    }

    std::filesystem::path workspace_;
    std::FILE* input_;
    const std::function<void(std::string_view)>& answer_;
    std::string line_;
    Start start_;
    std::optional<Recording> recording_;
    HandedVectors vectors_;
    bool over_ = false;
};

} // namespace

void record_messages(const std::filesystem::path& workspace, std::FILE* input,
                     const std::function<void(std::string_view)>& answer) {
    Conversation(workspace, input, answer).hold();
}

} // namespace eigenscope::record
