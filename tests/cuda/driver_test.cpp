#include "backend/cuda/driver.hpp"

#include <gmock/gmock.h>

#include <cstring>
#include <future>
#include <numeric>
#include <vector>

#include "backend/cuda/compiler.hpp"
#include "backend/cuda/driver_api.hpp"
#include "framelane/error.hpp"

namespace framelane::cuda {
namespace {

using Bytes = std::vector<std::uint8_t>;
using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

const char* const add_kernel = R"(
  extern "C" __global__ void add(unsigned char* bytes, int amount) {
    extern __shared__ unsigned char staged[];
  #if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
  #endif
    const unsigned thread = threadIdx.y * blockDim.x + threadIdx.x;
    const unsigned i = (blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x * blockDim.y + thread;
    staged[thread ^ 1] = bytes[i ^ 1];
    __syncthreads();
    bytes[i] = staged[thread] + amount;
  }
)";
constexpr LaunchShape add_shape{.blocks = {3, 2}, .threads = {32, 4}, .shared_bytes = 128, .early_start = true};
constexpr std::size_t add_bytes = 768;

Bytes counting(std::size_t size, std::uint8_t first) {
  Bytes bytes(size);
  std::iota(bytes.begin(), bytes.end(), first);
  return bytes;
}

/// Bytes in one kind of memory.
class Buffer {
 public:
  Buffer(const Gpu& gpu, Memory memory, Bytes bytes) : host_(std::move(bytes)) {
    if (memory == Memory::device) gpus_ = upload(gpu, std::as_bytes(std::span(host_)));
    if (memory == Memory::pinned) {
      gpus_ = allocate_pinned(gpu, host_.size());
      std::memcpy(gpus_.get(), host_.data(), host_.size());
    }
  }

  std::uint8_t* data() { return gpus_ ? gpus_.get() : host_.data(); }

  Bytes read(Stream stream) {
    synchronise(stream);  // CUDA may copy from host to host at once.
    Bytes bytes(host_.size());
    check(api().copy(unified_address(bytes.data()), unified_address(data()), bytes.size(), stream), "read");
    synchronise(stream);
    return bytes;
  }

 private:
  Bytes host_;
  std::shared_ptr<std::uint8_t> gpus_;
};

class DriverTest : public testing::Test {
 protected:
  void SetUp() override {
    if (const std::string why = why_unusable(Device::cuda()); !why.empty()) GTEST_SKIP() << why;
    stream_ = make_stream(gpu());
  }

  static const Gpu& gpu() { return Gpu::get(0); }
  [[nodiscard]] Stream stream() const { return stream_.get(); }
  static Kernel load_add() { return {gpu(), compile(add_kernel, Target::of(gpu())), "add"}; }

  void add(const Kernel& kernel, Buffer& buffer, int amount) const {
    std::uint8_t* bytes = buffer.data();
    std::array<void*, 2> arguments{&bytes, &amount};
    kernel.launch(add_shape, arguments, stream());
  }

  /// Copies a 5×4 NV12 frame between buffers with these strides, and checks every byte of the target's.
  void expect_copy(Memory from_memory, int from_stride, Memory to_memory, int to_stride) const {
    constexpr FrameType type{Format::nv12, {5, 4}};
    constexpr std::array<PlaneShape, 2> shapes{{{5, 4}, {6, 2}}};
    // Each plane's first row lies at an odd offset, with room for the rows on either side.
    constexpr std::array<int, 2> origins{61, 181};
    const Bytes source = counting(240, 1);
    Bytes expected(source.size(), 0);

    Buffer from(gpu(), from_memory, source);
    Buffer to(gpu(), to_memory, expected);
    View from_view{.type = type, .memory = from_memory};
    View to_view{.type = type, .memory = to_memory};
    for (int plane = 0; plane < 2; ++plane) {
      from_view.planes[plane] = {from.data() + origins[plane], from_stride};
      to_view.planes[plane] = {to.data() + origins[plane], to_stride};
      for (int y = 0; y < shapes[plane].rows; ++y) {
        std::memcpy(&expected[origins[plane] + y * to_stride], &source[origins[plane] + y * from_stride],
                    shapes[plane].row_bytes);
      }
    }
    copy_async(from_view, to_view, stream());
    EXPECT_EQ(to.read(stream()), expected)
        << "memory " << static_cast<int>(from_memory) << " to " << static_cast<int>(to_memory) << ", stride "
        << from_stride << " to " << to_stride;
  }

