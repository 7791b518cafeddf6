#include "framelane/reader.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "bindings.hpp"
#include "framelane/error.hpp"
#include "results.hpp"

namespace framelane::python {
namespace {

using namespace nb::literals;

/// A container may claim any number of frames.
constexpr std::int64_t most_frames_on_trust = 1024;

/// A reader that any thread may read or close, and that a Ctrl-C interrupts.
class SharedReader {
 public:
  SharedReader(const Input& input, std::string_view pipeline, const Selection& selection,
               const std::optional<std::vector<std::int64_t>>& indices, std::string_view device, int threads,
               const Names& outputs) {
    const ReaderOptions options{selection, indices, pipeline_options(device, threads, outputs)};
    if (options.pipeline.device.kind == Device::Kind::cuda) place_.gpu = options.pipeline.device.index;
    {
      const WithoutGil released;
      outputs_.emplace(reader_.emplace(input, pipeline, options).pipeline(), outputs);
    }
    const auto turn = wait_for_frame();
    info = reader_->info();
    is_endless_ = !selection.frames && (info.is_live || selection.loop);
  }

  /// None at the end.
  nb::object next() {
    Results results(outputs_.value(), place_);
    const std::optional<Read> read = read_into(results);
    if (!read) return nb::none();
    const bool is_picture = !outputs_->names && outputs_->each.front().kind == ValueKind::picture;
    return imports().frame_class(results.take(), read->stamp.index, read->stamp.time.count(),
                                 is_picture ? nb::cast(read->type) : nb::none());
  }

  nb::object stack() {
    if (is_endless_) throw UsageError("a live or looping input has no end, so stacking it needs frames=");
    Results results(outputs_.value(), place_,
                    std::clamp<std::int64_t>(info.frames.value_or(1) - given_, 1, most_frames_on_trust));
    while (read_into(results)) continue;
    if (results.count() == 0) throw UsageError("no frames are left to stack");
    return results.take();
  }

  std::vector<std::string> notes() {
    const auto turn = take_turn(mutex_);
    return reader_ ? reader_->notes() : last_notes_;
  }

  void close() {
    const auto turn = take_turn(mutex_);
    last_notes_ = notes();
    const WithoutGil released;
    reader_.reset();
  }

  InputInfo info;

 private:
  struct Read {
    Stamp stamp;
    /// Of the first output.
    FrameType type;
  };

  /// Or for the end, or for another thread to close the reader.
  [[nodiscard]] std::unique_lock<std::recursive_mutex> wait_for_frame() {
    for (Seconds patience{};; patience = between_signal_checks) {
      heed_signals();
      auto turn = take_turn(mutex_);
      const WithoutGil released;
      if (!reader_ || reader_->wait_for(patience)) return turn;
      turn.unlock();
    }
  }

  std::optional<Read> read_into(Results& results) {
    const auto turn = wait_for_frame();
    if (!reader_) return std::nullopt;
    const std::optional<Stamp> stamp = reader_->advance();
    if (!stamp) {
      close();
      return std::nullopt;
    }
    ++given_;
    const std::vector<FrameType> types = reader_->output_types();
    const std::span<const Receiver> receivers = results.receivers(types);
    {
      const WithoutGil released;
      reader_->compute(receivers);
      results.wait();
    }
    results.keep();
    return Read{*stamp, types.front()};
  }

  std::recursive_mutex mutex_;
  std::optional<Reader> reader_;
  std::optional<Outputs> outputs_;
  Place place_;
  bool is_endless_ = false;
  std::int64_t given_ = 0;
  std::vector<std::string> last_notes_;
};

nb::dict fields_of(const InputInfo& info) {
  nb::dict fields;
  fields["kind"] = info.kind;
  fields["width"] = info.type.size.width;
  fields["height"] = info.type.size.height;
  fields["format"] = name(info.type.format);
  fields["frames"] = info.frames;
  fields["fps"] = info.fps;
  fields["aspect"] = info.aspect;
  fields["has_audio"] = info.has_audio;
  fields["is_live"] = info.is_live;
  return fields;
}

}  // namespace

void bind_reader(nb::module_& module) {
  nb::class_<FrameType>(module, "FrameType")
      .def_prop_ro("format", [](const FrameType& type) { return name(type.format); })
      .def("__getstate__",
           [](const FrameType& type) { return nb::bytes(static_cast<const void*>(&type), sizeof type); })
      .def("__setstate__", [](FrameType& type, const nb::bytes& state) {
        if (state.size() != sizeof type) throw nb::value_error("the frame was pickled by another version");
        std::memcpy(&type, state.data(), sizeof type);
      });
  nb::class_<SharedReader>(module, "Reader")
      .def(nb::init<const Input&, std::string_view, const Selection&, const std::optional<std::vector<std::int64_t>>&,
                    std::string_view, int, const Names&>(),
           "input"_a, "pipeline"_a, "selection"_a, "indices"_a.none(), "device"_a, "threads"_a, "outputs"_a.none())
      .def("info", [](const SharedReader& self) { return fields_of(self.info); })
      .def("next", &SharedReader::next)
      .def("stack", &SharedReader::stack)
      .def("notes",
           [](SharedReader& self) {
             nb::list notes;
             for (const std::string& note : self.notes()) notes.append(text_of(note));
             return notes;
           })
      .def("close", &SharedReader::close);
}

}  // namespace framelane::python
