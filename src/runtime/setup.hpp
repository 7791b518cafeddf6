#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "framelane/pipeline.hpp"
#include "framelane/run.hpp"
#include "io/sink.hpp"
#include "runtime/reader.hpp"

namespace framelane::runtime {

/// One output of a job. `null` has neither kind nor path.
struct Target {
  const io::SinkKind* kind = nullptr;
  std::unique_ptr<io::OutputPath> path{};
  Output takes{};

  [[nodiscard]] bool is_null() const { return kind == nullptr; }
};

/// A job that has been checked and decided on, as far as is possible without writing anything.
class Setup {
 public:
  enum class Purpose : std::uint8_t { run, explain };

  /// The arguments must outlive it. Mistakes that need no input are found before the input is opened.
  Setup(const Job& job, Purpose purpose, io::Context& context);

  [[nodiscard]] const std::vector<Target>& targets() const { return targets_; }
  [[nodiscard]] Reader& reader() { return *reader_; }
  /// Never automatic.
  [[nodiscard]] Device device() const { return device_; }
  [[nodiscard]] Pipeline make_pipeline() const { return make_pipeline(device_, true); }

 private:
  [[nodiscard]] Pipeline make_pipeline(Device device, bool even_sizes) const;
  void check_paths(Purpose purpose) const;
  void check_frames(const std::vector<FrameType>& outputs);
  [[nodiscard]] Device choose_device(const std::vector<FrameType>& types) const;

  const Job& job_;
  io::Context& context_;
  std::vector<Target> targets_;
  std::unique_ptr<Reader> reader_;
  Device device_;
};

}  // namespace framelane::runtime
