#include "io/sources/video/idle_decoders.hpp"

#include <pthread.h>

#include <algorithm>
#include <list>
#include <mutex>
#include <thread>

namespace framelane::io {
namespace {

constexpr std::size_t most_decoders = 8;
constexpr std::size_t most_bytes = std::size_t{256} << 20;

struct Idle {
  DecoderKind kind;
  ffmpeg::Owned<AVCodecContext> decoder;
};

struct Shelf {
  std::mutex mutex;
  /// The newest first.
  std::list<Idle> decoders;
};

/// Never destroyed. Nor is the parent's in a forked child, where closing a decoder would wait for threads that are
/// gone.
Shelf& shelf() {
  static auto* own = new Shelf;
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { own = new Shelf; });
  return *own;
}

}  // namespace

std::optional<DecoderKind> DecoderKind::of(const Demuxer& demuxer, int threads) {
  const AVCodecParameters& video = demuxer.parameters();
  // Nothing of one clip may reach the next. What a damaged frame lacks shows its buffer's old pixels, unless it is
  // concealed, as only H.264's whole frames are. And for 4:4:4 the decoder remembers the last x264's faults.
  const bool is_plain = video.field_order == AV_FIELD_PROGRESSIVE &&
                        ffmpeg::format_of(static_cast<AVPixelFormat>(video.format)) == Format::yuv420p;
  if (video.codec_id != AV_CODEC_ID_H264 || !is_plain) return std::nullopt;
  // FFmpeg takes 16 threads at most by itself. Each holds a frame, beside the references, with its motion vectors.
  const std::size_t frames = (threads > 0 ? threads : std::min(16U, std::thread::hardware_concurrency())) + 8;
  return DecoderKind{
      .header = {video.extradata, video.extradata + video.extradata_size},
      .settings = {threads, demuxer.tick().numerator, demuxer.tick().denominator, video.codec_id, video.codec_tag,
                   video.format, video.profile, video.level, video.width, video.height, video.sample_aspect_ratio.num,
                   video.sample_aspect_ratio.den, video.field_order, video.color_range, video.color_primaries,
                   video.color_trc, video.color_space, video.chroma_location, video.video_delay},
      .orientation = Orientation::of(ffmpeg::display_matrix(demuxer.stream(), AVFrame{})),
      .bytes = frames * 2 * video.width * video.height};
}

ffmpeg::Owned<AVCodecContext> take_idle_decoder(const DecoderKind& kind) {
  auto& [mutex, decoders] = shelf();
  const std::scoped_lock lock(mutex);
  const auto found = std::ranges::find(decoders, kind, &Idle::kind);
  if (found == decoders.end()) return nullptr;
  ffmpeg::Owned<AVCodecContext> decoder = std::move(found->decoder);
  decoders.erase(found);
  return decoder;
}

void keep_idle_decoder(DecoderKind kind, ffmpeg::Owned<AVCodecContext> decoder) {
  if (kind.bytes > most_bytes) return;
  std::list<Idle> oldest;  // They are closed once the lock is free.
  auto& [mutex, decoders] = shelf();
  const std::scoped_lock lock(mutex);
  decoders.push_front({std::move(kind), std::move(decoder)});
  auto next = decoders.begin();
  for (std::size_t count = 0, bytes = 0; next != decoders.end(); ++next) {
    bytes += next->kind.bytes;
    if (++count > most_decoders || bytes > most_bytes) break;
  }
  oldest.splice(oldest.end(), decoders, next, decoders.end());
}

}  // namespace framelane::io
