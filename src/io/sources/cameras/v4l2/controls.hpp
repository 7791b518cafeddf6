#pragma once

#include "framelane/run.hpp"
#include "io/sources/cameras/v4l2/device.hpp"

namespace framelane::io::v4l2 {

/// Sets a control by the name that v4l2-ctl gives it. `exposure` and `gain` stand for whichever the camera has, and
/// switch its automatic control off.
void set_control(const Device& device, const Control& control);

}  // namespace framelane::io::v4l2
