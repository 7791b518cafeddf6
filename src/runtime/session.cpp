#include "runtime/session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "io/optimised.hpp"
#include "runtime/verdict.hpp"

namespace framelane::runtime {
namespace {

/// A live input's rides out a hiccup, if the pipeline can catch up afterwards.
constexpr io::QueueLimits live_input_limits{io::WhenFull::drops_oldest, 16, std::size_t{256} << 20};

bool is_preview(const std::unique_ptr<io::Outlet>& outlet) { return outlet->kind->is_preview(); }

Playback::Speed speed_of(const Setup& setup, const io::Context& context) {
  const auto& outlets = setup.routes().outlets;
  if (context.is_live()) return Playback::Speed::full;
  if (std::ranges::any_of(outlets, is_preview) && setup.reader().expected_frames() == 1) return Playback::Speed::still;
  const bool is_watched =
      std::ranges::all_of(outlets, is_preview) ||
      std::ranges::any_of(outlets, [](const auto& outlet) { return outlet->kind->place == io::Place::server; });
  return is_watched ? Playback::Speed::own_rate : Playback::Speed::full;
}

std::vector<OutputReport> describe_outputs(const Setup& setup) {
  const FrameType input = setup.reader().first_type();
  const std::vector<FrameType> types = setup.make_pipeline().output_types(input);
  std::vector<OutputReport> outputs;
  for (const auto& outlet : setup.routes().outlets) {
    OutputReport& output = outputs.emplace_back(OutputReport{outlet->name, input, setup.copy_summary()});
    for (std::size_t i = 0; i < setup.targets().size(); ++i) {
      if (std::ranges::count(setup.targets()[i].outlets, outlet.get()) == 0) continue;
      output = {outlet->name, types[i], setup.targets()[i].encoder_summary(setup.device())};
    }
  }
  return outputs;
}

int count_kernels(const Setup& setup, const Pipeline& pipeline) {
  return setup.targets().empty() ? 0 : pipeline.kernel_count(setup.reader().first_type());
}

std::vector<std::string> describe_partials(const Setup& setup) {
  std::vector<std::string> sentences;
  for (const io::OutputPath* path : setup.paths()) {
    if (const auto partial = path->uncommitted()) {
      sentences.push_back(fmt::format("the old file is kept, and the new one is {}", partial->string()));
    }
  }
  return sentences;
}

std::string cause_of(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const std::bad_alloc&) {
    return "out of memory";
  } catch (const std::exception& error) {
    return error.what();
  }
}

[[noreturn]] void throw_failure(const std::exception_ptr& failure, std::vector<std::string> lines) {
  lines.insert(lines.begin(), cause_of(failure));
  const std::string message = fmt::format("{}", fmt::join(lines, "\n"));
  try {
    std::rethrow_exception(failure);
  } catch (const UsageError&) {
    throw UsageError(message);
  } catch (const std::exception&) {
    throw Error(message);
  }
}

}  // namespace

/// Keeps the first failure, and wakes a reader that is waiting for input. Returns whether the work ended normally.
template <class Work>
bool Session::guard(Work work) {
  try {
    work();
    return true;
  } catch (const io::Stopped&) {
    stopped_ = true;
  } catch (...) {
    fail(std::current_exception());
  }
  return false;
}

Session::Session(const Job& job, io::Context& context)
    : context_(context),
      setup_(job, Setup::Purpose::run, context),
      outputs_(describe_outputs(setup_)),
      total_(setup_.reader().expected_frames()),
      kernels_(count_kernels(setup_, setup_.make_pipeline())),
      timesheet_(setup_, created_, context),
      playback_(speed_of(setup_, context), context),
      dispatcher_(setup_, playback_, timesheet_.compute(), context),
      pictures_(context.is_live() ? live_input_limits : io::QueueLimits{},
                [this](const io::Tags& frame) { dispatcher_.tally().drop(frame); }),
      tuner_(setup_, job.pipeline, context, [this](Pipeline next) {
        kernels_ = count_kernels(setup_, next);
        Pipeline old = dispatcher_.exchange(std::move(next));
        guard([this] { dispatcher_.refresh_previews(); });
        return old;
      }) {}

