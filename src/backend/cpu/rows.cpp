#include "backend/cpu/rows.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <stdexcept>
#include <string>
#include <utility>

#include "backend/cpu/targets.hpp"

// Highway includes this file again for each target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/rows.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace framelane::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using graph::Depth;

// Each of these builds on those before it.
// clang-format off
#include "backend/cpu/rows/vectors.hpp"
#include "kernels/contract.hpp"
#include "kernels/lanes.hpp"
#include "kernels/operators.hpp"
#include "backend/cpu/rows/channels.hpp"
#include "backend/cpu/rows/curve.hpp"
#include "backend/cpu/rows/fetch.hpp"
#include "backend/cpu/rows/fold.hpp"
#include "backend/cpu/rows/gather.hpp"
#include "backend/cpu/rows/mask.hpp"
#include "backend/cpu/rows/stencil.hpp"
#include "backend/cpu/rows/sum.hpp"
#include "backend/cpu/rows/tallies.hpp"
#include "backend/cpu/rows/transpose.hpp"
// clang-format on

RowFunctions functions() {
  return {HWY_TARGET == HWY_AVX3 ? "AVX-512" : hwy::TargetName(HWY_TARGET),
          find_stencil,
          find_split,
          find_merge,
          repack_row,
          unpack_words_row,
          reverse_row,
          find_transpose,
          find_fold,
          find_mask_rows,
          find_across,
          pick_row,
          find_down,
          curve_row,
          find_sum,
          find_remap,
          find_slide,
          find_mean,
          slide_tallies,
          medians_of_tallies};
}

}  // namespace
}  // namespace framelane::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace framelane::cpu {

HWY_EXPORT(functions);

RowFunctions row_functions() { return HWY_DYNAMIC_DISPATCH(functions)(); }

}  // namespace framelane::cpu
#endif
