#include "framelane/writer.hpp"

#include <fmt/format.h>

#include <cmath>
#include <future>

#include "backend/cuda/driver.hpp"
#include "codec/jpeg.hpp"
#include "io/queue.hpp"
#include "io/source.hpp"
#include "pipeline/jpeg.hpp"
#include "pipeline/memory.hpp"
#include "runtime/targets.hpp"

namespace framelane {
namespace {

/// MPEG's, in which the usual rates are whole numbers of ticks.
constexpr io::Ratio fine_tick{1, 90'000};
/// MP4 has 31 bits for those ticks from one frame to the next.
constexpr std::chrono::hours longest_gap{6};

/// The tags of the frame after `last`, or of the first.
io::Tags next_tags(const std::optional<io::Tags>& last, double fps, std::optional<Seconds> since_first) {
  io::Tags tags = last.value_or(io::even_tags(0, fps));
  tags.arrive();
  tags.date = std::max(std::chrono::system_clock::now(), tags.date + std::chrono::milliseconds(1));
  if (!last) {
    if (since_first) tags.tick = fine_tick;
    return tags;
  }
  ++tags.index;
  tags.time = since_first ? io::ticks_until(since_first->count() - tags.tick.value() / 2, tags.tick)
                          : tags.time + tags.duration();
  if (tags.time > last->time) return tags;
  throw UsageError(fmt::format("frame {} is not later than the one before it", tags.index));
}

}  // namespace

class Writer::Impl {
 public:
  Impl(std::string path, WriterOptions options)
      : options_(std::move(options)),
        context_(options_.threads),
        routes_(runtime::route(
            {.pipeline = options_.pipeline, .outputs = {{std::move(path)}}, .overwrite = options_.overwrite},
            context_)),
        target_(routes_.targets.front()),
        outlet_(*target_.outlets.front()) {
    if (!outlet_.path) throw UsageError(fmt::format("a Writer makes files, and {} is none", outlet_.name));
    io::check_fps(options_.fps);
    std::ignore = make_pipeline(options_.device);
    outlet_.path->check_against_existing();
  }

  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;
  ~Impl() { queue_.close(); }

  void write(const View& frame, std::optional<Seconds> time, Stream stream) {
    io::Tags tags = tags_at(time);
    check_view(frame);
    if (!last_ || !pipeline_) start(frame, tags);
    if (frame.type != input_) describe_output(*pipeline_, frame.type);
    tags.aspect = aspect_;

    io::Picture picture{Frame(View{output_}, nullptr), tags};
    pipeline_->run(frame, make_room(picture), stream);
    if (device_.kind == Device::Kind::cuda) {
      const cuda::Current current(cuda::Gpu::get(device_.index));
      cuda::synchronise(stream);
    }
    queue(std::move(picture), time);
  }

  void write(std::span<const std::uint8_t> file, std::optional<Seconds> time) {
    io::Tags tags = tags_at(time);
    if (!target_.is_jpeg) {
      throw UsageError(fmt::format(
          "{} does not store JPEG files; use .jpg, .mjpeg or .avi, or give a video the pipeline 'jpeg'", outlet_.name));
    }
    tags.aspect = {};
    const io::Picture picture{Frame(View{codec::jpeg_type(file)}, nullptr), tags, std::make_shared<Jpeg>()};
    picture.jpeg->impl_->hold(file);
    queue(picture, time);
  }

  void finish() {
    is_finished_ = true;
    queue_.close();
    if (storing_.valid()) storing_.get();
    outlet_.path->commit();
  }

  [[nodiscard]] std::vector<std::string> notes() const { return context_.notes(); }

 private:
  [[nodiscard]] Pipeline make_pipeline(Device device) const {
    return Pipeline(
        options_.pipeline,
        {.device = device, .threads = options_.threads, .outputs = {target_.takes}, .callbacks = options_.callbacks});
  }

