/// Counts a plane's levels, and has the last block to finish choose one. Bytes are counted in shared memory first.
template <class Op, int Top>
class Reduction {
 public:
  /// The whole block makes it. `shared` has room for 256 words.
  Reduction(const Histogram& histogram, Word* shared)
      : histogram_(histogram), counts_(local ? shared : histogram.counts) {
    if constexpr (local) {
      for (int i = thread_in_block(); i < levels; i += threads_in_block()) counts_[i] = 0;
      __syncthreads();
    }
  }

  template <int N>
  void count(const Place& place, int dy, const Row<Top, N>& row) const {
    if (!place.owns_columns() || !place.owns_row(dy)) return;
#pragma unroll
    for (int i = 0; i < N; ++i) {
      const Wide values = widened(row[i]);
      if (place.x + i < place.width) atomicAdd(counts_ + values.first, 1U);
      if (place.x + i + N < place.width) atomicAdd(counts_ + values.second, 1U);
    }
  }

  /// The whole block calls it.
  void finish() const {
    if constexpr (local) {
      __syncthreads();
      for (int i = thread_in_block(); i < levels; i += threads_in_block()) {
        if (counts_[i] != 0) atomicAdd(histogram_.counts + i, counts_[i]);
      }
    }
    __threadfence();
    __syncthreads();
    if (threadIdx.y != 0) return;
    const Word last = gridDim.x * gridDim.y - 1;
    const Word finished = lane() == 0 ? atomicInc(histogram_.counts + levels, last) : 0;
    if (__shfl_sync(whole_warp, finished, 0) != last) return;
    __threadfence();
    choose_level();
  }

 private:
  static constexpr int levels = Top + 1;
  static constexpr bool local = Top == 255;

  /// Each lane scores one run of levels, and leaves its counts at zero for the next frame.
  void choose_level() const {
    constexpr int run = levels / warp_size;
    const int first = lane() * run;
    Word* const counts = histogram_.counts;
    const auto add = [&](Tally tally, int level) {
      const long long count = __ldcg(counts + level);
      return Tally{tally.count + count, tally.sum + count * level};
    };
    Tally own{};
#pragma unroll 8
    for (int i = 0; i < run; ++i) own = add(own, first + i);

    Tally through = own;
    for (int distance = 1; distance < warp_size; distance *= 2) {
      const Tally earlier{__shfl_up_sync(whole_warp, through.count, distance),
                          __shfl_up_sync(whole_warp, through.sum, distance)};
      if (lane() >= distance) through = {through.count + earlier.count, through.sum + earlier.sum};
    }
    const Tally all{__shfl_sync(whole_warp, through.count, warp_size - 1),
                    __shfl_sync(whole_warp, through.sum, warp_size - 1)};

    Tally low{through.count - own.count, through.sum - own.sum};
    double best_score = -1;
    int best = 0;
#pragma unroll 8
    for (int i = 0; i < run; ++i) {
      low = add(low, first + i);
      const double score = Op::score(low, all);
      best = score > best_score ? first + i : best;
      best_score = score > best_score ? score : best_score;
    }
    for (int i = 0; i < run; ++i) counts[first + i] = 0;
    for (int distance = 1; distance < warp_size; distance *= 2) {
      const double later_score = __shfl_down_sync(whole_warp, best_score, distance);
      const int later = __shfl_down_sync(whole_warp, best, distance);
      best = later_score > best_score ? later : best;
      best_score = later_score > best_score ? later_score : best_score;
    }
    if (lane() == 0) *histogram_.level = best;
  }

  Histogram histogram_;
  Word* counts_;
};
