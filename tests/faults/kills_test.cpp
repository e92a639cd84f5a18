#include "core/base/random.hpp"
#include "core/spec/methods.hpp"
#include "core/store/checkpoint.hpp"
#include "tests/faults/faults.hpp"
#include "tests/faults/injector.hpp"

#include <csignal>
#include <thread>

namespace eigenscope::test {
namespace {

/// Every method, and the settings under which one keeps further state between updates.
std::vector<std::string> method_tables() {
    std::vector<std::string> tables = {"name = 'r3f'\nspectral_norm = true", "name = 'scl'\nagainst = 'centres'",
                                       "name = 'std'\nweight_decay = 0.01\nmicro_batch_size = 3",
                                       "name = 'repina-mlp'\nwith = ['lp-ft', 'mixout', 'wise-ft']"};
    for (const auto& method : spec::methods()) {
        tables.push_back(fmt::format("name = '{}'", method.name));
    }
    return tables;
}

class Kills : public Faults {
protected:
    /// Returns a description of what was killed, or nothing if the study ended first.
    using Kill = std::optional<std::string> (Kills::*)(const StudyParts&);

    /// Picks at random one of the changes that `program` made to one of `files` in the uninterrupted run.
    Fault draw_fault(const StudyParts& parts, const std::string& program, const std::vector<std::string>& files) {
        const auto& file = files[random_.below(files.size())];
        const auto count = std::ranges::count_if(
            unbroken(parts).changes, [&](const auto& change) { return change_matches(change, program, file); });
        return {.effect = "kill", .at = 1 + random_.below(count), .program = program, .file = file};
    }

    std::optional<std::string> strike(const StudyParts& parts, const Fault& fault) {
        const auto answer = try_run(parts, under(fault));
        await_all_processes();
        if (changes().size() < fault.at) {
            return std::nullopt;
        }
        EXPECT_EQ(answer.status, fault.effect == "kill" && fault.program == engine_name ? 1 : -SIGKILL)
            << answer.errors;
        return fmt::format("{} in {}", fault.effect, changes()[fault.at - 1]);
    }

    Fault draw_engine_fault(const StudyParts& parts) {
        return draw_fault(parts, engine_name,
                          {"checkpoint", "checkpoint", "events", "snapshots", "run.json", "cache", ""});
    }

    std::optional<std::string> engine_in_a_write(const StudyParts& parts) {
        return strike(parts, draw_engine_fault(parts));
    }

    std::optional<std::string> both_in_a_write(const StudyParts& parts) {
        auto fault = draw_engine_fault(parts);
        fault.effect = "kill-group";
        return strike(parts, fault);
    }

    std::optional<std::string> queue_in_a_write(const StudyParts& parts) {
        return strike(parts, draw_fault(parts, queue_name, {"run.json", "studies", ""}));
    }

    /// Kills a resuming engine while it loads, cuts its files back, or makes its first updates.
    std::optional<std::string> engine_as_it_resumes(const StudyParts& parts) {
        return strike(parts, {.effect = "kill", .at = 1 + random_.below(300), .program = engine_name});
    }

    /// Kills from outside, a few milliseconds after a random event, so that kills land in computation as well as in
    /// writes.
    std::optional<std::string> kill_in_training(const StudyParts& parts, bool whole_group) {
        // Syncs are left out of the count, as their number depends on timing.
        const auto event = 1 + random_.below(std::ranges::count_if(unbroken(parts).changes, [](const auto& change) {
            return change_matches(change, "", "events") && change_matches(change, "", ": write ");
        }));
        const auto queue = start_queue(parts, under({.file = "events"}));
        await([&] { return changes().size() >= event; });
        std::this_thread::sleep_for(std::chrono::microseconds(random_.below(5000)));
        ::kill(whole_group ? -queue.id() : queue.id(), SIGKILL);
        if (queue.wait().signal != SIGKILL) {
            return std::nullopt;
        }
        if (!whole_group) {
            // The engine lives on, and the next queue must wait for it rather than train beside it.
            expect_recovery(parts);
        }
        await_all_processes();
        return fmt::format("{} after change {} to the events", whole_group ? "kill-group" : "kill of the queue", event);
    }