 private:
  std::shared_ptr<CUstream_st> stream_;
};

TEST(Driver, RefusesAGpuThatIsNotThere) {
  EXPECT_THAT([] { Gpu::get(9999); }, ThrowsMessage<Error>(testing::ContainsRegex("NVIDIA driver|CUDA|no cuda:9999")));
}

TEST_F(DriverTest, KnowsWhichGpuHoldsAnAddress) {
  const auto memory = allocate_device(gpu(), 100);
  // A new thread has no current context.
  EXPECT_EQ(std::async(std::launch::async, [&] { return &Gpu::holding(memory.get() + 99); }).get(), &gpu());
  const Bytes host(100);
  EXPECT_THROW(Gpu::holding(host.data()), UsageError);
  EXPECT_THROW(Gpu::holding(allocate_pinned(gpu(), 100).get()), UsageError);
}

TEST_F(DriverTest, PutsTheCallersContextBack) {
  const PFN_cuCtxGetCurrent_v4000 get_current = driver_function("cuCtxGetCurrent");
  const auto context = [&] {
    CUcontext current = nullptr;
    check(get_current(&current), "get the context");
    return current;
  };
  std::async(std::launch::async, [&] {
    {
      const Current current(gpu());
      EXPECT_EQ(context(), gpu().context);
    }
    EXPECT_NE(allocate_device(gpu(), 1), nullptr);
    EXPECT_EQ(context(), nullptr);
  }).get();
}

TEST_F(DriverTest, CopiesWithAnyStridesAndLeavesPaddingAlone) {
  const Current current(gpu());
  constexpr std::array memories{Memory::host, Memory::pinned, Memory::device};
  constexpr std::array strides{6, 7, 16, -6, -11};
  for (const Memory from : memories) {
    for (const Memory to : memories) {
      for (const int from_stride : strides) {
        for (const int to_stride : strides) expect_copy(from, from_stride, to, to_stride);
      }
    }
  }
}

TEST_F(DriverTest, ZeroesOnlyTheBytesAskedFor) {
  const Current current(gpu());
  Buffer buffer(gpu(), Memory::device, {1, 2, 3, 4, 5});
  zero_async(buffer.data() + 1, 3, stream());
  EXPECT_EQ(buffer.read(stream()), Bytes({1, 0, 0, 0, 5}));
}

TEST_F(DriverTest, SaysHowMuchMemoryIsMissingAndCarriesOn) {
  EXPECT_THAT([] { return allocate_device(gpu(), 4'000'000'000'000); },
              ThrowsMessage<Error>(AllOf(HasSubstr("out of memory: 4000000000000 bytes"), HasSubstr("are free"))));
  EXPECT_NE(allocate_device(gpu(), 1000), nullptr);
}

TEST_F(DriverTest, RunsLaunchesInOrderAndEventsJoinStreams) {
  const Kernel kernel = load_add();
  const auto other_stream = make_stream(gpu());
  Buffer buffer(gpu(), Memory::device, counting(add_bytes, 0));
  Event done(gpu());
  const Current current(gpu());

  for (int i = 0; i < 100; ++i) add(kernel, buffer, 2);
  done.record(stream());
  done.hold(other_stream.get());
  EXPECT_EQ(buffer.read(other_stream.get()), counting(add_bytes, 200));
  done.wait();
}

TEST_F(DriverTest, NamesAMissingEntryPoint) {
  EXPECT_THAT([] { Kernel(gpu(), compile(add_kernel, Target::of(gpu())), "subtract"); },
              ThrowsMessage<Error>(HasSubstr("'subtract'")));
}

TEST_F(DriverTest, LaunchesAreCapturedWhileAnyThreadAllocatesAndLoads) {
  const PFN_cuStreamBeginCapture_v10010 begin_capture = driver_function("cuStreamBeginCapture");
  const PFN_cuStreamEndCapture_v10000 end_capture = driver_function("cuStreamEndCapture");
  const PFN_cuGraphInstantiateWithFlags_v11040 instantiate = driver_function("cuGraphInstantiateWithFlags");
  const PFN_cuGraphLaunch_v10000 replay = driver_function("cuGraphLaunch");
  const PFN_cuGraphDestroy_v10000 destroy_graph = driver_function("cuGraphDestroy");
  const PFN_cuGraphExecDestroy_v10000 destroy_executable = driver_function("cuGraphExecDestroy");
  const auto unrelated_work = [] {
    const Buffer device(gpu(), Memory::device, Bytes(100));
    const Buffer pinned(gpu(), Memory::pinned, Bytes(100));
    load_add();
  };
  const Kernel kernel = load_add();
  Buffer buffer(gpu(), Memory::device, counting(add_bytes, 0));
  const Current current(gpu());

  check(begin_capture(stream(), CU_STREAM_CAPTURE_MODE_GLOBAL), "begin a capture");
  add(kernel, buffer, 1);
  std::async(std::launch::async, unrelated_work).get();
  unrelated_work();
  add(kernel, buffer, 10);
  CUgraph graph = nullptr;
  check(end_capture(stream(), &graph), "end a capture");
  const auto graph_owner = owned(gpu(), graph, destroy_graph);

  CUgraphExec executable = nullptr;
  check(instantiate(&executable, graph, 0), "instantiate a graph");
  const auto executable_owner = owned(gpu(), executable, destroy_executable);
  for (int i = 0; i < 3; ++i) check(replay(executable, stream()), "replay a graph");
  EXPECT_EQ(buffer.read(stream()), counting(add_bytes, 33));
}

}  // namespace
}  // namespace framelane::cuda
