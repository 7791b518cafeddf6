// A command line, with a line break after each argument. Nothing that it names is opened.

#include <gmock/gmock.h>

#include <cmath>
#include <set>
#include <sstream>

#include "arguments.hpp"
#include "framelane/error.hpp"
#include "fuzz/targets.hpp"
#include "io/address.hpp"
#include "io/name_pattern.hpp"
#include "io/sources/cameras/control_values.hpp"

namespace framelane::test {
namespace {

using Result = FuzzTarget::Result;
using testing::HasSubstr;
using testing::Not;

/// A tilde stands for it. It is put in afterwards, so that it appears nowhere but in an address.
const std::string password = "Swordfish";

std::vector<std::string> arguments_of(std::string_view bytes) {
  std::vector<std::string> arguments;
  std::istringstream lines{std::string(bytes.substr(0, bytes.find('\0')))};
  for (std::string line; std::getline(lines, line);) {
    if (line.ends_with('~')) line.replace(line.size() - 1, 1, "rtsp://admin:" + password + "@door/1");
    arguments.push_back(line);
  }
  return arguments;
}

template <class Read>
Result accepts(Read read) {
  try {
    read();
    return Result::accepted;
  } catch (const UsageError& error) {
    EXPECT_THAT(error.what(), Not(HasSubstr(password)));
    return Result::refused;
  }
}

void read_name(const std::string& name) {
  if (!io::scheme_of(name).empty()) {
    EXPECT_THAT(io::Address::of(name).name(), Not(HasSubstr(password)));
    return;
  }
  io::refuse_url(name);
  const io::NamePattern pattern(name);
  const std::string path = pattern.path(12);
  if (pattern.numbered() && !pattern.timed()) {
    EXPECT_TRUE(pattern.matches(path.substr(path.rfind('/') + 1))) << name;
  }
}

/// As the value of each option in turn, but for --format, whose search for the nearest name would take all the time.
void read_value(const std::string& text) {
  accepts([&] { read_name(parse_destination(text).path); });
  accepts([&] { EXPECT_LE(parse_size(text).width, max_side); });
  accepts([&] { EXPECT_GE(parse_device(text).index, 0); });
  accepts([&] { EXPECT_GE(parse_duration(text).count(), 0); });
  accepts([&] { EXPECT_FALSE(std::isnan(parse_fps(text))); });
  accepts([&] { std::ignore = parse_start(text); });
  const Control control{"gain", parse_control(text).value};
  accepts([&] { EXPECT_EQ((io::integer_value(control, {-7, 1000, 3}) + 7) % 3, 0); });
  accepts([&] { EXPECT_NEAR(io::number_value(control, -1, 1), 0, 1); });
  accepts([&] { std::ignore = io::boolean_value(control); });
}

Result check(std::string_view bytes) {
  // libFuzzer learns it from the comparisons.
  if (bytes.find(password.substr(0, 4)) != std::string_view::npos) return Result::refused;
  const std::vector<std::string> arguments = arguments_of(bytes);
  std::vector<const char*> pointers{"framelane"};
  for (const std::string& argument : arguments) {
    read_value(argument);
    pointers.push_back(argument.c_str());
  }
  // Setting CLI11 up takes far longer than all the rest, so it is spared what has no command.
  const std::set<std::string> commands{"run", "explain", "bench", "ops", "doctor"};
  if (arguments.empty() || !commands.contains(arguments.front())) return Result::refused;
  return accepts([&] { std::ignore = cli::parse_arguments(static_cast<int>(pointers.size()), pointers.data()); });
}

std::vector<std::string> seeds() {
  return {"run\n~\ngray\n-o\n@a=~\n--segment\n1.5h\n--fps\n30000/1001\n--control\ngain=0x11\n--control\nflip=on",
          "explain\nin/%05d.png\n-o\nout/{name}-{time}-%%-%03d.jpg\n--start\n12.5s\n--every\n3\n--frames\n9\n--loop",
          "run\na.raw\n--format\nBayerRG12p\n--size\n64x48\n--stride\n128\n--device\ncuda:1\n-o\nhttp://[::1]:8080",
          "run\n-\n--when\n@found\n--before\n3s\n--after\n5m\n--report\nr.json\n--threads\n2\n--live",
          "bench\ntest:\nsobel\n--json\n--no-fuse",
          "ops\nblur",
          "@a=http://[::1]:8080",
          "a/{name}%03d.png",
          "gain=0x11",
          "30000/1001"};
}

}  // namespace

const FuzzTarget options_target{"options", check, seeds};

}  // namespace framelane::test
