#include "backend/cpu/executor.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <random>
#include <system_error>

#include "backend/cpu/targets.hpp"
#include "cpu/graph_maker.hpp"
#include "cpu/reference.hpp"
#include "framelane/pipeline.hpp"
#include "support/frames.hpp"

// After targets.hpp, which chooses what it sees.
#include <hwy/targets.h>

namespace framelane::test {
namespace {

using graph::Depth;

/// Where rows lie against the pages between them, which cannot be touched.
enum class Placement : std::uint8_t { after_a_page, before_a_page, odd_and_bottom_up };

/// A buffer in which a stray read next to a row crashes, and a stray write crashes or is seen.
class FencedRows {
 public:
  FencedRows(PlaneShape shape, Placement placement) : shape_(shape) {
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    room_ = (shape.row_bytes / page + 1) * page;
    const auto stride = static_cast<std::ptrdiff_t>(room_ + page);
    bytes_ = page + stride * shape.rows;
    memory_ = mmap(nullptr, bytes_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory_ == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "mmap");

    lead_ = placement == Placement::after_a_page    ? 0
            : placement == Placement::before_a_page ? room_ - shape.row_bytes
                                                    : 1;
    view_ = {static_cast<std::uint8_t*>(memory_) + page + lead_, stride};
    if (placement == Placement::odd_and_bottom_up) view_ = {row(shape.rows - 1), -stride};
    for (int y = 0; y < shape.rows; ++y) {
      if (mprotect(row(y) - lead_, room_, PROT_READ | PROT_WRITE) != 0) {
        throw std::system_error(errno, std::generic_category(), "mprotect");
      }
      std::memset(row(y) - lead_, guard, room_);
    }
  }
  FencedRows(const FencedRows&) = delete;
  FencedRows& operator=(const FencedRows&) = delete;
  ~FencedRows() { munmap(memory_, bytes_); }

  [[nodiscard]] PlaneView view() const { return view_; }

  void assign(const BufferBytes& bytes) {
    for (int y = 0; y < shape_.rows; ++y) std::memcpy(row(y), &bytes[y * shape_.row_bytes], shape_.row_bytes);
  }

  [[nodiscard]] testing::AssertionResult holds(const BufferBytes& bytes) const {
    BufferBytes expected(room_, guard);
    for (int y = 0; y < shape_.rows; ++y) {
      std::memcpy(&expected[lead_], &bytes[y * shape_.row_bytes], shape_.row_bytes);
      if (std::memcmp(expected.data(), row(y) - lead_, room_) == 0) continue;
      const auto wrong = std::mismatch(expected.begin(), expected.end(), row(y) - lead_);
      return testing::AssertionFailure() << fmt::format("byte {} of row {} is {}, not {}", wrong.second - row(y), y,
                                                        *wrong.second, *wrong.first);
    }
    return testing::AssertionSuccess();
  }

 private:
  static constexpr std::uint8_t guard = 0xa5;

  [[nodiscard]] std::uint8_t* row(int y) const { return view_.data + y * view_.stride; }

  PlaneShape shape_;
  void* memory_ = nullptr;
  std::size_t bytes_ = 0;
  /// The open pages of each row, and the bytes in them before it.
  std::size_t room_ = 0;
  std::size_t lead_ = 0;
  PlaneView view_;
};

/// The buffers before and after one frame.
struct Example {
  std::vector<BufferBytes> before;
  std::vector<BufferBytes> after;
};

Example example(const graph::Graph& graph, bool first_frame) {
  std::minstd_rand random(first_frame ? 1 : 2);
  Example frame;
  for (const graph::Buffer& buffer : graph.buffers) {
    BufferBytes& bytes = frame.before.emplace_back(buffer.shape.row_bytes * buffer.shape.rows);
    std::generate(bytes.begin(), bytes.end(), [&] { return random() >> 8; });
  }
  frame.after = frame.before;
  interpret(graph, frame.after, first_frame);
  return frame;
}

class CpuExecutor : public testing::Test {
 protected:
  void TearDown() override { use_targets(0); }

  /// Runs two frames on every target, and compares every buffer with the plain interpreter's.
  void check(const graph::Graph& graph, std::initializer_list<int> thread_counts = {1}, bool fuse = true) {
    const Example frames[] = {example(graph, true), example(graph, false)};
    const graph::Plan plan = cpu::plan(graph, fuse);
    const auto placement = static_cast<Placement>(checks_++ % 3);
    std::deque<FencedRows> memory;
    std::vector<PlaneView> views;
    for (const graph::Buffer& buffer : plan.buffers) {
      views.push_back(memory.emplace_back(buffer.shape, placement).view());
    }

    for (const std::int64_t target : targets_) {
      use_targets(target);
      for (const int threads : thread_counts) {
        const auto executor = cpu::make_executor(plan, threads);
        for (const Example& frame : frames) {
          for (std::size_t i = 0; i < graph.buffers.size(); ++i) memory[i].assign(frame.before[i]);
          executor->run(views, &frame == frames, nullptr, [] {});
          for (std::size_t i = 0; i < graph.buffers.size(); ++i) {
            ASSERT_TRUE(memory[i].holds(frame.after[i])) << fmt::format(
                "buffer {}, frame {}, {}, {} threads", i, &frame - frames, hwy::TargetName(target), threads);
          }
        }
      }
    }
  }

