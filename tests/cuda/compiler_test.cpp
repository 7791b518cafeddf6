#include "backend/cuda/compiler.hpp"

#include <elf.h>
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <future>
#include <map>
#include <optional>
#include <sstream>

#include "backend/cuda/kernel_cache.hpp"
#include "backend/cuda/kernel_headers.hpp"
#include "framelane/error.hpp"

namespace framelane::cuda {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;
using testing::ThrowsMessage;

constexpr Target hopper{90, 13};
/// No NVRTC knows this architecture, so it gets PTX, which a test can read.
constexpr Target future_gpu{990, 13};

const char* const kernel = R"(
  template <class T> concept Small = sizeof(T) <= 4;
  auto scale(Small auto x, Small auto gain, Small auto offset) { return x * gain + offset; }
  extern "C" __global__ void entry(float* x, float gain, float offset) { *x = scale(*x, gain, offset); }
)";

std::string contents(const fs::path& path) { return (std::ostringstream() << std::ifstream(path).rdbuf()).str(); }

/// Gives each test a folder for its cache, and puts the environment back afterwards.
class CacheTest : public testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = fs::temp_directory_path() / "framelane-cache-XXXXXX";
    ASSERT_NE(mkdtemp(pattern.data()), nullptr);
    folder_ = pattern;
    set_variable("FRAMELANE_CACHE", folder_);
  }

  void TearDown() override {
    for (const auto& [name, value] : saved_) value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
    fs::remove_all(folder_);
  }

  void set_variable(const char* name, const std::string& value) {
    const char* old = std::getenv(name);
    saved_.try_emplace(name, old != nullptr ? std::optional<std::string>(old) : std::nullopt);
    setenv(name, value.c_str(), 1);
  }

  [[nodiscard]] const fs::path& folder() const { return folder_; }

  [[nodiscard]] std::vector<fs::path> files() const {
    std::vector<fs::path> found;
    for (const auto& entry : fs::recursive_directory_iterator(folder_)) {
      if (entry.is_regular_file()) found.push_back(entry);
    }
    return found;
  }

  static CacheEntry entry(std::initializer_list<std::string_view> ingredients) { return CacheEntry(ingredients); }

 private:
  fs::path folder_;
  std::map<std::string, std::optional<std::string>> saved_;
};

TEST_F(CacheTest, ReturnsWhatWasWrittenUnderTheSameIngredientsOnly) {
  const std::string image("\0binary\r\n\xff", 10);
  entry({"ab", "c"}).write(image);
  EXPECT_EQ(entry({"ab", "c"}).read(), image);
  EXPECT_EQ(entry({"a", "bc"}).read(), std::nullopt);
  EXPECT_EQ(entry({"ab", "d"}).read(), std::nullopt);
}

TEST_F(CacheTest, NoticesAnyChangedByteAndAnyChangedLength) {
  entry({"key"}).write("an image");
  const fs::path file = files().at(0);
  const std::string whole = contents(file);
  std::vector<std::string> damaged{whole + '\0'};
  for (std::size_t i = 0; i < whole.size(); ++i) {
    damaged.push_back(whole.substr(0, i));
    damaged.emplace_back(whole)[i] ^= 1;
  }
  for (const std::string& bytes : damaged) {
    std::ofstream(file) << bytes;
    EXPECT_EQ(entry({"key"}).read(), std::nullopt) << bytes;
  }
}

TEST_F(CacheTest, RefusesAnEntryUnderAnothersName) {
  entry({"first"}).write("one image");
  const fs::path file = files().at(0);
  entry({"second"}).write("another");
  for (const fs::path& other : files()) {
    if (other != file) fs::rename(other, file);
  }
  EXPECT_EQ(entry({"first"}).read(), std::nullopt);
}

TEST_F(CacheTest, LeavesNoDraftWhenTheEntryCannotBeReplaced) {
  entry({"key"}).write("an image");
  const fs::path file = files().at(0);
  fs::remove(file);
  fs::create_directory(file);
  entry({"key"}).write("an image");
  EXPECT_EQ(entry({"key"}).read(), std::nullopt);
  EXPECT_THAT(files(), IsEmpty());
}

TEST_F(CacheTest, FallsBackToTheUsersCacheFolderThenHomeThenNowhere) {
  set_variable("FRAMELANE_CACHE", "");
  set_variable("XDG_CACHE_HOME", folder() / "xdg");
  set_variable("HOME", folder() / "home");
  entry({"key"}).write("an image");
  EXPECT_TRUE(fs::exists(folder() / "xdg/framelane"));
  EXPECT_FALSE(fs::exists(folder() / "home"));

  set_variable("XDG_CACHE_HOME", "");
  entry({"key"}).write("an image");
  EXPECT_TRUE(fs::exists(folder() / "home/.cache/framelane"));

  set_variable("HOME", "");
  entry({"key"}).write("an image");
  EXPECT_EQ(entry({"key"}).read(), std::nullopt);
}

class CompilerTest : public CacheTest {
 protected:
  [[nodiscard]] virtual Target target() const { return hopper; }

  void SetUp() override {
    CacheTest::SetUp();
    try {
      compiler_version(target());
    } catch (const Error& error) {
      // ./dev test installs both versions, so there a missing one is a fault in finding it.
      ASSERT_EQ(std::getenv("FRAMELANE_EXPECT_NVRTC"), nullptr) << error.what();
      GTEST_SKIP() << error.what();
    }
  }
};

