#include "ops/compression.hpp"
#include "ops/descriptor.hpp"

namespace framelane::ops {
namespace {

void check_rate_control(const Arguments& arguments) {
  if (arguments.has("bitrate") && arguments.has("quality")) {
    throw ArgumentError("quality", "give either a bitrate or a quality, since each decides the other");
  }
}

std::vector<Parameter> video_parameters(std::string_view software, std::string_view usual_quality) {
  return {{.name = "bitrate",
           .summary = "The mean size of the stream, which a live input does not exceed",
           .takes = Takes::bitrate,
           .low = 10e3,
           .high = 800e6,
           .otherwise = "whatever the quality needs"},
          {.name = "quality",
           .summary = "The constant rate factor: lower is better and larger",
           .takes = Takes::integer,
           .low = 1,
           .high = 51,
           .otherwise = usual_quality},
          {.name = "encoder",
           .summary = "Auto is NVENC when the pipeline runs on a GPU that has it",
           .words = {"auto", "nvenc", software},
           .preset = "auto"},
          {.name = "preset",
           .summary = "Slower ones give a smaller stream of the same quality",
           .words = {presets.begin(), presets.end()},
           .otherwise = "veryfast up to 1080p and ultrafast above; fast on NVENC"}};
}

}  // namespace

Compression Compression::of(ValueKind codec, const Arguments& arguments) {
  const std::optional<Word> speed = arguments.find<Word>("preset");
  return {codec, arguments.choice<Encoder>("encoder", {Encoder::automatic, Encoder::nvenc, Encoder::software}).value(),
          arguments.find<int>("bitrate"), arguments.find<int>("quality"),
          speed ? std::optional(speed->index) : std::nullopt};
}

JpegSettings JpegSettings::of(const Arguments& arguments) {
  using enum Format;
  return {arguments.get<int>("quality"),
          {arguments.choice<Format>("sampling", {yuv420p, yuv422p, yuv444p}).value(), gray}};
}

std::vector<Descriptor> encoder_steps() {
  return {
      {.name = "jpeg",
       .summary = "Encodes each frame as a baseline JPEG file, grey if the picture is",
       .details = "See [JPEG](jpeg.md).",
       .example = "jpeg quality=75",
       .parameters = {{.name = "quality",
                       .summary = "On libjpeg's scale: higher is better and larger",
                       .takes = Takes::integer,
                       .low = 1,
                       .high = 100,
                       .preset = "90"},
                      {.name = "sampling",
                       .summary = "The resolution of chroma",
                       .words = {"420", "422", "444"},
                       .preset = "420"}},
       .gives = ValueKind::jpeg},
      {.name = "h264",
       .summary = "Encodes as H.264, in 8-bit 4:2:0",
       .example = "h264 bitrate=8M",
       .parameters = video_parameters("x264", "20, unless there is a bitrate"),
       .check = check_rate_control,
       .gives = ValueKind::h264},
      {.name = "hevc",
       .summary = "Encodes as HEVC, in 4:2:0, with 10 bits if the picture has more than 8",
       .example = "hevc quality=26",
       .parameters = video_parameters("x265", "22, unless there is a bitrate"),
       .check = check_rate_control,
       .gives = ValueKind::hevc},
  };
}

}  // namespace framelane::ops
