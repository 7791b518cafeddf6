#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "preview/preview.hpp"
#include "runtime/setup.hpp"

namespace framelane::runtime {

/// Changes a running pipeline's parameters. It prepares each new pipeline on a thread of its own, and passes over
/// those that have been changed again meanwhile. Any thread may use it.
class Tuner {
 public:
  /// Puts a pipeline to work, and returns the old one.
  using Exchange = std::function<Pipeline(Pipeline)>;

  /// The setup and the context must outlive it.
  Tuner(const Setup& setup, std::string text, io::Context& context, Exchange exchange);

  /// As in `Run`.
  void set(std::string_view setting, std::string_view value);
  /// With every value that has been set, whether or not it is at work yet.
  [[nodiscard]] std::shared_ptr<const preview::Tuning> tuning();
  [[nodiscard]] std::string text() const;
  /// Says what the frames are like by now.
  void follow(const FrameType& input);
  /// Returns when it will exchange no more.
  void stop();

 private:
  [[nodiscard]] std::shared_ptr<const preview::Tuning> tuning_of(const std::string& text) const;
  void change_encoders(const language::Script& script) const;
  void work(const std::stop_token& stop);

  const Setup& setup_;
  io::Context& context_;
  Exchange exchange_;

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  FrameType input_;
  std::string wanted_;
  std::string at_work_;
  /// Of what is wanted, once it has been asked for.
  std::shared_ptr<const preview::Tuning> tuning_;
  std::jthread thread_;
};

}  // namespace framelane::runtime