    std::optional<std::string> both_in_training(const StudyParts& parts) { return kill_in_training(parts, true); }
    std::optional<std::string> queue_in_training(const StudyParts& parts) { return kill_in_training(parts, false); }

    std::optional<std::string> window_in_a_write(const StudyParts& parts) {
        const Fault fault{.effect = "kill", .at = 1 + random_.below(15), .program = window_name, .file = "names.json"};
        EXPECT_EQ(start_window(parts, under(fault)).wait().signal, SIGKILL);
        await_all_processes();
        for (const auto& run : workspace().read_runs()) {
            EXPECT_EQ(run.status, store::Status::finished) << "a study outlives the window that launched it";
        }
        if (std::filesystem::exists(bench / "ws/names.json")) {
            EXPECT_TRUE(nlohmann::json::accept(read_file(bench / "ws/names.json")));
        }
        return "kill in " + changes().at(fault.at - 1);
    }

    void expect_a_workspace_that_opens() const {
        if (!store::Workspace::exists(bench / "ws")) {
            return;
        }
        for (const auto& run : listed_runs()) {
            if (run["status"] == "error") {
                EXPECT_THAT(run["error"].get<std::string>(), testing::StartsWith("it needs the bias-only run"));
            }
            EXPECT_NE(run["status"], "running");
            store::read_history(workspace().run(run["id"]).events_path());
        }
        workspace().read_studies();
        for (const auto& entry : std::filesystem::recursive_directory_iterator(bench / "ws")) {
            if (entry.path().extension() == ".h5") {
                EXPECT_FALSE(datasets_of(entry.path()).empty());
            }
        }
    }

    /// Kills a fresh study once or twice, and then lets it finish. Returns how many kills landed.
    int survive(int trial) {
        constexpr std::array<Kill, 7> first_kills = {
            &Kills::engine_in_a_write, &Kills::queue_in_a_write, &Kills::window_in_a_write, &Kills::both_in_training,
            &Kills::queue_in_training, &Kills::both_in_a_write,  &Kills::engine_in_a_write};
        random_ = Random(derive_seed(0, "kills", trial));
        const auto tables = method_tables();
        const auto& method = tables[trial % tables.size()];
        // Checkpoints come after every update, or some updates apart so that resuming has more to cut.
        const std::array storages = {"checkpoint_minutes = 0", "checkpoint_minutes = 0.0003",
                                     "checkpoint_minutes = 0\nscratch = 'ws/scratch'"};
        const auto parts = study_of(method, storages[trial / tables.size() % storages.size()]);
        std::filesystem::remove_all(bench / "ws");

        int landed = 0;
        for (const Kill kill : {first_kills[trial % first_kills.size()], &Kills::engine_as_it_resumes}) {
            if (const auto hit = (this->*kill)(parts)) {
                fmt::print("trial {}, {:?}: {}\n", trial, method, *hit);
                expect_a_workspace_that_opens();
                ++landed;
            }
        }
        expect_recovery(parts);
        return landed;
    }

private:
    Random random_{0};
};

/// EIGENSCOPE_KILLS=100 reaches every method with several kinds of kill.
TEST_F(Kills, EveryKilledStudyEndsLikeAnUnbrokenOne) {
    const int wanted = count_from_environment("EIGENSCOPE_KILLS", 6);
    int kills = 0;
    for (int trial = 0; kills < wanted && !HasFailure(); ++trial) {
        SCOPED_TRACE(fmt::format("trial {}", trial));
        kills += survive(trial);
    }
    fmt::print("{} kills\n", kills);
}

} // namespace
} // namespace eigenscope::test
