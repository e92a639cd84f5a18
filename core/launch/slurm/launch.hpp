#pragma once

#include "core/launch/launcher.hpp"

// Runs a study on Slurm. docs/guides/cluster.md explains how it continues with nobody logged in.
namespace eigenscope::launch::slurm {

/// Submits the named study's runs. While it waits, it submits more as choices are made. Queued runs get the settings
/// that the study was last submitted with.
std::unique_ptr<Launcher> make_launcher(std::string study);

/// The work of a follow-up job: plans the study again, makes the choices that are due and submits what follows.
void carry_on(const store::Workspace& workspace, const std::string& study, const Progress& progress);

} // namespace eigenscope::launch::slurm
