#include "cuda/host_executor.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <filesystem>
#include <map>
#include <stdexcept>

#include "backend/cuda/kernel_writer.hpp"
#include "pipeline/memory.hpp"

namespace framelane::test {
namespace {

/// Few, so that small frames still get blocks of many heights.
constexpr int multiprocessors = 3;

constexpr const char* launcher = R"(
static Arguments arguments;
extern "C" void launch(const void* bytes, const unsigned* blocks, const unsigned* threads, unsigned shared_bytes) {
  std::memcpy(&arguments, bytes, sizeof arguments);
  fibres::launch([] { fused(arguments); }, {blocks[0], blocks[1]}, {threads[0], threads[1]}, shared_bytes);
}
)";

/// A misaligned vector is fatal on a GPU, so it traps here too.
std::shared_ptr<void> compile_and_load(const std::string& source) {
  static int count = 0;
  const std::string path = fmt::format("{}framelane-kernel-{}-{}.so", testing::TempDir(), getpid(), ++count);
  const std::string command = fmt::format(
      "'{0}' -std=c++20 -w -shared -fPIC -fvisibility-inlines-hidden -fno-gnu-unique -fsanitize=alignment,bounds "
      "-fsanitize-undefined-trap-on-error -I'{1}/src' -include '{1}/tests/cuda/gpu_on_host.hpp' -x c++ - -o '{2}'",
      FRAMELANE_COMPILER, FRAMELANE_SOURCE_FOLDER, path);
  FILE* compiler = popen(command.c_str(), "w");
  if (compiler == nullptr) throw std::runtime_error("could not start " + command);
  const bool written = std::fputs((source + launcher).c_str(), compiler) >= 0;
  if (pclose(compiler) != 0 || !written) throw std::runtime_error("this kernel does not compile:\n" + source);
  void* library = dlopen(path.c_str(), RTLD_NOW);
  std::filesystem::remove(path);
  if (library == nullptr) throw std::runtime_error(dlerror());
  return {library, dlclose};
}

void* library_for(const std::string& source) {
  static std::map<std::string, std::shared_ptr<void>> loaded;
  std::shared_ptr<void>& library = loaded[source];
  if (!library) library = compile_and_load(source);
  return library.get();
}

std::shared_ptr<std::uint8_t> copy_of(std::span<const std::byte> bytes) {
  auto memory = allocate(bytes.size(), Memory::host, 0);
  std::memcpy(memory.get(), bytes.data(), bytes.size());
  return memory;
}

class HostExecutor final : public Executor {
 public:
  HostExecutor(graph::Plan plan, std::function<void(const std::string&)> inspect)
      : plan_(std::move(plan)), inspect_(std::move(inspect)) {}

  void run(std::span<const PlaneView> buffers, bool first_frame, Stream /*stream*/,
           const AfterPass& after_pass) override {
    for (std::size_t i = 0; i < plan_.passes.size(); ++i) {
      if (i == kernels_.size()) {
        cuda::Alignments alignments;
        cuda::measure_alignments(plan_, plan_.passes[i], buffers, alignments);
        kernels_.push_back(cuda::write_kernel(plan_, plan_.passes[i], alignments, constants_, multiprocessors));
        inspect_(kernels_.back().source);
      }
      using Launch = void(const void*, const unsigned*, const unsigned*, unsigned);
      const cuda::LaunchShape& shape = kernels_[i].shape;
      reinterpret_cast<Launch*>(dlsym(library_for(kernels_[i].source), "launch"))(
          kernels_[i].arguments.bind(buffers, first_frame).data(), shape.blocks.data(), shape.threads.data(),
          shape.shared_bytes);
      after_pass();
    }
  }

 private:
  graph::Plan plan_;
  std::function<void(const std::string&)> inspect_;
  cuda::Constants constants_{copy_of};
  std::vector<cuda::WrittenKernel> kernels_;
};

}  // namespace

bool can_run_kernels_on_host() {
  return std::filesystem::exists(FRAMELANE_COMPILER) && std::filesystem::exists(FRAMELANE_SOURCE_FOLDER "/tests/cuda");
}

std::unique_ptr<Executor> make_host_executor(graph::Plan plan, std::function<void(const std::string&)> inspect) {
  return std::make_unique<HostExecutor>(std::move(plan), std::move(inspect));
}

}  // namespace framelane::test
