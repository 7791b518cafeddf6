// The public Reader: a pipeline on the caller's thread, behind a Prefetch.

#include <fmt/format.h>

#include <utility>

#include "backend/process.hpp"
#include "framelane/gpu.hpp"
#include "framelane/reader.hpp"
#include "io/pool.hpp"
#include "runtime/prefetch.hpp"

namespace framelane {
namespace {

PipelineOptions on_usable_device(PipelineOptions options) {
  if (options.device.kind == Device::Kind::automatic) options.device = Device::cpu();
  const std::string reason = why_unusable(options.device);
  if (!reason.empty()) throw Error(fmt::format("cannot use {}: {}", name(options.device), reason));
  return options;
}

}  // namespace

class Reader::Impl {
 public:
  Impl(Input input, std::string_view text, const ReaderOptions& chosen)
      : options(on_usable_device(chosen.pipeline)), pipeline(text, options) {
    if (options.device.kind == Device::Kind::cuda) {
      computed.emplace(options.device.index);
      results = io::FramePool(Memory::device, options.device.index);
    }
    prefetch_ = std::make_unique<runtime::Prefetch>(std::move(input), chosen);
  }

  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;

  /// In a forked child there is no thread to stop, and waiting for it would never end.
  ~Impl() {
    if (!birthplace_.is_here()) std::ignore = prefetch_.release();
  }

  [[nodiscard]] runtime::Prefetch& prefetch() const {
    if (!birthplace_.is_here()) throw UsageError("a reader cannot be used after a fork; open one in the new process");
    return *prefetch_;
  }

  [[nodiscard]] const Frame& input() const {
    if (!current) throw UsageError("the reader is at no frame; `advance` must give one first");
    return current->frame;
  }

  PipelineOptions options;
  Pipeline pipeline;
  std::optional<Fence> computed;
  io::FramePool results;
  std::optional<io::Picture> current;
  int reconnections = 0;

 private:
  Birthplace birthplace_;
  std::unique_ptr<runtime::Prefetch> prefetch_;
};

Reader::Reader(Input input, std::string_view pipeline, const ReaderOptions& options)
    : impl_(std::make_unique<Impl>(std::move(input), pipeline, options)) {}
Reader::Reader(Reader&&) noexcept = default;
Reader& Reader::operator=(Reader&&) noexcept = default;
Reader::~Reader() = default;

InputInfo Reader::info() const { return impl_->prefetch().info(); }

std::optional<StampedFrame> Reader::next() {
  const std::vector<ValueKind> kinds = impl_->pipeline.output_kinds();
  if (kinds != std::vector{ValueKind::picture}) {
    throw UsageError("`next` gives one picture; `advance` and `compute` give other results");
  }
  const std::optional<Stamp> stamp = advance();
  if (!stamp) return std::nullopt;
  StampedFrame result{*stamp, impl_->results.take(output_types().front())};
  const Receiver receiver(result.frame);
  compute({&receiver, 1});
  return result;
}

std::optional<Stamp> Reader::advance() {
  Impl& self = *impl_;
  runtime::Prefetch& prefetch = self.prefetch();
  self.current.reset();
  self.current = prefetch.next();
  if (!self.current) return std::nullopt;

  const bool is_from_nvdec = self.current->frame.view().memory == Memory::device;
  if (is_from_nvdec && !std::exchange(self.options.planar_input, true)) {
    self.pipeline = Pipeline(self.pipeline.text(), self.options);
  }
  const io::Tags& tags = self.current->tags;
  if (std::exchange(self.reconnections, tags.reconnections) != tags.reconnections) self.pipeline.reset();
  return Stamp{tags.index, Seconds(static_cast<double>(tags.time) * tags.tick.numerator / tags.tick.denominator)};
}

std::vector<FrameType> Reader::output_types() const { return impl_->pipeline.output_types(impl_->input().type()); }

void Reader::compute(std::span<const Receiver> outputs, Stream stream) {
  impl_->pipeline.run(impl_->input(), outputs, stream);
  if (!impl_->computed) return;
  // The input may be a decoder's surface, which is filled again once it is let go.
  impl_->computed->place(stream);
  impl_->computed->wait();
}

bool Reader::wait_for(Seconds most) const { return impl_->prefetch().wait_for(most); }

Pipeline& Reader::pipeline() { return impl_->pipeline; }

std::vector<std::string> Reader::notes() const { return impl_->prefetch().notes(); }

InputInfo probe(const Input& input) { return runtime::Prefetch(input, {}).info(); }

}  // namespace framelane
