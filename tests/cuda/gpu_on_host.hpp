#pragma once

// Just enough of a GPU to compile and run a generated kernel on the host. Each thread is a fibre that runs until it
// has to meet others. This header goes in front of the kernel's source, so it uses CUDA's names.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)

#include <ucontext.h>

#include <bit>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#define __global__
#define __shared__
#define __launch_bounds__(threads, blocks)

struct alignas(8) uint2 {
  unsigned x, y;
};

struct alignas(16) uint4 {
  unsigned x, y, z, w;
};

struct Dim {
  unsigned x, y;
};

inline Dim threadIdx, blockIdx, blockDim, gridDim;
inline uint4 shared_memory[4096];

namespace fibres {

enum class State : unsigned char { meeting_warp, meeting_block, done };

struct Fibre {
  ucontext_t context;
  State state;
  unsigned shuffles;
  unsigned long long offered[2];
  char stack[256 * 1024];
};

inline Fibre all[16][32];
inline ucontext_t scheduler;
inline void (*kernel)();

inline Fibre& current() { return all[threadIdx.y][threadIdx.x]; }

inline void pause(State state) {
  current().state = state;
  swapcontext(&current().context, &scheduler);
}

inline void require(bool condition, const char* fault) {
  if (condition) return;
  std::fputs(fault, stderr);
  std::abort();
}

/// Runs a warp up to the block's next barrier, or to its end.
inline State run_warp(unsigned warp) {
  do {
    for (unsigned lane = 0; lane < 32; ++lane) {
      threadIdx = {lane, warp};
      swapcontext(&scheduler, &current().context);
      require(current().state == all[warp][0].state, "a warp's lanes did not all reach one barrier or shuffle\n");
    }
  } while (all[warp][0].state == State::meeting_warp);
  return all[warp][0].state;
}

inline void run_block(unsigned shared_bytes) {
  constexpr unsigned char poison = 0xa5;
  std::memset(shared_memory, poison, sizeof shared_memory);
  for (unsigned thread = 0; thread < 32 * blockDim.y; ++thread) {
    Fibre& fibre = all[thread / 32][thread % 32];
    fibre.shuffles = 0;
    getcontext(&fibre.context);
    fibre.context.uc_stack = {fibre.stack, 0, sizeof fibre.stack};
    makecontext(
        &fibre.context, [] { kernel(), pause(State::done); }, 0);
  }
  // Warps take turns from both ends, so that a missing barrier shows whichever way the data flows.
  const unsigned first = (blockIdx.x + blockIdx.y) % 2 == 0 ? 0 : blockDim.y - 1;
  for (State state = State::meeting_block; state != State::done;) {
    state = run_warp(first);
    for (unsigned i = 1; i < blockDim.y; ++i) {
      require(run_warp(first == 0 ? i : first - i) == state, "a block's warps did not all reach one barrier\n");
    }
  }
  for (unsigned i = shared_bytes; i < sizeof shared_memory; ++i) {
    require(reinterpret_cast<unsigned char*>(shared_memory)[i] == poison, "a block wrote past its shared memory\n");
  }
}

inline void launch(void (*function)(), Dim blocks, Dim threads, unsigned shared_bytes) {
  kernel = function;
  gridDim = blocks;
  blockDim = threads;
  for (blockIdx.y = 0; blockIdx.y < blocks.y; ++blockIdx.y) {
    for (blockIdx.x = 0; blockIdx.x < blocks.x; ++blockIdx.x) run_block(shared_bytes);
  }
}

}  // namespace fibres

inline void __syncthreads() { fibres::pause(fibres::State::meeting_block); }
inline void __syncwarp() { fibres::pause(fibres::State::meeting_warp); }
inline void __threadfence() {}

template <class Value>
Value __shfl_sync(unsigned /*mask*/, Value value, unsigned from) {
  // Two slots, because a lane makes its next offer before later lanes have read this one.
  const unsigned slot = fibres::current().shuffles++ % 2;
  std::memcpy(&fibres::current().offered[slot], &value, sizeof value);
  __syncwarp();
  if (from < 32) std::memcpy(&value, &fibres::all[threadIdx.y][from].offered[slot], sizeof value);
  return value;
}

template <class Value>
Value __shfl_up_sync(unsigned mask, Value value, unsigned by) {
  return __shfl_sync(mask, value, threadIdx.x - by);
}

template <class Value>
Value __shfl_down_sync(unsigned mask, Value value, unsigned by) {
  return __shfl_sync(mask, value, threadIdx.x + by);
}

template <class Value>
Value __ldg(const Value* address) {
  return *address;
}

template <class Value>
Value __ldcg(const Value* address) {
  return *address;
}

inline void atomicAdd(unsigned* address, unsigned value) { *address += value; }
inline void atomicAdd(unsigned long long* address, unsigned long long value) { *address += value; }
inline void atomicOr(unsigned* address, unsigned bits) { *address |= bits; }
inline int __clz(unsigned bits) { return std::countl_zero(bits); }
inline unsigned __float_as_uint(float value) { return std::bit_cast<unsigned>(value); }
inline float __uint_as_float(unsigned bits) { return std::bit_cast<float>(bits); }
inline float sqrtf(float value) { return __builtin_sqrtf(value); }
inline float fmaf(float a, float b, float c) { return __builtin_fmaf(a, b, c); }

inline unsigned atomicInc(unsigned* address, unsigned last) {
  const unsigned old = *address;
  *address = old >= last ? 0 : old + 1;
  return old;
}

inline unsigned atomicCAS(unsigned* address, unsigned expected, unsigned value) {
  const unsigned old = *address;
  if (old == expected) *address = value;
  return old;
}

inline int min(int a, int b) { return a < b ? a : b; }
inline int max(int a, int b) { return a < b ? b : a; }

inline unsigned __vminu2(unsigned a, unsigned b) {
  const unsigned low = (a & 0xffff) < (b & 0xffff) ? a : b;
  return (low & 0xffff) | ((a < b ? a : b) & 0xffff0000);
}

inline unsigned __vmaxu2(unsigned a, unsigned b) { return ~__vminu2(~a, ~b); }

inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned bits) {
  return static_cast<unsigned>((static_cast<unsigned long long>(high) << 32 | low) >> (bits < 32 ? bits : 32));
}

inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned bits) {
  return __funnelshift_rc(low, high, bits % 32);
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  unsigned result = 0;
  for (unsigned i = 0; i < 4; ++i) {
    const unsigned byte = selector >> 4 * i & 7;
    result |= ((byte < 4 ? low : high) >> 8 * (byte % 4) & 0xff) << 8 * i;
  }
  return result;
}

// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
