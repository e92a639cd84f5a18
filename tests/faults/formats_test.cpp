#include "core/base/strings.hpp"
#include "core/store/checkpoint.hpp"
#include "core/store/snapshot.hpp"
#include "tests/faults/faults.hpp"

namespace eigenscope::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

const fs::path sources = EIGENSCOPE_SOURCES;

/// Parses a whole JSON file, or the first line of a JSON Lines file.
nlohmann::json leading_object(const fs::path& file) {
    const auto text = read_file(file);
    return nlohmann::json::parse(file.extension() == ".jsonl" ? text.substr(0, text.find('\n')) : text);
}

void raise_version(const fs::path& file) {
    if (file.extension() == ".h5") {
        set_hdf5_version(file, 3);
        return;
    }
    auto text = read_file(file);
    text.at(text.find_first_of("12", text.find("\"format_version\""))) = '3';
    write_file(file, text);
}

/// Later releases may add fields, but must give back each stored one.
void expect_every_field(const nlohmann::json& stored, const nlohmann::json& read) {
    for (const auto& change : nlohmann::json::diff(stored, read)) {
        const auto path = change["path"].get<std::string>();
        EXPECT_TRUE(change["op"] == "add" || path == "/format_version") << change;
    }
}

/// Tests on a copy of the workspace that tests/reference/first_workspace.py made in format 1. That archive never
/// changes.
class Formats : public Faults {
protected:
    Formats() { unpack("workspace-format-1.tar.xz"); }

    store::RunFolder folder_of(const std::string& method) const { return workspace().run(run_of(method).id); }

    /// What the store read is written out again, and must hold all that the file did.
    void expect_every_event(const store::RunFolder& folder) const {
        const auto history = store::read_history(folder.events_path());
        store::EventWriter copy(bench / "copy.jsonl", 0);
        const auto append_all = [&](const auto&... kinds) {
            (std::ranges::for_each(kinds, [&](const auto& event) { copy.append(event); }), ...);
        };
        append_all(history.steps, history.snapshots, history.windows, history.memorisation);
        const auto by_type = [](const fs::path& file) {
            nlohmann::json events;
            for (const auto& line : split(trimmed(read_file(file)), '\n')) {
                auto event = nlohmann::json::parse(line);
                event.erase("format_version");
                events[event["type"].get<std::string>()].push_back(event);
            }
            return events;
        };
        expect_every_field(by_type(folder.events_path()), by_type(bench / "copy.jsonl"));
    }

    void expect_every_dataset(const fs::path& file) const {
        store::Snapshot snapshot;
        for (const auto& split : store::snapshot_splits(file)) {
            snapshot[split] = store::read_snapshot(file, split, store::SnapshotParts::all);
        }
        store::write_snapshot(bench / "copy.h5", 0, snapshot);
        EXPECT_THAT(datasets_of(bench / "copy.h5"), testing::IsSupersetOf(datasets_of(file))) << file;
    }
};

TEST_F(Formats, EveryStoredValueOfTheFirstFormatIsRead) {
    fs::copy(bench / "ws", bench / "original", fs::copy_options::recursive);
    const auto listed = listed_runs();
    ASSERT_EQ(listed.size(), 6U);
    for (const auto& run : listed) {
        const auto folder = workspace().run(run["id"]);
        expect_every_field(leading_object(bench / "original/runs" / folder.path().filename() / "run.json"), run);
        expect_every_event(folder);
        EXPECT_FALSE(folder.snapshot_steps().empty());
        for (const int step : folder.snapshot_steps()) {
            expect_every_dataset(folder.snapshot_path(step));
        }
    }
    expect_every_field(leading_object(bench / "original/studies/first.json"),
                       nlohmann::json::parse(store::to_json_text(workspace().read_studies().at(0))));
    for (const auto& [name, stored] : files_under(bench / "ws/data")) {
        store::write_rows_file(bench / "copy.jsonl", store::read_rows_file(bench / "ws/data" / name));
        const auto copied = split(trimmed(read_file(bench / "copy.jsonl")), '\n');
        for (std::size_t row = 0; const auto& line : split(trimmed(stored), '\n')) {
            expect_every_field(nlohmann::json::parse(line), nlohmann::json::parse(copied.at(row++)));
        }
    }
}

TEST_F(Formats, TheFirstFormatIsReportedAndItsWeightsLoad) {
    fs::remove_all(bench / "model");
    succeed({"report", bench / "ws", "--out", bench / "report"});
    for (const auto* file : {"comparison.tex", "choices.csv", "probing.md", "training.pdf", "saved/kept.svg"}) {
        EXPECT_TRUE(exists(bench / "report" / file)) << file;
    }
    const auto folder = folder_of("poe");
    succeed({"embed", bench / "eval.tsv", "--model", folder.path(), "--out", bench / "x.h5", "--precision", "fp32",
             "--max-length", "16"});
    const auto stored = store::read_embedding_set(folder.snapshot_path(folder.snapshot_steps().back()));
    EXPECT_THAT(store::read_embedding_set(bench / "x.h5").logits.values,
                testing::Pointwise(testing::FloatNear(1e-4F), stored.logits.values));
}

