#include "runtime/timesheet.hpp"

#include <map>

namespace framelane::runtime {
namespace {

std::vector<std::string> names_of(const std::vector<Target>& targets) {
  std::vector<std::string> names;
  for (const Target& target : targets) names.push_back(io::names_of(target.outlets));
  return names;
}

void label_outlet(io::Outlet& outlet, bool shares_thread, const std::string& encoded, io::Trace* trace) {
  const std::string encode = "encode " + encoded;
  outlet.encoding.set_label({StageKind::encode, encode, encode, trace});
  if (outlet.kind->is_preview()) {
    const std::string hand = "hand to " + outlet.name;
    outlet.writing.set_label({StageKind::display, hand, hand, trace});
    outlet.drawing.set_label({StageKind::display, "display " + outlet.name, "display " + outlet.name, trace});
  } else {
    const std::string write = "write " + outlet.name;
    outlet.writing.set_label({StageKind::write, write, shares_thread ? encode : write, trace});
  }
}

}  // namespace

Timesheet::Timesheet(const Setup& setup, io::Clock::time_point origin, io::Context& context)
    : setup_(setup), context_(context), origin_(origin), compute_(setup.targets().size()) {}

void Timesheet::begin() {
  const io::Tags now{.date = std::chrono::system_clock::now()};
  if (const auto& path = setup_.routes().report) report_file_ = &path->begin(now);
  io::Trace* trace = nullptr;
  if (const auto& path = setup_.routes().trace) trace = &trace_.emplace(path->begin(now), origin_, context_);

  Reader::Meters& reader = setup_.reader().meters();
  reader.read.set_label({StageKind::read, "read", "input", trace});
  reader.decode.set_label({StageKind::decode, "decode", "input", trace});
  reader.pin.set_label({StageKind::pin, "copy to pinned memory", "input", trace});
  compute_.label(setup_.gpu().has_value(), names_of(setup_.targets()), trace);
  for (io::Outlet* copy : setup_.routes().copies) label_outlet(*copy, false, copy->name, trace);
  for (const Target& target : setup_.targets()) {
    for (io::Outlet* outlet : target.outlets) {
      label_outlet(*outlet, target.encoder && !context_.is_live(), io::names_of(target.outlets), trace);
    }
  }

  read_early_ = reader.read.worked() + reader.decode.worked();
  prepared_early_ = compute_.preparing;
  began_ = io::Clock::now();
  if (trace != nullptr) trace->add("start-up", {"compute", 0}, {origin_, began_}, nullptr);
}

void Timesheet::add_stages(Report& report) const {
  using Path = std::vector<std::size_t>;
  Path aside;
  const auto add = [&](const io::Meter& meter, Path& path) {
    if (meter.worked() == Seconds{}) return;
    path.push_back(report.stages.size());
    report.stages.push_back(meter.report(running()));
  };
  std::map<const io::Outlet*, Path> paths;
  const auto add_outlet = [&](const io::Outlet& outlet, const Path& before) {
    add(outlet.writing, paths[&outlet] = before);
    add(outlet.drawing, aside);
  };

  // A frame arrives when it has been read and decoded, but from a camera's driver before that.
  Reader& reader = setup_.reader();
  Path arrived;
  add(reader.meters().read, reader.info().announced ? arrived : aside);
  add(reader.meters().decode, aside);
  add(reader.meters().pin, reader.is_camera() ? arrived : aside);
  for (const io::Outlet* copy : setup_.routes().copies) add_outlet(*copy, arrived);

  Path computed = arrived;
  add(compute_.launch, aside);
  add(compute_.upload, computed);
  for (const io::Meter& pass : compute_.passes) add(pass, computed);
  for (std::size_t i = 0; i < compute_.downloads.size(); ++i) {
    const Target& target = setup_.targets()[i];
    if (target.is_trigger) continue;
    Path encoded = computed;
    add(compute_.downloads[i], encoded);
    add(target.outlets.front()->encoding, target.kind().is_preview() ? aside : encoded);
    for (const io::Outlet* outlet : target.outlets) add_outlet(*outlet, encoded);
  }
  for (std::size_t i = 0; i < report.outputs.size(); ++i) {
    report.outputs[i].stages = paths[setup_.routes().outlets[i].get()];
  }
}

void Timesheet::write(const Report& report) {
  if (report_file_ != nullptr) {
    report_file_->write(to_json(report));
    setup_.routes().report->end();
  }
  if (trace_) {
    trace_->finish();
    setup_.routes().trace->end();
  }
}

}  // namespace framelane::runtime