  /// Calls `build` for both depths and for widths around each vector size. Each width comes at each placement.
  template <class Build>
  void check_sizes(Build build) {
    for (const Size size : {Size{1, 1}, {2, 3}, {3, 2}, {17, 5}, {62, 4}, {64, 7}, {65, 6}, {130, 9}, {255, 8}}) {
      for (const Depth depth : {Depth::byte, Depth::word}) {
        for (int placement = 0; placement < 3 && !HasFailure(); ++placement) {
          SCOPED_TRACE(fmt::format("{}x{} of {} bytes", size.width, size.height, graph::bytes_of(depth)));
          GraphMaker maker(checks_);
          build(maker, graph::Plane{size, depth});
          check(maker.finish());
        }
      }
    }
  }

  /// For the fetches, which the interpreter lacks: the steps' own tests hold the best target to OpenCV.
  void expect_targets_agree(const char* text, const FrameType& type) {
    const Frame input = random_frame(type);
    use_targets(0);
    const Frame expected = Pipeline(text)(input);
    FencedRows memory(plane_shape(type, 0), static_cast<Placement>(checks_++ % 3));
    const View fenced{type, {memory.view()}};
    copy(input, fenced);
    for (const std::int64_t target : targets_) {
      use_targets(target);
      EXPECT_TRUE(same_pixels(Pipeline(text)(fenced), expected))
          << text << ", " << type << ", " << hwy::TargetName(target);
    }
  }

 private:
  static void use_targets(std::int64_t targets) {
    hwy::SetSupportedTargetsForTest(targets);
    hwy::GetChosenTarget().Update(hwy::SupportedTargets());
  }

