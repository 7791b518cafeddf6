// Three bytes for the input's format and size, and then a pipeline's text.

#include <regex>

#include "framelane/framelane.hpp"
#include "fuzz/targets.hpp"
#include "support/frames.hpp"

namespace framelane::test {
namespace {

using Result = FuzzTarget::Result;

/// Whether every size in an explanation is small enough to compute at once.
bool is_small(const std::string& explanation) {
  static const std::regex long_side(R"(\d{3}x\d|\dx\d{3})");
  return !std::regex_search(explanation, long_side);
}

std::vector<std::uint8_t> result_of(Pipeline pipeline, const Frame& input) {
  const ValueKind kind = pipeline.output_kinds().front();
  if (kind == ValueKind::picture) return bytes_of(pipeline(input));
  if (kind == ValueKind::jpeg) {
    Jpeg file;
    pipeline.run(input, file);
    return {file.bytes().begin(), file.bytes().end()};
  }
  Measurements list;
  pipeline.run(input, list);
  return {};
}

Result check(std::string_view bytes) {
  static const std::vector<Format> all = formats();
  const Format format = all[take_byte(bytes) % all.size()];
  const FrameType type{format, {1 + take_byte(bytes) % 80, 1 + take_byte(bytes) % 16}};
  // These would open whichever of this machine's files the bytes happen to name.
  for (const char* step : {"load", "undistort"}) {
    if (bytes.find(step) != std::string_view::npos) return Result::refused;
  }

  std::string explanation;
  try {
    explanation = Pipeline(bytes, {.device = Device::cpu()}).explain(type);
  } catch (const UsageError& error) {
    EXPECT_STRNE(error.what(), "");
    return Result::refused;
  }
  EXPECT_GT(Pipeline(bytes, {.device = Device::cuda()}).kernel_count(type), 0);
  if (is_small(explanation)) {
    const Frame input = random_frame(type);
    EXPECT_EQ(result_of(Pipeline(bytes, {.threads = 1}), input),
              result_of(Pipeline(bytes, {.threads = 1, .fuse = false, .rewrite = false}), input));
  }
  return Result::accepted;
}

std::vector<std::string> seeds() {
  std::vector<std::string> all;
  const auto add = [&](Format format, const std::string& text) {
    all.push_back(std::string{static_cast<char>(format), 39, 11} + text);
  };
  for (const StepInfo& step : steps())
    add(step.name == "debayer" ? Format::bayer_rggb12p : Format::rgb24, step.example);
  add(Format::nv12, "gray | diff | threshold 25 | @mask | blobs | @found; # boxes\n@in | resize 20x | draw @found");
  return all;
}

}  // namespace

const FuzzTarget pipeline_target{"pipeline", check, seeds};

}  // namespace framelane::test
