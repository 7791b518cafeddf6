#pragma once

// A block of a GPU as a Team: see basics.hpp.

#include "kernels/analysis/basics.hpp"

// Lets a kernel index an array among its arguments without copying them all.
#if __CUDA_ARCH__ >= 700
#define CONSTANT_ARGUMENT const __grid_constant__
#else
#define CONSTANT_ARGUMENT const
#endif

namespace framelane::kernels {

template <int Warps>
struct GpuTeam {
  static constexpr int size = 32 * Warps;
  int lane = threadIdx.x;
  int warp = Warps > 1 ? threadIdx.y : 0;
  int rank = 32 * warp + lane;

  template <class Work>
  void each(int count, Work work) const {
    for (int i = rank; i < count; i += size) work(i);
  }

  template <class Work>
  void each(int rows, int columns, Work work) const {
    each(rows * columns, [&](int i) { work(i / columns, i % columns); });
  }

  static void sync() { Warps > 1 ? __syncthreads() : __syncwarp(); }

  template <class Number>
  Number sum(Number value) const {
#if __CUDA_ARCH__ >= 800
    if constexpr (Warps == 1 && sizeof value == 4) return __reduce_add_sync(~0U, value);
#endif
    return combine(value, [](Number a, Number b) { return a + b; });
  }

  template <class Number>
  Number most(Number value) const {
    return combine(value, [](Number a, Number b) { return greater(a, b); });
  }

  /// The first number of this thread's `count` things. `end` is one past the last number so far.
  int place(int count, int& end) const {
    int within = running_sum(count);
    int total = __shfl_sync(~0U, within, 31);
    if constexpr (Warps > 1) {
      const int of_warps = running_sum(of_each_warp(total));
      within += __shfl_sync(~0U, of_warps, warp) - total;
      total = __shfl_sync(~0U, of_warps, 31);
    }
    end += total;
    return end - total + within - count;
  }

  void pack(const Bytes& picture, int left, int top, unsigned* bits) const {
    static_assert(Warps == 1);
    Byte column[32];
#pragma unroll
    for (int y = 0; y < 32; ++y) {
      column[y] = left + lane < picture.width && top + y < picture.height ? picture.row(top + y)[left + lane] : 0;
    }
#pragma unroll
    for (int y = 0; y < 32; ++y) bits[y] = __ballot_sync(~0U, column[y] != 0);
  }

  template <class Number>
  static Number add(Number* to, Number value) {
    return atomicAdd(to, value);
  }
  template <class Number>
  static Number lower(Number* to, Number value) {
    return atomicMin(to, value);
  }
  template <class Number>
  static Number raise(Number* to, Number value) {
    return atomicMax(to, value);
  }
  template <class Bits>
  static Bits set(Bits* in, Bits bits) {
    return atomicOr(in, bits);
  }
  template <class Bits>
  static Bits clear(Bits* in, Bits bits) {
    return atomicAnd(in, ~bits);
  }
  template <class Number>
  static Number observe(const Number* value) {
    return *static_cast<const volatile Number*>(value);
  }
  static void agree(Byte* to, Byte value) { *to = value; }

  static int lowest_bit(unsigned bits) { return __ffs(bits) - 1; }
  static int highest_bit(unsigned bits) { return 31 - __clz(bits); }
  static float root(float value) { return sqrtf(value); }
  static unsigned bits_of(float value) { return __float_as_uint(value); }
  static float float_of(unsigned bits) { return __uint_as_float(bits); }

 private:
  int running_sum(int value) const {
    for (int step = 1; step < 32; step *= 2) {
      const int before = __shfl_up_sync(~0U, value, step);
      if (lane >= step) value += before;
    }
    return value;
  }

  /// Lane i gets the value of warp i, or zero.
  template <class Number>
  Number of_each_warp(Number value) const {
    __shared__ Number values[Warps];
    sync();
    values[warp] = value;
    sync();
    return lane < Warps ? values[lane] : Number{};
  }

  /// Zero must change nothing.
  template <class Number, class Join>
  Number combine(Number value, Join join) const {
    const auto over_warp = [&](Number own) {
      for (int step = 16; step > 0; step /= 2) own = join(own, __shfl_xor_sync(~0U, own, step));
      return own;
    };
    if constexpr (Warps == 1) {
      return over_warp(value);
    } else {
      return over_warp(of_each_warp(over_warp(value)));
    }
  }
};

template <class Kernel>
void run_on_block(const Kernel& kernel) {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
  __shared__ typename Kernel::Shared shared;
  kernel.run(GpuTeam<Kernel::warps>{}, shared, blockIdx.x, gridDim.x);
}

}  // namespace framelane::kernels
