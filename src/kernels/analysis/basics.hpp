#pragma once

// The kernels of the steps that measure. Each is one text for both devices: a struct of its arguments, whose `run` does
// one item of the work with a team of threads. On a GPU a team is a block of `warps` warps, and on the CPU one thread.
//
// A Team has:
//   rank, size                      this thread's number, and how many there are
//   each(n, f), each(rows, n, f)    shares out f(i) or f(y, x)
//   sync()                          after which each sees what the others wrote
//   sum(v), most(v), place(n, end)  over the team, all of which must call them. The last numbers things in order
//   pack(picture, x, y, bits)       sets a bit for each pixel of a 32x32 tile that is not zero
//   add, lower, raise, set, clear   atomic among all teams, and return the old value; `observe` reads what they wrote
//   agree(to, byte)                 writes what other teams may be writing there too
//
// Nothing that a kernel delivers depends on the order in which threads or teams run. Floats are rounded at every
// operation, and only integers are summed.

namespace framelane::kernels {

using Byte = unsigned char;
using Long = long long;
using Key = unsigned long long;

template <class Number>
constexpr Number lesser(Number a, Number b) {
  return b < a ? b : a;
}

template <class Number>
constexpr Number greater(Number a, Number b) {
  return a < b ? b : a;
}

template <class Number>
constexpr Number bounded(Number value, Number low, Number high) {
  return lesser(greater(value, low), high);
}

/// Never write it as the greater of a number and its negative: for sm_90, CUDA 13.0 folds that into a maximum of three
/// and loses the sign.
constexpr int absolute(int value) { return value < 0 ? -value : value; }

/// Halves go away from zero.
constexpr int nearest(float value) { return static_cast<int>(value < 0 ? value - 0.5F : value + 0.5F); }

constexpr int steps_to_cover(int length, int step) { return (length + step - 1) / step; }

/// Calls `work(position)` for each bit, from the lowest.
template <class Team, class Work>
void each_bit(Team team, unsigned bits, Work work) {
  for (; bits != 0; bits &= bits - 1) work(team.lowest_bit(bits));
}

struct Bytes {
  Byte* data;
  Long stride;
  int width;
  int height;

  [[nodiscard]] Byte* row(int y) const { return data + y * stride; }
};

struct NothingShared {};

/// The frame's shift, and its turn and zoom about the centre as the matrix [a -b; b a]. It is void without inliers.
struct Similarity {
  double a;
  double b;
  double dx;
  double dy;
  int inliers;
};

struct alignas(64) ListHead {
  int count;
  /// These two are for tracks.
  Long next_id;
  Similarity motion;
};

template <class Item>
struct List {
  ListHead* head;

  [[nodiscard]] Item* items() const { return reinterpret_cast<Item*>(head + 1); }
};

/// Copies a list to where the host will look for it, and what has no room there to `spill`.
struct Deliver {
  static constexpr const char* name = "Deliver";
  static constexpr int warps = 8;
  using Shared = NothingShared;

  const ListHead* list;
  int item_words;
  unsigned* near;
  Long near_words;
  unsigned* spill;

  template <class Team>
  void run(Team team, Shared& /*shared*/, int item, int items) const {
    const auto* from = reinterpret_cast<const unsigned*>(list);
    const Long words = sizeof(ListHead) / 4 + Long{list->count} * item_words;
    const Long begin = words * item / items;
    team.each(static_cast<int>(words * (item + 1) / items - begin), [&](int i) {
      const Long word = begin + i;
      (word < near_words ? near[word] : spill[word - near_words]) = from[word];
    });
  }
};

}  // namespace framelane::kernels
