#include "runtime/compute_meters.hpp"

#include <fmt/format.h>

namespace framelane::runtime {

void ComputeMeters::label(bool on_gpu, std::span<const std::string> targets, io::Trace* trace) {
  on_gpu_ = on_gpu;
  trace_ = trace;
  steps_.clear();
  launch.set_label({StageKind::launch, "launch", "compute", trace});
  upload.set_label({StageKind::upload, "upload", "upload stream", trace});
  for (std::size_t i = 0; i < targets.size(); ++i) {
    downloads[i].set_label({StageKind::download, "download " + targets[i], "download stream", trace});
  }
}

io::Meter& ComputeMeters::pass(std::size_t index, const std::string& steps) {
  if (index == passes.size()) passes.emplace_back();
  steps_.resize(passes.size());
  if (steps_[index] != steps) {
    steps_[index] = steps;
    passes[index].set_label({StageKind::compute,
                             fmt::format("{} {}: {}", on_gpu_ ? "kernel" : "pass", index + 1, steps),
                             on_gpu_ ? "compute stream" : "compute", trace_});
  }
  return passes[index];
}

void GpuMarks::start(Stream idle) {
  used_ = 0;
  computed_.reset();
  origin_.record(idle);
  started_ = io::Clock::now();
}

void GpuMarks::mark(Stream stream, io::Meter* meter, std::optional<std::size_t> target) {
  if (used_ == marks_.size()) marks_.push_back({cuda::Event::timed(*gpu_)});
  Mark& next = marks_[used_++];
  next.event.record(stream);
  next.meter = meter;
  next.target = target;
}

void GpuMarks::count(std::size_t target, io::Tags& frame) {
  const std::scoped_lock lock(meters_->counting_);
  if (!computed_) {
    origin_.wait();
    count_those_for(std::nullopt, frame);
    computed_ = frame.trail;
  }
  frame.trail = *computed_;
  count_those_for(target, frame);
}

void GpuMarks::count_those_for(std::optional<std::size_t> target, io::Tags& frame) const {
  const auto time_of = [&](const Mark& mark) {
    return started_ + std::chrono::duration_cast<io::Clock::duration>(mark.event.since(origin_));
  };
  for (std::size_t i = 1; i < used_; ++i) {
    if (marks_[i].meter == nullptr || marks_[i].target != target) continue;
    frame.trail = marks_[i].meter->add(frame, {time_of(marks_[i - 1]), time_of(marks_[i])});
  }
}

}  // namespace framelane::runtime
