#include "runtime/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "io/optimised.hpp"

namespace framelane::runtime {
namespace {

/// A lane that is busier than this cannot be counted on to keep up.
constexpr double saturated = 0.9;
/// Shares of the frames. Fewer drops are a hiccup and not a limit.
constexpr double many_drops = 0.01;
constexpr double many_unshown = 0.1;
/// If all stages together are no busier than this, the time goes between them.
constexpr double mostly_idle = 0.5;

struct Verdict {
  std::string limit;
  std::string sentence;
};

bool passes(const OutputReport& output, std::size_t stage) { return std::ranges::count(output.stages, stage) > 0; }

class Judge {
 public:
  Judge(const Report& report, const Circumstances& circumstances) : report_(report), circumstances_(circumstances) {
    for (const StageReport& stage : report.stages) loads_[stage.lane] += stage.busy;
    for (std::size_t i = 0; i < report.stages.size(); ++i) {
      const auto needs_it = [&](const OutputReport& output) { return !is_shown(output) && passes(output, i); };
      if (report.stages[i].kind <= StageKind::download || std::ranges::any_of(report.outputs, needs_it)) {
        pace_setters_.push_back(i);
      }
    }
  }

  [[nodiscard]] Verdict operator()() const {
    if (!report_.failure.empty()) return {"failure", "The run failed: " + report_.failure};
    const StageReport* busiest = busiest_of(pace_setters_);
    if (busiest == nullptr) return {"source", "No frame was processed"};
    if (circumstances_.is_paced) return when_paced(*busiest);
    if (const Seconds setting_up = report_.start_up + report_.elapsed - circumstances_.running;
        setting_up > circumstances_.running) {
      return on_start_up(setting_up);
    }
    double all = 0;
    for (const std::size_t stage : pace_setters_) all += report_.stages[stage].busy;
    if (all > mostly_idle) return on_stage(*busiest);
    return {"hand-over",
            fmt::format("No stage limits the run: none is busy for more than {:.0f}% of the time, and the rest goes on "
                        "threads that start and hand frames over; for work this light, call a Pipeline directly",
                        100 * load_of(*busiest))};
  }

 private:
  [[nodiscard]] bool is_shown(const OutputReport& output) const {
    return !output.stages.empty() && report_.stages[output.stages.back()].kind == StageKind::display;
  }
  [[nodiscard]] bool is_on_gpu() const { return report_.device.kind == Device::Kind::cuda; }
  [[nodiscard]] double load_of(const StageReport& stage) const { return std::min(loads_.at(stage.lane), 1.0); }
  [[nodiscard]] double share_of(std::int64_t frames) const {
    return static_cast<double>(frames) / static_cast<double>(std::max<std::int64_t>(report_.frames_in, 1));
  }

  /// The longest stage of the busiest lane.
  [[nodiscard]] const StageReport* busiest_of(const std::vector<std::size_t>& stages) const {
    const auto found = std::ranges::max_element(stages, {}, [&](std::size_t i) {
      return std::pair{loads_.at(report_.stages[i].lane), report_.stages[i].busy};
    });
    return found != stages.end() ? &report_.stages[*found] : nullptr;
  }

  /// A paced input loses frames where the run is too slow, so the drops say where to look.
  [[nodiscard]] Verdict when_paced(const StageReport& busiest) const {
    for (const OutputReport& output : report_.outputs) {
      if (is_shown(output) || share_of(output.dropped.output) <= many_drops) continue;
      std::vector<std::size_t> own = output.stages;
      std::erase_if(own, [&](std::size_t i) { return report_.stages[i].kind < StageKind::download; });
      if (!own.empty()) return on_stage(*busiest_of(own));
    }
    const Drops& first = report_.outputs.front().dropped;
    if (load_of(busiest) > saturated || share_of(first.compute) > many_drops) return on_stage(busiest);
    if (const std::int64_t lost = first.missed + first.incomplete; share_of(lost) > many_drops) {
      return {"source", fmt::format("The source limits the run: {} of its {} frames did not arrive whole; a smaller "
                                    "format, a lower --fps or a better link would help",
                                    lost, report_.frames_in)};
    }
    for (const OutputReport& output : report_.outputs) {
      if (is_shown(output) && share_of(output.dropped.output) > many_unshown) return on_display(output);
    }
    return {"source",
            fmt::format("The source sets the pace and all else keeps up, with '{}' the busiest at {:.0f}% of the "
                        "time; only a faster source would give more frames",
                        busiest.name, 100 * load_of(busiest))};
  }

  [[nodiscard]] Verdict on_display(const OutputReport& output) const {
    const StageReport* slowest = &report_.stages[output.stages.back()];
    for (const StageReport& stage : report_.stages) {
      if (stage.kind == StageKind::display && stage.mean > slowest->mean) slowest = &stage;
    }
    return {slowest->name,
            fmt::format("The display limits {0}, and nothing else: it showed {1} of {2} frames, at {3} each; {4}",
                        output.name, output.frames, report_.frames_in, name(slowest->mean), remedy_for(*slowest))};
  }

