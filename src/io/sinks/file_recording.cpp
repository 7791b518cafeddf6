#include <fmt/format.h>

#include <algorithm>

#include "io/sinks/muxer.hpp"
#include "io/sinks/recording.hpp"
#include "io/sinks/segments.hpp"

namespace framelane::io {
namespace {

bool has_same_sets(const AVCodecParameters& a, const AVCodecParameters& b) {
  return std::ranges::equal(std::span(a.extradata, a.extradata_size), std::span(b.extradata, b.extradata_size));
}

/// Containers, or packets back to back.
class FileRecording final : public Recording {
 public:
  FileRecording(Outlet& outlet, Context& context, Origin origin)
      : outlet_(outlet), path_(*outlet.path), context_(context), origin_(origin), segments_(outlet.segment(context)) {}

  void write(const Take& take) override {
    const Turn turn(outlet_.writing, take.tags);
    // A frame's sound is that before it, so at a cut it belongs to the old file.
    const bool is_first = !parameters_;
    if (!is_first) write_sound(take.tags.sound.get());
    const bool starts_output = is_first && origin_ == Origin::start_of_output;
    if ((is_first || take.is_cut) && segments_.begins_file(take.tags)) {
      finish(nullptr);
      begin(take, starts_output ? std::min<std::int64_t>(take.packet->pts, 0) : take.packet->pts);
    }
    if (const auto length = outlet_.segment(context_);
        length && take.is_key() && take.tags.seconds(take.tags.time - began_) > 2 * *length && !take.is_cut) {
      context_.note(fmt::format(
          "{} cannot be cut at the input's key frames without losing frames; the h264 step would encode it afresh",
          outlet_.name));
    }
    if (starts_output) write_sound(take.tags.sound.get());
    store(take) ? outlet_.tally.pass(take.tags) : outlet_.tally.drop(take.tags);
  }

  void finish(const Sound* rest) override {
    write_sound(rest);
    if (muxer_) muxer_->finish();
    muxer_.reset();
    path_.end();
  }

 private:
  void begin(const Take& take, std::int64_t origin) {
    parameters_ = take.parameters;
    began_ = take.tags.time;
    File& file = path_.begin(take.tags);
    bare_ = &file;
    if (const char* container = outlet_.kind->container) {
      muxer_.emplace(container, file, outlet_.name, *parameters_, take.tags, origin, context_);
    }
  }

  void write_sound(const Sound* sound) {
    if (muxer_ && sound != nullptr) muxer_->write(*sound);
  }

  bool store(const Take& take) {
    if (take.parameters->codec_id != parameters_->codec_id) {
      throw Error(fmt::format("cannot write {}: the camera's stream is no longer {}", outlet_.name,
                              avcodec_get_name(parameters_->codec_id)));
    }
    // A camera that has been reopened may have other parameter sets than the file's header.
    const bool brings_sets = take.is_key() && (!muxer_ || !has_same_sets(*take.parameters, *parameters_));
    const std::shared_ptr<const AVPacket> packet = brings_sets ? take.self_contained() : take.packet;
    if (muxer_) return muxer_->write(*packet, take.tags.index);
    bare_->write(std::span<const std::uint8_t>(packet->data, packet->size));
    return true;
  }

  Outlet& outlet_;
  OutputPath& path_;
  Context& context_;
  Origin origin_;
  Segments segments_;
  /// Those that the file began with.
  std::shared_ptr<const AVCodecParameters> parameters_;
  std::int64_t began_ = 0;
  File* bare_ = nullptr;
  std::optional<Muxer> muxer_;
};

}  // namespace

std::unique_ptr<Recording> record_in_files(Outlet& outlet, Context& context, Origin origin) {
  return std::make_unique<FileRecording>(outlet, context, origin);
}

}  // namespace framelane::io
