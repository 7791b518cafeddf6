#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "framelane/pipeline.hpp"
#include "graph/graph.hpp"
#include "language/parser.hpp"

namespace framelane::language {

struct Lowered {
  /// Pruned, and not yet rewritten but for the order of conversions and resizes that the language defines.
  graph::Graph graph;
  /// With matrix, range and siting filled in.
  std::vector<FrameType> outputs;
  /// The width over the height of each output's pixels.
  std::vector<double> aspects;
  /// Set for each output that is to be a JPEG of its picture.
  std::vector<std::optional<int>> jpeg_qualities;
  /// Set for each output that is a list.
  std::vector<std::shared_ptr<const ops::List>> lists;
  /// For each of `graph.steps`, the picture that it gives: format, size, colour and the range of its counts.
  std::vector<std::string> results;
  /// For each step of the script.
  std::vector<ops::Extent> inputs;
};

/// A pipeline's text, checked as far as is possible without a frame.
class Program {
 public:
  /// Throws a UsageError with a caret under the mistake.
  Program(std::string_view text, std::span<const Output> outputs);

  /// Throws a UsageError, with a caret too, where a step cannot take what it is given. `as_planar` is
  /// PipelineOptions::planar_input.
  [[nodiscard]] Lowered lower(const FrameType& input, bool as_planar = false, double aspect = 1) const;

  [[nodiscard]] const Script& script() const;
  /// As in Pipeline.
  [[nodiscard]] std::vector<ValueKind> output_kinds() const;

 private:
  struct Parsed;
  std::shared_ptr<const Parsed> parsed_;
};

}  // namespace framelane::language