  /// Throws unless there can be another frame, at that time.
  [[nodiscard]] io::Tags tags_at(std::optional<Seconds> time) const {
    if (is_finished_) throw UsageError(fmt::format("{} has been finished", outlet_.name));
    if (last_ && outlet_.kind->holds == io::SinkKind::Holds::one && !outlet_.path->is_series()) {
      throw UsageError(fmt::format("{} holds one picture; put %05d in the name to keep more", outlet_.name));
    }
    if (time && !std::isfinite(time->count())) throw UsageError("a frame's time must be finite");
    io::Tags tags = next_tags(last_, options_.fps, time ? std::optional(*time - first_time_) : std::nullopt);
    if (last_ && outlet_.kind->container != nullptr && tags.seconds(tags.time - last_->time) > longest_gap) {
      throw UsageError(fmt::format("frame {} is more than six hours after the one before it, which {} cannot hold",
                                   tags.index, outlet_.name));
    }
    return tags;
  }

  void start(const View& first, io::Tags tags) {
    device_ = device_for(first, options_.device);
    target_.choose_encoder(device_);
    target_.open_encoder(context_, [&] {
      describe_output(make_pipeline(device_), first.type);
      tags.aspect = aspect_;
      return io::Picture{Frame(View{output_}, nullptr), tags};
    });
    if (device_.kind == Device::Kind::cuda) frames_ = io::FramePool(Memory::pinned, device_.index);
    pipeline_ = make_pipeline(device_);
  }

  void describe_output(const Pipeline& pipeline, const FrameType& input) {
    output_ = pipeline.output_types(input).front();
    aspect_ = io::to_ratio(pipeline.output_aspects(input).front());
    input_ = input;
  }

  /// Gives the picture the memory that its sink takes.
  Receiver make_room(io::Picture& picture) {
    if (target_.is_jpeg) return *(picture.jpeg = jpegs_.take(output_, [] { return Jpeg(); }));
    if (target_.is_list) return *(picture.measurements = lists_.take(output_, [] { return Measurements(); }));
    const bool has_surface = device_.kind == Device::Kind::cuda && target_.has_surfaces_for(output_);
    return picture.frame = has_surface ? target_.encoder->take_surface() : frames_.take(output_);
  }

  void queue(io::Picture picture, std::optional<Seconds> time) {
    if (!last_) {
      storing_ = std::async(std::launch::async, [this] { store(); });
      first_time_ = time.value_or(Seconds{});
    }
    last_ = picture.tags;
    const std::size_t bytes = packed_bytes(picture.frame.type());
    if (queue_.push(std::move(picture), bytes) == io::Queue<io::Picture>::Outcome::closed) storing_.get();
  }

  /// A failure closes the queue.
  void store() {
    io::fail_writes_without_signals();
    std::unique_ptr<io::Sink> sink;
    queue_.drain([&](const io::Picture& picture) {
      if (!sink) sink = target_.make_sink(context_);
      sink->write(picture);
    });
    if (sink) sink->finish(nullptr);
  }

  WriterOptions options_;
  io::Context context_;
  runtime::Routes routes_;
  runtime::Target& target_;
  io::Outlet& outlet_;

  /// The first frame decides these.
  Device device_;
  std::optional<Pipeline> pipeline_;
  Seconds first_time_{};

  /// The latest frame's type, and what follows from it.
  FrameType input_;
  FrameType output_;
  io::Ratio aspect_;
  std::optional<io::Tags> last_;
  bool is_finished_ = false;

  io::FramePool frames_;
  io::Pool<Jpeg> jpegs_;
  io::Pool<Measurements> lists_;
  io::Queue<io::Picture> queue_{{}};
  /// Last, because destroying it waits for the thread, which uses the rest.
  std::shared_future<void> storing_;
};

Writer::Writer(std::string path, WriterOptions options)
    : impl_(std::make_unique<Impl>(std::move(path), std::move(options))) {}
Writer::Writer(Writer&&) noexcept = default;
Writer& Writer::operator=(Writer&&) noexcept = default;
Writer::~Writer() = default;

void Writer::write(const View& frame, Stream stream) { impl_->write(frame, std::nullopt, stream); }
void Writer::write(const View& frame, Seconds time, Stream stream) { impl_->write(frame, time, stream); }
void Writer::write(std::span<const std::uint8_t> jpeg, std::optional<Seconds> time) { impl_->write(jpeg, time); }
void Writer::finish() { impl_->finish(); }
std::vector<std::string> Writer::notes() const { return impl_->notes(); }

}  // namespace framelane