  std::vector<std::int64_t> targets_ = hwy::SupportedAndGeneratedTargets();
  std::uint32_t checks_ = 0;
};

TEST_F(CpuExecutor, LoadsAndStoresOneToFourChannels) {
  for (int channels = 1; channels <= 4; ++channels) {
    check_sizes([&](GraphMaker& maker, const graph::Plane& plane) {
      GraphMaker::Planes planes = maker.load(plane, channels);
      maker.store({planes.rbegin(), planes.rend()});
      planes.back() = maker.fill(plane);
      maker.store(planes);
    });
  }
}

TEST_F(CpuExecutor, RunsEveryStencilBetweenAllItsDepths) {
  for (int index = 0; index < GraphMaker::stencil_count(); ++index) {
    SCOPED_TRACE(fmt::format("stencil {}", index));
    check_sizes([&](GraphMaker& maker, const graph::Plane& plane) {
      const graph::PlaneId input = maker.load(plane).front();
      maker.load(plane, 2);
      for (const Depth to : {Depth::byte, Depth::word}) maker.stencil(index, input, to);
    });
  }
}

TEST_F(CpuExecutor, FoldsAnyLengthAroundAnyAnchor) {
  for (const int length : {1, 2, 3, 4, 5, 6, 7, 8, 21, 35, 36, 176, 255, 600}) {
    for (const graph::Axis axis : {graph::Axis::across, graph::Axis::down}) {
      SCOPED_TRACE(fmt::format("length {}, axis {}", length, static_cast<int>(axis)));
      GraphMaker maker(length);
      const Size size = axis == graph::Axis::across ? Size{300, 3} : Size{66, 300};
      const graph::PlaneId bytes = maker.load({size, Depth::byte}).front();
      const graph::PlaneId words = maker.load({size, Depth::word}).front();
      for (const int before : {0, length / 2, length - 1}) {
        const auto extreme = static_cast<graph::Extreme>(maker.between(0, 1));
        for (const graph::PlaneId input : {bytes, words})
          maker.fold(input, {extreme, axis, before, length - 1 - before});
      }
      check(maker.finish(), {1, 3});
    }
  }
}

TEST_F(CpuExecutor, FoldsMasksAsItFoldsAnyPlane) {
  for (const int width : {1, 9, 64, 65, 70, 71, 72, 127, 513, 1100}) {
    for (const int reach : {1, 4, 11, 70, 200}) {
      SCOPED_TRACE(fmt::format("width {}, reach {}", width, reach));
      GraphMaker maker(width + reach);
      const graph::PlaneId noise = maker.load({{width, 12}, Depth::word}).front();
      for (const graph::Extreme extreme : {graph::Extreme::minimum, graph::Extreme::maximum}) {
        // So few pixels stand out that a fold of this reach does not cover the whole mask with them.
        const int few = 0xffff / (8 * reach);
        graph::PlaneId mask = maker.threshold(noise, extreme == graph::Extreme::minimum ? few : 0xffff - few);
        mask = maker.fold(mask, {extreme, graph::Axis::across, maker.between(0, reach), maker.between(0, reach)});
        maker.store({mask});
        mask = maker.fold(mask, {extreme, graph::Axis::down, maker.between(0, 4), maker.between(0, 4)});
        const auto opposite = extreme == graph::Extreme::minimum ? graph::Extreme::maximum : graph::Extreme::minimum;
        maker.fold(mask, {opposite, graph::Axis::across, maker.between(0, reach / 2), maker.between(0, reach / 2)});
      }
      check(maker.finish());
    }
  }
}

TEST_F(CpuExecutor, GivesEachReaderOfAPlaneItsOwnBorder) {
  check_sizes([](GraphMaker& maker, const graph::Plane& plane) {
    const graph::PlaneId input = maker.load(plane, 2).front();
    maker.fold(input, {graph::Extreme::minimum, graph::Axis::across, 0, 5});
    for (int index = 0; index < GraphMaker::stencil_count(); ++index) maker.stencil(index, input, plane.depth);
  });
}

TEST_F(CpuExecutor, GathersAtAnyRatio) {
  for (const Size taps : {Size{1, 1}, {2, 2}, {1, 3}, {5, 1}, {32, 7}, {40, 4}}) {
    SCOPED_TRACE(fmt::format("{}x{} taps", taps.width, taps.height));
    check_sizes([&](GraphMaker& maker, const graph::Plane& plane) {
      const graph::PlaneId input = maker.load(plane).front();
      for (const int percent : {7, 21, 43, 50, 100, 260}) {
        const Size size{plane.size.width * percent / 100 + 1, maker.between(1, 2 * plane.size.height)};
        maker.gather(input, size, taps, maker.between(0, 3) == 0);
      }
    });
  }
}

TEST_F(CpuExecutor, MovesAndAveragesInterleavedPixelsAlikeOnEveryTarget) {
  using enum Format;
  for (const char* text :
       {"rotate 90", "rotate 270", "flip h", "box 17x2", "median 7", "resize 99x7 method=nearest", "crop 1x1"}) {
    for (const Format format : {gray, gray16le, rgb24, rgba, rgb48le, rgba64le}) {
      for (const Size size : {Size{1, 1}, {5, 18}, {64, 16}, {67, 33}, {257, 3}})
        expect_targets_agree(text, {format, size});
    }
  }
}

TEST_F(CpuExecutor, ReducesAcrossStripsAndForgetsEachFrame) {
  check_sizes([](GraphMaker& maker, const graph::Plane& plane) { maker.split_at_level(maker.load(plane).front()); });
  for (const Depth depth : {Depth::byte, Depth::word}) {
    GraphMaker maker(1);
    maker.split_at_level(maker.load({{2001, 300}, depth}).front());
    check(maker.finish(), {1, 2, 7});
  }
}

TEST_F(CpuExecutor, RandomGraphsGiveTheSameBytesFusedOrNotOnAnyThreadCount) {
  for (std::uint32_t seed = 0; seed < 150 && !HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    GraphMaker maker(seed);
    // A small frame is never shared among threads.
    const bool large = seed % 5 == 0;
    for (int chains = maker.between(1, 2); chains > 0; --chains) {
      const Size size = large ? Size{maker.between(500, 700), maker.between(60, 120)}
                              : Size{maker.between(1, 140), maker.between(1, 24)};
      maker.load({size, maker.any_depth()}, maker.between(1, 4));
      for (int stages = maker.between(1, 12); stages > 0; --stages) maker.add_any();
    }
    check(maker.finish(), {1, 2, 5}, seed % 4 != 0);
  }
}

TEST(CpuPlan, StartsANewPassBeforeRingsOutgrowTheCache) {
  const auto passes = [](Size size) {
    GraphMaker maker(1);
    graph::PlaneId plane = maker.load({size}).front();
    for (int i = 0; i < 4; ++i) plane = maker.fold(plane, {graph::Extreme::minimum, graph::Axis::down, 127, 127});
    return cpu::plan(maker.finish(), true).passes.size();
  };
  EXPECT_EQ(passes({3840, 2160}), 1U);
  EXPECT_EQ(passes({max_side, 2160}), 4U);
}

}  // namespace
}  // namespace framelane::test
