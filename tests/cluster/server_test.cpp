#include "core/base/strings.hpp"
#include "core/store/mirror.hpp"
#include "core/study/file/study_file.hpp"
#include "tests/cluster/on_slurm.hpp"
#include "tests/cluster/private_sshd.hpp"

#include <csignal>

namespace eigenscope::test {
namespace {

namespace fs = std::filesystem;
using store::Status;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::SizeIs;
using testing::StartsWith;

/// The host's workspace is the bench's "ws", unless a test leaves the choice to the program.
class Server : public LongRuns {
protected:
    void SetUp() override {
        if (!PrivateSshd::is_installed()) {
            GTEST_SKIP() << "sshd is not installed: Debian's openssh-server, openssh-client and rsync";
        }
        sshd = std::make_unique<PrivateSshd>(EIGENSCOPE_PROGRAM);
    }

    Arguments launch(const Arguments& options = {}) const {
        auto arguments = run_arguments(parts.text(), "results");
        arguments.insert(arguments.end(), {"--on", place});
        arguments.insert(arguments.end(), options.begin(), options.end());
        return arguments;
    }
    Process in_background(const Arguments& arguments, const std::string& log = "log") const {
        return Process({.program = EIGENSCOPE_PROGRAM, .arguments = arguments, .log = bench / log, .detached = true});
    }
    /// Launches, and holds the engine in mid-run.
    Process launch_and_hold() const {
        const auto follower = in_background(launch());
        await_step(5);
        signal_engine(SIGSTOP);
        await([&] { return store::Workspace::exists(copy) && statuses() == std::vector{Status::running}; });
        return follower;
    }
    std::string refusal(const Arguments& arguments, int status = 2) const {
        const auto answer = eigenscope(arguments);
        EXPECT_EQ(answer.status, status) << answer.errors;
        return answer.errors;
    }
    std::vector<Status> statuses() const {
        std::vector<Status> all;
        std::ranges::transform(store::Workspace::open(copy).read_runs(), std::back_inserter(all),
                               &store::RunRecord::status);
        return all;
    }
    void expect_a_whole_copy() const {
        const auto own = store::Workspace::open(copy);
        ASSERT_EQ(own.run_ids(), workspace().run_ids());
        for (const auto& id : own.run_ids()) {
            EXPECT_EQ(read_file(own.run(id).record_path()), read_file(workspace().run(id).record_path()));
            EXPECT_EQ(read_file(own.run(id).events_path()), read_file(workspace().run(id).events_path()));
            EXPECT_EQ(own.run(id).snapshot_steps(), workspace().run(id).snapshot_steps());
        }
    }

    /// The manual's first block in that language under the heading.
    static std::string example(const std::string& heading, const std::string& language) {
        const auto manual = read_file(fs::path(EIGENSCOPE_SOURCE_FOLDER) / "docs/guides/server.md");
        const auto fence = "```" + language + '\n';
        const auto rest = manual.substr(manual.find(fence, manual.find("# " + heading)));
        return rest.substr(fence.size(), rest.find("```", 1) - fence.size());
    }
    /// Runs the script in the workbench's folder.
    std::string run_script(const std::string& script) const {
        const auto answer = call("/bin/sh", {"-ec", "cd \"$0\"; PATH=\"$1:$PATH\"\n" + script, bench.path(),
                                             fs::path(EIGENSCOPE_PROGRAM).parent_path()});
        EXPECT_EQ(answer.status, 0) << answer.errors;
        return answer.output;
    }

