#pragma once

#include "cli/arguments.h"
#include "job/plan.h"

namespace wavelane::cli {

bool isJobPath(const std::string& path);
/// A job file with the command line's changes, or the job that runs a shader as the command line says.
job::Job loadJob(const Arguments& arguments, const std::string& path);
Program loadShader(const Arguments& arguments);
/// Of the entry point or the technique that the command line names.
const EntryPointInfo& firstPass(const Arguments& arguments, const Program& program);

/// Prints the warnings about a job and its shaders. For a lone shader, refuses with the options that it still needs.
void review(const Arguments& arguments, const job::Plan& plan);
/// Data may replace the data that it was made from, but nothing may replace a shader or a job.
void protectSources(const std::vector<std::string>& sources, const std::vector<std::string>& outputs);

}  // namespace wavelane::cli
