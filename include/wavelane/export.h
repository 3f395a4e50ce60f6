#pragma once

#define WAVELANE_API __attribute__((visibility("default")))
