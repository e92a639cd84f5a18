#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

// The guard on every file that a command or the window writes for the user.
namespace eigenscope::store {

/// The files and folders that a command reads. A path may lead into an archive.
using Inputs = std::vector<std::filesystem::path>;

/// Throws InputError if writing `file` would replace one of the inputs, a file in one of them, or a file that a
/// workspace stores. Any other file may be replaced.
void guard_output(const std::filesystem::path& file, const Inputs& inputs);

/// A folder of outputs. It lists the files that were written there with their checksums, and replaces or removes
/// only those, and only while nobody has edited them.
class OutputFolder {
public:
    /// `kind` is what writes the folder, such as "report". It is part of the name of the list's file.
    OutputFolder(std::filesystem::path path, const std::string& kind, Inputs inputs = {});

    /// Adds a file for `write`. `name` is a path within the folder. `study` is empty for a file that covers all
    /// studies.
    void add(const std::string& study, const std::filesystem::path& name, std::string content);

    /// The added files whose paths already hold a file that the user wrote or edited. Throws as `guard_output` does.
    std::vector<std::string> taken() const;
    /// A sentence that names the files that `taken` returned.
    std::string taken_text(const std::vector<std::string>& names) const;

    struct Outcome {
        std::size_t written = 0;
        std::size_t removed = 0;
        /// The user's files that were left in place, as `taken` returns them.
        std::vector<std::string> kept;
    };
    /// Writes the added files whose paths are not taken, and removes the files that earlier calls wrote and this one
    /// does not. A file of a study for which `is_other` is true stays, unless it shares a folder with an added file of
    /// a study.
    Outcome write(const std::function<bool(const std::string& study)>& is_other);

private:
    struct Entry {
        std::string study;
        std::string checksum;
        /// The checksum of the content being replaced, which may remain if the process is killed.
        std::string earlier_checksum;
    };
    struct Added {
        std::string study;
        std::string content;
    };

    bool is_unedited(const std::string& name) const;
    bool remove_stale(const std::string& name) const;
    void write_list(const std::map<std::string, Entry>& entries) const;

    std::filesystem::path path_;
    std::filesystem::path list_path_;
    Inputs inputs_;
    std::map<std::string, Entry> listed_;
    std::map<std::string, Added> added_;
};

} // namespace eigenscope::store
