#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "block.hpp"
#include "framelane/gpu.hpp"
#include "framelane/pipeline.hpp"
#include "loan.hpp"

namespace framelane::python {

using Names = std::optional<std::vector<std::string>>;

/// With names, the pipeline delivers those values, and its results are dicts.
[[nodiscard]] PipelineOptions pipeline_options(std::string_view device, int threads, const Names& outputs);

/// What is kept of a pipeline's outputs from one call to the next.
struct Outputs {
  struct One {
    ValueKind kind;
    Jpeg jpeg{};
    Measurements list{};
  };

  Outputs(const Pipeline& pipeline, Names chosen);

  Names names;
  std::vector<One> each;
};

/// Gathers the results of one call as Python objects. For each frame come `receivers`, the pipeline, `wait` and `keep`.
class Results {
 public:
  /// A batch starts with room for `batch` frames, and grows if more come. `out` is None, an array, or a dict of them.
  Results(Outputs& outputs, Place place, std::optional<std::int64_t> batch = {}, nb::handle out = nb::none());

  /// Throws a UsageError if one frame's result might land on a later frame of this input.
  void check_apart_from(const Array& input) const;
  [[nodiscard]] std::span<const Receiver> receivers(std::span<const FrameType> types);
  /// Until files and lists are complete. It is the one that needs no GIL.
  void wait();
  void keep();

  [[nodiscard]] std::int64_t count() const { return count_; }
  /// Whether a part of `out` is on a GPU whose owner's stream is not the place's.
  [[nodiscard]] bool has_foreign_stream() const { return has_foreign_stream_; }
  /// `written` stands after the work of all the frames, unless that is done.
  [[nodiscard]] nb::object take(const std::shared_ptr<const Fence>& written = {});

 private:
  /// One output's results.
  struct Column {
    /// A NumPy array, the caller's array, a file or a list of measurements, or in a batch a list of the last two.
    nb::object value{};
    FrameType type{};
    Loan pictures{};
    std::shared_ptr<Block> block{};
  };

  void accept(nb::handle out);
  void accept(std::size_t index, nb::handle array);
  [[nodiscard]] Column allocate(const FrameType& type) const;
  void grow();
  [[nodiscard]] View next_view(Column& column, const FrameType& type) const;
  [[nodiscard]] nb::object take(Column& column, const std::shared_ptr<const Fence>& written) const;

  Outputs& outputs_;
  Place place_;
  std::optional<std::int64_t> room_;
  std::int64_t count_ = 0;
  bool has_foreign_stream_ = false;
  std::vector<Column> columns_;
  std::vector<Receiver> receivers_;
};

}  // namespace framelane::python
