#pragma once

#include <string>

#include "driver/inspection/capture/job_draft.h"
#include "driver/observer.h"

namespace wavelane::driver {

/// A job that repeats the dispatch on its inputs as they are now. Throws InputError for one that no job can express.
JobDraft captureDispatch(const Device& device, const Dispatch& dispatch, const std::string& title);

}  // namespace wavelane::driver
