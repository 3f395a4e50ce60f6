// The command line, parsed. Only arguments.cpp knows how it is spelled.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "outcome/outcome.h"
#include "wavelane/device.h"

namespace wavelane::cli {

struct Arguments {
  int (*command)(const Arguments&) = nullptr;  ///< Null when help was asked for, and given.
  std::vector<std::string> paths;
  bool json = false;

  std::string entryPoint;
  std::vector<std::string> compilerFlags;

  std::string device;
  DeviceOptions deviceOptions;
  double timeout = 0;

  /// Each is NAME=VALUE, but for `prints`.
  std::vector<std::string> inputs, outputs, settings, sizes, counts, formats, samplers, prints;
  std::string threads;
  std::string groups;

  std::vector<unsigned> waveSizes;
  std::string junit;
  unsigned runs = 0;
  std::optional<double> warmUp;
  bool explain = false;
  std::vector<std::string> devices = {"cpu", "gpu"};
  std::optional<double> tolerance;

  std::string output;
  std::string emit;
  bool dumpsPasses = false;
  std::string header;
  std::string variable;
  std::string depfile;
  bool plainDepfile = false;
  bool depfileBesideShader = false;
  bool listsDependencies = false;
  bool listsIncludes = false;
  std::string disassembly;
  std::string messageFile;
  std::string debugFile;
  bool preprocesses = false;
  std::string preprocessed;
  bool cppStructs = false;

  struct Blur {
    /// One for both axes, or one for each.
    std::vector<double> sigma;
    std::vector<uint32_t> radius;
    uint32_t passes = 1;
    uint32_t downscale = 1;
    bool linearLight = false;
    bool premultiplied = false;
  } blur;

  struct View {
    std::vector<uint32_t> window;
    std::string show;
    uint32_t frames = 0;
    double framesPerSecond = 60;
  } view;

  struct Exec {
    std::vector<std::string> command;
    std::string sharedMemory;
    std::vector<std::string> without;
    bool posesAsGpu = false;
    std::string json;
    std::vector<std::string> allowed;
    std::string captureFolder;
    std::vector<std::string> captures;
    bool profiles = false;
  } exec;
};

/// Throws InputError.
Arguments parseArguments(std::vector<std::string> words);

}  // namespace wavelane::cli
