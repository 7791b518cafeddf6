#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "framelane/pipeline.hpp"
#include "framelane/run.hpp"
#include "io/soundtrack.hpp"
#include "runtime/reader.hpp"
#include "runtime/targets.hpp"

namespace framelane::runtime {

/// A job that has been checked and decided on, as far as is possible without writing anything.
class Setup {
 public:
  enum class Purpose : std::uint8_t { run, explain };

  /// The arguments must outlive it. Mistakes that need no input are found before the input is opened.
  Setup(const Job& job, Purpose purpose, io::Context& context);

  /// One for each of the pipeline's outputs.
  [[nodiscard]] const std::vector<Target>& targets() const { return routes_.targets; }
  [[nodiscard]] std::vector<Target>& targets() { return routes_.targets; }
  [[nodiscard]] const Routes& routes() const { return routes_; }
  /// What an outlet that takes the input's own stream holds, such as "H.264 from the input".
  [[nodiscard]] std::string copy_summary() const;
  [[nodiscard]] std::vector<io::OutputPath*> paths() const;
  [[nodiscard]] Reader& reader() const { return *reader_; }
  /// Never automatic.
  [[nodiscard]] Device device() const { return device_; }
  [[nodiscard]] std::optional<int> gpu() const {
    return device_.kind == Device::Kind::cuda ? std::optional(device_.index) : std::nullopt;
  }
  [[nodiscard]] Seconds starting_cuda() const { return starting_cuda_; }
  [[nodiscard]] PipelineOptions pipeline_options() const;
  [[nodiscard]] Pipeline make_pipeline() const { return Pipeline(job_.pipeline, pipeline_options()); }

 private:
  [[nodiscard]] Pipeline unpadded_pipeline() const;
  void route_copies();
  [[nodiscard]] bool carries_sound() const;
  void check_paths(Purpose purpose) const;
  void check_frames(const std::vector<FrameType>& outputs);
  void note_lost_sound() const;
  /// As `why_unusable`, which it times.
  [[nodiscard]] std::string try_device(Device device);
  [[nodiscard]] Device choose_device(const std::vector<FrameType>& types);
  void choose_encoder(std::size_t index, Purpose purpose);

  const Job& job_;
  io::Context& context_;
  Routes routes_;
  io::Soundtrack soundtrack_;
  std::unique_ptr<Reader> reader_;
  Device device_;
  Seconds starting_cuda_{};
  std::optional<ValueKind> coded_;
};

}  // namespace framelane::runtime
