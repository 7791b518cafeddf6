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
  /// For each of the job's outputs, an index into the targets.
  [[nodiscard]] const std::vector<std::size_t>& target_of_output() const { return routes_.of_output; }
  [[nodiscard]] std::vector<io::OutputPath*> paths() const;
  [[nodiscard]] Reader& reader() { return *reader_; }
  /// Never automatic.
  [[nodiscard]] Device device() const { return device_; }
  [[nodiscard]] Pipeline make_pipeline() const { return make_pipeline(device_, true); }

 private:
  [[nodiscard]] Pipeline make_pipeline(Device device, bool even_sizes) const;
  [[nodiscard]] bool carries_sound() const;
  void check_paths(Purpose purpose) const;
  void check_frames(const std::vector<FrameType>& outputs);
  void note_lost_sound() const;
  [[nodiscard]] Device choose_device(const std::vector<FrameType>& types) const;
  void choose_encoder(std::size_t index, Purpose purpose);
  void open_encoder(std::size_t index);

  const Job& job_;
  io::Context& context_;
  Routes routes_;
  io::Soundtrack soundtrack_;
  std::unique_ptr<Reader> reader_;
  Device device_;
};

}  // namespace framelane::runtime
