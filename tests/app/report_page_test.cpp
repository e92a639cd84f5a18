// A report in the programs that people open it with.

#include "tests/app/command_line.hpp"

#include <fmt/format.h>

namespace eigenscope::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class SentReport : public CommandLine {
protected:
    void SetUp() override {
        run({.top = "seeds = [1, 2]",
             .methods = "[[method]]\nname = 'std'\ntitle = '<img src=x></svg><h1>plain'\n"
                        "[[method]]\nname = 'wc'\ntitle = \"λ ≤ 0.1\\u000B 50% \\\\x \\U00010FB0\""});
        notes = eigenscope({"report", bench / "ws", "--out", bench / "report"}).errors;
    }

    bool has(const std::string& program) const { return shell("command -v " + program).status == 0; }
    /// Runs a shell command in the workbench's folder.
    CommandResult shell(const std::string& line) const {
        return call("/bin/sh", {"-c", "cd \"$0\" && " + line, bench.path()});
    }

    std::string notes;
};

TEST_F(SentReport, FitsAPhoneAndPrints) {
    if (!has("chromium")) {
        GTEST_SKIP() << "needs chromium";
    }
    // The page stands alone, so it is tried away from the report's other files.
    std::filesystem::rename(bench / "report/index.html", bench / "index.html");
    bench.write("phone.html", R"html(<iframe src="index.html" width="360" onload="
        const page = this.contentDocument, all = (kind) => [...page.querySelectorAll(kind)];
        const ids = all('[id]').map((each) => each.id);
        document.title = JSON.stringify({
            overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
            foreign: all('img, link, [src]').length + all('script').length - 1, headings: all('h1').length,
            repeated: ids.length - new Set(ids).size, figures: all('figure svg').length,
            flat: all('figure svg').filter((each) => each.clientHeight < 80).length})"></iframe>)html");
    const std::string browser = "chromium --headless --no-sandbox --disable-gpu --disable-background-networking "
                                "--host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir=profile ";
    const std::string dom = shell(browser + "--allow-file-access-from-files --dump-dom phone.html").output;
    const auto start = dom.find("<title>") + 7;
    const auto seen = nlohmann::json::parse(dom.substr(start, dom.find("</title>") - start));
    EXPECT_GE(seen["figures"], 6);
    EXPECT_EQ(seen["headings"], 1);
    for (const char* fault : {"overflow", "foreign", "repeated", "flat"}) {
        EXPECT_EQ(seen[fault], 0) << fault;
    }

    const std::string printed = shell(browser + "--print-to-pdf=page.pdf index.html && pdftotext page.pdf -").output;
    for (const char* words : {"Findings", "<img src=x></svg><h1>plain", "For a methods section", "2 seeds"}) {
        EXPECT_THAT(printed, HasSubstr(words));
    }
}

TEST_F(SentReport, HasFiguresThatAreValidXmlAndNamesMissingGlyphs) {
    EXPECT_THAT(notes, HasSubstr("(U+10FB0)"));
    EXPECT_THAT(notes, HasSubstr("pdflatex has no glyph"));
    EXPECT_THAT(notes, Not(HasSubstr("U+03BB")));
    const auto parsed =
        call(EIGENSCOPE_PYTHON,
             {"-c", "import sys, xml.etree.ElementTree as tree; print(*tree.parse(sys.argv[1]).getroot().itertext())",
              bench / "report/training.svg"});
    EXPECT_THAT(parsed.output, HasSubstr("λ ≤ 0.1")) << parsed.errors;
}

TEST_F(SentReport, HasTablesThatPdflatexSets) {
    if (!has("pdflatex")) {
        GTEST_SKIP() << "needs pdflatex";
    }
    std::string document = R"(\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}\begin{document})";
    for (const auto& entry : std::filesystem::directory_iterator(bench / "report")) {
        document += entry.path().extension() == ".tex"
                        ? fmt::format("\\input{{report/{}}}\\clearpage\n", entry.path().stem().string())
                        : "";
    }
    bench.write("paper.tex", document + R"(\end{document})");
    const auto set = shell("pdflatex -halt-on-error paper.tex </dev/null && pdftotext paper.pdf -");
    EXPECT_EQ(set.status, 0) << set.output;
    EXPECT_THAT(set.output, HasSubstr("λ ≤ 0.1"));
}

} // namespace
} // namespace eigenscope::test
