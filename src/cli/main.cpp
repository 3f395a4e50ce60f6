#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <exception>

#include "cli/output.h"
#include "support/refuse.h"

namespace {

/// For an exception that nothing can catch, as when a library's own thread finds no memory to start another.
[[noreturn]] void endWithError() {
  try {
    if (const std::exception_ptr error = std::current_exception()) std::rethrow_exception(error);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    std::_Exit(wavelane::cli::kDeviceFailure);
  }
  std::abort();
}

}  // namespace

int main(int count, char** pointers) {
  using namespace wavelane::cli;
  const std::vector<std::string> words(pointers + 1, pointers + count);
  // A file past `ulimit -f` is then an error like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  std::set_terminate(endWithError);
  try {
    const Arguments arguments = parseArguments(words);
    const int status = arguments.command != nullptr ? arguments.command(arguments) : kSuccess;
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      wavelane::refuse("cannot write to standard output: {}", std::strerror(errno));
    return status;
  } catch (...) {
    return conclude({.json = std::ranges::count(words, "--json") != 0}, Outcome::ofCurrentError());
  }
}
