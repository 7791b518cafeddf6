// The arithmetic of fetches, which read a plane in memory wherever they like.

/// Where packed samples lie in their group's bits. Each has a high byte and the low bits that remain.
struct PackedBits {
  int bits;
  int high_first;
  int high_step;
  int low_first;
  int low_step;

  bool operator==(const PackedBits&) const = default;

  [[nodiscard]] constexpr int low_bits() const { return bits - 8; }
  [[nodiscard]] constexpr int group_pixels() const { return 8 / low_bits(); }
  [[nodiscard]] constexpr int group_bytes() const { return group_pixels() + 1; }

  /// Counted from the row's first bit.
  [[nodiscard]] constexpr int high_at(int x) const { return group_at(x) + high_first + x % group_pixels() * high_step; }
  [[nodiscard]] constexpr int low_at(int x) const { return group_at(x) + low_first + x % group_pixels() * low_step; }

  /// The bits of one group of a row, whose pixels are `pixel(x)`. Those past the row are zero.
  template <class Pixel>
  [[nodiscard]] unsigned long long packed(int group, int width, Pixel pixel) const {
    unsigned long long all = 0;
    for (int i = 0; i < group_pixels(); ++i) {
      const int x = group * group_pixels() + i;
      const unsigned sample = x < width ? pixel(x) : 0;
      const unsigned long long value = sample >> bits == 0 ? sample : (1U << bits) - 1;
      all |= value >> low_bits() << high_at(i) | (value & ((1U << low_bits()) - 1)) << low_at(i);
    }
    return all;
  }

 private:
  [[nodiscard]] constexpr int group_at(int x) const { return x / group_pixels() * group_bytes() * 8; }
};

/// Where one output of a remapping comes from: a cell of 2×2 inputs, and each side's weight in 32nds. What the weights
/// lack of 32 lies outside the plane, and is black.
struct alignas(8) MapEntry {
  static constexpr int weight_bits = 5;

  unsigned short x;
  unsigned short y;
  unsigned char left;
  unsigned char right;
  unsigned char top;
  unsigned char bottom;

  [[nodiscard]] constexpr int blend(int top_left, int top_right, int bottom_left, int bottom_right) const {
    const int sum = top * (left * top_left + right * top_right) + bottom * (left * bottom_left + right * bottom_right);
    return (sum + (1 << (2 * weight_bits - 1))) >> 2 * weight_bits;
  }
};

/// The pixels of one axis from `before` back to `after` ahead, and what their sum is multiplied by.
struct Run {
  static constexpr int scale_bits = 32;

  int before;
  int after;
  unsigned long long scale;

  [[nodiscard]] constexpr unsigned scaled(unsigned sum) const {
    return static_cast<unsigned>((sum * scale + (1ULL << (scale_bits - 1))) >> scale_bits);
  }
};

/// A flood makes every weak pixel strong that has a path of weak ones to a strong one, diagonals included.
constexpr int weak_pixel = 1;
constexpr int strong_pixel = 2;
