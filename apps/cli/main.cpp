#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "arguments.hpp"
#include "framelane/framelane.hpp"
#include "ops.hpp"
#include "terminal.hpp"

namespace framelane::cli {
namespace {

enum Status : std::uint8_t { done = 0, failed = 1, wrong_command = 2 };

Status print(const std::string& text) {
  if (std::fputs(text.c_str(), stdout) < 0 || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write standard output");
  }
  return done;
}

std::string summary(const Report& report) {
  std::vector<std::string> outputs;
  for (std::size_t i = 0; i < report.outputs.size(); ++i) {
    outputs.push_back(name(report.outputs[i]) + (report.encoders[i].empty() ? "" : " as " + report.encoders[i]));
  }
  const double seconds = report.elapsed.count();
  // The clock starts once the first frame is computed, so that one does not count towards the speed.
  const std::string work = report.frames <= 1 ? fmt::format("{} frame{}", report.frames, report.frames == 1 ? "" : "s")
                                              : fmt::format("{} frames in {:.2f} s, {:.1f} fps", report.frames, seconds,
                                                            static_cast<double>(report.frames - 1) / seconds);
  const std::string decoder = report.decoder.empty() ? "" : fmt::format(" (decoded by {})", report.decoder);
  std::string text = fmt::format("{}{} on {}: {}{} -> {}; start-up took {:.2f} s\n",
                                 report.cut_short ? "stopped early after " : "", work, name(report.device),
                                 name(report.input), decoder, fmt::join(outputs, ", "), report.start_up.count());
  for (const std::string& note : report.notes) text += fmt::format("note: {}\n", note);
  return text;
}

Report run_watched(const Job& job) {
  catch_interrupts();
  ProgressLine line;
  return run(job, [&](const Progress& progress) {
    line.show(progress);
    return !interrupted();
  });
}

Status perform(const Request& request) {
  switch (request.command) {
    case Request::Command::print:
      return print(request.text);
    case Request::Command::ops:
      return print(request.text.empty() ? list_steps() : describe_step(request.text));
    case Request::Command::explain:
      return print(explain(request.job));
    case Request::Command::run:
      break;
  }
  const Report report = run_watched(request.job);
  say(summary(report));
  return report.cut_short ? failed : done;
}

Status complain(const std::exception& error, Status status) {
  say("framelane: ");
  say(error.what());
  say("\n");
  return status;
}

}  // namespace
}  // namespace framelane::cli

int main(int count, char** arguments) {
  using namespace framelane::cli;
  try {
    return perform(parse_arguments(count, arguments));
  } catch (const framelane::UsageError& error) {
    return complain(error, wrong_command);
  } catch (const std::exception& error) {
    return complain(error, failed);
  }
}