void Session::fail(std::exception_ptr failure) {
  const std::scoped_lock lock(mutex_);
  if (!failure_) failure_ = std::move(failure);
  context_.stop();
}

Report Session::execute() {
  guard([&] {
    const std::optional<int> gpu = setup_.gpu();
    const preview::Previews previews(setup_.routes().outlets, setup_.reader().info().name, gpu, *this, context_);
    for (Target& target : setup_.targets())
      target.stays_on_gpu |= previews.takes_device_memory(*target.outlets.front());
    if (gpu) setup_.reader().pin_frames(*gpu);
    if (!setup_.targets().empty()) dispatcher_.warm_up(setup_.reader().sample());
    timesheet_.begin();
    pump(previews);
  });
  timesheet_.end();
  tuner_.stop();
  return conclude();
}

void Session::pump(const preview::Previews& previews) {
  const std::vector<Target>& targets = setup_.targets();
  std::vector<std::jthread> threads;
  const bool has_ended = guard([&] {
    for (std::size_t i = 0; i < targets.size(); ++i) threads.emplace_back([&, i] { write(i, previews); });
    threads.emplace_back([this] { read(); });
    compute();
  });
  pictures_.close();
  for (std::size_t i = 0; i < targets.size(); ++i) {
    if (!targets[i].kind().is_preview()) dispatcher_.queue(i).close();
  }
  if (has_ended && !previews.empty()) playback_.wait_at_end();
  for (std::size_t i = 0; i < targets.size(); ++i) dispatcher_.queue(i).close();
}

void Session::compute() {
  FrameType type = setup_.reader().first_type();
  while (std::optional<io::Picture> picture = pictures_.pop(context_.is_live() && dispatcher_.is_too_slow())) {
    end_start_up();
    if (std::exchange(type, picture->frame.type()) != type) tuner_.follow(type);
    if (!context_.is_live()) playback_.wait_for_turn(picture->tags);
    if (!dispatcher_.dispatch(*picture)) return;
    if (context_.is_live() && setup_.gpu()) anticipate(std::exchange(picture, {})->tags);
  }
}

/// Waking this thread and the GPU takes longer than a frame's work, so both are woken just before the next is due.
void Session::anticipate(const io::Tags& last) {
  constexpr std::chrono::microseconds lead{700};
  const auto due = last.arrival + std::chrono::duration_cast<io::Clock::duration>(last.seconds(last.duration()));
  if (pictures_.wait_until(due - lead)) return;
  dispatcher_.rouse();
  pictures_.spin_until(due + lead);
}

void Session::read() {
  Reader& reader = setup_.reader();
  const std::vector<io::Outlet*>& copies = setup_.routes().copies;
  std::unique_ptr<io::Sink> copier;
  guard([&] {
    if (!copies.empty()) copier = io::make_copy_sink(copies, context_);
    reader.begin(copier != nullptr);
    while (std::optional<io::Picture> picture = reader.next()) {
      if (copier) copier->write(*picture);
      const std::size_t bytes = packed_bytes(picture->frame.type());
      if (setup_.targets().empty()) {
        end_start_up();
      } else if (pictures_.push(std::move(*picture), bytes) == io::Queue<io::Picture>::Outcome::closed) {
        return;
      }
    }
  });
  guard([&] {
    std::shared_ptr<const io::Sound> sound = reader.last_sound();
    const std::scoped_lock lock(mutex_);
    last_sound_ = std::move(sound);
  });
  pictures_.close();
  if (copier) guard([&] { copier->finish(last_sound().get()); });
}

