#include "arguments.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <filesystem>

#include "framelane/error.hpp"

namespace framelane::cli {
namespace {

constexpr const char* examples = R"(Examples:
  framelane run /dev/video0 'debayer | resize 3840x2160' --format bayer_rggb8 -o take.mp4 -o window
  framelane run test: 'gray | sobel' -o http://:8080
  framelane run hall.avi 'gray | diff | threshold 25 | open 5 | close 5' -o motion.mp4
  framelane run photo.jpg 'gray | sobel' -o edges.png)";

/// An option whose text one of the library's functions reads.
template <class Value, class Parse>
CLI::Option* add_parsed(CLI::App& command, const std::string& name, Value& value, Parse parse,
                        const std::string& help) {
  return command.add_option_function<std::string>(
      name, [&value, parse](const std::string& text) { value = parse(text); }, help);
}

/// A glob that the shell has expanded puts its second file in the pipeline's place.
std::string refuse_second_input(const std::filesystem::path& pipeline) {
  if (pipeline.native().starts_with("rtsp")) return "this is an address; an output needs -o before it";
  std::error_code absent;
  if (!pipeline.has_extension() || !std::filesystem::is_regular_file(pipeline, absent)) return {};
  return pipeline.string() + " is a file, and there is one input; put a glob in quotes";
}

/// The parser's messages repeat what was typed, and an address may have a password in it.
std::string up_to_any_address(const std::string& message) {
  const std::size_t mark = message.find("://");
  return mark == std::string::npos ? message : message.substr(0, mark) + "://...";
}

void add_output_options(CLI::App& command, Job& job, std::vector<std::string>& outputs) {
  command
      .add_option("-o,--output", outputs,
                  ".mp4 .mkv .mov .h264 .hevc .y4m .png .jpg .tif .pgm .ppm .raw .jsonl .csv, -, raw:-, null, window, "
                  "http://[HOST]:PORT or rtsp://...")
      ->type_name("[@NAME=]OUTPUT")
      ->allow_extra_args(false);
  command.add_flag("--overwrite", job.overwrite, "Replace existing files, once the new ones are whole");
  command.add_option("--report", job.report, "Write each stage's time, the latencies and a verdict, and print them")
      ->type_name("F.json");
  command.add_option("--trace", job.trace, "Write a timeline for Perfetto")->type_name("F.json");
  add_parsed(command, "--segment", job.segment, parse_duration, "Start a new video file this often, such as 10m")
      ->type_name("TIME");
  const auto trigger = [&job]() -> Trigger& { return job.when ? *job.when : job.when.emplace(); };
  CLI::Option* when =
      command
          .add_option_function<std::string>(
              "--when",
              [trigger](const std::string& name) { trigger().value = name.substr(name.starts_with('@') ? 1 : 0); },
              "Record a clip for each spell in which this list is not empty")
          ->type_name("@NAME");
  for (const auto& [name, side] : {std::pair{"before", &Trigger::before}, {"after", &Trigger::after}}) {
    command
        .add_option_function<std::string>(
            std::string("--") + name,
            [trigger, member = side](const std::string& text) { trigger().*member = parse_duration(text); },
            std::string("The time to keep ") + name + " each spell, such as 3s")
        ->type_name("TIME")
        ->needs(when);
  }
}

CLI::App& add_job_options(CLI::App& command, Job& job) {
  Input& input = job.input;
  Selection& selection = job.selection;
  command
      .add_option("INPUT", input.path,
                  "A video, a still, a folder, a quoted glob, frames/%05d.png, a raw file, -, test:, /dev/videoN, "
                  "aravis:[ID] or rtsp://...")
      ->required()
      ->type_name("");
  command.add_option("PIPELINE", job.pipeline, "Steps joined by |, in quotes; `framelane ops` lists them")
      ->check(refuse_second_input)
      ->type_name("");

  add_parsed(command, "--device", job.device, parse_device, "auto, cpu, cuda or cuda:N")->type_name("DEVICE");
  command.add_option("--threads", job.threads, "CPU threads for the pipeline and each codec; 0 is one a core")
      ->check(CLI::Range(0, 1024).description(""))
      ->type_name("N");
  command.add_flag_callback(
      "--no-fuse", [&job] { job.fuse = false; }, "One pass a step, with the same result");

  add_parsed(command, "--start", selection.start, parse_start, "The first frame: an index, or a time such as 12.5s")
      ->type_name("N");
  command.add_option("--frames", selection.frames, "The most frames to process")->type_name("N");
  command.add_option("--every", selection.every, "Take every Nth frame")->type_name("N");
  command.add_flag("--loop", selection.loop, "Repeat the input");
  command.add_flag("--live", input.live, "Play a file or test: at its frame rate, as a camera would");

  const auto choose_format = [&input](const std::string& text) {
    input.motion_jpeg = text == "mjpeg";
    if (!input.motion_jpeg) input.format = parse_format(text);
  };
  command
      .add_option_function<std::string>("--format", choose_format,
                                        "Of a camera (also mjpeg), raw input or test:, or the mosaic in a grey file")
      ->type_name("FORMAT");
  add_parsed(command, "--size", input.size, parse_size, "Of a camera, raw input or test:")->type_name("WxH");
  command.add_option("--stride", input.stride, "From one row of raw input to the next")->type_name("BYTES");
  add_parsed(command, "--fps", input.fps, parse_fps, "The frame rate; 30 for raw input and test: unless told")
      ->type_name("RATE");
  const auto add_controls = [&input](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) input.controls.push_back(parse_control(text));
  };
  command
      .add_option_function<std::vector<std::string>>("--control", add_controls, "A camera's exposure, gain and so on")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
  return command;
}

}  // namespace

