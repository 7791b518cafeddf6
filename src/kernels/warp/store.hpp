// From registers into memory.

/// The channels' samples in the order that memory holds them.
template <class First, class... Rest>
auto interleaved(const First& first, const Rest&... rest) {
  constexpr int channels = 1 + sizeof...(Rest);
  constexpr int count = First::count * channels * First::sample_bytes / 2;
  const First rows[] = {first, rest...};
  const auto sample = [&](int i) { return rows[i % channels][i / channels].bits; };
  // The low half is 16 bits of the thread's first N pixels, and the high half the same bits of its last N.
  const auto unit = [&](int i) {
    return First::sample_bytes == 2 ? sample(i) : sample(2 * i) + sample(2 * i + 1) * 256;
  };
  Words<count> words;
#pragma unroll
  for (int i = 0; i < count; ++i) {
    words[i] = halves(unit(2 * i % count), 2 * i / count, unit((2 * i + 1) % count), (2 * i + 1) / count);
  }
  return words;
}

/// For words that are one vector, in rows that are aligned for it and that end with a thread's last pixel or have
/// padding up to it.
template <int PixelBytes, int Count>
void store(const Destination& to, const Place& place, int dy, const Words<Count>& words) {
  if (place.owns_columns() && place.owns_row(dy)) {
    *reinterpret_cast<Words<Count>*>(to.first_row + ((place.y + dy) * to.stride + place.x * PixelBytes)) = words;
  }
}

/// The warp copies the vectors that hold `size` bytes from shared memory.
template <int MostWords, class Vector>
void copy_vectors(const Word* staged, Byte* to, int size) {
  constexpr int vector_bytes = sizeof(Vector);
#pragma unroll
  for (int round = 0; round * warp_size * vector_bytes < 4 * MostWords; ++round) {
    const int i = round * warp_size + lane();
    if (i * vector_bytes < size) reinterpret_cast<Vector*>(to)[i] = reinterpret_cast<const Vector*>(staged)[i];
  }
}

/// The warp copies `size` bytes from shared memory, as whole words but for up to three at each end.
template <int MostWords>
void copy_bytes(const Word* staged, Byte* to, int size) {
  const int head = min(static_cast<int>(-reinterpret_cast<unsigned long long>(to) & 3), size);
  const int words = (size - head) >> 2;
#pragma unroll
  for (int round = 0; round * warp_size < MostWords; ++round) {
    const int i = round * warp_size + lane();
    if (i < words) reinterpret_cast<Word*>(to + head)[i] = __funnelshift_r(staged[i], staged[i + 1], head * 8);
  }
  const int odd_byte = lane() < head ? lane() : lane() + 4 * words;
  if (odd_byte < size) to[odd_byte] = reinterpret_cast<const Byte*>(staged)[odd_byte];
}

/// For all else. The words pass through shared memory, so that each instruction of the warp writes one unbroken run:
/// memory takes partly written sectors a third more slowly. Rows start and end at multiples of VectorBytes.
template <int PixelBytes, int VectorBytes, int Count>
void store_staged(const Destination& to, const Place& place, int dy, const Words<Count>& words, Word* staging) {
  if (!place.owns_row(dy)) return;
  constexpr int pixels = 4 * Count / PixelBytes;
  constexpr int turns = 4 * Count <= most_staged_bytes ? 1 : 4 * Count <= 2 * most_staged_bytes ? 2 : 4;
  constexpr int lanes = warp_size / turns;
  Byte* const row = to.first_row + (place.y + dy) * to.stride;
#pragma unroll
  for (int turn = 0; turn < turns; ++turn) {
    if (lane() / lanes == turn) reinterpret_cast<Words<Count>*>(staging)[lane() % lanes] = words;
    __syncwarp();
    const int first = place.x + (turn * lanes - lane()) * pixels;
    const int left = max(first, place.owned_left);
    const int right = min(first + lanes * pixels, place.owned_right);
    const Word* const from = staging + (left - first) * PixelBytes / 4;
    const int size = max(right - left, 0) * PixelBytes;
    if constexpr (VectorBytes >= 4) {
      copy_vectors<lanes * Count, Words<VectorBytes / 4>>(from, row + left * PixelBytes, size);
    } else {
      copy_bytes<lanes * Count>(from, row + left * PixelBytes, size);
    }
    __syncwarp();
  }
}
