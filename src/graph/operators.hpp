#pragma once

/// The operators' names, footprints and parameters. Their arithmetic is instantiated only by the executors.
namespace framelane::kernels {

#include "kernels/contract.hpp"
#include "kernels/fetching.hpp"
#include "kernels/operators.hpp"
#include "kernels/resampling.hpp"

}  // namespace framelane::kernels