Request parse_arguments(int count, const char* const* arguments) {
  Request request;
  std::vector<std::string> outputs;
  CLI::App app("Fused video pipelines on GPU and CPU.", "framelane");
  app.set_version_flag("--version", "framelane " FRAMELANE_VERSION);
  app.require_subcommand(0, 1);
  app.footer(examples);
  const auto add_command = [&](const char* name, Request::Command command, const char* help) {
    return app.add_subcommand(name, help)->callback([&request, command] { request.command = command; });
  };
  const auto add_job_command = [&](const char* name, Request::Command command, const char* help) -> CLI::App& {
    return add_job_options(*add_command(name, command, help), request.job);
  };
  const auto add_json_flag = [&](CLI::App& command) {
    command.footer("")->add_flag("--json", request.json, "Print JSON");
  };
  add_output_options(add_job_command("run", Request::Command::run, "Run a pipeline from an input to outputs"),
                     request.job, outputs);
  add_output_options(add_job_command("explain", Request::Command::explain, "Say what run would do, and write nothing"),
                     request.job, outputs);
  add_json_flag(add_job_command("bench", Request::Command::bench, "Time a pipeline against this machine's limits"));
  add_json_flag(*add_command("doctor", Request::Command::doctor, "Try out devices, codecs, cameras and the display"));
  CLI::App& ops = *add_command("ops", Request::Command::ops, "List the steps, or one step's parameters")->footer("");
  CLI::Option* const step = ops.add_option("NAME", request.text, "A step")->type_name("");
  ops.add_flag("--markdown", request.markdown, "Print the reference page of all steps")->excludes(step);

  try {
    app.parse(count, arguments);
  } catch (const CLI::CallForHelp&) {
    return {.text = app.help()};
  } catch (const CLI::CallForVersion&) {
    return {.text = app.version() + "\n"};
  } catch (const CLI::ParseError& error) {
    throw UsageError(up_to_any_address(error.what()) + "; see framelane --help");
  }
  if (app.get_subcommands().empty()) throw UsageError("a command is needed\n" + app.help());
  for (const std::string& output : outputs) request.job.outputs.push_back(parse_destination(output));
  return request;
}

}  // namespace framelane::cli
