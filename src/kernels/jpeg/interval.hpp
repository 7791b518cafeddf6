/// Stands in for `Block` in a kernel that ends in JPEG. Its warps compute the samples of one restart interval, and
/// then it encodes them. The parameters are those of `JpegShape`.
template <int Across, int Down, int Components, int Halo>
class JpegInterval {
 public:
  JpegInterval(Extent size, const JpegTables* tables, const JpegLedger& ledger, const JpegFile& file)
      : size_(size), ledger_(ledger), file_(file), shared_(*reinterpret_cast<Shared*>(shared_words(0))) {
    if (thread_in_block() == 0) {
      shared_.interval = take_interval(ledger);
      shared_.offset = file.header_bytes;
    }
    constexpr int vectors = sizeof(JpegTables) / sizeof(uint4);
    for (int i = thread_in_block(); i < vectors; i += jpeg_threads) {
      reinterpret_cast<uint4*>(&shared_.tables)[i] = __ldg(reinterpret_cast<const uint4*>(tables) + i);
    }
    __syncthreads();
    interval_ = shared_.interval;
    if (interval_ == 0) append(file, 0, file.header, file.header_bytes);
  }

  [[nodiscard]] static bool works(int /*halo*/) { return true; }

  [[nodiscard]] Strip strip(int /*rows_above*/) const {
    const int lanes_across = shape().mcus_across(size_.width) * Across;
    const int in_frame = max(interval_ * shape().mcus() * Across + lane_in_interval(), 0);
    return {in_frame % lanes_across * thread_columns, in_frame / lanes_across * 8 * Down + first_row(), 0, 0, 0, 0};
  }

  /// Takes row y of the strip, counted in the component's own rows.
  template <int Component, int N>
  void put(int y, const Row<255, N>& row) const {
    if (lane() < Halo || lane() >= warp_size - Halo) return;
    const int column = lane_in_interval() % Across;
    const int line = (Component == 0 ? first_row() : first_row() / Down) + y;
    const int part = Component == 0 ? line / 8 * Across + column : Across * Down + Component - 1;
    Words<2>* const to = samples(lane_in_interval() / Across * shape().mcu_blocks() + part) + line % 8;
    reinterpret_cast<Words<N / 2>*>(to)[N == 2 ? column : 0] = interleaved(row);
  }

  /// The whole block calls it, once every row has been put.
  void encode() const {
    __syncthreads();
    const int bytes = write_bits();
    __syncthreads();
    write_bytes(bytes);
  }

 private:
  static constexpr JpegShape shape() { return {Across, Down, Components, Halo}; }
  using Shared = JpegShared<JpegShape{Across, Down, Components, Halo}.most_blocks()>;

  static constexpr int dummy_flag = 64;

  static int lane_in_interval() {
    return static_cast<int>(threadIdx.y) / (jpeg_warps / shape().spans()) * shape().span_lanes() + lane() - Halo;
  }

  static int first_row() {
    return static_cast<int>(threadIdx.y % (jpeg_warps / shape().spans())) * shape().strip_rows();
  }

  /// The ninth row keeps neighbouring blocks in different banks.
  [[nodiscard]] Words<2>* samples(int block) const { return reinterpret_cast<Words<2>*>(shared_.words) + 9 * block; }

  /// A luma block that lies wholly outside the picture repeats the DC before it and has no AC, as in libjpeg.
  [[nodiscard]] bool is_dummy(int mcu, int part) const {
    const int across = shape().mcus_across(size_.width);
    return part < Across * Down && ((mcu % across * Across + part % Across) * 8 >= size_.width ||
                                    (mcu / across * Down + part / Across) * 8 >= size_.height);
  }

  /// The DC level of the component's last block before this one, which is zero at the start of an interval.
  [[nodiscard]] int dc_before(int block, int part) const {
    int before = block - (part >= Across * Down ? shape().mcu_blocks() : part > 0 ? 1 : Components);
    if (before < 0) return 0;
    while (shared_.levels[before][dummy_flag] != 0) --before;
    return shared_.levels[before][0];
  }

