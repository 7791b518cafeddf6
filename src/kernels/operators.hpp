// Every operator. Listing a stencil here is what gives it row functions on the CPU.

#include "kernels/ops/colour.hpp"
#include "kernels/ops/compare.hpp"
#include "kernels/ops/debayer.hpp"
#include "kernels/ops/octave.hpp"
#include "kernels/ops/otsu.hpp"
#include "kernels/ops/sobel.hpp"

template <class... Operators>
struct OperatorList {};

using Stencils = OperatorList<Mix, FineMix, Scale, Combine, Lookup, Threshold, Distance, Minimum, Maximum, Bilinear,
                              Malvar, Mosaic, Double, DoubleWidth, DoubleHeight, Halve, HalveWidth, HalveHeight, Sobel>;
using Reductions = OperatorList<Otsu>;
