// What an operator declares, and what the executors hand to it.
//
// The headers in this folder include nothing and open no namespace: each is compiled once for every Highway target,
// once for its declarations, and as text by NVRTC.

/// What lies past a plane's edge. A mirror does not repeat the edge pixel.
enum class Border : unsigned char { none, mirror, repeat, zero };

/// An output's size against its input's, along one axis. Halves round up.
enum class Rate : signed char { half = -1, same = 0, twice = 1 };

/// The depths that an operator reads and writes. A plane holds bytes or 16-bit words.
enum class Depths : unsigned char { bytes, words, kept, to_bytes, to_words, from_words, any };

constexpr bool allows(Depths depths, bool from_words, bool to_words) {
  switch (depths) {
    case Depths::bytes:
      return !from_words && !to_words;
    case Depths::words:
      return from_words && to_words;
    case Depths::kept:
      return from_words == to_words;
    case Depths::to_bytes:
      return !to_words;
    case Depths::to_words:
      return to_words;
    case Depths::from_words:
      return from_words;
    default:
      return true;
  }
}

struct Footprint {
  int inputs = 1;
  int outputs = 1;
  /// Up to 7. Past 4, a mirrored plane must be larger than the radius.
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

/// An operator's name is that of its type. This makes it for a template of one digit, such as `Slope<3>`.
template <int Size>
struct NumberedName {
  char text[Size + 3];

  constexpr operator const char*() const { return text; }  // NOLINT(google-explicit-constructor)
};

template <int Size>
constexpr NumberedName<Size> numbered(const char (&name)[Size], int digit) {
  NumberedName<Size> result{};
  for (int i = 0; i < Size; ++i) result.text[i] = name[i];
  result.text[Size - 1] = '<';
  result.text[Size] = static_cast<char>('0' + digit);
  result.text[Size + 1] = '>';
  return result;
}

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
/// size up to four pixels past the edge, and further if the size is more than the distance.
constexpr int inside(Border border, int at, int size) {
  if (border == Border::mirror) {
    const int turned = at < 0 ? -at : at;
    const int back = 2 * size - 2 - turned;
    const int again = back < 0 ? -back : back;
    at = size == 2 ? at & 1 : turned < again ? turned : again;
  }
  at = at < size - 1 ? at : size - 1;
  return border == Border::mirror || at > 0 ? at : 0;
}