void Session::write(std::size_t target_index, const preview::Previews& previews) {
  const Target& target = setup_.targets()[target_index];
  io::Queue<Delivery>& queue = dispatcher_.queue(target_index);
  io::fail_writes_without_signals();
  guard([&] {
    std::optional<cuda::Current> current;
    if (const std::optional<int> gpu = setup_.gpu()) current.emplace(cuda::Gpu::get(*gpu));
    io::Outlet& first = *target.outlets.front();
    const std::unique_ptr<io::Sink> sink =
        first.kind->is_preview() ? previews.make_sink(first) : target.make_sink(context_);
    bool is_whole = true;
    queue.drain([&](Delivery& next) {
      // The frames before a GPU's failure still make a valid file.
      is_whole = is_whole && guard([&] { next.complete(target_index); });
      if (is_whole) sink->write(next);
    });
    sink->finish(queue.sound_left(last_sound()).get());
  });
  queue.close();
}

std::shared_ptr<const io::Sound> Session::last_sound() const {
  const std::scoped_lock lock(mutex_);
  return last_sound_;
}

void Session::end_start_up() {
  const std::scoped_lock lock(mutex_);
  if (!started_) started_ = io::Clock::now();
}

Progress Session::progress() const {
  const Laps& laps = setup_.reader().laps();
  const Drops camera = laps.drops();
  Progress progress{.total = total_,
                    .is_live = context_.is_live(),
                    .reconnections = laps.reconnections(),
                    .outputs = outputs_,
                    .notes = context_.notes()};
  if (context_.is_live() && !setup_.targets().empty()) progress.computed = dispatcher_.tally().latency();

  const Routes& routes = setup_.routes();
  std::optional<std::int64_t> slowest;
  for (std::size_t i = 0; i < routes.outlets.size(); ++i) {
    const io::Outlet& outlet = *routes.outlets[i];
    OutputReport& output = progress.outputs[i];
    output.frames = outlet.tally.passed();
    output.left_out = outlet.tally.left_out();
    output.latency = outlet.tally.latency();
    output.dropped = camera;
    output.dropped.output = outlet.tally.dropped();
    if (std::ranges::count(routes.copies, &outlet) == 0) output.dropped.compute = dispatcher_.tally().dropped();
    const std::int64_t taken = output.frames + output.left_out;
    if (!outlet.kind->is_preview()) slowest = std::min(taken, slowest.value_or(taken));
  }
  progress.frames = slowest.value_or(dispatcher_.tally().passed());
  progress.frames_in = setup_.reader().frames_given() + camera.total();

  const std::scoped_lock lock(mutex_);
  if (started_) progress.elapsed = io::Clock::now() - *started_;
  return progress;
}

Report Session::report(bool cut_short) const {
  Report report{progress()};
  report.device = setup_.device();
  report.start_up = started_.value_or(io::Clock::now()) - created_;
  report.starting_cuda = setup_.starting_cuda();
  report.compiling = timesheet_.compiling();
  report.decoder = setup_.reader().laps().decoder();
  report.input = setup_.reader().first_type();
  report.cut_short = cut_short;
  report.failure = failure_ ? cause_of(failure_) : "";
  report.pipeline = tuner_.text();
  report.kernels_per_frame = kernels_;
  timesheet_.add_stages(report);
  judge(report, {.running = timesheet_.running(),
                 .is_paced = context_.is_live() || playback_.speed() != Playback::Speed::full,
                 .is_fused = setup_.pipeline_options().fuse,
                 .is_optimised = io::is_optimised});
  return report;
}

Report Session::conclude() {
  const bool is_only_watched = std::ranges::all_of(setup_.routes().outlets, is_preview);
  const bool cut_short = stopped_ && !setup_.reader().is_open_ended() && !is_only_watched;
  Report figures;
  guard([&] {
    io::fail_writes_without_signals();
    timesheet_.write(figures = report(cut_short));
  });
  for (io::OutputPath* path : setup_.paths()) {
    if (!failure_ && !cut_short) guard([&] { path->commit(); });
  }
  const std::vector<std::string> partials = describe_partials(setup_);
  if (failure_) throw_failure(failure_, partials);
  for (const std::string& partial : partials) context_.note(partial);
  figures.notes = context_.notes();
  return figures;
}

}  // namespace framelane::runtime
