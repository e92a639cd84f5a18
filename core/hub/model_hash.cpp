#include "core/hub/model_hash.hpp"

#include "core/hub/model.hpp"
#include "core/hub/sha256.hpp"

namespace eigenscope::hub {

std::string model_hash(const std::filesystem::path& folder, const std::vector<std::string>& further_files,
                       const Progress& progress) {
    auto files = weight_files(folder);
    files.push_back(folder / "config.json");
    for (const auto& name : further_files) {
        files.push_back(folder / name);
    }
    std::string hashes;
    for (const auto& file : files) {
        hashes += sha256_of_file(file, progress);
    }
    return sha256(hashes).substr(0, 24);
}

} // namespace eigenscope::hub
