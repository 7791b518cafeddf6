#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

/// The operators' names, footprints and parameters. Their arithmetic needs lanes to be declared, so here those hold one
/// pixel each. The executors have their own.
namespace framelane::kernels {

template <class T>
struct Lane {
  T value;

  static Lane all(std::int64_t value) { return {static_cast<T>(value)}; }

  friend Lane operator+(Lane a, Lane b) { return all(std::int64_t{a.value} + b.value); }
  friend Lane operator-(Lane a, Lane b) { return all(std::int64_t{a.value} - b.value); }
  friend Lane operator*(Lane a, int factor) { return all(std::int64_t{a.value} * factor); }
  friend Lane operator>>(Lane a, int bits) { return all(a.value >> bits); }
  friend Lane operator&(Lane a, Lane b) { return all(a.value & b.value); }
  friend Lane operator^(Lane a, Lane b) { return all(a.value ^ b.value); }
  friend Lane lower(Lane a, Lane b) { return {std::min(a.value, b.value)}; }
  friend Lane higher(Lane a, Lane b) { return {std::max(a.value, b.value)}; }
};

using Narrow = Lane<std::uint16_t>;
using Wide = Lane<std::int32_t>;

template <int Bits, class T>
Lane<T> shifted(Lane<T> lane) {
  return lane >> Bits;
}

struct Real {
  float value;

  static Real all(float value) { return {value}; }

  friend Real operator+(Real a, Real b) { return {a.value + b.value}; }
  friend Real operator-(Real a, Real b) { return {a.value - b.value}; }
  friend Real operator*(Real a, Real b) { return {a.value * b.value}; }
  friend Real operator/(Real a, Real b) { return {a.value / b.value}; }
};

inline Real root(Real lane) { return {std::sqrt(lane.value)}; }
inline Wide bits_of(Real lane) { return {std::bit_cast<std::int32_t>(lane.value)}; }
inline Real from_bits(Wide lane) { return {std::bit_cast<float>(lane.value)}; }
inline Wide widened(Narrow lane) { return {lane.value}; }
inline Narrow narrowed(Wide lane) { return Narrow::all(lane.value); }
inline Wide entries(const int* table, Wide index) { return {table[index.value]}; }

// clang-format off
#include "kernels/contract.hpp"
#include "kernels/lanes.hpp"
#include "kernels/operators.hpp"
#include "kernels/resampling.hpp"
#include "kernels/fetching.hpp"
// clang-format on

}  // namespace framelane::kernels
