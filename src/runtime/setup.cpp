#include "runtime/setup.hpp"

#include <fmt/format.h>
#include <tbb/info.h>

#include <algorithm>
#include <filesystem>

#include "io/coded.hpp"

namespace framelane::runtime {
namespace {

using Holds = io::SinkKind::Holds;

/// CUDA takes most of a second to start and end, in which a core gets through about this many pixels of video.
constexpr double small_job_pixels_per_core = 100e6;

double pixels_of(const FrameType& type) { return static_cast<double>(type.size.width) * type.size.height; }

bool holds_sound(const std::unique_ptr<io::Outlet>& outlet) { return outlet->kind->container != nullptr; }

ValueKind kind_of(AVCodecID codec) {
  return codec == AV_CODEC_ID_H264 ? ValueKind::h264 : codec == AV_CODEC_ID_HEVC ? ValueKind::hevc : ValueKind::jpeg;
}

bool has_nvidia_driver() {
  std::error_code absent;
  return std::filesystem::exists("/dev/nvidiactl", absent);
}

}  // namespace

Setup::Setup(const Job& job, Purpose purpose, io::Context& context)
    : job_(job), context_(context), routes_(route(job, context)) {
  std::ignore = make_pipeline();
  check_paths(purpose);
  if (purpose == Purpose::run) {
    const std::string reason = try_device(job.device);
    if (!reason.empty()) throw Error(fmt::format("cannot use {}: {}", name(job.device), reason));
  }
  if (carries_sound()) context.set_audio_listener(&soundtrack_);
  reader_ = std::make_unique<Reader>(job.input, job.selection, soundtrack_, context);
  // A decoder is chosen before the first frame, so a large input decides alone. Large outputs can still ask for the
  // GPU.
  device_ = choose_device({{.size = reader_->info().size}});
  if (purpose == Purpose::run && device_.kind == Device::Kind::cuda) reader_->decode_on(device_.index);
  reader_->look();
  route_copies();
  const std::vector<FrameType> outputs = unpadded_pipeline().output_types(reader_->first_type());
  check_frames(outputs);
  note_lost_sound();
  std::vector<FrameType> frames = outputs;
  frames.push_back(reader_->first_type());
  if (device_.kind == Device::Kind::cpu) device_ = choose_device(frames);
  for (std::size_t i = 0; i < targets().size(); ++i) choose_encoder(i, purpose);
}

/// Only a live input is copied, and only if none of its frames is left out or given another time.
void Setup::route_copies() {
  const io::Coded* coded = reader_->sample().coded.get();
  const Selection& selection = job_.selection;
  const bool starts_late = std::visit([](auto start) { return start > decltype(start){}; }, selection.start);
  const bool is_retimed = job_.input.fps && (!io::is_camera(job_.input) || io::is_rtsp(job_.input.path));
  if (coded == nullptr || starts_late || selection.every > 1 || is_retimed) return;
  if (job_.input.format) return;  // It may say that the grey is a mosaic.
  coded_ = kind_of(coded->parameters->codec_id);
  routes_ = route(job_, context_, coded_);
}

std::string Setup::copy_summary() const {
  return fmt::format("{} from the input", coded_ == ValueKind::h264   ? "H.264"
                                          : coded_ == ValueKind::hevc ? "HEVC"
                                                                      : "JPEG");
}

std::vector<io::OutputPath*> Setup::paths() const {
  std::vector<io::OutputPath*> all;
  for (const auto& outlet : routes_.outlets) {
    if (outlet->path) all.push_back(outlet->path.get());
  }
  for (io::OutputPath* figures : {routes_.report.get(), routes_.trace.get()}) {
    if (figures != nullptr) all.push_back(figures);
  }
  return all;
}

PipelineOptions Setup::pipeline_options() const {
  PipelineOptions options{.device = device_, .threads = job_.threads, .outputs = {}, .fuse = job_.fuse};
  options.callbacks = job_.callbacks;
  options.planar_input = reader_ && reader_->laps().uses_nvdec();
  for (const Target& target : targets()) options.outputs.push_back(target.takes);
  // With only copies it is never run, but it is still checked and explained.
  if (targets().empty()) options.outputs.push_back(io::sink_kind(io::Place::nowhere).takes);
  return options;
}

Pipeline Setup::unpadded_pipeline() const {
  PipelineOptions options = pipeline_options();
  for (Output& output : options.outputs) output.even_size = false;
  return Pipeline(job_.pipeline, std::move(options));
}

bool Setup::carries_sound() const { return !job_.input.fps && std::ranges::any_of(routes_.outlets, holds_sound); }

void Setup::check_paths(Purpose purpose) const {
  const std::vector<io::OutputPath*> all = paths();
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (job_.selection.loop && all[i]->named_after_inputs()) {
      throw UsageError(
          fmt::format("--loop would bring each name in {} round again; use %05d in place of {{name}}", all[i]->name()));
    }
    all[i]->check_against_input();
    for (std::size_t earlier = 0; earlier < i; ++earlier) all[i]->check_against(*all[earlier]);
  }
  if (purpose == Purpose::explain) return;
  for (const io::OutputPath* path : all) path->check_against_existing();
}

