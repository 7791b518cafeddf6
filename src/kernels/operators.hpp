// Every operator. Listing a stencil here is what gives it row functions on the CPU.

// Some build on those before them.
// clang-format off
#include "kernels/ops/colour.hpp"
#include "kernels/ops/compare.hpp"
#include "kernels/ops/debayer.hpp"
#include "kernels/ops/directional.hpp"
#include "kernels/ops/octave.hpp"
#include "kernels/ops/otsu.hpp"
#include "kernels/ops/paint.hpp"
#include "kernels/ops/rank.hpp"
#include "kernels/ops/smooth.hpp"
#include "kernels/ops/sobel.hpp"
#include "kernels/ops/canny.hpp"
#include "kernels/ops/tone.hpp"

template <class... Operators>
struct OperatorList {};

using Stencils = OperatorList<
    Mix, FineMix, Scale, Combine, Lookup,
    Threshold, Distance, Mask, Minimum, Maximum, Paint,
    Bilinear, Malvar, Mosaic,
    ColourGaps, GapsAcross, GapsDown, GreenGap, Directional,
    Double, DoubleWidth, DoubleHeight, Halve, HalveWidth, HalveHeight,
    Median3, Median5, Defects<1>, Defects<2>,
    SmoothAcross<1>, SmoothAcross<2>, SmoothAcross<3>, SmoothAcross<4>, SmoothAcross<5>, SmoothAcross<6>, SmoothAcross<7>,
    SmoothDown<1>, SmoothDown<2>, SmoothDown<3>, SmoothDown<4>, SmoothDown<5>, SmoothDown<6>, SmoothDown<7>, Unsharp,
    Sobel, Norm<1>, Norm<2>,
    SlopeAcross<scharr>, SlopeAcross<3>, SlopeAcross<5>, SlopeAcross<7>,
    SlopeDown<scharr>, SlopeDown<3>, SlopeDown<5>, SlopeDown<7>,
    EdgeStrength, StrongerEdge, EdgePeaks,
    Invert, Stretch, Balance, BalanceMosaic, Normalise>;
// clang-format on

/// The two kinds of reduction.
using Splits = OperatorList<Otsu>;
using Summations = OperatorList<GreyWorld>;
