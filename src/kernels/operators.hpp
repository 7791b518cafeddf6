// Every operator. Listing a stencil here is what gives it row functions on the CPU.

#include "kernels/ops/colour.hpp"
#include "kernels/ops/compare.hpp"
#include "kernels/ops/debayer.hpp"
#include "kernels/ops/octave.hpp"
#include "kernels/ops/otsu.hpp"
#include "kernels/ops/sobel.hpp"

template <class... Operators>
struct OperatorList {};

using Stencils = OperatorList<Mix, Scale, Combine, Lookup, Threshold, Distance, Minimum, Maximum, Bilinear, Malvar,
                              Mosaic, Double, DoubleWidth, Halve, HalveWidth, Sobel>;
using Reductions = OperatorList<Otsu>;
