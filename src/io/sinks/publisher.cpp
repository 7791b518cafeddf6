#include <fmt/format.h>

#include "io/sinks/recording.hpp"

namespace framelane::io {
namespace {

using ffmpeg::own;

/// One session in which a stream is announced to a server and then sent.
class Session {
 public:
  Session(const Address& server, const Take& first) : server_(server), origin_(first.packet->pts) {
    const ffmpeg::Log::Listening listening(unheard_);
    AVFormatContext* container = nullptr;
    check(avformat_alloc_output_context2(&container, nullptr, "rtsp", server.url.c_str()));
    container_ = own(container);
    container->interrupt_callback = {[](void* self) { return static_cast<Session*>(self)->is_overdue() ? 1 : 0; },
                                     this};
    check(av_opt_set(container->priv_data, "rtsp_transport", "tcp", 0));
    check(av_opt_set_int(container->priv_data, "timeout", ffmpeg::network_patience_us, 0));
    stream_ = ffmpeg::add_stream(*container, *first.parameters, ffmpeg::rational(first.tags.tick));
    check(avformat_write_header(container, nullptr));
  }

  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  /// Only the trailer closes the connection, and a server that has gone needs no farewell.
  ~Session() {
    const ffmpeg::Log::Listening listening(unheard_);
    began_ = began_.value_or(Clock::now());
    std::ignore = av_write_trailer(container_.get());
  }

  void send(const Take& take) {
    const ffmpeg::Log::Listening listening(unheard_);
    began_ = Clock::now();
    const ffmpeg::Owned<AVPacket> packet = take.self_contained();
    packet->stream_index = stream_->index;
    packet->pts -= origin_;
    packet->dts -= origin_;
    av_packet_rescale_ts(packet.get(), ffmpeg::rational(take.tags.tick), stream_->time_base);
    check(av_write_frame(container_.get(), packet.get()));
    // FFmpeg does not look at whether it could send.
    if (is_overdue()) check(AVERROR(ETIMEDOUT));
    began_.reset();
  }

 private:
  [[nodiscard]] bool is_overdue() const {
    return began_ && Clock::now() - *began_ > std::chrono::microseconds(ffmpeg::network_patience_us);
  }

  void check(int status) const {
    if (status < 0) throw Error(fmt::format("cannot publish to {}: {}", server_.name(), ffmpeg::meaning_of(status)));
  }

  const Address& server_;
  std::int64_t origin_;
  /// When the sending that has not yet succeeded began.
  std::optional<Clock::time_point> began_;
  /// FFmpeg's own words may quote the address.
  ffmpeg::Log unheard_;
  ffmpeg::Owned<AVFormatContext> container_;
  AVStream* stream_ = nullptr;
};

class Publisher final : public Recording {
 public:
  Publisher(Outlet& outlet, Context& context) : outlet_(outlet), context_(context) {}

  void write(const Take& take) override {
    const Turn turn(outlet_.writing, take.tags);
    try {
      // Once the run is stopped, each further attempt could hold up its end for seconds.
      if (!session_ && take.is_key() && !(has_connected_ && context_.stopped())) connect(take);
      if (session_) session_->send(take);
    } catch (const Error& error) {
      // A wrong address is a mistake, and without a live input nothing may be lost.
      if (!has_connected_ || !context_.is_live()) throw;
      if (session_) ++outages_;
      context_.note(fmt::format("{}; trying again at each key frame{}", error.what(), which_time(outages_)));
      session_.reset();
    }
    session_ ? outlet_.tally.pass(take.tags) : outlet_.tally.drop(take.tags);
  }

  void finish(const Sound*) override { session_.reset(); }

 private:
  void connect(const Take& key) {
    session_.emplace(outlet_.address.value(), key);
    if (std::exchange(has_connected_, true))
      context_.note(fmt::format("{} is back{}", outlet_.name, which_time(outages_)));
  }

  Outlet& outlet_;
  Context& context_;
  std::optional<Session> session_;
  bool has_connected_ = false;
  int outages_ = 0;
};

}  // namespace

std::unique_ptr<Recording> publish(Outlet& outlet, Context& context) {
  return std::make_unique<Publisher>(outlet, context);
}

}  // namespace framelane::io
