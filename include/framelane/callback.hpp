#pragma once

#include <functional>
#include <map>
#include <string>

#include "framelane/device.hpp"
#include "framelane/frame.hpp"

namespace framelane {

/// A step of your own, which `call NAME` runs once for each frame. It may read the frame and change it in place.
///
/// The frame is what an output would get at that point, in the memory of the pipeline's device, and is only lent for
/// the call. On a GPU the steps before it have been queued on `stream` but may not have run: queue your work there too,
/// and use the frame in no other. The device's primary context is current.
///
/// It runs on the thread that runs the pipeline, which it must not use. What it throws comes out of `Pipeline::run`,
/// and that frame is then forgotten. The function is copied, so keep any state outside it.
using Callback = std::function<void(const View& frame, Stream stream)>;

/// By their names.
using Callbacks = std::map<std::string, Callback>;

}  // namespace framelane
