#include "core/base/strings.hpp"
#include "tests/cluster/on_slurm.hpp"

namespace eigenscope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> first_columns(const std::string& output) {
    std::vector<std::string> columns;
    for (const auto& line : split(trimmed(output), '\n')) {
        columns.push_back(split(line, '\t').front());
    }
    std::erase(columns, "");
    return columns;
}

/// Runs `cmake --install` into a prefix whose name has a space.
class Installed : public CommandLine {
protected:
    void SetUp() override {
        const auto answer = call(EIGENSCOPE_CMAKE, {"--install", EIGENSCOPE_BUILD_FOLDER, "--prefix", prefix});
        ASSERT_EQ(answer.status, 0) << answer.errors;
    }

    std::filesystem::path prefix = bench / "prefix";
    std::filesystem::path program = prefix / "bin/eigenscope";
};

#define PROGRAM_OR_SKIP(name, wanted)                                                                                  \
    const auto name = find_program(wanted);                                                                            \
    if (!(name)) {                                                                                                     \
        GTEST_SKIP() << (wanted) << " is not installed";                                                               \
    }

TEST_F(Installed, TrainsAndReportsWithNoEnvironment) {
    for (auto command : {run_arguments(StudyParts().text()), {"report", bench / "ws", "--out", bench / "report"}}) {
        command.insert(command.begin(), {"-i", "OMP_NUM_THREADS=1", "HOME=" + bench.path().string(), program});
        const auto answer = call("/usr/bin/env", command);
        ASSERT_EQ(answer.status, 0) << answer.errors;
    }
    EXPECT_GT(run_of("std").score("eval", "accuracy"), 0.9);
    const auto is_pdf = [](const auto& file) { return file.path().extension() == ".pdf"; };
    EXPECT_TRUE(std::ranges::any_of(std::filesystem::recursive_directory_iterator(bench / "report"), is_pdf));
    for (const auto& installed : {program, prefix / "bin/eigenscope-engine"}) {
        EXPECT_THAT(call("/usr/bin/ldd", {installed}).output, testing::Not(HasSubstr(EIGENSCOPE_BUILD_FOLDER)));
    }
}

TEST_F(Installed, HasAValidDesktopEntry) {
    PROGRAM_OR_SKIP(validator, "desktop-file-validate");
    const auto entry = prefix / "share/applications/eigenscope.desktop";
    const auto answer = call(*validator, {entry});
    EXPECT_EQ(answer.status, 0);
    EXPECT_EQ(answer.output, "");
    EXPECT_THAT(read_file(entry), HasSubstr("Exec=\"" + program.string() + "\"\n"));
    EXPECT_TRUE(exists(prefix / "share/icons/hicolor/scalable/apps/eigenscope.svg"));
}

TEST_F(Installed, HasValidAppStreamData) {
    PROGRAM_OR_SKIP(validator, "appstreamcli");
    const auto answer = call(*validator, {"validate-tree", "--no-net", "--no-color", prefix});
    EXPECT_THAT(answer.output, HasSubstr("local.eigenscope.Eigenscope"));
    for (const auto& line : split(answer.output, '\n')) {
        if (trimmed(line).starts_with("E:") || trimmed(line).starts_with("W:")) {
            EXPECT_THAT(line, HasSubstr("url-homepage-missing")) << "the project has no home page to name";
        }
    }
}

TEST_F(Installed, CompletesInBash) {
    const auto complete = [&](Arguments words) {
        words.insert(words.begin(), {"-c", R"(source "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
                                              _eigenscope "$1"; printf '%s\n' "${COMPREPLY[@]}")",
                                     prefix / "share/bash-completion/completions/eigenscope", program});
        return first_columns(call("/bin/bash", words).output);
    };
    EXPECT_THAT(complete({"ru"}), ElementsAre("run", "runs"));
    EXPECT_THAT(complete({"j"}), ElementsAre()) << "job is hidden";
    EXPECT_THAT(complete({"run", "a.toml", "--wo"}), ElementsAre("--workspace"));
    EXPECT_THAT(complete({"run", "--on", ""}), ElementsAre("local", "slurm"));
    EXPECT_THAT(complete({"run", "--on", "=", "s"}), ElementsAre("slurm"));
    EXPECT_THAT(complete({"run", "--workspace", ""}), ElementsAre()) << "so that bash offers files";
    EXPECT_THAT(complete({"embed", "--precision", "b"}), ElementsAre("bf16"));
}

TEST_F(Installed, CompletesInFish) {
    PROGRAM_OR_SKIP(fish, "fish");
    const Variable home("HOME", bench.path());
    const auto complete = [&](const std::string& line) {
        return first_columns(
            call(*fish, {"--no-config", "-c", "set PATH $argv[1]/bin $PATH; cd; source $argv[2]; complete -C $argv[3]",
                         prefix, prefix / "share/fish/vendor_completions.d/eigenscope.fish", line})
                .output);
    };
    EXPECT_THAT(complete("eigenscope run --on "), ElementsAre("local", "slurm"));
    EXPECT_THAT(complete("eigenscope mirror a b --ev"), ElementsAre("--every"));
    EXPECT_THAT(complete("eigenscope data eval.t"), ElementsAre("eval.tsv"));
}

TEST_F(Installed, CompletesInZsh) {
    PROGRAM_OR_SKIP(zsh, "zsh");
    // zsh completes only on a terminal, so the test types into a second zsh. The completed line then runs a function
    // that prints it.
    const auto script = bench.write("type.zsh", R"(zmodload zsh/zpty
        export PREFIX_FOLDER=$1 PATH=$1/bin:$PATH; cd $1/..
        zpty shell zsh -f -i
        zpty -w shell 'fpath=($PREFIX_FOLDER/share/zsh/site-functions $fpath); autoload compinit; compinit -D -u'
        zpty -w shell 'bindkey -e; show() print -r "<$*>" $((6 * 7))'
        zpty -w shell $'eigenscope mirr\t--ev\t1 eval.t\t\C-ashow '
        zpty -r shell line '*> 42*'; print -r $line)");
    EXPECT_THAT(call("/usr/bin/timeout", {"60", *zsh, "-f", script, prefix}).output,
                HasSubstr("<eigenscope mirror --every 1 eval.tsv>"));
}

TEST(Recipe, HasTheProjectsVersionAndPins) {
    const std::filesystem::path root = EIGENSCOPE_SOURCE_FOLDER;
    const auto recipe = read_file(root / "packaging/recipe.yaml");
    const auto version = capture({.program = EIGENSCOPE_PROGRAM, .arguments = {"--version"}}).output;
    EXPECT_THAT(recipe, HasSubstr("version: \"" + split(trimmed(version), ' ').back() + '"'));
    const auto environment = read_file(root / "packaging/environment.yml");
    std::size_t pins = 0;
    for (const auto& line : split(environment.substr(0, environment.find("# Tests")), '\n')) {
        if (const auto pin = split(line, '='); pin.size() > 1) {
            ++pins;
            EXPECT_THAT(recipe, testing::ContainsRegex(pin[0] + " =*" + pin[1]));
        }
    }
    EXPECT_GT(pins, 10U);
}

} // namespace
} // namespace eigenscope::test
