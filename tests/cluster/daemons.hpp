#pragma once

#include "core/base/process.hpp"

// What the tests' own Slurm and sshd both need.
namespace eigenscope::test {

/// Sets a variable of this process, and so of all that it starts, until this object ends.
class Variable {
public:
    Variable(std::string name, const std::string& value);
    ~Variable();
    Variable(const Variable&) = delete;
    Variable& operator=(const Variable&) = delete;

private:
    std::string name_;
    std::optional<std::string> earlier_;
};

std::optional<std::filesystem::path> find_daemon(const std::string& name);
/// On loopback.
std::vector<int> free_ports(std::size_t count);

} // namespace eigenscope::test
