#pragma once

#include <gtest/gtest.h>

#include <ostream>
#include <string>

#include "framelane/device.hpp"

namespace framelane {

inline std::ostream& operator<<(std::ostream& out, Device device) { return out << name(device); }

namespace test {

/// A fixture whose `TEST_P`s run on the CPU and on the first GPU, and are skipped where that cannot be used.
class OnEachDevice : public testing::TestWithParam<Device> {
 protected:
  void SetUp() override {
    if (const std::string reason = why_unusable(device()); !reason.empty()) GTEST_SKIP() << reason;
  }

  static Device device() { return GetParam(); }
};

}  // namespace test
}  // namespace framelane

/// Instantiates a suite that derives from `OnEachDevice`. Its tests are named `Suite.Test/cpu` and `Suite.Test/cuda`.
#define FRAMELANE_ON_EACH_DEVICE(Suite)                                                                   \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values(framelane::Device::cpu(), framelane::Device::cuda()), \
                           [](const auto& instance) { return instance.index == 0 ? "cpu" : "cuda"; })
