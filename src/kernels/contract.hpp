// What an operator declares, and what the executors hand to it.
//
// The headers in this folder include nothing and open no namespace: each is compiled once for every Highway target,
// once for its declarations, and as text by NVRTC.

/// What lies past a plane's edge. A mirror does not repeat the edge pixel.
enum class Border : unsigned char { none, mirror, repeat };

/// An output's size against its input's, along one axis. Halves round up.
enum class Rate : signed char { half = -1, same = 0, twice = 1 };

/// The depths that an operator reads and writes. A plane holds bytes or 16-bit words.
enum class Depths : unsigned char { bytes, kept, to_bytes, any };

struct Footprint {
  int inputs = 1;
  int outputs = 1;
  int radius_x = 0;
  int radius_y = 0;
  Border border = Border::none;
  /// 2 if the arithmetic depends on the parity of the pixel's position.
  int period = 1;
  /// At `twice`, tap (0, 0) of output x is input x / 2. At `half` it is input 2x, and tap 1 may be read too.
  Rate across = Rate::same;
  Rate down = Rate::same;
  Depths depths = Depths::kept;
  /// Whether every result is 0 or 255, so that an executor may keep it as one bit.
  bool makes_mask = false;

  /// Whether a Site tells even output columns from odd ones.
  [[nodiscard]] constexpr bool sees_column_parity() const {
    return period == 2 || across != Rate::same || down == Rate::half;
  }
};

/// A pixel's parities, and the largest value that the output plane can hold.
template <int X, int Y, int Top>
struct SiteOf {
  static constexpr int x = X;
  static constexpr int y = Y;
  static constexpr int top = Top;
};

/// The results of an operator with several outputs.
template <class Value, int Count>
struct Planes {
  Value plane[Count];
};

template <int Index, class Value, int Count>
Value output(const Planes<Value, Count>& result) {
  return result.plane[Index];
}

template <int Index, class Value>
Value output(const Value& result) {
  return result;
}

/// The coordinate inside `[0, size)` that stands for `at`. A mirror turns twice at most, which is right for every
/// size up to two pixels past the edge, and for every size but 2 at three.
constexpr int inside(Border border, int at, int size) {
  if (border == Border::mirror) {
    const int turned = at < 0 ? -at : at;
    const int back = 2 * size - 2 - turned;
    const int again = back < 0 ? -back : back;
    at = turned < again ? turned : again;
  }
  at = at < size - 1 ? at : size - 1;
  return border == Border::mirror || at > 0 ? at : 0;
}
