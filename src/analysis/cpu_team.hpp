#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstring>

#include "kernels/analysis/basics.hpp"

namespace framelane::analysis {

/// One thread as a Team: see kernels/analysis/basics.hpp. Its loops are plain, so that the compiler makes vectors of
/// them.
struct CpuTeam {
  static constexpr int size = 1;
  static constexpr int rank = 0;

  template <class Work>
  static void each(int count, Work work) {
    for (int i = 0; i < count; ++i) work(i);
  }

  template <class Work>
  static void each(int rows, int columns, Work work) {
    for (int y = 0; y < rows; ++y) each(columns, [&](int x) { work(y, x); });
  }

  static void sync() {}
  template <class Number>
  static Number sum(Number value) {
    return value;
  }
  template <class Number>
  static Number most(Number value) {
    return value;
  }
  static int place(int count, int& end) { return (end += count) - count; }

  static void pack(const kernels::Bytes& picture, int left, int top, unsigned* bits) {
    for (int y = 0; y < std::min(32, picture.height - top); ++y) {
      std::array<kernels::Key, 4> eights{};
      if (picture.width - left >= 32) {
        std::memcpy(eights.data(), picture.row(top + y) + left, 32);
      } else {
        std::memcpy(eights.data(), picture.row(top + y) + left, picture.width - left);
      }
      bits[y] = 0;
      for (int i = 0; i < 4; ++i) {
        constexpr kernels::Key low_bits = 0x7f7f7f7f7f7f7f7f;
        const kernels::Key top_bits = (eights[i] | ((eights[i] & low_bits) + low_bits)) & ~low_bits;
        bits[y] |= static_cast<unsigned>(top_bits * 0x0002040810204081 >> 56) << 8 * i;  // Brings them together.
      }
    }
  }

  template <class Number>
  static Number add(Number* to, Number value) {
    return std::atomic_ref(*to).fetch_add(value, std::memory_order_relaxed);
  }
  template <class Number>
  static Number lower(Number* to, Number value) {
    return replace_if(to, value, [&](Number old) { return value < old; });
  }
  template <class Number>
  static Number raise(Number* to, Number value) {
    return replace_if(to, value, [&](Number old) { return value > old; });
  }
  template <class Bits>
  static Bits set(Bits* in, Bits bits) {
    return std::atomic_ref(*in).fetch_or(bits, std::memory_order_relaxed);
  }
  template <class Bits>
  static Bits clear(Bits* in, Bits bits) {
    return std::atomic_ref(*in).fetch_and(~bits, std::memory_order_relaxed);
  }
  template <class Number>
  static Number observe(Number* value) {
    return std::atomic_ref(*value).load(std::memory_order_relaxed);
  }
  static void agree(kernels::Byte* to, kernels::Byte value) {
    std::atomic_ref(*to).store(value, std::memory_order_relaxed);
  }

  static int lowest_bit(unsigned bits) { return std::countr_zero(bits); }
  static int highest_bit(unsigned bits) { return 31 - std::countl_zero(bits); }
  static float root(float value) { return std::sqrt(value); }
  static unsigned bits_of(float value) { return std::bit_cast<unsigned>(value); }
  static float float_of(unsigned bits) { return std::bit_cast<float>(bits); }

 private:
  template <class Number, class Test>
  static Number replace_if(Number* to, Number value, Test test) {
    Number old = observe(to);
    while (test(old) && !std::atomic_ref(*to).compare_exchange_weak(old, value, std::memory_order_relaxed)) continue;
    return old;
  }
};

}  // namespace framelane::analysis
