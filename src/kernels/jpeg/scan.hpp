// Joins the restart intervals, which blocks of threads make in any order, into one run of bytes.

struct Share {
  int before;
  int total;
};

/// The sum of the earlier threads' values and of all. The whole block calls it, with new `totals` each time.
inline Share share_of_block(int value, int* totals) {
  int through = value;
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const int earlier = __shfl_up_sync(whole_warp, through, distance);
    if (lane() >= distance) through += earlier;
  }
  if (lane() == warp_size - 1) totals[threadIdx.y] = through;
  __syncthreads();
  Share share{through - value, 0};
#pragma unroll
  for (Word warp = 0; warp < jpeg_warps; ++warp) {
    if (warp < threadIdx.y) share.before += totals[warp];
    share.total += totals[warp];
  }
  return share;
}

/// A block waits only for earlier intervals. Those are handed out as blocks start, so they are running already,
/// however few blocks the GPU holds at once and whatever else it runs.
inline int take_interval(const JpegLedger& ledger) {
  return static_cast<int>(atomicInc(ledger.counters, gridDim.x - 1));
}

inline void enter_size(const JpegLedger& ledger, int interval, Word size) {
  atomicAdd(ledger.sizes + interval, size);
  atomicAdd(ledger.groups + interval / intervals_in_a_group, 1ULL << 32 | size);
}

/// This thread's part of the bytes before an interval.
inline unsigned long long await_earlier_sizes(const JpegLedger& ledger, int interval) {
  const int group = interval / intervals_in_a_group;
  const int in_group = interval % intervals_in_a_group;
  unsigned long long sum = 0;
#pragma unroll 1
  for (int i = thread_in_block(); i < in_group + group; i += jpeg_threads) {
    unsigned long long entry = 0;
    if (i < in_group) {
      const volatile Word& size = ledger.sizes[interval - 1 - i];
      while (entry == 0) entry = size;
    } else {
      const volatile unsigned long long& sizes = ledger.groups[i - in_group];
      while (entry >> 32 != intervals_in_a_group) entry = sizes;
    }
    sum += static_cast<Word>(entry);
  }
  return sum;
}

/// Whether every other block has called it already, and so is done with the ledger.
inline bool is_last_to_finish(const JpegLedger& ledger) {
  __threadfence();
  return atomicInc(ledger.counters + 1, gridDim.x - 1) == gridDim.x - 1;
}

inline void clear(const JpegLedger& ledger) {
#pragma unroll 1
  for (Word i = thread_in_block(); i < gridDim.x; i += jpeg_threads) {
    ledger.sizes[i] = 0;
    if (i % intervals_in_a_group == 0) ledger.groups[i / intervals_in_a_group] = 0;
  }
}

/// The block copies bytes `from` to `to` of shared memory. Writes that cross PCIe must be wide to be quick.
inline void copy_run(const Word* staged, int from, int to, Byte* out) {
  const int head = min(static_cast<int>(-reinterpret_cast<unsigned long long>(out) & 15), to - from);
  const int vectors = (to - from - head) / 16;
#pragma unroll 1
  for (int i = thread_in_block(); i < vectors; i += jpeg_threads) {
    const Word* words = staged + (from + head) / 4 + 4 * i;
    Words<4> vector;
#pragma unroll
    for (int j = 0; j < 4; ++j) vector[j] = __funnelshift_r(words[j], words[j + 1], 8 * (from + head));
    reinterpret_cast<Words<4>*>(out + head)[i] = vector;
  }
  const int odd_byte = thread_in_block() < head ? thread_in_block() : thread_in_block() + 16 * vectors;
  if (odd_byte < to - from) out[odd_byte] = reinterpret_cast<const Byte*>(staged)[from + odd_byte];
}

inline void append(const JpegFile& file, unsigned long long offset, const Word* staged, int size) {
  const int fitting = offset + size <= file.capacity ? size : offset < file.capacity ? file.capacity - offset : 0;
  if (fitting > 0) copy_run(staged, 0, fitting, file.host + offset);
  if (fitting < size) copy_run(staged, fitting, size, file.spill + (offset + fitting - file.capacity));
}