TEST_F(Formats, AStudyOfTheFirstFormatGoesOnFromItsCheckpoint) {
    const auto stopped = run_of("lora");
    const auto finished = run_of("poe");
    const auto weights = read_file(folder_of("poe").checkpoint_path());
    const auto answer = eigenscope({"run", bench / "first.toml", "--workspace", bench / "ws"});
    EXPECT_EQ(workspace().run_ids().size(), 6U) << answer.errors;
    EXPECT_EQ(run_of("lora").status, store::Status::finished) << answer.errors;
    EXPECT_THAT(read_file(folder_of("lora").log_path()), HasSubstr(fmt::format("from update {} ", stopped.step)));
    // A finished run gains its retention from its stored weights, once.
    EXPECT_TRUE(read_file(folder_of("poe").checkpoint_path()) == weights);
    EXPECT_EQ(run_of("poe").scores.at("eval").at("accuracy"), finished.scores.at("eval").at("accuracy"));
    EXPECT_TRUE(run_of("poe").evaluated.contains({"retention", "", "general", store::last_step, "ndcg_10"}));
    const auto scored = files_under(folder_of("poe").path());
    eigenscope({"run", bench / "first.toml", "--workspace", bench / "ws"});
    EXPECT_EQ(differences(files_under(folder_of("poe").path()), scored), "");
}

TEST_F(Formats, ANewerFileOfAnyKindIsRefusedAndLeftAsItIs) {
    const auto unfinished = folder_of("lora");
    const Arguments running = {"run", bench / "first.toml", "--workspace", bench / "ws"};
    const Arguments reporting = {"report", bench / "ws", "--out", bench / "report"};
    const std::vector<std::pair<fs::path, Arguments>> readers = {
        {bench / "ws/workspace.json", running},
        {bench / "ws/studies/first.json", running},
        {bench / "ws/names.json", reporting},
        {bench / "ws/figures/kept.json", reporting},
        {unfinished.path() / "run.json", {"runs", bench / "ws"}},
        {unfinished.snapshot_path(0), {"analyze", unfinished.snapshot_path(0)}},
        {unfinished.checkpoint_path(), running},
        {unfinished.events_path(), running},
        {folder_of("bias-only").predictions_path(), {"analyze", folder_of("bias-only").predictions_path()}},
        {workspace().rows_path(run_of("lora").configuration.task.train), running}};
    for (const auto& [file, command] : readers) {
        const auto original = read_file(file);
        raise_version(file);
        const auto newer = read_file(file);
        const auto answer = eigenscope(command);
        EXPECT_THAT(answer.errors + answer.output,
                    HasSubstr(file.filename().string() + " has format version 3, and this Eigenscope reads up to 2"));
        EXPECT_TRUE(read_file(file) == newer) << file;
        write_file(file, original);
    }
}

TEST_F(Faults, EveryFileThatAStudyStoresHasAFormatVersion) {
    run(study_of("name = 'repina-i'\ndebias = 'poe'"));
    for (const auto& [name, content] : files_under(bench / "ws")) {
        const auto file = bench / "ws" / name;
        if (name.ends_with(".h5")) {
            EXPECT_EQ(hdf5_version(file), 2) << name;
        } else if (!content.empty() && !name.ends_with(".log") && !name.starts_with("models/")) {
            EXPECT_EQ(leading_object(file)["format_version"], 2) << name;
        }
    }
}

TEST_F(Faults, TheManualsPythonReadsARun) {
    run({});
    const auto manual = read_file(sources / "docs/reference/workspace.md");
    const auto start = manual.find('\n', manual.find("```python"));
    auto script = manual.substr(start, manual.find("```", start) - start);
    const std::string placeholder = "WORKSPACE/runs/ID";
    const auto record = run_of("std");
    script.replace(script.find(placeholder), placeholder.size(), workspace().run(record.id).path());

    const auto answer = call(EIGENSCOPE_PYTHON, {bench.write("manual.py", script)});
    ASSERT_EQ(answer.status, 0) << answer.errors;
    const auto lines = split(answer.output, '\n');
    EXPECT_EQ(lines.at(0), "(40, 32)");
    EXPECT_EQ(parse_number(lines.at(1)), record.score("eval", "accuracy"));
    EXPECT_EQ(lines.at(2), split(split(read_file(bench / "eval.tsv"), '\n').at(1), '\t').at(0));
}

} // namespace
} // namespace eigenscope::test
