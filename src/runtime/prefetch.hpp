#pragma once

#include <exception>
#include <future>
#include <optional>
#include <thread>

#include "framelane/reader.hpp"
#include "io/context.hpp"
#include "io/queue.hpp"

namespace framelane::runtime {

class Reader;

/// Opens an input and decodes its selected frames on a thread of its own, a few ahead of whoever takes them.
class Prefetch {
 public:
  /// Throws a UsageError for indices that cannot be read.
  Prefetch(Input input, const ReaderOptions& options);
  Prefetch(const Prefetch&) = delete;
  Prefetch& operator=(const Prefetch&) = delete;
  ~Prefetch();

  /// Waits for the input to open, and throws if it does not.
  [[nodiscard]] const InputInfo& info() const { return info_.get(); }
  [[nodiscard]] bool wait_for(Seconds most);
  /// Nothing at the end, once any failure has been thrown.
  [[nodiscard]] std::optional<io::Picture> next();
  [[nodiscard]] std::vector<std::string> notes() const { return context_.notes(); }

 private:
  void work(std::promise<InputInfo> opened);
  [[nodiscard]] InputInfo open(Reader& source);
  void read_selection(Reader& source);
  void read_indices(Reader& source, const std::vector<std::int64_t>& indices);
  [[nodiscard]] bool offer(const io::Picture& picture);

  Input input_;
  Selection selection_;
  std::optional<std::vector<std::int64_t>> indices_;
  Device device_;
  io::Context context_;
  io::Queue<io::Picture> pictures_;
  std::shared_future<InputInfo> info_;
  /// Set before the queue is closed.
  std::exception_ptr failure_;
  std::jthread thread_;
};

}  // namespace framelane::runtime
