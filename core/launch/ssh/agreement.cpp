#include "core/launch/ssh/agreement.hpp"

#include "core/hub/sha256.hpp"
#include "core/spec/methods.hpp"
#include "core/store/format.hpp"

namespace eigenscope::launch::ssh {

std::string release_text() {
    auto revisions = std::to_string(store::format_version);
    for (const auto& method : spec::methods()) {
        revisions += fmt::format(" {} {}", method.name, method.revision);
    }
    return fmt::format("{} (methods {:.6})", EIGENSCOPE_VERSION, hub::sha256(revisions));
}

std::string rows_hash_of(const study::Plan& plan) {
    // Each file is named after its content.
    std::string names;
    for (const auto& [file, rows] : plan.rows.files()) {
        names += file;
    }
    return hub::sha256(names);
}

} // namespace eigenscope::launch::ssh
