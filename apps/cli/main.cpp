#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "arguments.hpp"
#include "diagnosis.hpp"
#include "framelane/framelane.hpp"
#include "ops.hpp"
#include "summary.hpp"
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

Status run_watched(const Job& job) {
  catch_interrupts();
  ProgressLine line;
  const Report report = run(job, [&](const Progress& progress) {
    line.show(progress);
    return !interrupted();
  });
  line.wipe();
  say(summary(report, job));
  line.say_new_notes(report);
  return report.cut_short ? failed : done;
}

Status print_bench(const Request& request) {
  const Benchmark figures = benchmark(request.job);
  return print(request.json ? to_json(figures) : table_of(figures));
}

Status print_doctor(const Request& request) {
  const std::vector<Finding> findings = doctor();
  print(request.json ? to_json(findings) : table_of(findings));
  return std::ranges::count(findings, Finding::Status::wrong, &Finding::status) == 0 ? done : failed;
}

Status perform(const Request& request) {
  switch (request.command) {
    case Request::Command::print:
      return print(request.text);
    case Request::Command::ops:
      if (request.markdown) return print(steps_page());
      return print(request.text.empty() ? list_steps() : describe_step(request.text));
    case Request::Command::explain:
      return print(explain(request.job));
    case Request::Command::bench:
      return print_bench(request);
    case Request::Command::doctor:
      return print_doctor(request);
    case Request::Command::run:
      break;
  }
  return run_watched(request.job);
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
