#pragma once

#include "framelane/run.hpp"
#include "io/sources/cameras/aravis/camera.hpp"

namespace framelane::io::aravis {

/// Sets a GenICam feature, or runs it if it is a command. `exposure` and `gain` stand for whichever the camera has,
/// and switch its automatic control off.
void set_control(const Camera& camera, const Control& control);

}  // namespace framelane::io::aravis
