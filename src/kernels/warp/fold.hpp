// Minima and maxima of runs of pixels.

template <bool Higher, int Top>
Narrow pick(Narrow a, Narrow b) {
  return extreme<Higher>(Px<0, Top>{a}, Px<0, Top>{b}).lanes;
}

template <bool Higher, int Top, int N>
Row<Top, N> pick(const Row<Top, N>& a, const Row<Top, N>& b) {
  return row_of<Top, N>([&](int i) { return pick<Higher, Top>(a[i], b[i]); });
}

/// Gives the pixels outside the plane one value.
template <int Top, int N>
Row<Top, N> filled_outside(const Row<Top, N>& row, const Place& place, int dy, int value) {
  const auto all_if_within = [](int at, int size, Word bits) {
    return static_cast<Word>(at) < static_cast<Word>(size) ? bits : 0;
  };
  const Word in_rows = all_if_within(place.y + dy, place.height, 0xffffffff);
  const Word outer = Narrow::all(value).bits;
  return row_of<Top, N>([&](int i) {
    const Word in_columns =
        all_if_within(place.x + i, place.width, 0xffff) | all_if_within(place.x + i + N, place.width, 0xffff0000);
    const Word kept = in_rows & in_columns;
    return Narrow{(row[i].bits & kept) | (outer & ~kept)};
  });
}

/// Each run is taken outwards from one pivot, so the compiler finds the part that all of them share.
template <bool Higher, int Before, int After, int Top, int N>
Row<Top, N> fold_across(const Row<Top, N>& row) {
  const auto wide = with_halo<Before, After>(row);
  return row_of<Top, N>([&](int i) {
    const int pivot = min(N - 1 - Before, i + After - 1);
    Narrow left = wide[pivot];
    Narrow right = wide[pivot + 1];
#pragma unroll
    for (int j = pivot - 1; j >= i - Before; --j) left = pick<Higher, Top>(left, wide[j]);
#pragma unroll
    for (int j = pivot + 2; j <= i + After; ++j) right = pick<Higher, Top>(right, wide[j]);
    return pick<Higher, Top>(left, right);
  });
}
