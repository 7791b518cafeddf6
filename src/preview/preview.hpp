#pragma once

#include <exception>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "framelane/report.hpp"
#include "io/sinks/sink.hpp"
#include "language/parser.hpp"

/// Outputs that are looked at: they show the newest frame and the run's figures, and never hold anything up.
namespace framelane::preview {

struct Tuning {
  language::Script script;
  /// For each step.
  std::vector<ops::Extent> inputs;
};

/// What a preview may ask of its run, from any thread. Most of it is as in `Run`.
class Remote {
 public:
  virtual ~Remote() = default;

  [[nodiscard]] virtual Progress progress() const = 0;
  [[nodiscard]] virtual std::shared_ptr<const Tuning> tuning() = 0;
  virtual void set(std::string_view setting, std::string_view value) = 0;
  [[nodiscard]] virtual bool is_paused() const = 0;
  virtual void pause(bool paused) = 0;
  virtual void step() = 0;
  virtual void stop() = 0;
  /// Ends the run with this failure.
  virtual void fail(std::exception_ptr failure) = 0;
};

/// What a window or a page shows.
struct Programme {
  struct Picture {
    io::Outlet* outlet;
    /// Among all the job's outputs.
    std::size_t output;
  };

  /// The input's name.
  std::string title;
  /// Side by side.
  std::vector<Picture> pictures;
};

class Preview {
 public:
  virtual ~Preview() = default;

  /// For one of its programme's pictures. Only the calling thread may use the sink, which must go first.
  [[nodiscard]] virtual std::unique_ptr<io::Sink> make_sink(std::size_t picture) = 0;
  /// Whether its frames can stay on the pipeline's GPU.
  [[nodiscard]] virtual bool takes_device_memory() const { return false; }
};

/// Each throws an Error that says why it cannot be opened. The remote and the context must outlive it.
[[nodiscard]] std::unique_ptr<Preview> open_window(Programme programme, std::optional<int> gpu, Remote& remote,
                                                   io::Context& context);
[[nodiscard]] std::unique_ptr<Preview> open_page(Programme programme, Remote& remote, io::Context& context);

/// What OpenGL would draw a window with. It throws as `open_window` does, and shows nothing.
[[nodiscard]] std::string describe_display();

/// A run's one window, and a page for each address.
class Previews {
 public:
  Previews(std::span<const std::unique_ptr<io::Outlet>> outlets, const std::string& title, std::optional<int> gpu,
           Remote& remote, io::Context& context);

  [[nodiscard]] bool empty() const { return previews_.empty(); }
  [[nodiscard]] bool takes_device_memory(const io::Outlet& outlet) const;
  [[nodiscard]] std::unique_ptr<io::Sink> make_sink(const io::Outlet& outlet) const;

 private:
  std::vector<std::unique_ptr<Preview>> previews_;
  std::map<const io::Outlet*, std::pair<Preview*, std::size_t>> places_;
};

}  // namespace framelane::preview
