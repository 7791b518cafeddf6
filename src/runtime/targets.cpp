#include "runtime/targets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "io/address.hpp"
#include "io/source.hpp"

namespace framelane::runtime {
namespace {

using language::Script;
using language::ValueId;

using Encoder = ops::Compression::Encoder;
using Holds = io::SinkKind::Holds;
using io::Place;

std::string extension_for(const Destination& destination, const Script& script) {
  if (destination.path == "raw:-") return ".raw";
  if (destination.path != "-") return io::extension_of(destination.path);
  const Output anything{.name = destination.value, .kinds = io::sink_kind(Place::nowhere).takes.kinds};
  switch (script.kind_of(script.value_for(anything, "standard output"))) {
    case ValueKind::picture:
      break;
    case ValueKind::jpeg:
      return ".mjpeg";
    case ValueKind::h264:
      return ".h264";
    case ValueKind::hevc:
      return ".hevc";
    case ValueKind::blobs:
    case ValueKind::corners:
    case ValueKind::tracks:
      return ".jsonl";
  }
  return ".y4m";
}

Place place_of(std::string_view text) {
  if (text == "null") return Place::nowhere;
  if (text == "window") return Place::window;
  if (io::is_rtsp(text)) return Place::server;
  if (io::scheme_of(text) == "http") return Place::page;
  io::refuse_url(text);
  return Place::file;
}

bool holds_lists(const io::Outlet& file) { return is_list(file.kind->takes.kinds.front()); }

bool is_recording(const io::Outlet& file) { return !holds_lists(file) && !file.path->is_standard_output(); }

void check_name(const io::Outlet& file, const Job& job) {
  const bool is_still = file.kind->holds == Holds::one;
  if (file.trigger && !is_still && file.kind->make != nullptr) {
    throw UsageError(fmt::format("--when needs compressed video or stills, which {} does not hold", file.name));
  }
  const bool may_be_several = file.trigger || (job.segment && !is_still && !file.path->is_standard_output());
  if (may_be_several && is_recording(file) && !file.path->is_series()) {
    throw UsageError(fmt::format("{} makes several files, so {} needs {{time}} or %06d in its name",
                                 file.trigger ? "--when" : "--segment", file.name));
  }
  if (!may_be_several && file.kind->holds == Holds::many && file.path->numbered()) {
    throw UsageError(fmt::format(
        "{} is one file, so it takes no frame number, nor the {{name}} of each picture; write %% for a percent sign",
        file.name));
  }
}

void describe(io::Outlet& outlet, const Destination& destination, const Script& script, const Job& job,
              io::Context& context) {
  const std::string& text = destination.path;
  const Place place = place_of(text);
  if (place == Place::file) {
    outlet.kind = &io::sink_kind(extension_for(destination, script));
    outlet.path = std::make_unique<io::OutputPath>(text == "raw:-" ? "-" : text, job.input, context, job.overwrite);
    outlet.name = outlet.path->name();
    if (job.when && is_recording(outlet)) outlet.trigger = job.when;
    return check_name(outlet, job);
  }
  outlet.kind = &io::sink_kind(place);
  if (place == Place::server || place == Place::page) outlet.address = io::Address::of(text);
  outlet.name = outlet.address ? outlet.address->name() : text;
  if (outlet.kind->is_preview() && !destination.value.empty()) {
    outlet.name = fmt::format("@{}={}", destination.value, outlet.name);
  }
}

class Discarding final : public io::Sink {
 public:
  explicit Discarding(io::Outlet& outlet) : outlet_(outlet) {}

  void write(const io::Picture& picture) override { outlet_.discard(picture.tags); }
  void finish(const io::Sound*) override {}

 private:
  io::Outlet& outlet_;
};

class Router {
 public:
  Router(const Job& job, io::Context& context, std::optional<ValueKind> coded)
      : job_(job), context_(context), coded_(coded), script_(language::parse(job.pipeline)) {}

  void add(const Destination& destination) {
    io::Outlet& outlet = *routes_.outlets.emplace_back(std::make_unique<io::Outlet>());
    describe(outlet, destination, script_, job_, context_);
    const io::SinkKind& kind = *outlet.kind;
    Output takes = kind.takes;
    takes.name = destination.value;
    // A file that adds no encoder of its own stores only pictures.
    if (outlet.path && takes.kinds.front() == ValueKind::picture) takes.kinds = {ValueKind::picture};
    const ValueId value = script_.value_for(takes, outlet.name);
    taken_.insert(value);

    const bool is_picture = script_.kind_for(takes, value) == ValueKind::picture;
    const ValueKind stored = is_picture ? takes.kinds.front() : script_.kind_of(value);
    const bool adds_encoder =
        is_picture && stored != ValueKind::picture && kind.holds == Holds::many && !kind.is_preview();
    if (adds_encoder && takes.name.empty() && value != script_.last) passed_over_last_ = outlet.name;
    if (adds_encoder && value == 0 && !outlet.trigger && coded_ && std::ranges::count(takes.kinds, *coded_) > 0) {
      return routes_.copies.push_back(&outlet);
    }

    const bool is_video = stored == ValueKind::h264 || stored == ValueKind::hevc;
    Target& target = is_video ? encoder_for(value, stored, std::move(takes))
                              : routes_.targets.emplace_back(Target{std::move(takes)});
    target.outlets.push_back(&outlet);
    target.is_jpeg = stored == ValueKind::jpeg;
    target.is_list = is_list(stored);
    target.stays_on_gpu = kind.place == Place::nowhere && stored == ValueKind::picture;
    if (!target.encoding) return;
    target.encoding->bare |= outlet.path && kind.container == nullptr;
    target.encoding->live |= kind.place == Place::server;
  }

