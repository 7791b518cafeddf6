#pragma once

#include "framelane/device.hpp"
#include "framelane/error.hpp"
#include "framelane/format.hpp"
#include "framelane/frame.hpp"
#include "framelane/history.hpp"
#include "framelane/jpeg.hpp"
#include "framelane/measurements.hpp"
#include "framelane/pipeline.hpp"
#include "framelane/report.hpp"
#include "framelane/run.hpp"
#include "framelane/steps.hpp"
#include "framelane/still.hpp"
