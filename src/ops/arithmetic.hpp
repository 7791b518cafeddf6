#pragma once

#include <functional>
#include <span>

#include "ops/builder.hpp"

/// Sums of planes with real weights, in the fixed point of the operators.
namespace framelane::ops {

/// Stands for `weight * (pixel - zero)`.
struct Term {
  PlaneId plane = 0;
  double weight = 0;
  int zero = 0;
};

/// `offset` plus one or three terms, rounded and clamped to `bits`. Terms of no weight cost nothing.
PlaneId weighted_sum(Builder& builder, std::span<const Term> terms, double offset, int bits);

/// The same for three bytes that start at zero and whose sum is known to be a byte. It is within a level of exact,
/// and twice as fast.
PlaneId quick_weighted_sum(Builder& builder, std::span<const Term> terms, int offset);
/// The same at twice the cost, with errors too small to show in a JPEG of the highest quality.
PlaneId fine_weighted_sum(Builder& builder, std::span<const Term> terms, int offset);

/// Brings a plane that may hold anything down to the peak of `bits`.
PlaneId limited(Builder& builder, PlaneId plane, int bits);

/// Maps the whole range of one depth to that of another.
PlaneId with_bits(Builder& builder, PlaneId plane, int from, int to);

/// Looks up the counts that `curve` gives for samples of `bits`, taken from 0 to 1. Those above the peak count as 1.
[[nodiscard]] graph::Stencil lookup_of(int bits, const std::function<double(double)>& curve);

}  // namespace framelane::ops
