#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>

namespace framelane::test {

/// The folder of real photographs and videos, or an empty path.
inline std::filesystem::path corpus() {
  const char* folder = std::getenv("FRAMELANE_CORPUS");  // NOLINT(concurrency-mt-unsafe): read before threads start
  return folder == nullptr ? "" : folder;
}

}  // namespace framelane::test

#define FRAMELANE_SKIP_WITHOUT_CORPUS() \
  if (framelane::test::corpus().empty()) GTEST_SKIP() << "FRAMELANE_CORPUS does not name a folder of real pictures"
