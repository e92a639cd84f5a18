#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>

namespace eigenscope::results {

/// A report's folder. It keeps a list of the files that reports wrote there, so that only those are ever removed.
class ReportFolder {
public:
    explicit ReportFolder(std::filesystem::path path);

    /// `name` is a path within the folder. An empty study is for a file of them all.
    void write(const std::string& study, const std::filesystem::path& name, const std::string& content);
    std::size_t written() const { return written_.size(); }

    /// Removes what earlier reports wrote and this one did not, and returns how many files that was. A file stays if it
    /// has been edited, or is of one of `other_studies` and lies apart from this report's.
    std::size_t remove_stale(const std::set<std::string>& other_studies);

private:
    struct Entry {
        std::string study;
        std::string checksum;
    };

    std::filesystem::path path_;
    std::map<std::string, Entry> earlier_;
    std::map<std::string, Entry> written_;
};

} // namespace eigenscope::results
