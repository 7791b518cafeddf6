#include "cameras/connection.hpp"

#include <fmt/format.h>

#include <condition_variable>
#include <cstdlib>

#include "files/workspace.hpp"
#include "live/background.hpp"

namespace framelane::test {
namespace {

constexpr std::chrono::seconds hang{90};

/// With the exit status that the command would have.
Outcome outcome_of(const Input& input) {
  try {
    const Connection camera(input);
    return {};
  } catch (const UsageError& error) {
    return {2, "", error.what()};
  } catch (const Error& error) {
    return {1, "", error.what()};
  }
}

}  // namespace

Connection::Connection(const Input& input)
    : source_(io::open_source(input, {}, context_)), watchdog_([this](const std::stop_token& done) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any().wait_for(lock, done, hang, [] { return false; });
        context_.stop();
      }) {
  source_->start();
}

std::vector<io::Picture> Connection::next(int count) {
  std::vector<io::Picture> pictures;
  while (std::ssize(pictures) < count) pictures.push_back(next());
  return pictures;
}

io::Picture announced(const Input& input) {
  io::Context context(1, true);
  return io::open_source(input, {}, context)->info().announced.value();
}

std::string mode_of(const io::Picture& picture) {
  return fmt::format("{} at {:.4g}", name(picture.frame.type()), picture.tags.rate.value());
}

std::string pixels_of(const View& frame) {
  std::string bytes(packed_bytes(frame.type), '\0');
  copy(frame, View::of(frame.type, bytes.data()));
  return bytes;
}

std::vector<std::int64_t> indices_of(const std::vector<io::Picture>& pictures) {
  std::vector<std::int64_t> indices;
  for (const io::Picture& picture : pictures) indices.push_back(picture.tags.index);
  return indices;
}

testing::AssertionResult are_in_order(const std::vector<io::Picture>& pictures) {
  for (std::size_t i = 1; i < pictures.size(); ++i) {
    const io::Tags& before = pictures[i - 1].tags;
    const io::Tags& after = pictures[i].tags;
    if (after.index <= before.index || after.time <= before.time || after.arrival <= before.arrival) {
      return testing::AssertionFailure() << "frame " << after.index << " at " << after.time << " follows "
                                         << before.index << " at " << before.time;
    }
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult is_refused(const Input& input, const std::vector<std::string>& phrases) {
  return ends_with(outcome_of(input), 2, phrases);
}

testing::AssertionResult fails(const Input& input, const std::vector<std::string>& phrases) {
  return ends_with(outcome_of(input), 1, phrases);
}

std::string cause_of_loss(Connection& camera) {
  try {
    while (true) static_cast<void>(camera.next());
  } catch (const Error& error) {
    return error.what();
  }
}

bool comes_to_note(const Run& run, const std::string& phrase) {
  return eventually(
      [&] { return testing::Value(run.progress().notes, testing::Contains(testing::HasSubstr(phrase))); });
}

bool goes_on(const Run& run, int reconnections) {
  if (!eventually([&] { return run.progress().reconnections == reconnections; })) return false;
  const std::int64_t before = run.progress().frames;
  return eventually([&] { return run.progress().frames >= before + 3; });
}

std::string environment(const char* variable) {
  const char* value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): no test sets one
  return value == nullptr ? "" : value;
}

}  // namespace framelane::test