    fs::path copy = bench / "results";
    std::string place = "ssh:gpu:" + (bench / "ws").string();
    std::unique_ptr<PrivateSlurm> slurm;
    std::unique_ptr<PrivateSshd> sshd;
};

TEST_F(Server, TheManualsExamplesWork) {
    parts = {};
    bench.write("study.toml", parts.text());
    EXPECT_THAT(run_script(example("On a server", "sh")), HasSubstr("STD++"));
    const auto own = store::Workspace::open(copy);
    const auto there = store::Workspace::open(store::read_mirror(copy)->folder_on_host());
    EXPECT_EQ(there.path().parent_path(), sshd->home() / "eigenscope-workspaces");
    const auto first = own.read_runs().at(0);
    EXPECT_THAT(first.configuration.model.folder, StartsWith(there.path().string())) << "the model that was sent";
    EXPECT_FALSE(exists(own.run(first.id).checkpoint_path()));

    // This is the study that the form would edit and launch.
    auto study = study::parse_study_file(own.read_study("test")->source, bench / "edited.toml");
    EXPECT_THAT(study.models, testing::ElementsAre(bench / "model"));
    EXPECT_EQ(study.tasks.at(0).train, bench / "train.tsv");
    EXPECT_EQ(study.on, study::parse_study_file(example("On a server", "toml"), bench / "a.toml").on);
    study.seeds = {1, 2};
    bench.write("study.toml", study::study_file_text(study));
    const auto fetched = last_line(run_script(example("From the laptop", "sh")));
    EXPECT_EQ(statuses(), std::vector(2, Status::finished));
    for (const auto& id : own.run_ids()) {
        EXPECT_EQ(read_file(own.run(id).checkpoint_path()), read_file(there.run(id).checkpoint_path()));
    }
    succeed({"export-model", fetched, "--out", bench / "exported"});
    EXPECT_EQ(sshd->logins(), 1U);
}

TEST_F(Server, ALinkCutInMidRunLosesNothing) {
    const auto follower = launch_and_hold();
    sshd->cut_link();
    await([&] { return read_file(bench / "log").find("The runs go on") != std::string::npos; });
    EXPECT_THAT(refusal({"pause", copy}, 1), HasSubstr("nothing was changed: cannot reach gpu"));
    signal_engine(SIGCONT);
    await([&] { return only_run().status == Status::finished; });
    const auto listing = eigenscope({"runs", copy});
    EXPECT_THAT(listing.output, HasSubstr("running"));
    EXPECT_THAT(listing.errors, AllOf(HasSubstr("Copy of the runs on gpu, as of"), HasSubstr("update failed")));

    sshd->restore_link();
    EXPECT_EQ(follower.wait().status, 0) << read_file(bench / "log");
    EXPECT_THAT(read_file(bench / "log"), AllOf(HasSubstr("has caught up"), HasSubstr("STD++")));
    EXPECT_FALSE(store::read_mirror(copy)->is_stale());
    expect_a_whole_copy();
    expect_the_local_results();
}

TEST_F(Server, ARefusedLoginIsNotTriedAgain) {
    const auto follower = launch_and_hold();
    sshd->revoke_key();
    EXPECT_EQ(follower.wait().status, 1);
    EXPECT_THAT(read_file(bench / "log"), AllOf(HasSubstr("the runs go on"), HasSubstr("Permission denied")));
    await([&] { return sshd->refusals() > 0; });
    EXPECT_EQ(sshd->refusals(), 1U);
    const auto source = store::read_mirror(copy)->source;
    EXPECT_THAT(refusal({"mirror", source, copy, "--every", "1"}, 1), HasSubstr("Permission denied"));
    EXPECT_EQ(sshd->passwords(), 0U);
}

TEST_F(Server, AJumpHostIsUsedAndAsksForNothing) {
    parts = {};
    sshd->configure("Host gpu\nProxyJump outer,inner\nHost outer\nProxyJump gate\n"
                    "Host old\nProxyCommand ssh -W %h:%p gate");
    succeed(launch());
    EXPECT_EQ(sshd->logins(), 4U);
    expect_a_whole_copy();

    sshd->revoke_key();
    // Without a terminal, ssh would ask this program.
    const auto asker = bench.write("ask", "#!/bin/sh\ntouch \"$0.called\"\necho wrong\n");
    fs::permissions(asker, fs::perms::owner_all);
    const Variable program("SSH_ASKPASS", asker);
    const Variable always("SSH_ASKPASS_REQUIRE", "force");
    copy = bench / "other";
    for (const char* host : {"ssh:gpu", "ssh:old"}) {
        EXPECT_THAT(refusal({"run", bench / "study.toml", "--workspace", copy, "--on", host}, 1),
                    HasSubstr("Permission denied"));
    }
    EXPECT_FALSE(fs::exists(bench / "ask.called"));
    EXPECT_EQ(sshd->passwords(), 0U);
}

TEST_F(Server, PrivateTextsStayPrivateThere) {
    parts = {};
    fs::permissions(bench / "train.tsv", fs::perms(0640));
    succeed(launch());
    const auto is_shared = [](const fs::path& path) {
        return (fs::status(path).permissions() & (fs::perms::group_all | fs::perms::others_all)) != fs::perms::none;
    };
    EXPECT_FALSE(is_shared(bench / "ws"));
    EXPECT_FALSE(is_shared(bench / "ws/ssh/files" / (bench / "train.tsv").relative_path()));
    const auto rows = only_run().configuration.task.train;
    EXPECT_FALSE(is_shared(workspace().rows_path(rows)));
    EXPECT_FALSE(is_shared(store::Workspace::open(copy).rows_path(rows)));
}

TEST_F(Server, PausesStopsAndResumesFromTheLaptop) {
    const auto follower = launch_and_hold();
    follower.send(SIGINT);
    EXPECT_EQ(follower.wait().status, 1);
    EXPECT_THAT(read_file(bench / "log"), HasSubstr("goes on"));
    const auto id = only_run().id;
    EXPECT_THAT(refusal({"fetch", copy, id}), HasSubstr("once it has finished"));
    EXPECT_THAT(refusal(run_arguments(parts.text(), "results")), HasSubstr("--on ssh:gpu"));

    const auto pausing = in_background({"pause", copy, id.substr(0, 4)}, "pause.log");
    await([&] { return workspace().run(id).pending_request().has_value(); });
    signal_engine(SIGCONT);
    EXPECT_EQ(pausing.wait().status, 0) << read_file(bench / "pause.log");
    EXPECT_EQ(statuses(), std::vector{Status::paused});
    EXPECT_EQ(succeed({"stop", copy}), id + " stopped\n");
    EXPECT_EQ(only_run().status, Status::stopped);
    EXPECT_EQ(succeed({"resume", copy, "--wait"}), id + " queued\n");
    expect_a_whole_copy();
    expect_the_local_results();
}

TEST_F(Server, JudgesHeartbeatsByTheHostsClock) {
    const auto follower = launch_and_hold();
    follower.send(SIGINT);
    follower.wait();
    const auto heartbeat = workspace().run(only_run().id).path() / "heartbeat.json";
    fs::last_write_time(heartbeat, fs::last_write_time(heartbeat) - std::chrono::hours(1));
    EXPECT_THAT(succeed({"runs", copy}), HasSubstr("interrupted"));
    // Make the host's clock appear an hour behind.
    write_file(sshd->program(), fmt::format(R"sh(#!/bin/sh
'{}' "$@" | sed "s/\"clock\":[0-9]*/\"clock\":$(($(date +%s) - 3600))/")sh",
                                            EIGENSCOPE_PROGRAM));
    fs::permissions(sshd->program(), fs::perms::owner_all);
    EXPECT_THAT(succeed({"runs", copy}), HasSubstr("running"));
    EXPECT_FALSE(store::read_mirror(copy)->is_stale());
}

TEST_F(Server, GoesOnAfterTheHostRestarts) {
    parts.top = "seeds = [1, 2]";
    parts.training = "epochs = 4\nbatch_size = 4\nlearning_rate = 1e-3";
    const auto follower = in_background(launch());
    await([&] {
        return store::Workspace::exists(bench / "ws") &&
               std::ranges::count(workspace().read_runs(), Status::running, &store::RunRecord::status) > 0;
    });
    sshd->cut_link();
    sshd->kill_users_processes();
    sshd->restore_link();
    EXPECT_EQ(follower.wait().status, 1);
    EXPECT_THAT(read_file(bench / "log"), HasSubstr("the same command continues"));
    EXPECT_THAT(statuses(), testing::UnorderedElementsAre(Status::interrupted, Status::queued));
    succeed(launch());
    expect_a_whole_copy();
    expect_the_local_results();
}

TEST_F(Server, AnEditedStudyTakesOverWithoutInterruptingARun) {
    const auto first = launch_and_hold();
    const auto held = only_run().id;
    const auto queue = fs::directory_iterator(bench / "ws/ssh/queues")->path();
    const auto good = std::exchange(parts.methods, parts.methods + "\n[storage]\nbudget_gb = 1e-9");
    EXPECT_THAT(refusal(launch()), AllOf(HasSubstr("on gpu: "), HasSubstr("budget_gb")));
    EXPECT_TRUE(store::FileLock::is_held(queue / "lock")) << "a launch with a mistake ends nothing";

    parts.methods = good + "\n[[method]]\nname = 'repina-i'\nepochs = 1";
    succeed(launch({"--no-wait"}));
    await([&] { return !store::FileLock::is_held(queue / "lock"); });
    EXPECT_EQ(workspace().read_run(held).status, Status::running);
    signal_engine(SIGCONT);
    EXPECT_EQ(first.wait().status, 0) << read_file(bench / "log");
    EXPECT_EQ(statuses(), std::vector(2, Status::finished));
}

TEST_F(Server, NamesAndPathsStayText) {
    const auto made = (bench / "made").string();
    for (const auto& host :
         Arguments{"-oProxyCommand=touch " + made, "-v", "me@-x", "a b", "a'b", "a;b", "$(id)", "a@", ""}) {
        place = "ssh:" + host;
        EXPECT_THAT(refusal(launch()), HasSubstr("host")) << host;
    }
    place = "ssh:gpu:a*";
    EXPECT_THAT(refusal(launch()), HasSubstr("pattern"));
    place = "ssh:gpu:2222";
    EXPECT_THAT(refusal(launch()), HasSubstr("looks like a port"));
    EXPECT_EQ(sshd->logins(), 0U);

    const std::string odd = "-e 'it's' \"a\" $HOME; `touch made` #: é";
    fs::create_directory(bench / (odd + " [1]*"));
    study::StudyFile study = study::parse_study_file(StudyParts().text(), bench / "study.toml");
    study.name = odd;
    study.models = {bench / (odd + " [1]*") / "-model"};
    study.tasks.at(0).train = bench / (odd + " [1]*") / "--train\n.tsv";
    fs::rename(bench / "model", study.models.front());
    fs::rename(bench / "train.tsv", study.tasks.at(0).train);
    study.on = "ssh:gpu:" + odd;
    copy = bench / (odd + " copy");
    succeed({"run", bench.write("odd.toml", study::study_file_text(study)), "--workspace", copy});
    succeed({"fetch", copy});
    EXPECT_EQ(statuses(), std::vector{Status::finished});
    EXPECT_THAT(store::Workspace::open(sshd->home() / odd).read_study(odd).value().runs, SizeIs(1));
    EXPECT_FALSE(fs::exists(made));
}

TEST_F(Server, SendsOnlyWhatIsReadAndKeepsNoStaleRow) {
    for (const char* file : {"bad/1", "bad/2", "bad/3", "good/1", "good/2", "other/1"}) {
        bench.write(fmt::format("classes/{}.txt", file), fmt::format("a text in {}", file));
    }
    const auto unread = {bench.write("model/optimizer.pt", "large"), bench.write("classes/.git/config", "private")};
    const auto study = bench.write("study.toml", "model = 'model'\n[[task]]\nname = 'own'\ntrain = 'classes'\n"
                                                 "eval = 'classes'\n[[method]]\nname = 'std'\nepochs = 1\n"
                                                 "[storage]\nweights = 'none'");
    const Arguments arguments = {"run", study, "--workspace", copy, "--on", place};
    succeed(arguments);
    for (const auto& file : unread) {
        EXPECT_FALSE(exists(bench / "ws/ssh/files" / file.relative_path())) << file;
    }
    EXPECT_THAT(refusal({"fetch", copy}), HasSubstr("has no weights"));
    fs::remove_all(bench / "classes/other");
    EXPECT_THAT(eigenscope(arguments).errors, Not(HasSubstr("has changed")));
    EXPECT_EQ(statuses(), std::vector(2, Status::finished));
    EXPECT_EQ(store::Workspace::open(copy).read_studies().at(0).conditions.at(0).train_rows, 5U);
}

TEST_F(Server, WritesIntoNothingButItsOwnFolders) {
    EXPECT_THAT(succeed(launch({"--dry-run"})), StartsWith("test: 1 run and up to "));
    EXPECT_FALSE(exists(bench / "ws") || exists(copy));
    place = "ssh:gpu:~";
    EXPECT_THAT(refusal(launch()), HasSubstr("neither empty nor a workspace"));
    place = "ssh:gpu:" + copy.string();
    EXPECT_THAT(refusal(launch()), HasSubstr("the host's own workspace")) << "as with a shared home folder";
    bench.write("results/runs/abc/run.json", "{}");
    EXPECT_THAT(refusal(launch()), HasSubstr("has runs of its own"));
    store::write_mirror(copy, {.source = "other:/ws", .host = "other"});
    EXPECT_THAT(refusal(launch()), HasSubstr("is a copy of other:/ws"));
}

TEST_F(Server, RefusesAnUnknownOrChangedHostKey) {
    for (const auto& known : {std::string(), "private " + read_file(sshd->home() / "../user_key.pub")}) {
        write_file(sshd->known_hosts(), known);
        EXPECT_THAT(refusal(launch(), 1), AllOf(HasSubstr("Host key verification failed"), HasSubstr("`ssh gpu`")));
        EXPECT_EQ(read_file(sshd->known_hosts()), known);
    }
    EXPECT_EQ(sshd->logins(), 0U);
    EXPECT_FALSE(exists(copy));
}

TEST_F(Server, SaysWhichCommandInstallsEigenscope) {
    const auto hint = example("What the server needs", "console");
    const auto with_program = [&](const std::string& script) {
        write_file(sshd->program(), "#!/bin/sh\n" + script);
        fs::permissions(sshd->program(), fs::perms::owner_all);
        return refusal(launch());
    };
    EXPECT_THAT(with_program("exit 2"), AllOf(HasSubstr("too old"), HasSubstr(hint)));
    EXPECT_THAT(with_program(fmt::format("'{}' \"$@\" | sed 's/release\":\"/&0./'", EIGENSCOPE_PROGRAM)),
                AllOf(HasSubstr("gpu has Eigenscope 0.0."), HasSubstr(hint)));
    fs::remove(sshd->program());
    if (!find_program("git") || fs::exists("/usr/local/bin/eigenscope") || fs::exists("/usr/bin/eigenscope")) {
        GTEST_SKIP() << "there is no git, or Eigenscope is installed for all users";
    }
    EXPECT_THAT(refusal(launch()), AllOf(HasSubstr("gpu has no Eigenscope"), HasSubstr(hint)));
    EXPECT_FALSE(exists(copy));

    // A checkout whose script links the program in place of a long build, and clears up after itself.
    const auto script = fmt::format("#!/bin/sh\n[ $1 = install ] && ln -s '{}' \"$2/bin\" && rm packaging/dev &&"
                                    " rmdir packaging \"$PWD\"\n",
                                    EIGENSCOPE_PROGRAM);
    fs::permissions(bench.write("checkout/packaging/dev", script), fs::perms::owner_all);
    run_script("cd checkout; export GIT_CONFIG_GLOBAL=/dev/null; unset GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE\n"
               "git init -q; git add .; git -c user.name=test -c user.email=test@example.org commit -qm test\n" +
               hint);
    succeed(launch({"--dry-run"}));

    // ssh hands its words, joined by spaces, to the account's shell.
    for (const std::string shell : {"fish", "zsh"}) {
        if (find_program(shell)) {
            fs::remove(sshd->program());
            fs::permissions(bench.write("stand-in/ssh", fmt::format("#!/bin/sh\nshift\nexec {} -c \"$*\"\n", shell)),
                            fs::perms::owner_all);
            const Variable home("HOME", sshd->home());
            bench.write("hint", hint);
            run_script(fmt::format("PATH=\"$PWD/stand-in:$PATH\"; cd checkout; {} ../hint", shell));
            EXPECT_TRUE(fs::is_symlink(sshd->program())) << shell;
        }
    }
}

TEST_F(Server, TrainsAnEmbeddingModelThroughSlurm) {
    if (!PrivateSlurm::is_installed()) {
        GTEST_SKIP() << "Slurm is not installed: Debian's slurmctld, slurmd, slurm-client and munge";
    }
    sshd.reset();
    slurm = std::make_unique<PrivateSlurm>();
    sshd = std::make_unique<PrivateSshd>(EIGENSCOPE_PROGRAM);
    parts = {.task = "kind = 'retrieval'\nper_class = 8", .training = "epochs = 1"};
    place = "slurm:login:" + (bench / "ws").string();
    succeed(launch());
    EXPECT_TRUE(only_run().provenance.contains("slurm_job"));
    expect_a_whole_copy();
    expect_the_local_results();
    succeed({"report", copy, "--out", bench / "report"});
}

TEST_F(Server, HandsOverToSlurm) {
    if (!PrivateSlurm::is_installed()) {
        GTEST_SKIP() << "Slurm is not installed: Debian's slurmctld, slurmd, slurm-client and munge";
    }
    sshd.reset();
    slurm = std::make_unique<PrivateSlurm>();
    sshd = std::make_unique<PrivateSshd>(EIGENSCOPE_PROGRAM);
    parts = {.top = "seeds = [1, 2]\nselect_seeds = [1]",
             .task = "train_size = 120",
             .methods = "[[method]]\nname = 'repina-i'\nlambda = [0.01, 0.1]"};
    place = "ssh:login:" + (bench / "ws").string();
    EXPECT_THAT(refusal(launch({"--partition", "none"})), AllOf(HasSubstr("on login: "), HasSubstr("partition")));
    succeed(launch({"--partition", "shut", "--no-wait"}));
    EXPECT_THAT(slurm->jobs("JobID"), SizeIs(3)) << "two trials and the follow-up";
    succeed({"stop", copy});
    await([&] { return slurm->jobs("JobID").empty(); });
    EXPECT_EQ(statuses(), std::vector(2, Status::stopped));

    run_script("mv results jobs\n" + example("Through Slurm", "sh"));
    copy = bench / "jobs";
    EXPECT_THAT(statuses(), SizeIs(3)) << "the command waited for the second stage";
    EXPECT_THAT(store::Workspace::open(copy).read_study("test")->source, HasSubstr("on = \"slurm:login\""));
    for (const auto& run : workspace().read_runs()) {
        EXPECT_TRUE(run.provenance.contains("slurm_job"));
    }
    expect_a_whole_copy();
    expect_the_local_results();
}

} // namespace
} // namespace eigenscope::test
