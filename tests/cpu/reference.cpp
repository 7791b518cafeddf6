#include "cpu/reference.hpp"

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <utility>

namespace framelane::test {
namespace {

using namespace kernels;

struct Picture {
  Size size;
  std::vector<int> pixels = std::vector<int>(static_cast<std::size_t>(size.width) * size.height);

  int& at(int x, int y) { return pixels[static_cast<std::size_t>(y) * size.width + x]; }
};

int bordered(Border border, int at, int size) {
  if (border != Border::mirror || size == 1) return std::clamp(at, 0, size - 1);
  const int period = 2 * size - 2;
  const int phase = std::abs(at) % period;
  return std::min(phase, period - phase);
}

template <int Top>
struct PlainTaps {
  Picture* picture;
  Border border;
  int x;
  int y;

  Px<0, Top> operator()(int dx = 0, int dy = 0) const {
    const Size size = picture->size;
    const bool outside = x + dx < 0 || y + dy < 0 || x + dx >= size.width || y + dy >= size.height;
    if (outside && border == Border::zero) return uniform<0, Top>(0);
    return uniform<0, Top>(
        picture->at(bordered(border, x + dx, picture->size.width), bordered(border, y + dy, picture->size.height)));
  }
};

int source_of(Rate rate, int at) { return rate == Rate::twice ? at / 2 : rate == Rate::half ? 2 * at : at; }

template <class Visit>
void for_pixels(Size size, Visit visit) {
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) visit(x, y);
  }
}

class Interpreter {
 public:
  Interpreter(const graph::Graph& graph, std::vector<BufferBytes>& buffers, bool first_frame)
      : graph_(graph), buffers_(buffers), first_frame_(first_frame) {
    for (const graph::Plane& plane : graph.planes) pictures_.push_back({plane.size});
  }

  void run(const graph::Stage& stage) {
    stage_ = &stage;
    std::visit([this](const auto& work) { this->run(work); }, stage.work);
  }

 private:
  Picture& in(std::size_t index = 0) { return pictures_[stage_->inputs[index]]; }
  Picture& out(std::size_t index = 0) { return pictures_[stage_->outputs[index]]; }
  [[nodiscard]] graph::Depth depth_in() const { return graph_.planes[stage_->inputs[0]].depth; }
  [[nodiscard]] graph::Depth depth_out() const { return graph_.planes[stage_->outputs[0]].depth; }

  std::uint8_t* sample(graph::BufferId buffer, std::size_t index, int y, graph::Depth depth) {
    return &buffers_[buffer].at(y * graph_.buffers[buffer].shape.row_bytes + index * graph::bytes_of(depth));
  }

  void run(const graph::Load& load) {
    for_pixels(out().size, [&](int x, int y) {
      const std::uint8_t* bytes = sample(load.buffer, load.offset + x * load.step, y, depth_out());
      out().at(x, y) = depth_out() == graph::Depth::byte ? bytes[0] : bytes[0] + 256 * bytes[1];
    });
  }

  void run(const graph::Store& store) {
    const std::size_t channels = stage_->inputs.size();
    for (std::size_t channel = 0; channel < channels; ++channel) {
      for_pixels(in().size, [&](int x, int y) {
        std::uint8_t* bytes = sample(store.buffer, x * channels + channel, y, depth_in());
        for (int i = 0; i < graph::bytes_of(depth_in()); ++i) bytes[i] = in(channel).at(x, y) >> 8 * i & 0xff;
      });
    }
  }

  void run(const graph::Fill& fill) { std::fill(out().pixels.begin(), out().pixels.end(), fill.value); }

  void run(const graph::Fold& fold) {
    const bool across = fold.axis == graph::Axis::across;
    const int extent = across ? in().size.width : in().size.height;
    for_pixels(out().size, [&](int x, int y) {
      const int centre = across ? x : y;
      int result = in().at(x, y);
      for (int at = std::max(centre - fold.before, 0); at <= std::min(centre + fold.after, extent - 1); ++at) {
        const int value = across ? in().at(at, y) : in().at(x, at);
        result = fold.extreme == graph::Extreme::minimum ? std::min(result, value) : std::max(result, value);
      }
      out().at(x, y) = result;
    });
  }

  template <class Arithmetic>
  void resample(const graph::Taps& across, const graph::Taps& down) {
    for_pixels(out().size, [&](int x, int y) {
      typename Arithmetic::Sum total = Arithmetic::rounding;
      for (int j = 0; j < down.count; ++j) {
        typename Arithmetic::Sum row = 0;
        for (int i = 0; i < across.count; ++i) {
          row += typename Arithmetic::Sum{across.weights[x * across.count + i]} *
                 in().at(across.first[x] + i, down.first[y] + j);
        }
        total += down.weights[y * down.count + j] * (row >> Arithmetic::row_shift);
      }
      out().at(x, y) = static_cast<int>(total >> Arithmetic::final_shift);
    });
  }

