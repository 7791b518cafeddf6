#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "bindings.hpp"
#include "framelane/run.hpp"

namespace framelane::python {
namespace {

using namespace nb::literals;
/// Options come as they would be typed, so that they have the command's syntax and messages.
using Typed = std::optional<std::string>;
/// It takes a `str`, `bytes` or `Path`, and a name that is not UTF-8. Nothing in it is normalised.
using Path = std::filesystem::path;

void make_input(Input* place, const Path& path, const Typed& format, const Typed& size, std::size_t stride,
                const Typed& fps, bool live, const std::vector<std::string>& controls) {
  Input input{.path = path, .motion_jpeg = format == "mjpeg", .stride = stride, .live = live};
  if (format && !input.motion_jpeg) input.format = parse_format(*format);
  if (size) input.size = parse_size(*size);
  if (fps) input.fps = parse_fps(*fps);
  for (const std::string& control : controls) input.controls.push_back(parse_control(control));
  new (place) Input(std::move(input));
}

void make_selection(Selection* place, std::string_view start, std::optional<std::int64_t> frames, std::int64_t every,
                    bool loop) {
  new (place) Selection{parse_start(start), frames, every, loop};
}

void make_job(Job* place, const Input& input, const std::string& pipeline, const std::vector<Path>& outputs,
              const Selection& selection, std::string_view device, int threads, bool overwrite, const Typed& segment,
              const Typed& when, std::string_view before, std::string_view after) {
  Job job{input, pipeline, {}, selection, parse_device(device), threads};
  for (const Path& output : outputs) job.outputs.push_back(parse_destination(output.native()));
  job.overwrite = overwrite;
  if (segment) job.segment = parse_duration(*segment);
  if (when) job.when = {without_mark(*when), parse_duration(before), parse_duration(after)};
  new (place) Job(std::move(job));
}

/// Returns the report as JSON. A Ctrl-C stops the run as it does the command's, and is raised once the files are whole.
nb::str run_job(const Job& job) {
  std::optional<Run> running(job);
  const auto has_ended = [&] {
    const WithoutGil released;
    return running->wait_for(between_signal_checks);
  };
  try {
    while (!has_ended()) heed_signals();
  } catch (const nb::python_error&) {
    const WithoutGil released;
    running.reset();
    throw;
  }
  return text_of(to_json(running->finish()));
}

}  // namespace

void bind_jobs(nb::module_& module) {
  nb::class_<Input>(module, "Input")
      .def("__init__", make_input, "path"_a, "format"_a.none(), "size"_a.none(), "stride"_a, "fps"_a.none(), "live"_a,
           "controls"_a);
  nb::class_<Selection>(module, "Selection")
      .def("__init__", make_selection, "start"_a, "frames"_a.none(), "every"_a, "loop"_a);
  nb::class_<Job>(module, "Job")
      .def("__init__", make_job, "input"_a, "pipeline"_a, "outputs"_a, "selection"_a, "device"_a, "threads"_a,
           "overwrite"_a, "segment"_a.none(), "when"_a.none(), "before"_a, "after"_a)
      .def("run", run_job);
}

}  // namespace framelane::python
