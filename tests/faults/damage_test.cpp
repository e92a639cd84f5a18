#include "tests/faults/faults.hpp"

namespace eigenscope::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;

void cut_in_half(const fs::path& file) {
    fs::resize_file(file, fs::file_size(file) / 2);
}

void replace_text(const fs::path& file, const std::string& from, const std::string& to) {
    auto text = read_file(file);
    write_file(file, text.replace(text.find(from), from.size(), to));
}

class Damage : public Faults {
protected:
    /// Only the run of the method `std` is damaged.
    void expect_only_one_error(const std::string& cause) {
        const auto answer = try_run(parts);
        EXPECT_EQ(answer.status, 1) << answer.errors;
        EXPECT_THAT(answer.errors, HasSubstr(cause));
        EXPECT_EQ(run_of("wc").status, store::Status::finished);
    }

    CommandResult report() const {
        fs::remove_all(bench / "report");
        return eigenscope({"report", bench / "ws", "--out", bench / "report"});
    }

    fs::path rows_file() const { return workspace().rows_path(run_of("std").configuration.task.train); }

    StudyParts parts = study_of("name = 'std'\n[[method]]\nname = 'wc'");
};

TEST_F(Damage, ABadCheckpointStopsOnlyItsOwnRunAndIsLeftAsItIs) {
    const auto checkpoint = interrupt(parts).checkpoint_path();
    const auto expect_refusal = [&](const std::string& cause) {
        const auto before = read_file(checkpoint);
        expect_only_one_error(checkpoint.string() + cause);
        EXPECT_TRUE(read_file(checkpoint) == before);
    };
    cut_in_half(checkpoint);
    expect_refusal(" is damaged");
    write_foreign_hdf5(checkpoint);
    expect_refusal(" is an HDF5 file, but not a checkpoint");
    write_file(checkpoint, read_file(workspace().run(run_of("wc").id).checkpoint_path()));
    expect_refusal(" is not a checkpoint of this run, but of " + run_of("wc").id);
    fs::remove(checkpoint);
    expect_recovery(parts);
}

TEST_F(Damage, ABadSnapshotIsNamedAndTheRestIsReported) {
    parts.task += "\n[task.splits.again]\npath = 'eval.tsv'";
    run(parts);
    const auto snapshot = workspace().run(run_of("std").id).snapshot_path(24);
    for (const auto& [harm, cause] :
         {std::pair(&cut_in_half, " is damaged"), {&write_foreign_hdf5, " is an HDF5 file"}}) {
        harm(snapshot);
        const auto answer = report();
        EXPECT_EQ(answer.status, 2);
        EXPECT_THAT(answer.errors, HasSubstr(snapshot.string() + cause));
        EXPECT_THAT(read_file(bench / "report/comparison.md"), AllOf(HasSubstr("STD++"), HasSubstr("WC")));
        const auto analysis = eigenscope({"analyze", snapshot});
        EXPECT_EQ(analysis.status, 2);
        EXPECT_THAT(analysis.errors, HasSubstr(snapshot.string()));
    }
    run(parts);
}

TEST_F(Damage, ABadCacheFileIsComputedAgain) {
    parts = study_of();
    interrupt(parts);
    ASSERT_EQ(files_under(bench / "ws/cache/targets").size(), 1U);
    cut_in_half(*fs::directory_iterator(bench / "ws/cache/targets"));
    write_foreign_hdf5(*fs::directory_iterator(bench / "ws/cache/pretrained"));
    expect_recovery(parts);
}

TEST_F(Damage, ABadRecordIsNamedAndLeftAsItIs) {
    run(parts);
    const auto id = run_of("std").id;
    const auto record = workspace().run(id).path() / "run.json";
    const auto whole = read_file(record);
    const auto edited = [&](const char* pointer, const nlohmann::json& value) {
        auto json = nlohmann::json::parse(whole);
        json[nlohmann::json::json_pointer(pointer)] = value;
        return json.dump();
    };
    for (const auto& text : {whole.substr(0, whole.size() / 2), std::string(), std::string(whole.size(), '\0'),
                             std::string("[]"), edited("/status", "done"), edited("/scores", 7), edited("/method", ""),
                             edited("/configuration/task/train/file", "../../train.tsv"),
                             read_file(workspace().run(run_of("wc").id).path() / "run.json")}) {
        SCOPED_TRACE(text.substr(0, 40));
        write_file(record, text);
        EXPECT_THAT(succeed({"runs", bench / "ws"}), AllOf(HasSubstr(record.string()), HasSubstr("finished")));
    }
    const auto damaged = read_file(record);
    expect_only_one_error(record.string());
    EXPECT_EQ(read_file(record), damaged);
    EXPECT_THAT(report().errors, HasSubstr(record.string()));
    EXPECT_THAT(read_file(bench / "report/comparison.md"), HasSubstr("WC"));
    fs::remove_all(record.parent_path());
    expect_recovery(parts);
}

TEST_F(Damage, BadEventsStopOnlyTheirOwnRun) {
    const auto events = interrupt(parts).events_path();
    const auto whole = read_file(events);
    cut_in_half(events);
    expect_only_one_error(events.string() + " is shorter than its checkpoint says");
    write_file(events, '?' + whole.substr(1));
    expect_only_one_error(events.string() + " is damaged at byte 0");
    // What a power cut leaves after the last sync.
    write_file(events, whole + std::string(100, '\0') + "\"step\":7}\n");
    expect_recovery(parts);
}

TEST_F(Damage, RunsKeepTheirRowsWhenTheDataFileChangesUnderThem) {
    const auto expected = unbroken(parts).results;
    const auto queue = start_and_hold(parts);
    replace_text(bench / "eval.tsv", "\tbad\n", "\tgood\n");
    lift_fault();
    const auto answer = finish(queue);
    EXPECT_EQ(answer.status, 0);
    EXPECT_THAT(answer.errors, HasSubstr("eval.tsv has changed since the study was launched"));
    EXPECT_EQ(differences(results_in(bench / "ws"), expected), "");

    const auto again = try_run(parts);
    EXPECT_EQ(again.status, 0);
    EXPECT_THAT(again.errors, HasSubstr("Changed since the study last ran: " + (bench / "eval.tsv").string() + ';'));
    EXPECT_EQ(workspace().run_ids().size(), 4U);
    EXPECT_THAT(results_in(bench / "ws"), testing::IsSupersetOf(expected));
    EXPECT_THAT(try_run(parts).errors, testing::Not(HasSubstr("hanged")));
}

TEST_F(Damage, ResumingSaysThatTheDataFileHasChanged) {
    interrupt(parts);
    replace_text(bench / "train.tsv", "\tbad\n", "\tgood\n");
    const auto answer = eigenscope({"resume", bench / "ws", "--wait"});
    EXPECT_EQ(answer.status, 0);
    EXPECT_THAT(answer.errors, HasSubstr("train.tsv has changed since the study was launched"));
}

TEST_F(Damage, TheWorkspacesOwnCopiesAreCheckedBeforeTraining) {
    parts = study_of("name = 'std'");
    interrupt(parts);
    const auto vocabulary = workspace().model_folder(run_of("std").configuration.model) / "vocab.txt";
    for (const auto& copy : {rows_file(), vocabulary}) {
        replace_text(copy, "great", "grand");
        EXPECT_THAT(try_run(parts).errors, HasSubstr(copy.string() + " has changed since the study was launched"));
        fs::remove(copy);
    }
    expect_recovery(parts);
}

} // namespace
} // namespace eigenscope::test
