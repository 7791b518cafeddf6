#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/sources/video/demuxer.hpp"
#include "io/sources/video/inspector.hpp"

namespace framelane::io {

/// What a decoder is given at a time: a packet, and if that is an open entry its leading pictures too.
///
/// Where a stream is cut, both sides get the entry. The decoder that leaves there gives the leading pictures, which
/// only it has the references for, and the one that enters gives the key frame.
struct Portion {
  enum class Role : std::uint8_t { through, enter, leave };
  using Packet = std::shared_ptr<const AVPacket>;

  Packet packet{};
  std::vector<Packet> leading{};
  Entry entry = Entry::none;
  Role role = Role::through;
  /// Whether `packet` makes a frame, which an edit list can forbid.
  bool is_shown = false;
  bool is_monochrome = false;
  /// Whether any parameter sets have come in the stream, up to the end of this.
  bool follows_parameter_sets = false;
  /// For an entry, what a decoder that enters may have missed.
  std::vector<std::uint8_t> parameter_sets{};
  /// The first thing that was wrong with the file up to here.
  std::string damage{};

  /// How many it makes in its role.
  [[nodiscard]] int frames() const;
  [[nodiscard]] std::size_t bytes() const;
};

/// A video stream in portions, in which whole groups of pictures can be passed over.
///
/// It counts packets and never seeks, so indices stay exact in every container, and in a pipe.
class Feed {
 public:
  explicit Feed(Demuxer& demuxer);

  /// Nothing at the end. A portion to leave at is a pause, and the next one enters.
  [[nodiscard]] std::optional<Portion> next();
  [[nodiscard]] bool is_paused() const { return is_paused_; }
  /// Asks for a pause at an entry that is well before this frame. Any thread may call it.
  void aim_at(std::int64_t index) { aim_ = index; }
  /// Shows it each portion that is read from now on.
  void tap(std::function<void(const Portion&)> listener) { tap_ = std::move(listener); }

  /// In a pause, the timestamps of the frames up to the next entry, in order. Nothing if no entry is within reach.
  [[nodiscard]] std::optional<std::vector<std::int64_t>> next_group();
  /// Passes over the frames that `next_group` has just described.
  void skip_group();

 private:
  struct Inspected {
    Portion::Packet packet;
    Inspector::Findings findings;
  };

  [[nodiscard]] bool read_portion();
  [[nodiscard]] std::optional<Inspected> read_packet();
  [[nodiscard]] std::int64_t stamp_of(const AVPacket& packet) const;

  Demuxer& demuxer_;
  Inspector inspector_;
  std::function<void(const Portion&)> tap_;
  std::optional<Inspected> after_leading_;
  std::deque<Portion> ahead_;
  bool has_ended_ = false;
  bool is_paused_ = false;

  std::atomic<std::int64_t> aim_ = 0;
  std::int64_t frames_ = 0;
  std::int64_t frames_at_entry_ = 0;
};

}  // namespace framelane::io
