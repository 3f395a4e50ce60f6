#include "cli/child_process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <system_error>

namespace wavelane::cli {
namespace {

constexpr std::array kPassedOn = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH};

/// Only a pipe that `exec` closes can tell its failure from the program's own.
pid_t start(std::vector<std::string>& command, const sigset_t& mask) {
  std::vector<char*> words;
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "fork");
  if (child == 0) {
    // SIGKILL is the one signal that cannot be passed on.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    // main() ignores it.
    std::signal(SIGXFSZ, SIG_DFL);
    pthread_sigmask(SIG_SETMASK, &mask, nullptr);
    execvp(words[0], words.data());
    const int reason = errno;
    _exit(write(ends[1], &reason, sizeof reason) > 0 ? 0 : 1);
  }
  close(ends[1]);
  int reason = 0;
  const bool failed = read(ends[0], &reason, sizeof reason) > 0;
  close(ends[0]);
  if (!failed) return child;
  waitpid(child, nullptr, 0);
  throw CannotStart(command[0], reason);
}

void startTimer(double seconds) {
  const auto microseconds = static_cast<int64_t>(seconds * 1e6) + 1;
  const itimerval timer{.it_value = {microseconds / 1000000, microseconds % 1000000}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

}  // namespace

CannotStart::CannotStart(const std::string& program, int reason)
    : Error(fmt::format("cannot run '{}': {}", program, std::strerror(reason))), status(reason == ENOENT ? 127 : 126) {}

ChildEnding runChild(std::vector<std::string> command, double timeout) {
  sigset_t awaited;
  sigset_t before;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGCHLD);
  for (const int signal : kPassedOn) sigaddset(&awaited, signal);
  // They stay blocked, so that a second Ctrl-C does not cut the results short.
  pthread_sigmask(SIG_BLOCK, &awaited, &before);
  // If it were ignored, the child would leave no status.
  std::signal(SIGCHLD, SIG_DFL);
  const pid_t child = start(command, before);
  if (timeout > 0) startTimer(timeout);

  ChildEnding ending;
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t info{};
    const int signal = sigwaitinfo(&awaited, &info);
    if (signal < 0 || signal == SIGCHLD) continue;
    // What comes from the kernel is our timer, or else the terminal, whose signals reach the child by themselves. But
    // a hang-up goes only to the leader of its session.
    if (info.si_code != SI_KERNEL || (signal == SIGHUP && getsid(0) == getpid())) {
      kill(child, signal);
    } else if (signal == SIGALRM) {
      ending.timedOut = true;
      kill(child, SIGKILL);
    }
  }
  if (WIFSIGNALED(status)) ending.signal = WTERMSIG(status);
  if (WIFEXITED(status)) ending.status = WEXITSTATUS(status);
  return ending;
}

int endLike(const ChildEnding& ending) {
  if (ending.signal == 0) return ending.status;
  // Our core would replace the program's.
  const rlimit none{};
  setrlimit(RLIMIT_CORE, &none);
  prctl(PR_SET_DUMPABLE, 0);
  std::signal(ending.signal, SIG_DFL);
  sigset_t one;
  sigemptyset(&one);
  sigaddset(&one, ending.signal);
  pthread_sigmask(SIG_UNBLOCK, &one, nullptr);
  raise(ending.signal);
  // The first process of a container survives its own signals.
  return 128 + ending.signal;
}

}  // namespace wavelane::cli