class CompilerTargetTest : public CompilerTest, public testing::WithParamInterface<Target> {
 protected:
  [[nodiscard]] Target target() const override { return GetParam(); }
};

TEST_P(CompilerTargetTest, MakesMachineCodeForTheArchitecture) {
  const std::string image = compile(kernel, target());
  Elf64_Ehdr header{};
  ASSERT_GT(image.size(), sizeof header);
  std::memcpy(&header, image.data(), sizeof header);
  EXPECT_EQ(header.e_machine, EM_CUDA);
  // Version 8 of the format moved the architecture up by a byte.
  const int shift = header.e_ident[EI_ABIVERSION] >= 8 ? 8 : 0;
  EXPECT_EQ((header.e_flags >> shift) & 0xff, target().architecture);
}

INSTANTIATE_TEST_SUITE_P(, CompilerTargetTest,
                         testing::Values(Target{50, 12}, Target{61, 13}, Target{75, 13}, Target{90, 12}, hopper),
                         [](const auto& test) {
                           return fmt::format("sm_{}_cuda_{}", test.param.architecture, test.param.newest_major);
                         });

TEST_F(CompilerTest, MakesPtxForAnUnknownGpuAndKeepsMultiplyAndAddApart) {
  EXPECT_THAT(compile(kernel, future_gpu),
              AllOf(HasSubstr(".entry entry"), HasSubstr("mul.rn.f32"), Not(HasSubstr("fma."))));
}

TEST_F(CompilerTest, FindsEveryKernelHeaderByItsIncludeName) {
  std::string source = "#if !__has_include(\"kernels/ops/sobel.hpp\")\n#error no subfolders\n#endif\n";
  for (const KernelHeader& header : kernel_headers()) {
    source += fmt::format("#if !__has_include(\"{0}\")\n#error no {0}\n#endif\n", header.name);
  }
  source += R"(
    struct Narrow; struct Wide;
    #include "kernels/contract.hpp"
  )";
  EXPECT_THAT(compile(source + kernel, hopper), Not(IsEmpty()));
}

TEST_F(CompilerTest, ReportsAMistakeWithItsLineAndCachesNothing) {
  EXPECT_THAT([] { return compile("\n__global__ void entry() { nonsense(); }", hopper); },
              ThrowsMessage<Error>(AllOf(HasSubstr("kernel.cu(2)"), HasSubstr("nonsense"))));
  EXPECT_THAT(files(), IsEmpty());
}

TEST_F(CompilerTest, CompilesASourceOncePerArchitecture) {
  const std::string image = compile(kernel, hopper);
  const fs::path file = files().at(0);
  const auto long_ago = fs::last_write_time(file) - std::chrono::hours(1);
  fs::last_write_time(file, long_ago);
  EXPECT_EQ(compile(kernel, hopper), image);
  EXPECT_TRUE(fs::last_write_time(file) == long_ago);

  EXPECT_NE(compile(kernel, {86, 13}), image);
  EXPECT_NE(compile(std::string(kernel) + "__device__ int more;", hopper), image);
  EXPECT_THAT(files(), SizeIs(3));
}

TEST_F(CompilerTest, MendsADamagedEntry) {
  const std::string image = compile(kernel, hopper);
  const fs::path file = files().at(0);
  const std::string whole = contents(file);
  fs::resize_file(file, whole.size() / 2);
  EXPECT_EQ(compile(kernel, hopper), image);
  EXPECT_EQ(contents(file), whole);
}

TEST_F(CompilerTest, WorksWithACacheThatCannotBeWritten) {
  const std::string image = compile(kernel, hopper);
  // Not even root can make a folder inside a file.
  set_variable("FRAMELANE_CACHE", files().at(0) / "cache");
  EXPECT_EQ(compile(kernel, hopper), image);
}

TEST_F(CompilerTest, GivesRacingThreadsOneImageAndLeavesOneEntry) {
  std::vector<std::future<std::string>> racers(4);
  for (auto& racer : racers) racer = std::async(std::launch::async, compile, kernel, hopper);
  std::vector<std::string> images;
  for (auto& racer : racers) images.push_back(racer.get());
  EXPECT_THAT(images, testing::Each(compile(kernel, hopper)));
  EXPECT_THAT(files(), SizeIs(1));
}

TEST_F(CacheTest, GivesProcessesThatRaceToFillItOnlyWholeEntries) {
  const std::array images{std::string(300'000, 'a'), std::string(500'000, 'b')};
  const auto race = [&](const std::string& own) {
    bool whole = true;
    for (int turn = 0; turn < 100; ++turn) {
      entry({"key"}).write(own);
      whole = whole && std::ranges::count(images, entry({"key"}).read()) == 1;
    }
    return whole;
  };
  const pid_t child = fork();
  if (child == 0) _exit(race(images[0]) ? 0 : 1);
  EXPECT_TRUE(race(images[1]));
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
  EXPECT_THAT(files(), SizeIs(1));
}

TEST(CompilerChoice, SaysWhatIsTooOld) {
  EXPECT_THAT([] { compiler_version({35, 12}); }, ThrowsMessage<Error>(AllOf(HasSubstr("sm_35"), HasSubstr("sm_50"))));
  EXPECT_THAT([] { compiler_version({86, 11}); }, ThrowsMessage<Error>(HasSubstr("driver is for CUDA 11")));
}

}  // namespace
}  // namespace framelane::cuda
