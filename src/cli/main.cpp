#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "cli/output.h"
#include "process/stack.h"
#include "support/refuse.h"

int main(int count, char** pointers) {
  using namespace wavelane;
  using namespace wavelane::cli;
  const std::vector<std::string> words(pointers + 1, pointers + count);
  // A file past `ulimit -f` is then an error like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const Arguments arguments = parseArguments(words);
    int status = kSuccess;
    // `ulimit -s` may leave too little for deep job files.
    if (arguments.command != nullptr) process::Stack().run([&] { status = arguments.command(arguments); });
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      refuse("cannot write to standard output: {}", std::strerror(errno));
    return status;
  } catch (...) {
    // That of `exec` names a file.
    const bool json = std::ranges::count(words, "--json") != 0 && words[0] != "exec";
    return conclude({.json = json}, Outcome::ofCurrentError());
  }
}
