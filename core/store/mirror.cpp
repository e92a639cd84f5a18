#include "core/store/mirror.hpp"

#include "core/base/strings.hpp"
#include "core/store/json.hpp"

namespace eigenscope::store {
namespace {

constexpr std::string_view mirror_name = "mirror.json";
constexpr auto stale_mirror_age = std::chrono::minutes(5);

} // namespace

STORED_FIELDS(Mirror, source, copied_at, error)

std::string Mirror::text() const {
    const std::chrono::duration<double> age = std::chrono::system_clock::now() - time();
    return fmt::format("Read-only copy of {}, {}{}", source,
                       copied_at == 0 ? "not whole yet" : "as of " + duration_text(std::max(0.0, age.count())) + " ago",
                       error.empty() ? "" : ". The latest update failed: " + error);
}

bool Mirror::is_stale() const {
    return !error.empty() || std::chrono::system_clock::now() - time() > stale_mirror_age;
}

std::optional<Mirror> read_mirror(const std::filesystem::path& workspace) {
    std::error_code unreadable;
    return std::filesystem::exists(workspace / mirror_name, unreadable)
               ? std::optional(
                     read_versioned<Mirror>(workspace / mirror_name, "Delete the whole copy, and mirror it again"))
               : std::nullopt;
}

void write_mirror(const std::filesystem::path& workspace, const Mirror& mirror) {
    write_file(workspace / mirror_name, json_text(with_version(mirror), 2) + '\n');
}

void refuse_mirror(const std::filesystem::path& workspace) {
    if (const auto mirror = read_mirror(workspace)) {
        throw InputError("{} is a read-only copy of {}; do this there, or delete {} to make the copy a workspace of "
                         "its own",
                         workspace.string(), mirror->source, mirror_name);
    }
}

} // namespace eigenscope::store
