#include <fmt/format.h>

#include "files/workspace.hpp"

namespace framelane::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

constexpr const char* main_job =
    " run test: 'debayer | resize 3840x2160' --format bayer_rggb8 --size 1920x1080 --frames 3 -o take.mp4";
constexpr const char* configure = "CXX='" FRAMELANE_COMPILER "' cmake -G Ninja -S consumer -B build ";

class Package : public InWorkspace {
 protected:
  void SetUp() override {
    if (!fs::exists(FRAMELANE_BUILD_FOLDER "/cmake_install.cmake")) GTEST_SKIP() << "the build folder is not here";
    fs::copy(FRAMELANE_SOURCE_FOLDER "/tests/package/consumer", "consumer");
  }

  /// The tree is moved afterwards, so that no absolute path in it can work.
  void install() const { ok("cmake --install '" FRAMELANE_BUILD_FOLDER "' --prefix \"$PWD/first\"; mv first tree"); }

  void expect_main_jobs_video() const {
    EXPECT_EQ(probe("take.mp4", "stream=codec_name,width,height,nb_read_frames"), "h264,3840,2160,3");
  }

  /// The file that the loader gives a program for framelane's library.
  [[nodiscard]] fs::path library_of(const std::string& program) const {
    return fs::proximate(ok(fmt::format(R"(ldd {} | awk '/libframelane/ {{ printf "%s", $3 }}')", program)));
  }
};

TEST_F(Package, TheInstalledCommandRunsTheMainJobOnTheLibraryBesideIt) {
  install();
  ok(std::string("tree/bin/framelane") + main_job);
  expect_main_jobs_video();
  EXPECT_EQ(library_of("tree/bin/framelane").parent_path(), "tree/" FRAMELANE_LIBRARY_FOLDER);
}

TEST_F(Package, NothingInstalledNamesTheBuildersWheels) {
  const std::string search = "grep -rlF '" FRAMELANE_WHEELS "' ";
  ASSERT_EQ(shell(search + "'" FRAMELANE_BUILD_FOLDER "/libframelane.so'").status, 0);
  install();
  EXPECT_EQ(shell(search + "tree").out, "") << "see FRAMELANE_NVRTC_FOLDERS in the build's cache";
}

TEST_F(Package, TheLibraryExportsOnlyItsOwnApi) {
  EXPECT_THAT(ok("nm --dynamic --defined-only --demangle '" FRAMELANE_BUILD_FOLDER "/libframelane.so'"),
              AllOf(HasSubstr("framelane::Pipeline::run"), Not(HasSubstr("ImGui")),
                    Not(ContainsRegex(" [TW] (std|framelane::io)::"))));
}

TEST_F(Package, ACMakeProjectFindsItWithNoOtherPackage) {
  install();
  const std::string only_the_tree = R"(-DCMAKE_FIND_ROOT_PATH="$PWD/tree" -DCMAKE_FIND_ROOT_PATH_MODE_PACKAGE=ONLY )";
  EXPECT_TRUE(ends_with(shell(configure + only_the_tree + "-DVERSION=99"), 1, {"requested version \"99\""}));
  ok(configure + only_the_tree + "-DVERSION=$(framelane --version | grep -o '[0-9.]*$'); cmake --build build");
  ok("build/consumer");
  expect_main_jobs_video();
  EXPECT_EQ(library_of("build/consumer").parent_path(), "tree/" FRAMELANE_LIBRARY_FOLDER);
}

TEST_F(Package, PkgConfigFindsItWithNoOtherPackage) {
  install();
  ok("export PKG_CONFIG_LIBDIR=tree/" FRAMELANE_LIBRARY_FOLDER "/pkgconfig; '" FRAMELANE_COMPILER
     "' -std=c++20 consumer/consumer.cpp $(pkg-config --cflags --libs framelane);"
     "LD_LIBRARY_PATH=$(pkg-config --variable=libdir framelane) ./a.out");
  expect_main_jobs_video();
}

TEST_F(Package, TheDebNeedsOnlySharedLibrariesAndRunsTheMainJob) {
  if (shell("command -v dpkg-shlibdeps").status != 0) GTEST_SKIP() << "there is no dpkg-shlibdeps";
  ok("cpack --config '" FRAMELANE_BUILD_FOLDER "/CPackConfig.cmake' -B \"$PWD\"; dpkg-deb -x framelane_*.deb root");
  EXPECT_THAT(ok("dpkg-deb --field framelane_*.deb Depends"),
              AllOf(ContainsRegex("libavcodec[0-9]+ \\(>= "), HasSubstr("libtbb"), Not(HasSubstr("-dev")),
                    Not(HasSubstr("framelane"))));
  EXPECT_TRUE(fs::exists("root/usr/include/framelane/framelane.hpp"));
  ok(std::string("root/usr/bin/framelane") + main_job);
  expect_main_jobs_video();
  EXPECT_EQ(library_of("root/usr/bin/framelane").parent_path(), "root/usr/" FRAMELANE_LIBRARY_FOLDER);
}

// Building it would compile the whole library again.
TEST_F(Package, AParentProjectGetsOnlyTheLibraryAndNoneOfItsFlags) {
  ok(std::string(configure) + "-DCHECKOUT='" FRAMELANE_SOURCE_FOLDER
                              "' $(grep -E "
                              "'^FRAMELANE_(CUDA_INCLUDE_DIR|ARAVIS|WINDOW|PAGE):' '" FRAMELANE_BUILD_FOLDER
                              "/CMakeCache.txt' | sed 's/^/-D/')");
  EXPECT_THAT(ok("ninja -C build -t commands CMakeFiles/consumer.dir/consumer.cpp.o"),
              ContainsRegex("^([^- ][^ ]* +)+-I" FRAMELANE_SOURCE_FOLDER "/include +-std=gnu\\+\\+2. -MD "));
  EXPECT_THAT(ok("ninja -C build -t commands"),
              AllOf(HasSubstr("/src/pipeline/"), Not(ContainsRegex("framelane_(cli|tests|bench)|/examples/"))));
  EXPECT_THAT(ok("ctest --test-dir build -N"), HasSubstr("Total Tests: 0"));
  EXPECT_EQ(ok("grep ^CMAKE_BUILD_TYPE: build/CMakeCache.txt"), "CMAKE_BUILD_TYPE:STRING=\n");
  EXPECT_FALSE(fs::exists("build/compile_commands.json"));
}

}  // namespace
}  // namespace framelane::test
