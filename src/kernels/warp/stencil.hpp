// Runs an operator over rows in registers.

/// The row with the registers that reach Before columns to the left and After to the right.
template <int Before, int After, int Top, int N>
Row<Top, N, Before, After> with_halo(const Row<Top, N>& row) {
  constexpr int reach = ((Before > After ? Before : After) + 2 * N - 1) / (2 * N);
  Row<Top, N, Before, After> result;
#pragma unroll
  for (int i = 0; i < N; ++i) {
    // A neighbour's register i is register `same` of ours, and half of each of the two that lie N away from that.
    Word previous = 0;
#pragma unroll
    for (int neighbour = -reach; neighbour <= reach; ++neighbour) {
      const int same = i + 2 * N * neighbour;
      if (same + N < -Before || same - N >= N + After) continue;
      const Word word = neighbour == 0  ? row[i].bits
                        : neighbour < 0 ? __shfl_up_sync(whole_warp, row[i].bits, -neighbour)
                                        : __shfl_down_sync(whole_warp, row[i].bits, neighbour);
      if (same - N >= -Before) result[same - N] = {halves(previous, 1, word, 0)};
      if (same >= -Before && same < N + After) result[same] = {word};
      previous = word;
    }
  }
  return result;
}

/// The rows of one input that an output row reads.
template <class Line, int Count>
struct Window {
  Line rows[Count];
};

template <class First, class... Rest>
Window<First, 1 + sizeof...(Rest)> window(const First& first, const Rest&... rest) {
  return {{first, rest...}};
}

template <int Above, class Line, int Count>
struct RegisterTaps {
  const Window<Line, Count>& source;
  int centre;

  Px<0, Line::top> operator()(int dx = 0, int dy = 0) const { return {source.rows[Above + dy][centre + dx]}; }
};

template <int Index = 0, class Line, int Count, class Result>
void put_outputs(Planes<Line, Count>& rows, int i, const Result& result) {
  rows.plane[Index][i] = within<0, Line::top>(output<Index>(result)).lanes;
  if constexpr (Index + 1 < Count) put_outputs<Index + 1>(rows, i, result);
}

/// One row of each of the operator's outputs. X and Y are the parities of its first pixel's site.
template <class Op, int X, int Y, int Top, class Line, int Count, class... More>
auto stencil(const typename Op::Params& params, const Window<Line, Count>& first, const More&... more) {
  constexpr int rate = static_cast<int>(Op::footprint.across);
  constexpr int count = scaled(Line::count, rate);
  constexpr int odd_x = Op::footprint.sees_column_parity() ? 1 - X : X;
  using Taps = RegisterTaps<Op::footprint.radius_y, Line, Count>;
  Planes<Row<Top, count>, Op::footprint.outputs> rows;
#pragma unroll
  for (int i = 0; i < count; i += 2) {
    const int even = scaled(i, -rate);
    const int odd = scaled(i + 1, -rate);
    put_outputs(rows, i, Op::template at<SiteOf<X, Y, Top>>(params, Taps{first, even}, Taps{more, even}...));
    put_outputs(rows, i + 1, Op::template at<SiteOf<odd_x, Y, Top>>(params, Taps{first, odd}, Taps{more, odd}...));
  }
  return rows;
}
