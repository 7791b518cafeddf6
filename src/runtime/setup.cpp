#include "runtime/setup.hpp"

#include <fmt/format.h>

#include <filesystem>

namespace framelane::runtime {
namespace {

using Holds = io::SinkKind::Holds;

/// CUDA takes most of a second to start, in which a few cores get through about this many pixels.
constexpr double small_job_pixels = 500e6;

Target target_of(const Destination& destination, const Job& job) {
  const std::string& text = destination.path;
  if (text == "null") return {.takes = {.name = destination.value}};
  io::refuse_url(text);
  const bool piped = text == "-" || text == "raw:-";
  const io::SinkKind& kind = io::sink_kind(!piped ? io::extension_of(text) : text == "-" ? ".y4m" : ".raw");
  Target target{.kind = &kind, .takes = kind.takes};
  target.path = std::make_unique<io::OutputPath>(piped ? "-" : text, job.input, job.overwrite);
  target.takes.name = destination.value;
  if (kind.holds == Holds::many && target.path->numbered()) {
    throw UsageError(fmt::format("{} is one file, so it takes no frame number; write %% for a percent sign", text));
  }
  return target;
}

double pixels_of(const FrameType& type) { return static_cast<double>(type.size.width) * type.size.height; }

bool has_nvidia_driver() {
  std::error_code absent;
  return std::filesystem::exists("/dev/nvidiactl", absent);
}

}  // namespace

Setup::Setup(const Job& job, Purpose purpose, io::Context& context) : job_(job), context_(context) {
  for (const Destination& destination : job.outputs) targets_.push_back(target_of(destination, job));
  if (targets_.empty()) {
    targets_.emplace_back();
    context.note("no output was named, so the result is dropped");
  }
  const Pipeline unpadded = make_pipeline(Device::cpu(), false);
  check_paths(purpose);
  if (purpose == Purpose::run) {
    const std::string reason = why_unusable(job.device);
    if (!reason.empty()) throw Error(fmt::format("cannot use {}: {}", name(job.device), reason));
  }
  reader_ = std::make_unique<Reader>(job.input, job.selection, context);
  // A decoder is chosen before the first frame, so a large input decides alone. Large outputs can still ask for the
  // GPU.
  device_ = choose_device({{.size = reader_->info().size}});
  if (purpose == Purpose::run && device_.kind == Device::Kind::cuda) reader_->decode_on(device_.index);
  reader_->start();
  const std::vector<FrameType> outputs = unpadded.output_types(reader_->first_type());
  check_frames(outputs);
  std::vector<FrameType> frames = outputs;
  frames.push_back(reader_->first_type());
  if (device_.kind == Device::Kind::cpu) device_ = choose_device(frames);
}

Pipeline Setup::make_pipeline(Device device, bool even_sizes) const {
  PipelineOptions options{.device = device, .threads = job_.threads, .outputs = {}, .fuse = job_.fuse};
  options.planar_input = reader_ && reader_->uses_nvdec();
  for (const Target& target : targets_) options.outputs.emplace_back(target.takes).even_size &= even_sizes;
  return Pipeline(job_.pipeline, std::move(options));
}

void Setup::check_paths(Purpose purpose) const {
  std::vector<const io::OutputPath*> paths;
  for (const Target& target : targets_) {
    if (target.is_null()) continue;
    target.path->check_against_input();
    for (const io::OutputPath* earlier : paths) target.path->check_against(*earlier);
    paths.push_back(target.path.get());
  }
  if (purpose == Purpose::explain) return;
  for (const io::OutputPath* path : paths) path->check_against_existing();
}

void Setup::check_frames(const std::vector<FrameType>& outputs) {
  for (std::size_t i = 0; i < targets_.size(); ++i) {
    const Target& target = targets_[i];
    if (target.is_null()) continue;
    if (target.kind->holds == Holds::one && !target.path->numbered() && reader_->has_several_frames()) {
      throw UsageError(
          fmt::format("{} holds one picture, but {} has more; put %05d in the name to keep them all, or add --frames 1",
                      target.path->name(), reader_->info().name));
    }
    const Size size = outputs[i].size;
    const Size input = reader_->first_type().size;
    const io::Ratio aspect = reader_->first_tags().aspect;
    if (aspect.numerator != aspect.denominator && size.width * input.height != size.height * input.width) {
      context_.note(fmt::format("the input's pixels are {}:{}, and outputs are tagged so even if resize stretches them",
                                aspect.numerator, aspect.denominator));
    }
    if (target.takes.even_size && (size.width % 2 != 0 || size.height % 2 != 0)) {
      context_.note(fmt::format("{} needs an even size, so the last column or row of {}x{} is repeated",
                                target.path->name(), size.width, size.height));
    }
  }
}

Device Setup::choose_device(const std::vector<FrameType>& types) const {
  if (job_.device.kind != Device::Kind::automatic) return job_.device;
  double pixels = 0;
  for (const FrameType& type : types) pixels = std::max(pixels, pixels_of(type));
  const std::optional<std::int64_t> frames = reader_->expected_frames();
  if (frames && static_cast<double>(*frames) * pixels < small_job_pixels) return Device::cpu();

  const std::string reason = why_unusable(Device::cuda());
  if (reason.empty()) return Device::cuda();
  if (has_nvidia_driver()) context_.note(fmt::format("the GPU is not used: {}", reason));
  return Device::cpu();
}

}  // namespace framelane::runtime
