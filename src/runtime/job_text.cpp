#include <fmt/format.h>

#include "framelane/run.hpp"
#include "image/names.hpp"
#include "image/parse.hpp"
#include "runtime/setup.hpp"

namespace framelane {
namespace {

std::string describe_input(const runtime::Reader& reader) {
  const std::optional<std::int64_t> frames = reader.expected_frames();
  const std::string count = !frames ? "" : *frames == 1 ? ", 1 frame" : fmt::format(", {} frames", *frames);
  return fmt::format("Input\n  {} ({}): {}{}\n", reader.info().name, reader.info().kind, name(reader.first_type()),
                     count);
}

std::string describe_transfers(runtime::Setup& setup, const std::vector<FrameType>& outputs) {
  if (setup.device().kind != Device::Kind::cuda) return "Transfers\n  none\n";
  std::size_t down = 0;
  bool jpeg = false;
  for (std::size_t i = 0; i < setup.targets().size(); ++i) {
    const runtime::Target& target = setup.targets()[i];
    jpeg |= target.is_jpeg;
    const bool stays =
        target.stays_on_gpu || target.kind().place == io::Place::window || (target.encoding && target.encoding->gpu);
    if (!stays && !target.is_jpeg && !target.is_list) down += packed_bytes(outputs[i]);
  }
  return fmt::format(
      "Transfers\n  {} bytes up and {} bytes{} down a frame, in pinned memory, beside the kernels\n{}",
      packed_bytes(setup.reader().first_type()), down, jpeg ? " and the JPEG" : "",
      setup.reader().laps().decoder().empty() ? "" : "  If NVDEC takes the video, only its compressed bytes go up\n");
}

std::string describe_target(const runtime::Target& target) {
  if (!target.encoding) return fmt::format("{} ({})", io::names_of(target.outlets), target.kind().summary);
  const bool may_fall_back =
      target.encoding->gpu && target.encoding->compression.encoder != ops::Compression::Encoder::nvenc;
  return fmt::format("{} ({}{})", io::names_of(target.outlets), target.encoding->summary(),
                     may_fall_back ? " if the GPU has it, and otherwise downloaded and encoded in software" : "");
}

std::string describe_outputs(const runtime::Setup& setup, const std::vector<FrameType>& outputs) {
  std::string text = "Outputs\n";
  for (const io::Outlet* copy : setup.routes().copies)
    text += fmt::format("  {} ({})\n", copy->name, setup.copy_summary());
  for (std::size_t i = 0; i < setup.targets().size(); ++i) {
    const runtime::Target& target = setup.targets()[i];
    text += fmt::format("  {}: {}{}\n", describe_target(target), name(outputs[i]),
                        target.takes.name.empty() ? "" : " from @" + target.takes.name);
  }
  return text;
}

}  // namespace

std::string explain(const Job& job) {
  io::Context context(job.threads, io::is_live(job.input), job.segment);
  runtime::Setup setup(job, runtime::Setup::Purpose::explain, context);
  const Pipeline pipeline = setup.make_pipeline();
  const FrameType input = setup.reader().first_type();
  const std::vector<FrameType> outputs = pipeline.output_types(input);
  std::string text = describe_input(setup.reader()) + pipeline.explain(input) + describe_transfers(setup, outputs) +
                     describe_outputs(setup, outputs);
  if (const std::vector<std::string> notes = context.notes(); !notes.empty()) {
    text += fmt::format("Notes\n  {}\n", fmt::join(notes, "\n  "));
  }
  return text;
}

Destination parse_destination(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (!text.starts_with('@') || equals == std::string_view::npos || equals > text.find("://"))
    return {std::string(text)};
  return {std::string(text.substr(equals + 1)), std::string(text.substr(1, equals - 1))};
}

std::variant<std::int64_t, Seconds> parse_start(std::string_view text) {
  if (const std::optional<std::int64_t> index = parse_integer(text)) return *index;
  const std::optional<double> seconds =
      text.ends_with('s') ? parse_number(text.substr(0, text.size() - 1)) : std::nullopt;
  if (seconds) return Seconds(*seconds);
  throw UsageError(
      fmt::format("{} is not a start; use a frame's index such as 300, or a time such as 12.5s", quote(text)));
}

Seconds parse_duration(std::string_view text) {
  const double unit = text.ends_with('s') ? 1 : text.ends_with('m') ? 60 : text.ends_with('h') ? 3600 : 0;
  const std::optional<double> number = unit > 0 ? parse_number(text.substr(0, text.size() - 1)) : std::nullopt;
  if (number && *number >= 0) return Seconds(*number * unit);
  throw UsageError(
      fmt::format("{} is not a length of time; use a number and a unit, such as 90s, 10m or 1.5h", quote(text)));
}

Control parse_control(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) return {std::string(text), ""};
  return {std::string(text.substr(0, equals)), std::string(text.substr(equals + 1))};
}

double parse_fps(std::string_view text) {
  const std::size_t slash = text.find('/');
  const std::optional<double> frames = parse_number(text.substr(0, slash));
  const std::optional<double> seconds = slash == std::string_view::npos ? 1 : parse_number(text.substr(slash + 1));
  if (frames && seconds && *seconds > 0) return *frames / *seconds;
  throw UsageError(fmt::format("{} is not a frame rate; use a number such as 25, 29.97 or 30000/1001", quote(text)));
}

}  // namespace framelane