  void run(const graph::Gather& gather) {
    if (gather.fine) {
      resample<kernels::FineResampling>(*gather.across, *gather.down);
    } else {
      resample<kernels::QuickResampling>(*gather.across, *gather.down);
    }
  }

  static void run(const graph::Encode& /*encode*/) { throw std::logic_error("only the GPU encodes inside a pass"); }
  static void run(const graph::Custom& /*custom*/) { throw std::logic_error("a custom pass is not an executor's"); }
  static void run(const graph::Call& /*call*/) { throw std::logic_error("a call is not an executor's"); }
  static void run(const graph::Fetch& /*fetch*/) { throw std::logic_error("fetches are tested through their steps"); }

  /// Only a value that some pixel has can score higher than the one below it.
  void run(const graph::Reduce& reduce) {
    std::vector<int> sorted = in().pixels;
    std::sort(sorted.begin(), sorted.end());
    Tally all{};
    for (const int value : sorted) all = {all.count + 1, all.sum + value};
    Tally low{};
    int best = 0;
    double best_score = 0;
    for (std::size_t i = 0; i + 1 < sorted.size(); ++i) {
      low = {low.count + 1, low.sum + sorted[i]};
      if (sorted[i] == sorted[i + 1] || Otsu::score(low, all) <= best_score) continue;
      best = sorted[i];
      best_score = Otsu::score(low, all);
    }
    std::memcpy(buffers_[reduce.buffer].data(), &best, sizeof best);
  }

  template <class Op, int From, class Site, std::size_t... Input>
  void evaluate(const typename Op::Params& params, int x, int y, std::index_sequence<Input...> /*inputs*/) {
    constexpr Footprint footprint = Op::footprint;
    const auto result = Op::template at<Site>(
        params,
        PlainTaps<From>{&in(Input), footprint.border, source_of(footprint.across, x), source_of(footprint.down, y)}...);
    [&]<int... Output>(std::integer_sequence<int, Output...>) {
      ((out(Output).at(x, y) = output<Output>(result).lanes.value), ...);
    }
    (std::make_integer_sequence<int, footprint.outputs>());
  }

  template <class Op, int From, int To>
  void apply(const graph::Stencil& stencil) {
    typename Op::Params params;
    const void* bytes = first_frame_ && stencil.first_params ? stencil.first_params->data() : stencil.params.data();
    std::memcpy(&params, stencil.measured_params ? buffers_[*stencil.measured_params].data() : bytes, sizeof params);
    if constexpr (requires { params.table; }) params.table = stencil.table->data();
    for_pixels(out().size, [&](int x, int y) {
      constexpr std::make_index_sequence<Op::footprint.inputs> inputs;
      constexpr int odd = Op::footprint.sees_column_parity() || Op::footprint.down != Rate::same ? 1 : 0;
      const int site = (x + stencil.shift_x) % 2 + (y + stencil.shift_y) % 2 * 2;
      if (site == 0) evaluate<Op, From, SiteOf<0, 0, To>>(params, x, y, inputs);
      if (site == 1) evaluate<Op, From, SiteOf<odd, 0, To>>(params, x, y, inputs);
      if (site == 2) evaluate<Op, From, SiteOf<0, odd, To>>(params, x, y, inputs);
      if (site == 3) evaluate<Op, From, SiteOf<odd, odd, To>>(params, x, y, inputs);
    });
  }

  template <class Op>
  void apply(const graph::Stencil& stencil) {
    constexpr Depths depths = Op::footprint.depths;
    const bool from_words = depth_in() == graph::Depth::word;
    const bool to_words = depth_out() == graph::Depth::word;
    if constexpr (allows(depths, false, false)) {
      if (!from_words && !to_words) apply<Op, 0xff, 0xff>(stencil);
    }
    if constexpr (allows(depths, true, true)) {
      if (from_words && to_words) apply<Op, 0xffff, 0xffff>(stencil);
    }
    if constexpr (allows(depths, true, false)) {
      if (from_words && !to_words) apply<Op, 0xffff, 0xff>(stencil);
    }
    if constexpr (allows(depths, false, true)) {
      if (!from_words && to_words) apply<Op, 0xff, 0xffff>(stencil);
    }
  }

  void run(const graph::Stencil& stencil) {
    [&]<class... Op>(OperatorList<Op...>) {
      ((stencil.name == static_cast<const char*>(Op::name) ? apply<Op>(stencil) : void()), ...);
    }(Stencils());
  }

  const graph::Graph& graph_;
  std::vector<BufferBytes>& buffers_;
  bool first_frame_;
  std::vector<Picture> pictures_;
  const graph::Stage* stage_ = nullptr;
};

}  // namespace

void interpret(const graph::Graph& graph, std::vector<BufferBytes>& buffers, bool first_frame) {
  Interpreter interpreter(graph, buffers, first_frame);
  for (const graph::Stage& stage : graph.stages) interpreter.run(stage);
}

}  // namespace framelane::test
