#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "framelane/run.hpp"
#include "io/soundtrack.hpp"
#include "io/source.hpp"

namespace framelane::runtime {

/// The selected frames of an input.
class Reader {
 public:
  /// Opens it. The arguments must outlive it.
  Reader(const Input& input, const Selection& selection, io::Soundtrack& soundtrack, io::Context& context);

  /// Lets video be decoded on a GPU. Call it before `start`.
  void decode_on(int gpu);
  /// Reads the first frame, and throws an Error if there is none.
  void start();

  [[nodiscard]] const io::SourceInfo& info() const { return info_; }
  /// Whether frames may come from NVDEC, whose formats stand for planar ones.
  [[nodiscard]] bool uses_nvdec() const { return gpu_.has_value(); }
  [[nodiscard]] std::string decoder() const { return source_ ? source_->decoder() : ""; }
  /// As it would be on the host.
  [[nodiscard]] const FrameType& first_type() const { return first_type_; }
  [[nodiscard]] const io::Tags& first_tags() const { return first_tags_; }
  /// An estimate of how many frames are selected.
  [[nodiscard]] std::optional<std::int64_t> expected_frames() const;
  /// Whether being stopped is the normal way for it to end.
  [[nodiscard]] bool is_open_ended() const {
    return input_.live || (!selection_.frames && (selection_.loop || info_.is_stream));
  }
  /// Reads ahead to find out. Call it before `next`.
  [[nodiscard]] bool has_several_frames();

  /// From now on, gives pinned frames in place of host ones.
  void pin_frames(int gpu);

  /// Nothing at the end. Throws Stopped once the context is stopped, and at the end an Error if there was damage.
  [[nodiscard]] std::optional<io::Picture> next();
  /// The sound that goes after the last picture's, for which it may read on a little. Null if there is none.
  [[nodiscard]] std::shared_ptr<const io::Sound> last_sound();

 private:
  [[nodiscard]] bool read_ahead();
  [[nodiscard]] std::optional<io::Picture> next_of_any();
  void start_lap();
  void find_start(const io::Tags& first);
  void check_damage() const;

  const Input& input_;
  const Selection& selection_;
  io::Soundtrack& soundtrack_;
  io::Context& context_;
  std::unique_ptr<io::Source> source_;
  io::SourceInfo info_;
  std::optional<int> gpu_;
  FrameType first_type_;
  io::Tags first_tags_;

  io::FramePool frames_;
  std::optional<io::FramePool> pinned_;
  std::deque<io::Picture> ahead_;
  bool ended_ = false;

  std::int64_t read_ = 0;
  std::int64_t selected_ = 0;
  /// The next frame to select is the first that is before neither of these.
  std::int64_t wanted_index_ = 0;
  std::int64_t wanted_time_ = 0;
  std::int64_t first_time_ = 0;
  std::int64_t end_time_ = 0;
  /// What is added to the indices and times of this lap of a loop.
  std::int64_t lap_index_ = 0;
  std::int64_t lap_time_ = 0;
};

}  // namespace framelane::runtime
