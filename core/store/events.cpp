#include "core/store/events.hpp"

#include "core/store/json.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>

namespace eigenscope::analysis {
STORED_FIELDS(PairGeometry, measures, right_cosines, wrong_cosines)
} // namespace eigenscope::analysis

namespace eigenscope::store {

STORED_FIELDS(StepEvent, step, loss, task_loss, penalty, tokens, seconds, learning_rate, gradient_norm)
STORED_FIELDS(SnapshotEvent, step, split, scored_rows, scores, single_class, diversity, loss, pairs)
STORED_FIELDS(EvaluationEvent, step, scored_rows, scores, loss)
STORED_FIELDS(HoldoutEvent, step, scored_rows, scores, loss)
STORED_FIELDS(WindowEvent, step, cls)
STORED_FIELDS(MemorisationEvent, step, rows, share)
STORED_FIELDS(GradientsEvent, step, task_norm, ratios, task_loss)
STORED_FIELDS(RetentionEvent, step, set, scores)

namespace {

/// In the order of Event's alternatives.
constexpr std::array event_types = {"step",      "snapshot",   "window",  "memorisation",
                                    "gradients", "evaluation", "holdout", "retention"};

/// The best step is scored after training, which replaces what was recorded at that step during training. `rows` names
/// the event's split or set.
template <typename Scored>
void add_in_order(std::vector<Scored>& events, Scored event, std::string Scored::* rows) {
    std::erase_if(events, [&](const Scored& other) { return other.step == event.step && other.*rows == event.*rows; });
    const auto later = std::ranges::upper_bound(events, event.step, {}, &Scored::step);
    events.insert(later, std::move(event));
}

/// A type that a later release added is ignored.
void add_event(History& history, const Json& event) {
    const auto type = event.at("type").get<std::string>();
    if (type == event_types[0]) {
        history.steps.push_back(event.get<StepEvent>());
    } else if (type == event_types[1]) {
        add_in_order(history.snapshots, event.get<SnapshotEvent>(), &SnapshotEvent::split);
    } else if (type == event_types[2]) {
        history.windows.push_back(event.get<WindowEvent>());
    } else if (type == event_types[3]) {
        history.memorisation.push_back(event.get<MemorisationEvent>());
    } else if (type == event_types[4]) {
        history.gradients.push_back(event.get<GradientsEvent>());
    } else if (type == event_types[5]) {
        history.evaluations.push_back(event.get<EvaluationEvent>());
    } else if (type == event_types[6]) {
        history.holdout_checks.push_back(event.get<EvaluationEvent>());
    } else if (type == event_types[7]) {
        add_in_order(history.retention, event.get<RetentionEvent>(), &RetentionEvent::set);
    }
}

/// Returns false at the end of the file, and for an incomplete last line.
bool read_whole_line(std::istream& file, std::string& line) {
    const bool whole = std::getline(file, line) && !file.eof();
    line += '\n';
    return whole;
}

} // namespace

bool EventReader::poll() {
    std::ifstream file(path_, std::ios::binary);
    bool changed = false;
    std::string line;
    if (offset_ > 0) {
        file.seekg(static_cast<std::streamoff>(offset_ - last_line_.size()));
        if (!read_whole_line(file, line) || line != last_line_) {
            *this = EventReader(path_);
            file.clear();
            file.seekg(0);
            changed = true;
        }
    }
    while (read_whole_line(file, line)) {
        try {
            add_event(history_, parse_line(line, path_));
        } catch (const Json::exception& error) {
            throw InputError("{} is damaged at byte {}: {}", path_.string(), offset_, cause_of(error));
        }
        offset_ += line.size();
        last_line_ = line;
        changed = true;
    }
    return changed;
}

History read_history(const std::filesystem::path& path) {
    EventReader reader(path);
    reader.poll();
    return reader.history();
}

std::set<int> recorded_snapshot_steps(const std::filesystem::path& path) {
    History history;
    std::ifstream file(path, std::ios::binary);
    try {
        for (std::string line; read_whole_line(file, line);) {
            if (line.find(event_types[1]) != std::string::npos) {
                add_event(history, parse_line(line, path));
            }
        }
    } catch (const Json::exception& error) {
        throw InputError("{} is damaged: {}", path.string(), cause_of(error));
    }
    std::set<int> steps;
    std::ranges::transform(history.snapshots, std::inserter(steps, steps.end()), &SnapshotEvent::step);
    return steps;
}

EventWriter::EventWriter(const std::filesystem::path& path, std::uint64_t keep_bytes)
    : file_(path, O_WRONLY | O_CREAT | O_APPEND), bytes_(keep_bytes) {
    if (std::string first; std::getline(std::ifstream(path), first) && Json::accept(first)) {
        check_version(Json::parse(first).value("format_version", format_version), path);
    }
    if (std::filesystem::file_size(path) < keep_bytes) {
        throw InputError("{} is shorter than its checkpoint says; delete the run's folder to train it afresh",
                         path.string());
    }
    if (::ftruncate(file_.descriptor(), static_cast<off_t>(keep_bytes)) != 0) {
        throw_system_error("cut", path);
    }
    // Reading throws for a damaged file, to which nothing may be appended.
    read_history(path);
}

void EventWriter::append(const Event& event) {
    Json object = {{"type", event_types[event.index()]}};
    object.update(std::visit([](const auto& fields) { return Json(fields); }, event));
    const auto text = json_text(object) + '\n';
    const auto line = bytes_ == 0 ? with_version_in_first_line(text) : text;
    file_.write(line);
    bytes_ += line.size();
}

std::uint64_t EventWriter::sync() {
    file_.sync();
    return bytes_;
}

} // namespace eigenscope::store
