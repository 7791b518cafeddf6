/// How many pixels there are, and the sum of their values.
struct Tally {
  long long count;
  long long sum;
};

/// A split divides a histogram at the level with the highest score, the lowest such level on a tie. That level
/// becomes the one parameter of a later stage.
struct Otsu {
  static constexpr const char* name = "Otsu";

  /// The variance between the two classes, but for a constant factor. `low` holds the pixels up to the level.
  static double score(Tally low, Tally all) {
    if (low.count == 0 || low.count == all.count) return 0;
    const auto low_count = static_cast<double>(low.count);
    const auto high_count = static_cast<double>(all.count - low.count);
    const double gap = static_cast<double>(all.sum - low.sum) / high_count - static_cast<double>(low.sum) / low_count;
    return low_count * high_count * gap * gap;
  }
};
