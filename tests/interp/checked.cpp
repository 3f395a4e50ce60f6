#include "interp/checked.h"

namespace wavelane::interp {
namespace {

void bindZeros(const Device& device, Kernel& kernel, const ResourceInfo& resource, const std::string& name) {
  if (isTexture(resource.kind)) {
    kernel.bind(name, Texture(device, {naturalFormat(resource.element), {8, 8, 1}}));
  } else if (resource.kind == ResourceKind::Sampler) {
    kernel.bind(name, Sampler{});
  } else if (resource.kind != ResourceKind::ConstantBuffer) {
    kernel.bind(name, Buffer(device, size_t{256} * std::max(resource.element.size, 4U)));
  }
}

}  // namespace

std::string Outcome::summary() const {
  std::string lines;
  for (const Finding& finding : report.findings) {
    const char* severity = finding.severity == Severity::Error     ? " error"
                           : finding.severity == Severity::Warning ? " warning"
                                                                   : " note";
    lines += std::string(nameOf(finding.kind)) + severity + " x" + std::to_string(finding.count) + ": " +
             finding.message + "\n";
  }
  return lines;
}

std::string Outcome::text() const {
  std::string all = summary() + report.printed;
  for (const Finding& finding : report.findings) all += finding.text;
  return all;
}

Program compile(const std::string& source) {
  const CompileOptions options{.defines = {{"MAIN(N)",
                                            "[numthreads(N, 1, 1)] void main(uint lane : SV_GroupIndex, uint group : "
                                            "SV_GroupID, uint id : SV_DispatchThreadID)"},
                                           {"SYNC", "GroupMemoryBarrierWithGroupSync()"}}};
  return Program::fromSource("RWStructuredBuffer<uint> Out; " + source, options, "a.hlsl");
}

Outcome check(const std::string& source, const Launch& launch) {
  Outcome outcome;
  const Device device("check", {.threads = launch.threads,
                                .waveSize = launch.waveSize,
                                .check = launch.options,
                                .onReport = [&](Report report) { outcome.report = std::move(report); }});
  Kernel kernel(device, compile(source));
  for (const ResourceInfo& resource : kernel.info().resources) {
    if (resource.arraySize == 0) {
      bindZeros(device, kernel, resource, resource.name);
    } else {
      for (const char* element : {"[0]", "[1]"}) bindZeros(device, kernel, resource, resource.name + element);
    }
  }
  const Buffer out(device, 256 * 4);
  kernel.bind("Out", out).dispatch({launch.groups, 1, 1});
  outcome.out = out.read<uint32_t>();
  return outcome;
}

}  // namespace wavelane::interp
