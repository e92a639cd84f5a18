#include "core/base/files.hpp"
#include "core/data/formats/npy.hpp"
#include "tests/fuzz/target.hpp"
#include "tests/support/fixtures.hpp"

#include <algorithm>

namespace eigenscope::fuzz {

std::vector<std::string> seeds() {
    std::vector<std::string> files;
    for (const auto& entry : std::filesystem::directory_iterator(test::reference_folder("arrays"))) {
        if (entry.path().filename().string().starts_with("la") && entry.path().extension() == ".npy") {
            files.push_back(read_file(entry.path()));
        }
    }
    std::ranges::sort(files);
    return files;
}

void consume(const std::string& bytes) {
    if (data::parse_npy_header(bytes).shape.size() == 1) {
        data::parse_npy_texts(bytes);
    } else {
        data::parse_npy(bytes);
    }
}

} // namespace eigenscope::fuzz
