#include "runtime/backend.h"

namespace wavelane::runtime {

std::unique_ptr<Backend> openGpu(std::optional<unsigned>, const DeviceOptions&) {
  throw DeviceError("this build has no gpu device");
}

std::vector<DeviceInfo> listGpus() { return {}; }

}  // namespace wavelane::runtime
