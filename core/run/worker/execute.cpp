#include "core/run/worker/execute.hpp"

#include "core/base/log.hpp"
#include "core/run/importing.hpp"
#include "core/run/models/model_check.hpp"
#include "core/run/training/training.hpp"
#include "core/train/devices.hpp"

#include <fmt/format.h>

#include <future>
#include <random>
#include <thread>

namespace eigenscope::run {
namespace {

using store::Status;

/// A queue or a `pause` holds the lock for a moment while it writes run.json, which is worth waiting out.
store::FileLock lock_if_queued(const store::RunFolder& folder) {
    while (folder.read().status == Status::queued) {
        if (auto lock = folder.try_lock()) {
            return folder.read(lock).status == Status::queued ? std::move(lock) : store::FileLock();
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    return {};
}

} // namespace

Ending execute(const std::filesystem::path& run_folder, WorkerCache& worker_cache, const std::stop_token& stop,
               bool may_put_back) {
    const auto workspace = store::Workspace::of_run(run_folder);
    const store::RunFolder folder(run_folder);
    const auto lock = lock_if_queued(folder);
    if (!lock) {
        return {};
    }
    remove_partial_files(folder.path());
    remove_partial_files(folder.snapshot_path(0).parent_path());

    auto record = folder.read(lock);
    store::Heartbeat heartbeat(folder, record.step, stop);
    record.status = Status::running;
    record.provenance["eigenscope"] = EIGENSCOPE_VERSION;
    record.provenance["host"] = store::host_name();
    record.provenance.try_emplace("started", time_now());
    if (!record.configuration.scratch.empty()) {
        // The name is random, so that a run that was deleted and queued again does not pick up the old one's
        // checkpoint.
        record.provenance.try_emplace("scratch_name", fmt::format("{}-{:08x}", record.id, std::random_device()()));
    }
    folder.write(record);
    Ending ending;
    try {
        RunContext context(workspace, folder, record, heartbeat, worker_cache);
        train::choose_algorithms(record.configuration.training);
        // Hashing a large model and opening a GPU each take a second.
        auto checked = std::async(std::launch::async, [&] { context.check_weights(); });
        train::open_device(record.configuration.training);
        checked.get();
        note_model_copy(workspace, record, context.tokenizer);
        if (!record.configuration.imported) {
            ending.busy_share = train_run(context);
        }
        record.status = !record.configuration.imported || import_run(context) ? Status::finished : Status::stopped;
        if (record.status == Status::finished) {
            record.files = folder.list_files();
            record.provenance["finished"] = time_now();
        }
    } catch (const Cancelled&) {
        record.status = heartbeat.requested().value_or(Status::interrupted);
    } catch (const std::exception& error) {
        // LibTorch follows its message with a stack trace, which belongs in the log.
        const std::string_view message = error.what();
        log_line(message);
        ending.refusal = may_put_back ? train::refusal_in(error) : spec::Refusal::none;
        if (ending.refusal != spec::Refusal::none) {
            record.status = heartbeat.requested().value_or(Status::queued);
        } else {
            record.status = Status::error;
            record.error = message.substr(0, message.find("\nException raised from"));
        }
    }
    record.step = record.status == Status::finished ? record.total_steps : heartbeat.step();
    folder.write(record);
    folder.clear_request();
    ending.status = record.status;
    return ending;
}

} // namespace eigenscope::run