void Setup::check_frames(const std::vector<FrameType>& outputs) {
  for (std::size_t i = 0; i < targets().size(); ++i) {
    const Target& target = targets()[i];
    for (const io::Outlet* outlet : target.outlets) {
      if (outlet->kind->holds != Holds::one || outlet->path->is_series() || !reader_->has_several_frames()) continue;
      throw UsageError(
          fmt::format("{} holds one picture, but {} has more; put %05d in the name to keep them all, or add --frames 1",
                      outlet->name, reader_->info().name));
    }
    const Size size = outputs[i].size;
    if (target.takes.even_size && (size.width % 2 != 0 || size.height % 2 != 0)) {
      context_.note(fmt::format("{} needs an even size, so the last column or row of {}x{} is repeated",
                                io::names_of(target.outlets), size.width, size.height));
    }
  }
}

void Setup::note_lost_sound() const {
  if (!reader_->sample().tags.has_audio) return;
  for (const auto& outlet : routes_.outlets) {
    const io::SinkKind& kind = *outlet->kind;
    const bool is_video = kind.holds == Holds::many && !is_list(kind.takes.kinds.front()) &&
                          (outlet->path || kind.place == io::Place::server);
    if (!is_video || (holds_sound(outlet) && carries_sound())) continue;
    context_.note(fmt::format("the input's audio is not carried over to {}, {}", outlet->name,
                              holds_sound(outlet) ? "because --fps replaces the timing" : "which cannot hold any"));
  }
}

std::string Setup::try_device(Device device) {
  const io::Clock::time_point began = io::Clock::now();
  std::string reason = why_unusable(device);
  if (device.kind == Device::Kind::cuda) starting_cuda_ += io::Clock::now() - began;
  return reason;
}

Device Setup::choose_device(const std::vector<FrameType>& types) {
  if (job_.device.kind != Device::Kind::automatic) return job_.device;
  if (std::ranges::any_of(targets(), &Target::needs_nvenc) && try_device(Device::cuda()).empty()) return Device::cuda();
  double pixels = 0;
  for (const FrameType& type : types) pixels = std::max(pixels, pixels_of(type));
  const std::optional<std::int64_t> frames = reader_->expected_frames();
  const int threads = std::min(context_.cores(), tbb::info::default_concurrency());
  const bool is_small = frames && static_cast<double>(*frames) * pixels < threads * small_job_pixels_per_core;
  // A live input's frames must each be in time, however few they are.
  if (is_small && (!context_.is_live() || frames == 1)) return Device::cpu();

  const std::string reason = try_device(Device::cuda());
  if (reason.empty()) return Device::cuda();
  if (has_nvidia_driver()) context_.note(fmt::format("the GPU is not used: {}", reason));
  return Device::cpu();
}

void Setup::choose_encoder(std::size_t index, Purpose purpose) {
  Target& target = routes_.targets[index];
  target.choose_encoder(device_);
  if (purpose == Purpose::explain) return;
  target.open_encoder(context_, [&] {
    const Pipeline pipeline = make_pipeline();
    const FrameType input = reader_->first_type();
    io::Tags tags = reader_->sample().tags;
    tags.aspect = io::to_ratio(pipeline.output_aspects(input, tags.aspect.value())[index]);
    return io::Picture{Frame(View{pipeline.output_types(input)[index]}, nullptr), tags};
  });
}

}  // namespace framelane::runtime