  void add_trigger(const Trigger& trigger) {
    constexpr Seconds longest_before{600};
    if (!(trigger.before >= Seconds{} && trigger.before <= longest_before && trigger.after >= Seconds{})) {
      throw UsageError("--before must be from 0s to 10m, and --after cannot be negative");
    }
    if (const ValueKind kind = script_.kind_of(script_.value_named(trigger.value)); !is_list(kind)) {
      throw UsageError(
          fmt::format("--when needs a list such as that of blobs, and @{} is {}", trigger.value, ops::describe(kind)));
    }
    if (std::ranges::none_of(routes_.outlets, [](const auto& outlet) { return outlet->trigger.has_value(); })) {
      throw UsageError("--when needs a video file or numbered stills among the outputs");
    }
    routes_.trigger = std::make_unique<io::Outlet>();
    routes_.trigger->kind = &io::sink_kind(Place::nowhere);
    routes_.trigger->name = "--when";
    routes_.targets.push_back(
        {.takes = {.name = trigger.value}, .outlets = {routes_.trigger.get()}, .is_list = true, .is_trigger = true});
  }

  Routes finish() && {
    // `hevc` into a lone .h264 file is a slip, which encoding the picture afresh would hide.
    if (passed_over_last_ && !taken_.contains(script_.last)) throw script_.refusal(script_.last, *passed_over_last_);
    for (ValueId value = 1; value <= script_.steps.size(); ++value) {
      if (script_.kind_of(value) == ValueKind::picture || is_list(script_.kind_of(value)) || taken_.contains(value))
        continue;
      context_.note(
          fmt::format("no output takes the stream of '{}', so it is not encoded", script_.maker_of(value).text));
    }
    routes_.report = path_for(job_.report);
    routes_.trace = path_for(job_.trace);
    return std::move(routes_);
  }

 private:
  [[nodiscard]] std::unique_ptr<io::OutputPath> path_for(const std::string& text) const {
    io::refuse_url(text);
    return text.empty() ? nullptr : std::make_unique<io::OutputPath>(text, job_.input, context_, job_.overwrite);
  }

  Target& encoder_for(ValueId value, ValueKind codec, Output takes) {
    const auto [known, is_new] = encoders_.try_emplace({value, codec}, routes_.targets.size());
    if (!is_new) return routes_.targets[known->second];
    Target& target = routes_.targets.emplace_back(Target{std::move(takes)});
    if (script_.kind_of(value) == codec) target.encoder_step = value;
    target.encoding = {.compression = target.encoder_step
                                          ? ops::Compression::of(codec, script_.maker_of(value).arguments)
                                          : ops::Compression{codec},
                       .live = context_.is_live(),
                       .threads = context_.threads()};
    target.encode_on(std::nullopt);
    return target;
  }

  const Job& job_;
  io::Context& context_;
  std::optional<ValueKind> coded_;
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

bool Target::needs_nvenc() const { return encoding && encoding->compression.encoder == Encoder::nvenc; }

void Target::choose_encoder(Device device) {
  const bool automatic = encoding && encoding->compression.encoder == Encoder::automatic;
  if (needs_nvenc() || (automatic && device.kind == Device::Kind::cuda)) encode_on(device.index);
}

void Target::open_encoder(io::Context& context, const std::function<io::Picture()>& sample) {
  if (!encoding) return;
  const std::string outputs = io::names_of(outlets);
  const auto open = [&] {
    const io::Picture picture = sample();
    encoder = std::make_unique<io::VideoEncoder>(*encoding, picture.frame.type(), picture.tags, outputs);
  };
  try {
    open();
  } catch (const io::EncoderError& error) {
    if (!encoding->gpu) throw;
    if (needs_nvenc()) throw Error(fmt::format("cannot encode {} with NVENC: {}", outputs, error.cause()));
    encode_on(std::nullopt);
    open();
    context.note(
        fmt::format("{} encodes {}, because NVENC cannot: {}", encoding->encoder_name(), outputs, error.cause()));
  }
}

std::string Target::encoder_summary(Device device) const {
  if (is_list) return "a list";
  if (is_jpeg) return device.kind == Device::Kind::cuda ? "JPEG by the GPU" : "JPEG by libjpeg-turbo";
  return encoding ? encoding->summary() : "";
}

std::unique_ptr<io::Sink> Target::make_sink(io::Context& context) const {
  if (encoder) return io::make_video_sink(*encoder, outlets, context);
  if (kind().make != nullptr) return kind().make(*outlets.front(), context);
  return is_jpeg ? io::make_motion_jpeg_sink(outlets, context) : std::make_unique<Discarding>(*outlets.front());
}

Routes route(const Job& job, io::Context& context, std::optional<ValueKind> coded) {
  if (job.segment && !(*job.segment >= Seconds(0.1))) throw UsageError("--segment must be at least 0.1s");
  Router router(job, context, coded);
  for (const Destination& destination : job.outputs) router.add(destination);
  if (job.outputs.empty()) {
    router.add({"null"});
    context.note("no output was named, so the result is dropped");
  }
  const auto is_file = [](const Destination& output) { return place_of(output.path) == Place::file; };
  if (job.segment && std::ranges::none_of(job.outputs, is_file))
    throw UsageError("--segment needs a file among the outputs");
  if (job.when) router.add_trigger(*job.when);
  return std::move(router).finish();
}

}  // namespace framelane::runtime
