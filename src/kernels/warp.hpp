// All that a generated kernel is made of. Each header needs those above it.

// clang-format off
#include "kernels/contract.hpp"
#include "kernels/warp/arguments.hpp"
#include "kernels/warp/registers.hpp"
#include "kernels/lanes.hpp"
#include "kernels/operators.hpp"
#include "kernels/resampling.hpp"
#include "kernels/warp/place.hpp"
#include "kernels/warp/load.hpp"
#include "kernels/warp/tile.hpp"
#include "kernels/warp/gather.hpp"
#include "kernels/warp/stencil.hpp"
#include "kernels/warp/fold.hpp"
#include "kernels/warp/reduce.hpp"
#include "kernels/warp/store.hpp"
#include "kernels/jpeg/layout.hpp"
#include "kernels/jpeg/block.hpp"
#include "kernels/jpeg/scan.hpp"
#include "kernels/jpeg/interval.hpp"
// clang-format on
