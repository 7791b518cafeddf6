#include <fmt/format.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "bindings.hpp"
#include "framelane/error.hpp"
#include "results.hpp"

namespace framelane::python {
namespace {

using namespace nb::literals;
using Word = std::optional<std::string_view>;

Description describe(Word format, std::string_view layout, std::optional<int> matrix, Word range) {
  if (layout != "hwc" && layout != "chw") throw UsageError(fmt::format("layout is hwc or chw, not '{}'", layout));
  if (matrix && matrix != 601 && matrix != 709 && matrix != 2020) {
    throw UsageError(fmt::format("matrix is 601, 709 or 2020, not {}", *matrix));
  }
  if (range && range != "full" && range != "limited") {
    throw UsageError(fmt::format("range is full or limited, not '{}'", *range));
  }
  Description description{.channels_first = layout == "chw"};
  if (format) description.format = parse_format(*format);
  if (matrix)
    description.colour.matrix = matrix == 601 ? Matrix::bt601 : matrix == 709 ? Matrix::bt709 : Matrix::bt2020;
  if (range) description.colour.range = range == "full" ? Range::full : Range::limited;
  return description;
}

/// A pipeline that any thread may call on any stream. Calls take turns, on the host and on the GPU.
class SharedPipeline {
 public:
  using State = std::tuple<std::string, std::string, int, Names>;

  SharedPipeline(std::string_view text, std::string_view device, int threads, const Names& outputs)
      : device_(device),
        threads_(threads),
        pipeline_(text, pipeline_options(device, threads, outputs)),
        outputs_(pipeline_, outputs) {}

  SharedPipeline(const SharedPipeline&) = delete;
  SharedPipeline& operator=(const SharedPipeline&) = delete;

  ~SharedPipeline() {
    try {
      finish_work();
    } catch (const Error&) {  // A broken GPU runs nothing.
    }
  }

  nb::object call(nb::handle picture, const Description& description, nb::handle out) {
    const Pictures input = borrow_pictures(picture, description, false);
    const auto turn = take_turn(mutex_);
    Results results(outputs_, input.loan.place, std::nullopt, out);
    compute(input.first, input.loan.place, results);
    return results.take(last_.done);
  }

  nb::object batch(nb::handle pictures, const Description& description, nb::handle out) {
    const bool is_list = nb::isinstance<nb::list>(pictures) || nb::isinstance<nb::tuple>(pictures);
    const nb::tuple arrays = is_list ? nb::tuple(pictures) : nb::make_tuple(pictures);
    if (arrays.empty()) throw UsageError("the batch is empty");
    Pictures input = borrow_pictures(arrays[0], description, !is_list);
    const Place place = input.loan.place;
    const std::int64_t count = is_list ? static_cast<std::int64_t>(arrays.size()) : input.loan.array.shape[0];

    const auto turn = take_turn(mutex_);
    Results results(outputs_, place, count, out);
    for (std::int64_t i = 0; i < count; ++i) {
      heed_signals();
      if (is_list && i > 0) input = borrow_pictures(arrays[i], description, false);
      if (input.loan.place.gpu != place.gpu || input.loan.place.stream != place.stream) {
        throw UsageError("the pictures of a batch must be on one device and one stream");
      }
      results.check_apart_from(input.loan.array);
      compute(is_list ? input.first : input[i], input.loan.place, results);
    }
    return results.take(last_.done);
  }

  void set(std::string_view setting, nb::handle value) {
    const std::string text = value.is_none() ? "" : nb::str(value).c_str();
    const auto turn = take_turn(mutex_);
    const WithoutGil released;
    finish_work();
    pipeline_.set(setting, text);
    input_.reset();
  }

  void reset() {
    const auto turn = take_turn(mutex_);
    pipeline_.reset();
  }

  std::string text() {
    const auto turn = take_turn(mutex_);
    return pipeline_.text();
  }

  State state() { return {text(), device_, threads_, outputs_.names}; }

 private:
  struct Work {
    Place place{};
    /// Null on the host. The results share it, and since calls are in order it stands after the work of each.
    std::shared_ptr<Fence> done{};
  };

  void compute(const View& input, const Place& place, Results& results) {
    if (input_ != input.type || last_.place.gpu != place.gpu) {
      const WithoutGil released;
      finish_work();  // The pipeline is about to drop its kernels and memory.
      types_ = pipeline_.output_types(input.type);
      last_ = {place, place.gpu ? std::make_shared<Fence>(*place.gpu) : nullptr};
      input_ = input.type;
    }
    const std::span<const Receiver> receivers = results.receivers(types_);
    {
      const WithoutGil released;
      if (last_.done && !are_one(last_.place.stream, place.stream)) last_.done->hold(place.stream);
      pipeline_.run(input, receivers, place.stream);
      last_.place = place;
      if (last_.done) last_.done->place(place.stream);
      if (!place.is_owners_stream || results.has_foreign_stream()) finish_work();
      results.wait();
    }
    results.keep();
  }

  void finish_work() const {
    if (last_.done) last_.done->wait();
  }

  std::string device_;
  int threads_;
  std::recursive_mutex mutex_;
  Pipeline pipeline_;
  Outputs outputs_;
  /// The last frame's type, and the results' that follow from it.
  std::optional<FrameType> input_;
  std::vector<FrameType> types_;
  Work last_;
};

}  // namespace

void bind_pipeline(nb::module_& module) {
  nb::class_<SharedPipeline> pipeline(module, "Pipeline", nb::is_weak_referenceable(),
                                      "Steps such as `gray | diff | threshold 25`, ready to run on frame after frame.");
  const auto define_call = [&]<auto method>(const char* name, const char* first, const char* help) {
    pipeline.def(
        name,
        [](SharedPipeline& self, nb::handle input, Word format, std::string_view layout, std::optional<int> matrix,
           Word range, nb::handle out) { return (self.*method)(input, describe(format, layout, matrix, range), out); },
        nb::arg(first).none(), nb::kw_only(), "format"_a = nb::none(), "layout"_a = "hwc", "matrix"_a = nb::none(),
        "range"_a = nb::none(), "out"_a = nb::none(), help);
  };
  define_call.operator()<&SharedPipeline::call>("__call__", "picture", "Computes one frame.");
  define_call.operator()<&SharedPipeline::batch>("batch", "pictures", "Computes consecutive frames.");
  pipeline
      .def(nb::init<std::string_view, std::string_view, int, const Names&>(), "text"_a, nb::kw_only(),
           "device"_a = "auto", "threads"_a = 0, "outputs"_a = nb::none())
      .def("set", &SharedPipeline::set, "setting"_a, "value"_a.none(),
           "Changes a parameter, such as `threshold` or `open.shape`, from the next frame on.")
      .def("reset", &SharedPipeline::reset, "Forgets earlier frames.")
      .def_prop_ro("text", &SharedPipeline::text, "As it was given, with the values that have been set since.")
      .def("__repr__", [](SharedPipeline& self) { return nb::str("Pipeline({!r})").format(self.text()); })
      .def("__getstate__", &SharedPipeline::state)
      .def("__setstate__", [](SharedPipeline& self, const SharedPipeline::State& state) {
        std::apply([&](const auto&... parts) { new (&self) SharedPipeline(parts...); }, state);
      });
}

}  // namespace framelane::python