  /// Leaves the interval's codes in `words`, padded with ones to the number of bytes that it returns.
  [[nodiscard]] int write_bits() const {
    const int block = thread_in_block();
    const int part = block % shape().mcu_blocks();
    const ComponentTables& tables = shared_.tables.luma_and_chroma[part < Across * Down ? 0 : 1];
    const int first_mcu = interval_ * shape().mcus();
    const int blocks = min(shape().mcus(), shape().all_mcus(size_) - first_mcu) * shape().mcu_blocks();
    const bool live = block < blocks;
    const bool dummy = is_dummy(first_mcu + block / shape().mcu_blocks(), part);
    short* const levels = shared_.levels[live ? block : 0];

    Levels found{.nonzero = {}, .bits = 0, .zeros_at_end = 63};
    if (live) levels[dummy_flag] = dummy;
    if (live && !dummy) found = transform(samples(block), tables, levels);
    __syncthreads();

    const Code dc = Code::of(tables, first_dc_symbol, live && !dummy ? levels[0] - dc_before(block, part) : 0);
    const Code end = found.zeros_at_end > 0 ? Code::of(tables, end_of_block) : Code{};
    const Share bits = share_of_block(live ? dc.length + found.bits + end.length : 0, shared_.warp_totals[0]);
#pragma unroll 1
    for (int i = thread_in_block(); i <= bits.total / 32; i += jpeg_threads) shared_.words[i] = 0;
    __syncthreads();

    if (live) {
      BitWriter writer(shared_.words, bits.before);
      writer.put(dc);
      put_ac_levels(writer, tables, levels, found);
      writer.put(end);
      const int padding = block == blocks - 1 ? -bits.total & 7 : 0;
      writer.put({(1U << padding) - 1, padding});
      writer.flush();
    }
    return (bits.total + 7) / 8;
  }

  /// Follows each 0xff with a zero, adds the marker, and appends all that to the file.
  void write_bytes(int bytes) const {
    const int each = (bytes + jpeg_threads - 1) / jpeg_threads;
    const int from = min(thread_in_block() * each, bytes);
    const int to = min(from + each, bytes);
    const auto byte = [&](int i) { return reinterpret_cast<const Byte*>(shared_.words)[i ^ 3]; };
    int count = to - from;
#pragma unroll 1
    for (int i = from; i < to; ++i) count += byte(i) == 0xff ? 1 : 0;
    const Share stuffed = share_of_block(count, shared_.warp_totals[1]);
    const int size = stuffed.total + 2;
    const bool ends_scan = interval_ == static_cast<int>(gridDim.x) - 1;
    if (thread_in_block() == 0) enter_size(ledger_, interval_, size);

    // Only noise at the highest qualities needs a second round.
    constexpr int room = sizeof shared_.levels - sizeof(Word);
    for (int start = 0; start < size; start += room) {
      const auto stage = [&](int at, int value) {
        if (at >= start && at < start + room) reinterpret_cast<Byte*>(shared_.levels)[at - start] = value;
      };
#pragma unroll 1
      for (int i = from, at = stuffed.before; i < to; ++i) {
        stage(at++, byte(i));
        if (byte(i) == 0xff) stage(at++, 0);
      }
      if (thread_in_block() == 0) {
        constexpr int first_restart = 0xd0;
        constexpr int end_of_image = 0xd9;
        stage(size - 2, 0xff);
        stage(size - 1, ends_scan ? end_of_image : first_restart + interval_ % 8);
      }
      if (start == 0) add_up_offset();
      __syncthreads();
      // Before the writes to the host, which its fence would otherwise wait for.
      if (start == 0 && thread_in_block() == 0) shared_.last_to_finish = is_last_to_finish(ledger_);
      append(file_, shared_.offset + start, reinterpret_cast<const Word*>(shared_.levels), min(size - start, room));
      __syncthreads();
    }
    if (ends_scan && thread_in_block() == 0) *file_.size = shared_.offset + size;
    if (shared_.last_to_finish != 0) clear(ledger_);
  }

  void add_up_offset() const {
    unsigned long long sum = await_earlier_sizes(ledger_, interval_);
#pragma unroll
    for (int distance = warp_size / 2; distance > 0; distance /= 2) sum += __shfl_down_sync(whole_warp, sum, distance);
    if (lane() == 0) atomicAdd(&shared_.offset, sum);
  }

  Extent size_;
  JpegLedger ledger_;
  JpegFile file_;
  Shared& shared_;
  int interval_;
};

/// The halo of a row in a JPEG kernel, where the next lane may be at the other side of the picture.
template <int Top, int N>
Row<Top, N, 1, 1> with_repeated_halo(const Row<Top, N>& row, const Place& place) {
  Row<Top, N, 1, 1> wide = with_halo<1, 1>(row);
  if (place.x == 0) wide[-1] = {halves(row[0].bits, 0, row[N - 1].bits, 0)};
  if (place.x + 2 * N >= place.width) wide[N] = {halves(row[0].bits, 1, row[N - 1].bits, 1)};
  return wide;
}
