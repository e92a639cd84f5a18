#include "core/store/mirror.hpp"

#include "core/base/strings.hpp"
#include "core/store/json.hpp"

namespace eigenscope::store {
namespace {

constexpr std::string_view mirror_name = "mirror.json";
constexpr auto stale_mirror_age = std::chrono::minutes(5);

} // namespace

STORED_FIELDS(Mirror, source, copied_at, error, host, clock_lead)

std::chrono::duration<double> Mirror::age() const {
    return std::chrono::system_clock::now() - std::chrono::system_clock::from_time_t(copied_at);
}

std::string Mirror::text() const {
    return fmt::format("{}, {}{}", host.empty() ? "Read-only copy of " + source : "Copy of the runs on " + host,
                       copied_at == 0 ? "not whole yet"
                                      : "as of " + duration_text(std::max(0.0, age().count())) + " ago",
                       error.empty() ? "" : ". The latest update failed: " + error);
}

bool Mirror::is_stale() const {
    return !error.empty() || age() > stale_mirror_age;
}

std::optional<Mirror> read_mirror(const std::filesystem::path& workspace) {
    std::error_code unreadable;
    return std::filesystem::exists(workspace / mirror_name, unreadable)
               ? std::optional(
                     read_versioned<Mirror>(workspace / mirror_name, "Delete the whole copy, and mirror it again"))
               : std::nullopt;
}

bool is_copy_of_host(const std::filesystem::path& workspace) {
    return !read_mirror(workspace).value_or(Mirror()).host.empty();
}

void write_mirror(const std::filesystem::path& workspace, const Mirror& mirror) {
    write_file(workspace / mirror_name, json_text(with_version(mirror), 2) + '\n');
}

void refuse_mirror(const std::filesystem::path& workspace) {
    if (const auto mirror = read_mirror(workspace)) {
        if (!mirror->host.empty()) {
            throw InputError("{0} is the copy of the runs on {1}. To run a study there, give --on ssh:{1} or --on "
                             "slurm:{1}; to work on this machine, choose another workspace",
                             workspace.string(), mirror->host);
        }
        throw InputError("{} is a read-only copy of {}; do this there, or delete {} to make the copy a workspace of "
                         "its own",
                         workspace.string(), mirror->source, mirror_name);
    }
}

} // namespace eigenscope::store
