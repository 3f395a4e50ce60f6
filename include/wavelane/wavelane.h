// The whole public API.
//
//   Device device;
//   Buffer values(device, std::vector<float>{1, 2, 3});
//   Kernel scale(device, Program::fromFile("scale.hlsl"));
//   scale.bind("values", values).set("factor", 3).dispatchThreads({3});
//   std::vector<float> scaled = values.read<float>();
#pragma once

#include "wavelane/data.h"
#include "wavelane/device.h"
#include "wavelane/error.h"
#include "wavelane/kernel.h"
#include "wavelane/program.h"
#include "wavelane/resources.h"