  [[nodiscard]] Verdict on_start_up(Seconds setting_up) const {
    const Seconds opening = setting_up - report_.starting_cuda - report_.compiling;
    const Seconds longest = std::max({opening, report_.starting_cuda, report_.compiling});
    const char* cause = longest == opening                 ? "opening the input and the outputs; one run over many "
                                                             "frames or a folder would pay that once"
                        : longest == report_.starting_cuda ? "starting CUDA; --device cpu suits a job this small"
                        : is_on_gpu() ? "compiling kernels; they are cached, so the next run will start sooner"
                                      : "planning; one run over many frames or a folder would pay that once";
    return {"start-up", fmt::format("Start-up limits the run: of its {}, {} went on {}",
                                    name(report_.start_up + report_.elapsed), name(longest), cause)};
  }

  [[nodiscard]] Verdict on_stage(const StageReport& stage) const {
    return {stage.name,
            fmt::format("{} limits the run: '{}' takes {} a frame, {:.0f}% of the time; {}", culprit_of(stage.kind),
                        stage.name, name(stage.mean), 100 * stage.busy, remedy_for(stage))};
  }

  [[nodiscard]] static std::string_view culprit_of(StageKind kind) {
    switch (kind) {
      case StageKind::read:
        return "The source";
      case StageKind::decode:
        return "Decoding";
      case StageKind::pin:
        return "Host memory";
      case StageKind::launch:
        return "Launching kernels";
      case StageKind::upload:
      case StageKind::download:
        return "PCIe";
      case StageKind::compute:
        return "Compute";
      case StageKind::encode:
        return "The encoder";
      case StageKind::write:
        return "The disk, pipe or network";
      case StageKind::display:
        break;
    }
    return "The display";
  }

  [[nodiscard]] std::string_view remedy_for(const StageReport& stage) const {
    switch (stage.kind) {
      case StageKind::read:
        return "a faster disk or producer would help, and no change to the pipeline would";
      case StageKind::decode:
        if (report_.frames_in == 1)
          return "a smaller or less compressed picture would help, and so would a folder of them in one run";
        return report_.decoder.starts_with("NVDEC") ? "a smaller video, or more key frames to split it at, would help"
               : report_.decoder.empty()            ? "more cores, or smaller or less compressed pictures, would help"
               : is_on_gpu()                        ? "more cores, or H.264 or HEVC that NVDEC takes, would help"
                                                    : "more cores, or a GPU with NVDEC, would help";
      case StageKind::pin:
        return "--device cpu needs no such copy, and NVDEC none for the video that it takes";
      case StageKind::launch:
        return "frames this small are quicker with --device cpu";
      case StageKind::upload:
        return "a smaller input format, such as packed Bayer or H.264, or --device cpu would help";
      case StageKind::download:
        return "ending with resize, convert nv12 or jpeg would bring back fewer bytes";
      case StageKind::compute:
        return !circumstances_.is_fused ? "leaving out --no-fuse would help"
               : is_on_gpu()            ? "an earlier resize, crop or gray would help"
                                        : "a GPU, more cores, or an earlier resize, crop or gray would help";
      case StageKind::encode:
        return remedy_for_encoder(stage);
      case StageKind::write:
        return "a faster one, or a more compressed output, would help";
      case StageKind::display:
        break;
    }
    return "a faster screen or OpenGL driver, or a resize before it, would help";
  }

  [[nodiscard]] std::string_view remedy_for_encoder(const StageReport& stage) const {
    const auto has_stage = [&](const OutputReport& output) { return passes(output, &stage - report_.stages.data()); };
    const std::string& encoder = std::ranges::find_if(report_.outputs, has_stage)->encoder;
    return encoder.empty()               ? "more cores, or a quicker format such as .jpg or .ppm, would help"
           : encoder.starts_with("JPEG") ? "more cores, a GPU or a smaller picture would help"
           : encoder.ends_with("NVENC")
               ? "a faster preset= or a smaller picture would help"
               : "a faster preset=, more cores, a smaller picture or a GPU with NVENC would help";
  }

  const Report& report_;
  const Circumstances& circumstances_;
  /// For each lane.
  std::map<std::string, double> loads_;
  /// All stages but the previews', which hold nothing up.
  std::vector<std::size_t> pace_setters_;
};

}  // namespace

void judge(Report& report, const Circumstances& circumstances) {
  const auto [limit, sentence] = Judge(report, circumstances)();
  report.limited_by = limit;
  report.verdict = circumstances.is_optimised
                       ? sentence + "."
                       : fmt::format("{}; but {}, so first {}.", sentence, io::not_optimised, io::how_to_optimise);
}

}  // namespace framelane::runtime
