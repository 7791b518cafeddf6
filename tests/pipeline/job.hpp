#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <ostream>
#include <span>
#include <string>
#include <vector>

#include "framelane/pipeline.hpp"
#include "support/frames.hpp"

namespace framelane::test {

/// A pipeline, with the frames that it runs on and where they lie in memory.
struct Job {
  std::string text;
  FrameType input;
  std::vector<Output> outputs{Output{}};
  GuardedFrame::Placement input_placement{};
  GuardedFrame::Placement output_placement{};
};

std::ostream& operator<<(std::ostream& out, const Job& job);

/// Any steps, branches, formats, sizes from 1×1 and alignments. One seed gives the same job everywhere.
[[nodiscard]] Job random_job(std::uint32_t seed);

using RunFrame = std::function<void(const View& input, std::span<const View> outputs)>;

/// Whether `run` gives, for three frames in a row, the bytes of the plainest way to run the job: on one CPU thread,
/// with no fusion and no rewrites. It must leave the bytes around its outputs alone.
[[nodiscard]] testing::AssertionResult gives_the_plain_result(const Job& job, const RunFrame& run);

}  // namespace framelane::test
