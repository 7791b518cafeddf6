#include "io/meter.hpp"

#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <utility>

namespace framelane::io {

void Meter::set_label(Label label) {
  const std::scoped_lock lock(mutex_);
  label_ = std::move(label);
}

Trail Meter::add(const Tags& frame, Span work, int worker) {
  if (frame.is_repeat) return frame.trail;
  const std::scoped_lock lock(mutex_);
  work_.add(work.length());
  stays_ += work.ended - frame.trail.ready;
  workers_ = std::max(workers_, worker + 1);
  return {work.ended, work.ended > work.began ? trace(work, worker, &frame) : frame.trail.place};
}

void Meter::add(Span work) {
  const std::scoped_lock lock(mutex_);
  other_work_ += work.length();
  std::ignore = trace(work, 0, nullptr);
}

Trail Meter::release(const Tags& frame) {
  const Clock::time_point now = Clock::now();
  const std::scoped_lock lock(mutex_);
  stays_ += now - frame.trail.ready;
  return {now, frame.trail.place};
}

Trace::Place Meter::trace(Span work, int worker, const Tags* frame) {
  if (label_.trace == nullptr) return {};
  // A row's slices must come in order, and each output counts its own downloads when it gets to them.
  const std::string& row = label_.kind == StageKind::download ? label_.name : label_.lane;
  return label_.trace->add(label_.name, {row, worker}, work, frame);
}

Seconds Meter::worked() const {
  const std::scoped_lock lock(mutex_);
  return work_.sum() + other_work_;
}

StageReport Meter::report(Seconds running) const {
  const Seconds all = worked();
  const std::scoped_lock lock(mutex_);
  const auto frames = static_cast<double>(std::max<std::int64_t>(work_.count(), 1));
  return {.kind = label_.kind,
          .name = label_.name,
          .lane = label_.lane,
          .frames = work_.count(),
          .mean = all / frames,
          .p99 = work_.percentile(0.99),
          .waiting = std::max(stays_ - all, Seconds{}) / frames,
          .busy = std::min(all / running / workers_, 1.0)};
}

NvtxRange::NvtxRange(const char* name) { nvtxRangePushA(name); }
NvtxRange::~NvtxRange() { nvtxRangePop(); }

Turn::Turn(Meter& meter, const Tags& frame, int worker)
    : meter_(meter), frame_(frame), worker_(worker), range_(meter.label_.name.c_str()), began_(Clock::now()) {}

Turn::~Turn() {
  if (range_) std::ignore = end();
}

Trail Turn::end() {
  range_.reset();
  return meter_.add(frame_, Span::since(began_), worker_);
}

}  // namespace framelane::io
