#pragma once

#include <deque>
#include <vector>

#include "framelane/pipeline.hpp"

namespace framelane::diagnosis {

/// A copy of one frame, and a receiver for each of a pipeline's outputs, in one kind of memory.
class Call {
 public:
  Call(Pipeline& pipeline, const View& frame, Memory memory, int gpu)
      : pipeline_(pipeline), input_(frame.type, memory, gpu) {
    copy(frame, input_);
    const std::vector<FrameType> types = pipeline.output_types(frame.type);
    for (const ValueKind kind : pipeline.output_kinds()) {
      receivers_.push_back(is_list(kind)             ? Receiver(lists_.emplace_back())
                           : kind == ValueKind::jpeg ? Receiver(files_.emplace_back())
                                                     : pictures_.emplace_back(types[receivers_.size()], memory, gpu));
    }
  }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  void start(Stream stream) { pipeline_.run(input_, receivers_, stream); }
  /// Gets the files and the lists. Pictures on a GPU are complete once the stream is.
  void collect() {
    for (Jpeg& file : files_) std::ignore = file.bytes();
    for (Measurements& list : lists_) std::ignore = list.count();
  }

  [[nodiscard]] const std::vector<Frame>& pictures() const { return pictures_; }
  [[nodiscard]] std::deque<Measurements>& lists() { return lists_; }
  [[nodiscard]] bool has_only_pictures() const { return pictures_.size() == receivers_.size(); }
  /// Of its input and its pictures.
  [[nodiscard]] std::size_t bytes() const {
    std::size_t sum = packed_bytes(input_.type());
    for (const Frame& picture : pictures_) sum += packed_bytes(picture.type());
    return sum;
  }

 private:
  Pipeline& pipeline_;
  Frame input_;
  std::vector<Frame> pictures_;
  std::deque<Jpeg> files_;
  std::deque<Measurements> lists_;
  std::vector<Receiver> receivers_;
};

}  // namespace framelane::diagnosis
