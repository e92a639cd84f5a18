#pragma once

#include "core/base/process.hpp"

// Helpers that the tests' private Slurm and sshd share.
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
/// Returns unused ports of the loopback interface.
std::vector<int> free_ports(std::size_t count);

} // namespace eigenscope::test
