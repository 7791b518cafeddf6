#include "runtime/targets.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "io/address.hpp"
#include "io/source.hpp"
#include "language/parser.hpp"

namespace framelane::runtime {
namespace {

using language::Script;
using language::ValueId;

const std::vector any_kind{ValueKind::picture, ValueKind::jpeg, ValueKind::h264, ValueKind::hevc};

std::string extension_for(const Destination& destination, const Script& script) {
  if (destination.path == "raw:-") return ".raw";
  if (destination.path != "-") return io::extension_of(destination.path);
  switch (script.kind_of(script.value_for({.name = destination.value, .kinds = any_kind}, "standard output"))) {
    case ValueKind::picture:
      break;
    case ValueKind::jpeg:
      return ".mjpeg";
    case ValueKind::h264:
      return ".h264";
    case ValueKind::hevc:
      return ".hevc";
  }
  return ".y4m";
}

/// `null` has neither kind nor path.
io::Outlet outlet_of(const Destination& destination, const Script& script, const Job& job, io::Context& context) {
  const std::string& text = destination.path;
  if (text == "null") return {};
  io::refuse_url(text);
  const io::SinkKind& kind = io::sink_kind(extension_for(destination, script));
  auto path = std::make_unique<io::OutputPath>(text == "raw:-" ? "-" : text, job.input, context.listing(job.input),
                                               job.overwrite);
  if (kind.holds == io::SinkKind::Holds::many && path->numbered()) {
    throw UsageError(fmt::format(
        "{} is one file, so it takes no frame number, nor the {{name}} of each picture; write %% for a percent sign",
        text));
  }
  return {&kind, std::move(path)};
}

class Router {
 public:
  Router(const Job& job, io::Context& context) : job_(job), context_(context), script_(language::parse(job.pipeline)) {}

  void add(const Destination& destination) {
    io::Outlet outlet = outlet_of(destination, script_, job_, context_);
    Output takes = outlet.kind != nullptr ? outlet.kind->takes : Output{.kinds = any_kind};
    takes.name = destination.value;
    // A sink that adds no encoder of its own stores only pictures.
    if (outlet.kind != nullptr && takes.kinds.front() == ValueKind::picture) takes.kinds = {ValueKind::picture};
    const std::string receiver = outlet.path ? outlet.path->name() : "null";
    const ValueId value = script_.value_for(takes, receiver);
    taken_.insert(value);

    std::optional<ops::Compression> compression;
    const bool is_picture = script_.kind_of(value) == ValueKind::picture;
    const ValueKind stored = is_picture ? takes.kinds.front() : script_.kind_of(value);
    const bool is_video = stored == ValueKind::h264 || stored == ValueKind::hevc;
    if (is_video && !is_picture) {
      compression = ops::Compression::of(stored, script_.maker_of(value).arguments);
    } else if (is_video) {
      compression = ops::Compression{stored};
    }
    const bool adds_encoder =
        is_picture && stored != ValueKind::picture && outlet.kind->holds == io::SinkKind::Holds::many;
    if (adds_encoder && takes.name.empty() && value != script_.last) passed_over_last_ = receiver;

    std::size_t index = routes_.targets.size();
    if (compression) index = encoders_.try_emplace({value, compression->codec}, index).first->second;
    if (index == routes_.targets.size()) add_target(std::move(takes), compression);
    routes_.of_output.push_back(index);
    Target& target = routes_.targets[index];
    target.is_jpeg = stored == ValueKind::jpeg;
    if (outlet.kind == nullptr) return;
    if (target.encoding) target.encoding->bare |= outlet.kind->container == nullptr;
    target.outlets.push_back(std::move(outlet));
  }

  Routes finish() && {
    // `hevc` into a lone .h264 file is a slip, which encoding the picture afresh would hide.
    if (passed_over_last_ && !taken_.contains(script_.last)) throw script_.refusal(script_.last, *passed_over_last_);
    for (ValueId value = 1; value <= script_.steps.size(); ++value) {
      if (script_.kind_of(value) == ValueKind::picture || taken_.contains(value)) continue;
      context_.note(
          fmt::format("no output takes the stream of '{}', so it is not encoded", script_.maker_of(value).text));
    }
    return std::move(routes_);
  }

 private:
  void add_target(Output takes, const std::optional<ops::Compression>& compression) {
    Target& target = routes_.targets.emplace_back(Target{std::move(takes)});
    if (!compression) return;
    target.encoding = {.compression = *compression, .live = context_.is_live(), .threads = context_.threads()};
    target.encode_on(std::nullopt);
  }

  const Job& job_;
  io::Context& context_;
  Script script_;
  Routes routes_;
  std::map<std::pair<ValueId, ValueKind>, std::size_t> encoders_;
  std::set<ValueId> taken_;
  /// An output that stores a stream, but not the one that the pipeline ends with.
  std::optional<std::string> passed_over_last_;
};

}  // namespace

void Target::encode_on(std::optional<int> gpu) {
  encoding.value().gpu = gpu;
  takes.formats = encoding->formats();
  takes.even_size = true;
}

std::string Target::encoder_summary(Device device) const {
  if (is_jpeg) return device.kind == Device::Kind::cuda ? "JPEG by the GPU" : "JPEG by libjpeg-turbo";
  return encoding ? encoding->summary() : "";
}

std::unique_ptr<io::Sink> Target::make_sink(io::Context& context) const {
  if (encoder) return io::make_video_sink(*encoder, outlets, context);
  const io::Outlet* outlet = outlets.empty() ? nullptr : &outlets.front();
  if (outlet != nullptr && outlet->kind->make != nullptr) return outlet->kind->make(*outlet->path, context);
  return is_jpeg ? io::make_motion_jpeg_sink(outlet, context) : nullptr;
}

Routes route(const Job& job, io::Context& context) {
  Router router(job, context);
  for (const Destination& destination : job.outputs) router.add(destination);
  if (job.outputs.empty()) {
    router.add({"null"});
    context.note("no output was named, so the result is dropped");
  }
  return std::move(router).finish();
}

}  // namespace framelane::runtime
